//! C goes through clang's optimiser, and then through `llc`, which can stop at any pass.

use passlens_engine::{Invocation, Tool, module_triple};
use passlens_lit::Files;

use super::tracer::{Part, Tracer, locate_functions};
use super::{dump, remarks};
use crate::run_lines::Recorded;
use crate::{Compilation, Extra, SCRATCH};

const OPTIMISED: &str = "./optimised.ll";

pub fn compile(tracer: &mut Tracer, unit: &Compilation) -> Result<(), String> {
    let llvm = tracer.job.llvm;
    tracer.notices.extend(unit.notices.iter().cloned());
    let mut args = Vec::new();
    // Line tables let an instruction be followed back to its line, and change no code.
    if !unit.flags.iter().any(|arg| arg.starts_with("-g")) {
        args.push("-gline-tables-only".into());
    }
    let details = dump::DETAILS.into_iter().filter(|name| llvm.llc.has_flag(name));
    args.extend(
        details.chain(["print-changed"]).flat_map(|name| ["-mllvm".into(), format!("-{name}")]),
    );
    args.push(format!("-foptimization-record-file={SCRATCH}/{}", remarks::FILE));
    args.push(format!("-foptimization-record-passes={}", remarks::PASSES.join("|")));
    args.extend(["-fno-discard-value-names", "-S", "-emit-llvm", "-o", "-"].map(String::from));

    let run = tracer.job.clang(unit, &Extra { flags: &args, ..Extra::default() });
    let Part { trace, stdout } = tracer.read("clang", run, Some(&unit.file));
    tracer.append(trace);
    let Some(module) = stdout else { return Ok(()) };
    tracer.trace.triple = module_triple(&module).map(str::to_owned);

    let mut files = Files::default();
    files.write(OPTIMISED, module.as_str());
    tracer.follow(&Recorded { invocation: back_end(tracer, unit, &module), stdin: vec![], files });
    locate_functions(&mut tracer.trace, definitions(&module));
    Ok(())
}

/// The module holds the processor and its features. The rest comes from clang's flags.
fn back_end(tracer: &Tracer, unit: &Compilation, module: &str) -> Invocation {
    let level = match unit.flags.iter().rev().find_map(|arg| arg.strip_prefix("-O")) {
        None | Some("0") => "-O0",
        Some("" | "1" | "g") => "-O1",
        Some("2" | "s" | "z") => "-O2",
        Some(_) => "-O3",
    };
    let mut args = vec![level, OPTIMISED];
    args.extend(module.contains("!\"PIC Level\"").then_some("-relocation-model=pic"));
    let mut invocation = Invocation::new(Tool::Llc, &args);
    let pairs = unit.flags.windows(2).filter(|pair| pair[0] == "-mllvm");
    let for_llvm = pairs.flat_map(|pair| Invocation::new(Tool::Llc, &pair[1..]).flags);
    invocation.flags.extend(for_llvm.filter(|(name, _)| tracer.job.llvm.llc.has_flag(name)));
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
