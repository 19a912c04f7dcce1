//! Reads the part of the shell's language that RUN lines use.

use std::iter::Peekable;
use std::str::CharIndices;

use super::command::{Command, Negation, Pipeline, Redirect, Stream, When};
use super::paths::Paths;
use crate::files::{is_within, join};

/// Their quoted words are patterns or texts, in which `%name` is a value of IR.
const TAKE_TEXT: [&str; 8] =
    ["FileCheck", "awk", "echo", "egrep", "fgrep", "grep", "printf", "sed"];
const MOST_EXPORTS: usize = 32;
const MOST_PATH_BYTES: usize = 4096;
const MOST_FOLDER_DEPTH: usize = 32;

#[derive(Debug, Default, PartialEq)]
struct Word {
    text: String,
    is_quoted: bool,
    is_glob: bool,
}

impl Word {
    /// As `$NAME` and `a.{b,c}` are. lit's own shell leaves both alone, and so does this one.
    fn is_expanded_by_bash(&self) -> bool {
        let starts_name =
            |rest: &str| rest.starts_with(|c: char| c == '{' || c.is_ascii_uppercase());
        let has_choices =
            |rest: &str| rest.split_once('}').is_some_and(|(inside, _)| inside.contains(','));
        let after = |mark| self.text.split(mark).skip(1);
        !self.is_quoted && (after('$').any(starts_name) || after('{').any(has_choices))
    }
}

#[derive(Debug, PartialEq)]
enum Token {
    Word(Word),
    /// A redirection or a separator, with the file descriptor before it: `2>&`, `||`.
    Operator(String),
}

/// Longest first.
const OPERATORS: [&str; 15] =
    ["&>>", "&&", "||", "|&", ">>", ">&", "&>", "<<", "<(", ">(", "|", ";", "<", ">", "&"];

/// What one line leaves for the next. A `cd` is taken to succeed: if it does not, its test fails.
pub struct Shell {
    paths: Paths,
    /// The folders that `pushd` has left.
    earlier: Vec<Option<String>>,
    exported: Vec<(String, Option<String>)>,
    /// Why the working folder is not known.
    lost: Option<String>,
}

/// The words of a command, and its redirections with their operators.
#[derive(Default)]
struct Parts {
    words: Vec<Word>,
    redirections: Vec<(String, Word)>,
}

impl Shell {
    pub fn for_test(path: &str) -> Self {
        Self { paths: Paths::of_test(path), earlier: vec![], exported: vec![], lost: None }
    }

    pub fn parse(&mut self, line: &str) -> Result<Vec<Pipeline>, String> {
        let mut tokens = tokenize(line)?.into_iter();
        let mut pipelines = vec![Pipeline { when: When::Always, commands: vec![] }];
        let mut parts = Parts::default();
        while let Some(token) = tokens.next() {
            let operator = match token {
                Token::Word(word) => {
                    parts.words.push(word);
                    continue;
                }
                Token::Operator(operator) => operator,
            };
            let next = match operator.as_str() {
                "|" | "|&" => None,
                ";" => Some(When::Always),
                "&&" => Some(When::AfterSuccess),
                "||" => Some(When::AfterFailure),
                "&" | "<<" | "<(" | ">(" => return Err(format!("`{operator}` needs a real shell")),
                _ => {
                    let Some(Token::Word(target)) = tokens.next() else {
                        return Err(format!("`{operator}` lacks a file name"));
                    };
                    parts.redirections.push((operator, target));
                    continue;
                }
            };
            let mut command = (self.command(std::mem::take(&mut parts))?)
                .ok_or_else(|| format!("there is no command before `{operator}`"))?;
            command.redirects.extend((operator == "|&").then_some(ERRORS_TO_OUTPUT));
            if let Some(last) = pipelines.last_mut() {
                last.commands.push(command);
            }
            pipelines.extend(next.map(|when| Pipeline { when, commands: vec![] }));
        }
        match (self.command(parts)?, pipelines.last_mut()) {
            (Some(command), Some(last)) => last.commands.push(command),
            (None, Some(Pipeline { when: When::Always, commands })) if commands.is_empty() => {
                pipelines.pop();
            }
            _ => return Err("the line ends where a command should follow".into()),
        }
        Ok(pipelines)
    }

