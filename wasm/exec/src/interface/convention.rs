//! The calling conventions, as far as arguments go.
//!
//! This is on purpose not the code generator's own, which it helps to check.

use passlens_ir::{Function, Module, Type};
use passlens_isa::RegClass;

use super::{Parameter, Place, Role, vectors};
use crate::shape::Shape;
use crate::{Convention, FloatRegisters, Surroundings};

/// Hands out a convention's registers and stack.
struct Allocator {
    convention: Convention,
    /// The bits of a core register.
    word: u32,
    next_register: usize,
    next_float: usize,
    /// A bit for each word of the float registers that is taken.
    taken_singles: u32,
    stack: u32,
}

/// The ways to pass `pieces` that the target has, the likeliest first.
pub fn placements(
    surroundings: &Surroundings,
    (module, function): (&Module, &Function),
    pieces: &[(usize, Parameter)],
    vector_sizes: &[u32],
) -> Vec<Vec<Parameter>> {
    let Some(processor) = surroundings.processor() else { return vec![] };
    let signature = module.globals[function.global].signature();
    let named = signature.and_then(|it| it.convention.as_deref()).unwrap_or_default();
    let has = |index: usize, word| {
        let set = signature.and_then(|it| it.param_attributes.get(index));
        set.is_some_and(|&set| module.attributes[set].has(word))
    };
    let place_all = |convention: Convention| {
        let Convention { needs_inreg, by_attribute, extends_booleans, .. } = convention;
        let mut allocator = Allocator::new(convention, processor.roles().pointer_bits);
        let place = |(position, (index, piece)): (usize, &(usize, Parameter))| {
            // `byval` is a copy of memory.
            let wide = vectors::in_register(piece.shape, vector_sizes)
                .filter(|_| !has(*index, "byval"))?;
            let is_array = matches!(module.types[function.params[*index].ty], Type::Array { .. });
            let rest = pieces[position..].iter().take_while(|it| is_array && it.0 == *index);
            allocator.keep_together(wide, rest.count());
            let in_registers = !needs_inreg || has(*index, "inreg");
            let mut places = match by_attribute.iter().find(|it| has(*index, it.0)) {
                Some(&(_, reg)) => vec![Place::Reg(reg)],
                None => allocator.place(wide, in_registers, is_array)?,
            };
            if surroundings.is_big_endian() {
                places.reverse();
            }
            let is_boolean = extends_booleans && piece.shape.bits() == 1;
            let extension = match piece.role {
                Role::Pointer => Some((false, allocator.word)),
                _ => piece.extension.or(is_boolean.then_some((false, 8))),
            };
            let widened = (wide != piece.shape).then_some(wide);
            Some(Parameter { places, extension, widened, ..piece.clone() })
        };
        pieces.iter().enumerate().map(place).collect()
    };
    processor.conventions(&surroundings.triple, named).into_iter().filter_map(place_all).collect()
}

/// The places of a call's arguments, each from its first register on. `word` is a core register's size.
pub fn place_arguments(
    convention: Convention,
    word: u32,
    pieces: &[Shape],
) -> Option<Vec<Vec<Place>>> {
    let mut allocator = Allocator::new(convention, word);
    pieces.iter().map(|&piece| allocator.place(piece, !convention.needs_inreg, false)).collect()
}

fn is_float(piece: Shape) -> bool {
    piece.lane.is_float() || piece.count.is_some()
}

impl Allocator {
    fn new(convention: Convention, word: u32) -> Self {
        Self { convention, word, next_register: 0, next_float: 0, taken_singles: 0, stack: 0 }
    }

    /// Closes the registers unless they have room for `count` more pieces like this one.
    fn keep_together(&mut self, piece: Shape, count: usize) {
        let FloatRegisters::OneEach(floats) = self.convention.floats else { return };
        let (next, all) = match is_float(piece) {
            true => (&mut self.next_float, floats),
            false => (&mut self.next_register, self.convention.core_registers),
        };
        if *next + count > all.len() {
            *next = all.len();
        }
    }

    fn place(&mut self, piece: Shape, in_registers: bool, is_element: bool) -> Option<Vec<Place>> {
        let bits = piece.bits().next_power_of_two();
        let in_register = match self.convention.floats {
            FloatRegisters::Overlaid(classes) if is_float(piece) => {
                self.float_register(classes, bits.div_ceil(32))
            }
            FloatRegisters::OneEach(registers) if is_float(piece) => {
                self.next_float += 1;
                registers.get(self.next_float - 1).copied().map(Place::Reg)
            }
            _ => return self.in_core_registers(bits, in_registers, is_element),
        };
        in_register.map(|it| vec![it]).or_else(|| self.on_stack(bits, is_element))
    }

    fn in_core_registers(
        &mut self,
        bits: u32,
        is_allowed: bool,
        is_element: bool,
    ) -> Option<Vec<Place>> {
        let registers = if is_allowed { self.convention.core_registers } else { &[] };
        let count = bits.div_ceil(self.word) as usize;
        if self.convention.aligns_pairs && count > 1 {
            self.next_register = self.next_register.next_multiple_of(2);
        }
        let free = registers.iter().skip(self.next_register).take(count);
        let mut places: Vec<_> = free.copied().map(Place::Reg).collect();
        self.next_register += places.len();
        if places.len() < count {
            places.extend(self.on_stack(bits - places.len() as u32 * self.word, is_element)?);
        }
        Some(places)
    }

    fn float_register(&mut self, classes: [RegClass; 3], words: u32) -> Option<Place> {
        let singles = |index: u32| ((1 << words) - 1) << (index * words);
        let index = (0..16 / words).find(|&index| self.taken_singles & singles(index) == 0);
        self.taken_singles |= index.map_or(u32::MAX, singles);
        classes[words.ilog2() as usize].members().get(index? as usize).copied().map(Place::Reg)
    }

    /// `None` for what would share a word of the stack.
    fn on_stack(&mut self, bits: u32, is_element: bool) -> Option<Vec<Place>> {
        let (size, word) = (bits.div_ceil(32) * 4, self.word / 8);
        let is_packed = self.convention.packs_stack || is_element && word > 4;
        (!is_packed || bits >= 32).then_some(())?;
        let alignment = match is_packed {
            true => size,
            false if self.convention.aligns_pairs && size > word => 2 * word,
            false => word,
        };
        let start = self.stack.next_multiple_of(alignment);
        self.stack = start + size;
        Some((start..self.stack).step_by(4).map(Place::Stack).collect())
    }
}
