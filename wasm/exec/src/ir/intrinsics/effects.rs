//! The intrinsics of no target that work on memory and loops, or only inform the compiler.

use crate::Bits;
use crate::ir::attributes::{READ, WRITE};
use crate::ir::calls::{Access, AccessKind};
use crate::ir::frame::{Blame, Role};
use crate::ir::layout::{Form, Lanes};
use crate::ir::memory::{Base, Kind, Life, encode};
use crate::ir::poison::{is_open, is_poison};
use crate::ir::step::Step;
use crate::world::End;

/// Whether its semantics take the second side's `undef` as it is.
pub fn is_aware_of_undef(name: &str) -> bool {
    ["mem", "masked.", "assume"].iter().any(|start| name.starts_with(start))
}

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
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
        // The compiler may answer as it likes, and may always say that it does not know.
        "is.constant"
        | "objectsize"
        | "stacksave"
        | "allow.runtime.check"
        | "allow.ubsan.check"
        | "experimental.widenable.condition" => {
            let is_set = name == "objectsize" && !x.flag(1) || name.starts_with(['a', 'e']);
            let value = if is_set { u128::MAX } else { 0 };
            return Some(vec![x.opened_if(true, Bits::of(value).low(x.bits()))]);
        }
        "stackguard" => {
            let guard = x.frame.global(&"__stack_chk_guard".into(), x.to);
            let at = x.frame.access((guard, x.to), (x.result.size, 1), READ);
            return Some(vec![x.frame.load(at, x.bits())]);
        }
        "stackprotector" => {
            let (slot, width) = (x.input(1), x.input(0).bits());
            let at = x.frame.access((slot.at(0), slot.form), ((width / 8).into(), 1), WRITE);
            x.frame.store(at, width, x.scalar(0));
        }
        "eh.typeid.for" => return Some(vec![(x.scalar(0) >> 18).low(16) + Bits::of(1)]),
        "invariant.start" => {
            x.frame
                .distrust(|| "passlens does not check what `llvm.invariant.start` promises".into());
            return Some(x.result.opened());
        }
        "donothing"
        | "prefetch"
        | "pseudoprobe"
        | "fake.use"
        | "var.annotation"
        | "invariant.end"
        | "stackrestore"
        | "dbg.value"
        | "dbg.declare"
        | "dbg.label"
        | "dbg.assign"
        | "codeview.annotation" => {}
        // LLVM's vectorisers drop it.
        "sideeffect" if x.frame.setting.is_strict => x.frame.note_access(Access::side_effect()),
        "sideeffect" => {}
        "experimental.noalias.scope.decl" => x.frame.log.epoch += 1,
        "assume" => {
            let holds = x.frame.decide(x.scalar(0), x.input(0).has_undef);
            if !holds {
                x.frame.fail(Blame::Input, "assumes what is not so");
            }
        }
        "trap" | "ubsantrap" => x.frame.stop(End::Trapped),
        "debugtrap" if x.frame.is_flat() => x.frame.stop(End::Trapped),
        "lifetime.start" | "lifetime.end" => mark_lifetime(x, name == "lifetime.start"),
        "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
            if x.flag(3) {
                x.flags |= passlens_ir::Flags::VOLATILE;
            }
            move_block(name, x);
        }
        "memcpy.element.unordered.atomic"
        | "memmove.element.unordered.atomic"
        | "memset.element.unordered.atomic" => move_block(name, x),
        "va_start" | "va_copy" | "va_end" => return x.manage_varargs(name),
        _ => return hardware_loop(name, x),
    }
    Some(vec![])
}

fn mark_lifetime(x: &mut Step, starts: bool) {
    let (pointer, form) =
        x.inputs.last().map_or((Bits::UNDEFINED, Form::NOTHING), |it| (it.at(0), it.form));
    let Some(id) = pointer.is_defined().then(|| x.frame.resolve(pointer, form.lane.bits)).flatten()
    else {
        return;
    };
    let object = x.frame.object(id);
    if object.kind == Kind::Stack && object.offset_of(pointer.value as u64) == 0 {
        if object.life != Life::Over {
            object.life = if starts { Life::Alive } else { Life::Dormant };
        }
        x.frame.reset(id, Base::Undef);
    } else if object.kind != Kind::Constant && x.frame.role == Role::First {
        // Older releases let it make any memory undefined.
        x.frame.reset(id, Base::Poison);
    }
}

/// `memcpy`, `memmove` or `memset`, by how the name starts.
pub fn move_block(name: &str, x: &mut Step) {
    let size = u64::try_from(x.frame.known(x.scalar(2), "a size")).unwrap_or(u64::MAX);
    if size == 0 {
        return;
    }
    let pointer = |x: &Step, input| (x.scalar(input), x.input(input).form);
    let to = x.frame.access(pointer(x, 0), (size, 1), WRITE);
    if name.starts_with("memset") {
        let value = x.scalar(1);
        let is_undef = x.input(1).has_undef && is_open(value);
        let value = if is_poison(value) { value } else { value.low(8) };
        x.frame.fill(to, size, encode(value, Form::integer(8), 8, [is_undef, false])[0]);
    } else {
        let from = x.frame.access(pointer(x, 1), (size, 1), READ);
        let overlaps =
            to.object == from.object && (1..size).contains(&to.offset.abs_diff(from.offset));
        if overlaps && name.starts_with("memcpy") {
            x.frame.fail(Blame::Input, "copies between blocks that overlap");
        }
        x.frame.copy(to, from, size);
    }
    x.announce(AccessKind::Block, (0, to, size), None);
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
