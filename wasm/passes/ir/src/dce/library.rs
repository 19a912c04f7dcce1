//! Calls of the C and C++ libraries that LLVM knows it can drop.

use passlens_ir::{Constant, FloatKind, Type, Value, float};

use super::effects::Callee;

const ALLOCATORS: [&str; 4] = ["strdup", "strndup", "__strdup", "__strndup"];
/// How the mangled names of `operator new` and `operator delete` start.
const NEW: [&str; 4] = ["_Znwj", "_Znwm", "_Znaj", "_Znam"];
const DELETE: [&str; 2] = ["_ZdlPv", "_ZdaPv"];

/// The callee's name, unless it must not be taken for the library's function.
fn library_name<'a>(callee: &Callee<'a>) -> Option<&'a str> {
    let global = &callee.module.globals[callee.module.callee(callee.call)?];
    let is_builtin = !callee.has("nobuiltin") || callee.has("builtin");
    global
        .name
        .text()
        .filter(|_| is_builtin && !global.is_local() && global.ty == callee.call.signature)
}

fn has_kind(callee: &Callee, kind: &str) -> bool {
    callee
        .details("allockind")
        .any(|kinds| kinds.trim_matches('"').split(',').any(|one| one == kind))
}

pub fn allocates(callee: &Callee) -> bool {
    let types = &callee.module.types;
    let is_pointer = |ty| types.address_space(ty).is_some();
    let is_known = |name: &str| match types.as_function(callee.call.signature) {
        Some((result, &[first, ..], _)) if is_pointer(result) => match is_pointer(first) {
            true => ALLOCATORS.contains(&name),
            false => NEW.iter().any(|new| name.starts_with(new)),
        },
        _ => false,
    };
    has_kind(callee, "alloc") || library_name(callee).is_some_and(is_known)
}

pub fn does_nothing(callee: &Callee) -> Option<&'static str> {
    let args = callee.call.values();
    let is_delete = |name: &str| DELETE.iter().any(|delete| name.starts_with(delete));
    if has_kind(callee, "free") || library_name(callee).is_some_and(is_delete) {
        let freed = callee.module.as_constant(*args.first()?)?;
        return matches!(freed, Constant::Zero | Constant::Undef | Constant::Poison)
            .then_some("it frees nothing");
    }
    let name = library_name(callee).filter(|_| !callee.has("strictfp"))?;
    let reals: Vec<_> = args.iter().map(|&value| real(callee, value)).collect::<Option<_>>()?;
    let is_single = reals.first()?.0 == FloatKind::Float;
    let name = if is_single { name.strip_suffix('f')? } else { name };
    let values: Vec<f64> = reals.iter().map(|&(_, value)| value).collect();
    is_in_domain(name, &values, is_single).then_some("with these constants it cannot set `errno`")
}

fn real(callee: &Callee, value: Value) -> Option<(FloatKind, f64)> {
    let module = callee.module;
    let Type::Float(kind) = module.types[module.constants.type_of(value.as_const()?)] else {
        return None;
    };
    Some((kind, float::widen(kind, module.as_number(value)?)?))
}

/// The ranges are LLVM's, which are a little narrower than the true ones.
fn is_in_domain(name: &str, args: &[f64], is_single: bool) -> bool {
    let within = |x: f64, single: [f64; 2], double: [f64; 2]| {
        let [low, high] = if is_single { single } else { double };
        x.is_nan() || (low..=high).contains(&x)
    };
    match (name, args) {
        ("log" | "log2" | "log10", &[x]) => x.is_nan() || x > 0.0,
        ("exp", &[x]) => within(x, [-103.0, 88.0], [-745.0, 709.0]),
        ("exp2", &[x]) => within(x, [-149.0, 127.0], [-1074.0, 1023.0]),
        ("sinh" | "cosh", &[x]) => within(x, [-89.0, 89.0], [-710.0, 710.0]),
        ("asin" | "acos", &[x]) => within(x, [-1.0, 1.0], [-1.0, 1.0]),
        ("sin" | "cos" | "tan", &[x]) => !x.is_infinite(),
        ("atan", [_]) => true,
        ("ilogb", &[x]) => x.is_finite() && x != 0.0,
        ("sqrt", &[x]) => x.is_nan() || x >= 0.0,
        ("pow", &[x, y]) => x.powf(y).is_normal() || x == 0.0 && y > 0.0,
        ("fmod" | "remainder", &[x, y]) => x.is_nan() || y.is_nan() || x.is_finite() && y != 0.0,
        ("atan2", &[y, x]) => x != 0.0 || y != 0.0,
        _ => false,
    }
}
