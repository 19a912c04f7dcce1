//! `passlens trace --html`.

use std::path::Path;

use anyhow::Result;
use passlens_engine::Exploration;

/// `source` is the text of `file`. A dump log does without: its trace says it all.
#[cfg(feature = "server")]
pub fn write(out: &Path, file: &Path, source: Option<&str>, shown: &Exploration) -> Result<()> {
    let (name, json) = (crate::input::file_name(file), serde_json::to_string(shown)?);
    crate::output::write(out, file, &passlens_assets::standalone_page(&name, source, &json))
}

#[cfg(not(feature = "server"))]
pub fn write(_: &Path, _: &Path, _: Option<&str>, _: &Exploration) -> Result<()> {
    anyhow::bail!("this passlens was built without the page")
}
