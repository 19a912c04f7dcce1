//! `sed`, with addresses and the commands `s`, `d`, `p` and `q`.

use super::{Done, Job, Output, Stop, emit, lines};
use crate::regex::{Fuel, Match, Regex, Syntax};

enum Address {
    Line(usize),
    Last,
    Matching(Regex),
}

enum Action {
    Substitute { regex: Regex, replacement: Vec<u8>, everywhere: bool, prints: bool },
    Delete,
    Print,
    Quit,
}

struct Command {
    first: Option<Address>,
    last: Option<Address>,
    negated: bool,
    action: Action,
    /// The lines between the two addresses are going by.
    in_range: bool,
}

struct Line {
    text: Vec<u8>,
    number: usize,
    is_last: bool,
}

pub fn sed(job: Job) -> Done {
    let mut arguments = job.arguments("Einr", "e")?;
    let extended = arguments.has('E') || arguments.has('r');
    let script = arguments.take_scripts()?.join("\n");
    let syntax = if extended { Syntax::Extended } else { Syntax::Basic };
    let commands = Parser { rest: &script, syntax }.commands();
    let mut commands = commands.ok_or_else(|| Stop::Lacks(format!("a reading of `{script}`")))?;
    let output = edit(&job.input(&arguments.operands)?, &mut commands, arguments.has('n'))?;
    match (arguments.has('i'), &arguments.operands[..]) {
        (false, _) => return Ok(Output::success(output)),
        (true, [path]) => job.files.write(path, output),
        (true, _) => return Err(Stop::Lacks("`-i` for other than one file".into())),
    }
    Ok(Output::default())
}

fn edit(input: &[u8], commands: &mut [Command], quiet: bool) -> Done<Vec<u8>> {
    let (mut output, mut fuel, count) =
        (Vec::new(), Fuel::for_text(input.len()), lines(input).count());
    'lines: for (text, number) in lines(input).zip(1..) {
        let mut line = Line { text: text.to_vec(), number, is_last: number == count };
        let ending: &[u8] = if line.is_last && !input.ends_with(b"\n") { b"" } else { b"\n" };
        let mut print = |line: &Line| emit(&mut output, &[&line.text, ending].concat());
        let mut quits = false;
        for command in &mut *commands {
            if quits || command.selects(&line, &mut fuel)? == command.negated {
                continue;
            }
            match &command.action {
                Action::Delete => continue 'lines,
                Action::Print => print(&line)?,
                Action::Quit => quits = true,
                Action::Substitute { regex, replacement, everywhere, prints } => {
                    if substitute(&mut line.text, regex, replacement, *everywhere, &mut fuel)?
                        && *prints
                    {
                        print(&line)?;
                    }
                }
            }
        }
        if !quiet {
            print(&line)?;
        }
        if quits {
            break;
        }
    }
    Ok(output)
}

impl Address {
    fn holds(&self, line: &Line, fuel: &mut Fuel) -> Done<bool> {
        Ok(match self {
            Self::Line(number) => line.number == *number,
            Self::Last => line.is_last,
            Self::Matching(regex) => regex.find(&line.text, 0, fuel)?.is_some(),
        })
    }
}

impl Command {
    fn selects(&mut self, line: &Line, fuel: &mut Fuel) -> Done<bool> {
        let Some(first) = &self.first else { return Ok(true) };
        let starts = !self.in_range && first.holds(line, fuel)?;
        let selected = starts || self.in_range;
        self.in_range = match &self.last {
            Some(Address::Line(number)) => selected && line.number < *number,
            Some(last) => starts || self.in_range && !last.holds(line, fuel)?,
            None => false,
        };
        Ok(selected)
    }
}

