//! Why a vector loop is not tail-predicated.
//!
//! The final code says how far the loop got: to a mask, a counter, a `vctp`. The target's own rules
//! are then asked about the stage after that, on what that stage was given. Their answer stands
//! only if it is what LLVM did.

use std::cell::{OnceCell, RefCell};

use passlens_base::trace::{Outcome, Reason, RuleStatus, Trace};
use passlens_engine::{Invocation, LoopPass, Review, Tool, review_loops, run_tool};
use passlens_ir::Module;
use passlens_llvm::{Compilation, Job};
use rustc_hash::FxHashMap;

use super::{Case, Finding, Remedy, body};
use crate::compile;
use crate::copies::Copy;

const MASK_PASS: &str = "mve-tail-predication";
const LOOP_PASS: &str = "arm-low-overhead-loops";

/// Each stage of the back end costs a compile, which is made when a loop first needs it.
pub struct Tails<'a> {
    job: &'a Job<'a>,
    compilation: &'a Compilation,
    /// By function.
    masks: RefCell<FxHashMap<String, Vec<Review>>>,
    before_counters: OnceCell<Option<Module>>,
    mask_pass: OnceCell<Trace>,
    loop_pass: OnceCell<Trace>,
}

impl<'a> Tails<'a> {
    pub fn new(job: &'a Job<'a>, compilation: &'a Compilation) -> Self {
        let (masks, before_counters, mask_pass, loop_pass) = Default::default();
        Self { job, compilation, masks, before_counters, mask_pass, loop_pass }
    }

    pub(super) fn explain(&self, copy: &Copy, case: Option<&Case>) -> Finding {
        let unknown = |what: &str, pass| {
            Finding::unknown(format!("{what}, and no rule that is known says why."))
                .by(pass)
                .missed(true)
        };
        if !copy.is_masked {
            let found = case.and_then(|case| self.unmasked(case));
            let found = found
                .unwrap_or_else(|| unknown("The tail is not masked", LoopPass::Vectoriser.id()));
            let may_ask = found.is_missed && copy.is_widened;
            return found.with(may_ask.then_some(Remedy::Predicate));
        }
        if let Some(found) = (!copy.is_hardware_loop).then(|| self.uncounted(copy)).flatten() {
            return found;
        }
        if copy.is_widened && !copy.code.main.iter().any(|it| it.starts_with("vctp")) {
            let found = self
                .keeps_mask(copy)
                .unwrap_or_else(|| unknown("The mask did not become a `vctp`", MASK_PASS));
            let is_hidden = found.cause.reason.contains("consthoist");
            return found.with([Remedy::Widen]).with(is_hidden.then_some(Remedy::PLAIN_CONSTANTS));
        }
        self.unpredicated(copy)
            .unwrap_or_else(|| unknown("The loop has a `vctp` but no `letp`", LOOP_PASS))
    }

    /// With the command's `-mllvm` flags.
    fn invocation(&self, tool: Tool, own: &[&str]) -> Invocation {
        let pairs = self.compilation.flags.windows(2).filter(|pair| pair[0] == "-mllvm");
        let words: Vec<&str> = own.iter().copied().chain(pairs.map(|pair| &*pair[1])).collect();
        Invocation::new(tool, &words)
    }

    fn unmasked(&self, case: &Case) -> Option<Finding> {
        let (pass, subject) = (LoopPass::Vectoriser, &case.subject);
        let review = || {
            review_loops(
                pass,
                &self.invocation(Tool::Opt, &[]),
                subject.module,
                subject.function,
                None,
            )
        };
        let mut masks = self.masks.borrow_mut();
        let reviews = masks.entry(subject.function.name.clone()).or_insert_with(review);
        let review = reviews.iter().find(|it| it.header == subject.header() && !it.is_taken)?;
        let mut found = finding(&review.reason, pass.id());
        found.cause.reason = subject.reword(&found.cause.reason);
        // A `double` that nobody meant is better removed than masked.
        let promoted = body::lacking_type(case).into_iter().flat_map(|it| it.remedies);
        Some(found.with(promoted.filter(|_| case.copy.is_widened)))
    }

