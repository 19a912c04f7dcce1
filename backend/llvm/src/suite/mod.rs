//! Finds the tests on the user's disk, as lit does.

mod file;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::{io, thread};

use passlens_lit::{Config, Features};
use regex::{Regex, RegexBuilder};

pub use file::TestFile;

/// lit's options for which tests run, and how many at once.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Selection {
    /// Run so many tests at once [default: one for each core]
    #[arg(short = 'j', long, visible_alias = "threads", value_name = "N")]
    workers: Option<NonZero<usize>>,
    /// Only tests whose path matches this regular expression, in any case.
    #[arg(long, env = "LIT_FILTER", value_name = "REGEX", value_parser = pattern)]
    filter: Option<Regex>,
    /// Leave out the tests whose path matches this one.
    #[arg(long, env = "LIT_FILTER_OUT", value_name = "REGEX", value_parser = pattern)]
    filter_out: Option<Regex>,
    /// Deal the tests out to M shards.
    #[arg(long, env = "LIT_NUM_SHARDS", value_name = "M", requires = "run_shard")]
    num_shards: Option<NonZero<usize>>,
    /// Run only shard N, counted from 1.
    #[arg(long, env = "LIT_RUN_SHARD", value_name = "N", requires = "num_shards")]
    run_shard: Option<NonZero<usize>>,
}

fn pattern(text: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(text).case_insensitive(true).build()
}

impl Selection {
    pub fn threads(&self) -> usize {
        self.workers.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }

    /// A file that is named is a test, whatever its suffix. Only a shard can be empty.
    pub fn find(&self, paths: &[PathBuf], features: &Features) -> io::Result<Vec<TestFile>> {
        let mut tests = Vec::new();
        for path in paths {
            let earlier = tests.len();
            if path.is_dir() {
                search(path, path, features, &mut tests)?;
            } else if let Some(error) = path.metadata().err().filter(|_| path != "-") {
                return Err(about(path, &error));
            } else {
                tests.push(TestFile::new(path));
            }
            tests[earlier..].sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        }
        if tests.is_empty() {
            let suffixes = Config::new(features.clone()).suffixes().join(", ");
            return Err(io::Error::other(format!("found no test: their names end in {suffixes}")));
        }
        self.choose(tests)
    }

    /// Those that the filters leave, and that are in this shard.
    pub fn choose(&self, tests: Vec<TestFile>) -> io::Result<Vec<TestFile>> {
        self.shard(self.filtered(tests)?)
    }

    pub fn shard_and_count(&self) -> Option<(usize, usize)> {
        Some((self.run_shard?.get(), self.num_shards?.get()))
    }

    fn filtered(&self, mut tests: Vec<TestFile>) -> io::Result<Vec<TestFile>> {
        let count = tests.len();
        for (pattern, is_wanted) in [(&self.filter, true), (&self.filter_out, false)] {
            if let Some(pattern) = pattern {
                tests.retain(|test| pattern.is_match(&test.path_in_suite()) == is_wanted);
            }
        }
        if tests.is_empty() {
            return Err(io::Error::other(format!("the filter leaves none of the {count} tests")));
        }
        Ok(tests)
    }

    /// The tests are dealt out in turn, in the order of their paths.
    pub fn shard(&self, mut tests: Vec<TestFile>) -> io::Result<Vec<TestFile>> {
        let Some((shard, shards)) = self.run_shard.zip(self.num_shards) else { return Ok(tests) };
        if shard > shards {
            return Err(io::Error::other(format!("there is no shard {shard} of {shards}")));
        }
        tests.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(tests.into_iter().skip(shard.get() - 1).step_by(shards.get()).collect())
    }
}

fn search(
    given: &Path,
    folder: &Path,
    features: &Features,
    tests: &mut Vec<TestFile>,
) -> io::Result<()> {
    let any_file = TestFile::below(given, folder.join("_"));
    let config = Config::find(&any_file.siblings(), features.clone());
    for entry in folder.read_dir().map_err(|error| about(folder, &error))? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        if !entry.file_type()?.is_dir() {
            tests.extend(config.is_test(&name).then(|| TestFile::below(given, entry.path())));
        } else if !config.excludes(&name) {
            search(given, &entry.path(), features, tests)?;
        }
    }
    Ok(())
}

fn about(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot open {}: {error}", path.display()))
}