    fn command(&mut self, Parts { words, redirections }: Parts) -> Result<Option<Command>, String> {
        self.lost.clone().map_or(Ok(()), Err)?;
        let takes_text = words.iter().any(|word| TAKE_TEXT.contains(&word.text.as_str()));
        let mut command = Command {
            environment: self.exported.clone(),
            directory: self.paths.directory.as_deref().unwrap_or(self.paths.start()).to_owned(),
            ..Command::default()
        };
        let (mut inputs, mut doubt) = (Vec::new(), None);
        let mut expand = |word: Word| {
            let expanded = self.paths.expand(&word.text);
            inputs.extend(expanded.inputs);
            let is_text = word.is_quoted && takes_text;
            let unknown = expanded.unknown.filter(|_| !is_text);
            let unknown = unknown.map(|name| format!("the substitution `{name}` is not known"));
            let of_bash = || {
                word.is_expanded_by_bash().then(|| format!("`{}` needs a real shell", word.text))
            };
            doubt = doubt.take().or(unknown).or_else(of_bash);
            Word { text: expanded.text, ..word }
        };
        let words: Vec<_> = words.into_iter().map(&mut expand).collect();
        for (operator, target) in redirections {
            command.redirects.extend(redirection(&operator, expand(target).text)?);
        }
        let Some(mut command) = with_program(command, words) else { return Ok(None) };
        inputs.extend(command.paths().filter_map(|word| self.paths.input_named_by(word)));
        (command.inputs, command.doubt) = (inputs, doubt);
        self.follow(&command).inspect_err(|cause| self.lost = Some(cause.clone()))?;
        Ok(Some(command))
    }

    /// Takes over what the command changes in the shell itself.
    fn follow(&mut self, command: &Command) -> Result<(), String> {
        match (command.program.as_str(), &command.args[..]) {
            ("cd" | "pushd", [folder]) => {
                let folder = join(&command.directory, folder);
                let is_outside = match self.paths.start() {
                    "" => folder.starts_with('/') || is_within(&folder, ".."),
                    start => !is_within(&folder, start),
                };
                let is_deep = folder.split('/').count() > MOST_FOLDER_DEPTH;
                if is_outside || is_deep || folder.len() > MOST_PATH_BYTES {
                    return Err(format!("`{}` leaves the test's own files", command.program));
                }
                let left = self.paths.directory.replace(folder);
                self.earlier.extend((command.program == "pushd").then_some(left));
            }
            ("popd", []) if !self.earlier.is_empty() => {
                self.paths.directory = self.earlier.pop().flatten();
            }
            ("export", [setting])
                if self.exported.len() < MOST_EXPORTS && setting.len() < MOST_PATH_BYTES =>
            {
                let setting = setting.split_once('=');
                self.exported
                    .extend(setting.map(|(name, value)| (name.into(), Some(value.into()))));
            }
            (program @ ("cd" | "pushd" | "popd" | "export"), _) => {
                return Err(format!("this form of `{program}` needs a real shell"));
            }
            _ => {}
        }
        Ok(())
    }
}

const ERRORS_TO_OUTPUT: Redirect =
    Redirect::Duplicate { stream: Stream::Stderr, onto: Stream::Stdout };

