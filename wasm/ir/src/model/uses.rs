//! Who uses each instruction, as the function stood when the table was made.

use cranelift_entity::SecondaryMap;
use passlens_trace::InstId;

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

    /// In the order of the text, and once for each operand.
    pub fn of(&self, id: InstId) -> &[InstId] {
        &self.0[id]
    }
}
