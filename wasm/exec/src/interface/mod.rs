//! The parameters of a function: what each is, and where machine code expects it.

mod convention;
pub mod vectors;

use passlens_ir::{self as ir, Module};
use passlens_isa::PhysReg;
use schemars::JsonSchema;
use serde::Serialize;

pub use convention::place_arguments;

use crate::shape::Shape;
use crate::{Bits, Surroundings, machine};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Integer,
    Pointer,
    Float,
    Vector,
}

/// An argument of up to 128 bits; a larger one is several parameters.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub role: Role,
    pub(crate) shape: Shape,
    /// If the caller extends it: whether with its sign, and to how many bits.
    pub(crate) extension: Option<(bool, u32)>,
    /// The shape that a vector has in its register, if that is another.
    pub(crate) widened: Option<Shape>,
    /// Where its parts go, the lowest first. IR needs none.
    pub(crate) places: Vec<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Reg(PhysReg),
    /// A word, by its offset among the arguments on the stack.
    Stack(u32),
}

impl Parameter {
    fn new(name: String, shape: Shape, places: Vec<Place>) -> Self {
        let role = match shape.count {
            Some(_) => Role::Vector,
            None if shape.lane.is_float() => Role::Float,
            None => Role::Integer,
        };
        Self { name, role, shape, extension: None, widened: None, places }
    }

    /// The bits that the caller passes. Those that it leaves open come from `rest`.
    pub(crate) fn passed(&self, argument: Bits, rest: Bits) -> Bits {
        let bits = self.shape.bits();
        if let Some(wide) = self.widened {
            return vectors::spread(argument, [self.shape, wide], rest);
        }
        match self.extension {
            Some((sign, to)) => rest.with_field(0, to.max(bits), argument.extended(bits, sign)),
            None => rest.with_field(0, bits, argument),
        }
    }
}

/// One for each piece of each of an IR function's parameters, with the position of that parameter.
fn pieces(module: &Module, function: &ir::Function) -> Result<Vec<(usize, Parameter)>, String> {
    let signature = module.globals[function.global].signature();
    let (mut all, mut unnamed) = (vec![], 0..);
    for (index, param) in function.params.iter().enumerate() {
        let refusal = || format!("a parameter of type `{}`", ir::type_text(module, param.ty));
        let shapes = Shape::pieces(module, param.ty).ok_or_else(refusal)?;
        let name =
            param.name.clone().or_else(|| Some(unnamed.next()?.to_string())).unwrap_or_default();
        let set = signature.and_then(|it| it.param_attributes.get(index));
        let has = |word| set.is_some_and(|&set| module.attributes[set].has(word));
        for (piece, &shape) in shapes.iter().enumerate() {
            let name =
                if shapes.len() > 1 { format!("%{name}#{piece}") } else { format!("%{name}") };
            let mut parameter = Parameter::new(name, shape, vec![]);
            parameter.extension = (has("signext") || has("zeroext"))
                .then(|| (has("signext"), shape.bits().next_multiple_of(32)));
            if matches!(module.types[param.ty], ir::Type::Ptr { .. }) {
                parameter.role = Role::Pointer;
            }
            all.push((index, parameter));
        }
    }
    Ok(all)
}

pub fn of_ir(module: &Module, function: &ir::Function) -> Result<Vec<Parameter>, String> {
    Ok(pieces(module, function)?.into_iter().map(|(_, parameter)| parameter).collect())
}

/// The parameters of an IR function, placed where the machine code made from it takes them.
pub fn of_both(
    surroundings: &Surroundings,
    (module, function): (&Module, &ir::Function),
    code: &machine::Program,
) -> Result<Vec<Parameter>, String> {
    let pieces = pieces(module, function)?;
    let fits = |placed: &Vec<Parameter>| {
        let places = || placed.iter().flat_map(|parameter| &parameter.places);
        let is_passed =
            |&reg: &PhysReg| places().any(|it| matches!(it, Place::Reg(r) if r.overlaps(reg)));
        code.inputs().iter().all(is_passed)
    };
    let placements =
        convention::placements(surroundings, (module, function), &pieces, code.vector_sizes());
    placements.into_iter().find(fits).ok_or_else(|| "this way of passing arguments".into())
}

/// Without a signature that fits, these are the registers and stack slots that it reads.
pub fn of_machine(
    surroundings: &Surroundings,
    name: &str,
    code: &machine::Program,
) -> Vec<Parameter> {
    let source = surroundings.module.function(name).filter(|function| !function.params.is_empty());
    let declared = source.map(|it| of_both(surroundings, (&surroundings.module, it), code));
    if let Some(Ok(parameters)) = declared {
        return parameters;
    }
    let registers = code.inputs().iter().map(|&reg| {
        let shape = code.shape_of_input(reg);
        Parameter::new(format!("${}", reg.name()), shape, vec![Place::Reg(reg)])
    });
    let words = code.stack_inputs().iter().map(|&offset| {
        Parameter::new(format!("stack+{offset}"), Shape::WORD, vec![Place::Stack(offset)])
    });
    registers.chain(words).collect()
}
