//! Lists the fixtures and the manual, so that the server has them built in.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    list("fixtures.rs", &repository.join("fixtures"), &[""])?;
    list("manual.rs", &repository, &["README.md", "docs", "CONTRIBUTING.md", "CHANGELOG.md"])
}

/// Writes an expression with the path from `root` and the bytes of each file of `parts`.
fn list(name: &str, root: &Path, parts: &[&str]) -> io::Result<()> {
    let mut rows = String::new();
    for part in parts.iter().map(|part| root.join(part)) {
        println!("cargo::rerun-if-changed={}", part.display());
        for entry in walkdir::WalkDir::new(part).sort_by_file_name() {
            let entry = entry?;
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if entry.file_type().is_file() && !is_hidden {
                let path = entry.path();
                let inside = path.strip_prefix(root).unwrap_or(path);
                rows += &format!("({inside:?}, include_bytes!({path:?})),\n");
            }
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join(name), format!("&[\n{rows}]"))
}
