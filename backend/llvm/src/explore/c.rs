//! C goes through clang's optimiser, and then through `llc`, which can stop at any pass.

use passlens_engine::{Invocation, Tool, module_triple};
use passlens_lit::Files;

use super::tracer::{Part, Tracer, locate_functions};
use super::{dump, remarks};
use crate::allow::ClangFlags;
use crate::job::Task;
use crate::run_lines::Recorded;

const OPTIMISED: &str = "./optimised.ll";

pub fn compile(tracer: &mut Tracer, flags: &ClangFlags) -> Result<(), String> {
    let (llvm, input) = (tracer.job.llvm, tracer.input);
    let is_named = [".c", ".cc", ".cpp"].iter().any(|ending| input.path.ends_with(ending));
    let path = if is_named { &input.path[2..] } else { "input.c" };
    let mut args = flags.args.clone();
    // Line tables let an instruction be followed back to its line, and change no code.
    if !args.iter().any(|arg| arg.starts_with("-g")) {
        args.push("-gline-tables-only".into());
    }
    let details = dump::DETAILS.into_iter().filter(|name| llvm.llc.has_flag(name));
    args.extend(
        details.chain(["print-changed"]).flat_map(|name| ["-mllvm".into(), format!("-{name}")]),
    );
    args.push(format!("-foptimization-record-file={}", remarks::FILE));
    args.push(format!("-foptimization-record-passes={}", remarks::PASSES.join("|")));
    let fixed = ["-fno-discard-value-names", "-fno-crash-diagnostics", "-fdebug-compilation-dir=."];
    args.extend(
        fixed.into_iter().chain(["-S", "-emit-llvm", "-o", "-", "--", path]).map(String::from),
    );

    let mut files = Files::default();
    files.write(path, input.text);
    let program = llvm.program("clang")?;
    let task = Task { program, args: &args, stdin: &[], paths: &[path], merges_streams: false };
    let Part { trace, stdout } = tracer.run(&task, files, Some(path));
    tracer.append(trace);
    let Some(module) = stdout else { return Ok(()) };
    tracer.trace.triple = module_triple(&module).map(str::to_owned);

    let mut files = Files::default();
    files.write(OPTIMISED, module.as_str());
    tracer.follow(&Recorded { invocation: back_end(tracer, flags, &module), stdin: vec![], files });
    locate_functions(&mut tracer.trace, definitions(&module));
    Ok(())
}

/// The module holds the processor and its features. The rest comes from clang's flags.
fn back_end(tracer: &Tracer, flags: &ClangFlags, module: &str) -> Invocation {
    let level = match flags.args.iter().rev().find_map(|arg| arg.strip_prefix("-O")) {
        None | Some("0") => "-O0",
        Some("" | "1" | "g") => "-O1",
        Some("2" | "s" | "z") => "-O2",
        Some(_) => "-O3",
    };
    let mut args = vec![level, OPTIMISED];
    args.extend(module.contains("!\"PIC Level\"").then_some("-relocation-model=pic"));
    let mut invocation = Invocation::new(Tool::Llc, &args);
    let known = flags.for_llvm.iter().filter(|(name, _)| tracer.job.llvm.llc.has_flag(name));
    invocation.flags.extend(known.cloned());
    invocation
}

/// The functions of the main file, from `!DISubprogram(name: "f", …, file: !1, line: 3, …)`.
fn definitions(module: &str) -> impl Iterator<Item = (&str, u32)> {
    fn field<'t>(node: &'t str, name: &str) -> Option<&'t str> {
        Some(node.split_once(name)?.1.split([',', ')']).next()?.trim_matches('"'))
    }
    let unit = module.lines().find(|line| line.contains("!DICompileUnit("));
    let main_file = unit.and_then(|unit| field(unit, "file: "));
    let nodes = module.lines().filter(|line| line.contains("distinct !DISubprogram("));
    nodes.filter(move |node| field(node, "file: ") == main_file).filter_map(|node| {
        let name = field(node, "linkageName: ").or(field(node, "name: "))?;
        Some((name, field(node, " line: ")?.parse().ok()?))
    })
}
