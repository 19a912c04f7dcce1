//! How far each loop of an MVE function got on the way to a tail-predicated loop.
//!
//! Whether a stage was reached is read from the snapshots. Why not is among the deciding step's reasons.

mod loops;

use passlens_base::trace::{FunctionTrace, Outcome, Reason, Replay, SnapshotId, Trace};
use schemars::JsonSchema;
use serde::Serialize;

use loops::{Scene, SourceLoop};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    /// The loop's line in the source.
    pub line: Option<u32>,
    /// What became of the loop, with the pass where it dropped out and the reason.
    pub summary: String,
    /// The index of the first stage that it needed, and did not reach.
    pub dropped_at: Option<usize>,
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "TimelineStage")]
pub struct Stage {
    pub title: &'static str,
    pub reached: bool,
    /// The pass that decides it.
    pub pass: &'static str,
    /// The index of that pass's step, if the trace has it.
    pub step: Option<usize>,
    pub message: &'static str,
    /// What to try, for the stage where the loop dropped out.
    pub remedy: Option<String>,
    /// What that pass said about this loop: LLVM's remarks, or our confirmed reasons.
    pub reasons: Vec<Reason>,
}

struct Rule {
    title: &'static str,
    pass: &'static str,
    /// The pass in plain words.
    actor: &'static str,
    /// The stage is reached if the loop holds one of `marks` after this pass.
    seen_after: &'static str,
    marks: &'static [&'static str],
    reached: &'static str,
    missed: &'static str,
    /// Which of the pass's reasons bear on this stage.
    heeds: fn(&Reason) -> bool,
}

const VECTORISER: &str = "loop-vectorize";
const HARDWARE_LOOPS: &str = "hardware-loops";
const TAIL_PREDICATION: &str = "mve-tail-predication";
const VPT_OPTS: &str = "arm-mve-vpt-opts";
const LOW_OVERHEAD_LOOPS: &str = "arm-low-overhead-loops";
/// A loop with this reason needs none of the later stages.
const NO_TAIL: &str = "mve.mask.no-tail";

const RULES: [Rule; 5] = [
    Rule {
        title: "Vectorised",
        pass: VECTORISER,
        actor: "the vectoriser",
        seen_after: HARDWARE_LOOPS,
        marks: &["<2 x ", "<4 x ", "<8 x ", "<16 x ", "<32 x "],
        reached: "The loop works on vectors.",
        missed: "The loop stays scalar.",
        heeds: is_remark,
    },
    Rule {
        title: "Lane mask",
        pass: VECTORISER,
        actor: "the vectoriser",
        seen_after: HARDWARE_LOOPS,
        marks: &["@llvm.get.active.lane.mask", "@llvm.arm.mve.vctp"],
        reached: "A mask switches off the lanes past the end of the data.",
        missed: "The loop has no lane mask, so the last elements need code of their own.",
        heeds: |reason| !is_remark(reason),
    },
    Rule {
        title: "Hardware loop",
        pass: HARDWARE_LOOPS,
        actor: "hardware loop insertion",
        seen_after: HARDWARE_LOOPS,
        marks: &["@llvm.loop.decrement"],
        reached: "The loop counts down in a register of its own.",
        missed: "The loop keeps its compare and branch.",
        heeds: |_| true,
    },
    Rule {
        title: "VCTP",
        pass: TAIL_PREDICATION,
        actor: "the tail-predication pass",
        seen_after: TAIL_PREDICATION,
        marks: &["@llvm.arm.mve.vctp"],
        reached: "A `VCTP` makes the mask from the number of elements left.",
        missed: "No `VCTP` makes the mask.",
        heeds: |_| true,
    },
    Rule {
        title: "DLSTP",
        pass: LOW_OVERHEAD_LOOPS,
        actor: "the low-overhead-loop pass",
        seen_after: LOW_OVERHEAD_LOOPS,
        marks: &["MVE_LETP"],
        reached: "`DLSTP` or `WLSTP` and `LETP` predicate the tail, and the `VCTP` is gone.",
        missed: "The loop does not end in `LETP`.",
        heeds: |_| true,
    },
];

/// The vectoriser's remarks are on whether to vectorise, and say nothing of the mask.
fn is_remark(reason: &Reason) -> bool {
    reason.rule.starts_with("llvm.remark.")
}

