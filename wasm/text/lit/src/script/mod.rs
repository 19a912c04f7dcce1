//! The script of a test: its RUN lines and the conditions under which it applies.

mod command;
mod condition;
mod paths;
mod shell;
mod substitute;

use passlens_base::source::{Diagnostic, Location};

pub use command::{Command, Negation, Pipeline, Redirect, Stream, When, quote};
pub use condition::{Condition, ConditionKind, Features};
use shell::Shell;
pub use shell::split_words;
use substitute::Definitions;

use crate::Config;

const RUN_LINE_LIMIT: usize = 2000;
/// Of all RUN lines together, after substitutions.
const COMMAND_LIMIT: usize = 4000;
const WORD_MEGABYTES_LIMIT: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub runs: Vec<RunLine>,
    pub conditions: Vec<Condition>,
    /// Faults of the script itself. Any of them makes the test fail.
    pub diagnostics: Vec<Diagnostic>,
}

/// One RUN line, with its continuations.
#[derive(Clone, Debug)]
pub struct RunLine {
    pub first_line: u32,
    pub last_line: u32,
    /// As written, before substitutions.
    pub text: String,
    /// The parsed line, or why it cannot be run here.
    pub pipelines: Result<Vec<Pipeline>, String>,
}

impl RunLine {
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.pipelines.iter().flatten().flat_map(|pipeline| &pipeline.commands)
    }
}

/// A keyword with its text, continuations joined.
struct Directive {
    keyword: &'static str,
    location: Location,
    last_line: u32,
    text: String,
}

#[derive(Default)]
struct Size {
    directives: usize,
    commands: usize,
    word_bytes: usize,
}

impl Size {
    /// Counts a directive, which may be a RUN line.
    fn add(&mut self, run: Option<&RunLine>) {
        self.directives += 1;
        for command in run.into_iter().flat_map(RunLine::commands) {
            self.commands += 1;
            self.word_bytes += command
                .args
                .iter()
                .chain(&command.inputs)
                .map(|word| word.len() + 1)
                .sum::<usize>();
            self.word_bytes += command.directory.len();
        }
    }

    fn exceeded_limit(&self) -> Option<String> {
        if self.directives > RUN_LINE_LIMIT {
            Some(format!("{RUN_LINE_LIMIT} RUN lines"))
        } else if self.commands > COMMAND_LIMIT {
            Some(format!("{COMMAND_LIMIT} commands"))
        } else {
            (self.word_bytes > WORD_MEGABYTES_LIMIT << 20)
                .then(|| format!("{WORD_MEGABYTES_LIMIT} MB of arguments"))
        }
    }
}

impl Script {
    /// Reads the test that `%s` calls `path`, for tools with the default features.
    pub fn parse(path: &str, text: &str) -> Self {
        Self::parse_for(path, text, &Config::new(Features::default()))
    }

    pub fn parse_for(path: &str, text: &str, config: &Config) -> Self {
        let mut script = Self::default();
        let (mut shell, features) = (Shell::for_test(path), &config.features);
        let mut definitions = Definitions::new(&config.substitutions);
        let mut size = Size::default();
        for directive in directives(text) {
            let (location, earlier) = (directive.location, script.runs.len());
            if let Err(message) = script.add(directive, &mut shell, &mut definitions, features) {
                script.diagnostics.push(Diagnostic::error(message).at(location));
            }
            size.add(script.runs.get(earlier));
            if let Some(limit) = size.exceeded_limit() {
                let message = format!("a test may have {limit} at most");
                script.diagnostics.push(Diagnostic::error(message).at(location));
                script.runs.truncate(earlier);
                break;
            }
        }
        script
    }

    fn add(
        &mut self,
        Directive { keyword, location, last_line, text }: Directive,
        shell: &mut Shell,
        definitions: &mut Definitions,
        features: &Features,
    ) -> Result<(), String> {
        if text.ends_with('\\') {
            return Err(format!("this line ends in `\\`, but no {keyword} line continues it"));
        }
        let kind = match keyword {
            "RUN:" => {
                let pipelines =
                    definitions.expand(&text, features).and_then(|line| shell.parse(&line));
                self.runs.push(RunLine { first_line: location.line, last_line, text, pipelines });
                return Ok(());
            }
            "DEFINE:" | "REDEFINE:" => return definitions.define(&text, keyword == "REDEFINE:"),
            "REQUIRES:" => ConditionKind::Requires,
            "UNSUPPORTED:" => ConditionKind::Unsupported,
            _ => ConditionKind::ExpectedFailure,
        };
        for expression in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            features.satisfy(expression)?;
            let expression = expression.to_owned();
            self.conditions.push(Condition { kind, line: location.line, expression });
        }
        Ok(())
    }

    /// Why the test does not apply to tools with these features, if it does not.
    pub fn obstacle(&self, features: &Features) -> Option<String> {
        self.conditions.iter().find_map(|Condition { kind, expression, .. }| {
            match (kind, features.satisfy(expression).ok()?) {
                (ConditionKind::Requires, false) => {
                    Some(format!("the test requires `{expression}`"))
                }
                (ConditionKind::Unsupported, true) => {
                    Some(format!("the test is marked as unsupported for `{expression}`"))
                }
                _ => None,
            }
        })
    }

    pub fn expects_failure(&self, features: &Features) -> bool {
        self.conditions.iter().any(|condition| {
            condition.kind == ConditionKind::ExpectedFailure
                && features.satisfy(&condition.expression) == Ok(true)
        })
    }
}

fn directives(text: &str) -> Vec<Directive> {
    let mut directives: Vec<Directive> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let Some((keyword, start)) = first_keyword(line) else { continue };
        let text = substitute::line_numbers(line[start + keyword.len()..].trim(), number);
        match directives.last_mut() {
            _ if keyword == "END." && text.is_empty() => break,
            _ if keyword == "END." => {}
            Some(last) if last.keyword == keyword && last.text.ends_with('\\') => {
                last.text.truncate(last.text[..last.text.len() - 1].trim_end().len());
                last.text.extend([" ", &text]);
                last.last_line = number;
            }
            _ => {
                let location = Location::in_line(number, line, start, line.trim_end().len());
                directives.push(Directive { keyword, location, last_line: number, text });
            }
        }
    }
    directives
}

/// As in lit, a keyword counts anywhere in a line, even at the end of a longer word.
fn first_keyword(line: &str) -> Option<(&'static str, usize)> {
    const KEYWORDS: [&str; 7] =
        ["RUN:", "REDEFINE:", "DEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "END."];
    memchr::memchr2_iter(b':', b'.', line.as_bytes()).find_map(|last| {
        let keyword = KEYWORDS.into_iter().find(|keyword| line[..=last].ends_with(keyword))?;
        Some((keyword, last + 1 - keyword.len()))
    })
}
