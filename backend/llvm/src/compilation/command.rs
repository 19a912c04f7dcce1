//! A command as a build or a user gives it: a launcher, a compiler, flags and response files.

use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{normalise, read_text};

/// Programs that only start the next word.
const LAUNCHERS: [&str; 8] =
    ["ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "env", "time"];

/// Response files may name each other, and so themselves.
const MOST_RESPONSE_FILES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompileCommand {
    /// Absolute. Every other path may be relative to it.
    pub directory: PathBuf,
    pub file: String,
    /// From the launcher or the compiler on.
    pub words: Vec<String>,
}

impl CompileCommand {
    pub fn path(&self) -> PathBuf {
        normalise(&self.directory.join(&self.file))
    }
}

pub struct Compiler<'a> {
    pub path: &'a Path,
    pub is_gcc: bool,
    pub is_cxx: bool,
    /// The `arm-none-eabi` of `arm-none-eabi-gcc`.
    pub triple: Option<&'a str>,
}

/// Whether a command is one of clang or GCC.
pub fn is_compiler(words: &[String]) -> bool {
    Compiler::of(words).is_ok()
}

impl<'a> Compiler<'a> {
    /// Also gives the words after it.
    pub fn of(words: &'a [String]) -> Result<(Self, &'a [String]), String> {
        let is_setting = |word: &str| {
            let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            word.split_once('=').is_some_and(|(name, _)| is_name(name))
        };
        let is_launcher = |word: &String| LAUNCHERS.contains(&base_name(word)) || is_setting(word);
        let start = words.iter().position(|word| !is_launcher(word));
        let (program, args) =
            start.and_then(|it| words[it..].split_first()).ok_or("the command is empty")?;
        let compiler = Self::named(program).ok_or_else(|| {
            format!(
                "`{}` is neither clang nor GCC, so its flags cannot be read",
                base_name(program)
            )
        })?;
        Ok((compiler, args))
    }

    fn named(program: &'a str) -> Option<Self> {
        let name = base_name(program);
        let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
        let (triple, name) = name.rsplit_once('-').map_or((None, name), |(a, b)| (Some(a), b));
        let is_gcc = match name {
            "clang" | "clang++" | "armclang" => false,
            "gcc" | "g++" | "cc" | "c++" => true,
            _ => return None,
        };
        let (path, is_cxx) = (Path::new(program), name.ends_with("++"));
        (!program.starts_with('-')).then_some(Self { path, is_gcc, is_cxx, triple })
    }

    /// The real files that its name may stand for.
    pub fn programs(&self) -> impl Iterator<Item = PathBuf> {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        // Joining keeps an absolute path as it is.
        let places = folders.into_iter().chain(["/".into()]).map(|it| it.join(self.path));
        places.filter_map(|program| program.canonicalize().ok())
    }

    /// `cc` is often a link to clang.
    pub fn look_behind_links(&mut self) {
        let real = self.programs().next().unwrap_or_default();
        self.is_gcc &= !base_name(&real.to_string_lossy()).starts_with("clang");
    }
}

fn base_name(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// Replaces each `@FILE` by its words. As in clang, all are relative to the working directory.
pub fn expand(words: &[String], directory: &Path) -> Result<Vec<String>, String> {
    let (mut done, mut files_read) = (Vec::new(), 0);
    let mut pending: Vec<String> = words.iter().rev().cloned().collect();
    while let Some(word) = pending.pop() {
        let Some(name) = word.strip_prefix('@') else {
            done.push(word);
            continue;
        };
        files_read += 1;
        if files_read > MOST_RESPONSE_FILES {
            return Err(format!("the response file `{name}` names itself, or too many others"));
        }
        let path = directory.join(name);
        let text = read_text(&path)
            .ok_or_else(|| format!("cannot read the response file `{}`", path.display()))?;
        let inner = split(&text).map_err(|cause| format!("in `{}`, {cause}", path.display()))?;
        pending.extend(inner.into_iter().rev());
    }
    Ok(done)
}

/// Splits as a shell does, but only quotes and backslashes are special: `-DA=(1<<2)` is one word.
pub fn split(line: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, _) if character.is_ascii_whitespace() => words.extend(word.take()),
            (None, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(open), _) if open == character => quote = None,
            (None, '\\') => match characters.next() {
                None | Some('\n' | '\r') => {}
                Some(escaped) => word.get_or_insert_default().push(escaped),
            },
            (Some('"'), '\\') => {
                let escaped = characters.next_if(|next| "\"\\$`".contains(*next));
                word.get_or_insert_default().push(escaped.unwrap_or('\\'));
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.map_or(Ok(words), |open| Err(format!("a {open} is not closed")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_backslashes_are_a_shells() {
        let words =
            split(r#"cc -DA=\"x\" "-Ia b" -I'c d'/e -DB="\"y z\n\"" -DC=(1<<2) f\ g.c "" "#);
        let expected =
            ["cc", "-DA=\"x\"", "-Ia b", "-Ic d/e", "-DB=\"y z\\n\"", "-DC=(1<<2)", "f g.c", ""];
        assert_eq!(words.unwrap(), expected);
        assert_eq!(split("cc 'a").unwrap_err(), "a ' is not closed");
    }

    #[test]
    fn the_compiler_is_found_behind_its_launchers() {
        let read = |line: &str| {
            let words = split(line).unwrap();
            let (it, args) = Compiler::of(&words).ok()?;
            Some((it.is_gcc, it.is_cxx, it.triple.map(String::from), args.len()))
        };
        let arm = Some("arm-none-eabi".to_owned());
        assert_eq!(read("/usr/bin/ccache clang++-22 -O2"), Some((false, true, None, 1)));
        assert_eq!(read("env A=b sccache /a/arm-none-eabi-gcc-13.2"), Some((true, false, arm, 0)));
        assert_eq!(read("c++.exe -c a.cc"), Some((true, true, None, 2)));
        for other in ["clang-cl /O2", "iccarm", "llc -O2", "ccache", "-fno-gcc"] {
            assert_eq!(read(other), None, "{other}");
        }
    }
}
