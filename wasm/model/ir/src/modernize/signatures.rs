//! The intrinsics that have changed their names or parameters, and that LLVM 22 still converts.

use crate::intrinsics::without_types;
use crate::{Intrinsic, TypeId};

const RENAMED: &[(&str, &str)] = &[
    ("arm.rbit", "bitreverse"),
    ("arm.thread.pointer", "thread.pointer"),
    ("aarch64.thread.pointer", "thread.pointer"),
    ("arm.neon.vclz", "ctlz"),
    ("arm.neon.vcnt", "ctpop"),
    ("arm.neon.vqadds", "sadd.sat"),
    ("arm.neon.vqaddu", "uadd.sat"),
    ("arm.neon.vqsubs", "ssub.sat"),
    ("arm.neon.vqsubu", "usub.sat"),
    ("arm.neon.vrinta", "round"),
    ("arm.neon.vrintm", "floor"),
    ("arm.neon.vrintn", "roundeven"),
    ("arm.neon.vrintp", "ceil"),
    ("arm.neon.vrintx", "rint"),
    ("arm.neon.vrintz", "trunc"),
    ("arm.mve.vrintn", "roundeven"),
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
    ("experimental.stepvector", "stepvector"),
    ("experimental.vector.reduce.v2.fadd", "vector.reduce.fadd"),
    ("experimental.vector.reduce.v2.fmul", "vector.reduce.fmul"),
];

/// How a call's arguments change.
#[derive(Clone, Copy)]
pub enum Change {
    None,
    /// Arguments that are all zero bits follow, up to this count.
    Extend {
        to: usize,
        ty: TypeId,
    },
    Drop(usize),
    /// An argument becomes the `align` attribute of some pointers, numbered as they are afterwards.
    Alignment {
        from: usize,
        pointers: &'static [usize],
    },
}

/// What an intrinsic of this name and number of parameters is today.
pub fn current(name: &str, params: usize) -> Option<(Intrinsic, Change)> {
    let base = without_types(name);
    let renamed = RENAMED.iter().find(|(old, _)| *old == base).map(|(_, new)| *new);
    let graduated =
        || base.strip_prefix("experimental.").filter(|rest| rest.starts_with("vector."));
    let intrinsic = match renamed {
        Some(new) => Intrinsic::find(new)?,
        None => Intrinsic::find(name).or_else(|| Intrinsic::find(graduated()?))?,
    };
    let alignment = |from, pointers| Change::Alignment { from, pointers };
    let change = match (intrinsic.name, params) {
        ("ctlz" | "cttz", 1) => Change::Extend { to: 2, ty: TypeId::I1 },
        ("objectsize", 2 | 3) => Change::Extend { to: 4, ty: TypeId::I1 },
        ("var.annotation" | "ptr.annotation", 4) => Change::Extend { to: 5, ty: TypeId::PTR },
        ("lifetime.start" | "lifetime.end", 2) => Change::Drop(0),
        ("memcpy" | "memmove", 5) => alignment(3, &[0, 1]),
        ("memset", 5) => alignment(3, &[0]),
        ("masked.load" | "masked.gather", 4) => alignment(1, &[0]),
        ("masked.store" | "masked.scatter", 4) => alignment(2, &[1]),
        _ => Change::None,
    };
    Some((intrinsic, change))
}

impl Change {
    /// Whether LLVM makes a new call, which has none of the old one's attributes.
    pub fn rebuilds_call(self) -> bool {
        !matches!(self, Self::None | Self::Alignment { from: 3, .. })
    }

    /// Applies the change to a list with one item for each parameter.
    pub fn apply<T>(self, items: &mut Vec<T>, mut new_item: impl FnMut(TypeId) -> T) {
        match self {
            Self::None => {}
            Self::Extend { to, ty } => items.resize_with(to, || new_item(ty)),
            Self::Drop(at) | Self::Alignment { from: at, .. } => _ = items.remove(at),
        }
    }
}
