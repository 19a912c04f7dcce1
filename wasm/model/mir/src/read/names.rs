//! Turns the names of a target's things into ids, inventing ids for a foreign target.

use passlens_isa::{Opcode, PhysReg, RegClass, RegMask, SubRegIndex, Target};

use super::{Purpose, Reader};
use crate::dialect::opcodes;
use crate::fault::Parsed;
use crate::{Constraint, rules_of};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Opcode,
    Reg,
    Class,
    SubRegIndex,
    Mask,
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Self::Opcode => "opcode",
            Self::Reg => "register",
            Self::Class => "register class",
            Self::SubRegIndex => "sub-register index",
            Self::Mask => "operand or register mask",
        }
    }
}

/// A `name` has just been read, in a token that began at `start`.
impl<'a> Reader<'a, '_> {
    fn invent<T>(
        &mut self,
        kind: Kind,
        name: &'a str,
        start: usize,
        foreign: fn(usize) -> Option<T>,
    ) -> Parsed<T> {
        let names = &mut self.function.names;
        let list = match kind {
            Kind::Opcode => &mut names.opcodes,
            Kind::Reg => &mut names.regs,
            Kind::Class => &mut names.classes,
            Kind::SubRegIndex => &mut names.sub_reg_indexes,
            Kind::Mask => &mut names.masks,
        };
        let index = *self.scope.foreign.entry((kind, name)).or_insert_with(|| {
            list.push(name.to_owned());
            list.len() - 1
        });
        let message = || format!("a function may have {index} names of this kind");
        foreign(index).ok_or_else(|| self.fault(start, message()))
    }

    fn resolve<T>(
        &mut self,
        kind: Kind,
        name: &'a str,
        start: usize,
        known: fn(Target, &str) -> Option<T>,
        foreign: fn(usize) -> Option<T>,
    ) -> Parsed<T> {
        let Some(target) = self.context.target else {
            return self.invent(kind, name, start, foreign);
        };
        match known(target, name) {
            Some(id) => Ok(id),
            None if rules_of(Some(target)).know_old_releases() => {
                let message = format!("unknown {} '{name}' for {}", kind.noun(), target.name());
                Err(self.fault(start, message))
            }
            None => {
                if !self.scope.foreign.contains_key(&(kind, name)) {
                    self.note_other_release(start, &format!("the {} `{name}`", kind.noun()));
                }
                self.invent(kind, name, start, foreign)
            }
        }
    }

    /// Of a name that has just been read. A snapshot is of its own release, so it may have any.
    pub(super) fn note_other_release(&mut self, start: usize, what: &str) {
        if self.context.purpose != Purpose::Inspecting {
            self.note_unknown(self.since(start), what.to_owned(), true);
        }
    }

    pub(super) fn opcode_named(&mut self, name: &'a str, start: usize) -> Parsed<Opcode> {
        let target = self.context.target;
        if let Some(opcode) = target.map_or_else(|| Opcode::generic(name), |t| t.opcode(name)) {
            return Ok(opcode);
        }
        if let Some((opcode, era)) = opcodes::renamed(target, name) {
            self.context.evidence.saw_era(era);
            return Ok(opcode);
        }
        if let Some(era) = opcodes::retired(target, name) {
            self.context.evidence.saw_era(era);
            let message = format!("LLVM {} dropped `{name}`, and has nothing in its place", era.1);
            self.context.warn(self.since(start), message);
            return self.invent(Kind::Opcode, name, start, Opcode::foreign);
        }
        self.resolve(Kind::Opcode, name, start, Target::opcode, Opcode::foreign)
    }

    pub(super) fn reg_named(&mut self, name: &'a str, start: usize) -> Parsed<PhysReg> {
        self.resolve(Kind::Reg, name, start, Target::reg, PhysReg::foreign)
    }

    pub(super) fn mask_named(&mut self, name: &'a str, start: usize) -> Parsed<RegMask> {
        self.resolve(Kind::Mask, name, start, Target::reg_mask, RegMask::foreign)
    }

    pub(super) fn sub_reg_index(&mut self) -> Parsed<SubRegIndex> {
        let start = self.at;
        let name = self.word("a sub-register index")?;
        let name = self.current_name(name, start);
        self.resolve(Kind::SubRegIndex, name, start, Target::sub_reg_index, SubRegIndex::foreign)
    }

    /// A foreign target's banks pass for classes.
    pub(super) fn constraint(&mut self) -> Parsed<Constraint> {
        let start = self.at;
        Ok(match self.word("a register class")? {
            "_" => Constraint::Any,
            bank if rules_of(self.context.target).banks().contains(&bank) => {
                Constraint::Bank(bank.to_owned())
            }
            name => {
                let name = self.current_name(name, start);
                let class =
                    self.resolve(Kind::Class, name, start, Target::class, RegClass::foreign);
                Constraint::Class(class?)
            }
        })
    }

    /// Of a class or a sub-register index.
    fn current_name(&mut self, name: &'a str, start: usize) -> &'a str {
        let rules = self.context.percent_registers.then(|| rules_of(self.context.target));
        let Some(current) = rules.and_then(|rules| rules.renamed_part(name)) else { return name };
        self.respell_as(self.since(start), current);
        current
    }
}
