//! The orderings and the types of atomic operations.

use super::{Checked, Site, require};
use crate::Ordering::{AcqRel, Acquire, Monotonic, Release, Unordered};
use crate::{AtomicOp, Op, Type, TypeId};

pub fn check(site: Site) -> Checked {
    let lane = |ty| &site.types[site.types.scalar(ty)];
    let is_plain = |ty| matches!(lane(ty), Type::Int(_) | Type::Float(_) | Type::Ptr { .. });
    let access = |ty, align: Option<u64>| {
        require(align.is_some(), "an atomic load or store must state its alignment")?;
        require(is_plain(ty), "an atomic access needs integers, floats or pointers")?;
        size(site, ty)
    };
    match &site.inst.op {
        Op::Load { atomic: Some(atomic), align, .. } => {
            require(!matches!(atomic.ordering, Release | AcqRel), "a load cannot release")?;
            access(site.inst.ty, *align)
        }
        Op::Store { atomic: Some(atomic), align, value, .. } => {
            require(!matches!(atomic.ordering, Acquire | AcqRel), "a store cannot acquire")?;
            access(site.ty(*value), *align)
        }
        Op::Fence(atomic) => require(
            !matches!(atomic.ordering, Unordered | Monotonic),
            "a fence must acquire or release",
        ),
        Op::CmpXchg { new, atomic, failure, .. } => {
            let ty = site.ty(*new);
            require(![atomic.ordering, *failure].contains(&Unordered), "it cannot be `unordered`")?;
            require(!matches!(failure, Release | AcqRel), "a `cmpxchg` that fails cannot release")?;
            let fits = matches!(site.types[ty], Type::Int(_) | Type::Ptr { .. });
            require(fits, "the operands must be integers or pointers").and(size(site, ty))
        }
        Op::AtomicRmw { op, value, atomic, .. } => {
            let ty = site.ty(*value);
            require(atomic.ordering != Unordered, "it cannot be `unordered`")?;
            let fits = match op {
                AtomicOp::Xchg => is_plain(ty) && site.types.shape(ty).is_none(),
                _ if op.keyword().starts_with('f') => matches!(lane(ty), Type::Float(_)),
                _ => matches!(site.types[ty], Type::Int(_)),
            };
            require(fits, "the operation does not take a value of this type").and(size(site, ty))
        }
        _ => Ok(()),
    }
}

fn size(site: Site, ty: TypeId) -> Checked {
    let fits = site.module.bits_of(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
    require(fits, "the size of an atomic access must be a power of two of bytes")
}
