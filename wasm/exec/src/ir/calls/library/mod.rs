//! The routines of the C and C++ libraries. The common ones are executed.

mod heap;
mod strings;

use std::sync::LazyLock;

use passlens_ir::{BinaryOp, sign_extend};
use rustc_hash::FxHashSet;

use super::Invocation;
use crate::Bits;
use crate::ir::attributes::{Header, Passing};
use crate::ir::frame::Frame;
use crate::ir::instruction::Slot;
use crate::ir::intrinsics;
use crate::ir::layout::{Class, Lanes};
use crate::ir::poison::settled;
use crate::ir::step::{Input, Step};

/// The C routines that LLVM 22's `TargetLibraryInfo` names.
static KNOWN: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("known.txt").split_whitespace().collect());
/// How the names of `new` and `delete` start, and those of runtimes that passes call or look into.
const KNOWN_FAMILIES: [&str; 16] = [
    "_Zn",
    "_Zd",
    "_ZSt9terminate",
    "_ZGV",
    "??2@",
    "??3@",
    "??_U@",
    "??_V@",
    "__atomic_",
    "__sync_",
    "__kmpc_",
    "omp_",
    "objc_",
    "__aeabi_",
    "__stack_chk_",
    "_Unwind_",
];

pub fn is_known_to_llvm(name: &str) -> bool {
    KNOWN.contains(name) || KNOWN_FAMILIES.iter().any(|start| name.starts_with(start))
}

/// What a pass writes on a routine or on its calls is knowledge, and no promise to be checked. So
/// the first side gets it too, and the second is not held to it.
pub fn share_knowledge(frame: &Frame, name: &str, header: &mut Header) {
    if frame.is_second() {
        let forget = |it: &mut Passing| it.promise = Default::default();
        header.parameters.iter_mut().for_each(forget);
        header.result.promise = crate::ir::promises::Promise {
            align: header.result.promise.align,
            ..Default::default()
        };
    } else if let Some(Ok(declared)) =
        frame.setting.units[1].symbol(name).as_ref().and_then(|it| it.header.as_ref())
    {
        header.add(declared);
    }
}

impl Invocation<'_> {
    /// What `allocsize` says.
    pub fn allocated_size(&self) -> Option<u128> {
        let (size, count) = self.header.manner.size_from?;
        let number = |position: usize| {
            self.arguments
                .get(position)?
                .lanes
                .first()
                .filter(|it| it.is_defined())
                .map(|it| it.value)
        };
        Some(number(size)?.saturating_mul(count.map_or(Some(1), number)?))
    }

    /// A letter for its result and each parameter: `p` for a pointer, `i` an integer, `f` a float.
    fn signature(&self, x: &Step) -> String {
        let letter = |layout: &crate::ir::layout::Layout| match layout.leaves[..] {
            [] => 'v',
            [(_, form)] if !form.is_vector && !layout.is_aggregate => match form.class {
                Class::Integer if form.lane.bits >= 8 => 'i',
                Class::Float(_) if x.to.class == form.class || x.to.class == Class::Integer => 'f',
                Class::Pointer { .. } => 'p',
                _ => '?',
            },
            _ => '?',
        };
        std::iter::once(letter(x.result)).chain(self.layouts.iter().map(|it| letter(it))).collect()
    }
}

/// `None` for a routine that has no semantics here, or has another type than it should.
pub fn run(call: &Invocation, x: &mut Step) -> Option<Slot> {
    if !call.is_library && call.header.manner.allocator.is_none() || x.frame.end.is_some() {
        return None;
    }
    let (name, signature, is_second) =
        (call.callee.strip_prefix('@')?, call.signature(x), x.frame.is_second());
    let settle = |it: &Slot| {
        it.lanes.iter().map(|&lane| if is_second { settled(lane) } else { lane }).collect()
    };
    let arguments: Vec<Lanes> = call.arguments.iter().map(settle).collect();
    let inputs =
        arguments.iter().zip(call.layouts).map(|(lanes, layout)| Input::new(lanes, layout.form()));
    let lanes = x.on(inputs.collect(), |x| {
        heap::run(name, &signature, call, x)
            .or_else(|| strings::run(name, &signature, x))
            .or_else(|| nothing_to_write(name, &signature, x))
            .or_else(|| integers(name, &signature, x))
            .or_else(|| mathematics(name, &signature, x))
    })?;
    // LLVM declares them all `noundef`.
    let is_undefined =
        |it: &Slot| it.has_undef || it.lanes.iter().copied().any(crate::ir::poison::is_poison);
    x.frame.forbid(
        !is_second && call.arguments.iter().any(is_undefined),
        &format!("passes an undefined value to `{}`", call.callee),
    );
    let lanes = lanes
        .into_iter()
        .zip(x.result.forms())
        .map(|(lane, form)| form.fit(if is_second { settled(lane) } else { lane }));
    Some(Slot::of(lanes.collect(), false))
}

fn nothing_to_write(name: &str, signature: &str, x: &Step) -> Option<Lanes> {
    let is_empty = x.scalar(1) == Bits::ZERO || x.scalar(2) == Bits::ZERO;
    (name.starts_with("fwrite") && signature == "ipiip" && is_empty).then(|| vec![Bits::ZERO])
}

fn integers(name: &str, signature: &str, x: &Step) -> Option<Lanes> {
    let (width, swaps) = (x.input(0).bits(), !x.frame.is_big_endian());
    let of: &dyn Fn(u128) -> Option<u128> = match name {
        _ if signature != "ii" => return None,
        "abs" | "labs" | "llabs" => {
            &|a| Some(sign_extend(a, width).unsigned_abs()).filter(|it| it >> (width - 1) == 0)
        }
        "ffs" | "ffsl" | "ffsll" => &|a| Some(((a.trailing_zeros() + 1) % 129).into()),
        "fls" | "flsl" | "flsll" => &|a| Some((128 - a.leading_zeros()).into()),
        "isdigit" => &|a| Some((48..58).contains(&a).into()),
        "isascii" => &|a| Some((a < 128).into()),
        "toascii" => &|a| Some(a & 127),
        "htonl" | "htons" | "ntohl" | "ntohs" => {
            &|a| Some(if swaps { Bits::of(a).reversed(8, width).value } else { a })
        }
        _ => return None,
    };
    x.each(|[a]| of(a.value).map_or(Bits::UNDEFINED, Bits::of).tainted_by([a]))
}

/// Those that are an intrinsic by another name. `errno` is not followed.
fn mathematics(name: &str, signature: &str, x: &mut Step) -> Option<Lanes> {
    let name = name.strip_prefix("__").and_then(|it| it.strip_suffix("_finite")).unwrap_or(name);
    let stem = match x.input(0).bits() {
        32 => name.strip_suffix('f')?,
        _ => name,
    };
    let (intrinsic, wanted) = match stem {
        "fmin" => ("minnum", "fff"),
        "fmax" => ("maxnum", "fff"),
        "fminimum_num" => ("minimumnum", "fff"),
        "fmaximum_num" => ("maximumnum", "fff"),
        "ldexp" | "scalbn" | "scalbln" => ("ldexp", "ffi"),
        "fmod" | "pow" | "atan2" | "copysign" => (stem, "fff"),
        "fma" => (stem, "ffff"),
        "lround" | "llround" | "lrint" | "llrint" => (stem, "if"),
        "frexp" | "modf" | "sincos" => return None,
        _ => (stem, "ff"),
    };
    match intrinsic {
        _ if signature != wanted => None,
        "fmod" => x.float_binary(BinaryOp::FRem),
        _ => intrinsics::run(intrinsic, x),
    }
}
