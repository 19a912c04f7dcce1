//! Reads the part of the shell's language that RUN lines use.

use std::iter::Peekable;
use std::str::CharIndices;

use super::command::{Command, Negation, Pipeline, Redirect, Stream, When};

#[derive(Debug, PartialEq)]
enum Token {
    Word(String),
    /// A redirection or a separator, with the file descriptor before it: `2>&`, `||`.
    Operator(String),
}

/// Longest first.
const OPERATORS: [&str; 15] =
    ["&>>", "&&", "||", "|&", ">>", ">&", "&>", "<<", "<(", ">(", "|", ";", "<", ">", "&"];

/// Parses a line. `expand` sees each word once it is unquoted, so a path may hold any character.
pub fn parse(line: &str, expand: impl Fn(&str) -> String) -> Result<Vec<Pipeline>, String> {
    let mut tokens = tokenize(line)?.into_iter();
    let mut pipelines = vec![Pipeline { when: When::Always, commands: vec![] }];
    let (mut words, mut redirects) = (vec![], vec![]);
    while let Some(token) = tokens.next() {
        let operator = match token {
            Token::Word(word) => {
                words.push(expand(&word));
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
                redirects.extend(redirection(&operator, expand(&target))?);
                continue;
            }
        };
        if operator == "|&" {
            redirects.push(ERRORS_TO_OUTPUT);
        }
        let command = command(std::mem::take(&mut words), std::mem::take(&mut redirects))
            .ok_or_else(|| format!("there is no command before `{operator}`"))?;
        pipelines.last_mut().into_iter().for_each(|last| last.commands.push(command.clone()));
        pipelines.extend(next.map(|when| Pipeline { when, commands: vec![] }));
    }
    match (command(words, redirects), pipelines.last_mut()) {
        (Some(command), Some(last)) => last.commands.push(command),
        (None, Some(Pipeline { when: When::Always, commands })) if commands.is_empty() => {
            pipelines.pop();
        }
        _ => return Err("the line ends where a command should follow".into()),
    }
    Ok(pipelines)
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
fn command(words: Vec<String>, redirects: Vec<Redirect>) -> Option<Command> {
    let mut command = Command { redirects, ..Command::default() };
    let mut words = words.into_iter().peekable();
    loop {
        let word = words.next()?;
        if word == "not" || word == "!" {
            let crash = words.next_if(|next| next == "--crash").is_some();
            command.negations.push(if crash { Negation::Crash } else { Negation::Not });
        } else if word == "-u" {
            command.environment.push((words.next()?, None));
        } else if let Some((name, value)) = word.split_once('=') {
            command.environment.push((name.to_owned(), Some(value.to_owned())));
        } else if word != "env" {
            return Some(Command { program: word, args: words.collect(), ..command });
        }
    }
}

/// Splits a line of arguments into words, as a shell would.
pub fn split_words(line: &str) -> Result<Vec<String>, String> {
    let word = |token| match token {
        Token::Word(word) => Ok(word),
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
fn word(text: &str) -> Result<(String, usize), String> {
    let mut word = String::new();
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        match character {
            '|' | '&' | ';' | '<' | '>' => return Ok((word, at)),
            _ if character.is_whitespace() => return Ok((word, at)),
            '\\' => word.extend(characters.next().map(|(_, escaped)| escaped)),
            '\'' | '"' => quoted(character, &mut characters, &mut word)?,
            '`' => return Err("command substitution needs a real shell".into()),
            '$' if text[at..].starts_with("$(") => {
                return Err("command substitution needs a real shell".into());
            }
            _ => word.push(character),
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
        let escapes = character == '\\' && quote == '"';
        let escaped = characters.next_if(|(_, next)| escapes && "\"\\$`".contains(*next));
        word.push(escaped.map_or(character, |(_, next)| next));
    }
    Err(format!("a {quote} is not closed"))
}
