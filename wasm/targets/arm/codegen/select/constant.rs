//! Puts a constant or an address in a register: by an immediate if it can, else from the pool.

use crate::arm::ArmSubtarget;
use crate::arm::{class, op};
use passlens_isa::Opcode;
use passlens_mir::{Constant, MemFlags, MemOperand, Operand, Pointer, Symbol, VReg};

use super::emit::Emitter;
use super::rules;
use crate::arm::codegen::graph::{Elem, Ty};
use crate::arm::codegen::lanes;
use crate::arm::codegen::modes::by_mode;
use crate::arm::codegen::patterns::immediate::{
    float_immediate, is_modified_immediate, vector_immediate,
};

/// An instruction, and its one operand.
type Immediate = (Opcode, i64);

impl Emitter<'_, '_> {
    pub fn constant(&mut self, ty: Ty, bits: u128) -> VReg {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        let immediate = match ty {
            Ty::Word => self.word_immediate(bits as u32),
            Ty::Float(32) => self.float_immediate(op::FCONSTS, f32::from_bits(bits as u32).into()),
            Ty::Float(_) => self.float_immediate(op::FCONSTD, f64::from_bits(low)),
            _ => None,
        };
        let repeats = ty.bits() == 64 || ty.is_q() && low == high;
        let in_lanes =
            || lane_immediate(ty, low).filter(|_| repeats && self.context.subtarget.has("neon"));
        if let Some((opcode, value)) = immediate.or_else(in_lanes) {
            return self.instruction(opcode, [Operand::Imm(value)])[0];
        }
        match ty {
            Ty::Word => self.pooled(op::LDRcp, format!("i32 {}", bits as i32)),
            Ty::Float(32) => self.pooled(op::VLDRS, format!("i32 {}", bits as i32)),
            _ if !ty.is_q() => self.pooled(op::VLDRD, format!("i64 {}", low as i64)),
            _ => {
                let halves = [(low, 0), (high, 1)].map(|(half, index)| {
                    (self.constant(ty.elem().d(), half.into()), lanes::part(64, index))
                });
                self.sequence(class::QPR, &halves)
            }
        }
    }

    fn word_immediate(&self, value: u32) -> Option<Immediate> {
        let subtarget = self.context.subtarget;
        let fits = |value| is_modified_immediate(value, subtarget.is_thumb());
        let (arm, thumb, value) = match value {
            _ if fits(value) => (op::MOVi, op::t2MOVi, value),
            _ if fits(!value) => (op::MVNi, op::t2MVNi, !value),
            _ if !subtarget.has("v6t2") => return None,
            ..=0xffff => (op::MOVi16, op::t2MOVi16, value),
            _ => (op::MOVi32imm, op::t2MOVi32imm, value),
        };
        Some((by_mode(subtarget, arm, thumb), (value as i32).into()))
    }

    fn float_immediate(&self, opcode: Opcode, value: f64) -> Option<Immediate> {
        float_immediate(value)
            .filter(|_| self.context.subtarget.has("vfp3d16sp"))
            .map(|i| (opcode, i))
    }

    pub fn symbol(&mut self, name: &str) -> VReg {
        let subtarget = self.context.subtarget;
        if !subtarget.has("v6t2") {
            return self
                .pooled(op::LDRcp, format!("ptr @\"{}\"", passlens_ir::escape(name.as_bytes())));
        }
        let address = Operand::symbol(Symbol::Global(name.to_owned()));
        self.instruction(by_mode(subtarget, op::MOVi32imm, op::t2MOVi32imm), [address])[0]
    }

    fn pooled(&mut self, load: Opcode, value: String) -> VReg {
        let bytes = if load == op::VLDRD { 8 } else { 4 };
        let pool = &mut self.function.constants;
        let index = pool.iter().position(|known| known.value == value).unwrap_or_else(|| {
            pool.push(Constant { value, alignment: bytes.into(), target_specific: false });
            pool.len() - 1
        });
        let entry = Operand::symbol(Symbol::Constant(index as u32));
        let result = self.instruction(load, [entry, Operand::Imm(0)])[0];
        if let Some(last) = self.function.last_inst(self.block) {
            let pool = Some(Pointer::ConstantPool);
            self.function[last].memory.push(MemOperand::new(
                MemFlags::LOAD,
                bytes,
                pool,
                bytes.into(),
            ));
        }
        self.explain(&rules::CONSTANT_POOL, || {
            "No immediate can hold this constant, so it is loaded from the constant pool.".into()
        });
        result
    }
}

/// The `vmov` or `vmvn` that repeats `bits` through a register of type `ty`.
fn lane_immediate(ty: Ty, bits: u64) -> Option<Immediate> {
    let named =
        |name: &str, elem: Elem| crate::arm::TARGET.opcode(&format!("{name}{}", ty.with(elem)));
    let integer = [("VMOV", bits), ("VMVN", !bits)].into_iter().find_map(|(name, bits)| {
        let found = vector_immediate(bits)?;
        Some((named(name, found.elem)?, found.encoding))
    });
    integer.or_else(|| {
        let lane = (bits >> 32 == bits & 0xffff_ffff).then(|| f32::from_bits(bits as u32))?;
        Some((named("VMOV", Elem::float(32))?, float_immediate(lane.into())?))
    })
}
