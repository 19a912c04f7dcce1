//! Keeps each file's survey, for as long as its command and all that it reads stay the same.

use std::path::PathBuf;

use passlens_llvm::{Compilation, LlvmEngine, digest};

use crate::{Failure, Options, Survey, Surveyed};

pub struct Cache(passlens_llvm::Cache);

/// The files that it was made from, with their digests.
type Kept = (Vec<(PathBuf, u64)>, Survey);

impl Cache {
    /// `None` if there is no place for one.
    pub fn open(folder: Option<PathBuf>, engine: &LlvmEngine, llvm: Option<&str>) -> Option<Self> {
        let folder = folder.or_else(|| passlens_llvm::cache_folder("loops"))?;
        let (id, built) = engine.identify(llvm).ok()?;
        passlens_llvm::Cache::open(&folder, &id, &format!("{built:?}")).map(Self)
    }

    pub fn get_or(
        &self,
        unit: &Compilation,
        options: &Options,
        survey: impl FnOnce() -> Result<Surveyed, Failure>,
    ) -> Result<Survey, Failure> {
        let Self(cache) = self;
        let name =
            format!("{:?}", (&unit.directory, &unit.file, unit.command(), &unit.notices, options));
        let is_same = |(path, was): &(PathBuf, u64)| cache.digest_of_file(path) == Some(*was);
        let kept: Option<Kept> = cache.get(&name, digest(&name));
        if let Some((_, survey)) = kept.filter(|(files, _)| files.iter().all(is_same)) {
            return Ok(survey);
        }
        let Surveyed { survey, depends_on } = survey()?;
        let with_digest = |path: PathBuf| cache.digest_of_file(&path).map(|digest| (path, digest));
        let files: Option<Vec<_>> =
            depends_on.and_then(|paths| paths.into_iter().map(with_digest).collect());
        if let Some(files) = files.filter(|it| !it.is_empty()) {
            cache.put(&name, digest(&name), &(files, &survey));
        }
        Ok(survey)
    }
}
