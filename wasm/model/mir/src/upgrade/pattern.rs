//! Respells the pattern of a CHECK line that is meant for MIR.
//!
//! A pattern is any piece of a line, so no reader can take it. Its variables and regular
//! expressions arrive as one [`HOLE`] each, and stay in their order.

use passlens_isa::{Opcode, Target};

use crate::dialect::opcodes::{self, Filler, Replaced};
use crate::dialect::{Evidence, weigh_output};
use crate::{Change, Dialect, rules_of};

/// Stands for a `[[…]]` or a `{{…}}`. It is a private character, so no pattern has it.
pub const HOLE: char = '\u{e000}';
/// Matches the class that a definition has today.
const ANY_CLASS: &str = ":{{[^ ]+}}";

pub struct PatternUpgrade {
    target: Option<Target>,
    dialect: Dialect,
}

impl PatternUpgrade {
    /// For the patterns of a MIR file that is written in `dialect`.
    pub fn new(target: Option<Target>, dialect: Dialect) -> Self {
        Self { target, dialect }
    }

    /// For those of a file of IR, where only they can tell their dialect.
    pub fn judging_from<'a>(
        target: Option<Target>,
        patterns: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let is_register = |word: &str| target.is_some_and(|target| target.reg(word).is_some());
        let has_sigil = |sigil: char| {
            let words = patterns.clone().flat_map(move |pattern| pattern.split(sigil).skip(1));
            words.map(|rest| split_word(rest).0).any(is_register)
        };
        let percent_registers = has_sigil('%') && !has_sigil('$');
        let mut evidence = Evidence::default();
        if percent_registers {
            evidence.saw_old(Change::DollarRegisters);
        }
        patterns.for_each(|pattern| weigh_output(pattern, percent_registers, &mut evidence));
        Self { target, dialect: evidence.settle() }
    }

    pub fn respell(&self, pattern: &str) -> String {
        let mut text = pattern.to_owned();
        if self.lacks(Change::DollarRegisters) {
            text = with_sigils(&text);
        }
        if self.lacks(Change::BareCfi) {
            text = text.replace("CFI_INSTRUCTION .cfi_", "CFI_INSTRUCTION ");
        }
        if self.lacks(Change::ImpliedDebugUse) && text.contains("DBG_VALUE") {
            text = text.replace("debug-use ", "");
        }
        if self.lacks(Change::ClassOnDefinition) {
            text = with_classes(&text);
        }
        if self.lacks(Change::TypedMemory) {
            text = with_memory_types(&text);
        }
        self.with_operands(&text).unwrap_or(text)
    }

    /// Whether a respelled pattern still shows a spelling that LLVM 22 does not print.
    pub fn is_old(pattern: &str) -> bool {
        let mut evidence = Evidence::default();
        weigh_output(pattern, false, &mut evidence);
        evidence.is_old()
    }

    fn lacks(&self, change: Change) -> bool {
        !self.dialect.has(change)
    }

    /// Adds the operands and the comments that an instruction has today.
    fn with_operands(&self, pattern: &str) -> Option<String> {
        let (line, memory) = pattern.split_at(pattern.find(" :: ").unwrap_or(pattern.len()));
        let defs_end = line.find(" = ").map_or(0, |equals| equals + " = ".len());
        let mut words = line[defs_end..].split(' ').scan(defs_end, |start, word| {
            Some((std::mem::replace(start, *start + word.len() + 1), word))
        });
        let (start, name) = words.find(|(_, word)| word.contains(|c: char| c.is_uppercase()))?;
        let opcode = self.opcode(name)?;
        let rest = line[start + name.len()..].trim_start();
        let mut operands: Vec<String> =
            rest.split(", ").filter(|it| !it.is_empty()).map(Into::into).collect();

        let new_defs = self.add_operands(opcode, &mut operands, defs_end > 0);
        if self.lacks(Change::OperandComments) {
            self.add_comments(opcode, &mut operands);
        }
        let rounding = rules_of(self.target).rounding_mode();
        let rounding = rounding.filter(|reg| opcode.implicit_uses().contains(reg));
        if let Some(reg) = rounding
            && self.lacks(Change::RoundingModeOperand)
            && !rest.contains(reg.name())
        {
            let place = explicit_count(&operands) + opcode.implicit_defs().len();
            let is_whole =
                explicit_count(&operands) == opcode.operands().len() - opcode.def_count();
            if is_whole && place <= operands.len() {
                operands.insert(place, format!("implicit ${}", reg.name()));
            }
        }
        let gap = if operands.is_empty() { &line[start + name.len()..] } else { " " };
        let (before, name, operands) = (&line[..start], opcode.name(), operands.join(", "));
        Some(format!("{new_defs}{before}{name}{gap}{operands}{memory}"))
    }

    fn opcode(&self, name: &str) -> Option<Opcode> {
        let opcode =
            self.target?.opcode(name).or_else(|| Some(opcodes::renamed(self.target, name)?.0))?;
        let replaced = Replaced::on(self.target).filter(|it| it.old == opcode);
        Some(replaced.filter(|it| self.lacks(it.addition.change)).map_or(opcode, |it| it.new))
    }

    /// Gives the new definitions, with their `=`.
    fn add_operands(&self, opcode: Opcode, operands: &mut Vec<String>, has_defs: bool) -> String {
        let mut defs = String::new();
        let Some(addition) = opcodes::addition(opcode).filter(|it| self.lacks(it.change)) else {
            return defs;
        };
        let added_uses = addition.positions().filter(|&it| it >= opcode.def_count()).count();
        let old_count = opcode.operands().len() - opcode.def_count() - added_uses;
        // A pattern with another count is a piece of a line, or is already right.
        if explicit_count(operands) != old_count || added_uses == 0 && has_defs {
            return defs;
        }
        for (position, filler) in addition.positions().zip(addition.fillers) {
            let text = match *filler {
                Filler::Zero => "0".into(),
                Filler::NoReg => "$noreg".into(),
                Filler::Def(reg) | Filler::Counter(reg, _) | Filler::Use(reg) => {
                    format!("${}", reg.name())
                }
                Filler::UndefDestination => "undef {{[^,]+}}".into(),
            };
            match position.checked_sub(opcode.def_count()) {
                Some(index) => operands.insert(index.min(operands.len()), text),
                None => defs = text + " = ",
            }
        }
        defs
    }

    fn add_comments(&self, opcode: Opcode, operands: &mut [String]) {
        for (index, operand) in (opcode.def_count()..).zip(operands) {
            let comment = |value| rules_of(self.target).comment(opcode, index, value);
            if let Some(comment) = operand.parse().ok().and_then(comment) {
                *operand += &format!(" /* {comment} */");
            }
        }
    }
}

