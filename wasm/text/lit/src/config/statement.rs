//! The statements that configurations use: imports, `if`, assignments, and changes to lists.

use super::Variables;
use super::expression::{Parser, Value};
use super::lexer::{self, Line, Token};
use crate::regex::Fuel;

const MOST_BYTES: usize = 64 << 10;

/// Those that passlens honours.
const SETTINGS: [&str; 5] =
    ["unsupported", "suffixes", "excludes", "available_features", "substitutions"];
/// Those that change no verdict.
const IDLE_SETTINGS: [&str; 3] = ["name", "parallelism_group", "is_early"];

/// An `if` whose block, or one of whose later branches, is being read.
struct Branching {
    indentation: usize,
    is_running: bool,
    /// No later branch may run.
    is_decided: bool,
}

/// The error quotes the first line that has to run and cannot be read.
pub fn run(text: &str, variables: &mut Variables) -> Result<(), String> {
    if text.len() > MOST_BYTES {
        return Err(format!("it is over {} KB", MOST_BYTES >> 10));
    }
    let (mut open, mut fuel) = (Vec::new(), Fuel::for_text(0));
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    for line in &lexer::lines(&text) {
        let mut parser = Parser { tokens: &line.tokens, variables, fuel: &mut fuel, depth: 0 };
        step(line, &mut parser, &mut open).ok_or_else(|| {
            format!(
                "line {} has `{}`",
                line.number,
                &line.text[..line.text.floor_char_boundary(80)]
            )
        })?;
    }
    Ok(())
}

fn step(line: &Line, parser: &mut Parser, open: &mut Vec<Branching>) -> Option<()> {
    let indentation = line.indentation;
    let inner = open.iter().position(|it| it.indentation >= indentation).unwrap_or(open.len());
    let earlier = open.drain(inner..).next().filter(|it| it.indentation == indentation);
    if open.last().is_some_and(|it| !it.is_running) {
        return Some(());
    }
    let (is_running, was_decided) = match () {
        () if parser.eat("if") => (condition(parser)?, false),
        () if parser.eat("elif") => match earlier?.is_decided {
            true => (false, true),
            false => (condition(parser)?, false),
        },
        () if parser.eat("else") => (parser.eat(":") && !earlier?.is_decided, true),
        // A call of the function is of unknown value.
        () if parser.eat("def") => (false, true),
        () => return simple(parser),
    };
    open.push(Branching { indentation, is_running, is_decided: is_running || was_decided });
    if is_running && !parser.tokens.is_empty() { simple(parser) } else { Some(()) }
}

fn condition(parser: &mut Parser) -> Option<bool> {
    parser.expression()?.truth().filter(|_| parser.eat(":"))
}

fn simple(parser: &mut Parser) -> Option<()> {
    if let [Token::Word("import" | "from" | "pass"), ..] | [Token::Text { .. }] = parser.tokens {
        return Some(());
    }
    let name = parser.dotted_name()?;
    let (name, value) = match *parser.tokens.split_off_first()? {
        // RUN lines are read alike for lit's own shell and for bash.
        Token::Word("=") if name == "config.test_format" => {
            return parser.dotted_name()?.ends_with("ShTest").then_some(()).filter(|()| {
                !parser.tokens.iter().any(|token| matches!(token, Token::Text { .. }))
            });
        }
        Token::Word("=") => (name.as_str(), parser.expression()?),
        Token::Word("+=" | "|=") => (name.as_str(), parser.read(&name)?.plus(parser.expression()?)),
        Token::Word("(") => {
            let (owner, method) = name.rsplit_once('.')?;
            let Value::List(items) = parser.read(owner)? else { return None };
            (owner, changed(items, method, parser.items(")")?)?)
        }
        _ => return None,
    };
    let is_understood = match name.strip_prefix("config.") {
        Some(setting) if SETTINGS.contains(&setting) => value != Value::Unknown,
        Some(setting) => IDLE_SETTINGS.contains(&setting),
        None => !name.contains('.'),
    };
    parser.variables.insert(name.to_owned(), value);
    (is_understood && parser.tokens.is_empty()).then_some(())
}

fn changed(mut items: Vec<Value>, method: &str, mut arguments: Vec<Value>) -> Option<Value> {
    match (method, arguments.pop()?, &arguments[..]) {
        ("add" | "append", item, []) => items.push(item),
        ("extend" | "update", Value::List(more), []) => items.extend(more),
        ("insert", item, [Value::Number(place)]) => items.insert(items.len().min(*place), item),
        ("remove" | "discard", item @ Value::Text(_), []) => items.retain(|it| *it != item),
        _ => return None,
    }
    Some(Value::List(items))
}
