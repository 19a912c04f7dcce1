//! Reads a target's guide: what its opcodes and operands mean, as rows of a pattern and a text.
//!
//! `wasm/targets/guide.txt` describes the format.

use passlens_lit::regex::{Fuel, Regex};
use passlens_mir::{Function, Inst, InstId, print_operand};
use passlens_targets::{Toolkit, toolkit};

/// The guide, opened at one instruction.
pub struct Guide<'a> {
    rows: &'static str,
    toolkit: &'static dyn Toolkit,
    function: &'a Function,
    inst: &'a Inst,
}

/// The rows of all the sections of that name.
pub fn section<'g>(guide: &'g str, name: &str) -> impl Iterator<Item = (&'g str, &'g str)> {
    let mut is_inside = false;
    guide.lines().filter_map(move |line| {
        if let Some(heading) = line.strip_prefix("== ") {
            is_inside = heading == name;
            return None;
        }
        is_inside.then(|| line.split_once(' ').unwrap_or((line, "")))
    })
}

/// What the groups of `pattern` match, if it matches all of one of the subjects.
fn groups<'s>(pattern: &str, subjects: &[&'s str]) -> Option<Vec<&'s str>> {
    let regex = Regex::new(pattern.as_bytes(), false).ok()?;
    subjects.iter().find_map(|subject| {
        let found = regex.find(subject.as_bytes(), 0, &mut Fuel::for_text(0)).ok()??;
        let group = |number| &subject[found.group(number).unwrap_or_default()];
        (found.range() == (0..subject.len())).then(|| (0..=regex.groups()).map(group).collect())
    })
}

impl<'a> Guide<'a> {
    pub fn new(function: &'a Function, id: InstId) -> Option<Self> {
        let target = function.target?;
        Some(Self { rows: target.guide(), toolkit: toolkit(target), function, inst: &function[id] })
    }

    /// What the instruction does, and what the parts of its name add to that.
    pub fn opcode(&self) -> Option<String> {
        let opcode = self.inst.opcode;
        // A pseudo is often named after the instruction that it becomes: `FMLA_ZPZZZ_S_UNDEF`.
        let stem = opcode.name().split('_').next()?.to_ascii_lowercase();
        let subjects = [opcode.name(), opcode.mnemonic().unwrap_or(&stem)];
        let what = self.texts("opcodes", &subjects, 0).next();
        let forms = self.texts("forms", &subjects[..1], 0).filter(|_| !opcode.is_pre_isel());
        let sentences: Vec<_> = what.into_iter().chain(forms).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    pub fn operand(&self, index: usize) -> Option<String> {
        let (inst, name) = (self.inst, self.inst.opcode.name());
        let operand = inst.operands.get(index)?;
        let mut places = vec![];
        if !operand.is_implicit() {
            places.extend(self.toolkit.operand_role(inst, index).map(str::to_owned));
            places.push(index.to_string());
            let from_end = inst.opcode.operands().len().checked_sub(index);
            places.extend(from_end.map(|count| format!("-{count}")));
        }
        let subjects: Vec<_> = places.iter().map(|place| format!("{name}:{place}")).collect();
        let subjects: Vec<_> = subjects.iter().map(String::as_str).collect();
        let printed = print_operand(self.function, operand);
        let by_place = self.texts("operands", &subjects, index).next();
        let by_spelling = self.texts("spellings", &[&printed], index).next();
        by_place.into_iter().chain(by_spelling).reduce(|first, second| first + " " + &second)
    }

    /// Those of the rows that match, and whose placeholders all have a value.
    fn texts(&self, name: &str, subjects: &[&str], index: usize) -> impl Iterator<Item = String> {
        section(self.rows, name)
            .filter_map(move |(pattern, text)| self.fill(text, &groups(pattern, subjects)?, index))
    }

    fn fill(&self, text: &str, groups: &[&str], index: usize) -> Option<String> {
        let mut pieces = text.split('{');
        let mut filled = pieces.next()?.to_owned();
        for piece in pieces {
            let (placeholder, rest) = piece.split_once('}')?;
            filled.extend([&self.value(placeholder, groups, index)?, rest]);
        }
        Some(filled)
    }

    fn value(&self, placeholder: &str, groups: &[&str], mut index: usize) -> Option<String> {
        let mut words = placeholder.split(' ');
        let how = words.next()?;
        let (mut number, mut text) = (self.inst.imm_at(index), None);
        for word in words {
            if let Some(group) = word.strip_prefix('=') {
                text = Some(groups.get(group.parse::<usize>().ok()?)?.to_string());
            } else if let Some(step) = word.strip_prefix('@') {
                index = index.checked_add_signed(step.parse().ok()?)?;
                number = self.inst.imm_at(index);
            } else if let Some(factor) = word.strip_prefix('*') {
                let factor = self.texts(factor, &groups[..1], index).next()?;
                number = Some(number?.checked_mul(factor.parse().ok()?)?);
            } else {
                let (low, width) = word.split_once(':')?;
                let mask = (1 << width.parse::<u8>().ok()?) - 1;
                number = Some(number? >> low.parse::<u8>().ok()? & mask);
            }
        }
        let text = text.or(number.map(|number| number.to_string()));
        let text =
            text.or_else(|| Some(print_operand(self.function, self.inst.operands.get(index)?)));
        match how {
            "value" => text,
            "hex" => Some(format!("{:#x}", number?)),
            _ if section(self.rows, how).next().is_some() => {
                self.texts(how, &[&text?], index).next()
            }
            _ => self.toolkit.decode(how, self.function, self.inst, index),
        }
    }
}