fn explicit_count(operands: &[String]) -> usize {
    let ends_them = |operand: &&String| {
        operand.starts_with("implicit") || operand.starts_with("debug-location")
    };
    operands.iter().take_while(|operand| !ends_them(operand)).count()
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// `rest` follows `%bb`. Returns what follows the block's name.
fn push_block_number<'a>(out: &mut String, rest: &'a str) -> &'a str {
    let end = rest.find([' ', ',', '(', ')', HOLE]).unwrap_or(rest.len());
    let number = rest[..end].match_indices('.').nth(1).map_or(end, |(dot, _)| dot);
    out.extend(["%bb", &rest[..number]]);
    &rest[end..]
}

/// `%1 = COPY` becomes `%1:CLASS = COPY`.
fn with_classes(pattern: &str) -> String {
    let Some((defs, rest)) = pattern.split_once(" = ") else { return pattern.to_owned() };
    let with_class = |def: &str| {
        let name = def.rsplit(' ').next().unwrap_or(def);
        let is_numbered = name.strip_prefix('%').is_some_and(|it| it.parse::<u32>().is_ok());
        let is_virtual = is_numbered || name.trim_start_matches('%').chars().eq([HOLE]);
        format!("{def}{}", if is_virtual { ANY_CLASS } else { "" })
    };
    format!("{} = {rest}", defs.split(", ").map(with_class).collect::<Vec<_>>().join(", "))
}

/// `(load 16 from` becomes `(load (s128) from`.
fn with_memory_types(pattern: &str) -> String {
    let mut is_in_access = false;
    let words = pattern.split(' ').map(|word| {
        let digits = word.trim_end_matches([')', ',']);
        match digits.parse::<u32>() {
            Ok(bytes) if std::mem::take(&mut is_in_access) => {
                format!("(s{}){}", u64::from(bytes) * 8, &word[digits.len()..])
            }
            _ => {
                let is_verb = matches!(word.trim_start_matches('('), "load" | "store");
                let ends_access = matches!(word, "from" | "into" | "on" | "align");
                is_in_access = is_verb || is_in_access && !ends_access && !word.starts_with('(');
                word.to_owned()
            }
        }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// `%r7` becomes `$r7`, `$memcpy` `&memcpy`, `_` `$noreg`, and `%bb.4.exit` `%bb.4`.
fn with_sigils(pattern: &str) -> String {
    let (mut out, mut rest) = (String::new(), pattern);
    while let Some(start) = rest.find(['%', '$', '_']) {
        out.push_str(&rest[..start]);
        let (sigil, (word, after)) = (&rest[start..=start], split_word(&rest[start + 1..]));
        let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        rest = after;
        match sigil {
            "%" if word == "bb" => rest = push_block_number(&mut out, after),
            "%" if is_name && !after.starts_with(['.', '-']) => out.extend(["$", word]),
            "$" if is_name => out.extend(["&", word]),
            "_" if word.is_empty() && out.ends_with(' ') && !out.ends_with(": ") => {
                out.push_str("$noreg");
            }
            _ => out.extend([sigil, word]),
        }
    }
    out + rest
}
