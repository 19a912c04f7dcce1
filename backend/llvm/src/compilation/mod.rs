//! One translation unit as clang is to compile it: its file, its flags, and what it may read.
//!
//! [`Job::compilation`] makes one from a text and its [`Origin`], and [`Job::clang`] runs it.

mod bundle;
mod command;
mod database;
mod flag;
mod gcc;
mod origin;
mod prepare;
mod run;
mod sift;
mod soft_float;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use passlens_engine::{MAX_SOURCE_BYTES, Notice};
use passlens_lit::quote;

pub use bundle::Bundle;
pub use command::{CompileCommand, is_compiler};
pub use database::Database;
pub(crate) use flag::Flag;
pub use origin::Origin;
pub use run::{Extra, Finished, SCRATCH};

const C_ENDINGS: [&str; 2] = ["c", "i"];
const CXX_ENDINGS: [&str; 7] = ["cc", "cp", "cpp", "cxx", "c++", "C", "ii"];
const HEADER_ENDINGS: [&str; 3] = ["h", "inc", "inl"];
const CXX_HEADER_ENDINGS: [&str; 5] = ["hh", "hpp", "hxx", "ipp", "tpp"];
const SYSTEM_FOLDERS: &str = "-isystem -idirafter -cxx-isystem --sysroot= -isysroot";

#[derive(Clone, Debug)]
pub struct Compilation {
    /// As clang spells it in messages, remarks and `__FILE__`.
    pub file: String,
    /// Where clang runs. A pasted text has none, and is compiled in a temporary folder.
    pub directory: Option<PathBuf>,
    /// They name no input, no output and no action.
    pub flags: Vec<String>,
    pub notices: Vec<Notice>,
    /// Whether the command is `clang++`.
    is_cxx_driver: bool,
    text: Arc<str>,
    /// False if `text` is not what the disk holds.
    is_saved: bool,
    /// The headers that came with a pasted text, by their paths.
    carried: Arc<[(String, String)]>,
    /// The files and folders that it may read besides the toolchain's, without symbolic links.
    readable: Arc<[PathBuf]>,
    toolchain: Arc<[PathBuf]>,
}

impl Compilation {
    /// For a user to read or edit: no input, no output.
    pub fn command(&self) -> String {
        let program = if self.is_cxx_driver { "clang++" } else { "clang" };
        spell([program].into_iter().chain(self.flags.iter().map(String::as_str)))
    }

    /// That of the main file.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_cxx(&self) -> bool {
        match self.flags.iter().rev().find_map(|flag| flag.strip_prefix("-x")) {
            Some(language) => language.starts_with("c++"),
            None => self.is_cxx_driver || has_ending(&self.file, &CXX_ENDINGS),
        }
    }

    /// Where a file lies that clang names. It stays relative if it came with a pasted text.
    pub fn path_of(&self, spelled: &str) -> PathBuf {
        normalise(&self.directory.as_deref().unwrap_or(Path::new("")).join(spelled))
    }

    pub fn is_main(&self, spelled: &str) -> bool {
        self.path_of(spelled) == self.path_of(&self.file)
    }

    /// Whether a file that clang names is the toolchain's, or lies in a folder of system headers.
    pub fn is_system(&self, spelled: &str) -> bool {
        let (flags, _) = Flag::split(&self.flags).unwrap_or_default();
        let named = flags.iter().filter(|it| it.is_among(SYSTEM_FOLDERS)).filter_map(Flag::path);
        let path = self.path_of(spelled);
        let is_named = named.map(|folder| self.path_of(folder)).any(|it| path.starts_with(it));
        let is_toolchains = || path.canonicalize().is_ok_and(|it| is_beneath(&it, &self.toolchain));
        !self.is_main(spelled) && (is_named || path.is_absolute() && is_toolchains())
    }

    /// The text of a file that clang names, if this compile may read it: `#line` can name any.
    pub fn read(&self, spelled: &str) -> Option<String> {
        if self.is_main(spelled) {
            return Some(self.text.to_string());
        }
        let path = self.path_of(spelled);
        if path.is_relative() {
            let carried = self.carried.iter().find(|(name, _)| path == Path::new(name));
            return carried.map(|(_, text)| text.clone());
        }
        let path = path.canonicalize().ok()?;
        let may_read = is_beneath(&path, &self.readable) || is_beneath(&path, &self.toolchain);
        may_read.then(|| read_text(&path))?
    }
}

/// Whether a file's name says that it is C or C++, and no header.
pub fn is_source(path: impl AsRef<Path>) -> bool {
    has_ending(&path, &C_ENDINGS) || has_ending(&path, &CXX_ENDINGS)
}

pub fn is_source_or_header(path: impl AsRef<Path>) -> bool {
    is_source(&path) || has_ending(&path, &HEADER_ENDINGS) || has_ending(&path, &CXX_HEADER_ENDINGS)
}

fn has_ending(path: impl AsRef<Path>, endings: &[&str]) -> bool {
    path.as_ref().extension().is_some_and(|it| endings.iter().any(|ending| it == *ending))
}

fn is_beneath(path: &Path, places: &[PathBuf]) -> bool {
    places.iter().any(|place| path.starts_with(place))
}

/// Resolves `.` and `..` without looking at the disk.
fn normalise(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && plain.file_name().is_some() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// The deepest folder that all of `folders` lie in.
pub fn common_folder<'p>(folders: impl IntoIterator<Item = &'p Path>) -> Option<&'p Path> {
    folders.into_iter().reduce(|common, folder| {
        common.ancestors().find(|above| folder.starts_with(above)).unwrap_or(Path::new(""))
    })
}

/// `None` for a device or a pipe, which might never end.
fn read_text(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_SOURCE_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn spell(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// For a notice.
fn listed(flags: &[Flag]) -> String {
    flags.iter().map(|flag| format!("`{flag}`")).collect::<Vec<_>>().join(", ")
}
