//! Names values in reasons as the snapshot before the pass does.

use passlens_ir::{Function, InstId, Module, Printer, TypeId, Value, constant_text};
use rustc_hash::FxHashMap;

const LONGEST_CONSTANT: usize = 60;

pub struct Names(FxHashMap<Value, String>);

impl Names {
    pub fn new(module: &Module, function: &Function) -> Self {
        let mut printer = Printer::new(module, function);
        let params = (0..function.params.len() as u32).map(Value::Param);
        let results = function.insts().filter(|&id| function[id].ty != TypeId::VOID);
        let values = params.chain(results.map(Value::Inst));
        Self(values.map(|value| (value, format!("`{}`", printer.value_text(value)))).collect())
    }

    /// In backticks: `%3`, `i32 7`.
    pub fn value(&self, module: &Module, value: Value) -> String {
        match value.as_const().map(|id| constant_text(module, id)) {
            Some(text) if text.len() <= LONGEST_CONSTANT => format!("`{text}`"),
            Some(_) => "a constant".into(),
            None => self.0.get(&value).cloned().unwrap_or_else(|| "a new value".into()),
        }
    }

    /// Its result, or what it is if it has none or is new.
    pub fn inst(&self, function: &Function, id: InstId) -> String {
        let kind = || format!("the `{}`", function[id].op.keyword());
        self.0.get(&id.into()).cloned().unwrap_or_else(kind)
    }
}
