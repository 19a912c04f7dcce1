//! Only Linux has Landlock.

use std::io;

use super::Launch;

pub fn has_landlock() -> bool {
    false
}

pub fn prepare(_: &Launch) -> io::Result<fn() -> io::Result<()>> {
    Ok(|| Ok(()))
}
