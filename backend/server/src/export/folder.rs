//! The folder of an export. It lists what was written, so that the next export replaces just that.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

const LIST: &str = ".passlens-export";

pub struct Folder {
    path: PathBuf,
    list: File,
}

impl Folder {
    /// Removes the files of an earlier export: a test that has left a corpus must not stay published.
    pub fn open(path: PathBuf) -> Result<Self> {
        fs::create_dir_all(&path).with_context(|| format!("cannot make {}", path.display()))?;
        let listed = fs::read_to_string(path.join(LIST)).unwrap_or_default();
        for file in listed.split_terminator('\0').map(Path::new) {
            if file.components().all(|it| matches!(it, Component::Normal(_))) {
                fs::remove_file(path.join(file)).ok();
                // Only an empty folder goes.
                let folders = file.ancestors().skip(1).filter(|it| *it != Path::new(""));
                folders.for_each(|folder| _ = fs::remove_dir(path.join(folder)));
            }
        }
        let list = File::create(path.join(LIST))
            .with_context(|| format!("cannot write to {}", path.display()))?;
        Ok(Self { path, list })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
        let mut file = File::create_new(&path).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => anyhow::anyhow!(
                "{} is not from an export, and is left as it is: choose another folder",
                path.display()
            ),
            _ => anyhow::anyhow!("cannot write {}: {error}", path.display()),
        })?;
        write!(self.list, "{name}\0")?;
        Ok(file.write_all(bytes)?)
    }
}
