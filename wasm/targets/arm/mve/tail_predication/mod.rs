//! `mve-tail-predication`: turns the vectoriser's lane mask into a `vctp`.
//!
//! The mask compares each lane's index with the number of elements. A `vctp` takes the number of
//! elements that are left, which is the form that `arm-low-overhead-loops` can hand to the
//! hardware. The two agree as long as that number never falls below zero, so the pass has to prove
//! that the loop ends with the last element.
//!
//! ```text
//! before                                        after
//! %i = phi [ 0, %ph ], [ %i.next, %loop ]       %left = phi [ %n, %ph ], [ %rest, %loop ]
//! %m = call @llvm.get.active.lane.mask(%i, %n)  %m = call @llvm.arm.mve.vctp32(%left)
//! %i.next = add %i, 4                           %rest = sub %left, 4
//! ```
//!
//! 1. Find the loops that have a mask, and check each against the rules (`checks`). That may hoist
//!    the element count (`hoist`). A count that does not match is explained (`mismatch`).
//! 2. Work out how to compute the first number of elements (`expand`), from what the function has
//!    already where that is safe (`reuse`).
//! 3. Make the changes (`edits`), and remove what is dead afterwards (`sweep`).

mod checks;
mod edits;
mod expand;
mod hoist;
mod mismatch;
mod reuse;
pub mod rules;
mod sweep;
mod verdict;

use passlens_analysis::evolution::{MOST_LEVELS, MOST_PARTS};
use passlens_analysis::{Evolution, Expr, IrLoops, LoopId};
use passlens_base::trace::Reason;
use passlens_ir::{Function, InstId, Module, Printer, TypeId, Value};
use passlens_pass::{IrContext, Options, Refusal};
use rustc_hash::{FxHashMap, FxHashSet};

use edits::{Edit, Edits};
use verdict::Checklist;

pub const MODE: &str = "tail-predication";

/// The modes with `no-reductions` differ only for the vectoriser.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Disabled,
    Enabled,
    Forced,
}

impl Mode {
    fn of(options: Options) -> Result<Self, Refusal> {
        match options.value(MODE).unwrap_or("enabled") {
            "disabled" => Ok(Self::Disabled),
            "enabled" | "enabled-no-reductions" => Ok(Self::Enabled),
            "force-enabled" | "force-enabled-no-reductions" => Ok(Self::Forced),
            other => Err(Refusal(format!("`-{MODE}` has no mode `{other}`"))),
        }
    }
}

/// A call of `llvm.get.active.lane.mask`.
#[derive(Clone, Copy)]
struct Mask {
    id: InstId,
    /// That of the first lane.
    index: Value,
    elements: Value,
    lanes: u32,
}

impl Mask {
    fn of(module: &Module, function: &Function, id: InstId) -> Option<Self> {
        let call = function[id].op.as_call()?;
        let [index, elements] = call.values()[..] else { return None };
        let (lanes, _) = module.types.as_vector(function[id].ty)?;
        (module.intrinsic(call)? == "get.active.lane.mask").then_some(Self {
            id,
            index,
            elements,
            lanes,
        })
    }
}

/// Decides on all loops while the function is still as it was given.
struct Planner<'a> {
    module: &'a Module,
    function: &'a Function,
    loops: &'a IrLoops,
    evolution: Evolution<'a>,
    printer: Printer<'a>,
    mode: Mode,
    has_mve: bool,
    edits: Edits,
    /// What is said of the present loop besides its verdict.
    notes: Vec<Reason>,
}

pub fn run(
    module: &mut Module,
    function: &mut Function,
    context: &mut IrContext,
) -> Result<(), Refusal> {
    let Some(subtarget) = context.subtarget.filter(|it| it.target() == crate::arm::TARGET) else {
        return Err(Refusal::new("the pass needs an ARM or Thumb triple"));
    };
    let mode = Mode::of(context.options)?;
    if !function.insts().any(|id| Mask::of(module, function, id).is_some()) {
        return Ok(());
    }
    let loops = IrLoops::new(function);
    let mut planner = Planner {
        module,
        function,
        loops: &loops,
        evolution: Evolution::new(module, function, &loops),
        printer: Printer::new(module, function),
        mode,
        has_mve: subtarget.has("mve") && subtarget.has("v8.1m.main"),
        edits: Edits::default(),
        notes: vec![],
    };
    let (converted, reasons) = planner.plan_all()?;
    let edits = planner.edits;
    reasons.into_iter().for_each(|reason| context.reason(reason));
    edits.apply(module, function, &loops);
    sweep::remove_dead(module, function, &loops, &converted)
}

/// A loop in which every mask has been replaced.
struct Converted {
    id: LoopId,
    masks: Vec<InstId>,
}

