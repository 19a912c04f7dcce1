use crate::trace::{Rule, Step};

/// The log reader's. They are declared here because the views ask for them too.
pub mod rules {
    crate::rules! {
        INPUT_UNSEEN = Warning "log.input-unseen" {
            checks: "This is the first dump of the function. The step counts as a change only if \
                the banner or an earlier module shows that it is one.",
            why: "There is nothing to compare the dump with.",
            remedy: "Give `-print-before-all -print-after-all`.",
            fixture: None,
        }
        LOOP_ONLY = Warning "log.loop-only" {
            checks: "The log shows only one loop of the pass's input.",
            why: "What the pass did to the rest of the function is unknown.",
            remedy: "Give `-print-loop-func-scope`.",
            fixture: None,
        }
        RESULT_UNSEEN = Warning "log.result-unseen" {
            checks: "No dump shows what the pass left, so the step counts as unchanged.",
            why: "A change is shown only on evidence.",
            remedy: "Give `-print-before-all -print-after-all`.",
            fixture: None,
        }
        LATER_DUMP = Warning "log.later-dump" {
            checks: "The pass removed a loop and printed nothing. Its result is the function's \
                next dump.",
            why: "That dump may hold the changes of later passes too.",
            fixture: None,
        }
        EARLIER_CHANGES = Warning "log.earlier-changes" {
            checks: "An earlier pass printed only a loop, or nothing, so this diff may hold its \
                changes too.",
            why: "The last whole dump of the function is from before that pass.",
            fixture: None,
        }
    }
}

/// What a dump log lacks for a step's snapshots to be simply the pass's input and output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Input,
    /// All of the input but one loop.
    LoopOnly,
    Result,
    /// The result is from after later passes.
    LaterDump,
    /// The input is from before earlier passes.
    EarlierChanges,
}

impl Gap {
    const ALL: [Self; 5] =
        [Self::Input, Self::LoopOnly, Self::Result, Self::LaterDump, Self::EarlierChanges];

    /// The rule of the warning that the step carries.
    pub fn rule(self) -> &'static Rule {
        match self {
            Self::Input => &rules::INPUT_UNSEEN,
            Self::LoopOnly => &rules::LOOP_ONLY,
            Self::Result => &rules::RESULT_UNSEEN,
            Self::LaterDump => &rules::LATER_DUMP,
            Self::EarlierChanges => &rules::EARLIER_CHANGES,
        }
    }
}

impl Step {
    pub fn gap(&self) -> Option<Gap> {
        Gap::ALL
            .into_iter()
            .find(|gap| self.reasons.iter().any(|reason| reason.rule == gap.rule().id))
    }
}
