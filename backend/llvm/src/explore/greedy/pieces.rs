//! Which value each new register and each new stack slot is a piece of.
//!
//! The allocator keeps the order of a block. It adds copies, stores, loads and clones of cheap
//! definitions; it drops some of those; and it may fold a stack slot into an instruction. So the
//! two blocks are aligned, and a new name takes the value that stood in its place. From there it
//! spreads along the instructions that were added.

use std::collections::{BTreeSet, HashMap, HashSet};

use passlens_isa::op;
use passlens_mir::{
    BlockId, FrameIndex, Function, Inst, InstId, Operand, Reg, VReg, print_operand,
};

use super::name_of;

/// Of the table that aligns one block.
const MOST_PAIRS: usize = 50_000_000;

/// Something of the result that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    Reg(VReg),
    Slot(FrameIndex),
}

pub struct Pieces {
    origins: HashMap<Piece, VReg>,
    earlier: HashMap<InstId, InstId>,
    pub spill_slots: HashSet<FrameIndex>,
}

/// An instruction, with a number for its opcode and all operands but its virtual registers.
type Line = (InstId, usize);

struct Aligner<'f> {
    given: &'f Function,
    result: &'f Function,
    pieces: Pieces,
}

impl Pieces {
    /// `None` if a block is too long.
    pub fn new(given: &Function, result: &Function) -> Option<Self> {
        let by_name: HashMap<_, _> = given.vregs().map(|it| (name_of(given, it), it)).collect();
        let kept = |reg| Some((Piece::Reg(reg), *by_name.get(name_of(result, reg))?));
        let kept: HashMap<_, _> = result.vregs().filter_map(kept).collect();
        let old_slots: HashSet<_> = locals(given).map(|slot| given.frame_id(slot)).collect();
        let spill_slots = locals(result).filter(|&it| !old_slots.contains(&result.frame_id(it)));
        let (origins, spill_slots) = (kept.clone(), spill_slots.collect());
        let pieces = Self { origins, earlier: HashMap::new(), spill_slots };
        let mut aligner = Aligner { given, result, pieces };

        let mut numbers = HashMap::new();
        let blocks = given.blocks().iter().zip(result.blocks());
        let blocks = blocks.map(|(&old, &new)| {
            [lines(given, old, &mut numbers), lines(result, new, &mut numbers)]
        });
        let blocks: Vec<_> = blocks.collect();
        // One copy looks like another, until the other instructions have told whose pieces it joins.
        for is_last in [false, true] {
            let pairs: Option<Vec<_>> = blocks.iter().map(|block| aligner.align(block)).collect();
            let pairs = pairs?.concat();
            aligner.pieces.earlier = pairs.iter().map(|&(old, new)| (new, old)).collect();
            aligner.pieces.origins.clone_from(&kept);
            pairs.iter().for_each(|&pair| aligner.name_in_place(pair, false));
            if is_last {
                aligner.spread();
                pairs.iter().for_each(|&pair| aligner.name_in_place(pair, true));
                aligner.spread();
                pairs.iter().for_each(|&pair| _ = aligner.name_folded(pair));
                aligner.spread();
            }
        }
        Some(aligner.pieces)
    }

    /// A value of the function that the allocator was given.
    pub fn origin(&self, piece: Piece) -> Option<VReg> {
        self.origins.get(&piece).copied()
    }

    /// What an instruction of the result was before, unless it is new.
    pub fn earlier(&self, inst: InstId) -> Option<InstId> {
        self.earlier.get(&inst).copied()
    }

    /// The registers and spill slots that an instruction of the result names. A tuple that is
    /// stored part by part comes several times.
    pub fn named_by<'a>(&'a self, inst: &'a Inst) -> impl Iterator<Item = Piece> + 'a {
        inst.operands.iter().filter_map(|operand| match operand {
            Operand::Frame(slot) => self.spill_slots.contains(slot).then_some(Piece::Slot(*slot)),
            _ => operand.reg()?.virt().map(Piece::Reg),
        })
    }
}

fn locals(function: &Function) -> impl Iterator<Item = FrameIndex> {
    let operands = function.all_insts().flat_map(|inst| &function[inst].operands);
    operands.filter_map(|operand| match operand {
        Operand::Frame(slot @ FrameIndex::Local(_)) => Some(*slot),
        _ => None,
    })
}

fn lines(function: &Function, block: BlockId, numbers: &mut HashMap<String, usize>) -> Vec<Line> {
    let line = |id: InstId| {
        let inst = &function[id];
        let mut text = function.names.opcode(inst.opcode).to_owned();
        for operand in inst.explicit_operands() {
            let is_virtual = operand.reg().and_then(Reg::virt).is_some();
            text += &if is_virtual { "%".into() } else { print_operand(function, operand) };
            text += ",";
        }
        let count = numbers.len();
        (id, *numbers.entry(text).or_insert(count))
    };
    function.insts(block).map(line).collect()
}

fn values(inst: &Inst) -> impl Iterator<Item = VReg> {
    inst.reg_operands().filter_map(|operand| operand.reg.virt())
}