impl Planner<'_> {
    /// The reasons are in the order of the text.
    fn plan_all(&mut self) -> Result<(Vec<Converted>, Vec<Reason>), Refusal> {
        let mut masks_of = self.masks_by_loop();
        let (mut converted, mut reasons, mut gone) = (vec![], vec![], FxHashSet::default());
        for id in in_llvms_order(self.loops) {
            let mut masks = masks_of.remove(&id).unwrap_or_default();
            masks.retain(|mask| !gone.contains(&mask.id));
            let is_own = |mask: &Mask| self.loop_of(mask.id) == Some(id);
            // LLVM also tries an outer hardware loop on the masks that an inner loop has kept.
            if masks.is_empty() || !masks.iter().any(is_own) && self.find_setup(id).is_none() {
                continue;
            }
            let (checklist, mask) = self.plan_loop(id, &masks)?;
            if checklist.has_passed() {
                gone.extend(masks.iter().map(|mask| mask.id));
                converted.push(Converted { id, masks: masks.iter().map(|mask| mask.id).collect() });
            }
            let verdict = self.verdict(id, mask, checklist);
            let all = [verdict].into_iter().chain(self.notes.drain(..));
            reasons.extend(all.map(|reason| (self.loops.header(id), reason)));
        }
        reasons.sort_by_key(|(header, _)| *header);
        Ok((converted, reasons.into_iter().map(|(_, reason)| reason).collect()))
    }

    /// A loop has those of its inner loops too.
    fn masks_by_loop(&self) -> FxHashMap<LoopId, Vec<Mask>> {
        let mut masks: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let blocks = self.loops.reverse_post_order().into_iter();
        let insts = blocks.flat_map(|block| self.function.insts_of(block));
        for mask in insts.filter_map(|id| Mask::of(self.module, self.function, id)) {
            for id in std::iter::successors(self.loop_of(mask.id), |&id| self.loops.parent(id)) {
                masks.entry(id).or_default().push(mask);
            }
        }
        masks
    }

    /// Gives the checklist of the last mask that was looked at. As in LLVM, the masks before one
    /// that fails are replaced all the same.
    fn plan_loop(&mut self, id: LoopId, masks: &[Mask]) -> Result<(Checklist, Mask), Refusal> {
        let mut of_loop = Checklist::default();
        let Some(setup) = self.check_loop(id, &mut of_loop) else { return Ok((of_loop, masks[0])) };
        let mut checklist = of_loop.clone();
        for &mask in masks {
            self.require_understood(mask)?;
            checklist = of_loop.clone();
            let first = self.check_mask(id, setup, mask, &mut checklist);
            if self.evolution.has_met_limit() && first.is_none() {
                return Err(Refusal(format!(
                    "the counts of the loop {} are too large to compare: the limit is \
                     {MOST_PARTS} parts in {MOST_LEVELS} levels",
                    self.loop_name(id)
                )));
            }
            let Some(first) = first else { return Ok((checklist, mask)) };
            let latch = self.loops.latch(id).ok_or_else(|| {
                Refusal(format!("the loop {} has several ways back", self.loop_name(id)))
            })?;
            let first = self.expand_before(first, setup.preheader, mask.id)?;
            self.edits.push(Edit::Convert { mask, id, first, ends: [setup.preheader, latch] });
        }
        Ok((checklist, masks[0]))
    }

    fn require_understood(&mut self, mask: Mask) -> Result<(), Refusal> {
        if let Some(unknown) = self.module.unknown_in_inst(self.function, &self.function[mask.id]) {
            return Err(passlens_passes::not_understood(&unknown));
        }
        if self.module.type_of(self.function, mask.elements) != TypeId::I32 {
            let name = self.name(mask.id);
            return Err(Refusal(format!(
                "the mask {name} does not count in `i32`, as a `vctp` must"
            )));
        }
        Ok(())
    }

    fn loop_of(&self, inst: InstId) -> Option<LoopId> {
        self.loops.innermost(self.function.block_of(inst)?)
    }

    fn name(&mut self, value: impl Into<Value>) -> String {
        format!("`{}`", self.printer.value_text(value.into()))
    }

    fn loop_name(&mut self, id: LoopId) -> String {
        format!("`{}`", self.printer.block_text(self.loops.header(id)))
    }

    fn quote(&mut self, expr: Expr) -> String {
        format!("`{}`", self.evolution.brief(expr, &mut self.printer))
    }
}

/// That of `LPPassManager`: the last outermost loop first, and each loop after those in it.
fn in_llvms_order(loops: &IrLoops) -> Vec<LoopId> {
    let outermost = loops.iter().rev().filter(|&id| loops.parent(id).is_none());
    let (mut stack, mut order): (Vec<_>, _) = (outermost.collect(), vec![]);
    while let Some(id) = stack.pop() {
        order.push(id);
        stack.extend(loops.children(id));
    }
    order.reverse();
    order
}
