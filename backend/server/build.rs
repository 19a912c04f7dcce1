//! Lists `fixtures/`, so that the server has it built in.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    println!("cargo::rerun-if-changed={}", root.display());

    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
    let rows: String = entries
        .filter(|entry| entry.file_type().is_file())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| {
            let path = entry.path();
            format!("({:?}, include_bytes!({path:?})),\n", path.strip_prefix(&root).unwrap_or(path))
        })
        .collect();

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("fixtures.rs"), format!("&[\n{rows}]"))
}
