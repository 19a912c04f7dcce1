//! Decodes the immediates of AArch64 that `guide.txt` cannot look up in a table.

use passlens_mir::Inst;

pub fn decode(how: &str, inst: &Inst, index: usize) -> Option<String> {
    let value = u64::try_from(inst.imm_at(index)?).ok()?;
    let bits = if inst.opcode.name().contains('W') { 32 } else { 64 };
    match how {
        "logical" => Some(format!("{:#x}", logical(value)? & u64::MAX >> (64 - bits))),
        "float" => Some(float(value as u8)),
        "bytes" => {
            let set = (0..8).filter(|byte| value >> byte & 1 != 0);
            Some(format!("{:#x}", set.fold(0u64, |all, byte| all | 0xff << (8 * byte))))
        }
        "bitfield" => {
            bitfield(inst.opcode.name(), value, inst.imm_at(index + 1)?.try_into().ok()?, bits)
        }
        _ => None,
    }
}

/// A run of ones, rotated within an element that repeats through 64 bits.
fn logical(encoded: u64) -> Option<u64> {
    let (is_whole, rotation, ones) = (encoded >> 12 & 1, encoded >> 6 & 63, encoded & 63);
    let size = 1u64 << (is_whole << 6 | !ones & 63).checked_ilog2()?;
    let count = Some(ones % size + 1).filter(|&count| count < size)?;
    let repeated =
        (0..64).step_by(size as usize).fold(0u64, |all, at| all | ((1 << count) - 1) << at);
    Some(repeated.rotate_right(rotation as u32))
}

/// A sign, three bits of exponent and four of fraction. All such values have short decimals.
fn float(encoded: u8) -> String {
    let exponent = (encoded >> 4 & 7) ^ 4;
    let ten_millionths = (u64::from(16 + (encoded & 15)) << exponent) * 10_000_000 / 128;
    let digits = format!("{:07}", ten_millionths % 10_000_000);
    let sign = if encoded >> 7 == 0 { "" } else { "-" };
    format!("{sign}{}.{:0<1}", ten_millionths / 10_000_000, digits.trim_end_matches('0'))
}

/// The alias that assembly has for a move of a bit field.
fn bitfield(opcode: &str, rotation: u64, top: u64, bits: u64) -> Option<String> {
    if rotation >= bits || top >= bits {
        return None;
    }
    let [shift, extract, insert] = match opcode.get(..1)? {
        "U" => ["lsr", "ubfx", "ubfiz"],
        "S" => ["asr", "sbfx", "sbfiz"],
        _ => ["", "bfxil", "bfi"],
    };
    Some(match () {
        () if top + 1 == bits && !shift.is_empty() => format!("{shift} #{rotation}"),
        () if top + 1 == rotation && shift == "lsr" => format!("lsl #{}", bits - rotation),
        () if top >= rotation => format!("{extract} #{rotation}, #{}", top - rotation + 1),
        () => format!("{insert} #{}, #{}", bits - rotation, top + 1),
    })
}
