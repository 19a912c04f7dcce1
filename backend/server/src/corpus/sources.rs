//! The files of a served project: its C and C++, and the sources that its build takes from elsewhere.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use passlens_llvm::is_source_or_header;
use serde::{Deserialize, Serialize};

use super::ReadError;
use super::files::{list_folder, open_beneath, stamp};

/// The folder that sources outside the project are listed in.
const ELSEWHERE: &str = "(elsewhere)/";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sources {
    /// Without symbolic links, as is `base`.
    pub root: PathBuf,
    /// The folder that `elsewhere` is relative to. Nothing else in it is served.
    pub base: PathBuf,
    pub elsewhere: BTreeSet<String>,
}

impl Sources {
    pub(super) fn list(&self, mut found: impl FnMut(&str, i64)) {
        list_folder(&self.root, |path, stamp| {
            // CMake compiles files of its own there, to try the compiler.
            if is_source_or_header(path) && !path.split('/').any(|name| name == "CMakeFiles") {
                found(path, stamp);
            }
        });
        for path in &self.elsewhere {
            let Ok(about) = self.base.join(path).symlink_metadata() else { continue };
            found(&format!("{ELSEWHERE}{path}"), stamp(&about));
        }
    }

    pub(super) fn open(&self, path: &str) -> Result<File, ReadError> {
        let (folder, path) = self.split(path).ok_or(ReadError::Missing)?;
        open_beneath(folder, path)
    }

    /// Where a file lies, if it may be opened.
    pub fn place_of(&self, path: &str) -> Option<PathBuf> {
        self.open(path).ok()?;
        self.split(path).map(|(folder, path)| folder.join(path))
    }

    /// The reverse of [`Self::place_of`].
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let path = match file.strip_prefix(&self.root) {
            Ok(inside) => inside.to_str()?.to_owned(),
            Err(_) => format!("{ELSEWHERE}{}", file.strip_prefix(&self.base).ok()?.to_str()?),
        };
        self.split(&path).is_some().then_some(path)
    }

    fn split<'p>(&self, path: &'p str) -> Option<(&Path, &'p str)> {
        match path.strip_prefix(ELSEWHERE).filter(|path| self.elsewhere.contains(*path)) {
            Some(path) => Some((&self.base, path)),
            None => is_source_or_header(path).then_some((&self.root, path)),
        }
    }
}
