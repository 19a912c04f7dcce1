//! The intrinsics of no target that work on memory and loops, or only inform the compiler.

use crate::Bits;
use crate::ir::layout::Lanes;
use crate::ir::poison::POISON;
use crate::ir::step::Step;
use crate::world::End;

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let first = x.scalar(0);
    match name {
        "expect"
        | "expect.with.probability"
        | "ssa.copy"
        | "annotation"
        | "ptr.annotation"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "threadlocal.address"
        | "arithmetic.fence"
        | "start.loop.iterations" => return Some(x.input(0).lanes.to_vec()),
        // The compiler may answer as it likes.
        "is.constant" | "objectsize" | "stacksave" | "invariant.start" => {
            return Some(x.result.filled_with(POISON));
        }
        "donothing"
        | "sideeffect"
        | "prefetch"
        | "pseudoprobe"
        | "fake.use"
        | "var.annotation"
        | "invariant.end"
        | "stackrestore"
        | "experimental.noalias.scope.decl"
        | "dbg.value"
        | "dbg.declare"
        | "dbg.label"
        | "dbg.assign" => {}
        "assume" => {
            let holds = x.frame.world.decide(first);
            x.frame.forbid(!holds && first.is_defined(), "assumes what is not so");
        }
        "trap" | "debugtrap" | "ubsantrap" => x.frame.stop(End::Trapped),
        "lifetime.start" | "lifetime.end" => x.frame.forget(first),
        "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => block(name, x),
        _ => return hardware_loop(name, x),
    }
    Some(vec![])
}

fn block(name: &str, x: &mut Step) {
    let size = x.frame.world.address(x.scalar(2));
    if size == 0 {
        return;
    }
    let to = x.frame.reach(x.scalar(0), size, 1, true);
    if name.starts_with("memset") {
        return x.frame.fill(to, size, x.scalar(1));
    }
    let from = x.frame.reach(x.scalar(1), size, 1, false);
    let overlaps = (1..size).contains(&to.abs_diff(from));
    x.frame.forbid(overlaps && name != "memmove", "copies between blocks that overlap");
    x.frame.copy(to, from, size);
}

fn hardware_loop(name: &str, x: &mut Step) -> Option<Lanes> {
    let (first, width) = (x.scalar(0), x.input(0).bits());
    let is_left = |count: Bits| (!count.low(width).is_zero()).low(1);
    Some(match name {
        "set.loop.iterations" | "test.set.loop.iterations" => {
            x.frame.loop_counter = first;
            vec![is_left(first)]
        }
        "test.start.loop.iterations" => vec![first, is_left(first)],
        "loop.decrement" => {
            x.frame.loop_counter = x.frame.loop_counter - first;
            vec![is_left(x.frame.loop_counter)]
        }
        "loop.decrement.reg" => vec![first - x.scalar(1)],
        _ => return None,
    })
}
