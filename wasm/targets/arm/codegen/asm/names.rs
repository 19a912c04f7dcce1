//! How assembly spells symbols, labels and operands.

use passlens_ir as ir;
use passlens_isa::Subtarget;
use passlens_mir::{BlockId, Function, Inst, Operand, Symbol};

use crate::arm::codegen::modes::{condition, condition_of};

pub struct Names<'a> {
    pub subtarget: &'a Subtarget,
    function: &'a Function,
    /// Sets this function's labels apart from those of the others in its file.
    function_number: u32,
    /// Counts the constant pools that have been printed; one constant may be in several.
    pub pool_number: usize,
}

pub fn symbol(name: &str, subtarget: &Subtarget) -> String {
    let prefix = if subtarget.is_mach_o() { "_" } else { "" };
    // A leading byte 1 asks for the name just as it is.
    let name = name.strip_prefix('\u{1}').map_or_else(|| format!("{prefix}{name}"), str::to_owned);
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c));
    if is_plain && !name.starts_with(|c: char| c.is_ascii_digit()) {
        return name;
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl<'a> Names<'a> {
    pub fn new(module: &ir::Module, function: &'a Function, subtarget: &'a Subtarget) -> Self {
        let function_number = module.global(&function.name).map_or(0, |global| global.as_u32());
        Self { subtarget, function, function_number, pool_number: 0 }
    }

    pub fn symbol(&self, name: &str) -> String {
        symbol(name, self.subtarget)
    }

    fn local(&self, kind: &str) -> String {
        format!(
            "{}L{kind}{}",
            if self.subtarget.is_mach_o() { "" } else { "." },
            self.function_number
        )
    }

    pub fn block(&self, block: BlockId) -> String {
        format!("{}_{}", self.local("BB"), self.function[block].number)
    }

    pub fn constant(&self, index: u32) -> String {
        format!(
            "{}_{}",
            self.local("CPI"),
            self.pool_number * self.function.constants.len() + index as usize
        )
    }

    pub fn after_pool(&self) -> String {
        format!("{}_{}", self.local("pool_end"), self.pool_number)
    }

    pub fn end(&self) -> String {
        self.local("func_end")
    }

    pub fn operand(&self, operand: &Operand) -> Option<String> {
        Some(match operand {
            Operand::Reg(operand) => operand.reg.phys()?.name().to_owned(),
            Operand::Imm(value) => format!("#{value}"),
            Operand::Block(block) => self.block(*block),
            Operand::Address(address) => match &address.symbol {
                Symbol::Constant(index) => self.constant(*index),
                Symbol::Global(name) => {
                    let is_high = address.flags.iter().any(|flag| flag == "arm-hi16");
                    format!(":{}16:{}", if is_high { "upper" } else { "lower" }, self.symbol(name))
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// The condition goes between the operation and its suffix: `vmoveq.f32`.
pub fn line(mnemonic: &str, inst: &Inst, operands: &[String]) -> Option<String> {
    let (operation, suffix) = mnemonic.split_at(mnemonic.find('.').unwrap_or(mnemonic.len()));
    let condition = condition::NAMES.get(condition_of(inst) as usize)?;
    Some(format!("{operation}{condition}{suffix}\t{}", operands.join(", ")).trim_end().to_owned())
}

/// The operands that assembly shows: no predicate, unset flags, or second mention of a result.
pub fn shown(inst: &Inst) -> Vec<&Operand> {
    let is_shown = |&(position, _): &(usize, &Operand)| {
        let declared = inst.opcode.operands().get(position);
        declared
            .is_none_or(|it| !it.is_predicate() && !it.is_optional_def() && it.tied_to().is_none())
    };
    inst.explicit_operands()
        .iter()
        .enumerate()
        .filter(is_shown)
        .map(|(_, operand)| operand)
        .collect()
}
