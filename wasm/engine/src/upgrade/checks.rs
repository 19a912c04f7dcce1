//! Respells a test's CHECK lines, so that they expect of the upgraded code what they did of the old.

use std::collections::BTreeMap;

use passlens_base::source::Format;
use passlens_isa::Target;
use passlens_lit::{Command, Redirect, Script, check_prefixes};
use passlens_mir::{self as mir, HOLE, PatternUpgrade};

use super::typed_pointers;
use crate::{Invocation, Tool, module_triple};

const SUFFIXES: [&str; 6] = ["-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-COUNT-"];

/// What a FileCheck reads. Assembly and messages are spelled today as they were.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Printed {
    Ir,
    Mir,
}

/// A CHECK line, with its `[[…]]` and `{{…}}` taken out.
struct Check<'a> {
    /// All up to the pattern.
    head: &'a str,
    pattern: String,
    holes: Vec<&'a str>,
    /// Blanks and the line's end.
    tail: &'a str,
    printed: Printed,
}

pub struct Checks {
    prefixes: BTreeMap<String, Printed>,
    machine: PatternUpgrade,
}

impl Checks {
    /// `old` is the test before its code is upgraded.
    pub fn of(old: &str, options: &mir::ReadOptions) -> Self {
        let prefixes = prefixes(&Script::parse("input", old));
        let machine = if Format::of(old) == Format::Mir {
            let file = mir::read(old, options).0;
            PatternUpgrade::new(file.target, file.dialect)
        } else {
            let triple = options.triple.as_deref().or(options.march.as_deref());
            let target = triple.or(module_triple(old)).and_then(Target::from_triple);
            let checks: Vec<_> = old.lines().filter_map(|line| parse(line, &prefixes)).collect();
            let of_mir = checks.iter().filter(|check| check.printed == Printed::Mir);
            PatternUpgrade::judging_from(target, of_mir.map(|check| check.pattern.as_str()))
        };
        Self { prefixes, machine }
    }

    pub fn respell(&self, text: &str) -> String {
        let respell = |line: &str| match parse(line, &self.prefixes) {
            Some(check) => check.with_pattern(&self.respelled(&check)),
            None => line.to_owned(),
        };
        text.split_inclusive('\n').map(respell).collect()
    }

    /// Whether this is a CHECK line that keeps an old spelling even when respelled.
    pub fn stays_old(&self, line: &str) -> bool {
        parse(line, &self.prefixes).is_some_and(|check| {
            let pattern = self.respelled(&check);
            typed_pointers::may_remain_in(&pattern)
                || check.printed == Printed::Mir && PatternUpgrade::is_old(&pattern)
        })
    }

    fn respelled(&self, check: &Check) -> String {
        // MIR holds IR too: the module, and constants.
        let pattern = typed_pointers::respell(&check.pattern);
        if check.printed == Printed::Mir { self.machine.respell(&pattern) } else { pattern }
    }
}

impl Check<'_> {
    fn with_pattern(&self, pattern: &str) -> String {
        let holes = self.holes.iter().copied().chain([""]);
        let filled = pattern.split(HOLE).zip(holes).flat_map(|(text, hole)| [text, hole]);
        [self.head].into_iter().chain(filled).chain([self.tail]).collect()
    }
}

/// A prefix that also serves assembly or messages is left out.
fn prefixes(script: &Script) -> BTreeMap<String, Printed> {
    let mut all: BTreeMap<String, Option<Printed>> = BTreeMap::new();
    let mut printed = None;
    for command in script.runs.iter().flat_map(|run| run.commands()) {
        if command.program != "FileCheck" {
            printed = printed_by(command, printed);
            continue;
        }
        for prefix in check_prefixes(&command.args) {
            let known = all.entry(prefix).or_insert(printed);
            *known = known.filter(|known| printed == Some(*known));
        }
    }
    all.into_iter().filter_map(|(prefix, printed)| Some((prefix, printed?))).collect()
}

/// A filter such as `grep` passes on what came `before` it.
fn printed_by(command: &Command, before: Option<Printed>) -> Option<Printed> {
    let Some(call) = Invocation::of(command) else {
        return match command.program.as_str() {
            "llvm-dis" | "llvm-link" | "llvm-extract" => Some(Printed::Ir),
            "grep" | "sed" | "cat" | "tee" => before,
            _ => None,
        };
    };
    let joins_errors = command.redirects.iter().any(|it| matches!(it, Redirect::Duplicate { .. }));
    let dumps =
        call.flags.iter().any(|(name, _)| name.starts_with("debug") || name.starts_with("print"));
    match call.tool {
        _ if !command.negations.is_empty() || joins_errors && dumps => None,
        Tool::Opt => Some(Printed::Ir),
        Tool::Llc => (call.names_passes() || call.has("stop-after") || call.has("stop-before"))
            .then_some(Printed::Mir),
    }
}

fn parse<'a>(line: &'a str, prefixes: &BTreeMap<String, Printed>) -> Option<Check<'a>> {
    let comment = line.trim_start().strip_prefix([';', '#'])?;
    let (directive, rest) = comment.trim_start_matches([';', '#', ' ', '\t']).split_once(':')?;
    let without_count = directive.trim_end_matches(|c: char| c.is_ascii_digit());
    let stems = SUFFIXES.iter().filter_map(|suffix| without_count.strip_suffix(suffix));
    let printed = *stems.chain([directive]).find_map(|prefix| prefixes.get(prefix))?;
    let mut rest = rest.trim_start_matches([' ', '\t']);
    let (head, tail) = (&line[..line.len() - rest.len()], &rest[rest.trim_end().len()..]);
    rest = rest.trim_end();

    let (mut pattern, mut holes) = (String::new(), vec![]);
    while let Some(start) = ["[[", "{{"].iter().filter_map(|open| rest.find(open)).min() {
        let end = start + hole_length(&rest[start..])?;
        pattern.push_str(&rest[..start]);
        pattern.push(HOLE);
        holes.push(&rest[start..end]);
        rest = &rest[end..];
    }
    (!line.contains(HOLE)).then(|| Check { head, pattern: pattern + rest, holes, tail, printed })
}

/// A variable's expression may hold brackets of its own: `[[N:[0-9]+]]`.
fn hole_length(text: &str) -> Option<usize> {
    if text.starts_with("{{") {
        return Some(text.find("}}")? + 2);
    }
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    };
    Some(text.find(closes)? + 1)
}
