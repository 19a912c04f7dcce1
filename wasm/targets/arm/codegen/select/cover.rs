//! Decides which nodes get a register, and by which pattern.

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_isa::Subtarget;
use passlens_pass::Refusal;
use rustc_hash::FxHashMap;

use crate::arm::codegen::graph::{NodeId, Op};
use crate::arm::codegen::lower::Lowered;
use crate::arm::codegen::patterns::{Match, Matcher};

pub struct Cover {
    needed: EntitySet<NodeId>,
    pub matches: FxHashMap<NodeId, Match>,
}

impl Cover {
    pub fn new(lowered: &Lowered, subtarget: &Subtarget) -> Result<Self, Refusal> {
        let graph = &lowered.graph;
        let mut use_counts = SecondaryMap::new();
        let is_live = walk(lowered, |id| Ok(graph[id].args.to_vec()))?;
        let operands =
            is_live.keys().filter(|&id| is_live.contains(id)).flat_map(|id| &graph[id].args);
        let incoming = lowered.phis.iter().flat_map(|phi| phi.incoming.iter().map(|from| from.0));
        for used in operands.copied().chain(incoming).chain(lowered.exit_values()) {
            use_counts[used] += 1;
        }

        let matcher = Matcher { graph, subtarget, use_counts: &use_counts };
        let mut matches = FxHashMap::default();
        let needed = walk(lowered, |id| {
            let args = &graph[id].args[..];
            let is_defined = |&arg: &NodeId| graph[arg].op != Op::Undef;
            Ok(match graph[id].op {
                Op::Const | Op::Undef | Op::Input | Op::Frame | Op::Symbol => vec![],
                Op::Cast | Op::Part | Op::Result => vec![args[0]],
                Op::SetPart => vec![args[0], args[1]],
                Op::Join => args.iter().copied().filter(is_defined).collect(),
                Op::Structured(_) => args[..args.len() - 1].to_vec(),
                op => {
                    let found = matcher.best(id).ok_or_else(|| {
                        let (name, ty) = (op.name(), matcher.subject(id));
                        Refusal(format!("no instruction of this processor does `{name}` on `{ty}`"))
                    })?;
                    matches.entry(id).or_insert(found).inputs.clone()
                }
            })
        })?;
        Ok(Self { needed, matches })
    }

    pub fn needs(&self, id: NodeId) -> bool {
        self.needed.contains(id)
    }
}

/// All that effects and exits depend on, where `inputs` says what one node does.
fn walk(
    lowered: &Lowered,
    mut inputs: impl FnMut(NodeId) -> Result<Vec<NodeId>, Refusal>,
) -> Result<EntitySet<NodeId>, Refusal> {
    let graph = &lowered.graph;
    let must_happen = |&id: &NodeId| {
        graph[id].op.has_effect() || graph[id].op.reads_memory() && graph.places[id].is_volatile
    };
    let phis: FxHashMap<_, _> = lowered.phis.iter().map(|phi| (phi.node, phi)).collect();
    let mut pending: Vec<_> = graph.nodes.keys().filter(must_happen).collect();
    pending.extend(lowered.exit_values());
    let mut reached = EntitySet::new();
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            pending.extend(inputs(id)?);
            pending.extend(phis.get(&id).iter().flat_map(|phi| &phi.incoming).map(|from| from.0));
        }
    }
    Ok(reached)
}
