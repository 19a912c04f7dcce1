//! The parts of an opcode's name that depend on a type or on the mode.

use crate::arm::codegen::graph::{Elem, Ty};

/// Fills in each `{key}` and `{value.key}`.
pub fn spell(template: &str, ty: Ty, is_thumb: bool, type_of: impl Fn(&str) -> Ty) -> String {
    let mut pieces = template.split('{');
    let mut name = pieces.next().unwrap_or("").to_owned();
    for (key, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        let (ty, key) = key.split_once('.').map_or((ty, key), |(value, key)| (type_of(value), key));
        name += &key_text(key, ty, is_thumb);
        name += rest;
    }
    name
}

fn key_text(key: &str, ty: Ty, is_thumb: bool) -> String {
    let register = if ty.is_q() { "q" } else { "d" };
    let precision = if ty.elem().bits == 16 { "h" } else { "f" };
    match key {
        "t" => ty.to_string(),
        "i16" => ty.with(Elem::int(16)).to_string(),
        "i32" => ty.with(Elem::int(32)).to_string(),
        "n" => ty.elem().bits.to_string(),
        "r" => register.into(),
        "R" => register.to_uppercase(),
        "e" => precision.into(),
        "f" => [precision, register].concat(),
        "V" => if ty.bits() == 64 { "D" } else { "S" }.into(),
        "m" => if is_thumb { "t2" } else { "" }.into(),
        "rs" => if is_thumb { "rs" } else { "rsi" }.into(),
        _ => unreachable!("no key `{key}` in opcode names"),
    }
}
