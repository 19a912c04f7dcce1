//! Finds LLVM in the folders that the operator names, or else on PATH.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Installation, Program, headers, version_in};
use crate::confine::Limits;
use crate::{Error, LlvmArgs};

/// The release that the built-in passes follow is the best default.
const PREFERRED_MAJOR: u32 = 22;

pub fn find_all(args: &LlvmArgs, limits: &Limits) -> Result<Vec<Installation>, Error> {
    let folders = &args.llvm;
    let headers = args.headers.clone().or_else(headers::usual_folder);
    let mut all: Vec<_> =
        folders.iter().map(|folder| named(folder, limits)).collect::<Result<_, _>>()?;
    if folders.is_empty() {
        all.extend(on_path("llc").iter().filter_map(|llc| Installation::at(llc, limits).ok()));
        all.sort_by_key(|llvm| (llvm.major != PREFERRED_MAJOR, Reverse(llvm.major)));
    }
    let beside = all.iter().map(|llvm| llvm.llc.path.with_file_name("clang"));
    let clangs: Vec<PathBuf> = beside.chain(on_path("clang")).collect();
    let mut versions = Vec::new();
    for llvm in &mut all {
        llvm.clang = clang_for(llvm, &clangs, limits);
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

fn path_folders() -> Vec<PathBuf> {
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

/// Its own clang, or else another of the same major version, whose IR its `llc` reads.
fn clang_for(llvm: &Installation, others: &[PathBuf], limits: &Limits) -> Option<Program> {
    let own = llvm.llc.path.with_file_name("clang");
    let mut clangs =
        [&own].into_iter().chain(others).filter_map(|path| Program::at(path.clone(), limits));
    clangs.find(|clang| {
        let about = clang.ask(&["--version"], "").unwrap_or_default();
        version_in(&about).is_some_and(|(.., major)| major == llvm.major)
    })
}