    fn uncounted(&self, copy: &Copy) -> Option<Finding> {
        let pass = LoopPass::HardwareLoops;
        let read = || {
            Some(
                passlens_ir::read(&module_in(&compile::stopped_before(
                    self.job,
                    self.compilation,
                    pass.id(),
                )?))
                .0,
            )
        };
        let module = self.before_counters.get_or_init(read).as_ref()?;
        let function = module.function(&copy.function)?;
        let reviews = review_loops(pass, &self.invocation(Tool::Llc, &[]), module, function, None);
        let is_own = |it: &&Review| function.blocks[it.header].name.as_ref() == Some(&copy.header);
        let review = reviews.iter().find(is_own).filter(|it| !it.is_taken)?;
        Some(finding(&review.reason, pass.id()))
    }

    fn keeps_mask(&self, copy: &Copy) -> Option<Finding> {
        let trace = self.mask_pass.get_or_init(|| {
            self.replay(MASK_PASS, Tool::Opt, &["-S", "-passes=mve-tail-predication"], module_in)
        });
        declined(trace, copy, MASK_PASS, |block, _| block == copy.header)
    }

    fn unpredicated(&self, copy: &Copy) -> Option<Finding> {
        let trace = self.loop_pass.get_or_init(|| {
            self.replay(LOOP_PASS, Tool::Llc, &["-run-pass=arm-low-overhead-loops"], str::to_owned)
        });
        declined(trace, copy, LOOP_PASS, |block, body| {
            let name = body
                .lines()
                .find_map(|line| line.trim_start().strip_prefix(block)?.strip_prefix('.'));
            name.and_then(|it| it.split([' ', ':']).next()) == Some(&copy.header)
        })
    }

    /// Runs the built-in pass on what LLVM's was given.
    fn replay(
        &self,
        pass: &str,
        tool: Tool,
        flags: &[&str],
        input_of: fn(&str) -> String,
    ) -> Trace {
        let Some(stopped) = compile::stopped_before(self.job, self.compilation, pass) else {
            return Trace::default();
        };
        let input = input_of(&stopped);
        // The command may have flags that only LLVM knows.
        let calls = [self.invocation(tool, flags), Invocation::new(tool, flags)];
        let mut traces = calls.iter().map(|call| run_tool(call, &input, true).trace);
        traces
            .find(|trace| trace.functions.iter().any(|it| !it.steps.is_empty()))
            .unwrap_or_default()
    }
}

/// The IR that a MIR file starts with.
fn module_in(mir: &str) -> String {
    let lines = mir.lines().skip(1).take_while(|line| *line != "...");
    lines.flat_map(|line| [line.strip_prefix("  ").unwrap_or(line), "\n"]).collect()
}

/// `is_own` is given the label of a loop's header, and the function's text.
fn declined(
    trace: &Trace,
    copy: &Copy,
    pass: &str,
    is_own: impl Fn(&str, &str) -> bool,
) -> Option<Finding> {
    let step = trace.functions.iter().find(|it| it.name == copy.function)?.steps.first()?;
    let body = &trace.snapshots[step.before].text;
    let is_about_it = |it: &&Reason| it.verdict.as_ref().is_some_and(|it| is_own(&it.block, body));
    let reason =
        step.reasons.iter().filter(is_about_it).find(|it| it.outcome == Outcome::Declined)?;
    // The pass names the loop by its block, which means nothing beside the source.
    let rest = reason.message.strip_prefix("Loop `").and_then(|it| it.split_once('`'));
    let message = rest.map_or(reason.message.clone(), |(_, rest)| format!("The loop{rest}"));
    let failed = reason.checklist.iter().find(|it| it.status == RuleStatus::Failed);
    Some(Finding::of(failed.map_or(&reason.rule, |it| &it.rule), message).by(pass).missed(true))
}

fn finding(reason: &Reason, pass: &str) -> Finding {
    Finding::of(&reason.rule, reason.message.clone())
        .by(pass)
        .missed(reason.outcome == Outcome::Declined)
}
