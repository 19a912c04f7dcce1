use crate::trace::Step;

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
    pub fn rule(self) -> &'static str {
        match self {
            Self::Input => "log.input-unseen",
            Self::LoopOnly => "log.loop-only",
            Self::Result => "log.result-unseen",
            Self::LaterDump => "log.later-dump",
            Self::EarlierChanges => "log.earlier-changes",
        }
    }
}

impl Step {
    pub fn gap(&self) -> Option<Gap> {
        Gap::ALL.into_iter().find(|gap| self.reasons.iter().any(|reason| reason.rule == gap.rule()))
    }
}
