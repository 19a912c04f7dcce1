//! Where the programs of RUN lines come from.

use std::collections::BTreeMap;
use std::path::Path;

use super::Program;
use super::search::path_folders;
use crate::confine::Limits;

/// LLVM's programs whose names do not start with `llvm-`.
const UNPREFIXED: [&str; 5] = ["dsymutil", "sancov", "sanstats", "split-file", "yaml-bench"];

/// They run the code that they are given, start other programs, or use the network.
const LEFT_OUT: [&str; 9] = [
    "config",
    "debuginfod",
    "debuginfod-find",
    "exegesis",
    "jitlink",
    "jitlink-executor",
    "jitlistener",
    "reduce",
    "rtdyld",
];

/// For what the built-in utilities lack. None of them makes a link, or sets a mode or a time,
/// which a test's files do not have.
const OF_THE_SYSTEM: &str = "basename cat cmp comm cp cut dd diff dirname egrep expr fgrep \
    find grep head hexdump ls md5sum mv od paste printf rev rm rmdir sed seq sort tac tail tee \
    test tr truncate uniq wc xxd";

/// They only make and show tests' inputs, and some packages of LLVM lack them.
const BORROWED: [&str; 2] = ["obj2yaml", "yaml2obj"];

/// Whether it only handles text and files, and may run in the place of a built-in one.
pub fn is_utility(name: &str) -> bool {
    name == "split-file" || OF_THE_SYSTEM.split(' ').any(|known| known == name)
}

pub fn find(llc: &Path, name: &str, major: u32, limits: &Limits) -> Option<Program> {
    let borrowed =
        || BORROWED.contains(&name).then(|| on_path(&format!("{name}-{major}"), limits))?;
    Program::at(llc.with_file_name(name), limits).or_else(borrowed)
}

/// Those that only the user's own tests may call.
pub fn all(llc: &Path, limits: &Limits) -> BTreeMap<String, Program> {
    let beside = llc.parent().into_iter().flat_map(Path::read_dir).flatten().flatten();
    let of_llvm = beside.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let is_offered = match name.strip_prefix("llvm-") {
            Some(rest) => !LEFT_OUT.iter().any(|it| rest.trim_end_matches(is_of_version) == *it),
            None => UNPREFIXED.contains(&name.as_str()),
        };
        Some((name, Program::at(entry.path(), limits).filter(|_| is_offered)?))
    });
    let of_system =
        OF_THE_SYSTEM.split(' ').filter_map(|it| Some((it.into(), on_path(it, limits)?)));
    of_llvm.chain(of_system).collect()
}

fn is_of_version(character: char) -> bool {
    character.is_ascii_digit() || character == '-'
}

fn on_path(name: &str, limits: &Limits) -> Option<Program> {
    path_folders().iter().find_map(|folder| Program::at(folder.join(name), limits))
}
