//! What a target is asked about a step of LLVM's that decides on loops, and does not say why.

use passlens_base::trace::Reason;
use passlens_ir::{BlockId, Function, InstId, Module};
use passlens_isa::Subtarget;
use passlens_pass::Options;
use passlens_syntax::listing::Listing;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopPass {
    Vectoriser,
    HardwareLoops,
}

impl LoopPass {
    pub const ALL: [Self; 2] = [Self::Vectoriser, Self::HardwareLoops];

    pub fn id(self) -> &'static str {
        match self {
            Self::Vectoriser => "loop-vectorize",
            Self::HardwareLoops => "hardware-loops",
        }
    }
}

pub struct LoopStep<'a> {
    pub pass: LoopPass,
    /// As the pass was given it.
    pub module: &'a Module,
    pub function: &'a Function,
    /// The function as the pass left it. Without it, a review is a prediction that nothing checked,
    /// and takes for granted that the vectoriser vectorises each loop.
    pub after: Option<&'a Listing>,
    pub subtarget: &'a Subtarget,
    pub options: Options<'a>,
}

/// The pass's decision on one loop.
pub struct Review {
    pub header: BlockId,
    /// The branch back to the header.
    pub closing: Option<InstId>,
    /// Whether its tail is masked, or it gets a counter.
    pub is_taken: bool,
    pub reason: Reason,
}
