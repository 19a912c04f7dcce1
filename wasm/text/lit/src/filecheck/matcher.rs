//! Matches the directives against the input.
//!
//! LABELs cut the input into blocks, and a failure ends only its own block. Within a block, the
//! DAGs and NOTs before an ordered directive are settled together with it.

use std::ops::Range;

use super::directive::Directive;
use super::event::{Event, Outcome};
use super::nearest::nearest_miss;
use super::options::Options;
use super::report::DirectiveKind as Kind;
use super::source::Fault;
use super::variables::Values;
use crate::regex::{Fuel, Match};

const TOO_COSTLY: &str = "matching takes too many steps; simplify the regular expressions";
/// The steps that it counts for to prepare a pattern and record its result. Records are kept, so
/// this bounds memory too.
const STEPS_AN_ATTEMPT: usize = 256;

/// An ordered directive, or the end of the input, with the DAGs and NOTs written before it.
struct Clause {
    unordered: Range<usize>,
    ordered: Option<usize>,
}

struct Matcher<'a> {
    directives: &'a [Directive<'a>],
    /// The `--implicit-check-not` directives, which come first.
    implicit: Range<usize>,
    input: &'a [u8],
    options: &'a Options,
    values: Values<'a>,
    fuel: Fuel,
    /// For nearest misses, which must not starve the matching.
    hint_fuel: Fuel,
    events: Vec<Event<'a>>,
}

pub fn run<'a>(
    directives: &'a [Directive<'a>],
    values: Values<'a>,
    input: &'a [u8],
    options: &'a Options,
) -> Vec<Event<'a>> {
    let implicit = 0..directives.partition_point(|directive| directive.line.is_none());
    let [fuel, hint_fuel] = [input.len(); 2].map(Fuel::for_text);
    let mut matcher =
        Matcher { directives, implicit, input, options, values, fuel, hint_fuel, events: vec![] };
    let is_label = |&index: &usize| directives[index].suffix.kind == Kind::Label;
    let clauses = matcher.clauses();
    let mut start = 0;
    let blocks = clauses.split_inclusive(|clause| clause.ordered.as_ref().is_some_and(is_label));
    for (number, block) in blocks.enumerate() {
        let end = match block.last().and_then(|clause| clause.ordered).filter(is_label) {
            Some(label) => matcher.expect(label, 1, start..input.len()).map(|found| found.end),
            None => Some(input.len()),
        };
        let Some(end) = end else { break };
        if number > 0 && options.scope_variables {
            matcher.values.forget_locals();
        }
        block.iter().try_fold(start, |at, clause| matcher.clause(clause, at..end));
        start = end;
    }
    matcher.events
}

impl<'a> Matcher<'a> {
    fn kind(&self, index: usize) -> Kind {
        self.directives[index].suffix.kind
    }

    fn clauses(&self) -> Vec<Clause> {
        let (mut first, end) = (self.implicit.end, self.directives.len());
        let mut clauses = Vec::new();
        for index in (first..end).filter(|&index| self.kind(index).is_ordered()) {
            clauses.push(Clause { unordered: first..index, ordered: Some(index) });
            first = index + 1;
        }
        if first < end || !self.implicit.is_empty() {
            clauses.push(Clause { unordered: first..end, ordered: None });
        }
        clauses
    }

    /// Gives the end of the clause's match.
    fn clause(&mut self, clause: &Clause, mut within: Range<usize>) -> Option<usize> {
        let mut nots: Vec<usize> = self.implicit.clone().collect();
        let mut taken = Vec::new();
        for index in clause.unordered.clone() {
            if self.kind(index) == Kind::Not {
                nots.push(index);
                continue;
            }
            self.dag(index, within.clone(), &mut taken)?;
            if index + 1 == clause.unordered.end || self.kind(index + 1) == Kind::Not {
                let group = std::mem::take(&mut taken);
                let (start, end) = (group.first()?.start, group.last()?.end);
                self.exclude(std::mem::take(&mut nots), within.start..start)?;
                within.start = end;
            }
        }
        let found = match clause.ordered {
            Some(index) => self.ordered(index, within.clone())?,
            None => {
                self.events.push(blank_event(None, within.end..within.end));
                within.end..within.end
            }
        };
        self.exclude(nots, within.start..found.start)?;
        Some(found.end)
    }

    fn ordered(&mut self, index: usize, within: Range<usize>) -> Option<Range<usize>> {
        let mut found = self.expect(index, 1, within.clone())?;
        for round in 2..=self.directives[index].suffix.count {
            let end = self.expect(index, round, found.end..within.end)?.end;
            if end == found.end {
                break;
            }
            found.end = end;
        }
        let wanted = match self.kind(index) {
            Kind::Next | Kind::Empty => 1,
            Kind::Same => 0,
            _ => return Some(found),
        };
        let line_ends = count_line_ends(&self.input[within.start..found.start]);
        if line_ends != wanted {
            self.events.last_mut()?.outcome = Outcome::WrongLine(line_ends);
            return None;
        }
        Some(found)
    }

