//! The commands of a RUN line.

use std::fmt;

/// Commands joined by `|`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline {
    pub when: When,
    pub commands: Vec<Command>,
}

/// The operator before a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// `;`, or the start of the line.
    Always,
    /// `&&`
    AfterSuccess,
    /// `||`
    AfterFailure,
}

/// One program with its arguments, after substitutions and with `not` and `env` taken off.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// Outermost first.
    pub negations: Vec<Negation>,
    /// Variables to set, or with no value to unset.
    pub environment: Vec<(String, Option<String>)>,
    pub program: String,
    pub args: Vec<String>,
    pub redirects: Vec<Redirect>,
    /// The working folder, as earlier `cd`s have left it. It starts empty, or as the
    /// test's folder if that is absolute.
    pub directory: String,
    /// The places in `args` of the words with an unquoted `*` or `?`.
    pub globs: Vec<usize>,
    /// What its words may name beside the test, from the test's folder.
    pub inputs: Vec<String>,
    /// Why lit might give it other words than these: an unknown substitution, or a form of bash's.
    pub doubt: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Negation {
    /// `not`: the program has to fail without crashing.
    Not,
    /// `not --crash`
    Crash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Redirect {
    /// `< path`
    Input { path: String },
    /// `> path`, `2>> path`
    Output { stream: Stream, path: String, append: bool },
    /// `2>&1`
    Duplicate { stream: Stream, onto: Stream },
}

impl Command {
    /// The words that may name a file: arguments, the values of flags, and redirections.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let args = self.args.iter().map(|arg| match arg.split_once('=') {
            Some((flag, value)) if flag.starts_with('-') => value,
            _ => arg,
        });
        args.chain(self.redirects.iter().filter_map(|redirect| match redirect {
            Redirect::Input { path } | Redirect::Output { path, .. } => Some(path.as_str()),
            Redirect::Duplicate { .. } => None,
        }))
    }

    /// The file that `<` names.
    pub fn input_path(&self) -> Option<&str> {
        self.redirects.iter().rev().find_map(|redirect| match redirect {
            Redirect::Input { path } => Some(path.as_str()),
            _ => None,
        })
    }
}

/// Spells a word so that a POSIX shell reads it back unchanged.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_=+,./:@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The program and its arguments, ready to paste into a shell.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quote(&self.program))?;
        self.args.iter().try_for_each(|arg| write!(f, " {}", quote(arg)))
    }
}
