//! Scalar evolution: each integer and pointer of an IR function as a closed expression.
//!
//! A value that starts at `a` and grows by `b` in each round of a loop is the recurrence
//! `{a,+,b}`. Expressions are interned in one canonical form, so equal ids mean equal values. What
//! cannot be seen through stays an opaque name, and a count that cannot be proved has a cause.
//!
//! ```text
//! %i    = phi i32 [ 0, %entry ], [ %next, %loop ]      {0,+,1}<nuw><%loop>
//! %at   = getelementptr i32, ptr %p, i32 %i            {%p,+,4}<%loop>
//! %next = add nuw i32 %i, 1                            {1,+,1}<nuw><%loop>
//! %more = icmp ne i32 %next, %n                        branches back (-1 + %n) times
//! ```
//!
//! The canonical form is LLVM's, because its passes decide by whether two expressions are the same.
//!
//! - `read` turns instructions into expressions, on demand, and `fold` makes those canonical.
//! - `range`, `multiples` and `prove` say what holds of an expression; `guards` adds what the
//!   branches before a loop have tested.
//! - `counts` solves the exit conditions.

mod counts;
mod expr;
mod fold;
mod guards;
mod interval;
mod multiples;
mod overflow;
mod print;
mod prove;
mod range;
mod read;
mod rewrite;
mod scope;

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use passlens_ir::{BlockId, Function, InstId, Module, Uses, Value};
use rustc_hash::FxHashMap;

pub use counts::{NoCount, TripCount};
pub use expr::{Expr, Extreme, Kind, Wrap};
pub use interval::{Interval, Range};

use crate::{IrLoops, LoopId};

/// A value stays opaque if its expression, written out, would have more parts or more levels.
pub const MOST_PARTS: u32 = 256;
pub const MOST_LEVELS: u32 = 32;
/// Simplifications within simplifications.
const MOST_NESTING: u32 = 48;
/// All work on a function is bounded by its size. Real code takes a small part of this.
const STEPS_AN_INSTRUCTION: usize = 500;
const STEPS_AT_LEAST: usize = 200_000;

/// Works on demand and remembers, so queries take `&mut self`.
pub struct Evolution<'a> {
    module: &'a Module,
    function: &'a Function,
    loops: &'a IrLoops,
    /// From 1, in reverse post-order. 0 for an instruction that cannot be reached.
    positions: SecondaryMap<InstId, u32>,
    uses: OnceCell<Uses>,
    /// The conditions of each block's `llvm.assume`s.
    assumed: FxHashMap<BlockId, Vec<Value>>,
    /// See [`Self::suppose_moved`].
    moved: FxHashMap<InstId, BlockId>,

    nodes: PrimaryMap<Expr, expr::Node>,
    interned: FxHashMap<expr::Shape, Expr>,
    values: FxHashMap<Value, Expr>,
    computed_by: FxHashMap<Expr, Vec<InstId>>,
    /// The other way round.
    listed: FxHashMap<InstId, Expr>,
    /// The values whose expressions have a recurrence of each loop.
    moving_in: FxHashMap<LoopId, Vec<Value>>,
    ranges: SecondaryMap<Expr, Option<Range>>,
    /// The keys of `ranges`, in the order that they were set.
    ranged: Vec<Expr>,
    counts: FxHashMap<LoopId, TripCount>,
    conduct: FxHashMap<LoopId, counts::Conduct>,
    facts: FxHashMap<BlockId, Rc<[prove::Comparison]>>,
    drafts: read::Drafts,
    /// The phis whose range is being worked out.
    open_ranges: Vec<InstId>,
    open_counts: u32,
    is_proving: bool,

    nesting: u32,
    steps_left: usize,
    has_met_limit: bool,
}

impl<'a> Evolution<'a> {
    pub fn new(module: &'a Module, function: &'a Function, loops: &'a IrLoops) -> Self {
        let mut positions = SecondaryMap::new();
        let mut assumed: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut count = 0;
        for block in loops.reverse_post_order() {
            for id in function.insts_of(block) {
                count += 1;
                positions[id] = count;
                if let Some(call) = function[id].op.as_call()
                    && module.intrinsic(call) == Some("assume")
                {
                    assumed.entry(block).or_default().extend(call.args.first().map(|it| it.value));
                }
            }
        }
        Self {
            module,
            function,
            loops,
            positions,
            uses: OnceCell::new(),
            assumed,
            moved: FxHashMap::default(),
            nodes: PrimaryMap::new(),
            interned: FxHashMap::default(),
            values: FxHashMap::default(),
            computed_by: FxHashMap::default(),
            listed: FxHashMap::default(),
            moving_in: FxHashMap::default(),
            ranges: SecondaryMap::new(),
            ranged: vec![],
            counts: FxHashMap::default(),
            conduct: FxHashMap::default(),
            facts: FxHashMap::default(),
            drafts: read::Drafts::default(),
            open_ranges: vec![],
            open_counts: 0,
            is_proving: false,
            nesting: 0,
            steps_left: STEPS_AT_LEAST + STEPS_AN_INSTRUCTION * count as usize,
            has_met_limit: false,
        }
    }

    /// Whether something was left opaque or unknown only because it was too large or too deep.
    pub fn has_met_limit(&self) -> bool {
        self.has_met_limit
    }

    /// Does one step of optional work, unless a limit forbids it.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.nesting == MOST_NESTING || !self.spend(1) {
            self.has_met_limit = true;
            return None;
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    /// Tells whether there were that many steps left.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.has_met_limit |= self.steps_left == 0;
        self.steps_left > 0
    }
}
