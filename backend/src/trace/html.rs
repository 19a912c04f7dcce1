//! `passlens trace --html`.

use std::path::Path;

use anyhow::Result;
use passlens_engine::Exploration;

/// `source` is the text of the file `name`. A dump log does without: its trace says it all.
#[cfg(feature = "server")]
pub fn write(out: &Path, name: &str, source: Option<&str>, shown: &Exploration) -> Result<()> {
    use anyhow::Context;

    let page = passlens_assets::standalone_page(name, source, &serde_json::to_string(shown)?);
    std::fs::write(out, page).with_context(|| format!("cannot write {}", out.display()))
}

#[cfg(not(feature = "server"))]
pub fn write(_: &Path, _: &str, _: Option<&str>, _: &Exploration) -> Result<()> {
    anyhow::bail!("this passlens was built without the page")
}
