//! The rules of a loop's checklist.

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

macro_rules! rules {
    ($($rule:ident $stage:ident $id:literal $holds:literal,)*) => {
        /// In the order in which they are shown.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule {
            $($rule,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            pub fn id(self) -> &'static str {
                match self { $(Self::$rule => $id,)* }
            }

            pub fn stage(self) -> Stage {
                match self { $(Self::$rule => Stage::$stage,)* }
            }

            /// What is true of a loop that passes.
            pub fn holds(self) -> &'static str {
                match self { $(Self::$rule => $holds,)* }
            }
        }
    };
}

rules! {
    Complete Hardware "mve.loop.complete"
        "The loop has a start, a decrement and an end.",
    NoCall Hardware "mve.loop.no-call"
        "The loop calls no function.",
    PrivateCounter Hardware "mve.loop.private-counter"
        "Only the loop's end reads the decremented counter.",
    EndTarget Hardware "mve.loop.end-target"
        "The loop's end branches to its first block.",
    EndRange Hardware "mve.loop.end-range"
        "The branch back is within the reach of `LE`.",
    StartRange Hardware "mve.loop.start-range"
        "Any branch that skips the loop is within the reach of `WLS`.",
    Enabled Body "mve.tail.enabled"
        "Tail predication is switched on.",
    HasVctp Body "mve.tail.has-vctp"
        "A `VCTP` masks the lanes past the end of the data.",
    OneBlock Body "mve.tail.one-block"
        "The loop is a single block.",
    OneCount Body "mve.tail.one-count"
        "Every `VCTP` reads the same count.",
    NoSelect Body "mve.tail.no-select"
        "No `VPSEL` or `VPNOT` needs the mask.",
    MaskAsData Body "mve.tail.mask-as-data"
        "The mask is used only to predicate.",
    LaneWise Body "mve.tail.lane-wise"
        "Every unpredicated vector instruction keeps to its own lanes.",
    Stores Body "mve.tail.stores"
        "Every vector store to the program's data is predicated.",
    Spills Body "mve.tail.spills"
        "No vector that the loop spills is reloaded after it.",
    InBlock Body "mve.tail.in-block"
        "Every predicated instruction is in a VPT block.",
    UnderVctp Body "mve.tail.under-vctp"
        "Every VPT block is limited by the `VCTP`.",
    NoElse Body "mve.tail.no-else"
        "No instruction runs on the inverse of the `VCTP`.",
    Reduction Body "mve.tail.reduction"
        "Every reduction is predicated, or sees only zeros past the end.",
    Narrowing Body "mve.tail.narrowing"
        "Every narrowing is predicated, or sees only zeros past the end.",
    MaskLiveOut Body "mve.tail.mask-live-out"
        "The mask is not needed after the loop.",
    VectorLiveOut Body "mve.tail.vector-live-out"
        "No vector that outlives the loop has lanes past the end that would change.",
    Widening Setup "mve.tail.widening"
        "No unpredicated widening makes lanes wider than the `VCTP`'s.",
    CountAtStart Setup "mve.tail.count-at-start"
        "The element count is in a register when the loop starts.",
    NothingAfterStart Setup "mve.tail.nothing-after-start"
        "No vector instruction follows the start in its block.",
    CountStep Setup "mve.tail.count-step"
        "The element count falls by one vector in each iteration.",
}
