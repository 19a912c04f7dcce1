//! Immediates that are not the plain number that they seem to be.

use crate::arm::op;

use super::Site;

pub fn explain(site: Site) -> Option<String> {
    let value = site.imm().filter(|_| site.declared().is_some())?;
    let explainers = [shifted_register, vector_constant, float_constant, bit_field, scaled, named];
    explainers.iter().find_map(|explain| explain(site, value))
}

/// By LLVM's `ARM_AM::ShiftOpc`.
pub fn shift_name(code: i64) -> Option<&'static str> {
    ["asr", "lsl", "lsr", "ror", "rrx"].get(usize::try_from(code - 1).ok()?).copied()
}

/// Holds the kind of shift in three bits, and above them the amount.
fn shifted_register(site: Site, value: i64) -> Option<String> {
    let name = site.name();
    let by_register = name.ends_with("rsr") || ["MOVsr", "MVNsr", "MOVCCsr"].contains(&name);
    let by_amount = name.ends_with("rsi")
        || (name.starts_with("t2") && name.ends_with("rs"))
        || ["MOVsi", "MVNsi", "MOVCCsi", "t2MVNs"].contains(&name);
    let kind = shift_name(value & 7).filter(|_| by_register || by_amount)?;
    let before = |distance| site.reg_at(site.index.checked_sub(distance)?);
    let shifted = match (kind, value >> 3) {
        _ if by_register => format!("{}, {kind} {}", before(2)?, before(1)?),
        ("rrx", _) => format!("{}, rrx", before(1)?),
        ("asr" | "lsr", 0) => format!("{}, {kind} #32", before(1)?),
        (_, amount) => format!("{}, {kind} #{amount}", before(1)?),
    };
    Some(format!("A shift: the operand is `{shifted}`."))
}

/// NEON's and MVE's modified immediates: eight bits, and above them where those go.
fn vector_constant(site: Site, value: i64) -> Option<String> {
    let name = site.name();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_inverted = starts(&["VMVNv", "MVE_VMVNimm"]);
    let verb = match () {
        () if starts(&["VORRiv", "MVE_VORRimm"]) => "gets the bits",
        () if starts(&["VBICiv", "MVE_VBICimm"]) => "loses the bits",
        () if is_inverted || starts(&["VMOVv", "MVE_VMOVimmi"]) && !name.ends_with("f32") => "is",
        () => return None,
    };
    let byte = value as u64 & 0xff;
    let (bits, lane) = match value >> 8 {
        mode @ 0..=7 => (32, byte << (8 * (mode >> 1))),
        mode @ 8..=11 => (16, byte << (8 * (mode >> 1 & 1))),
        12 => (32, byte << 8 | 0xff),
        13 => (32, byte << 16 | 0xffff),
        14 => (8, byte),
        30 => (64, (0..8).filter(|bit| byte >> bit & 1 == 1).map(|bit| 0xff << (8 * bit)).sum()),
        _ => return None,
    };
    let lane = if is_inverted { !lane & (u64::MAX >> (64 - bits)) } else { lane };
    Some(format!("A modified immediate: each {bits}-bit lane {verb} `{lane:#x}`."))
}

/// A sign, three bits of exponent and four of fraction.
fn float_constant(site: Site, value: i64) -> Option<String> {
    use op::{FCONSTD, FCONSTH, FCONSTS, MVE_VMOVimmf32, VMOVv2f32, VMOVv4f32};
    let opcodes = [FCONSTD, FCONSTH, FCONSTS, MVE_VMOVimmf32, VMOVv2f32, VMOVv4f32];
    opcodes.contains(&site.inst.opcode).then(|| {
        let exponent = ((value >> 4 & 7) ^ 4) - 3;
        let magnitude = (1.0 + (value & 15) as f64 / 16.0) * 2f64.powi(exponent as i32);
        let number = if value & 0x80 == 0 { magnitude } else { -magnitude };
        format!("An 8-bit floating-point constant: `{number:?}`.")
    })
}

fn bit_field(site: Site, value: i64) -> Option<String> {
    let name = site.name().trim_start_matches("t2");
    let is_extension = name.starts_with("SXT") || name.starts_with("UXT");
    Some(match (name, site.index) {
        ("BFC" | "BFI", _) => {
            let field = Some(!value as u32).filter(|&field| field != 0)?;
            format!(
                "An inverted mask: the field is bits {} to {}.",
                field.trailing_zeros(),
                field.ilog2()
            )
        }
        ("SBFX" | "UBFX", 2) => "The field's lowest bit.".into(),
        ("SBFX" | "UBFX", _) => {
            format!("The field's width less one: {} bits.", value.checked_add(1)?)
        }
        ("SSAT", 1) => format!("Saturates to {} bits, signed.", value.checked_add(1)?),
        ("USAT", 1) => format!("Saturates to {value} bits, unsigned."),
        ("SSAT" | "USAT", _) => {
            let kind = if value & 32 == 0 { "lsl" } else { "asr" };
            format!("First shifts the source: `{kind} #{}`.", value & 31)
        }
        ("PKHBT", _) => format!("First shifts the second source: `lsl #{value}`."),
        ("PKHTB", _) => format!("First shifts the second source: `asr #{value}`."),
        _ if is_extension => format!("First rotates the source right by {} bits.", (value & 3) * 8),
        _ => return None,
    })
}

fn scaled(site: Site, value: i64) -> Option<String> {
    let name = site.name();
    let is = |family: &str| name.trim_start_matches("MVE_").starts_with(family);
    Some(match site.inst.opcode {
        op::tADDspi | op::tSUBspi | op::tADDrSPi => {
            format!("In words: {} bytes.", value.checked_mul(4)?)
        }
        op::MOVTi16 | op::t2MOVTi16 => {
            format!("The upper half of the result: `{:#x}`.", (value as u32) << 16)
        }
        _ if is("VCADD") || is("VHCADD") => format!("A rotation by {}°.", (value & 1) * 180 + 90),
        _ if is("VCMLA") || is("VCMUL") => {
            let is_last = site.inst.imm_at(site.index + 1).is_none() || name.starts_with("MVE_");
            is_last.then(|| format!("A rotation by {}°.", (value & 3) * 90))?
        }
        _ => return None,
    })
}

fn named(site: Site, value: i64) -> Option<String> {
    let name = match (site.name().trim_start_matches("t2").trim_start_matches('t'), value) {
        ("DMB" | "DSB" | "ISB", 15) => "`sy`: all accesses, in the whole system",
        ("DMB" | "DSB", 14) => "`st`: stores, in the whole system",
        ("DMB" | "DSB", 11) => "`ish`: all accesses, in the inner shareable domain",
        ("DMB" | "DSB", 10) => "`ishst`: stores, in the inner shareable domain",
        ("DMB" | "DSB", 9) => "`ishld`: loads, in the inner shareable domain",
        ("HINT", 0) => "`nop`",
        ("HINT", 1) => "`yield`",
        ("HINT", 2) => "`wfe`: wait for an event",
        ("HINT", 3) => "`wfi`: wait for an interrupt",
        ("HINT", 4) => "`sev`: send an event",
        _ => return None,
    };
    Some(format!("Stands for {name}."))
}
