//! The Rust source that embeds a folder of assets.

use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result};

pub fn write(assets: &Path, source: &Path) -> Result<()> {
    let entries = fs::read_dir(assets).with_context(|| format!("reading {}", assets.display()))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();

    let mut hasher = DefaultHasher::new();
    let mut rows = String::new();
    for file in &files {
        let name = file.file_name().unwrap_or_default();
        (name, fs::read(file)?).hash(&mut hasher);
        writeln!(rows, "    ({name:?}, include_bytes!({file:?})),")?;
    }
    let text = format!(
        "/// Changes whenever an asset does, so that addresses which hold it can be cached for good.\n\
         pub const VERSION: &str = \"{:016x}\";\n\
         static FILES: &[(&str, &[u8])] = &[\n{rows}];\n",
        hasher.finish()
    );
    Ok(fs::write(source, text)?)
}
