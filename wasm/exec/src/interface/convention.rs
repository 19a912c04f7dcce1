//! The calling conventions, as far as arguments go.
//!
//! This is on purpose not the code generator's own, which it helps to check.

use passlens_ir::{Function, Module};
use passlens_isa::RegClass;

use super::{Parameter, Place, Role};
use crate::{Convention, Surroundings};

/// Hands out a convention's registers and stack.
struct Allocator {
    convention: Convention,
    next_register: usize,
    /// A bit for each word of the float registers that is taken.
    taken_singles: u32,
    stack: u32,
}

/// The ways to pass `pieces` that the target has, the likeliest first.
pub fn placements(
    surroundings: &Surroundings,
    module: &Module,
    function: &Function,
    pieces: &[(usize, Parameter)],
) -> Vec<Vec<Parameter>> {
    let Some(processor) = surroundings.processor() else { return vec![] };
    let signature = module.globals[function.global].signature();
    let named = signature.and_then(|it| it.convention.as_deref()).unwrap_or_default();
    let has = |index: usize, word| {
        let set = signature.and_then(|it| it.param_attributes.get(index));
        set.is_some_and(|&set| module.attributes[set].has(word))
    };
    let place_all = |convention: Convention| {
        let needs_inreg = convention.needs_inreg;
        let mut allocator = Allocator { convention, next_register: 0, taken_singles: 0, stack: 0 };
        let place = |(index, piece): &(usize, Parameter)| {
            // Other vectors are widened lane by lane, and `byval` is a copy of memory.
            let is_odd = piece.role == Role::Vector && !matches!(piece.shape.bits(), 64 | 128);
            (!is_odd && !has(*index, "byval")).then_some(())?;
            let in_registers = !needs_inreg || has(*index, "inreg");
            let mut places = allocator.place(piece, in_registers);
            if surroundings.is_big_endian() {
                places.reverse();
            }
            Some(Parameter { places, ..piece.clone() })
        };
        pieces.iter().map(place).collect()
    };
    processor.conventions(&surroundings.triple, named).into_iter().filter_map(place_all).collect()
}

impl Allocator {
    fn place(&mut self, piece: &Parameter, in_registers: bool) -> Vec<Place> {
        let words = piece.shape.bits().div_ceil(32).next_power_of_two();
        let is_float = matches!(piece.role, Role::Float | Role::Vector);
        if let Some(classes) = self.convention.float_classes.filter(|_| is_float) {
            let register = self.float_register(classes, words);
            return register.map_or_else(|| self.on_stack(words), |it| vec![it]);
        }
        let registers = if in_registers { self.convention.core_registers } else { &[] };
        if self.convention.aligns_pairs && words > 1 {
            self.next_register = self.next_register.next_multiple_of(2);
        }
        let free = registers.iter().skip(self.next_register).take(words as usize);
        let mut places: Vec<_> = free.copied().map(Place::Reg).collect();
        self.next_register += places.len();
        places.extend(self.on_stack(words - places.len() as u32));
        places
    }

    fn float_register(&mut self, classes: [RegClass; 3], words: u32) -> Option<Place> {
        let singles = |index: u32| ((1 << words) - 1) << (index * words);
        let index = (0..16 / words).find(|&index| self.taken_singles & singles(index) == 0);
        self.taken_singles |= index.map_or(u32::MAX, singles);
        classes[words.ilog2() as usize].members().get(index? as usize).copied().map(Place::Reg)
    }

    fn on_stack(&mut self, words: u32) -> Vec<Place> {
        let start = self.stack.next_multiple_of(if self.convention.aligns_pairs && words > 1 {
            8
        } else {
            4
        });
        self.stack = start + words * 4;
        (start..self.stack).step_by(4).map(Place::Stack).collect()
    }
}