    /// Finds the first match that overlaps none of the group's, which `taken` holds in order.
    fn dag(
        &mut self,
        index: usize,
        mut within: Range<usize>,
        taken: &mut Vec<Range<usize>>,
    ) -> Option<()> {
        let mut passed = 0;
        loop {
            let found = self.expect(index, 1, within.clone())?;
            if self.options.allow_dag_overlap {
                let all = taken.pop().unwrap_or(found.clone());
                taken.push(all.start.min(found.start)..all.end.max(found.end));
                return Some(());
            }
            passed += taken[passed..].partition_point(|other| other.end <= found.start);
            let Some(other) = taken.get(passed).filter(|other| other.start < found.end) else {
                taken.insert(passed, found);
                return Some(());
            };
            let event = self.events.pop()?;
            if self.options.very_verbose {
                self.events.push(Event { outcome: Outcome::Overlaps(other.clone()), ..event });
            }
            within.start = other.end;
            passed += 1;
        }
    }

    /// Tries all the NOTs, even after one has failed.
    fn exclude(&mut self, nots: Vec<usize>, within: Range<usize>) -> Option<()> {
        let mut is_clear = true;
        for index in nots {
            let mut event = self.attempt(index, within.clone());
            event.outcome = match event.outcome {
                Outcome::Found => Outcome::Excluded,
                Outcome::NotFound => Outcome::Absent,
                invalid => invalid,
            };
            is_clear &= !event.is_failure();
            self.events.push(event);
        }
        is_clear.then_some(())
    }

    fn expect(&mut self, index: usize, round: usize, within: Range<usize>) -> Option<Range<usize>> {
        let mut event = Event { round, ..self.attempt(index, within.clone()) };
        let found = event.has_matched().then(|| event.range.clone());
        if found.is_none() {
            let template = &self.directives[index].pattern.template;
            let nearest = nearest_miss(template, &self.input[within.clone()], &mut self.hint_fuel);
            event.nearest_miss = nearest.map(|offset| within.start + offset);
        }
        self.events.push(event);
        found
    }

    /// Looks for a pattern, and gives its variables their new values.
    fn attempt(&mut self, index: usize, within: Range<usize>) -> Event<'a> {
        let directive = &self.directives[index];
        let mut event = blank_event(Some(index), within.clone());
        let (uses, faults) = directive.pattern.evaluate(&self.values, directive.line);
        event.uses = uses;
        if !faults.is_empty() {
            return Event { outcome: Outcome::Invalid(faults), ..event };
        }
        let found = match self.search(directive, &event) {
            Ok(Some(found)) => found,
            Ok(None) => return Event { outcome: Outcome::NotFound, ..event },
            Err(message) => {
                let fault = Fault { at: directive.text, message: message.into() };
                return Event { outcome: Outcome::Invalid(vec![fault]), ..event };
            }
        };
        let in_input = |span: Range<usize>| within.start + span.start..within.start + span.end;
        event.range = in_input(found.range());
        // EMPTY's pattern starts with the end of the line before.
        event.range.start += usize::from(directive.suffix.kind == Kind::Empty);
        for (&name, &(group, format)) in &directive.pattern.captures {
            let span = in_input(found.group(group).unwrap_or_default());
            let text = &self.input[span.clone()];
            match format {
                Some(format) => drop(self.values.numbers.insert(name, format.read(text))),
                None => drop(self.values.strings.insert(name, text)),
            }
            event.captures.push((name, span));
        }
        let is_numeric = |name: &str| directive.pattern.captures[name].1.is_some();
        event.captures.sort_by_key(|(name, span)| (span.start, is_numeric(name)));
        event
    }

    fn search(
        &mut self,
        directive: &Directive,
        event: &Event,
    ) -> Result<Option<Match>, &'static str> {
        let values: usize = event.uses.iter().flat_map(|used| &used.value).map(Vec::len).sum();
        self.fuel.spend(STEPS_AN_ATTEMPT + values).map_err(|_| TOO_COSTLY)?;
        match directive.pattern.compile(&event.uses, self.options.ignore_case) {
            Ok(regex) => regex.find(&self.input[event.searched.clone()], 0, &mut self.fuel),
            // Only empty variables were in the pattern. LLVM finds no match for that.
            Err(_) if directive.pattern.template.is_empty() => Ok(None),
            Err(reason) => return Err(reason),
        }
        .map_err(|_| TOO_COSTLY)
    }
}

fn blank_event<'a>(directive: Option<usize>, range: Range<usize>) -> Event<'a> {
    Event {
        directive,
        round: 1,
        outcome: Outcome::Found,
        searched: range.clone(),
        range,
        nearest_miss: None,
        uses: vec![],
        captures: vec![],
    }
}

/// What follows the first line end. LF, CR, and either pair of the two each end one line.
pub fn after_line_end(text: &[u8]) -> Option<&[u8]> {
    match &text[memchr::memchr2(b'\n', b'\r', text)?..] {
        [b'\n', b'\r', rest @ ..] | [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => Some(rest),
        [] => None,
    }
}

fn count_line_ends(text: &[u8]) -> usize {
    std::iter::successors(after_line_end(text), |rest| after_line_end(rest)).count()
}
