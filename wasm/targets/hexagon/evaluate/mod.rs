//! The Hexagon instructions that LLVM evaluates, and what each gives.

mod bits;
pub mod compare;
pub mod logic;

use crate::hexagon::{class, op, sub};
use passlens_isa::{Opcode, RegClass, SubRegIndex, op as generic};
use passlens_mir::Operand;

use crate::hexagon::lattice::{Cell, Constant, Properties};
use crate::hexagon::solver::{Branch, Evaluator, Inputs};
use bits::Extension::{Sign, Zero};
use compare::Relation;
use logic::Logic;

pub struct Hexagon;

/// The width of a word or a pair. LLVM takes every other class for a predicate.
pub fn width_of(class: Option<RegClass>) -> u32 {
    match class {
        Some(class) if class::IntRegs.has_sub_class_eq(class) => 32,
        Some(class) if class::DoubleRegs.has_sub_class_eq(class) => 64,
        _ => 8,
    }
}

impl Evaluator for Hexagon {
    fn result(&self, inputs: &mut Inputs) -> Option<Cell> {
        let (opcode, width) = (inputs.inst.opcode, width_of(inputs.class(0)));
        Some(match opcode {
            generic::COPY => inputs.cell(1),
            generic::REG_SEQUENCE => pair_of_registers(inputs)?,
            op::A2_tfrsi | op::A2_tfrpi | op::CONST32 | op::CONST64 => value(inputs, 1, width),
            op::A2_combineii | op::A4_combineii => {
                pair(&value(inputs, 1, 32), &value(inputs, 2, 32))
            }
            op::PS_true | op::PS_false => Properties::of_truth(opcode == op::PS_true).into(),

            op::C2_cmpeq | op::C2_cmpeqi | op::C2_cmpeqp => compared(inputs, Relation::Equal),
            op::C2_cmpgt | op::C2_cmpgti | op::C2_cmpgtp => compared(inputs, Relation::Greater),
            op::C2_cmpgtu | op::C2_cmpgtui | op::C2_cmpgtup => compared(inputs, Relation::Above),
            op::C2_mux | op::C2_muxir | op::C2_muxri | op::C2_muxii => match inputs.cell(1).truth()
            {
                Some(truth) => value(inputs, if truth { 2 } else { 3 }, width),
                None => Cell::Unknown,
            },

            op::A2_and | op::A2_andir | op::A2_andp => masked(inputs, Logic::And)?,
            op::A2_or | op::A2_orir | op::A2_orp => masked(inputs, Logic::Or)?,
            op::A2_xor | op::A2_xorp if is_plain(inputs) => {
                logic::xor(inputs.cell(1), inputs.cell(2))
            }
            op::S2_setbit_i => {
                let bit = inputs.inst.imm_at(2).filter(|bit| (0..32).contains(bit))?;
                Logic::Or.with_mask(Constant::new(1 << bit, 32), || inputs.cell(1))
            }

            op::A2_sxtb => inputs.cell(1).map(|c| bits::field(c, 0, 8, Sign, width)),
            op::A2_sxth => inputs.cell(1).map(|c| bits::field(c, 0, 16, Sign, width)),
            op::A2_sxtw => inputs.cell(1).map(|c| bits::field(c, 0, 32, Sign, width)),
            op::A2_zxtb => inputs.cell(1).map(|c| bits::field(c, 0, 8, Zero, width)),
            op::A2_zxth => inputs.cell(1).map(|c| bits::field(c, 0, 16, Zero, width)),
            op::S4_extract | op::S4_extractp => bits::extract(inputs, Sign)?,
            op::S2_extractu | op::S2_extractup => bits::extract(inputs, Zero)?,
            op::S2_vsplatrb => inputs.cell(1).map(|c| bits::splat(c, 8)),
            op::S2_vsplatrh => inputs.cell(1).map(|c| bits::splat(c, 16)),

            op::S2_cl0 | op::S2_cl0p => count(inputs, bits::leading_zeros),
            op::S2_cl1 | op::S2_cl1p => count(inputs, bits::leading_ones),
            op::S2_clb | op::S2_clbp => {
                count(inputs, |c| bits::leading_zeros(c).max(bits::leading_ones(c)))
            }
            op::S2_ct0 | op::S2_ct0p => {
                count(inputs, |c| c.unsigned().trailing_zeros().min(c.width()))
            }
            op::S2_ct1 | op::S2_ct1p => count(inputs, |c| c.unsigned().trailing_ones()),
            _ => return None,
        })
    }

