//! Only Linux has Landlock.

use std::io;
use std::path::{Path, PathBuf};

pub fn has_landlock() -> bool {
    false
}

pub fn prepare(_: &[PathBuf], _: &Path) -> io::Result<fn() -> io::Result<()>> {
    Ok(|| Ok(()))
}
