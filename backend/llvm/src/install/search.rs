//! Finds LLVM in the folders that the operator names, or else on PATH.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{Installation, Program, headers, version_in};
use crate::confine::Limits;
use crate::{Error, LlvmArgs};

/// The release that the built-in passes follow is the best default.
const PREFERRED_MAJOR: u32 = 22;

/// With `first_will_do`, the search ends at an LLVM that no other could come before.
pub fn find_all(
    args: &LlvmArgs,
    limits: &Limits,
    first_will_do: bool,
) -> Result<Vec<Installation>, Error> {
    let mut clangs = Clangs::default();
    let mut all: Vec<_> =
        args.llvm.iter().map(|folder| named(folder, limits)).collect::<Result<_, _>>()?;
    if args.llvm.is_empty() {
        let mut llcs = on_path("llc");
        llcs.sort_by_key(|llc| first_will_do && names_another_release(llc));
        for llvm in llcs.iter().filter_map(|llc| Installation::at(llc, limits).ok()) {
            let is_best = llvm.major == PREFERRED_MAJOR;
            let is_enough = first_will_do && is_best && clangs.find(&llvm, &[], limits).is_some();
            all.push(llvm);
            if is_enough {
                break;
            }
        }
        all.sort_by_key(|llvm| (llvm.major != PREFERRED_MAJOR, Reverse(llvm.major)));
    }
    let headers = args.headers.clone().or_else(headers::usual_folder);
    let beside: Vec<_> = all.iter().map(|llvm| llvm.llc.path.with_file_name("clang")).collect();
    let mut versions = Vec::new();
    for llvm in &mut all {
        llvm.clang = clangs.find(llvm, &beside, limits);
        llvm.headers = headers.as_ref().and_then(|folder| std::path::absolute(folder).ok());
        llvm.info.has_clang = llvm.clang.is_some();
        versions.push(llvm.info.id.clone());
        if let count @ 2.. = versions.iter().filter(|version| **version == llvm.info.id).count() {
            llvm.info.id += &format!("-{count}");
        }
    }
    Ok(all)
}

fn named(folder: &Path, limits: &Limits) -> Result<Installation, Error> {
    let llc = ["llc", "bin/llc"].iter().find_map(|name| folder.join(name).canonicalize().ok());
    llc.ok_or_else(|| "it has no `llc` or `bin/llc`".to_owned())
        .and_then(|llc| Installation::at(&llc, limits))
        .map_err(|cause| Error::Unusable { folder: folder.to_owned(), cause })
}

/// As `/usr/lib/llvm-19/bin/llc` does. Asking each program costs as much as a small compile.
fn names_another_release(llc: &Path) -> bool {
    let release = |name: &OsStr| name.to_str()?.rsplit_once('-')?.1.parse::<u32>().ok();
    llc.iter().rev().find_map(release).is_some_and(|major| major != PREFERRED_MAJOR)
}

pub(super) fn path_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

/// Changes when a program is put on PATH, or taken off it.
pub fn path_stamp() -> Vec<Option<SystemTime>> {
    path_folders().iter().map(|folder| folder.metadata().ok()?.modified().ok()).collect()
}

/// The real files behind `NAME` and `NAME-19`, each once, in the order of PATH.
fn on_path(name: &str) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        let suffix = path.file_name().and_then(|file| file.to_str()?.strip_prefix(name));
        suffix.is_some_and(|it| {
            it.is_empty() || it.strip_prefix('-').is_some_and(|n| n.parse::<u32>().is_ok())
        })
    };
    let mut found = Vec::new();
    for folder in path_folders() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_wanted).collect();
        paths.sort();
        for path in paths.iter().filter_map(|path| path.canonicalize().ok()) {
            if !found.contains(&path) {
                found.push(path);
            }
        }
    }
    found
}

/// By their real files, so that each is asked for its version once.
#[derive(Default)]
struct Clangs(BTreeMap<PathBuf, Arc<Program>>);

impl Clangs {
    /// Its own clang, or else another of the same major version, whose IR its `llc` reads.
    fn find(
        &mut self,
        llvm: &Installation,
        others: &[PathBuf],
        limits: &Limits,
    ) -> Option<Arc<Program>> {
        let own = llvm.llc.path.with_file_name("clang");
        let of_path = std::iter::once_with(|| on_path("clang")).flatten();
        [own].into_iter().chain(others.iter().cloned()).chain(of_path).find_map(|path| {
            let (real, program) = (path.canonicalize().ok()?, Program::at(path, limits)?);
            let clang = self.0.entry(real).or_insert_with(|| program.into());
            let (.., major) = version_in(clang.clangs_plan())?;
            (major == llvm.major).then(|| clang.clone())
        })
    }
}