    fn branch(&self, inputs: &mut Inputs) -> Branch {
        let inst = inputs.inst;
        let taken = |index: usize| {
            inst.operands
                .get(index)
                .and_then(Operand::block)
                .map_or(Branch::Undecided, Branch::Taken)
        };
        if inst.opcode == op::J2_jump {
            return taken(0);
        }
        let Some(jumps_on) = predicate_sense(inst.opcode) else { return Branch::Undecided };
        let is_whole = inst.reg_operand(0).is_some_and(|predicate| predicate.sub_reg.is_none());
        match inputs.cell(0).truth().filter(|_| is_whole) {
            Some(truth) if truth == jumps_on => taken(1),
            Some(_) => Branch::NotTaken,
            None => Branch::Undecided,
        }
    }

    fn part(&self, class: RegClass, part: SubRegIndex, whole: &Cell) -> Cell {
        let offset = match (class, part) {
            (class::DoubleRegs, sub::isub_lo) => 0,
            (class::DoubleRegs, sub::isub_hi) => 32,
            _ => return Cell::Unknown,
        };
        match whole {
            // Zero has zero halves, and the upper half has the pair's sign.
            Cell::Properties(properties) if whole.is_zero() || part == sub::isub_hi => {
                (*properties & (Properties::ZERO | Properties::SIGN)).into()
            }
            _ => whole.map(|pair| bits::field(pair, offset, 32, Zero, 32)),
        }
    }
}

/// For the conditional jumps that LLVM evaluates, the truth of the predicate that makes them jump.
pub fn predicate_sense(opcode: Opcode) -> Option<bool> {
    match opcode {
        op::J2_jumpt | op::J2_jumptnew | op::J2_jumptnewpt => Some(true),
        op::J2_jumpf | op::J2_jumpfnew | op::J2_jumpfnewpt => Some(false),
        _ => None,
    }
}

/// A register's cell, or an immediate of this width.
pub fn value(inputs: &mut Inputs, index: usize, width: u32) -> Cell {
    match inputs.inst.imm_at(index) {
        Some(immediate) => Constant::new(immediate, width).into(),
        None => inputs.cell(index),
    }
}

/// A quirk of LLVM's `evaluateHexLogical`: it leaves an operation alone that has implicit operands.
fn is_plain(inputs: &Inputs) -> bool {
    inputs.inst.operands.len() == 3
}

/// Only the second operand is tried as the mask. This is a quirk of LLVM's `evaluateANDrr` and
/// `evaluateORrr`, which mean to try the first one too, but fetch the second one's cell twice.
fn masked(inputs: &mut Inputs, logic: Logic) -> Option<Cell> {
    let masks = is_plain(inputs).then(|| value(inputs, 2, 32))?;
    let mut other = None;
    Some(masks.flat_map(|mask| {
        logic.with_mask(mask, || other.get_or_insert_with(|| inputs.cell(1)).clone())
    }))
}

fn compared(inputs: &mut Inputs, relation: Relation) -> Cell {
    let truth = relation.decide(&value(inputs, 1, 32), &value(inputs, 2, 32));
    truth.map_or(Cell::Unknown, |truth| Properties::of_truth(truth).into())
}

fn count(inputs: &mut Inputs, count: impl Fn(Constant) -> u32) -> Cell {
    inputs.cell(1).map(|constant| Constant::new(count(constant).into(), 32))
}

fn pair_of_registers(inputs: &mut Inputs) -> Option<Cell> {
    let part = |index: usize| match inputs.inst.operands.get(index)? {
        Operand::SubRegIndex(part) => Some(*part),
        _ => None,
    };
    let (high, low) = match (part(2)?, part(4)?) {
        (sub::isub_hi, sub::isub_lo) => (1, 3),
        (sub::isub_lo, sub::isub_hi) => (3, 1),
        _ => return None,
    };
    Some(pair(&inputs.cell(high), &inputs.cell(low)))
}

fn pair(high: &Cell, low: &Cell) -> Cell {
    if !matches!(low, Cell::Constants(_)) {
        return Cell::Unknown;
    }
    high.flat_map(|high| {
        low.map(|low| Constant::new(high.signed() << 32 | low.unsigned().cast_signed(), 64))
    })
}
