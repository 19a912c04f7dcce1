//! What a loop's own instructions and attributes say about how it ends.

use passlens_ir::{BlockId, Flags, InstId, Metadata, Op};

use crate::LoopId;
use crate::evolution::Evolution;
use crate::poison::{always_continues, call_has};

#[derive(Clone, Copy, Default)]
pub(in crate::evolution) struct Conduct {
    /// The block that leaves the loop, if there is just one.
    pub only_exiting: Option<BlockId>,
    /// The same, if besides no call can throw or stay away.
    pub only_way_out: Option<BlockId>,
    /// The language lets the compiler assume that it ends.
    pub must_end: bool,
}

impl Evolution<'_> {
    pub(in crate::evolution) fn conduct(&mut self, id: LoopId) -> Conduct {
        if let Some(&known) = self.conduct.get(&id) {
            return known;
        }
        if !self.spend(1) {
            return Conduct::default();
        }
        let (module, function) = (self.module, self.function);
        let blocks = self.loops.blocks(id).into_iter();
        let insts: Vec<_> = blocks.flat_map(|block| function.insts_of(block)).collect();
        self.spend(insts.len());
        let only_exiting = if let [only] = self.loops.exiting(id)[..] { Some(only) } else { None };
        let is_plain = insts.iter().all(|&inst| always_continues(module, function, inst));
        let attributes = module.attributes_of(function);
        let must_progress = attributes.has("mustprogress") || self.is_marked_to_progress(id);
        let must_end = attributes.has("willreturn")
            || must_progress && !insts.iter().any(|&inst| self.counts_as_progress(inst));
        let conduct =
            Conduct { only_exiting, only_way_out: only_exiting.filter(|_| is_plain), must_end };
        self.conduct.insert(id, conduct);
        conduct
    }

    fn is_marked_to_progress(&self, id: LoopId) -> bool {
        let branch = self.loops.latch(id).and_then(|latch| self.function.terminator(latch));
        let attached = branch.iter().flat_map(|&branch| &self.function[branch].metadata);
        let lists = attached
            .filter(|it| it.kind == "llvm.loop")
            .filter_map(|it| self.module.node(&it.node));
        let mut hints = lists.flat_map(|list| list.values()).filter_map(|it| self.module.node(it));
        hints.any(|hint| {
            matches!(hint.values().next(), Some(Metadata::Text(name)) if name == "llvm.loop.mustprogress")
        })
    }

    /// Whether a loop that does this for ever is well defined.
    fn counts_as_progress(&self, id: InstId) -> bool {
        let inst = &self.function[id];
        match &inst.op {
            Op::Load { atomic, .. } | Op::Store { atomic, .. } => {
                atomic.is_some() || inst.flags.contains(Flags::VOLATILE)
            }
            Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw { .. } => true,
            op => op.as_call().is_some_and(|call| match self.module.intrinsic(call) {
                Some("memset" | "memcpy" | "memmove") => {
                    call.args.last().and_then(|volatile| self.module.as_number(volatile.value))
                        != Some(0)
                }
                _ => !call_has(self.module, call, "speculatable"),
            }),
        }
    }
}
