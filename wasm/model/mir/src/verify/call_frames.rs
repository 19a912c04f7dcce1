//! Call frames: each is closed as it was opened, and none is open at a return.

use passlens_base::trace::InstId;

use super::Verifier;
use crate::{BlockId, Inst};

/// The size of the frame that is open, if any is.
type Open = Option<i64>;

enum Edge {
    Opens(i64),
    Closes(i64),
}

fn edge(inst: &Inst) -> Option<Edge> {
    let (opens, size) = (inst.opens_call_frame()?, inst.imm_at(0)?);
    Some(match opens {
        // The second operand is what earlier instructions have pushed.
        true => Edge::Opens(size.wrapping_add(inst.imm_at(1)?)),
        false => Edge::Closes(size),
    })
}

impl Verifier<'_> {
    pub(super) fn call_frames(&mut self) {
        let function = self.function;
        let Some(&entry) = function.blocks().first() else { return };
        let mut on_entry: Vec<Option<Open>> = vec![None; function.blocks().len()];
        on_entry[0] = Some(None);
        let mut pending = vec![(entry, None)];
        while let Some((block, open)) = pending.pop() {
            let open = self.frames_in(block, open);
            for to in function[block].successors() {
                match on_entry[function.block_position(to)].replace(open) {
                    None => pending.push((to, open)),
                    Some(other) if other != open => {
                        return self.bad_block(to, "is entered with different call frames open");
                    }
                    Some(_) => {}
                }
            }
        }
    }

    /// Returns what is open at the end of the block.
    fn frames_in(&mut self, block: BlockId, mut open: Open) -> Open {
        let function = self.function;
        for inst in function.top_level_insts(block) {
            if let Some(edge) = edge(&function[inst]) {
                open = self.cross(inst, edge, open);
            }
        }
        if open.is_some()
            && function.last_inst(block).is_some_and(|it| function[it].opcode.is_return())
        {
            self.bad_block(block, "returns with a call frame open");
        }
        open
    }

    fn cross(&mut self, inst: InstId, edge: Edge, open: Open) -> Open {
        match (&edge, open) {
            (Edge::Opens(_), Some(_)) => self.bad_inst(inst, "a call frame is open already"),
            (Edge::Closes(_), None) => self.bad_inst(inst, "no call frame is open"),
            (&Edge::Closes(size), Some(opened)) if size != opened => {
                self.bad_inst(inst, &format!("the call frame was opened with {opened} bytes"));
            }
            _ => {}
        }
        if let Edge::Opens(size) = edge { Some(size) } else { None }
    }
}
