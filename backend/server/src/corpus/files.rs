//! Lists and reads the files of a corpus, and never any other.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use passlens_engine::{MAX_SOURCE_BYTES, Sibling};
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, openat, statat};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::Sources;

static FIXTURES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/fixtures.rs"));

#[derive(Debug, Serialize, Deserialize)]
pub enum Files {
    Fixtures,
    /// No `PathBuf`, which can be sent to a worker only if it is UTF-8.
    Folder(OsString),
    Project(Sources),
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("there is no such file")]
    Missing,
    #[error("it is a binary file")]
    Binary,
    #[error("it is a symbolic link, and those are not followed")]
    SymbolicLink,
    #[error("it is not a regular file")]
    Special,
    #[error("it is larger than {} MB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("it cannot be read: {0}")]
    Io(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
        match error.kind() {
            NotFound | NotADirectory | InvalidFilename | InvalidInput => Self::Missing,
            _ => Self::Io(error),
        }
    }
}

impl Files {
    /// Gives each path that is not hidden, with a stamp that changes when the file does.
    pub fn list(&self, mut found: impl FnMut(&str, i64)) {
        match self {
            Self::Fixtures => FIXTURES.iter().for_each(|(path, _)| found(path, 0)),
            Self::Folder(root) => list_folder(root.as_ref(), found),
            Self::Project(sources) => sources.list(found),
        }
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        match self {
            Self::Folder(root) => read_whole(open_beneath(root.as_ref(), path)?),
            Self::Project(sources) => read_whole(sources.open(path)?),
            Self::Fixtures => {
                let fixture = FIXTURES.iter().find(|(name, _)| *name == path);
                fixture.map(|(_, bytes)| bytes.to_vec()).ok_or(ReadError::Missing)
            }
        }
    }

    /// `None` for what is there, but is not served. The empty path is the root.
    pub fn look_up(&self, path: &str) -> Option<Sibling> {
        if path.split('/').any(|name| is_hidden(name.as_bytes())) {
            return None;
        }
        match self.read(path) {
            Ok(bytes) => Some(Sibling::File(bytes)),
            Err(ReadError::Special) => self.names_in(path).map(Sibling::Folder),
            Err(ReadError::Missing) => {
                Some(self.names_in(path).map_or(Sibling::Missing, Sibling::Folder))
            }
            Err(_) => None,
        }
    }

    /// Those of the files and folders that are served.
    fn names_in(&self, folder: &str) -> Option<Vec<String>> {
        let Self::Folder(root) = self else {
            let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let below = FIXTURES.iter().filter_map(|(path, _)| path.strip_prefix(&start));
            let mut names: Vec<_> =
                below.filter_map(|it| Some(it.split('/').next()?.into())).collect();
            names.dedup();
            return (matches!(self, Self::Fixtures) && !names.is_empty()).then_some(names);
        };
        let opened = match folder {
            "" => File::open(root).ok()?,
            _ => open_beneath(root.as_ref(), folder).ok()?,
        };
        let entries = Dir::new(opened).ok()?.map_while(Result::ok);
        let served = entries.filter(|entry| entry.file_type() != FileType::Symlink);
        let names = served.filter_map(|entry| Some(entry.file_name().to_str().ok()?.to_owned()));
        Some(names.filter(|name| !is_hidden(name.as_bytes())).collect())
    }
}

/// A folder that cannot be entered counts as a file, so that it is listed as unreadable.
pub fn list_folder(root: &Path, mut found: impl FnMut(&str, i64)) {
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| !is_hidden(entry.file_name().as_encoded_bytes())) {
        let (path, stamp) = match &entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => (Some(entry.path()), entry.metadata().map_or(0, |data| stamp(&data))),
            Err(error) => (error.path().filter(|path| *path != root), 0),
        };
        if let Some(path) = path.and_then(|path| path.strip_prefix(root).ok()) {
            found(&path.to_string_lossy(), stamp);
        }
    }
}

fn is_hidden(name: &[u8]) -> bool {
    name.starts_with(b".")
}

pub fn stamp(data: &Metadata) -> i64 {
    let mut hasher = DefaultHasher::new();
    (data.len(), data.mtime(), data.mtime_nsec(), data.ctime(), data.ctime_nsec())
        .hash(&mut hasher);
    hasher.finish().cast_signed()
}

/// Opens one name at a time and follows no link, so that not even a race leads out of `root`.
pub fn open_beneath(root: &Path, path: &str) -> Result<File, ReadError> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut file = File::open(root)?;
    for name in path.split('/') {
        if name.is_empty() || is_hidden(name.as_bytes()) {
            return Err(ReadError::Missing);
        }
        let opened = openat(&file, name, flags, Mode::empty()).map_err(|error| {
            match statat(&file, name, AtFlags::SYMLINK_NOFOLLOW) {
                Ok(stat) if FileType::from_raw_mode(stat.st_mode) == FileType::Symlink => {
                    ReadError::SymbolicLink
                }
                _ => io::Error::from(error).into(),
            }
        });
        file = opened?.into();
    }
    Ok(file)
}

fn read_whole(file: File) -> Result<Vec<u8>, ReadError> {
    let data = file.metadata()?;
    if !data.is_file() {
        return Err(ReadError::Special);
    }
    if data.len() > MAX_SOURCE_BYTES as u64 {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(data.len() as usize);
    file.take(data.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}
