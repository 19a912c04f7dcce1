//! Calls of intrinsics: the signature, the immediate arguments, and the rules of common ones.

use super::attributes::numbers;
use super::{Checked, Site, is_listed, require, unknown_intrinsic};
use crate::{Call, Constant, GlobalKind, Intrinsic, Op, Type, Value};

const MAY_BE_INVOKED: &str = "donothing seh.try.begin seh.try.end seh.scope.begin seh.scope.end \
    coro.resume coro.destroy coro.await.suspend.void coro.await.suspend.bool \
    coro.await.suspend.handle experimental.patchpoint experimental.patchpoint.void \
    experimental.gc.statepoint";

pub fn check(site: Site) -> Checked {
    let (module, Some(call)) = (site.module, site.inst.op.as_call()) else { return Ok(()) };
    let Some(callee) = module.callee(call).filter(|&id| unknown_intrinsic(module, id).is_none())
    else {
        return Ok(());
    };
    let Some(intrinsic) = module.reserved_name(callee).and_then(Intrinsic::find) else {
        return Ok(());
    };
    let declared = &module.globals[callee];
    require(declared.ty == call.signature, "an intrinsic must be called with its declared type")?;
    require(intrinsic.fits(site.types, declared.ty), "the intrinsic does not have these types")?;
    require(
        !matches!(site.inst.op, Op::Invoke { .. }) || is_listed(MAY_BE_INVOKED, intrinsic.name),
        "this intrinsic cannot be invoked",
    )?;
    for (argument, attributes) in call.args.iter().zip(intrinsic.parameter_attributes()) {
        if attributes.contains("immarg") {
            immediate(site, argument.value, attributes)?;
        } else {
            let own = &module.attributes[argument.attributes];
            require(!own.has("immarg"), "this argument of the intrinsic is no `immarg`")?;
        }
    }
    own_rules(site, call, intrinsic.name)
}

fn immediate(site: Site, value: Value, attributes: &str) -> Checked {
    use Constant::{Float, Int, Written};
    let is_number = matches!(site.module.as_constant(value), Some(Int(_) | Float(_) | Written(_)));
    require(is_number, "an `immarg` argument must be a constant number")?;
    let range = attributes.split_once("range(").map(|(_, range)| numbers(range));
    match (range.as_deref(), site.module.as_signed(value)) {
        (Some(&[low, high]), Some(number)) if low < high => {
            require((low..high).contains(&number), "an `immarg` argument is out of its range")
        }
        _ => Ok(()),
    }
}

/// The call has the intrinsic's signature.
fn own_rules(site: Site, call: &Call, name: &str) -> Checked {
    let (module, types, result, args) = (site.module, site.types, site.inst.ty, call.values());
    let below = |at: usize, end: u128| {
        let fits = module.as_number(args[at]).is_some_and(|number| number < end);
        require(fits, "a constant argument is out of its range")
    };
    let bits = types.scalar_bits(result).unwrap_or(0);
    let lane = |at: usize| &types[types.scalar(site.ty(args[at]))];
    let keeps_lanes = || {
        let same = types.shape(result) == types.shape(site.ty(args[0]));
        require(same, "the result must have as many lanes as the operands")
    };
    let has_element_type = |at: usize| {
        let has = module.attributes[call.args[at].attributes].has("elementtype");
        require(has, "the pointer needs `elementtype`")
    };
    match name {
        "bswap" => require(bits.is_multiple_of(16), "`bswap` needs an even number of bytes"),
        "prefetch" => below(1, 2).and(below(2, 4)).and(below(3, 2)),
        "va_start" => {
            let caller = types.as_function(module.globals[site.function.global].ty);
            require(caller.is_some_and(|(.., variadic)| variadic), "the function has no `...`")
        }
        "is.fpclass" => below(1, 0x400),
        "smul.fix" | "smul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" => below(2, bits.into()),
        "umul.fix" | "umul.fix.sat" | "udiv.fix" | "udiv.fix.sat" => below(2, u128::from(bits) + 1),
        "scmp" | "ucmp" => require(bits >= 2, "the result needs two bits").and(keeps_lanes()),
        "lrint" | "llrint" | "lround" | "llround" => keeps_lanes(),
        "arm.ldrex" | "arm.ldaex" => has_element_type(0),
        "arm.strex" | "arm.stlex" => has_element_type(1),
        "get.active.lane.mask" => require(
            bits == 1 && types.shape(result).is_some(),
            "the result must be a vector of `i1`",
        ),
        "stepvector" => require(
            bits >= 8 && matches!(types[types.scalar(result)], Type::Int(_)),
            "the lanes must be integers of at least 8 bits",
        ),
        "lifetime.start" | "lifetime.end" => require(
            matches!(site.function.op_of(args[0]), Some(Op::Alloca { .. }))
                || module.as_constant(args[0]) == Some(&Constant::Poison),
            "a lifetime marker must name an `alloca`",
        ),
        "threadlocal.address" => {
            let is_local = matches!(module.as_constant(args[0]), Some(&Constant::Global(id))
                if !matches!(module.globals[id].kind, GlobalKind::Function(_))
                    && module.globals[id].qualifiers.iter().any(|it| it.starts_with("thread_local")));
            require(is_local, "the argument must be a thread-local global")
        }
        _ if name.starts_with("vector.reduce.") => require(
            matches!(lane(args.len() - 1), Type::Float(_)) == name.starts_with("vector.reduce.f")
                && !matches!(lane(args.len() - 1), Type::Ptr { .. }),
            "the reduction does not take lanes of this type",
        ),
        _ => Ok(()),
    }
}
