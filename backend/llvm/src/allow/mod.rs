//! The allowlists. A command runs only if each of its words is known to be harmless.
//!
//! LLVM's programs have thousands of flags, and each release has others. Those that take no value,
//! a number or one of a few choices are taken from the program's own help. Those that take text
//! could name a file or a program, so they have to be listed here.
//!
//! The RUN lines of the user's own tests have [rules of their own](terminal).

mod clang;
mod listed;
mod passes;
mod terminal;

use std::path::{Component, Path};

pub use clang::check_clang;
pub use listed::Listed;
use listed::Value;
use passlens_lit::Files;
pub use terminal::{check_for_terminal, says_denied};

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

/// A command line that has passed.
#[derive(Default)]
pub struct Allowed {
    /// Names without their dashes, in the order given.
    pub flags: Vec<(String, Option<String>)>,
    pub inputs: Vec<String>,
    /// The complaint about a flag that the program lacks. It would end on reading that flag.
    pub unknown: Option<String>,
}

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn has_refused_word(name: &str) -> bool {
    let name = format!("-{name}-");
    REFUSED_WORDS.split(' ').any(|word| name.contains(&format!("-{word}-")))
}

/// For a command that was typed, in which a flag or a pass that LLVM lacks is a slip.
pub fn check(llvm: &Installation, program: &Program, args: &[String]) -> Result<Allowed, String> {
    let allowed = check_run_line(program, args, &Files::default())?;
    allowed.unknown.clone().map_or(Ok(()), Err)?;
    let mut pipelines = allowed.flags.iter().filter(|(name, _)| is_in(PASS_FLAGS, name));
    pipelines
        .try_for_each(|(_, list)| passes::exist(llvm, program, list.as_deref().unwrap_or("")))?;
    Ok(allowed)
}

/// What LLVM lacks is left for it to refuse, as it would under lit. `files` are the test's own.
pub fn check_run_line(
    program: &Program,
    args: &[String],
    files: &Files,
) -> Result<Allowed, String> {
    if let Some(arg) = args.iter().find(|arg| arg.starts_with('@')) {
        return Err(format!("`{arg}` would read flags from a file"));
    }
    if args.len() > ARGUMENT_LIMIT {
        return Err(format!("a command may have {ARGUMENT_LIMIT} arguments at most"));
    }
    let mut allowed = read(program, args)?;
    let check_file = |path: &str| match files.read(path) {
        Some(_) if !path.starts_with('/') => Ok(()),
        _ => check_path(path).or_else(|refusal| {
            // After a `cd`, `%t` is spelled with `..`.
            let is_spelled_anew = !files.directory().is_empty();
            check_path(&files.resolve(path)).ok().filter(|()| is_spelled_anew).ok_or(refusal)
        }),
    };
    allowed.inputs.iter().try_for_each(|path| check_file(path))?;
    for (name, value) in &allowed.flags {
        if let Some(path) = value.as_ref().filter(|_| is_in(FILE_FLAGS, name)) {
            check_file(path)?;
        } else {
            allowed.unknown = allowed.unknown.or(check_flag(program, name, value.as_deref())?);
        }
    }
    Ok(allowed)
}

/// Tells flags from inputs, and checks neither.
pub fn read(program: &Program, args: &[String]) -> Result<Allowed, String> {
    let listed = program.flags()?;
    let mut allowed = Allowed::default();
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        let Some(flag) = arg.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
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
            return Err(format!("`-{name}` needs a value"));
        }
        allowed.flags.push((name.to_owned(), value.map(str::to_owned)));
    }
    Ok(allowed)
}

/// Were the value optional after all, the program would take this word for a flag of its own.
fn looks_like_a_flag(word: &str) -> bool {
    word.starts_with('-') && word != "-" && word.parse::<f64>().is_err()
}

/// Gives the program's complaint, if it has no such flag.
fn check_flag(
    program: &Program,
    name: &str,
    value: Option<&str>,
) -> Result<Option<String>, String> {
    let refuse = |why: &str| Err(format!("`-{name}` is not allowed: {why}"));
    let listed = program.flags()?;
    match value {
        _ if has_refused_word(name) => refuse("it starts programs or writes files"),
        Some(list) if is_in(PASS_FLAGS, name) => passes::check(list).map(|()| None),
        _ if is_in(TEXT_FLAGS, name) => Ok(None),
        Some(form) if name == "print-changed" && !matches!(form, "quiet" | "verbose") => {
            refuse("in this form it starts another program")
        }
        None if !listed.has(name) && listed.has_each_letter_of(name) => Ok(None),
        _ => match listed.value_of(name).map_or_else(|| value_of_unlisted(program, name), Ok) {
            Err(complaint) => Ok(Some(complaint)),
            Ok(Value::None | Value::Plain) if !value.is_some_and(|it| it.contains('/')) => Ok(None),
            Ok(_) => refuse("its text could name a file or a program"),
        },
    }
}

/// A few flags are in no help. The complaint about a bad value tells what sort they are, and
/// `--version` ends the program before it does anything else.
fn value_of_unlisted(program: &Program, name: &str) -> Result<Value, String> {
    let answer = program.ask(&[&format!("-{name}=?"), "--version"], "").unwrap_or_else(|text| text);
    if answer.contains("Unknown command line argument") {
        let complaints = answer.lines().filter_map(|line| line.split_once(": "));
        let complaints = complaints.filter(|(_, text)| text.contains("=?'"));
        let text = complaints.map(|(_, text)| text.split("  Try:").next().unwrap_or(text));
        return Err(text.collect::<Vec<_>>().join(" ").replace("=?'", "'"));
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
