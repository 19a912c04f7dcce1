//! A file, its command and its headers as one text, which compiles without the project.
//!
//! The file comes first, so that its lines keep their numbers:
//!
//! ```text
//! #include "gain.h"
//! …
//! //--- passlens file: src/gain.c
//! //--- passlens command: clang -O2 -Iinclude
//! //--- passlens header: include/gain.h
//! …
//! ```
//!
//! Links hold such texts, so this form has to stay readable.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Compilation, Extra, Flag, Origin, common_folder, is_beneath};
use crate::allow;
use crate::job::Job;

const FILE: &str = "\n//--- passlens file: ";
const COMMAND: &str = "\n//--- passlens command: ";
const HEADER: &str = "\n//--- passlens header: ";

const MOST_HEADERS: usize = 5000;

/// Keeps a folder that `#include "../x.h"` passes through.
const PLACEHOLDER: &str = ".keep";

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bundle {
    /// The file's text, followed by its command and its headers.
    pub source: String,
    /// The paths of those headers.
    pub headers: Vec<String>,
    /// The flags that a browser may not give, and that the command therefore lacks.
    pub left_out: Vec<String>,
    /// The first error of compiling it without the project.
    pub error: Option<String>,
}

pub struct Unpacked<'a> {
    pub text: &'a str,
    pub file: &'a str,
    pub command: &'a str,
    pub headers: Vec<(String, String)>,
}

impl<'a> Unpacked<'a> {
    pub fn is_in(text: &str) -> bool {
        text.contains(FILE)
    }

    /// `None` for a plain file.
    pub fn of(whole: &'a str) -> Result<Option<Self>, String> {
        let Some((text, rest)) = whole.split_once(FILE) else { return Ok(None) };
        let mut parts = rest.split(HEADER);
        let (file, command) =
            parts.next().and_then(|it| it.split_once(COMMAND)).ok_or_else(|| {
                format!("`{}` has to be followed by a line `{}`", FILE.trim(), COMMAND.trim())
            })?;
        let headers = parts.map(|part| part.split_once('\n').unwrap_or((part, "")));
        let headers: Vec<_> =
            headers.map(|(path, text)| (path.trim().into(), text.into())).collect();
        if headers.len() > MOST_HEADERS {
            return Err(format!("a text may bring {MOST_HEADERS} headers at most"));
        }
        let file = file.trim();
        let paths = headers.iter().map(|(path, _): &(String, _)| path.as_str());
        paths.chain([file]).try_for_each(allow::check_path)?;
        if file.split('/').any(|name| name.is_empty() || name.starts_with(['-', '@'])) {
            return Err(format!("`{file}` is not allowed as the name of a file"));
        }
        Ok(Some(Self { text, file, command, headers }))
    }
}

impl Job<'_> {
    /// The toolchain's headers stay out: every server has its own.
    pub fn bundle(&self, unit: &Compilation) -> Result<Bundle, String> {
        let run = self.files_read_by(unit);
        if !run.succeeded() {
            return Err(first_error(run));
        }
        let main = unit.path_of(&unit.file);
        let is_toolchains = |path: &Path| {
            path.is_absolute()
                && path.canonicalize().is_ok_and(|it| is_beneath(&it, &unit.toolchain))
        };
        let headers = run.headers.iter().filter(|path| **path != main && !is_toolchains(path));
        let headers: BTreeSet<&PathBuf> = headers.collect();

        // A folder is kept if a header was found through it.
        let found = run.files.read(super::run::HEADER_LIST).unwrap_or_default();
        let found = super::run::prerequisites(&String::from_utf8_lossy(found));
        let is_used = |folder: &str| {
            let is_below = |it: &String| {
                Path::new(it).starts_with(folder)
                    || unit.path_of(it).starts_with(unit.path_of(folder))
            };
            found.iter().any(is_below)
        };
        let (mut flags, _) = Flag::split(&unit.flags)?;
        flags.retain(|flag| !flag.names_folder() || flag.path().is_some_and(is_used));
        let folders = flags.iter().filter(|flag| flag.names_folder()).filter_map(Flag::path);
        let folders: Vec<PathBuf> =
            folders.map(|it| unit.path_of(it)).filter(|it| !is_toolchains(it)).collect();

        let parents = headers.iter().copied().chain([&main]).filter_map(|path| path.parent());
        let top = common_folder(parents.chain(folders.iter().map(PathBuf::as_path)));
        let top = top.unwrap_or(Path::new(""));
        let inside = |path: &Path| match path.strip_prefix(top) {
            _ if is_toolchains(path) => path.display().to_string(),
            Ok(rest) if rest == "" => ".".into(),
            rest => rest.unwrap_or(path).display().to_string(),
        };
        for flag in &mut flags {
            // Other than these, `-include` names a header that is found through a folder.
            let is_here = |path: &PathBuf| flag.names_folder() || headers.contains(path);
            if let Some(path) = flag.path().map(|it| unit.path_of(it)).filter(is_here) {
                flag.value = Some(inside(&path));
            }
        }

        let stranger = Origin::default();
        let elsewhere = self.on_behalf_of(&stranger);
        let is_refused = |flag: &mut Flag| elsewhere.guard(flag, None, &unit.toolchain).is_err();
        let left_out = flags.extract_if(.., is_refused).map(|flag| flag.to_string()).collect();
        let words = flags.iter().flat_map(Flag::words).collect();
        let command = Compilation { flags: words, ..unit.clone() }.command();

        let mut source = format!("{}{FILE}{}{COMMAND}{command}", unit.text(), inside(&main));
        for path in &headers {
            let text = unit.read(&path.to_string_lossy()).unwrap_or_default();
            source += &format!("{HEADER}{}\n{text}", inside(path));
        }
        let files = || headers.iter().copied().chain([&main]);
        for folder in folders.iter().filter(|it| !files().any(|file| file.starts_with(it))) {
            source += &format!("{HEADER}{}/{PLACEHOLDER}\n", inside(folder));
        }
        let headers = headers.iter().map(|path| inside(path)).collect();
        Ok(Bundle { error: elsewhere.error_in(&source), source, headers, left_out })
    }

    fn error_in(&self, source: &str) -> Option<String> {
        let tidy = passlens_base::source::tidy(source);
        self.compilation("", &tidy.text, None).map_or_else(Some, |unit| {
            let flags = ["-fsyntax-only".to_owned()];
            let run = self.clang(&unit, &Extra { flags: &flags, ..Extra::default() });
            (!run.succeeded()).then(|| first_error(run))
        })
    }
}

fn first_error(run: super::Finished) -> String {
    let said = String::from_utf8_lossy(&run.output.stderr);
    let error = said.lines().find(|line| line.contains("error: ")).map(String::from);
    run.stopped.or(error).unwrap_or_else(|| format!("`{}` failed", run.command))
}
