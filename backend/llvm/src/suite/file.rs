//! One test on the user's disk, and the files around it that it may read.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use passlens_engine::{MAX_SOURCE_BYTES, Sibling, too_large};
use passlens_lit::SUITE_CONFIGS;

use crate::Origin;

/// Outside its corpus, a test may still read other tests, and its configuration.
const SHARED_ENDINGS: [&str; 6] =
    [".ll", ".mir", ".s", "/lit.local.cfg", "/lit.cfg", "/lit.cfg.py"];

#[derive(Clone, Debug)]
pub struct TestFile {
    /// As it was given. `-` is standard input.
    pub path: PathBuf,
    /// The folder that it was found in, or else its own.
    given: PathBuf,
}

impl TestFile {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { given: path.with_file_name("."), path }
    }

    pub(super) fn below(given: &Path, path: PathBuf) -> Self {
        Self { given: given.to_owned(), path }
    }

    /// The name that `%s` stands for.
    pub fn name(&self) -> String {
        let name = self.path.file_name().filter(|_| self.path != Path::new("-"));
        name.map_or("input".into(), |name| name.display().to_string())
    }

    pub fn origin(&self) -> Origin {
        Origin::Terminal { file: self.path.clone(), command: None }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        if self.path == Path::new("-") { read(io::stdin()) } else { read(File::open(&self.path)?) }
    }

    /// From the folder of its suite's `lit.cfg.py`. Without one, as it was given.
    pub fn path_in_suite(&self) -> String {
        let folder = self.path.with_file_name(".").canonicalize().unwrap_or_default();
        let inside = suite_of(&folder).and_then(|root| folder.strip_prefix(root).ok());
        inside.map_or(self.path.clone(), |inside| inside.join(self.name())).display().to_string()
    }

    pub fn siblings(&self) -> impl Fn(&str) -> Option<Sibling> {
        |relative| {
            let path = self.path.with_file_name(".").join(relative);
            if relative.starts_with("..") && !self.may_climb_to(relative) {
                return None;
            }
            match path.metadata() {
                Ok(about) if about.is_dir() => {
                    let entries = fs::read_dir(path).ok()?.flatten();
                    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
                    Some(Sibling::Folder(names.filter(|name| !name.starts_with('.')).collect()))
                }
                Ok(about) if about.is_file() => {
                    File::open(path).and_then(read).ok().map(Sibling::File)
                }
                Err(error) if error.kind() != io::ErrorKind::PermissionDenied => {
                    Some(Sibling::Missing)
                }
                _ => None,
            }
        }
    }

    /// A test may be a stranger's, so it does not get all of the user's files. Its corpus is its
    /// suite, or the folder that was given; where neither is all of it, any `Inputs` belongs to it.
    fn may_climb_to(&self, relative: &str) -> bool {
        let names = || relative.split('/').filter(|name| *name != "..");
        if names().any(|name| name.starts_with('.')) {
            return false;
        }
        if names().any(|name| name == "Inputs")
            || SHARED_ENDINGS.iter().any(|it| relative.ends_with(it))
        {
            return true;
        }
        let (Ok(folder), Ok(given)) =
            (self.path.with_file_name(".").canonicalize(), self.given.canonicalize())
        else {
            return false;
        };
        let Some(top) = folder.ancestors().nth(relative.split('/').count() - names().count())
        else {
            return false;
        };
        let path = names().fold(top.to_owned(), |path, name| path.join(name));
        path.starts_with(given) || suite_of(&folder).is_some_and(|root| path.starts_with(root))
    }
}

fn suite_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| SUITE_CONFIGS.iter().any(|name| folder.join(name).is_file()))
}

fn read(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        Err(io::Error::other(too_large().message))
    } else {
        Ok(bytes)
    }
}
