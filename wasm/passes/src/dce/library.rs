//! Calls of the C and C++ libraries that LLVM knows it can drop.

use passlens_ir::{Constant, FloatKind, Function, Type, Value, float};
use passlens_pass::Refusal;

use super::effects::Callee;

const ALLOCATORS: [&str; 4] = ["strdup", "strndup", "__strdup", "__strndup"];
/// How the mangled names of `operator new` and `operator delete` start.
const NEW: [&str; 4] = ["_Znwj", "_Znwm", "_Znaj", "_Znam"];
const DELETE: [&str; 2] = ["_ZdlPv", "_ZdaPv"];

/// The callee's name, unless it must not be taken for the library's function.
fn library_name<'a>(callee: &Callee<'a>, caller: &Function) -> Option<&'a str> {
    let global = &callee.module.globals[callee.module.callee(callee.call)?];
    let is_builtin = !callee.has("nobuiltin") || callee.has("builtin");
    let name = global.name.text().filter(|_| is_builtin && !global.is_local())?;
    let own = callee.module.attributes_of(caller);
    let is_off = own.text("no-builtins").or(own.text(&format!("no-builtin-{name}"))).is_some();
    (!is_off && global.ty == callee.call.signature).then_some(name)
}

fn has_kind(callee: &Callee, kind: &str) -> bool {
    callee
        .details("allockind")
        .any(|kinds| kinds.trim_matches('"').split(',').any(|one| one == kind))
}

pub fn allocates(callee: &Callee, caller: &Function) -> bool {
    let types = &callee.module.types;
    let is_pointer = |ty| types.address_space(ty).is_some();
    let is_known = |name: &str| match types.as_function(callee.call.signature) {
        Some((result, &[first, ..], _)) if is_pointer(result) => match is_pointer(first) {
            true => ALLOCATORS.contains(&name),
            false => NEW.iter().any(|new| name.starts_with(new)),
        },
        _ => false,
    };
    has_kind(callee, "alloc") || library_name(callee, caller).is_some_and(is_known)
}

pub fn does_nothing(callee: &Callee, caller: &Function) -> Option<&'static str> {
    let args = callee.call.values();
    let is_delete = |name: &str| DELETE.iter().any(|delete| name.starts_with(delete));
    if has_kind(callee, "free") || library_name(callee, caller).is_some_and(is_delete) {
        let freed = callee.module.as_constant(*args.first()?)?;
        return matches!(freed, Constant::Zero | Constant::Undef | Constant::Poison)
            .then_some("it frees nothing");
    }
    let name = library_name(callee, caller).filter(|_| !callee.has("strictfp"))?;
    let reals: Vec<_> = args.iter().map(|&value| real(callee, value)).collect::<Option<_>>()?;
    let is_single = reals.first()?.0 == FloatKind::Float;
    let values: Vec<f64> = reals.iter().map(|&(_, value)| value).collect();
    // `long double` may be `double`.
    let stem =
        if is_single { name.strip_suffix('f')? } else { name.strip_suffix('l').unwrap_or(name) };
    let is_judged = stem != "ilogb" || stem == name;
    (is_judged && is_in_domain(stem, &values, is_single))
        .then_some("with these constants it cannot set `errno`")
}

/// LLVM also judges constants that are wider than `double`, whose values are not worked out here.
pub fn check_precision(callee: &Callee, caller: &Function) -> Result<(), Refusal> {
    let (module, args) = (callee.module, callee.call.values());
    let is_wide = |value: &Value| {
        let ty = value.as_const().map(|id| &module.types[module.constants.type_of(id)]);
        matches!(ty, Some(Type::Float(kind)) if kind.bits() > 64)
    };
    let is_judged = |name: &&str| {
        let harmless = vec![1.0; args.len()];
        name.strip_suffix('l').is_some_and(|stem| is_in_domain(stem, &harmless, false))
    };
    match library_name(callee, caller).filter(is_judged) {
        Some(name) if callee.has("willreturn") && args.iter().all(is_wide) => Err(Refusal(
            format!("whether `{name}` sets `errno` is not known for constants wider than `double`"),
        )),
        _ => Ok(()),
    }
}

fn real(callee: &Callee, value: Value) -> Option<(FloatKind, f64)> {
    let module = callee.module;
    let Type::Float(kind) = module.types[module.constants.type_of(value.as_const()?)] else {
        return None;
    };
    Some((kind, float::widen(kind, module.as_number(value)?)?))
}

/// The ranges are those of LLVM's `isMathLibCallNoop`, a little narrower than the true ones.
fn is_in_domain(name: &str, args: &[f64], is_single: bool) -> bool {
    let within = |x: f64, single: [f64; 2], double: [f64; 2]| {
        let [low, high] = if is_single { single } else { double };
        x.is_nan() || (low..=high).contains(&x)
    };
    // LLVM calls these two, and a signalling NaN raises an exception. Widening makes it quiet.
    let signals = |x: &f64| !is_single && x.is_nan() && x.to_bits() & 1 << 51 == 0;
    match (name, args) {
        ("pow" | "tan", _) if args.iter().any(signals) => false,
        ("log" | "log2" | "log10", &[x]) => x.is_nan() || x > 0.0,
        ("exp", &[x]) => within(x, [-103.0, 88.0], [-745.0, 709.0]),
        ("exp2", &[x]) => within(x, [-149.0, 127.0], [-1074.0, 1023.0]),
        ("sinh" | "cosh", &[x]) => within(x, [-89.0, 89.0], [-710.0, 710.0]),
        ("asin" | "acos", &[x]) => within(x, [-1.0, 1.0], [-1.0, 1.0]),
        ("sin" | "cos" | "tan", &[x]) => !x.is_infinite(),
        ("atan", [_]) => true,
        ("ilogb", &[x]) => x.is_finite() && x != 0.0,
        ("sqrt", &[x]) => x.is_nan() || x >= 0.0,
        ("pow", &[x, y]) => {
            let is_special = !x.is_finite() || !y.is_finite();
            is_special || x.powf(y).is_normal() || x == 0.0 && y > 0.0
        }
        ("fmod" | "remainder", &[x, y]) => x.is_nan() || y.is_nan() || x.is_finite() && y != 0.0,
        ("atan2", &[y, x]) => x != 0.0 || y != 0.0,
        _ => false,
    }
}
