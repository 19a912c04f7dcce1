//! Who uses each instruction, as the function stood when the table was made.

use cranelift_entity::SecondaryMap;
use passlens_base::trace::InstId;

use super::{Function, Value};

/// Debug records and other metadata do not count as uses.
#[derive(Clone, Debug, Default)]
pub struct Uses(SecondaryMap<InstId, Vec<InstId>>);

impl Uses {
    pub fn new(function: &Function) -> Self {
        let mut uses = Self::default();
        for user in function.insts() {
            uses.add(function, user);
        }
        uses
    }

    /// Takes note of an instruction that is newer than the table.
    pub fn add(&mut self, function: &Function, user: InstId) {
        for used in function[user].op.operands().into_iter().filter_map(Value::as_inst) {
            self.0[used].push(user);
        }
    }

    /// Makes the users of `old` use `new`. Metadata is left to [`Function::replace_uses`].
    pub fn replace(&mut self, function: &mut Function, old: InstId, new: Value) {
        let users = std::mem::take(&mut self.0[old]);
        for &user in &users {
            let operands = function[user].op.operands_mut();
            operands
                .into_iter()
                .filter(|value| **value == old.into())
                .for_each(|value| *value = new);
        }
        // LLVM moves one use at a time, which turns their order round.
        new.as_inst().into_iter().for_each(|new| self.0[new].extend(users.iter().rev()));
    }

    /// In the order of the text, and once for each operand.
    pub fn of(&self, id: InstId) -> &[InstId] {
        &self.0[id]
    }
}
