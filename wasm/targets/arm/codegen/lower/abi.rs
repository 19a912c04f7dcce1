//! Where arguments and results go: AAPCS with soft or hard floats, and the older APCS of iOS.

use crate::arm::ArmSubtarget;
use crate::arm::class;
use passlens_ir::{self as ir, CastOp, TypeId};
use passlens_isa::PhysReg;
use passlens_pass::Context;

use super::value::{Shape, Value};
use super::vector::Vector;
use super::{Lowering, Result, unsupported};
use crate::arm::codegen::graph::{Elem, NodeId, Ty};

#[derive(Clone, Copy)]
pub struct Convention {
    /// Nothing is aligned to more than a word.
    is_apcs: bool,
    /// Floats and vectors go in their own registers.
    is_hard: bool,
}

impl Convention {
    pub fn of(module: &ir::Module, function: &ir::Function, context: &Context) -> Result<Self> {
        let (triple, global) = (context.subtarget.triple(), &module.globals[function.global]);
        if context.subtarget.is_darwin() && triple.contains("v7k") {
            return unsupported("the calling convention of watchOS");
        }
        let is_apcs = context.subtarget.is_apcs();
        let wants_hard = context
            .options
            .value("float-abi")
            .filter(|abi| *abi != "default")
            .map_or(triple.contains("eabihf"), |abi| abi == "hard");
        let (is_apcs, is_hard) = match global.signature().and_then(|it| it.convention.as_deref()) {
            None | Some("ccc") => (is_apcs, wants_hard && !is_apcs),
            Some("fastcc") => (is_apcs, true),
            Some("arm_apcscc") => (true, false),
            Some("arm_aapcscc") => (false, false),
            Some("arm_aapcs_vfpcc") => (false, true),
            Some(other) => return unsupported(format!("the calling convention `{other}`")),
        };
        let is_variadic =
            module.types.as_function(global.ty).is_some_and(|(.., variadic)| variadic);
        Ok(Self { is_apcs, is_hard: is_hard && !is_variadic })
    }

    pub fn stack_alignment(self) -> u32 {
        if self.is_apcs { 4 } else { 8 }
    }
}

/// One register's worth of an argument.
#[derive(Clone, Copy)]
struct Piece {
    ty: Ty,
    is_integer: bool,
}

#[derive(Clone, Copy)]
enum Place {
    Register(PhysReg),
    Stack(u32),
}

/// A piece lies in one place, or in two for each of its halves.
enum Location {
    Whole(Place),
    Halves(Box<[Location; 2]>),
}

struct Allocator {
    convention: Convention,
    next_core: u32,
    /// A bit for each of `s0` to `s15`. Singles fill the gaps that doubles leave.
    taken: u16,
    stack: u32,
}

impl Allocator {
    fn new(convention: Convention) -> Self {
        Self { convention, next_core: 0, taken: 0, stack: 0 }
    }

    fn on_stack(&mut self, bytes: u32) -> Location {
        let offset = self.stack.next_multiple_of(bytes.min(self.convention.stack_alignment()));
        self.stack = offset + bytes;
        Location::Whole(Place::Stack(offset))
    }

    fn place(&mut self, piece: Piece) -> Location {
        let words = piece.ty.bits() / 32;
        if !self.convention.is_hard || piece.is_integer {
            return self.in_core(words);
        }
        let lanes = |number: u32| ((1 << words) - 1) << (number * words);
        let Some(number) = (0..16 / words).find(|&number| self.taken & lanes(number) == 0) else {
            return self.on_stack(4 * words);
        };
        self.taken |= lanes(number);
        Location::Whole(Place::Register(piece.ty.class().members()[number as usize]))
    }

    fn in_core(&mut self, words: u32) -> Location {
        if words > 1 && !self.convention.is_apcs {
            self.next_core = self.next_core.next_multiple_of(2);
        }
        match words {
            _ if self.next_core >= 4 => self.on_stack(4 * words),
            1 => {
                self.next_core += 1;
                Location::Whole(Place::Register(class::GPR.members()[self.next_core as usize - 1]))
            }
            _ => Location::Halves(Box::new([self.in_core(words / 2), self.in_core(words / 2)])),
        }
    }
}

/// How LLVM passes a vector that fills no D register: its lanes grow until it does.
fn promoted(elem: Elem, lanes: u32) -> Result<Elem> {
    let is_short = elem.bits * lanes < 64;
    match lanes {
        1 if elem.bits == 1 => unsupported("passing a `<1 x i1>`"),
        1 => Ok(elem),
        _ if !lanes.is_power_of_two() && (is_short || elem.bits * lanes > 128)
            || is_short && elem.float =>
        {
            unsupported(format!("passing a vector of {lanes} such lanes"))
        }
        _ => Ok(Elem { bits: elem.bits.max(64 / lanes).max(8), ..elem }),
    }
}