fn redirection(operator: &str, path: String) -> Result<Vec<Redirect>, String> {
    let (stream, symbol) = match operator.strip_prefix('2') {
        Some(symbol) => (Stream::Stderr, symbol),
        None => (Stream::Stdout, operator.strip_prefix('1').unwrap_or(operator)),
    };
    let append = symbol.ends_with(">>");
    Ok(match (symbol, path.as_str()) {
        ("<" | "0<", _) => vec![Redirect::Input { path }],
        (">" | ">>", "/dev/stdout") => vec![Redirect::Duplicate { stream, onto: Stream::Stdout }],
        (">" | ">>", "/dev/stderr") => vec![Redirect::Duplicate { stream, onto: Stream::Stderr }],
        (">" | ">>", _) => vec![Redirect::Output { stream, path, append }],
        (">&", "1") => vec![Redirect::Duplicate { stream, onto: Stream::Stdout }],
        (">&", "2") => vec![Redirect::Duplicate { stream, onto: Stream::Stderr }],
        (">&" | "&>" | "&>>", _) => {
            vec![Redirect::Output { stream, path, append }, ERRORS_TO_OUTPUT]
        }
        _ => return Err(format!("`{operator}` needs a real shell")),
    })
}

/// Takes `not`, `env` and assignments off the front of the words.
fn with_program(mut command: Command, words: Vec<Word>) -> Option<Command> {
    let mut words = words.into_iter().peekable();
    loop {
        let word = words.next()?.text;
        if word == "not" || word == "!" {
            let crash = words.next_if(|next| next.text == "--crash").is_some();
            command.negations.push(if crash { Negation::Crash } else { Negation::Not });
        } else if word == "-u" {
            command.environment.push((words.next()?.text, None));
        } else if let Some((name, value)) = word.split_once('=') {
            command.environment.push((name.to_owned(), Some(value.to_owned())));
        } else if word != "env" {
            for Word { text, is_glob, .. } in words {
                command.globs.extend(is_glob.then_some(command.args.len()));
                command.args.push(text);
            }
            return Some(Command { program: word, ..command });
        }
    }
}

/// Splits a line of arguments into words, as a shell would.
pub fn split_words(line: &str) -> Result<Vec<String>, String> {
    let word = |token| match token {
        Token::Word(word) => Ok(word.text),
        Token::Operator(operator) => Err(format!("`{operator}` has to be quoted here")),
    };
    tokenize(line)?.into_iter().map(word).collect()
}

fn tokenize(line: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        let digits = usize::from(matches!(rest.as_bytes(), [b'0'..=b'9', b'<' | b'>', ..]));
        let length = match OPERATORS.iter().find(|operator| rest[digits..].starts_with(*operator)) {
            Some(operator) => {
                tokens.push(Token::Operator(rest[..digits + operator.len()].to_owned()));
                digits + operator.len()
            }
            None => {
                let (word, length) = word(rest)?;
                tokens.push(Token::Word(word));
                length
            }
        };
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The unquoted word at the start of `text`, and the number of bytes that spell it.
fn word(text: &str) -> Result<(Word, usize), String> {
    let mut word = Word::default();
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        match character {
            '|' | '&' | ';' | '<' | '>' => return Ok((word, at)),
            _ if character.is_whitespace() => return Ok((word, at)),
            '\\' => word.text.extend(characters.next().map(|(_, escaped)| escaped)),
            '\'' | '"' => {
                word.is_quoted = true;
                quoted(character, &mut characters, &mut word.text)?;
            }
            '`' => return Err("command substitution needs a real shell".into()),
            '$' if text[at..].starts_with("$(") => {
                return Err("command substitution needs a real shell".into());
            }
            _ => {
                word.is_glob |= matches!(character, '*' | '?');
                word.text.push(character);
            }
        }
    }
    Ok((word, text.len()))
}

fn quoted(
    quote: char,
    characters: &mut Peekable<CharIndices<'_>>,
    word: &mut String,
) -> Result<(), String> {
    while let Some((_, character)) = characters.next() {
        if character == quote {
            return Ok(());
        }
        let opens_command = character == '$' && characters.peek().is_some_and(|it| it.1 == '(');
        if quote == '"' && (opens_command || character == '`') {
            return Err("command substitution needs a real shell".into());
        }
        let escapes = character == '\\' && quote == '"';
        let escaped = characters.next_if(|(_, next)| escapes && "\"\\$`".contains(*next));
        word.push(escaped.map_or(character, |(_, next)| next));
    }
    Err(format!("a {quote} is not closed"))
}
