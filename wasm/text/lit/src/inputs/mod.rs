//! The files beside a test that its RUN lines read, such as `%S/Inputs/a.ll`.

mod carried;

use std::collections::BTreeSet;

pub use carried::Inputs;

use crate::files::{is_within, join, normalize};
use crate::{Command, Files, glob};

/// Of all inputs of one test.
const MOST_FILES: usize = 10_000;
const MOST_BYTES: usize = 128 << 20;
const MOST_DEPTH: usize = 64;

/// What lies at a path near the test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sibling {
    File(Vec<u8>),
    /// With the names in it.
    Folder(Vec<String>),
    Missing,
}

/// Looks a path up. It is relative to the test's folder, and has `..` only at its start. `None` if
/// there is no telling: the path leaves the corpus, or the test came alone.
pub type Siblings<'a> = &'a dyn Fn(&str) -> Option<Sibling>;

/// Brings each input into the test's files, when a command first names it.
pub(crate) struct Fetcher<'a> {
    siblings: Siblings<'a>,
    /// The test's folder.
    folder: &'a str,
    fetched: BTreeSet<String>,
    bytes: usize,
}

impl<'a> Fetcher<'a> {
    pub fn new(siblings: Siblings<'a>, folder: &'a str) -> Self {
        Self { siblings, folder, fetched: BTreeSet::new(), bytes: 0 }
    }

    /// The error says which input is out of reach. The working folder has to be the first one.
    pub fn fetch_for(&mut self, command: &Command, files: &mut Files) -> Result<(), String> {
        for pattern in &command.inputs {
            let mut is_known = true;
            let paths = glob::expand(pattern, |folder| match (self.siblings)(&normalize(folder)) {
                Some(Sibling::Folder(mut names)) => {
                    names.sort();
                    names
                }
                other => {
                    is_known &= other.is_some();
                    vec![]
                }
            });
            let paths = paths.filter(|_| is_known).ok_or_else(|| out_of_reach(pattern))?;
            for path in paths.iter().map(|path| normalize(path)) {
                self.fetch(&path, may_read_below(&command.program, &path), files)?;
            }
        }
        Ok(())
    }

    fn fetch(&mut self, path: &str, whole: bool, files: &mut Files) -> Result<(), String> {
        let place = join(self.folder, path);
        if is_within(path, "Output") || self.fetched.contains(path) || files.read(&place).is_some()
        {
            return Ok(());
        }
        if self.fetched.len() >= MOST_FILES || self.bytes > MOST_BYTES {
            let megabytes = MOST_BYTES >> 20;
            return Err(format!("its inputs are over {MOST_FILES} files or {megabytes} MB"));
        }
        if path.split('/').count() > MOST_DEPTH {
            return Err(format!("its inputs are over {MOST_DEPTH} folders deep"));
        }
        match (self.siblings)(path) {
            Some(Sibling::File(bytes)) => {
                self.bytes += bytes.len();
                self.fetched.insert(path.to_owned());
                files.write(&place, bytes);
            }
            Some(Sibling::Folder(names)) => {
                files.make_folder(&place);
                if whole {
                    self.fetched.insert(path.to_owned());
                    names.iter().try_for_each(|name| self.fetch(&join(path, name), true, files))?;
                }
            }
            // A test that came alone is all that its folder holds.
            None if !path.is_empty() => return Err(out_of_reach(path)),
            Some(Sibling::Missing) | None => {}
        }
        Ok(())
    }
}

/// A program that is given a folder may open any file in it, and so may one that is given a text
/// into which `sed` or `echo` has put the folder's path.
fn may_read_below(program: &str, folder: &str) -> bool {
    match program {
        "cd" | "pushd" | "FileCheck" => false,
        "echo" | "printf" | "sed" => folder.split('/').any(|name| name == "Inputs"),
        _ => true,
    }
}

fn out_of_reach(path: &str) -> String {
    format!("it reads `{path}`, which did not come with the test")
}