/// One timeline for each innermost loop. None unless the trace runs MVE code through all stages.
pub fn timelines(trace: &Trace, function: &FunctionTrace) -> Vec<Timeline> {
    Reader { trace, function }.timelines().unwrap_or_default()
}

struct Reader<'a> {
    trace: &'a Trace,
    function: &'a FunctionTrace,
}

/// What the trace holds on one rule, for all loops.
struct Evidence<'a> {
    rule: &'static Rule,
    step: Option<usize>,
    result: Scene,
    /// The reasons of the passes that have a say, each with the input that they are about.
    reasons: Vec<(Scene, &'a [Reason])>,
    replay_differs: bool,
}

impl<'a> Reader<'a> {
    fn step_of(&self, pass: &str) -> Option<usize> {
        self.function.steps.iter().rposition(|step| step.pass.is(pass))
    }

    fn scene(&self, snapshot: SnapshotId) -> Option<Scene> {
        self.trace.snapshots.get(snapshot).map(Scene::of)
    }

    fn timelines(&self) -> Option<Vec<Timeline>> {
        let steps = &self.function.steps;
        let last = self.trace.snapshots.get(steps[self.step_of(LOW_OVERHEAD_LOOPS)?].after)?;
        let is_mve = self.trace.triple.as_ref().is_some_and(|triple| triple.contains("v8.1m"));
        if !is_mve && !last.text.contains("MVE_") {
            return None;
        }
        let loops = self.scene(steps[self.step_of(HARDWARE_LOOPS)?].after)?.source_loops();
        let evidence: Vec<_> =
            RULES.iter().map(|rule| self.evidence(rule)).collect::<Option<_>>()?;
        Some((0..loops.len()).map(|index| timeline(&evidence, &loops, index)).collect())
    }

    fn evidence(&self, rule: &'static Rule) -> Option<Evidence<'a>> {
        let (steps, step) = (&self.function.steps, self.step_of(rule.pass));
        let earlier = self.step_of(VPT_OPTS).filter(|_| rule.pass == LOW_OVERHEAD_LOOPS);
        let speakers = step.into_iter().chain(earlier).map(|index| &steps[index]);
        let reasons =
            speakers.filter_map(|step| Some((self.scene(step.before)?, &step.reasons[..])));
        Some(Evidence {
            rule,
            step,
            result: self.scene(steps[self.step_of(rule.seen_after)?].after)?,
            reasons: reasons.collect(),
            replay_differs: step
                .is_some_and(|it| matches!(steps[it].replay, Some(Replay::Differs { .. }))),
        })
    }
}

impl Evidence<'_> {
    /// A stage that was reached keeps only the reasons that say so.
    fn stage(&self, loops: &[SourceLoop], index: usize) -> Stage {
        let Rule { title, pass, marks, heeds, .. } = *self.rule;
        let reached = self.result.copies(loops, index).mentioning(marks) > 0;
        let mut reasons = Vec::new();
        for (input, said) in &self.reasons {
            let copies = input.copies(loops, index);
            let is_about_it = |it: &&Reason| {
                loops.len() == 1 && it.verdict.is_none() || copies.are_subject_of(it)
            };
            let concerning = said.iter().filter(|it| heeds(it)).filter(is_about_it);
            reasons.extend(
                concerning.filter(|it| !reached || it.outcome != Outcome::Declined).cloned(),
            );
        }
        let message = if reached { self.rule.reached } else { self.rule.missed };
        Stage { title, reached, pass, step: self.step, message, remedy: None, reasons }
    }
}

fn timeline(evidence: &[Evidence], loops: &[SourceLoop], index: usize) -> Timeline {
    let mut stages: Vec<Stage> = evidence.iter().map(|it| it.stage(loops, index)).collect();
    let (line, subject) = (loops[index].line, loops[index].name());
    let Some(at) = stages.iter().position(|stage| !stage.reached) else {
        let copies = evidence[evidence.len() - 1].result.copies(loops, index);
        let summary = match [&["MVE_LETP"], &["MVE_V"]].map(|marks| copies.mentioning(marks)) {
            [done, all] if done < all => {
                format!("{subject} is tail-predicated in {done} of its {all} vector copies.")
            }
            _ => format!("{subject} is tail-predicated."),
        };
        return Timeline { line, summary, dropped_at: None, stages };
    };
    if let Some(reason) = stages[at].reasons.iter().find(|reason| reason.rule == NO_TAIL) {
        let summary = format!("{subject} is vectorised. {}", reason.message);
        return Timeline { line, summary, dropped_at: None, stages };
    }
    let Evidence { rule, replay_differs, .. } = &evidence[at];
    let decline = stages[at].reasons.iter().find(|reason| reason.outcome == Outcome::Declined);
    let why = match decline {
        Some(reason) => reason.message.clone(),
        None if *replay_differs => format!(
            "{} The built-in pass gives another result here, so the cause is unknown.",
            rule.missed
        ),
        None => format!("{} The cause is unknown.", rule.missed),
    };
    let summary = format!("{subject} drops out in {} (`{}`). {why}", rule.actor, rule.pass);
    stages[at].remedy = decline.and_then(|reason| reason.remedy.clone());
    Timeline { line, summary, dropped_at: Some(at), stages }
}

