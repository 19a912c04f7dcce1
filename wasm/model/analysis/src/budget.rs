//! A bound on the work, and so on the memory, of analyses that can be quadratic.

use std::cell::Cell;

/// A step is one register that is carried over an edge or listed, or one block that is searched.
pub struct Budget {
    steps_left: Cell<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverBudget;

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self { steps_left: steps.into() }
    }

    pub fn spend(&self, steps: usize) -> Result<(), OverBudget> {
        let left = self.steps_left.get().checked_sub(steps);
        left.map(|left| self.steps_left.set(left)).ok_or(OverBudget)
    }
}
