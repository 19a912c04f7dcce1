//! Works out which functions a banner means.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Interpreter;
use crate::banner::Unit;
use crate::body::{Body, Dump};
use crate::history::{History, header};

/// Functions go by their index in the record.
#[derive(Default)]
pub struct Directory {
    by_name: FxHashMap<String, usize>,
    /// The function that passes are running on, which a loop's banner may leave out.
    pub current: Option<usize>,
    /// The latest function like `@0`. Banners call each of them the empty name.
    nameless: Option<usize>,
    /// How many functions are known only from patches that do not name them.
    pub unnamed: usize,
    module: Vec<u8>,
    /// The functions of that module's latest dump.
    members: Vec<usize>,
    /// While a second module's first dump is read, the number of functions from before it.
    inherited: usize,
}

impl Directory {
    /// Returns whether the latest module is the same.
    pub fn enter_module(&mut self, id: &[u8]) -> bool {
        let is_same = self.module == id;
        if !is_same {
            self.inherited = if self.module.is_empty() { 0 } else { self.by_name.len() };
            self.module = id.to_vec();
            self.members.clear();
        }
        is_same
    }

    pub fn is_of_another_module(&self, function: usize) -> bool {
        function < self.inherited
    }

    /// Returns the members that are gone.
    pub fn set_members(&mut self, members: Vec<usize>) -> Vec<usize> {
        self.inherited = 0;
        if members == self.members {
            return vec![];
        }
        let kept: FxHashSet<_> = members.iter().copied().collect();
        let mut gone = std::mem::replace(&mut self.members, members);
        gone.retain(|function| !kept.contains(function));
        gone
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.nameless.filter(|_| name.is_empty()).or_else(|| self.by_name.get(name).copied())
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(function) = self.by_name.remove(old) {
            self.by_name.insert(new.to_owned(), function);
        }
    }
}

impl Interpreter {
    /// A function's history, for adding a step to.
    pub(super) fn history(&mut self, function: usize) -> &mut History {
        self.steps += 1;
        &mut self.record.functions[function]
    }

    /// Finds a function, or adds it.
    pub(super) fn function(&mut self, name: &str) -> usize {
        let function = self.directory.find(name).unwrap_or_else(|| {
            self.directory.by_name.insert(name.to_owned(), self.record.functions.len());
            self.record.functions.push(History::new(name.to_owned(), self.nothing));
            self.record.functions.len() - 1
        });
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            self.directory.nameless = Some(function);
        }
        function
    }

    /// A loop that no function is known for goes by its header.
    pub(super) fn function_of_loop(&mut self, unit: Unit, dump: &Dump) -> usize {
        if let Some(name) = unit.function() {
            return self.function(name);
        }
        let has_a_name =
            |&function: &usize| !self.record.functions[function].name.starts_with("loop %");
        let current = self.directory.current.filter(has_a_name);
        current.unwrap_or_else(|| {
            self.function(&format!("loop %{}", String::from_utf8_lossy(header(dump.text))))
        })
    }

    pub(super) fn functions_of(&mut self, unit: Unit) -> Vec<usize> {
        let functions: Vec<_> = match unit {
            Unit::Module => {
                let exists = |&function: &usize| self.record.functions[function].exists();
                return match self.directory.module.is_empty() {
                    true => (0..self.record.functions.len()).filter(exists).collect(),
                    false => self.directory.members.iter().copied().filter(exists).collect(),
                };
            }
            Unit::Function(name) | Unit::Loop(Some(name)) => vec![self.function(name)],
            Unit::Cycle(names) => match self.directory.find(names) {
                Some(function) => vec![function],
                None => names.split(", ").filter_map(|name| self.directory.find(name)).collect(),
            },
            Unit::Loop(None) | Unit::Unknown => self.directory.current.into_iter().collect(),
        };
        self.directory.current = functions.last().copied();
        functions
    }

    /// The functions that a pass ran on, where it prints their whole module.
    pub(super) fn subjects_in(&mut self, module: &Body, unit: Unit) -> Vec<usize> {
        if self.directory.members.is_empty() {
            for (name, _) in &module.dumps {
                self.function(name);
            }
        }
        self.functions_of(unit)
    }
}
