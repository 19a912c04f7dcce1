//! Keeps on disk what one build made of each input, for as long as both stay the same.
//!
//! A build and its flags have one folder, and an input has one entry in it. So rebuilds and edits do
//! not make the cache grow, and a folder that nothing has used for a month is removed.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};
use std::{env, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const PREFIX: &str = "build-";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Cache {
    folder: PathBuf,
    /// This build of passlens, and that of LLVM.
    tools: u64,
    opened: SystemTime,
    /// Most headers are read by many files.
    digests: Mutex<HashMap<PathBuf, Option<u64>>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<T> {
    tools: u64,
    input: u64,
    value: T,
}

pub fn digest(text: impl AsRef<[u8]>) -> u64 {
    xxh3_64(text.as_ref())
}

impl Cache {
    /// `slot` names a build for good, and `version` changes when it is rebuilt. `None` if there is
    /// no place for a cache.
    pub fn open(root: &Path, slot: &str, version: &str) -> Option<Self> {
        let (folder, opened) =
            (root.join(format!("{PREFIX}{:016x}", digest(slot))), SystemTime::now());
        fs::create_dir_all(&folder).ok()?;
        _ = File::open(&folder).and_then(|folder| folder.set_modified(opened));
        _ = remove_unused(root);
        let built = env::current_exe().and_then(fs::metadata).and_then(|it| it.modified()).ok()?;
        let tools = digest(format!("{built:?} {version}"));
        Some(Self { folder, tools, opened, digests: Mutex::default() })
    }

    /// `input` is a digest of all that the value was made from.
    pub fn get<T: DeserializeOwned>(&self, name: &str, input: u64) -> Option<T> {
        let entry: Entry<T> = serde_json::from_slice(&fs::read(self.path(name)).ok()?).ok()?;
        ((entry.tools, entry.input) == (self.tools, input)).then_some(entry.value)
    }

    /// Half an entry is no JSON, and so only a miss. A cache that cannot be written is one too.
    pub fn put(&self, name: &str, input: u64, value: &impl Serialize) {
        let entry = Entry { tools: self.tools, input, value };
        _ = serde_json::to_vec(&entry).map(|bytes| fs::write(self.path(name), bytes));
    }

    /// `None` also for a file that was saved during this run: clang may have read it before that.
    pub fn digest_of_file(&self, path: &Path) -> Option<u64> {
        let read = || fs::read(path).ok().map(digest);
        let known = *self.digests.lock().ok()?.entry(path.to_owned()).or_insert_with(read);
        let modified = path.metadata().ok()?.modified().ok()?;
        known.filter(|_| !(self.opened..=SystemTime::now()).contains(&modified))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{:016x}.json", digest(name)))
    }
}

/// The user may have named a folder that holds other things, so only our own names are removed.
fn remove_unused(root: &Path) -> io::Result<()> {
    for entry in root.read_dir()? {
        let entry = entry?;
        let name = entry.file_name();
        let number = name.to_str().and_then(|name| name.strip_prefix(PREFIX));
        if number.is_some_and(|it| it.len() == 16 && u64::from_str_radix(it, 16).is_ok())
            && entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR)
        {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_saved_during_the_run_loses_its_digest() {
        let folder = tempfile::tempdir().unwrap();
        let header = folder.path().join("a.h");
        fs::write(&header, "old").unwrap();
        let cache = Cache::open(folder.path(), "slot", "version").unwrap();
        assert_eq!(cache.digest_of_file(&header), Some(digest("old")));

        File::open(&header).unwrap().set_modified(SystemTime::now()).unwrap();
        assert_eq!(cache.digest_of_file(&header), None);
    }
}
