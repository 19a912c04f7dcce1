//! Turns operands into slots and numbers, and gives symbols their addresses.

use std::ops::Range;

use passlens_base::trace::Storage;
use passlens_ir::{self as ir, GlobalKind, Module};
use passlens_isa::{Target, op};
use passlens_mir::{
    Address, FrameIndex, Function, Inst, Operand, Reg, RegOperand, StackGuard, Symbol,
};
use rustc_hash::FxHashMap;

use super::calls::lost_slots;
use super::registers::{Layout, Register, Slots, WIDEST};
use crate::surroundings::Images;
use crate::{Bits, Processor, Surroundings, address};

/// The room of each constant.
const CONSTANT_SPAN: u64 = 128;
/// A global's entry in the offset table lies this far before the end of its own room.
const TABLE_ENTRY: u64 = 16;
const OBJECT_ALIGNMENT: u64 = 64;
/// In a block of locals of such a size, one object may be reached from another's address. Smaller
/// ones keep a gap after each object.
const SHARED_BASES: Range<u64> = 256..1 << 23;
/// More words than this in one argument on the stack are left to the seed.
const MOST_WORDS: u64 = 4;

#[derive(Clone)]
pub enum Value {
    Reg {
        register: Register,
        is_undef: bool,
    },
    Number(Bits),
    /// What a register mask does not preserve.
    Lost(Slots),
    /// `$noreg`, or the like.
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
    offset_table: Images,
    assumes_offset_table: bool,
    masks: FxHashMap<Operand, Slots>,
    /// Holds the constants that are read.
    scratch: Module,
}

impl<'a> Resolver<'a> {
    pub fn new(
        surroundings: &'a Surroundings,
        (target, processor): (Target, &'a dyn Processor),
        function: &'a Function,
        storage: &'a Storage,
    ) -> Self {
        let deepest = storage.stack.iter().filter_map(|slot| slot.depth).max();
        let block =
            deepest.filter(|size| SHARED_BASES.contains(size)).map(|it| it.next_multiple_of(4096));
        let top = address::OBJECTS + block.unwrap_or(0);
        let mut next = top;
        let objects = storage.stack.iter().map(|slot| {
            let local = block.and(slot.depth).map_or(next, |depth| top - depth);
            let at = slot.offset.map_or(local, |it| {
                address::ARGUMENTS
                    .wrapping_add_signed(it)
                    .wrapping_sub(processor.roles().argument_bias)
            });
            if local == next {
                next +=
                    slot.size.min(1 << 20).next_multiple_of(OBJECT_ALIGNMENT) + OBJECT_ALIGNMENT;
            }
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
        let (objects, islands) = (objects.collect(), islands.collect());
        let layout = Layout::new(target, processor.roles().pointer_bits);
        let mut scratch = Module::default();
        scratch.set_triple(&surroundings.triple);
        Self {
            surroundings,
            processor,
            function,
            storage,
            layout,
            objects,
            islands,
            globals: vec![],
            offset_table: vec![],
            assumes_offset_table: false,
            masks: FxHashMap::default(),
            scratch,
        }
    }

    /// With the name of an operand that has no value here, if there is one.
    pub fn operands(&mut self, inst: &Inst) -> (Operands, Option<String>) {
        let (mut operands, mut fault) = (Operands::default(), None);
        operands.condition = inst.opcode.operands().iter().position(|it| it.is_predicate());
        operands.lane_predicate =
            inst.opcode.operands().iter().position(|&it| self.processor.is_lane_predicate(it));
        for (index, operand) in inst.operands.iter().enumerate() {
            let value = self.value(inst, operand).map_err(|what| fault = Some(what.to_owned()));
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
        // Its only operand is its result.
        if inst.opcode == op::LOAD_STACK_GUARD {
            operands.inputs.push(operands.all.len());
            operands.all.push(Value::Number(self.global(StackGuard::NAME).into()));
        }
        (operands, fault)
    }

    fn value(&mut self, inst: &Inst, operand: &Operand) -> Result<Value, &'static str> {
        let number = |number: u64| Value::Number(number.into());
        Ok(match operand.without_target_flags() {
            Operand::Reg(operand) if operand.reg.is_none() => Value::Nothing,
            Operand::Reg(operand) => self.register(operand)?,
            // It stands for that part of the register which is put together, or taken apart.
            &Operand::SubRegIndex(index) => {
                let whole = inst.reg_at((inst.opcode == op::EXTRACT_SUBREG).into());
                let part = self.layout.part(self.function, whole, index);
                Value::Reg { register: part.unwrap_or_default(), is_undef: false }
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
            Operand::TypedImm(text) | Operand::FloatImm(text) => {
                let constant = ir::read_constant(&mut self.scratch, text).ok();
                let number = constant.and_then(|id| self.scratch.as_number(id.into()));
                Value::Number(Bits::of(number.ok_or("a constant of more than 128 bits")?))
            }
            mask if mask.is_reg_mask() => {
                let (target, roles) = (self.surroundings.target, self.processor.roles());
                let lost = || target.map(|it| lost_slots(it, roles, mask)).unwrap_or_default();
                Value::Lost(self.masks.entry(mask.clone()).or_insert_with(lost).clone())
            }
            _ => Value::Nothing,
        })
    }

    fn register(&mut self, operand: &RegOperand) -> Result<Value, &'static str> {
        let mut register = match operand.sub_reg {
            Some(index) => (self.layout.part(self.function, operand.reg, index))
                .ok_or("a part of a register that has gaps")?,
            None => self.layout.add(self.function, operand.reg),
        };
        match operand.reg {
            Reg::Virt(reg) if self.function[reg].ty.is_some_and(|ty| ty.scalable) => {
                return Err("a scalable vector");
            }
            Reg::Virt(_) if register.bits > WIDEST => return Err("a register of this size"),
            // A write to a zero register is lost.
            Reg::Phys(reg) if operand.is_def() && reg.is_constant() => {
                register = Register { bits: register.bits, ..Register::default() };
            }
            _ => {}
        }
        Ok(Value::Reg { register, is_undef: operand.is_undef() && operand.is_use() })
    }

    fn address(
        &mut self,
        Address { symbol, offset, flags }: &Address,
    ) -> Result<Bits, &'static str> {
        let base = match symbol {
            Symbol::Global(name) | Symbol::External(name) | Symbol::Label(name) => {
                self.symbol(name, flags.iter().map(String::as_str))
            }
            Symbol::UnnamedGlobal(number) => {
                self.symbol(&number.to_string(), flags.iter().map(String::as_str))
            }
            Symbol::Constant(id) => constant_address(*self.islands.get(id).unwrap_or(id)),
            Symbol::JumpTable(id) => table_address(*id),
            Symbol::BlockAddress { .. } | Symbol::TargetIndex(_) => {
                return Err("the address of a block");
            }
        };
        let whole = Bits::from(base.wrapping_add_signed(*offset));
        let whole = whole.low(self.processor.roles().pointer_bits);
        Ok(flags.iter().find_map(|it| self.processor.address_piece(it, whole)).unwrap_or(whole))
    }

    /// The address of a global or, if one of the marks says so, that of its entry in the offset table.
    fn symbol<'m>(&mut self, name: &str, marks: impl Iterator<Item = &'m str> + Clone) -> u64 {
        let (processor, address) = (self.processor, self.global(name));
        let is_in_table =
            |is_foreign| marks.clone().any(|it| processor.is_in_offset_table(it, is_foreign));
        if !is_in_table(self.surroundings.is_apple() && self.is_foreign(name)) {
            return address;
        }
        self.assumes_offset_table |= !is_in_table(false);
        let entry = address + address::GLOBAL_SPAN - TABLE_ENTRY;
        self.offset_table.push((entry, self.pointer(address)));
        entry
    }

    /// Another module may define it.
    fn is_foreign(&self, name: &str) -> bool {
        let module = &self.surroundings.module;
        let Some(global) = module.global(name).map(|id| &module.globals[id]) else { return true };
        let has_body = match &global.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_some(),
            _ => module.function(name).is_some(),
        };
        let weak =
            ["common", "weak", "weak_odr", "linkonce", "linkonce_odr", "available_externally"];
        !has_body || weak.iter().any(|word| global.has_qualifier(word))
    }

