//! `interleaved-access` for ARM: turns a wide access and its shuffles into a `vldN` or `vstN`.
//!
//! The vectoriser reads an array of structures with one wide load, and picks out each field with a
//! strided shuffle. NEON and MVE can separate the fields as they load, and interleave them as they
//! store.
//!
//! ```text
//! before                                   after
//! %w = load <8 x i32>, ptr %p              %f = call @llvm.arm.neon.vld2(%p, 4)
//! %x = shufflevector %w, <0, 2, 4, 6>      %x = extractvalue %f, 0
//! %y = shufflevector %w, <1, 3, 5, 7>      %y = extractvalue %f, 1
//! ```
//!
//! For each load or store of a vector:
//!
//! 1. Recognise the shuffles and their stride (`loads`, `stores`).
//! 2. For a load, let extracts and arithmetic read the shuffles instead (`users`).
//! 3. Ask whether the processor has such an instruction, and how many it takes (`legality`).
//! 4. Write the calls (`lowering`). What they replace is removed at the end (`editor`).

mod editor;
mod legality;
mod loads;
mod lowering;
mod rules;
mod stores;
mod users;

use passlens_base::trace::Reason;
use passlens_ir::{Flags, Function, InstId, Module, Op, Type, TypeId, Value};
use passlens_pass::{IrContext, Refusal};
use passlens_pass::{Pass, Run};

use editor::Editor;
use legality::Unit;

/// Strides up to this are recognised, if only to say that they are too wide.
const WIDEST_STRIDE: u32 = 8;
const ENABLE: &str = "lower-interleaved-accesses";
const MVE_FACTOR: &str = "mve-max-interleave-factor";
pub const PASSES: &[Pass] = &[Pass {
    id: "interleaved-access",
    title: "Interleaved Access Pass",
    target: Some(crate::arm::TARGET),
    options: &[ENABLE, MVE_FACTOR],
    skips_optnone: true,
    rules: &[rules::ALL],
    run: Run::Ir(run),
}];

/// `Ok(())` is an access that is lowered, or that has nothing to do with interleaving.
type Decision = Result<(), Box<Reason>>;

/// The pass rebuilds accesses, shuffles and arithmetic on vectors, flags and all.
fn unknown_on_vectors(module: &Module, function: &Function) -> Option<String> {
    let is_vector = |ty| module.types.as_vector(ty).is_some();
    function.insts().map(|id| &function[id]).find_map(|inst| {
        let unknown = module.unknown_in_operation(function, inst)?;
        let takes_vector =
            inst.op.operands().iter().any(|&it| is_vector(module.type_of(function, it)));
        (takes_vector || is_vector(inst.ty)).then_some(unknown)
    })
}

fn run(
    module: &mut Module,
    function: &mut Function,
    context: &mut IrContext,
) -> Result<(), Refusal> {
    let Some(subtarget) =
        context.subtarget.filter(|subtarget| subtarget.target() == crate::arm::TARGET)
    else {
        return Err(Refusal::new("the pass needs an ARM or Thumb triple"));
    };
    if !context.options.switch(ENABLE, true) {
        let message = format!("`-{ENABLE}=false` switches the pass off.");
        context.reason(Reason::declined(&rules::SWITCHED_OFF, message));
        return Ok(());
    }
    let unit = Unit::of(subtarget, context.options.number(MVE_FACTOR, 2)?);
    let accesses: Vec<_> =
        function.insts().filter_map(|id| Access::of(module, function, id)).collect();
    if accesses.is_empty() {
        return Ok(());
    }
    if let Some(unknown) = unknown_on_vectors(module, function) {
        return Err(passlens_passes::not_understood(&unknown));
    }
    let mut editor = Editor::new(module, function, unit);
    for access in accesses {
        let lower = if editor.function[access.id].ty == TypeId::VOID {
            stores::lower
        } else {
            loads::lower
        };
        if let Err(reason) = lower(&mut editor, access) {
            editor.reasons.push(reason.about([access.id]));
        }
    }
    editor.finish().into_iter().for_each(|reason| context.reason(reason));
    Ok(())
}

/// A load or a store of a vector of fixed length.
#[derive(Clone, Copy)]
struct Access {
    id: InstId,
    manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Plain,
    /// Volatile or atomic.
    Ordered,
    Masked,
}

impl Access {
    fn of(module: &Module, function: &Function, id: InstId) -> Option<Self> {
        let inst = &function[id];
        let manner = match &inst.op {
            Op::Load { atomic, .. } | Op::Store { atomic, .. } => {
                let is_plain = atomic.is_none() && !inst.flags.contains(Flags::VOLATILE);
                if is_plain { Manner::Plain } else { Manner::Ordered }
            }
            Op::Call(call) => match module.intrinsic(call)? {
                "masked.load" | "masked.store" | "vp.load" | "vp.store" => Manner::Masked,
                _ => return None,
            },
            _ => return None,
        };
        let data = if inst.ty == TypeId::VOID { inst.op.operands()[0] } else { Value::Inst(id) };
        let is_vector = matches!(
            module.types[module.type_of(function, data)],
            Type::Vector { scalable: false, .. }
        );
        is_vector.then_some(Self { id, manner })
    }

    fn must_not_be(self, manner: Manner) -> Decision {
        match manner {
            _ if self.manner != manner => Ok(()),
            Manner::Masked => Err(Reason::declined(
                &rules::MASKED,
                "The access is masked, and `vldN` and `vstN` take no mask.",
            )
            .into()),
            _ => Err(Reason::declined(
                &rules::ORDERED,
                "The access is volatile or atomic, so it must stay as it is.",
            )
            .into()),
        }
    }
}
