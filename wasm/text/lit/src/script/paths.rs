//! The substitutions that name files. They apply to single words, so a path may hold any character.
//!
//! lit's paths are absolute. Ours are as the test's own is given, which is mostly relative, so that
//! no result depends on where the test ran. After a `cd` those are spelled anew.

use super::substitute::PERCENT;
use crate::files::{is_within, join, normalize};

/// A path that is part of a longer word ends at one of these.
const SEPARATORS: [char; 10] = [',', ':', ';', '=', '|', '#', '@', '"', '\'', ' '];

pub struct Paths {
    folder: String,
    name: String,
    /// The working folder, once a `cd` has chosen one.
    pub directory: Option<String>,
}

/// A word with its substitutions made.
#[derive(Default)]
pub struct Expanded {
    pub text: String,
    /// What it may name beside the test, from the test's folder.
    pub inputs: Vec<String>,
    /// Something that looks like a substitution, and is none that we know.
    pub unknown: Option<String>,
}

impl Paths {
    pub fn of_test(path: &str) -> Self {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        Self { folder: folder.to_owned(), name: name.to_owned(), directory: None }
    }

    /// The working folder before any `cd`, below which a `cd` has to stay.
    pub fn start(&self) -> &str {
        if self.folder.starts_with('/') { &self.folder } else { "" }
    }

    pub fn expand(&self, word: &str) -> Expanded {
        let mut pieces = word.split('%');
        let text = pieces.next().unwrap_or_default().to_owned();
        let mut expanded = Expanded { text, ..Expanded::default() };
        for piece in pieces {
            let known = self.plain(piece).or_else(|| {
                let (letter, rest) = path_letter(piece)?;
                expanded.inputs.extend(self.inputs(letter, rest));
                Some((self.path(letter), rest))
            });
            let name = unknown_name(piece, known.as_ref().map(|(_, rest)| *rest));
            expanded.unknown = expanded.unknown.or(name);
            let (value, rest) = known.unwrap_or(("%".into(), piece));
            expanded.text.extend([&value, rest]);
        }
        Expanded { text: expanded.text.replace(PERCENT, "%"), ..expanded }
    }

    /// After a `cd` to the test's sources, any word may name one.
    pub fn input_named_by(&self, word: &str) -> Option<String> {
        let (path, folder) = (join(self.directory.as_ref()?, word), normalize(&self.folder));
        let below =
            if folder.is_empty() { &path } else { path.strip_prefix(&format!("{folder}/"))? };
        let is_source = !is_within(below, "Output") && !word.starts_with(['-', '/']);
        (is_source && !is_within(self.directory.as_ref()?, &join(&folder, "Output")))
            .then(|| below.to_owned())
    }

    fn plain<'p>(&self, piece: &'p str) -> Option<(String, &'p str)> {
        let names = ["basename_t", "{t:stem}", "{s:basename}"].map(|key| (key, self.name.as_str()));
        let mut all = names.into_iter().chain([("{pathsep}", ":"), ("{fs-sep}", "/")]);
        all.find_map(|(key, value)| Some((value.to_owned(), piece.strip_prefix(key)?)))
    }

    fn path(&self, letter: char) -> String {
        let Self { folder, name, directory } = self;
        let path = match letter {
            's' => format!("{folder}/{name}"),
            't' => format!("{folder}/Output/{name}.tmp"),
            'T' => format!("{folder}/Output"),
            _ => folder.clone(),
        };
        match directory.as_deref().filter(|it| !it.is_empty() && !path.starts_with('/')) {
            Some(directory) => "../".repeat(directory.split('/').count()) + &normalize(&path),
            None => path,
        }
    }

    fn inputs(&self, letter: char, rest: &str) -> Vec<String> {
        let start = match letter {
            's' => &self.name,
            'S' | 'p' => ".",
            _ => return vec![],
        };
        let mut ends = vec![rest.split(SEPARATORS).next().unwrap_or(rest), rest];
        ends.dedup();
        ends.retain(|end| {
            if letter == 's' {
                end.starts_with(['.', '-', '_'])
            } else {
                end.is_empty() || end.starts_with('/')
            }
        });
        ends.into_iter().map(|end| normalize(&format!("{start}{end}"))).collect()
    }
}

/// Reads `s`, `/s`, `:s`, `{s:real}` and the like. Their differences matter only on Windows.
fn path_letter(piece: &str) -> Option<(char, &str)> {
    let is_braced = piece.starts_with('{');
    let spelled = &piece[usize::from(is_braced)..];
    let spelled =
        spelled.strip_prefix("/e").or(spelled.strip_prefix(['/', ':'])).unwrap_or(spelled);
    let letter = spelled.chars().next().filter(|letter| "sSptT".contains(*letter))?;
    let rest = &spelled[1..];
    let closed = || rest.strip_prefix(":real}").or(rest.strip_prefix(":regex_replacement}"));
    Some((letter, if is_braced { closed()? } else { rest }))
}

/// `rest` is what follows a known substitution: as in lit, `%python` would be `%p` and `ython`.
fn unknown_name(piece: &str, rest: Option<&str>) -> Option<String> {
    let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
    let name = &piece[..end.unwrap_or(piece.len())];
    let letters = name.bytes().take_while(u8::is_ascii_alphabetic).count();
    let is_unknown = match rest {
        None if piece.starts_with('{') => {
            return piece.split_inclusive('}').next().map(|it| format!("%{it}"));
        }
        None => letters > 0 && name.len() > 2,
        Some(rest) if rest.len() + 1 != piece.len() => false,
        // `%tmp` and `%tbc` are names of temporary files.
        Some(_) if name.starts_with('t') => letters > 3,
        Some(_) => letters > 1,
    };
    is_unknown.then(|| format!("%{name}"))
}
