//! Where each lane of each register is live, and which value it holds there.

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use passlens_base::graph::{Dominators, Loops};
use passlens_isa::op;
use passlens_mir::{Function, Inst, InstId, Reg, RegOperand, VReg};
use rustc_hash::FxHashMap;

use crate::arm::codegen::lanes;

/// A lane of a register. Those of the physical registers come first, by their own number.
pub type Variable = usize;

/// From `start` up to `end`. An instruction reads at an even position, and writes at the next.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
    /// Equal for a value and its copies, which may therefore share a register.
    pub value: u32,
}

pub struct Liveness {
    first_variable: SecondaryMap<VReg, Variable>,
    /// By variable, in order.
    pub segments: Vec<Vec<Segment>>,
    /// Where each instruction reads.
    pub positions: SecondaryMap<InstId, u32>,
    /// By the position of the block in the layout.
    pub blocks: Vec<Range<u32>>,
    /// A guess at how often each block runs.
    pub frequencies: Vec<f64>,
    /// A tuple of three has a fourth part that nothing defines. It is never live.
    pub definition_counts: Vec<u32>,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        let cfg = function.cfg();
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let mut this = Self {
            first_variable: SecondaryMap::new(),
            segments: vec![vec![]; lanes::COUNT as usize],
            positions: SecondaryMap::new(),
            blocks: vec![],
            frequencies: cfg
                .nodes()
                .map(|node| 8f64.powi(loops.depth(node).min(6) as i32))
                .collect(),
            definition_counts: vec![],
        };
        for reg in function.vregs() {
            this.first_variable[reg] = this.segments.len();
            this.segments.resize(this.segments.len() + width(function, reg) as usize, vec![]);
        }
        this.number_instructions(function);
        let live_in = this.live_ins(function);
        this.add_segments(function, &live_in);
        this
    }

    pub fn variables(&self, function: &Function, operand: &RegOperand) -> Range<Variable> {
        let (first, lanes) = match operand.reg {
            Reg::Virt(reg) => {
                let class = function.class_of(reg);
                (
                    self.first_variable[reg],
                    class.map(|class| lanes::of_part(class, operand.sub_reg)),
                )
            }
            other => (0, other.phys().and_then(lanes::of_register)),
        };
        lanes.map_or(0..0, |lanes| first + lanes.start as usize..first + lanes.end as usize)
    }

    pub fn variables_of(&self, function: &Function, reg: VReg) -> Range<Variable> {
        self.first_variable[reg]..self.first_variable[reg] + width(function, reg) as usize
    }

    fn written(&self, function: &Function, inst: &Inst) -> Vec<Variable> {
        inst.defs().flat_map(|def| self.variables(function, def)).collect()
    }

    fn read(&self, function: &Function, inst: &Inst) -> Vec<Variable> {
        let all = inst
            .uses()
            .filter(|used| !used.is_undef())
            .flat_map(|used| self.variables(function, used));
        all.filter(|&lane| lane < lanes::COUNT as usize || self.definition_counts[lane] > 0)
            .collect()
    }

    /// For a copy, the variable that each written one gets its value from.
    fn copied(&self, function: &Function, inst: &Inst) -> Range<Variable> {
        let source = inst.reg_operand(1).filter(|_| inst.opcode == op::COPY);
        source.map_or(0..0, |source| self.variables(function, source))
    }

    fn number_instructions(&mut self, function: &Function) {
        self.definition_counts = vec![0; self.segments.len()];
        let mut position = 0;
        for &block in function.blocks() {
            let start = position;
            for id in function.insts(block) {
                position += 2;
                self.positions[id] = position;
                for variable in self.written(function, &function[id]) {
                    self.definition_counts[variable] += 1;
                }
            }
            position += 2;
            self.blocks.push(start..position);
        }
    }

    /// Follows each use back to its definitions, which visits only blocks where it is live.
    fn live_ins(&self, function: &Function) -> Vec<BTreeSet<Variable>> {
        let mut defined = vec![BTreeSet::new(); self.blocks.len()];
        let mut pending = Vec::new();
        for (index, &block) in function.blocks().iter().enumerate() {
            for inst in function.insts(block).map(|id| &function[id]) {
                let exposed =
                    self.read(function, inst).into_iter().filter(|v| !defined[index].contains(v));
                pending.extend(exposed.map(|variable| (index, variable)));
                defined[index].extend(self.written(function, inst));
            }
        }
        let mut live_in = vec![BTreeSet::new(); self.blocks.len()];
        while let Some((index, variable)) = pending.pop() {
            if live_in[index].insert(variable) {
                let before = function[function.blocks()[index]].predecessors().iter();
                let before = before.map(|&block| function.block_position(block));
                pending.extend(
                    before.filter(|&b| !defined[b].contains(&variable)).map(|b| (b, variable)),
                );
            }
        }
        live_in
    }

    fn add_segments(&mut self, function: &Function, live_in: &[BTreeSet<Variable>]) {
        let mut next_value = 0..;
        let mut fresh = || next_value.next().unwrap_or(0);
        // A variable with one definition has one value in all blocks. So has its copy, provided
        // that the original cannot change while the copy lives.
        let mut lasting: FxHashMap<Variable, u32> = FxHashMap::default();
        let mut lasting_values = BTreeSet::new();
        let cfg = function.cfg();
        let mut order: Vec<_> = cfg.nodes().collect();
        let rank: FxHashMap<_, _> = cfg.reverse_post_order().into_iter().zip(0..).collect();
        order.sort_by_key(|node| rank.get(node).copied().unwrap_or(usize::MAX));

        for index in order.into_iter().map(|node| node.as_u32() as usize) {
            let (block, span) = (function.blocks()[index], self.blocks[index].clone());
            let mut open: FxHashMap<Variable, Segment> = FxHashMap::default();
            for &variable in &live_in[index] {
                let value = lasting.get(&variable).copied().unwrap_or_else(&mut fresh);
                open.insert(variable, Segment { start: span.start, end: span.start + 1, value });
            }
            for id in function.insts(block) {
                let (inst, position) = (&function[id], self.positions[id]);
                for variable in self.read(function, inst) {
                    open.entry(variable).and_modify(|segment| segment.end = position + 1);
                }
                let sources =
                    self.copied(function, inst).map(|source| open.get(&source).map(|s| s.value));
                let sources: Vec<_> = sources.collect();
                let start = position + u32::from(!inst.defs().any(RegOperand::is_early_clobber));
                for (lane, variable) in self.written(function, inst).into_iter().enumerate() {
                    let copied = sources.get(lane).copied().flatten();
                    let value = copied.unwrap_or_else(&mut fresh);
                    if self.definition_counts[variable] == 1 && variable >= lanes::COUNT as usize {
                        let is_lasting = copied.is_none() || lasting_values.contains(&value);
                        lasting.insert(variable, if is_lasting { value } else { fresh() });
                        lasting_values.insert(lasting[&variable]);
                    }
                    let segment = Segment { start, end: position + 2, value };
                    self.segments[variable].extend(open.insert(variable, segment));
                }
            }
            for successor in function[block].successors() {
                for &variable in &live_in[function.block_position(successor)] {
                    open.entry(variable).and_modify(|segment| segment.end = span.end);
                }
            }
            open.into_iter().for_each(|(variable, segment)| self.segments[variable].push(segment));
        }
        self.segments.iter_mut().for_each(|segments| segments.sort_by_key(|segment| segment.start));
    }
}

pub fn width(function: &Function, reg: VReg) -> u32 {
    function.class_of(reg).map_or(0, |class| class.bits() / 32)
}