    /// `@g`, or a constant of the target's own such as `g(GOT_PREL)-(LPC0+8-.)`. As with an
    /// instruction's operand, a distance from the program counter counts as the address.
    fn symbolic_constant(&mut self, text: &str) -> Option<u64> {
        if let Some((_, name)) = text.split_once(" @") {
            return Some(self.global(name.trim_matches('"')));
        }
        let value = text.rsplit(' ').next()?.split("-(").next()?;
        let (name, modifier) = value.trim_end_matches(')').split_once('(').unwrap_or((value, ""));
        let is_known = modifier.is_empty() || self.processor.is_in_offset_table(modifier, false);
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || "_.".contains(c));
        (is_known && is_name).then(|| self.symbol(name, [modifier].into_iter()))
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

    /// A constant that cannot be read stays undefined. The flag says that a symbol was taken for
    /// an entry of the offset table without a mark that says so.
    pub fn finish(mut self) -> (Layout, Images, bool) {
        let (mut images, mut scratch) = (vec![], std::mem::take(&mut self.scratch));
        for (text, id) in self.storage.constants.iter().zip(0..) {
            let constant =
                (!text.contains(" @")).then(|| ir::read_constant(&mut scratch, text).ok());
            let bytes = match constant.flatten() {
                Some(constant) => self.surroundings.image(&scratch, constant, &mut vec![]),
                None => self.symbolic_constant(text).map(|address| self.pointer(address)),
            };
            images.extend(bytes.map(|bytes| (constant_address(id), bytes)));
        }
        for (table, id) in self.jump_tables().iter().zip(0..) {
            let entries =
                table.iter().flat_map(|&block| self.pointer(address::CODE + 4 * block as u64));
            images.push((table_address(id), entries.collect()));
        }
        images.extend(self.surroundings.images(self.globals));
        images.extend(self.offset_table);
        (self.layout, images, self.assumes_offset_table)
    }

    fn pointer(&self, value: u64) -> Vec<u8> {
        let mut bytes =
            value.to_le_bytes()[..self.processor.roles().pointer_bits as usize / 8].to_vec();
        if self.surroundings.is_big_endian() {
            bytes.reverse();
        }
        bytes
    }
}

fn constant_address(id: u32) -> u64 {
    address::POOL + u64::from(id) * CONSTANT_SPAN
}

fn table_address(id: u32) -> u64 {
    address::CODE - (u64::from(id % 128) + 1) * 4096
}
