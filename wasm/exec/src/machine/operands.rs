//! Turns operands into slots and numbers, and gives symbols their addresses.

use passlens_base::trace::Storage;
use passlens_ir::{self as ir, Module};
use passlens_isa::{SubRegIndex, Target};
use passlens_mir::{Address, FrameIndex, Function, Inst, Operand, RegOperand, Symbol};
use rustc_hash::FxHashMap;

use super::registers::{Layout, Slots};
use crate::surroundings::Images;
use crate::{Bits, Processor, Surroundings, address};

/// The room of each constant.
const CONSTANT_SPAN: u64 = 128;
const OBJECT_ALIGNMENT: u64 = 64;
/// More words than this in one argument on the stack are left to the seed.
const MOST_WORDS: u64 = 4;

#[derive(Clone)]
pub enum Value {
    Reg {
        slots: Slots,
        is_undef: bool,
    },
    Number(Bits),
    /// `$noreg`, a register mask or the like.
    Nothing,
}

/// Each list holds positions in `all`.
#[derive(Default)]
pub struct Operands {
    pub all: Vec<Value>,
    /// The explicit uses and definitions, without predicates and optional flags.
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// Where the condition starts, and the predicate on lanes.
    pub condition: Option<usize>,
    pub lane_predicate: Option<usize>,
    /// Each definition with the use that is tied to it.
    pub ties: Vec<(usize, usize)>,
}

