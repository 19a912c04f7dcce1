//! Finds the function of a patch. In a module's patches, LLVM names none.

use passlens_base::trace::Language;

use super::Interpreter;
use crate::banner::{Banner, Event, Unit};
use crate::history::{Claim, Seen};
use crate::patch::Patch;
use crate::record::PassId;

/// The start of the name of a function that no banner has named yet.
const UNNAMED: &str = "unnamed function ";

impl Interpreter {
    pub(super) fn read_patch(&mut self, pass: PassId, banner: &Banner, patch: &Patch) {
        self.only_changes = true;
        let function = match banner.unit {
            Unit::Function(name) | Unit::Loop(Some(name)) => self.named_function(name, patch),
            Unit::Cycle(name) if banner.event != Event::Part => self.named_function(name, patch),
            _ => self.function_with_blocks(patch, |_| true).unwrap_or_else(|| {
                self.directory.unnamed += 1;
                self.function(&format!("{UNNAMED}{}", self.record.functions.len() + 1))
            }),
        };
        self.directory.current = Some(function);
        let [before, after] =
            [patch.before(), patch.after()].map(|dump| Seen { id: self.store.intern(dump), dump });
        let history = self.history(function);
        history.before(pass, before);
        history.after(pass, after, Claim::Changed);
    }

    fn named_function(&mut self, name: &str, patch: &Patch) -> usize {
        if self.directory.unnamed > 0
            && self.directory.find(name).is_none()
            && patch.before().language == Language::Ir
            && let Some(function) = self.function_with_blocks(patch, |it| it.starts_with(UNNAMED))
        {
            let old = std::mem::replace(&mut self.record.functions[function].name, name.to_owned());
            self.directory.rename(&old, name);
            self.directory.unnamed -= 1;
        }
        self.function(name)
    }

    /// Patches come in the module's order, so the search starts after the latest function.
    fn function_with_blocks(&self, patch: &Patch, wanted: impl Fn(&str) -> bool) -> Option<usize> {
        let functions = &self.record.functions;
        let start = self.directory.current.map_or(0, |current| current + 1);
        (start..functions.len()).chain(0..start).find(|&function| {
            wanted(&functions[function].name) && functions[function].has_blocks(patch.before().text)
        })
    }
}