impl Lowering<'_> {
    /// A value of type `ty`, from the pieces in which it is passed.
    fn unpack(
        &mut self,
        ty: TypeId,
        next: &mut dyn FnMut(&mut Self, Piece) -> NodeId,
    ) -> Result<Value> {
        Ok(match self.shape(ty)? {
            Shape::Scalar(elem) => {
                Value::Scalar(next(self, Piece { ty: elem.scalar(), is_integer: !elem.float }))
            }
            Shape::Vector(elem, 1) if elem.bits < 64 || elem.float => {
                let lane =
                    next(self, Piece { ty: promoted(elem, 1)?.scalar(), is_integer: !elem.float });
                let undef = self.graph.undef(elem.d());
                Value::Vector(Vector {
                    elem,
                    lanes: 1,
                    parts: vec![self.graph.set_lane(undef, 0, lane)],
                })
            }
            Shape::Vector(elem, lanes) => {
                let passed = promoted(elem, lanes)?;
                let vector = Vector::build(passed, lanes, |ty, _| {
                    next(self, Piece { ty, is_integer: false })
                });
                Value::Vector(if passed == elem {
                    vector
                } else {
                    self.cast_vector(CastOp::Trunc, vector, passed, elem)?
                })
            }
            Shape::Aggregate(members) => Value::Aggregate(
                members.into_iter().map(|ty| self.unpack(ty, next)).collect::<Result<_>>()?,
            ),
        })
    }

    fn pack(&mut self, value: Value, ty: TypeId) -> Result<Vec<NodeId>> {
        Ok(match (value, self.shape(ty)?) {
            (Value::Vector(vector), Shape::Vector(elem, 1)) if elem.bits < 64 || elem.float => {
                vec![self.lane(&vector, 0)]
            }
            (Value::Vector(vector), Shape::Vector(elem, lanes)) => {
                self.resize(vector, promoted(elem, lanes)?.bits, true).parts
            }
            (Value::Aggregate(values), Shape::Aggregate(types)) => {
                let members = values.into_iter().zip(types).map(|(value, ty)| self.pack(value, ty));
                members.collect::<Result<Vec<_>>>()?.concat()
            }
            (value, _) => self.flatten(value, ty)?,
        })
    }

    /// `None` if the result does not fit the registers.
    fn result_locations(&mut self) -> Result<Option<Vec<Location>>> {
        let (mut allocator, mut locations) = (Allocator::new(self.convention), Vec::new());
        self.unpack(self.module.result_type(self.function), &mut |this, piece| {
            locations.push(allocator.place(piece));
            this.graph.undef(piece.ty)
        })?;
        Ok((allocator.stack == 0).then_some(locations))
    }

    pub(super) fn receive_arguments(&mut self) -> Result<()> {
        let mut allocator = Allocator::new(self.convention);
        if self.result_locations()?.is_none() {
            self.result_address = Some(self.receive(&allocator.in_core(1), Ty::Word));
        }
        let signature = self.module.globals[self.function.global].signature();
        for (param, index) in self.function.params.iter().zip(0..) {
            let attributes =
                signature.map(|it| &self.module.attributes[it.param_attributes[index as usize]]);
            let special = ["byval", "inalloca", "nest", "swiftself", "swifterror", "swiftasync"];
            if let Some(name) =
                special.iter().find(|name| attributes.is_some_and(|all| all.has(name)))
            {
                return unsupported(format!("a `{name}` argument"));
            }
            let stack_before = allocator.stack;
            let value = self.unpack(param.ty, &mut |this, piece| {
                this.receive(&allocator.place(piece), piece.ty)
            })?;
            if matches!(value, Value::Aggregate(_)) && allocator.stack > stack_before {
                return unsupported("an aggregate argument that overflows the registers");
            }
            self.values.insert(ir::Value::Param(index), value);
        }
        Ok(())
    }

    fn receive(&mut self, location: &Location, ty: Ty) -> NodeId {
        match *location {
            Location::Whole(Place::Register(reg)) => {
                let input = self.input(if class::GPR.contains(reg) { Ty::Word } else { ty });
                self.lowered.arguments.push((reg, input));
                self.graph.cast(input, ty)
            }
            Location::Whole(Place::Stack(offset)) => {
                let object =
                    self.lowered.frame.add_fixed_object(offset.into(), (ty.bits() / 8).into(), 4);
                let address = self.frame_address(object);
                self.graph.numbered(crate::arm::codegen::graph::Op::Load, ty, &[address], 4)
            }
            Location::Halves(ref halves) if ty.is_q() => {
                let [low, high] = halves.each_ref().map(|half| self.receive(half, ty.elem().d()));
                self.graph.concat(low, high)
            }
            Location::Halves(ref halves) => {
                let [low, high] = halves.each_ref().map(|half| self.receive(half, Ty::Word));
                self.graph.pair(low, high, ty)
            }
        }
    }

    pub(super) fn give_result(
        &mut self,
        result: Option<ir::Value>,
    ) -> Result<Vec<(PhysReg, NodeId)>> {
        let Some(result) = result else { return Ok(vec![]) };
        let (mut value, ty) = (self.value(result)?, self.type_of(result));
        if let Some(address) = self.result_address {
            return self.store(&value, ty, address, 4).map(|()| vec![]);
        }
        let signature = self.module.globals[self.function.global].signature();
        let has = |name| {
            signature.is_some_and(|it| self.module.attributes[it.result_attributes].has(name))
        };
        if let Value::Scalar(node) = &mut value
            && (has("signext") || has("zeroext"))
        {
            *node = self.extend_word(*node, self.elem_of(result)?.bits, has("signext"));
        }
        let mut registers = Vec::new();
        for (node, location) in
            self.pack(value, ty)?.into_iter().zip(self.result_locations()?.unwrap_or_default())
        {
            self.give(node, &location, &mut registers);
        }
        Ok(registers)
    }

    fn give(&mut self, node: NodeId, location: &Location, registers: &mut Vec<(PhysReg, NodeId)>) {
        match location {
            Location::Whole(Place::Register(reg)) if class::GPR.contains(*reg) => {
                registers.push((*reg, self.graph.cast(node, Ty::Word)))
            }
            Location::Whole(Place::Register(reg)) => registers.push((*reg, node)),
            Location::Whole(Place::Stack(_)) => {}
            Location::Halves(locations) => {
                let is_q = self.graph[node].ty.is_q();
                let halves = if is_q {
                    [0, 1].map(|index| self.graph.half(node, index))
                } else {
                    self.graph.split(node)
                };
                halves
                    .into_iter()
                    .zip(&**locations)
                    .for_each(|(half, location)| self.give(half, location, registers));
            }
        }
    }
}
