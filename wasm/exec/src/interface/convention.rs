//! The calling conventions, as far as arguments go.
//!
//! This is on purpose not the code generator's own, which it helps to check.

use passlens_ir::{Function, Module};
use passlens_target::Target;

use super::{Parameter, Place, Role};
use crate::Surroundings;

/// Hands out a convention's registers and stack.
struct Allocator {
    target: Target,
    /// Floats and vectors go into VFP registers.
    is_hard: bool,
    /// Values of two words and more start at an even register or word.
    aligns: bool,
    next_register: usize,
    /// A bit for each S register that is taken.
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
    let Some(target) = surroundings.target else { return vec![] };
    let (triple, signature) = (&surroundings.triple, module.globals[function.global].signature());
    let convention = signature.and_then(|it| it.convention.as_deref()).unwrap_or_default();
    let is_hard = matches!(convention, "arm_aapcs_vfpcc" | "fastcc") || triple.ends_with("hf");
    let is_apcs =
        convention == "arm_apcscc" || surroundings.is_apple() && !convention.contains("aapcs");
    let has = |index: usize, word| {
        let set = signature.and_then(|it| it.param_attributes.get(index));
        set.is_some_and(|&set| module.attributes[set].has(word))
    };
    let place_all = |is_hard| {
        let aligns = !is_apcs && target != Target::Lanai;
        let mut allocator =
            Allocator { target, is_hard, aligns, next_register: 0, taken_singles: 0, stack: 0 };
        let place = |(index, piece): &(usize, Parameter)| {
            // Other vectors are widened lane by lane, and `byval` is a copy of memory.
            let is_odd = piece.role == Role::Vector && !matches!(piece.shape.bits(), 64 | 128);
            (!is_odd && !has(*index, "byval")).then_some(())?;
            let in_registers =
                target != Target::Lanai || has(*index, "inreg") || convention == "fastcc";
            let mut places = allocator.place(piece, in_registers);
            if surroundings.is_big_endian() {
                places.reverse();
            }
            Some(Parameter { places, ..piece.clone() })
        };
        pieces.iter().map(place).collect()
    };
    let choices = if target == Target::Arm { vec![is_hard, !is_hard] } else { vec![false] };
    choices.into_iter().filter_map(place_all).collect()
}

impl Allocator {
    fn place(&mut self, piece: &Parameter, in_registers: bool) -> Vec<Place> {
        let words = piece.shape.bits().div_ceil(32).next_power_of_two();
        if self.is_hard && matches!(piece.role, Role::Float | Role::Vector) {
            return self.float_register(words).map_or_else(|| self.on_stack(words), |it| vec![it]);
        }
        let names: &[&str] = match self.target {
            _ if !in_registers => &[],
            Target::Arm => &["r0", "r1", "r2", "r3"],
            Target::Hexagon => &["r0", "r1", "r2", "r3", "r4", "r5"],
            Target::Lanai => &["r6", "r7", "r18", "r19"],
        };
        if self.aligns && words > 1 {
            self.next_register = self.next_register.next_multiple_of(2);
        }
        let free = names.iter().skip(self.next_register).take(words as usize);
        let mut places: Vec<_> =
            free.filter_map(|name| self.target.reg(name)).map(Place::Reg).collect();
        self.next_register += places.len();
        places.extend(self.on_stack(words - places.len() as u32));
        places
    }

    fn float_register(&mut self, words: u32) -> Option<Place> {
        let singles = |index: u32| ((1 << words) - 1) << (index * words);
        let index = (0..16 / words).find(|&index| self.taken_singles & singles(index) == 0);
        self.taken_singles |= index.map_or(u32::MAX, singles);
        let letter = ["s", "d", "q"][words.ilog2() as usize];
        self.target.reg(&format!("{letter}{}", index?)).map(Place::Reg)
    }

    fn on_stack(&mut self, words: u32) -> Vec<Place> {
        let start = self.stack.next_multiple_of(if self.aligns && words > 1 { 8 } else { 4 });
        self.stack = start + words * 4;
        (start..self.stack).step_by(4).map(Place::Stack).collect()
    }
}
