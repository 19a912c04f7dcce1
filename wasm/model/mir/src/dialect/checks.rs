//! Evidence that is in the text and not in what it means: sigils, and CHECK lines.
//!
//! Old bodies stay readable long after the printer has changed, so only a test's CHECK lines
//! say which output it expects.

use super::{Change, Era, Evidence};

/// Enough `$r0` to know that a file with no `%r0` so far is not old.
const CONVINCING: usize = 16;
const NOT_DIRECTIVES: [&str; 7] = ["RUN", "NOTE", "TODO", "FIXME", "TITLE", "ABOUT", "COM"];

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn after_each<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(needle).map(move |(start, _)| &text[start + needle.len()..])
}

/// Whether `%r0` is a physical register in these machine functions, and not a named virtual one.
pub(crate) fn has_percent_registers<'a>(documents: impl Iterator<Item = &'a str>) -> bool {
    let (mut percent, mut dollar) = (0, 0);
    for line in documents.flat_map(str::lines) {
        let code = line.split([';', '#', '"', '`']).next().unwrap_or(line);
        dollar += code.matches('$').count();
        for rest in after_each(code, "%").filter(|rest| !starts_with_digit(rest)) {
            match rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').bytes().next()
            {
                Some(b'.' | b'-') => {}
                Some(b':') if !code.contains("liveins") => return false,
                _ => percent += 1,
            }
        }
        if dollar >= percent + CONVINCING {
            return false;
        }
    }
    percent > dollar
}

/// The pattern of a line such as `; CHECK-NEXT: pattern`.
fn pattern_of(line: &str) -> Option<&str> {
    let comment = line.trim_start().strip_prefix([';', '#'])?;
    let (directive, pattern) = comment.trim_start_matches([';', '#', ' ']).split_once(':')?;
    let is_directive = directive.starts_with(|c: char| c.is_ascii_uppercase())
        && !directive.contains(|c: char| c.is_lowercase() || c == ' ')
        && !directive.ends_with("-NOT")
        && !NOT_DIRECTIVES.contains(&directive);
    is_directive.then_some(pattern)
}

pub(crate) fn weigh_check_lines(text: &str, percent_registers: bool, evidence: &mut Evidence) {
    let mut is_in_bare_bundle = false;
    // Debugging output has a spelling of its own.
    let dumps = |line: &str| {
        line.contains("RUN:")
            && (line.contains("-debug") || line.contains("-print-"))
            && line.contains("2>")
    };
    if text.lines().any(dumps) {
        return;
    }
    for pattern in text.lines().filter_map(pattern_of) {
        weigh(pattern, percent_registers, evidence);
        let has_memory = pattern.contains(":: (");
        if pattern.contains("BUNDLE") || pattern.trim() == "}" {
            is_in_bare_bundle = pattern.ends_with(" {") && !has_memory;
        }
        if is_in_bare_bundle && (has_memory || defines_a_vector_and_its_half(pattern)) {
            evidence.saw_old(Change::LeanBundles);
        }
    }
}

fn defines_a_vector_and_its_half(pattern: &str) -> bool {
    let rests =
        after_each(pattern, "$q").map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
    pattern.contains("BUNDLE")
        && rests.into_iter().any(|rest| rest.starts_with(", implicit-def $d"))
}

fn weigh_pattern(pattern: &str, evidence: &mut Evidence) {
    if pattern.contains("/* ") {
        evidence.saw_new(Change::OperandComments);
    } else if pattern.contains(" 14, $noreg") && !pattern.contains(" 14, $noreg, 14") {
        evidence.saw_old(Change::OperandComments);
    }
    if let Some((_, memory)) = pattern.split_once(":: (") {
        for size in after_each(memory, "load ").chain(after_each(memory, "store ")) {
            let size =
                size.trim_start_matches(|c: char| c.is_ascii_lowercase() || "_ ".contains(c));
            if size.starts_with("(\"") {
                continue;
            } else if size.starts_with('(') {
                evidence.saw_new(Change::TypedMemory);
            } else if starts_with_digit(size) {
                evidence.saw_old(Change::TypedMemory);
            }
        }
    }
    if pattern.contains("DBG_VALUE debug-use") {
        evidence.saw_old(Change::ImpliedDebugUse);
    }
    if pattern.contains("preferred-register: '") && pattern.trim_end().ends_with("' }") {
        evidence.saw_era(Era::before(20));
    }
    if pattern.trim_start().starts_with("savePoint:") && pattern.contains('\'') {
        evidence.saw_old(Change::SavePointLists);
    }
    if pattern.contains("$fpscr_rm") {
        evidence.saw_new(Change::RoundingModeOperand);
    }
}

/// Spellings that were gone before registers got their `$`.
fn weigh_early_pattern(pattern: &str, evidence: &mut Evidence) {
    if pattern.contains("%noreg") && !pattern.contains("%R") {
        evidence.saw_new(Change::NamedNoReg);
    } else if pattern.contains(", _") {
        evidence.saw_old(Change::NamedNoReg);
    }
    if let Some((defined, _)) = pattern.split_once(" = ") {
        let after_name = defined.rsplit(['%', ']', '}']).next().unwrap_or_default();
        match after_name.trim_start_matches(|c: char| c.is_ascii_digit()) {
            "" => evidence.saw_old(Change::ClassOnDefinition),
            class if class.starts_with(':') => evidence.saw_new(Change::ClassOnDefinition),
            _ => {}
        }
    }
    let entry = pattern.trim();
    if entry.starts_with("- {") && entry.ends_with('}') && !entry.ends_with("}}") {
        let has_late_key = ["-register:", "virtual-reg:"].iter().any(|key| entry.contains(key));
        if !has_late_key {
            evidence.saw_old(Change::DefaultsPrinted);
        }
    }
    let named = |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.');
    if after_each(pattern, "%bb.").any(named) {
        evidence.saw_old(Change::BareBlockReferences);
    }
    if pattern.contains("successors:") && pattern.contains("%)") {
        evidence.saw_old(Change::BareProbabilities);
    }
}

/// A snapshot was printed, so it is evidence just as CHECK lines are.
pub(crate) fn weigh_output(text: &str, percent_registers: bool, evidence: &mut Evidence) {
    text.lines().for_each(|line| weigh(line, percent_registers, evidence));
}

fn weigh(printed: &str, percent_registers: bool, evidence: &mut Evidence) {
    weigh_pattern(printed, evidence);
    if percent_registers {
        weigh_early_pattern(printed, evidence);
    }
}
