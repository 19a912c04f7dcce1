//! The function under edit, with its uses kept current.

use cranelift_entity::SecondaryMap;
use passlens_base::graph::Dominators;
use passlens_base::trace::Reason;
use passlens_ir::{Builder, Function, InstId, Module, Op, Uses, Value};
use rustc_hash::FxHashMap;

use super::legality::Unit;
use passlens_passes::debug_values::DebugValues;
use passlens_passes::names::Names;

pub struct Editor<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    pub unit: Unit,
    pub reasons: Vec<Reason>,
    names: Names,
    uses: Uses,
    dominators: Dominators,
    /// A new instruction has the position of the one that it stands before.
    positions: SecondaryMap<InstId, usize>,
    replaced: FxHashMap<InstId, Value>,
    /// As in LLVM these stay until the end, and count as users until then.
    pub dead: Vec<InstId>,
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a mut Module, function: &'a mut Function, unit: Unit) -> Self {
        let mut positions = SecondaryMap::new();
        function.insts().enumerate().for_each(|(position, id)| positions[id] = position);
        Self {
            names: Names::new(module, function),
            uses: Uses::new(function),
            dominators: Dominators::new(&function.cfg()),
            module,
            function,
            unit,
            positions,
            reasons: vec![],
            replaced: FxHashMap::default(),
            dead: vec![],
        }
    }

    pub fn name(&self, id: InstId) -> String {
        self.names.inst(self.function, id)
    }

    /// In the order of LLVM's use lists: the latest first.
    pub fn users(&self, id: InstId) -> Vec<InstId> {
        let all = self.uses.of(id).iter().rev().copied();
        all.filter(|&user| self.function.block_of(user).is_some()).collect()
    }

    pub fn mask(&self, shuffle: InstId) -> &[Option<u32>] {
        if let Op::Shuffle { mask, .. } = &self.function[shuffle].op { mask } else { &[] }
    }

    pub fn dominates(&self, first: InstId, second: InstId) -> bool {
        match [first, second].map(|id| self.function.block_of(id)) {
            [Some(a), Some(b)] if a != b => self.dominators.dominates(a.node(), b.node()),
            _ => self.positions[first] < self.positions[second],
        }
    }

    pub fn build<T>(&mut self, before: InstId, work: impl FnOnce(&mut Builder) -> T) -> T {
        let mut builder = Builder::before(self.module, self.function, before);
        let result = work(&mut builder);
        for made in builder.made {
            self.uses.add(self.function, made);
            self.positions[made] = self.positions[before];
        }
        result
    }

    pub fn replace(&mut self, old: InstId, new: Value) {
        self.uses.replace(self.function, old, new);
        self.replaced.insert(old, new);
    }

    /// Takes an instruction out at once.
    pub fn erase(&mut self, id: InstId) {
        self.function.remove(id);
        self.dead.push(id);
    }

    pub fn finish(self) -> Vec<Reason> {
        self.function.replace_uses(&self.replaced);
        let mut debug_values = DebugValues::new(self.function);
        for id in self.dead {
            debug_values.remove(self.module, self.function, id);
        }
        self.reasons
    }
}
