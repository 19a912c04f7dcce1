//! The user's whole input, as cases for `llc` and `opt`.

use passlens_base::source::Format;
use passlens_engine::{Exploration, Invocation, Pick, Request, Tool, admit};
use passlens_lit::{Script, split_words};
use passlens_llvm::{Compilation, Extra, Job};

use super::Case;

/// In the order in which their commands run.
pub fn whole_cases(
    job: &Job,
    request: &Request,
    exploration: &Exploration,
) -> Result<Vec<Case>, String> {
    let text = admit(&request.source).map_err(|refusal| refusal.message)?.text;
    let followed = split_words(exploration.command.as_deref().unwrap_or_default())?;
    let tool = followed.first().and_then(|program| Tool::named(program));
    if exploration.format == Format::C || tool.is_none() {
        let given = matches!(request.pick, Pick::Command { .. }).then_some(&followed[..]);
        return Ok(of_source(job, &job.compilation(&request.name, &text, given)?));
    }
    let script = Script::parse(&request.name, &text);
    let line = exploration.run.and_then(|index| script.runs.get(index));
    let later = line.into_iter().flat_map(|it| it.commands()).filter_map(Invocation::of).skip(1);
    let calls = tool.map(|tool| Invocation::new(tool, &followed[1..])).into_iter().chain(later);
    Ok(calls.map(|call| Case::new(&call, &text)).collect())
}

/// The front end's module for `opt`, and the optimiser's for `llc`.
fn of_source(job: &Job, unit: &Compilation) -> Vec<Case> {
    let level = unit.flags.iter().rev().find_map(|flag| flag.strip_prefix("-O")).unwrap_or("0");
    let level = match level {
        "" | "g" => "1",
        "0" | "1" | "2" | "s" | "z" => level,
        _ => "3",
    };
    let has = |wanted: &[&str]| unit.flags.iter().any(|flag| wanted.contains(&flag.as_str()));
    let own = unit.flags.windows(2).filter(|pair| pair[0] == "-mllvm").map(|pair| pair[1].clone());
    let case = |tool, for_clang: &[&str], flags: &dyn Fn(&str) -> Vec<String>| {
        let action = ["-S", "-emit-llvm", "-fno-discard-value-names", "-o", "-"];
        let action: Vec<String> = action.iter().chain(for_clang).map(|&it| it.into()).collect();
        job.renew_budget();
        let run = job.clang(unit, &Extra { flags: &action, ..Extra::default() });
        let module = String::from_utf8_lossy(&run.output.stdout);
        let call = Invocation::new(tool, &[flags(&module), own.clone().collect()].concat());
        run.succeeded().then(|| Case::new(&call, &module))
    };
    let for_llc = |module: &str| {
        let mut flags = vec![format!("-O{}", level.replace(['s', 'z'], "2"))];
        flags.extend(module.contains("!\"PIC Level\"").then(|| "-relocation-model=pic".into()));
        flags.extend(
            has(&["-ffast-math", "-Ofast", "-ffp-contract=fast"])
                .then(|| "-fp-contract=fast".into()),
        );
        flags
    };
    let optimiser =
        case(Tool::Opt, &["-Xclang", "-disable-llvm-passes"], &|_| vec![format!("-O{level}")]);
    optimiser.into_iter().chain(case(Tool::Llc, &[], &for_llc)).collect()
}
