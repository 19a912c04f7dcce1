//! Loads and stores: `value, base, offset, ALU code`.

use std::ops::RangeInclusive;

use crate::lanai::op;
use passlens_isa::Opcode;

pub const VALUE: usize = 0;
pub const BASE: usize = 1;
pub const OFFSET: usize = 2;
pub const ALU_CODE: usize = 3;

/// The operation of an ALU code is in its low six bits; 0 is addition.
const OPERATION: i64 = 0x3f;
/// The base is updated, and then used as the address.
pub const UPDATES_BEFORE: i64 = 0x40;
/// The base is used as the address, and then updated.
pub const UPDATES_AFTER: i64 = 0x80;

/// The variant of an access whose offset is an immediate.
pub fn immediate_form(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        op::LDW_RI | op::LDW_RR => op::LDW_RI,
        op::LDHs_RI | op::LDHs_RR => op::LDHs_RI,
        op::LDHz_RI | op::LDHz_RR => op::LDHz_RI,
        op::LDBs_RI | op::LDBs_RR => op::LDBs_RI,
        op::LDBz_RI | op::LDBz_RR => op::LDBz_RI,
        op::SW_RI | op::SW_RR => op::SW_RI,
        op::STH_RI | op::STH_RR => op::STH_RI,
        op::STB_RI | op::STB_RR => op::STB_RI,
        _ => return None,
    })
}

/// The immediate offsets that an access can encode: 16 bits for words, otherwise 10.
pub fn offset_range(opcode: Opcode) -> RangeInclusive<i64> {
    let bits = if matches!(immediate_form(opcode), Some(op::LDW_RI | op::SW_RI)) { 16 } else { 10 };
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

pub fn updates_base(alu_code: i64) -> bool {
    alu_code & (UPDATES_BEFORE | UPDATES_AFTER) != 0
}

/// What an ALU code computes from the base and the offset.
pub fn formula(alu_code: i64) -> Option<&'static str> {
    Some(match alu_code & OPERATION {
        0x00 => "base + offset",
        0x01 => "base + offset + carry",
        0x02 => "base - offset",
        0x03 => "base - offset - borrow",
        0x04 => "base & offset",
        0x05 => "base | offset",
        0x06 => "base ^ offset",
        0x17 => "base << offset",
        0x27 => "base >> offset (logical)",
        0x37 => "base >> offset (arithmetic)",
        _ => return None,
    })
}