/// Tells whether anything matched.
fn substitute(
    line: &mut Vec<u8>,
    regex: &Regex,
    replacement: &[u8],
    everywhere: bool,
    fuel: &mut Fuel,
) -> Done<bool> {
    let (mut edited, mut copied, mut from) = (Vec::new(), None, 0);
    while let Some(found) = regex.find(line, from, fuel)? {
        let range = found.range();
        from = range.end.max(range.start + 1);
        if range.is_empty() && copied == Some(range.start) {
            continue;
        }
        emit(&mut edited, &line[copied.unwrap_or(0)..range.start])?;
        expand(replacement, &found, line, &mut edited)?;
        copied = Some(range.end);
        if !everywhere {
            break;
        }
    }
    let Some(copied) = copied else { return Ok(false) };
    emit(&mut edited, &line[copied..])?;
    *line = edited;
    Ok(true)
}

fn expand(mut replacement: &[u8], found: &Match, line: &[u8], edited: &mut Vec<u8>) -> Done<()> {
    let group = |number: u8| &line[found.group(number.into()).unwrap_or_default()];
    loop {
        let (piece, rest): (&[u8], _) = match replacement {
            [] => return Ok(()),
            [b'&', rest @ ..] => (group(0), rest),
            [b'\\', digit @ b'0'..=b'9', rest @ ..] => (group(digit - b'0'), rest),
            [b'\\', b'n', rest @ ..] => (b"\n", rest),
            [b'\\', b'r', rest @ ..] => (b"\r", rest),
            [b'\\', b't', rest @ ..] => (b"\t", rest),
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (std::slice::from_ref(byte), rest),
        };
        emit(edited, piece)?;
        replacement = rest;
    }
}

struct Parser<'a> {
    rest: &'a str,
    syntax: Syntax,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest
            .trim_start_matches(' ')
            .strip_prefix(wanted)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn commands(&mut self) -> Option<Vec<Command>> {
        let mut commands = Vec::new();
        loop {
            self.rest = self.rest.trim_start_matches([' ', ';', '\n']);
            if self.rest.is_empty() {
                return Some(commands);
            }
            let has_address =
                self.rest.starts_with(|c: char| c.is_ascii_digit() || "$/".contains(c));
            let first = if has_address { Some(self.address()?) } else { None };
            let last = if self.eat(',') { Some(self.address()?) } else { None };
            let (negated, action) = (self.eat('!'), self.action()?);
            commands.push(Command { first, last, negated, action, in_range: false });
            if !(self.eat(';') || self.eat('\n') || self.rest.trim().is_empty()) {
                return None;
            }
        }
    }

    fn address(&mut self) -> Option<Address> {
        if self.eat('$') {
            return Some(Address::Last);
        } else if self.eat('/') {
            return Regex::gnu(&self.up_to('/')?, self.syntax, false).ok().map(Address::Matching);
        }
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &std::mem::replace(&mut self.rest, rest).strip_suffix(rest)?;
        digits.parse().ok().map(Address::Line)
    }

    fn action(&mut self) -> Option<Action> {
        self.rest = self.rest.trim_start();
        Some(match self.next()? {
            'd' => Action::Delete,
            'p' => Action::Print,
            'q' => Action::Quit,
            's' => {
                let delimiter = self.next()?;
                let (pattern, replacement) =
                    (self.up_to(delimiter)?, self.up_to(delimiter)?.into());
                let rest = self.rest.trim_start_matches(['g', 'p', 'i', 'I']);
                let flags = std::mem::replace(&mut self.rest, rest).strip_suffix(rest)?;
                let regex = Regex::gnu(&pattern, self.syntax, flags.contains(['i', 'I'])).ok()?;
                let (everywhere, prints) = (flags.contains('g'), flags.contains('p'));
                Action::Substitute { regex, replacement, everywhere, prints }
            }
            _ => return None,
        })
    }

    fn up_to(&mut self, delimiter: char) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next()? {
                '\\' if self.rest.starts_with(delimiter) => text.extend(self.next()),
                '\\' => text.extend(['\\', self.next()?]),
                end if end == delimiter => return Some(text),
                other => text.push(other),
            }
        }
    }
}
