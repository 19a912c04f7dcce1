//! Gives the operands of an instruction on vectors or floats to the kernel of its mnemonic.

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::leeway::Leeway;
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_mir::Inst;

use super::kernels::{Kernel, Task, Vector, Widths};
use super::{Name, bits_at};

/// Where an input of the kernel comes from.
#[derive(Clone, Copy)]
struct Source {
    position: usize,
    lane: u32,
    count: u32,
    pick: Pick,
}

#[derive(Clone, Copy)]
enum Pick {
    /// The bits from this one on.
    From(u32),
    /// A group of this many bits, in every place. The next operand has its index.
    Indexed(u32),
}

struct Plan {
    kernel: Kernel,
    sources: Vec<Source>,
    /// Those of the result.
    lane: u32,
    count: u32,
    /// The result goes above the low half of the first input.
    fills_upper_half: bool,
}

/// The count and size of lanes for each `v4i32` or its like in the form of a name.
pub fn arrangements(form: &str) -> impl Iterator<Item = (u32, u32)> {
    form.split('v').skip(1).filter_map(|part| {
        let mut numbers = part.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
        Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    })
}

impl Plan {
    fn of(inst: &Inst) -> Option<Self> {
        let (name, opcode) = (inst.opcode.name(), inst.opcode);
        let Name { stem, form } = Name::parse(name);
        // These have formats of eight bits, or are newer forms of an older mnemonic.
        (!form.contains("f8") && !stem.starts_with("FMLALL") && opcode.def_count() == 1)
            .then_some(())?;
        let mnemonic = opcode.mnemonic().map_or_else(|| stem.to_lowercase(), str::to_owned);
        let (kernel, is_upper) = match Kernel::named(&mnemonic) {
            Some(kernel) => (kernel, false),
            None => (Kernel::named(mnemonic.strip_suffix('2')?)?, true),
        };
        let named = arrangements(form)
            .min_by_key(|it| it.1)
            .filter(|_| !form.starts_with("v1i") && !form.starts_with("v1f"));
        let narrow = kernel.lane.or(named.map(|it| it.1));
        let is_indexed = form.contains("indexed") || form.contains("lane") || name.ends_with("Idx");
        let is_tied = opcode.operands().get(1)?.tied_to().is_some();
        let fills_upper_half = is_upper && kernel.widths == Widths::Narrow;
        let lane = match (narrow, kernel.widths) {
            (None, _) | (_, Widths::Reduced) => bits_at(inst, 0),
            (Some(_), Widths::Same) if form.ends_with('p') => bits_at(inst, 0),
            (Some(lane), Widths::Same | Widths::Narrow) => lane,
            (Some(lane), Widths::Long | Widths::Wide) => 2 * lane,
            (Some(lane), Widths::Summed(count)) => count * lane,
        };
        let count = bits_at(inst, 0).checked_div(lane)? >> u32::from(fills_upper_half);

        let registers = (1..opcode.operands().len()).filter(|&at| bits_at(inst, at) > 0);
        let indexed = registers.max().filter(|_| is_indexed);
        let mut sources: Vec<Source> = vec![];
        for position in 1 + usize::from(fills_upper_half)..opcode.operands().len() {
            let bits = bits_at(inst, position);
            let own = match (narrow, kernel.widths) {
                _ if bits == 0 => 64,
                (None, _) if indexed == Some(position) => sources.last()?.lane,
                (None, _) => bits,
                (_, Widths::Wide) if position == 1 => lane,
                _ if is_tied && position == 1 => lane,
                (Some(lane), Widths::Narrow) => 2 * lane,
                (Some(lane), _) => lane,
            };
            let source = Source {
                position,
                lane: own,
                count: (bits.min(128) / own).max(1),
                pick: Pick::From(0),
            };
            match kernel.widths {
                _ if indexed.is_some_and(|at| at + 1 == position) => {}
                _ if indexed == Some(position) => {
                    let count = sources.last()?.count;
                    sources.push(Source {
                        count,
                        pick: Pick::Indexed(own * kernel.group),
                        ..source
                    });
                }
                // A table is several registers.
                _ if bits > 128 => {
                    let part = |index| Source { pick: Pick::From(index * 128), ..source };
                    sources.extend((0..bits / 128).map(part));
                }
                Widths::Long | Widths::Wide if bits == 128 && own < lane => {
                    sources.push(Source {
                        count,
                        pick: Pick::From(64 * u32::from(is_upper)),
                        ..source
                    });
                }
                _ if form.ends_with('p') => sources.push(Source { count: 2, ..source }),
                _ => sources.push(source),
            }
        }
        Some(Self { kernel, sources, lane, count, fills_upper_half })
    }

    fn execute(&self, cpu: &mut Cpu, leeway: Leeway) {
        let read = |&Source { position, lane, count, pick }: &Source| {
            let bits = match pick {
                Pick::From(offset) => cpu.get_part(position, offset, 128),
                Pick::Indexed(size) => {
                    cpu.get(position).lane(cpu.get(position + 1).value as u32, size).splat(size)
                }
            };
            Vector { bits: bits.low(lane * count), lane, count }
        };
        let inputs: Vec<_> = self.sources.iter().map(read).collect();
        let task = Task { inputs: &inputs, lane: self.lane, count: self.count, leeway };
        let result = self.kernel.run(&task).unwrap_or(Bits::UNDEFINED);
        cpu.look = match self.kernel.writes {
            Some(kind) => Some(Look { lane: Lane { bits: self.lane, kind }, active: None }),
            None => {
                let old = cpu.file.look(cpu.slots(cpu.input_at(0)));
                let fits = |look: &Look| self.lane == 8 || look.lane.bits == self.lane;
                let own = Look { lane: Lane::signed(self.lane), active: None };
                old.filter(fits).or(Some(own).filter(|_| self.lane > 8))
            }
        };
        cpu.output(
            0,
            if self.fills_upper_half { cpu.input(0).with_field(64, 64, result) } else { result },
        );
    }
}

pub fn decode(inst: &Inst) -> Option<Semantics> {
    let (plan, leeway) = (Plan::of(inst)?, Leeway(inst.flags));
    does(move |cpu| plan.execute(cpu, leeway))
}

pub fn lane_read_by(inst: &Inst) -> Option<Lane> {
    let name = inst.opcode.name();
    if name.starts_with("FCMP") || name.starts_with("FCSEL") {
        return Some(Lane::float(bits_at(inst, 0)));
    }
    let plan = Plan::of(inst)?;
    let last = plan.sources.iter().rfind(|it| bits_at(inst, it.position) > 0)?;
    Some(Lane { bits: last.lane, kind: plan.kernel.reads? })
}
