mod bad_input;
mod dialects;
mod editing;
mod upgrading;
mod verifying;

use passlens_mir::{File, ReadOptions};

const THUMB: &str = "thumbv8.1m.main-none-eabi";

fn options(triple: &str) -> ReadOptions {
    passlens_targets::install();
    ReadOptions { triple: Some(triple.into()), march: None }
}

/// A file with one function `f`, whose body starts on line 5.
fn document(body: &str) -> String {
    let lines: String = body.trim().lines().map(|line| format!("  {}\n", line.trim())).collect();
    format!("---\nname: f\ntracksRegLiveness: true\nbody: |\n{lines}...\n")
}

fn read_well(triple: &str, text: &str) -> File {
    let (file, diagnostics) = passlens_mir::read(text, &options(triple));
    assert_eq!(diagnostics, []);
    file
}

fn lines(diagnostics: &[passlens_base::source::Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}
