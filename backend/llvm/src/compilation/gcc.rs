//! Makes clang's flags of GCC's. GCC itself is never run.

use std::path::PathBuf;

use passlens_engine::Notice;

use super::command::Compiler;
use super::{Flag, listed};
use crate::install::header_folders;
use crate::job::Job;

/// Clang takes these without a complaint that names them. Its warnings are not GCC's, so one of
/// them must not stop the compile.
const NEVER_FOR_CLANG: &str =
    "-Werror -Werror=* -pedantic-errors --specs= --param= -imultilib -mfpu=auto -Wa,*";

/// Without one of these the code would be for another machine, so clang's error stands.
const ESSENTIAL: &str = "--target= -mcpu=* -march=* -mabi=* -mfloat-abi=* -mfpu=* -std=*";

const COMPLAINTS: [&str; 6] = [
    "unknown argument",
    "unknown warning",
    "unsupported",
    "not support",
    "argument unused",
    "invalid value",
];

/// The driver's errors hide the front end's, so clang is asked again.
const MOST_QUESTIONS: usize = 4;

/// What GCC does unasked for a triple with this start and end, and clang does not.
const DEFAULTS: [(&str, &str, &str); 1] = [("arm", "-eabi", "-fshort-enums")];

/// The flags that the compiler's name stands for.
pub fn implied_by(compiler: &Compiler) -> Vec<Flag> {
    let Some(triple) = compiler.triple else { return vec![] };
    let applies = |start: &str, end: &str| {
        compiler.is_gcc && triple.starts_with(start) && triple.ends_with(end)
    };
    let defaults = DEFAULTS.iter().filter(|(start, end, _)| applies(start, end));
    let defaults = defaults.map(|(.., flag)| Flag::plain(flag));
    [Flag::valued("--target=", triple)].into_iter().chain(defaults).collect()
}

/// The headers that a cross compiler brings along, in `PREFIX/TRIPLE/include`.
pub fn own_headers(compiler: &Compiler, is_cxx: bool) -> Vec<Flag> {
    let find = || {
        let triple = compiler.triple?;
        let beside = |it: PathBuf| Some(it.parent()?.parent()?.join(triple).join("include"));
        compiler.programs().filter_map(beside).find(|include| include.join("stdio.h").is_file())
    };
    let folders = find().map(|include| header_folders(&include, is_cxx)).unwrap_or_default();
    folders.iter().map(|it| Flag::valued("-idirafter", it.to_string_lossy())).collect()
}

/// Takes out of `flags` those that clang does not have, and gives them.
pub fn remove_foreign(job: &Job, flags: &mut Vec<Flag>, is_cxx: bool) -> Vec<Flag> {
    let mut foreign: Vec<_> = flags.extract_if(.., |it| it.is_among(NEVER_FOR_CLANG)).collect();
    for _ in 0..MOST_QUESTIONS {
        let asked = flags.iter().filter(|flag| flag.value.is_none() || flag.name == "--target=");
        let action = ["-fsyntax-only", if is_cxx { "-xc++" } else { "-xc" }];
        let answer = job.ask_clang(asked, &action);
        let named: Vec<&str> = answer.lines().filter_map(complained_of).collect();
        let is_foreign = |flag: &mut Flag| {
            let is_named =
                |it: &&str| flag.name == *it || it.ends_with('=') && flag.name.starts_with(it);
            named.iter().any(is_named) && !flag.is_among(ESSENTIAL)
        };
        let count = foreign.len();
        foreign.extend(flags.extract_if(.., is_foreign));
        if foreign.len() == count || !answer.contains("error: ") {
            break;
        }
    }
    foreign
}

/// The flag in a message such as `unknown argument '-fx'; did you mean '-fy'?`.
fn complained_of(message: &str) -> Option<&str> {
    COMPLAINTS.iter().find(|complaint| message.contains(**complaint))?;
    message.split('\'').skip(1).step_by(2).find(|quoted| quoted.starts_with('-'))
}

pub fn notice(compiler: &Compiler, left_out: &[Flag]) -> Notice {
    let name = compiler.path.file_name().unwrap_or_default().display();
    let mut message =
        format!("The command for `{name}` was translated: this is clang's code, not GCC's.");
    let added = implied_by(compiler);
    if !added.is_empty() {
        message += &format!(" Added {}.", listed(&added));
    }
    message += &match left_out {
        [] => " No flag was left out.".into(),
        _ => format!(" Left out {}.", listed(left_out)),
    };
    Notice::new("gcc-translated", message)
}
