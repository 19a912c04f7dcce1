//! The engine on the LLVMs that `PASSLENS_ORACLE` names.

mod confinement;
mod exploring;
mod greedy;
mod source;

use std::env;
use std::path::PathBuf;

use passlens_engine::{Exploration, Pick, Request};
use passlens_llvm::{Cancel, LlvmArgs, LlvmEngine, Origin};

/// Stock LLVM first, then Debian's with its clang. `None` skips the test, which CI does not allow.
fn engine_with(args: LlvmArgs) -> Option<LlvmEngine> {
    passlens_targets::install();
    let folders = env::var_os("PASSLENS_ORACLE").unwrap_or_default();
    let llvm: Vec<PathBuf> =
        env::split_paths(&folders).filter(|it| it.join("llc").is_file()).collect();
    let engine = (llvm.len() == 2).then(|| LlvmEngine::new(&LlvmArgs { llvm, ..args }).unwrap());
    let engine = engine.filter(|engine| engine.versions()[0].has_clang && engine.is_confined());
    if engine.is_none() {
        assert!(env::var_os("CI").is_none(), "CI needs both LLVMs, clang and Landlock");
        eprintln!("SKIPPED: it needs both LLVMs of PASSLENS_ORACLE, clang and Landlock");
    }
    engine
}

fn engine() -> Option<LlvmEngine> {
    engine_with(LlvmArgs::default())
}

/// An empty command leaves the choice to the engine.
fn request(command: &str, source: &str) -> Request {
    let pick = if command.is_empty() { Pick::Auto } else { Pick::Command { line: command.into() } };
    Request { name: "pasted".into(), source: source.into(), pick }
}

fn explore(engine: &LlvmEngine, command: &str, source: &str) -> Exploration {
    engine
        .explore(&request(command, source), None, &Origin::default(), &|_| None, &Cancel::default())
        .unwrap()
        .exploration
}

fn messages(exploration: &Exploration) -> String {
    exploration.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

const SQUARE: &str = "define i32 @square(i32 %a) {\n  %unused = add i32 %a, 1\n  \
                      %b = mul i32 %a, %a\n  ret i32 %b\n}\n";