#[cfg(test)]
mod tests {
    use passlens_base::trace::{Engine, Language, PassName, Snapshot, Step, Verdict};

    use super::*;

    #[allow(dead_code, reason = "nothing lists the rules of a test")]
    mod rules {
        passlens_base::rules! {
            CROSS_LANE = Declined "r" { checks: "", why: "", remedy: "Stop.", fixture: None, }
        }
    }

    fn ir_loop(line: u32, body: &str, next: &str) -> String {
        format!(
            "l{line}:\n  %v{line} = {body} ; a.c:{line}:9\n  \
             %n{line} = call i32 @llvm.loop.decrement.reg(i32 0, i32 1) ; a.c:{line}:3\n  \
             br i1 %c, label %l{line}, label %{next} ; a.c:{line}:3\n"
        )
    }

    fn machine_loop(block: u32, line: u32, end: &str) -> String {
        let next = block + 1;
        format!(
            "bb.{block}:\n  successors: %bb.{block}, %bb.{next}\n  \
             $lr = {end} $lr, %bb.{block}, debug-location !1; a.c:{line}:3\n"
        )
    }

    #[test]
    fn each_loop_of_a_function_drops_out_at_its_own_stage() {
        passlens_targets::install();
        let vctp = "call <4 x i1> @llvm.arm.mve.vctp32(i32 %n)";
        let ir = [
            "define void @f() {\nentry:\n  br label %l2\n".into(),
            ir_loop(2, vctp, "l4"),
            ir_loop(4, vctp, "l6"),
            ir_loop(6, "load <4 x i32>, ptr %p", "l8"),
            ir_loop(8, "load i32, ptr %p", "end"),
            "end:\n  ret void\n}\n".into(),
        ];
        let ends = ["MVE_LETP", "t2LEUpdate", "t2LEUpdate", "t2LEUpdate"];
        let machine: String =
            (0..).zip(ends).map(|(n, end)| machine_loop(n, 2 * n + 2, end)).collect();
        let mut trace = Trace::default();
        let mut step = |id: &str, language, text| {
            let snapshot =
                trace.snapshots.intern(Snapshot { language, text, instructions: vec![] });
            Step::new(PassName { id: id.into(), title: id.into() }, Engine::Log, snapshot, snapshot)
        };
        let passes = ["LoopVectorizePass", HARDWARE_LOOPS, TAIL_PREDICATION];
        let mut steps = passes.map(|pass| step(pass, Language::Ir, ir.concat())).to_vec();
        steps.push(step(LOW_OVERHEAD_LOOPS, Language::MachineDump, machine + "bb.4:\n  tBX_RET\n"));
        let verdict = Some(Verdict { block: "bb.1".into(), label: "LE".into() });
        let reason = Reason::declined(&rules::CROSS_LANE, "Lanes move.");
        steps[3].reasons.push(Reason { verdict, ..reason });
        let function = FunctionTrace::new("f", steps[0].before, steps);

        let all = timelines(&trace, &function);
        let drops: Vec<_> =
            all.iter().map(|timeline| (timeline.line, timeline.dropped_at)).collect();
        assert_eq!(
            drops,
            [(Some(2), None), (Some(4), Some(4)), (Some(6), Some(1)), (Some(8), Some(0))]
        );
        assert!(all[1].summary.ends_with("(`arm-low-overhead-loops`). Lanes move."));
        assert!(all[2].summary.starts_with("The loop at line 6 drops out in the vectoriser"));
        assert!(all[2].summary.ends_with("The cause is unknown."));
        assert_eq!(all[2].stages[1].remedy, None);
        assert_eq!((all[2].stages[1].step, all[2].stages[4].reasons.len()), (Some(0), 0));
    }
}