pub struct Resolver<'a> {
    surroundings: &'a Surroundings,
    processor: &'a dyn Processor,
    function: &'a Function,
    storage: &'a Storage,
    layout: Layout,
    /// By whether it is fixed, and its id.
    objects: FxHashMap<(bool, u32), u64>,
    /// Once constants are placed among the code, operands name those copies.
    islands: FxHashMap<u32, u32>,
    globals: Vec<String>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        surroundings: &'a Surroundings,
        (target, processor): (Target, &'a dyn Processor),
        function: &'a Function,
        storage: &'a Storage,
    ) -> Self {
        let mut next = address::OBJECTS;
        let objects = storage.stack.iter().map(|slot| {
            let at = slot.offset.map_or(next, |it| {
                address::ARGUMENTS
                    .wrapping_add_signed(it)
                    .wrapping_sub(processor.roles().argument_bias)
            });
            next += slot.size.min(1 << 20).next_multiple_of(OBJECT_ALIGNMENT) + OBJECT_ALIGNMENT;
            ((slot.offset.is_some(), slot.id), at)
        });
        let entries = function.all_insts().map(|id| &function[id]);
        let islands = entries
            .filter(|inst| Some(inst.opcode) == processor.constant_island())
            .filter_map(|inst| {
                let Symbol::Constant(id) = inst.operands.get(1)?.address()?.symbol else {
                    return None;
                };
                Some((inst.imm_at(0)? as u32, id))
            });
        let (objects, islands, layout) =
            (objects.collect(), islands.collect(), Layout::new(target));
        Self {
            surroundings,
            processor,
            function,
            storage,
            layout,
            objects,
            islands,
            globals: vec![],
        }
    }

    /// With the name of an operand that has no value here, if there is one.
    pub fn operands(&mut self, inst: &Inst) -> (Operands, Option<String>) {
        let (mut operands, mut fault) = (Operands::default(), None);
        operands.condition = inst.opcode.operands().iter().position(|it| it.is_predicate());
        operands.lane_predicate =
            inst.opcode.operands().iter().position(|&it| self.processor.is_lane_predicate(it));
        for (index, operand) in inst.operands.iter().enumerate() {
            let value = self.value(operand).map_err(|what| fault = Some(what.to_owned()));
            operands.all.push(value.unwrap_or(Value::Nothing));
            let (reg, info) = (operand.as_reg(), inst.opcode.operands().get(index));
            let is_def = reg.is_some_and(RegOperand::is_def);
            let tie =
                reg.and_then(|it| it.tied_to).map(usize::from).or(info.and_then(|it| it.tied_to()));
            operands.ties.extend(tie.filter(|&def| !is_def && def < index).map(|def| (def, index)));
            let is_apart = info.is_some_and(|it| {
                it.is_predicate() || it.is_optional_def() || self.processor.is_lane_predicate(*it)
            });
            if !is_apart && !operand.is_implicit() && !operand.is_reg_mask() {
                if is_def { &mut operands.outputs } else { &mut operands.inputs }.push(index);
            }
        }
        (operands, fault)
    }

    fn value(&mut self, operand: &Operand) -> Result<Value, &'static str> {
        let number = |number: u64| Value::Number(number.into());
        Ok(match operand.without_target_flags() {
            Operand::Reg(operand) if operand.reg.is_none() => Value::Nothing,
            Operand::Reg(operand) => {
                let whole = self.layout.add(self.function, operand.reg);
                let slots = match operand.sub_reg {
                    Some(index) => {
                        part(&whole, index).ok_or("a part of a register that has gaps")?.into()
                    }
                    None => whole,
                };
                Value::Reg { slots, is_undef: operand.is_undef() && operand.is_use() }
            }
            Operand::Imm(value) => Value::Number((*value).into()),
            Operand::Block(block) => {
                number(address::CODE + 4 * self.function.block_position(*block) as u64)
            }
            Operand::Frame(index) => {
                let key = (matches!(index, FrameIndex::Fixed(_)), self.function.frame_id(*index));
                number(*self.objects.get(&key).ok_or("a stack object that is not declared")?)
            }
            Operand::Address(address) => Value::Number(self.address(address)?),
            _ => Value::Nothing,
        })
    }

    fn address(
        &mut self,
        Address { symbol, offset, flags }: &Address,
    ) -> Result<Bits, &'static str> {
        let base = match symbol {
            Symbol::Global(name) | Symbol::External(name) | Symbol::Label(name) => {
                self.global(name)
            }
            Symbol::UnnamedGlobal(number) => self.global(&number.to_string()),
            Symbol::Constant(id) => constant_address(*self.islands.get(id).unwrap_or(id)),
            Symbol::JumpTable(id) => table_address(*id),
            Symbol::BlockAddress { .. } | Symbol::TargetIndex(_) => {
                return Err("the address of a block");
            }
        };
        let whole = Bits::from(base.wrapping_add_signed(*offset)).low(32);
        let piece = flags.iter().find_map(|flag| self.processor.address_piece(flag));
        Ok(piece.map_or(whole, |(index, width)| whole.lane(index, width)))
    }

    fn global(&mut self, name: &str) -> u64 {
        self.globals.push(name.to_owned());
        self.surroundings.address_of(name)
    }

    /// The positions of each table's blocks.
    pub fn jump_tables(&self) -> Vec<Vec<usize>> {
        let blocks = self.function.blocks().iter().zip(0..);
        let positions: FxHashMap<_, _> =
            blocks.map(|(&it, at)| (self.function[it].number, at)).collect();
        let table = |numbers: &Vec<u32>| {
            numbers.iter().map_while(|it| positions.get(it).copied()).collect()
        };
        self.storage.jump_tables.iter().map(table).collect()
    }

    pub fn stack_inputs(&self) -> Vec<u32> {
        let words = self.storage.stack.iter().filter_map(|slot| {
            let start = u16::try_from(
                slot.offset?.checked_sub_unsigned(self.processor.roles().argument_bias)?,
            )
            .ok()?;
            Some(
                (0..slot.size.div_ceil(4).min(MOST_WORDS) as u32)
                    .map(move |n| u32::from(start & !3) + n * 4),
            )
        });
        let mut words: Vec<_> = words.flatten().collect();
        words.sort_unstable();
        words.dedup();
        words
    }

    /// A constant that cannot be read stays undefined.
    pub fn finish(mut self) -> (Layout, Images) {
        let (mut images, mut scratch) = (vec![], Module::default());
        scratch.set_triple(&self.surroundings.triple);
        for (text, id) in self.storage.constants.iter().zip(0..) {
            let bytes = match text.split_once(" @") {
                Some((_, name)) => {
                    Some(self.word(self.surroundings.address_of(name.trim_matches('"'))).to_vec())
                }
                None => ir::read_constant(&mut scratch, text)
                    .ok()
                    .and_then(|id| self.surroundings.image(&scratch, id, &mut vec![])),
            };
            self.globals.extend(text.split_once(" @").map(|(_, name)| name.to_owned()));
            images.extend(bytes.map(|bytes| (constant_address(id), bytes)));
        }
        for (table, id) in self.jump_tables().iter().zip(0..) {
            let entries =
                table.iter().flat_map(|&block| self.word(address::CODE + 4 * block as u64));
            images.push((table_address(id), entries.collect()));
        }
        images.extend(self.surroundings.images(self.globals));
        (self.layout, images)
    }

    fn word(&self, value: u64) -> [u8; 4] {
        let word = value as u32;
        if self.surroundings.is_big_endian() { word.to_be_bytes() } else { word.to_le_bytes() }
    }
}

/// The slots of a sub-register.
pub fn part(slots: &[u32], index: SubRegIndex) -> Option<&[u32]> {
    let start = index.offset()? as usize / 32;
    slots.get(start..start + index.bits()?.div_ceil(32) as usize)
}

fn constant_address(id: u32) -> u64 {
    address::POOL + u64::from(id) * CONSTANT_SPAN
}

fn table_address(id: u32) -> u64 {
    address::CODE - (u64::from(id % 128) + 1) * 4096
}
