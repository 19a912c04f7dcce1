//! Whether an instruction does anything besides giving its result.

use passlens_base::trace::Rule;
use passlens_ir::{
    Attributes, AttrsId, Call, Constant, Flags, Function, GlobalKind, InstId, Intrinsic, Metadata,
    Module, Op, Ordering, TypeId, Value,
};
use passlens_pass::Refusal;

use super::library;
use super::rules;
use crate::not_understood;

pub enum Verdict {
    /// With a clause that says why.
    Removable(&'static str),
    Kept {
        rule: &'static Rule,
        why: &'static str,
    },
}

const WRITES: Verdict = Verdict::Kept { rule: &rules::WRITES_MEMORY, why: "it may write memory" };
const ORDERS: Verdict = Verdict::Kept {
    rule: &rules::ORDERED_LOAD,
    why: "a volatile or ordered load is an effect in itself",
};
const CONTROLS: Verdict =
    Verdict::Kept { rule: &rules::CONTROL_FLOW, why: "it is part of the control flow" };
const MAY_NOT_RETURN: Verdict =
    Verdict::Kept { rule: &rules::MAY_NOT_RETURN, why: "the call might never return" };
const MAY_UNWIND: Verdict = Verdict::Kept { rule: &rules::MAY_UNWIND, why: "the call may throw" };

/// Operand bundles that do not let a call write memory.
const HARMLESS_BUNDLES: [&str; 6] =
    ["deopt", "funclet", "ptrauth", "kcfi", "convergencectrl", "deactivation-symbol"];

/// What would become of `id` if nothing used it.
pub fn verdict(
    module: &mut Module,
    function: &Function,
    id: InstId,
    is_used: impl Fn(Value) -> bool,
) -> Result<Verdict, Refusal> {
    let verdict = by_what_is_known(module, function, id, is_used)?;
    match (&verdict, module.unknown_in_inst(function, &function[id])) {
        (Verdict::Removable(_), Some(unknown)) => Err(not_understood(&unknown)),
        _ => Ok(verdict),
    }
}

fn by_what_is_known(
    module: &mut Module,
    function: &Function,
    id: InstId,
    is_used: impl Fn(Value) -> bool,
) -> Result<Verdict, Refusal> {
    let inst = &function[id];
    Ok(match &inst.op {
        op if op.is_terminator() || op.is_pad() => CONTROLS,
        Op::Store { .. }
        | Op::Fence(_)
        | Op::CmpXchg { .. }
        | Op::AtomicRmw { .. }
        | Op::VaArg(_)
        | Op::Debug { .. } => WRITES,
        Op::Load { .. } if inst.flags.contains(Flags::VOLATILE) => ORDERS,
        Op::Load { ptr, atomic: Some(atomic), .. }
            if atomic.ordering != Ordering::Unordered && !is_constant_global(module, *ptr) =>
        {
            ORDERS
        }
        Op::Load { .. } => Verdict::Removable("it only reads memory"),
        Op::Call(call) => {
            let foreign =
                module.intrinsic(call).filter(|name| Intrinsic::is_of_another_target(name));
            if let Some(name) = foreign.filter(|_| inst.ty != TypeId::VOID) {
                return Err(Refusal(format!(
                    "the effects of `llvm.{name}` are not known: it is of another target"
                )));
            }
            let callee = callee_attributes(module, call);
            let callee = Callee::new(module, call, callee);
            library::check_precision(&callee, function)?;
            call_verdict(&callee, function, is_used)
        }
        _ => Verdict::Removable("it has no effect"),
    })
}

fn is_constant_global(module: &Module, pointer: Value) -> bool {
    let Some(Constant::Global(id)) = module.as_constant(pointer) else { return false };
    matches!(&module.globals[*id].kind, GlobalKind::Variable(variable) if variable.is_constant)
}

/// An intrinsic has the attributes that LLVM gives it, whatever its declaration says.
fn callee_attributes(module: &mut Module, call: &Call) -> AttrsId {
    let Some(id) = module.callee(call) else { return AttrsId::NONE };
    match module.reserved_name(id).and_then(Intrinsic::find_of_any_era) {
        Some(known) => known.attributes(module),
        None => module.globals[id].attributes,
    }
}

/// Whether a call only computes its result from its arguments.
pub fn is_pure(module: &mut Module, call: &Call) -> bool {
    let attributes = callee_attributes(module, call);
    let callee = Callee::new(module, call, attributes);
    let is_special = ["convergent", "nomerge", "strictfp"].iter().any(|word| callee.has(word))
        || module.unknown_in_call(call).is_some();
    callee.memory().any(|effects| effects == "none")
        && call.bundles.is_empty()
        && !is_special
        && callee.has("willreturn")
        && callee.has("nounwind")
}

/// A call, with the attributes of the call itself and of its callee.
pub struct Callee<'a> {
    pub module: &'a Module,
    pub call: &'a Call,
    sets: [&'a Attributes; 2],
}

impl<'a> Callee<'a> {
    fn new(module: &'a Module, call: &'a Call, callee: AttrsId) -> Self {
        Self { module, call, sets: [call.attributes, callee].map(|set| &module.attributes[set]) }
    }

