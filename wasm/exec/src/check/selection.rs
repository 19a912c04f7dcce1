//! IR against the machine code that was selected for it: results and calls, which the code has
//! where a calling convention puts them.

use passlens_isa::Target;

use super::compare::{Finding, compare_values};
use crate::interface::{Place, place_arguments, vectors};
use crate::shape::Shape;
use crate::world::{Call, Named};
use crate::{Bits, Convention, Parameter, Role, Stage, Surroundings, machine};

pub struct Selection {
    target: Target,
    /// A callee may have any of them.
    conventions: Vec<Convention>,
    word: u32,
    vector_sizes: &'static [u32],
    is_big_endian: bool,
    /// What the code may do in a way that cannot be told from it. A difference then shows nothing.
    pub doubt: Option<&'static str>,
}

fn unsupported<T>(what: impl Into<String>) -> Result<T, Finding> {
    Err(Finding::Unsupported(what.into()))
}

impl Selection {
    pub fn new(
        surroundings: &Surroundings,
        [source, selected]: [&Stage; 2],
        code: &machine::Program,
        parameters: &[Parameter],
    ) -> Self {
        let (processor, vector_sizes) = (code.processor(), code.vector_sizes());
        let [source, selected] = [source, selected].map(|stage| &stage.snapshot.text);
        let mut conventions = processor.conventions(&surroundings.triple, "");
        let in_registers = conventions.iter().filter(|it| it.needs_inreg);
        conventions.extend(Vec::from_iter(
            in_registers.map(|&it| Convention { needs_inreg: false, ..it }),
        ));
        let passes_vector = parameters.iter().any(|it| it.role == Role::Vector)
            || source.lines().any(|line| line.trim_start().starts_with("ret <"));
        let doubts = [
            (
                passes_vector && vector_sizes.is_empty(),
                "vectors that are passed without a vector unit",
            ),
            (source.contains(" byval"), "an argument that is passed as a copy"),
            (
                code.assumes_offset_table() && !selected.contains("from got"),
                "this way of finding a global",
            ),
        ];
        Self {
            target: code.target(),
            conventions,
            word: processor.roles().pointer_bits,
            vector_sizes,
            is_big_endian: surroundings.is_big_endian(),
            doubt: doubts.into_iter().find(|it| it.0).map(|it| it.1),
        }
    }

    /// The code returns its registers in the order of the IR's pieces.
    pub fn compare_results(&self, wanted: &[Named], given: &[Named]) -> Result<(), Finding> {
        let mut given = given.iter();
        for result in wanted {
            let wide = vectors::in_register(result.shape, self.vector_sizes);
            let mut parts = vec![];
            while parts.iter().map(|it: &&Named| it.shape.bits()).sum::<u32>()
                < wide.map_or(1, Shape::bits)
            {
                match given.next().filter(|_| wide.is_some()) {
                    Some(part) => parts.push(part),
                    None => return unsupported("this way of returning a value"),
                }
            }
            let bits =
                self.joined(parts.iter().map(|part| (part.bits, part.shape.bits())).collect());
            let bits = vectors::gathered(bits, [result.shape, wide.unwrap_or(result.shape)]);
            compare_values("the result", result, bits)?;
        }
        Ok(())
    }

    /// `parts` have their sizes, and are in the order of their places.
    fn joined(&self, mut parts: Vec<(Bits, u32)>) -> Bits {
        if !self.is_big_endian {
            parts.reverse();
        }
        parts.into_iter().fold(Bits::ZERO, |whole, (bits, size)| whole << size | bits.low(size))
    }

    /// A call that only one side has is no fault: instructions stand in for routines, and routines
    /// for instructions.
    pub fn check_callees(&self, before: &[Call], after: &[Call]) -> Result<(), Finding> {
        for (own, other) in [(before, after), (after, before)] {
            if let Some(call) =
                own.iter().find(|call| other.iter().all(|it| it.callee != call.callee))
            {
                return unsupported(format!(
                    "a call of `{}` on only one side of selection",
                    call.callee
                ));
            }
        }
        let mut results = before.iter().flat_map(|call| &call.results);
        match results.all(|it| vectors::in_register(it.shape, self.vector_sizes) == Some(it.shape))
        {
            true => Ok(()),
            false => unsupported("this way of getting the result of a call"),
        }
    }

    /// They differ only if they do under every convention that fills the same registers.
    pub fn compare_arguments(
        &self,
        subject: &str,
        before: &Call,
        after: &Call,
    ) -> Result<(), Finding> {
        // A call through a pointer has that first.
        let skipped = usize::from(!before.callee.starts_with('@'));
        let [wanted, given] =
            [before, after].map(|call| call.arguments.get(skipped..).unwrap_or_default());
        let compare = |passed: Vec<Bits>| {
            let pointer = after.arguments.iter().take(skipped).map(|it| it.bits);
            let mut pairs = before.arguments.iter().zip(pointer.chain(passed));
            pairs.try_for_each(|(named, bits)| {
                compare_values(&format!("`{}` in {subject}", named.name), named, bits)
            })
        };
        let passed =
            self.conventions.iter().filter_map(|&it| self.passed(it, wanted, given, &after.stack));
        let outcomes =
            passed.map(compare).reduce(|first, second| if second.is_ok() { second } else { first });
        outcomes.unwrap_or_else(|| unsupported("this way of passing arguments to a call"))
    }

    /// What the code has where a convention puts each piece, if that fills just these registers.
    fn passed(
        &self,
        convention: Convention,
        pieces: &[Named],
        registers: &[Named],
        stack: &[Option<Bits>],
    ) -> Option<Vec<Bits>> {
        let shapes =
            pieces.iter().map(|piece| vectors::in_register(piece.shape, self.vector_sizes));
        let shapes: Vec<Shape> = shapes.collect::<Option<_>>()?;
        let places = place_arguments(convention, self.word, &shapes)?;
        let filled = registers.iter().map(|it| Some((self.target.reg(&it.name[1..])?, it)));
        let filled: Vec<_> = filled.collect::<Option<_>>()?;
        let is_placed = |reg| {
            places.iter().flatten().any(|it| matches!(it, Place::Reg(it) if it.overlaps(reg)))
        };
        filled.iter().all(|it| is_placed(it.0)).then_some(())?;
        let read = |place: &Place| match *place {
            Place::Reg(reg) => {
                let (whole, named) = filled.iter().find(|it| it.0.overlaps(reg))?;
                // The call may name a pair of registers.
                let part = whole.sub_reg_index(reg).and_then(|it| it.offset().zip(it.bits()));
                Some(part.map_or((named.bits, named.shape.bits()), |(at, size)| {
                    (named.bits >> at, size)
                }))
            }
            Place::Stack(offset) => Some(((*stack.get(offset as usize / 4)?)?, 32)),
        };
        let value = |((piece, &wide), places): ((&Named, &Shape), &Vec<Place>)| {
            let bits = self.joined(places.iter().map(read).collect::<Option<_>>()?);
            Some(vectors::gathered(bits, [piece.shape, wide]))
        };
        pieces.iter().zip(&shapes).zip(&places).map(value).collect()
    }
}
