//! The lines of a loop's checklist: the rule of each, its stage, and what it says when it passes.

use passlens_base::trace::Rule;

use super::rules;

/// What a rule decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Whether there is a hardware loop at all.
    Hardware,
    /// Whether the body would do the same under tail predication.
    Body,
    /// Whether the loop can be started with a count of elements.
    Setup,
}

macro_rules! checks {
    ($($check:ident $stage:ident $rule:expr, $holds:literal,)*) => {
        /// In the order in which they are shown.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Check {
            $($check,)*
        }

        impl Check {
            pub const ALL: &[Self] = &[$(Self::$check,)*];

            pub fn rule(self) -> &'static Rule {
                match self { $(Self::$check => $rule,)* }
            }

            pub fn stage(self) -> Stage {
                match self { $(Self::$check => Stage::$stage,)* }
            }

            /// What is true of a loop that passes.
            pub fn holds(self) -> &'static str {
                match self { $(Self::$check => $holds,)* }
            }
        }
    };
}

checks! {
    Complete Hardware &rules::LOOP_COMPLETE,
        "The loop has a start, a decrement and an end.",
    NoCall Hardware &rules::LOOP_NO_CALL,
        "The loop calls no function.",
    PrivateCounter Hardware &rules::LOOP_PRIVATE_COUNTER,
        "Only the loop's end reads the decremented counter.",
    EndTarget Hardware &rules::LOOP_END_TARGET,
        "The loop's end branches to its first block.",
    EndRange Hardware &rules::LOOP_END_RANGE,
        "The branch back is within the reach of `LE`.",
    StartRange Hardware &rules::LOOP_START_RANGE,
        "Any branch that skips the loop is within the reach of `WLS`.",
    Enabled Body &rules::TAIL_ENABLED,
        "Tail predication is switched on.",
    HasVctp Body &rules::TAIL_HAS_VCTP,
        "A `VCTP` masks the lanes past the end of the data.",
    OneBlock Body &rules::TAIL_ONE_BLOCK,
        "The loop is a single block.",
    OneCount Body &rules::TAIL_ONE_COUNT,
        "Every `VCTP` reads the same count.",
    NoSelect Body &rules::TAIL_NO_SELECT,
        "No `VPSEL` or `VPNOT` needs the mask.",
    MaskAsData Body &rules::TAIL_MASK_AS_DATA,
        "The mask is used only to predicate.",
    LaneWise Body &rules::TAIL_LANE_WISE,
        "Every unpredicated vector instruction keeps to its own lanes.",
    Stores Body &rules::TAIL_STORES,
        "Every vector store to the program's data is predicated.",
    Spills Body &rules::TAIL_SPILLS,
        "No vector that the loop spills is reloaded after it.",
    InBlock Body &rules::TAIL_IN_BLOCK,
        "Every predicated instruction is in a VPT block.",
    UnderVctp Body &rules::TAIL_UNDER_VCTP,
        "Every VPT block is limited by the `VCTP`.",
    NoElse Body &rules::TAIL_NO_ELSE,
        "No instruction runs on the inverse of the `VCTP`.",
    Reduction Body &rules::TAIL_REDUCTION,
        "Every reduction is predicated, or sees only zeros past the end.",
    Narrowing Body &rules::TAIL_NARROWING,
        "Every narrowing is predicated, or sees only zeros past the end.",
    MaskLiveOut Body &rules::TAIL_MASK_LIVE_OUT,
        "The mask is not needed after the loop.",
    VectorLiveOut Body &rules::TAIL_VECTOR_LIVE_OUT,
        "No vector that outlives the loop has lanes past the end that would change.",
    Widening Setup &rules::TAIL_WIDENING,
        "No unpredicated widening makes lanes wider than the `VCTP`'s.",
    CountAtStart Setup &rules::TAIL_COUNT_AT_START,
        "The element count is in a register when the loop starts.",
    NothingAfterStart Setup &rules::TAIL_NOTHING_AFTER_START,
        "No vector instruction follows the start in its block.",
    CountStep Setup &rules::TAIL_COUNT_STEP,
        "The element count falls by one vector in each iteration.",
}