    pub fn has(&self, word: &str) -> bool {
        self.sets.iter().any(|set| set.has(word))
    }

    pub fn details(&self, word: &'a str) -> impl Iterator<Item = &'a str> {
        self.sets.into_iter().filter_map(move |set| set.details(word))
    }

    /// What each `memory(…)` allows. A bundle may do more than the callee does.
    fn memory(&self) -> impl Iterator<Item = &'a str> {
        let clobbers =
            self.call.bundles.iter().any(|bundle| !HARMLESS_BUNDLES.contains(&&*bundle.tag));
        let count = if clobbers { usize::from(self.sets[0].has("memory")) } else { 2 };
        self.details("memory").take(count)
    }
}

fn call_verdict(callee: &Callee, function: &Function, is_used: impl Fn(Value) -> bool) -> Verdict {
    let intrinsic = callee.module.intrinsic(callee.call).unwrap_or("");
    if intrinsic.starts_with("dbg.") {
        WRITES
    } else if library::allocates(callee, function) {
        Verdict::Removable("an allocation that is never used need not happen")
    } else if let Some(why) = idle_intrinsic(callee, function, intrinsic, is_used) {
        Verdict::Removable(why)
    } else if !callee.has("willreturn") {
        MAY_NOT_RETURN
    } else if let Some(why) = library::does_nothing(callee, function) {
        Verdict::Removable(why)
    } else if callee.memory().all(|effects| effects.contains("write")) {
        WRITES
    } else if !callee.has("nounwind") {
        MAY_UNWIND
    } else {
        Verdict::Removable("the call returns, does not throw and writes no memory")
    }
}

/// The memory whose lifetime a call starts or ends.
pub fn marked_object(module: &Module, call: &Call) -> Option<Value> {
    let is_marker = matches!(module.intrinsic(call)?, "lifetime.start" | "lifetime.end");
    Some(call.args.last().filter(|_| is_marker)?.value)
}

/// Intrinsics that claim an effect only so as to keep their place.
fn idle_intrinsic(
    callee: &Callee,
    function: &Function,
    name: &str,
    is_used: impl Fn(Value) -> bool,
) -> Option<&'static str> {
    let Callee { module, call, .. } = callee;
    if let Some(object) = marked_object(module, call) {
        let is_alloca = matches!(function.op_of(object), Some(Op::Alloca { .. }));
        let is_idle = module.is_undefined(object) || is_alloca && !is_used(object);
        return is_idle.then_some("only lifetime markers touch its memory");
    }
    let is_true = || module.as_number(call.args.first()?.value).filter(|&condition| condition == 1);
    match name {
        "stacksave"
        | "launder.invariant.group"
        | "invariant.group.barrier"
        | "allow.runtime.check"
        | "allow.ubsan.check"
        | "ptrauth.auth"
        | "ptrauth.resign" => Some("it matters only for its result"),
        "assume" if call.bundles.iter().any(|bundle| bundle.tag != "ignore") => None,
        "assume" | "experimental.guard" => {
            is_true().map(|_| "its condition is the constant `true`")
        }
        _ if name.starts_with("experimental.constrained.") => {
            let Value::Metadata(behaviour) = call.args.last()?.value else { return None };
            let is_strict =
                function.metadata[behaviour] == Metadata::Text("fpexcept.strict".into());
            (!is_strict).then_some("its floating-point exceptions may be ignored")
        }
        _ => None,
    }
}
