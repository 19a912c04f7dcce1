//! The rules, each a function that gives what holds, or why it does not.

use passlens_analysis::{Expr, Kind, KnownBits, LoopId, Wrap};
use passlens_base::trace::Reason;
use passlens_ir::{BlockId, InstId, Value};

use super::verdict::{Checklist, Failure};
use super::{MODE, Mask, Mode, Planner, rules};

type Checked<T = ()> = Result<T, Failure>;

/// What `hardware-loops` has put before a loop.
#[derive(Clone, Copy)]
pub struct Setup {
    pub preheader: BlockId,
    pub id: InstId,
    rounds: Value,
}

/// How the mask's index moves.
#[derive(Clone, Copy)]
struct Induction {
    start: Expr,
    step: Expr,
}

impl Planner<'_> {
    /// The rules that do not depend on the mask.
    pub(super) fn check_loop(&mut self, id: LoopId, list: &mut Checklist) -> Option<Setup> {
        list.record(&rules::ENABLED, self.is_enabled());
        list.record(&rules::HAS_MVE, self.processor_has_mve());
        list.record(&rules::PREHEADER, self.has_preheader(id))?;
        list.record(&rules::HARDWARE_LOOP, self.is_hardware_loop(id)).filter(|_| list.has_passed())
    }

    /// If all rules hold, gives the number of elements that are left when the loop starts.
    pub(super) fn check_mask(
        &mut self,
        id: LoopId,
        setup: Setup,
        mask: Mask,
        list: &mut Checklist,
    ) -> Option<Expr> {
        let elements =
            list.record(&rules::INVARIANT_COUNT, self.count_is_invariant(id, setup, mask));
        self.evolution.of(setup.rounds);
        list.record(&rules::WIDTH, self.width_has_a_vctp(mask))?;
        let Induction { start, step } =
            list.record(&rules::INDUCTION, self.index_is_induction(id, mask))?;
        list.record(&rules::STEP, self.steps_by_width(mask, step));
        let skipped = list.record(&rules::START_MULTIPLE, self.starts_at_multiple(mask, start));
        let elements = elements?;
        if let Some(count) = self.module.as_number(mask.elements) {
            list.record(&rules::CONSTANT_COUNTS, self.constant_counts_agree(setup, mask, count));
        } else {
            match self.rounds_match_elements(id, setup, mask, [start, elements]) {
                Err(failure) if self.mode == Mode::Forced => self.warn_of_force(list, failure),
                outcome => _ = list.record(&rules::TRIP_COUNT, outcome),
            }
        }
        let skipped = skipped.filter(|_| list.has_passed())?;
        self.warn_of_ignored_start(mask, start, skipped);
        self.evolution.minus(elements, skipped)
    }

    fn is_enabled(&self) -> Checked {
        if self.mode == Mode::Disabled {
            return Err(Failure::new(format!("`-{MODE}=disabled` switches the pass off")));
        }
        Ok(())
    }

    fn processor_has_mve(&self) -> Checked {
        self.has_mve.then_some(()).ok_or_else(|| Failure::new("the processor has no MVE"))
    }

    fn has_preheader(&mut self, id: LoopId) -> Checked<BlockId> {
        self.loops.preheader(id).ok_or_else(|| match self.loops.predecessor(id) {
            Some(block) => {
                let name = self.printer.block_text(block);
                Failure::new(format!("`{name}`, the block before it, also branches elsewhere"))
                    .about(self.function.terminator(block))
            }
            None => Failure::new("several blocks lead into it"),
        })
    }

    fn is_hardware_loop(&self, id: LoopId) -> Checked<Setup> {
        let cause = "it is no hardware loop: no `llvm.start.loop.iterations` stands before it";
        self.find_setup(id).ok_or_else(|| Failure::new(cause))
    }

    /// In the preheader, or in the block that guards it.
    pub(super) fn find_setup(&self, id: LoopId) -> Option<Setup> {
        let preheader = self.loops.preheader(id)?;
        let blocks = [preheader].into_iter().chain(self.loops.only_predecessor(preheader));
        blocks.flat_map(|block| self.function.insts_of(block)).find_map(|id| {
            let call = self.function[id].op.as_call()?;
            let name = self.module.intrinsic(call)?;
            let rounds = call.args.first()?.value;
            matches!(name, "start.loop.iterations" | "test.start.loop.iterations")
                .then_some(Setup { preheader, id, rounds })
        })
    }

    fn count_is_invariant(&mut self, id: LoopId, setup: Setup, mask: Mask) -> Checked<Expr> {
        let name = self.name(mask.elements);
        if let Err(fixed) = self.hoist(mask.elements, id, setup.preheader) {
            let (culprit, kind) = (self.name(fixed), self.function[fixed].op.keyword());
            let cause =
                format!("the element count needs {culprit}, a `{kind}` that cannot leave the loop");
            return Err(Failure::new(cause).about([fixed]));
        }
        let elements = self.evolution.of(mask.elements);
        elements.filter(|&it| self.evolution.is_invariant(it, id)).ok_or_else(|| {
            Failure::new(format!("the element count {name} changes in the loop"))
                .about(mask.elements.as_inst())
        })
    }

    fn width_has_a_vctp(&self, Mask { lanes, .. }: Mask) -> Checked {
        let failure =
            || Failure::new(format!("the mask has {lanes} lanes, and a `vctp` has 2, 4, 8 or 16"));
        matches!(lanes, 2 | 4 | 8 | 16).then_some(()).ok_or_else(failure)
    }

    fn index_is_induction(&mut self, id: LoopId, mask: Mask) -> Checked<Induction> {
        let (name, index) = (self.name(mask.index), self.evolution.of(mask.index));
        let cause = match index.and_then(|index| self.evolution.as_recurrence(index)) {
            Some((own, start, step)) if own == id => return Ok(Induction { start, step }),
            Some((other, ..)) => {
                format!(
                    "the mask's index {name} counts the rounds of another loop, {}",
                    self.loop_name(other)
                )
            }
            None => format!("the mask's index {name} does not move by a step in each round"),
        };
        Err(Failure::new(cause).about(mask.index.as_inst()))
    }

    fn steps_by_width(&mut self, mask: Mask, step: Expr) -> Checked {
        if self.evolution.as_constant(step) == Some(mask.lanes.into()) {
            return Ok(());
        }
        let (name, step, lanes) = (self.name(mask.index), self.quote(step), mask.lanes);
        let cause = format!("the index {name} steps by {step}, but the mask has {lanes} lanes");
        Err(Failure::new(cause).about(mask.index.as_inst()))
    }

    fn constant_counts_agree(&mut self, setup: Setup, mask: Mask, elements: u128) -> Checked {
        let needed = elements.div_ceil(mask.lanes.into());
        if self.module.as_number(setup.rounds) == Some(needed) {
            return Ok(());
        }
        let (rounds, lanes) = (self.name(setup.rounds), mask.lanes);
        let cause = format!(
            "{elements} elements in vectors of {lanes} take {needed} rounds, but the loop is set \
             up for {rounds}"
        );
        Err(Failure::new(cause).about([setup.id]))
    }

    /// Rounds the element count up as the vectoriser does, and asks for the very same expression.
    fn rounds_match_elements(
        &mut self,
        id: LoopId,
        setup: Setup,
        mask: Mask,
        [start, elements]: [Expr; 2],
    ) -> Checked {
        let evolution = &mut self.evolution;
        let lanes = i64::from(mask.lanes);
        let [width, spare, back] = [lanes, lanes - 1, -lanes].map(|it| evolution.constant(32, it));
        let raised = evolution.plus(elements, spare);
        let vectors = evolution.quotient(raised, width);
        let terms = [evolution.times(vectors, width), back, evolution.negated(start)];
        let span = evolution.sum(&terms, Wrap::ANY);
        let expected = evolution.quotient(span, width);
        let actual = evolution.trip_count(id).backedges.map_err(|why| {
            Failure::new(format!("its trip count is unknown, because {}", why.cause))
                .about(why.about)
        })?;
        if evolution.bits(actual) == 32
            && let Some(gap) = evolution.minus(actual, expected)
            && let gap = evolution.guarded(gap, id)
            && evolution.as_constant(gap) == Some(0)
        {
            return Ok(());
        }
        Err(self.explain_mismatch(setup, mask, actual, expected))
    }

    /// Gives what LLVM subtracts from the element count. For a product, `IsSafeActiveMask` takes
    /// only its constant factor.
    fn starts_at_multiple(&mut self, mask: Mask, start: Expr) -> Checked<Expr> {
        let (evolution, lanes) = (&self.evolution, u64::from(mask.lanes));
        let is_multiple =
            |&it: &Expr| evolution.as_unsigned(it).is_some_and(|it| it.is_multiple_of(lanes));
        let found = match evolution.kind(start) {
            Kind::Opaque(value) => KnownBits::of(self.module, self.function, value)
                .and_then(|known| (known.trailing_zeros() >= lanes.ilog2()).then_some(start)),
            Kind::Product => Some(evolution.operands(start)[0]).filter(is_multiple),
            _ => Some(start).filter(is_multiple),
        };
        let is_so_anyway = evolution.multiple(start).is_multiple_of(lanes);
        found.ok_or_else(|| {
            let (name, shown) = (self.name(mask.index), self.quote(start));
            let doubt = match is_so_anyway {
                true => {
                    format!("a multiple of {lanes}, but in a form that LLVM does not look into")
                }
                false => format!("not known to be a multiple of {lanes}"),
            };
            let computed = self.evolution.computed_by(start).first().copied();
            Failure::new(format!("the index {name} starts at {shown}, which is {doubt}"))
                .about(computed.into_iter().chain(mask.index.as_inst()))
        })
    }

    fn warn_of_force(&mut self, list: &Checklist, failure: Failure) {
        if list.has_passed() {
            let message = format!(
                "Only a `force` mode of `-{MODE}` lets this loop pass. {} If it runs on after its \
                 last element, the `vctp` switches every lane on again.",
                failure.in_full()
            );
            self.notes.push(Reason::warning(&rules::FORCED, message).about(failure.about));
        }
    }

    fn warn_of_ignored_start(&mut self, mask: Mask, start: Expr, skipped: Expr) {
        let is_counted_from_zero = mask.elements.as_const().is_some()
            && self.evolution.as_constant(start).is_none_or(|start| start != 0);
        let fault = if skipped != start {
            format!("LLVM takes only {} off the element count", self.quote(skipped))
        } else if is_counted_from_zero {
            "LLVM checks the constant counts as if it started at 0".into()
        } else {
            return;
        };
        let (name, start) = (self.name(mask.index), self.quote(start));
        let message = format!(
            "The index {name} starts at {start}, but {fault}. So the `vctp` can give other lanes \
             than the mask."
        );
        self.notes.push(Reason::warning(&rules::START_IGNORED, message).about([mask.id]));
    }
}