impl Aligner<'_> {
    /// 0 if `new` cannot have been `old`. The more is known to agree, the higher.
    fn likeness(
        &self,
        (old, old_number): Line,
        (new, new_number): Line,
        may_be_folded: bool,
    ) -> u32 {
        if old_number != new_number && !may_be_folded {
            return 0;
        }
        let (old, new) = (&self.given[old], &self.result[new]);
        if old_number == new_number {
            let mut pairs = values(old).zip(values(new));
            let agree = |known: u32, (old, new)| match self.pieces.origin(Piece::Reg(new)) {
                Some(origin) => (origin == old).then_some(known + 1),
                None => Some(known),
            };
            return pairs.try_fold(8, agree).unwrap_or(0);
        }
        let stem = |inst: &Inst| inst.opcode.name().get(..3);
        let is_akin =
            old.opcode != new.opcode && (old.opcode == op::COPY || stem(old) == stem(new));
        let mut origins = self.pieces.named_by(new).filter_map(|piece| self.pieces.origin(piece));
        let agree = |known: u32, origin| values(old).any(|it| it == origin).then_some(known + 1);
        if is_akin { origins.try_fold(1, agree).unwrap_or(0) } else { 0 }
    }

    /// The pairs, in order, whose likeness adds up to the most.
    fn align(&self, [old, new]: &[Vec<Line>; 2]) -> Option<Vec<(InstId, InstId)>> {
        #[derive(Clone, Copy)]
        enum Move {
            Pair,
            Drop,
            Add,
        }
        let pair = |(old, new): (&Line, &Line)| (old.0, new.0);
        if old.len() == new.len()
            && old.iter().zip(new).all(|it| self.likeness(*it.0, *it.1, false) > 0)
        {
            return Some(old.iter().zip(new).map(pair).collect());
        }
        let size = Some(old.len() * new.len()).filter(|&size| size <= MOST_PAIRS)?;
        let accesses =
            |line: &Line| self.result[line.0].may_load() || self.result[line.0].may_store();
        let may_be_folded: Vec<_> = new.iter().map(accesses).collect();
        let (mut moves, mut best) = (vec![Move::Add; size], vec![0; new.len() + 1]);
        for i in (0..old.len()).rev() {
            let mut diagonal = 0;
            for j in (0..new.len()).rev() {
                let likeness = self.likeness(old[i], new[j], may_be_folded[j]);
                let paired = if likeness > 0 { diagonal + likeness } else { 0 };
                diagonal = best[j];
                (moves[i * new.len() + j], best[j]) = match best[j].max(best[j + 1]) {
                    unpaired if likeness > 0 && paired >= unpaired => (Move::Pair, paired),
                    unpaired if best[j] == unpaired => (Move::Drop, unpaired),
                    unpaired => (Move::Add, unpaired),
                };
            }
        }
        let (mut pairs, mut i, mut j) = (vec![], 0, 0);
        while i < old.len() && j < new.len() {
            match moves[i * new.len() + j] {
                Move::Pair => {
                    pairs.push(pair((&old[i], &new[j])));
                    (i, j) = (i + 1, j + 1);
                }
                Move::Drop => i += 1,
                Move::Add => j += 1,
            }
        }
        Some(pairs)
    }

    /// A copy, or the definition of a constant, may be one that the allocator added.
    fn name_in_place(&mut self, (old, new): (InstId, InstId), trusts_all: bool) {
        let (old, new) = (&self.given[old], &self.result[new]);
        if old.opcode != new.opcode || (old.opcode == op::COPY && !trusts_all) {
            return;
        }
        for (was, is) in old.reg_operands().zip(new.reg_operands()) {
            let is_sure = trusts_all || is.is_use() || !new.opcode.is_rematerializable();
            if let (Reg::Virt(was), Reg::Virt(is), true) = (was.reg, is.reg, is_sure) {
                self.pieces.origins.entry(Piece::Reg(is)).or_insert(was);
            }
        }
    }

    /// With a slot folded in, a result stays a result, and the slot stands for what is left.
    fn name_folded(&mut self, (old, new): (InstId, InstId)) -> Option<()> {
        let (old, new) = (&self.given[old], &self.result[new]);
        let result = |inst: &Inst| inst.defs().find_map(|def| def.reg.virt());
        if let Some((was, is)) = result(old).zip(result(new)) {
            self.pieces.origins.entry(Piece::Reg(is)).or_insert(was);
        }
        let named: Vec<_> = self.pieces.named_by(new).collect();
        let is_taken =
            |value: &VReg| named.iter().any(|it| self.pieces.origin(*it) == Some(*value));
        let left: HashSet<_> = values(old).filter(|value| !is_taken(value)).collect();
        let mut unknown = named.iter().filter(|&&piece| self.pieces.origin(piece).is_none());
        let piece = *unknown.next().filter(|_| unknown.next().is_none() && left.len() == 1)?;
        self.pieces.origins.insert(piece, left.into_iter().next()?);
        Some(())
    }

    /// Both sides of an added copy, store or load hold the same value.
    fn spread(&mut self) {
        let mut links: HashMap<Piece, Vec<Piece>> = HashMap::new();
        let mut pending = vec![];
        for id in self.result.all_insts().filter(|&id| self.pieces.earlier(id).is_none()) {
            let inst = &self.result[id];
            let named = Vec::from_iter(self.pieces.named_by(inst).collect::<BTreeSet<_>>());
            let has_slot = named.iter().any(|piece| matches!(piece, Piece::Slot(_)));
            if let (&[a, b], true) = (&named[..], inst.opcode == op::COPY || has_slot) {
                links.entry(a).or_default().push(b);
                links.entry(b).or_default().push(a);
                pending.extend([a, b]);
            }
        }
        while let Some(piece) = pending.pop() {
            let Some(origin) = self.pieces.origin(piece) else { continue };
            for other in links.remove(&piece).into_iter().flatten() {
                self.pieces.origins.entry(other).or_insert(origin);
                pending.push(other);
            }
        }
    }
}
