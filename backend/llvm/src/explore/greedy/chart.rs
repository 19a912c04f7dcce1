//! The chart of the Registers tab, beside the code that the allocator leaves.

use passlens_base::trace::{Allocation, Bank, Home, InstId, LiveRange, Part, Pressure, Subset};
use passlens_mir::{FrameIndex, Operand, VReg, print_operand, print_reg};

use super::lives::{Holder, Stretch};
use super::pieces::Piece;
use super::pressure::Gauge;
use super::{Run, name_of};

impl Run<'_> {
    pub fn chart(&self) -> Allocation {
        let rows = self.rows();
        let first_of = |bank| {
            let mut gauges = self.pressure.gauges.iter();
            gauges.find(|it| it.is_whole_file && self.files.file_of(it.cells).bank == bank)
        };
        let (core, vector) = (first_of(Bank::Core), first_of(Bank::Vector));
        let needed = |gauge: Option<&Gauge>, at: usize| gauge.map_or(0, |gauge| gauge.needed[at]);
        let size = |gauge: Option<&Gauge>| gauge.map_or(0, |gauge| gauge.cells.count_ones());
        let is_other =
            |gauge: &&Gauge| ![core, vector].iter().flatten().any(|it| it.cells == gauge.cells);
        let subset = |gauge: &Gauge| Subset {
            name: gauge.name.into(),
            registers: size(Some(gauge)),
            live: rows.iter().map(|row| gauge.needed[row.1]).collect(),
        };
        let pressure = |&(after, at): &_| Pressure {
            after,
            core: needed(core, at),
            vector: needed(vector, at),
        };
        let mut slots = Vec::from_iter(self.pieces.spill_slots.iter().copied());
        slots.sort();
        let values = self.result.vregs().filter_map(|reg| self.range(reg));
        Allocation {
            ranges: values.chain(slots.into_iter().filter_map(|slot| self.slot(slot))).collect(),
            pressure: rows.iter().map(pressure).collect(),
            core_registers: size(core),
            vector_registers: size(vector),
            subsets: self.pressure.gauges.iter().filter(is_other).map(subset).collect(),
            vector_name: vector.map(|gauge| gauge.name.into()),
            is_of_result: true,
            incidents: vec![],
        }
    }

    /// Each instruction, with the position that it had. A new one has that of the one before it.
    pub fn rows(&self) -> Vec<(InstId, usize)> {
        let earlier = self.pressure.lives;
        let mut labels = (0..earlier.insts.len()).filter(|&at| earlier.insts[at].is_none());
        let (mut rows, mut position) = (vec![], 0);
        for inst in &self.lives.insts {
            let had = match inst {
                Some(inst) => {
                    self.pieces.earlier(*inst).and_then(|it| earlier.positions.get(&it)).copied()
                }
                None => labels.next(),
            };
            position = had.unwrap_or(position);
            rows.extend(inst.map(|inst| (self.ids[&inst], position)));
        }
        rows
    }

    fn spans(&self, stretches: &[Stretch]) -> Vec<[InstId; 2]> {
        let span = |stretch: &Stretch| {
            let last = stretch.end.min(self.lives.insts.len() - 1);
            let mut insts = self.lives.insts[stretch.start..=last].iter().flatten();
            let first = insts.next()?;
            Some([first, insts.next_back().unwrap_or(first)].map(|inst| self.ids[inst]))
        };
        stretches.iter().filter_map(span).collect()
    }

    fn range(&self, reg: VReg) -> Option<LiveRange> {
        let shape = self.files.shape(self.result.class_of(reg)?)?;
        let spans = Some(self.spans(&self.lives.of(reg))).filter(|spans| !spans.is_empty())?;
        let home = self.homes.of(name_of(self.result, reg));
        let cells = home.map(|home| self.files.parts_of(home)).unwrap_or_default();
        let part = |(part, stretches): (usize, &Vec<Stretch>)| {
            let cell = *cells.get(part)?;
            let name = print_reg(self.result, self.files.cells[cell].0);
            Some(Part { name, lane: cell as u32, spans: self.spans(stretches) })
        };
        let register = print_reg(self.result, reg);
        Some(LiveRange {
            class: shape.class.name().into(),
            bank: self.files.file_of(shape.cells).bank,
            home: home
                .map_or(Home::Unknown, |it| Home::Register { name: print_reg(self.result, it) }),
            spans,
            parts: self.lives.parts_of(reg).filter_map(part).collect(),
            origin: self.origin_name(Piece::Reg(reg)).filter(|origin| *origin != register),
            register,
        })
    }

    fn slot(&self, slot: FrameIndex) -> Option<LiveRange> {
        let class = self.pieces.origin(Piece::Slot(slot)).and_then(|it| self.given.class_of(it));
        let shape = class.and_then(|class| self.files.shape(class));
        Some(LiveRange {
            register: self.slot_name(slot),
            class: class.map_or("", |class| class.name()).into(),
            bank: shape.map_or(Bank::Core, |shape| self.files.file_of(shape.cells).bank),
            home: Home::Spilled,
            spans: self.spans(self.lives.stretches.get(&Holder::Slot(slot))?),
            parts: vec![],
            origin: self.origin_name(Piece::Slot(slot)),
        })
    }

    pub fn slot_name(&self, slot: FrameIndex) -> String {
        print_operand(self.result, &Operand::Frame(slot))
    }

    pub fn origin_name(&self, piece: Piece) -> Option<String> {
        self.pieces.origin(piece).map(|origin| print_reg(self.given, origin))
    }
}
