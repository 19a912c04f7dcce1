//! Credits the IR instructions that got no machine instruction of their own to one that does their
//! work. Without an origin that names them, they would count as removed.

use passlens_ir::{self as ir, CastOp, Op, Value};
use passlens_isa::op as generic;
use passlens_mir::InstId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::Emitter;
use crate::arm::codegen::graph;

/// For an IR instruction, the machine instruction that gives its result.
type Workers = FxHashMap<InstId, InstId>;

impl Emitter<'_, '_> {
    pub fn credit_absorbed(&mut self, source: &ir::Function) {
        let own = self.own_workers();
        let mut workers = own.clone();
        self.add_further_results(&mut workers);
        add_repeats_and_aliases(source, &mut workers);
        for id in add_folded_operands(source, &own, &mut workers) {
            self.function[workers[&id]].origins.push(id);
        }
    }

    /// The last that was made for each, but for the copies that take its result apart.
    fn own_workers(&self) -> Workers {
        let mut workers = Workers::default();
        for made in self.function.all_insts() {
            for &origin in &self.function[made].origins {
                if self.function[made].opcode != generic::COPY || !workers.contains_key(&origin) {
                    workers.insert(origin, made);
                }
            }
        }
        workers
    }

    /// One `vtrn` computes two shuffles, and was made for the first.
    fn add_further_results(&mut self, workers: &mut Workers) {
        let graph = &self.lowered.graph;
        for (node, place) in graph.places.iter() {
            if graph[node].op == graph::Op::Result
                && self.cover.needs(node)
                && let Some(origin) = place.source
            {
                let result = self.value(node);
                if let Some(worker) = self.function.def_of(result) {
                    workers.entry(origin).or_insert(worker);
                }
            }
        }
    }
}

/// An instruction may repeat one of its block, or only give another name to a result.
fn add_repeats_and_aliases(source: &ir::Function, workers: &mut Workers) {
    for block in source.cfg().reverse_post_order().into_iter().map(ir::BlockId::from) {
        let mut firsts = FxHashMap::default();
        for id in source.insts_of(block) {
            let inst = &source[id];
            let same = match inst.op {
                Op::ExtractValue { aggregate: Value::Inst(whole), .. }
                | Op::Cast { op: CastOp::Bitcast, value: Value::Inst(whole) }
                | Op::Freeze(Value::Inst(whole)) => whole,
                _ => *firsts.entry((&inst.op, inst.ty)).or_insert(id),
            };
            if let Some(&worker) = workers.get(&same) {
                workers.entry(id).or_insert(worker);
            }
        }
    }
}

/// Any other that is used has been folded into its user. Returns all that are used, and have no
/// machine instruction of their own.
fn add_folded_operands(source: &ir::Function, own: &Workers, workers: &mut Workers) -> Vec<InstId> {
    let mut pending: Vec<_> = source.insts().filter(|id| own.contains_key(id)).collect();
    let mut reached: FxHashSet<_> = pending.iter().copied().collect();
    let mut absorbed = vec![];
    while let Some(user) = pending.pop() {
        for operand in source[user].op.operands() {
            if let Value::Inst(id) = operand
                && reached.insert(id)
            {
                let worker = workers[&user];
                workers.entry(id).or_insert(worker);
                absorbed.push(id);
                pending.push(id);
            }
        }
    }
    absorbed
}
