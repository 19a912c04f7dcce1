//! The allowlists. A command runs only if each of its words is known to be harmless.
//!
//! LLVM's programs have thousands of flags, and each release has others. Those that take no value,
//! a number or one of a few choices are taken from the program's own help. Those that take text
//! could name a file or a program, so they have to be listed here.

mod clang;
mod listed;
mod passes;

use std::path::{Component, Path};

pub use clang::check_clang;
pub use listed::Listed;
use listed::Value;

use crate::install::{Installation, Program};

/// Flags whose text names nothing outside the program.
const TEXT_FLAGS: &str = "aa-pipeline arch arch-name break-anti-dependencies data-layout \
    debug-counter debug-only disable-builtin file-headers disassemble-symbols filter-passes filter-print-funcs \
    force-attribute force-remove-attribute func glob j march mattr mcpu mtriple mtune name O \
    opt-bisect opt-disable pass-remarks pass-remarks-analysis pass-remarks-filter \
    pass-remarks-format pass-remarks-missed print-after print-before reserve-regs-for-regalloc \
    section sve-tail-folding target-abi trap-func triple x x86-align-branch";

/// Flags that name a file, which has to be one of the test's own.
const FILE_FLAGS: &str = "o pass-remarks-output split-dwarf-file split-dwarf-output";

const PASS_FLAGS: &str = "p passes run-pass start-after start-before stop-after stop-before";

/// A flag or a pass with one of these in its name starts programs, or picks its own files.
const REFUSED_WORDS: &str = "debuginfod dot gcov interactive save-stats time-trace view viewbfi";

const ARGUMENT_LIMIT: usize = 200;

pub enum Refusal {
    NotAllowed(String),
    /// The program has no such flag, and says so in these words.
    Unknown(String),
}

impl Refusal {
    pub fn into_message(self) -> String {
        let (Self::NotAllowed(message) | Self::Unknown(message)) = self;
        message
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self::NotAllowed(message)
    }
}

/// A command line that has passed.
#[derive(Default)]
pub struct Allowed {
    /// Names without their dashes, in the order given.
    pub flags: Vec<(String, Option<String>)>,
    pub inputs: Vec<String>,
}

impl Allowed {
    /// The files that it may read or write.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let valued = self.flags.iter().filter(|(name, _)| is_in(FILE_FLAGS, name));
        let paths = valued.filter_map(|(_, path)| path.as_ref()).chain(&self.inputs);
        paths.map(String::as_str).filter(|path| !matches!(*path, "-" | "/dev/null"))
    }
}

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn has_refused_word(name: &str) -> bool {
    let name = format!("-{name}-");
    REFUSED_WORDS.split(' ').any(|word| name.contains(&format!("-{word}-")))
}

pub fn check(llvm: &Installation, program: &Program, args: &[String]) -> Result<Allowed, Refusal> {
    if let Some(arg) = args.iter().find(|arg| arg.starts_with('@')) {
        return Err(Refusal::NotAllowed(format!("`{arg}` would read flags from a file")));
    }
    if args.len() > ARGUMENT_LIMIT {
        return Err(format!("a command may have {ARGUMENT_LIMIT} arguments at most").into());
    }
    let listed = program.flags()?;
    let mut allowed = Allowed::default();
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        let Some(flag) = arg.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
            check_path(arg)?;
            allowed.inputs.push(arg.to_owned());
            continue;
        };
        let flag = flag.strip_prefix('-').unwrap_or(flag);
        let (name, value) = match flag.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None if flag.len() == 2 && flag.starts_with('O') => ("O", Some(&flag[1..])),
            None if listed.needs_value(flag) || is_in(PASS_FLAGS, flag) && listed.has("passes") => {
                (flag, args.next())
            }
            None => (flag, None),
        };
        if !flag.contains('=') && name != "mattr" && value.is_some_and(looks_like_a_flag) {
            return Err(Refusal::NotAllowed(format!("`-{name}` needs a value")));
        }
        check_flag(llvm, program, name, value)?;
        allowed.flags.push((name.to_owned(), value.map(str::to_owned)));
    }
    Ok(allowed)
}

/// Were the value optional after all, the program would take this word for a flag of its own.
fn looks_like_a_flag(word: &str) -> bool {
    word.starts_with('-') && word != "-" && word.parse::<f64>().is_err()
}

fn check_flag(
    llvm: &Installation,
    program: &Program,
    name: &str,
    value: Option<&str>,
) -> Result<(), Refusal> {
    let refuse = |why: &str| Err(format!("`-{name}` is not allowed: {why}").into());
    let listed = program.flags()?;
    match value {
        _ if has_refused_word(name) => refuse("it starts programs or writes files"),
        Some(path) if is_in(FILE_FLAGS, name) => Ok(check_path(path)?),
        Some(list) if is_in(PASS_FLAGS, name) => Ok(passes::check(llvm, program, list)?),
        _ if is_in(TEXT_FLAGS, name) => Ok(()),
        Some(form) if name == "print-changed" && !matches!(form, "quiet" | "verbose") => {
            refuse("in this form it starts another program")
        }
        None if !listed.has(name) && listed.has_each_letter_of(name) => Ok(()),
        _ => match listed.value_of(name).map_or_else(|| value_of_unlisted(program, name), Ok)? {
            Value::None | Value::Plain if !value.is_some_and(|it| it.contains('/')) => Ok(()),
            _ => refuse("its text could name a file or a program"),
        },
    }
}

/// A few flags are in no help. The complaint about a bad value tells what sort they are, and
/// `--version` ends the program before it does anything else.
fn value_of_unlisted(program: &Program, name: &str) -> Result<Value, Refusal> {
    let answer = program.ask(&[&format!("-{name}=?"), "--version"], "").unwrap_or_else(|text| text);
    if answer.contains("Unknown command line argument") {
        let complaints = answer.lines().filter_map(|line| line.split_once(": "));
        let complaints = complaints.filter(|(_, text)| text.contains("=?'"));
        let text = complaints.map(|(_, text)| text.split("  Try:").next().unwrap_or(text));
        return Err(Refusal::Unknown(text.collect::<Vec<_>>().join(" ").replace("=?'", "'")));
    }
    let is_plain = answer.contains("for boolean argument") || answer.contains("value invalid for");
    Ok(if is_plain { Value::Plain } else { Value::Text })
}

pub fn check_path(path: &str) -> Result<(), String> {
    let is_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if path == "/dev/null" || Path::new(path).components().all(is_inside) {
        return Ok(());
    }
    Err(format!("`{path}` is not allowed: it lies outside the test's own files"))
}
