//! The operands of loads and stores that together make an address.

use crate::arm::{Traits, class};
use passlens_isa::OperandKind;

use super::Site;
use super::immediate::shift_name;

/// Values of LLVM's `ARMII::AddrMode` whose offsets are encoded.
mod mode {
    pub const WORD_OR_BYTE: u8 = 2;
    pub const HALF_OR_DOUBLE: u8 = 3;
    pub const FLOAT: u8 = 5;
    pub const NEON: u8 = 6;
    pub const THUMB_HALF: u8 = 8;
    pub const THUMB_WORD: u8 = 9;
    pub const THUMB_STACK: u8 = 10;
    pub const THUMB2_SHIFTED: u8 = 15;
    pub const HALF_FLOAT: u8 = 19;
    pub const EXCLUSIVE: u8 = 20;
}

pub fn explain(site: Site) -> Option<String> {
    let declared = site.inst.opcode.operands();
    let is_memory = |index: &usize| declared[*index].kind() == OperandKind::Memory;
    let parts: Vec<_> = (0..declared.len()).filter(is_memory).collect();
    let place = parts.iter().position(|&index| index == site.index)?;
    let (&base, rest) = parts.split_first()?;
    declared[base].class()?;
    let is_vector = |index: usize| declared[index].class() == Some(class::MQPR);
    let base_text = site.reg_at(base).unwrap_or("base".into());
    if Traits::of(site.inst.opcode).addr_mode() == mode::NEON {
        return neon(site, place, &base_text);
    }
    let role = match place {
        0 if is_vector(base) => "A base address for each lane",
        0 => "The base address",
        _ if is_vector(site.index) => "An offset for each lane",
        _ if site.is_no_reg() => "No offset register",
        _ if site.imm().is_none() => "The offset",
        _ => "The offset, as this addressing mode encodes it",
    };
    let sum = base_text.clone() + &offset(site, rest)?;
    let name = site.name().to_ascii_lowercase();
    Some(if name.contains("_post") || name.ends_with("_wb") {
        let step =
            if rest.is_empty() { "moves past the data".into() } else { format!("becomes `{sum}`") };
        format!("{role}: accesses `[{base_text}]`, and then the base {step}.")
    } else if name.contains("_pre") {
        format!("{role}: the base becomes `{sum}`, which is then accessed.")
    } else {
        format!("{role}: accesses `[{sum}]`.")
    })
}

/// What is added to the base, such as ` - 8` or ` + ($r1 lsl 2)`.
fn offset(site: Site, parts: &[usize]) -> Option<String> {
    let index = parts.iter().find_map(|&part| site.reg_at(part));
    let value = parts.iter().find_map(|&part| site.inst.imm_at(part)).unwrap_or(0);
    let addr_mode = Traits::of(site.inst.opcode).addr_mode();
    // An ARM word or byte access is encoded only where it has room for an offset register.
    let is_word_or_byte = parts.len() == 2 && [0, mode::WORD_OR_BYTE].contains(&addr_mode);
    let (is_negative, amount, shift) = match addr_mode {
        _ if is_word_or_byte && site.name() != "STRH_preidx" => {
            (value >> 12 & 1 == 1, value & 0xfff, shift_name(value >> 13 & 7))
        }
        0 | mode::HALF_OR_DOUBLE if parts.len() == 2 => (value >> 8 & 1 == 1, value & 0xff, None),
        mode::FLOAT => (value >> 8 & 1 == 1, (value & 0xff) * 4, None),
        mode::HALF_FLOAT => (value >> 8 & 1 == 1, (value & 0xff) * 2, None),
        mode::THUMB_HALF => (false, value.checked_mul(2)?, None),
        mode::THUMB_WORD | mode::THUMB_STACK | mode::EXCLUSIVE => {
            (false, value.checked_mul(4)?, None)
        }
        mode::THUMB2_SHIFTED => (false, value, Some("lsl")),
        _ if site.name().ends_with("_rq") => (false, gather_shift(site.name()), Some("lsl")),
        _ => (value < 0, value.checked_abs()?, None),
    };
    let sign = if is_negative { '-' } else { '+' };
    Some(match (index, shift) {
        (Some(index), Some(shift)) if amount != 0 => format!(" {sign} ({index} {shift} {amount})"),
        (Some(index), _) => format!(" {sign} {index}"),
        (None, _) if amount == 0 => String::new(),
        (None, _) => format!(" {sign} {amount}"),
    })
}

/// A gather or scatter without `_u` scales its offsets by the size in memory.
fn gather_shift(name: &str) -> i64 {
    let size = name.chars().nth("MVE_VLDR".len());
    size.and_then(|size| "BHWD".find(size)).map_or(0, |shift| shift as i64)
}

fn neon(site: Site, place: usize, base: &str) -> Option<String> {
    Some(match (place, site.imm()) {
        (0, _) => format!("The base address: accesses `[{base}]`."),
        (_, Some(0)) => "The address needs no special alignment.".into(),
        (_, Some(bytes)) => format!("The address is promised to be aligned to {bytes} bytes."),
        _ if site.is_no_reg() => "Afterwards the base moves past the data.".into(),
        _ => format!("Afterwards the base moves by `{}`.", site.reg_at(site.index)?),
    })
}
