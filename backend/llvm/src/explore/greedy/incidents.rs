//! Tells of each spill, split and move into a tuple, and of what stood in the way.

use std::collections::{BTreeMap, HashMap};

use passlens_base::trace::{Incident, InstId, Reason};
use passlens_base::words::count;
use passlens_isa::{PhysReg, op};
use passlens_mir::{FrameIndex, Inst, RegOperand, VReg, print_reg};

use super::lives::Stretch;
use super::pieces::Piece;
use super::pressure::Crowd;
use super::{Run, name_of, rules};

/// Of each kind. The chart shows the rest too.
const MOST_INCIDENTS: usize = 200;
/// In a reason. Its incident has all.
const MOST_NAMES: usize = 12;

/// The instructions of the result that the allocator added, or changed, for one value.
#[derive(Default)]
struct Fate {
    slot: Option<FrameIndex>,
    stores: Vec<InstId>,
    loads: Vec<InstId>,
    clones: Vec<InstId>,
    moves: Vec<InstId>,
}

fn overlap(a: &[Stretch], b: &[Stretch]) -> bool {
    a.iter()
        .any(|a| b.get(b.partition_point(|b| b.end <= a.start)).is_some_and(|b| b.start < a.end))
}

impl Run<'_> {
    pub fn incidents(&self) -> Vec<(Incident, Reason)> {
        // The first row of each position has the instruction itself; the others were added after it.
        let rows: HashMap<_, _> = self.rows().into_iter().rev().map(|(id, at)| (at, id)).collect();
        let mut fates = Vec::from_iter(self.fates());
        fates.sort_by_key(|(_, fate)| (fate.slot.is_none(), fate.clones.is_empty()));
        let of_values = fates.iter().filter_map(|(value, fate)| self.tell(*value, fate, &rows));
        let of_tuples = self.result.all_insts().filter_map(|inst| self.move_into_tuple(inst));
        of_values.take(MOST_INCIDENTS).chain(of_tuples.take(MOST_INCIDENTS)).collect()
    }

    fn fates(&self) -> BTreeMap<VReg, Fate> {
        let mut fates: BTreeMap<VReg, Fate> = BTreeMap::new();
        for id in self.result.all_insts() {
            let inst = &self.result[id];
            let named: Vec<_> = self.pieces.named_by(inst).collect();
            for &piece in &named {
                if let (Piece::Slot(slot), Some(value)) = (piece, self.pieces.origin(piece)) {
                    let fate = fates.entry(value).or_default();
                    fate.slot = Some(slot);
                    fate.stores.extend(inst.may_store().then_some(id));
                    fate.loads.extend((inst.may_load() || !inst.may_store()).then_some(id));
                }
            }
            let has_slot = named.iter().any(|piece| matches!(piece, Piece::Slot(_)));
            let result = inst.reg_operand(0).filter(|it| it.is_def()).and_then(|it| it.reg.virt());
            let value = result.and_then(|reg| self.pieces.origin(Piece::Reg(reg)));
            match value.filter(|_| !has_slot && self.pieces.earlier(id).is_none()) {
                Some(value) if self.moved(inst).is_some() => {
                    fates.entry(value).or_default().moves.push(id)
                }
                Some(value) if !matches!(inst.opcode, op::COPY | op::KILL | op::IMPLICIT_DEF) => {
                    fates.entry(value).or_default().clones.push(id);
                }
                _ => {}
            }
        }
        fates
    }

    /// The registers that a copy writes and reads, if they differ.
    fn moved(&self, inst: &Inst) -> Option<[PhysReg; 2]> {
        let side = |index| self.homes.register_of(self.result, inst.reg_operand(index)?);
        let is_copy = inst.opcode == op::COPY && inst.reg_operand(1).is_some_and(RegOperand::reads);
        Some([side(0)?, side(1)?]).filter(|[to, from]| is_copy && to != from)
    }

    fn tell(
        &self,
        value: VReg,
        fate: &Fate,
        rows: &HashMap<usize, InstId>,
    ) -> Option<(Incident, Reason)> {
        let (name, crowd) = (print_reg(self.given, value), self.pressure.crowd(value)?);
        let (rule, word, what) = match fate.slot {
            Some(slot) => {
                let (stores, loads) =
                    (count(fate.stores.len(), "store"), count(fate.loads.len(), "load"));
                let what =
                    format!("is spilled to `{}`, with {stores} and {loads}", self.slot_name(slot));
                (&rules::SPILLED, "spilled", what)
            }
            None if fate.clones.is_empty() => (
                &rules::SPLIT,
                "split",
                format!("is split, with {}", count(fate.moves.len(), "move")),
            ),
            None => {
                let what = format!("is made anew, in {}", count(fate.clones.len(), "place"));
                (&rules::RECOMPUTED, "recomputed", what)
            }
        };
        let at = *(0..=crowd.position).rev().find_map(|position| rows.get(&position))?;
        let message = format!("`{name}` {what}. {}", self.scarcity(&crowd));
        let others = crowd.values.iter().filter(|&&other| other != value);
        let others: Vec<_> = others.map(|&other| print_reg(self.given, other)).collect();
        let listed: Vec<_> = others.iter().take(MOST_NAMES).map(|it| format!("`{it}`")).collect();
        let rivals = match others.len() - listed.len() {
            _ if listed.is_empty() => String::new(),
            0 => format!(" Also live there: {}.", listed.join(", ")),
            more => format!(" Also live there: {}, and {more} more.", listed.join(", ")),
        };
        let added = [&fate.stores, &fate.loads, &fate.clones, &fate.moves].into_iter().flatten();
        let about = [at].into_iter().chain(added.map(|inst| self.ids[inst]).filter(|&it| it != at));
        let reason = Reason::applied(rule, format!("{message}{rivals}")).about(about);
        let (title, values) = (format!("{name} {word}"), [vec![name], others].concat());
        Some((Incident { title, message, at, values }, reason))
    }

    fn scarcity(&self, &Crowd { name, is_at_call, needed, available, .. }: &Crowd) -> String {
        match (is_at_call, needed > available) {
            (true, _) if available == 0 => {
                format!("It lives across a call that preserves no register of the class `{name}`.")
            }
            (true, true) => format!(
                "Across a call, {needed} registers are needed, and it preserves {available} for the class `{name}`."
            ),
            (false, true) => {
                format!(
                    "At one point, {needed} {name} registers are needed, and there are {available}."
                )
            }
            (true, false) => format!(
                "No class runs out in its life. The nearest is at a call, where {needed} of the {available} preserved registers are needed; LLVM does not say what decided."
            ),
            (false, false) => format!(
                "No class runs out in its life. At most {needed} of the {available} {name} registers are needed; LLVM does not say what decided."
            ),
        }
    }

    fn move_into_tuple(&self, id: InstId) -> Option<(Incident, Reason)> {
        let (function, copy) = (self.result, &self.result[id]);
        let [to, from] = self.pieces.earlier(id).and(self.moved(copy))?;
        let (target, source) = (copy.reg_operand(0)?, copy.reg_at(1));
        let (tuple, index) = (target.reg.virt()?, target.sub_reg?);
        let home = self.homes.of(name_of(function, tuple))?;
        if self.files.taken_by(home) == self.files.taken_by(to) {
            return None;
        }
        let takes_whole = |inst: &InstId| {
            let mut uses = function[*inst].uses();
            function[*inst].opcode != op::COPY
                && uses.any(|it| it.reg == target.reg && it.sub_reg.is_none())
        };
        let readers = function.uses_of(tuple).into_iter().map(|operand| operand.inst);
        let place = |inst: InstId| self.lives.positions.get(&inst).copied();
        let reader =
            readers.filter(takes_whole).min_by_key(|&it| (place(it) < place(id), place(it)));
        let name = |reg| print_reg(function, reg);
        let part = copy.reg_operand(1)?.sub_reg.map(|part| format!(".{}", part.name()));
        let (tuple_name, source_name) =
            (name(target.reg), name(source) + &part.unwrap_or_default());
        let [to, from, home] = [to, from, home].map(|reg| name(reg.into()));
        let mut message = format!(
            "The tuple `{tuple_name}`, in `{home}`, forces a move from `{from}` to `{to}`: `{source_name}` becomes its part `{}`",
            index.name()
        );
        message.extend(reader.map(|reader| {
            let opcode = function.names.opcode(function[reader].opcode);
            format!(", and `{opcode}` needs the parts in consecutive registers")
        }));
        message += ".";
        let source_life = source.virt().filter(|&it| it != tuple).map(|it| self.lives.of(it));
        let is_in_the_way = source_life.is_some_and(|life| overlap(&life, &self.lives.of(tuple)));
        if self.homes.keeps_tuples_whole && is_in_the_way {
            message += &format!(
                " `{source_name}` cannot be in `{to}` from the start: the two are live at once, and LLVM keeps all of a tuple's registers while any part is live."
            );
        }
        let value = |reg: VReg| self.origin_name(Piece::Reg(reg)).unwrap_or(name(reg.into()));
        let mut values: Vec<_> = [tuple].into_iter().chain(source.virt()).map(value).collect();
        values.dedup();
        let about = [id].into_iter().chain(reader).map(|inst| self.ids[&inst]);
        let reason = Reason::declined(&rules::COPY_TUPLE, &message).about(about);
        let title = format!("move into {tuple_name}");
        Some((Incident { title, message, at: self.ids[&id], values }, reason))
    }
}
