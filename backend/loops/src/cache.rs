//! Keeps each file's survey, for as long as its command and all that it reads stay the same.
//!
//! There is one entry for each file and command, so edits do not make the cache grow.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;
use std::{env, fs};

use passlens_llvm::{Compilation, LlvmEngine};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Failure, Options, Survey, Surveyed};

pub struct Cache {
    folder: PathBuf,
    /// This build of passlens, and that of LLVM.
    tools: String,
    opened: SystemTime,
    /// Most headers are read by many files.
    digests: Mutex<HashMap<PathBuf, Option<u64>>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    key: String,
    tools: String,
    inputs: Vec<(PathBuf, u64)>,
    survey: Survey,
}

impl Cache {
    /// `None` if there is no place for one.
    pub fn open(folder: Option<PathBuf>, engine: &LlvmEngine, llvm: Option<&str>) -> Option<Self> {
        let folder = folder.or_else(|| passlens_llvm::cache_folder("loops"))?;
        fs::create_dir_all(&folder).ok()?;
        let built = env::current_exe().and_then(fs::metadata).and_then(|it| it.modified()).ok()?;
        let tools = format!("{built:?} {:?}", engine.identify(llvm).ok()?);
        Some(Self { folder, tools, opened: SystemTime::now(), digests: Mutex::default() })
    }

    pub fn get_or(
        &self,
        unit: &Compilation,
        options: &Options,
        survey: impl FnOnce() -> Result<Surveyed, Failure>,
    ) -> Result<Survey, Failure> {
        let key =
            format!("{:?}", (&unit.directory, &unit.file, unit.command(), &unit.notices, options));
        let path = self.folder.join(format!("{:016x}.json", xxh3_64(key.as_bytes())));
        let kept =
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Entry>(&bytes).ok());
        let is_current = |entry: &Entry| {
            let is_same = |(input, digest): &(PathBuf, u64)| self.digest(input) == Some(*digest);
            (&entry.key, &entry.tools) == (&key, &self.tools) && entry.inputs.iter().all(is_same)
        };
        if let Some(entry) = kept.filter(is_current) {
            return Ok(entry.survey);
        }
        let Surveyed { survey, depends_on } = survey()?;
        let Some(inputs) = depends_on.and_then(|paths| self.settled(paths)) else {
            return Ok(survey);
        };
        let entry = Entry { key, tools: self.tools.clone(), inputs, survey };
        // Half an entry is no JSON, and so only a miss. A cache that cannot be written is one too.
        _ = serde_json::to_vec(&entry).map(|bytes| fs::write(path, bytes));
        Ok(entry.survey)
    }

    /// `None` if one of the files was saved during this run: clang may have read it before that.
    fn settled(&self, paths: Vec<PathBuf>) -> Option<Vec<(PathBuf, u64)>> {
        let with_digest = |path: PathBuf| {
            let digest = self.digest(&path)?;
            let modified = fs::metadata(&path).and_then(|it| it.modified()).ok()?;
            (!(self.opened..=SystemTime::now()).contains(&modified)).then_some((path, digest))
        };
        paths.into_iter().map(with_digest).collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
    }

    fn digest(&self, path: &Path) -> Option<u64> {
        let mut digests = self.digests.lock().ok()?;
        *digests.entry(path.to_owned()).or_insert_with(|| Some(xxh3_64(&fs::read(path).ok()?)))
    }
}
