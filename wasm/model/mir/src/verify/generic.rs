//! GlobalISel: the types of generic instructions, and how far a function says that it has come.

use passlens_isa::{OperandKind, RegClass, op};

use super::Verifier;
use super::operands::{Check, require};
use crate::{Constraint, Element, Inst, LowLevelType, Operand, Properties, RegOperand, VReg};

fn is_pointer(ty: LowLevelType) -> bool {
    matches!(ty.element, Element::Pointer { .. })
}

fn lane_bits(ty: LowLevelType) -> u64 {
    LowLevelType { lanes: None, ..ty }.bits()
}

fn same_lanes(a: LowLevelType, b: LowLevelType) -> Check {
    require((a.lanes, a.scalable) == (b.lanes, b.scalable), "the types differ in their lanes")
}

fn resizes(narrow: LowLevelType, wide: LowLevelType, fault: &str) -> Check {
    require(!is_pointer(narrow) && !is_pointer(wide), "a pointer cannot change its size")?;
    same_lanes(narrow, wide)?;
    require(lane_bits(narrow) < lane_bits(wide), fault)
}

/// `parts` are all of one type, and together as large as `whole`.
fn make_up(whole: LowLevelType, parts: &[LowLevelType]) -> Check {
    require(parts.iter().all(|part| *part == parts[0]), "the parts differ in their types")?;
    let bits: u64 = parts.iter().map(|part| part.bits()).sum();
    require(bits == whole.bits(), "the parts are not as large as the whole")
}

fn accesses(inst: &Inst, value: LowLevelType, address: LowLevelType) -> Check {
    require(is_pointer(address) && address.lanes.is_none(), "the address has to be a pointer")?;
    let [memory] = &inst.memory[..] else { return Err("it takes one memory operand".into()) };
    let Some(accessed) = memory.ty.filter(|ty| ty.scalable == value.scalable) else {
        return Ok(());
    };
    match inst.opcode {
        op::G_SEXTLOAD | op::G_ZEXTLOAD => require(
            accessed.bits() < value.bits(),
            "the result has to be wider than what is loaded",
        ),
        _ => require(
            accessed.bits().div_ceil(8) <= value.bits().div_ceil(8),
            "the access is wider than the value",
        ),
    }
}

/// `types` are those of the register operands, in order.
fn fit_opcode(inst: &Inst, types: &[LowLevelType]) -> Check {
    match (inst.opcode, types) {
        (op::G_CONSTANT, &[ty]) => {
            let Some(Operand::TypedImm(text)) = inst.operands.get(1) else {
                return Err("the value has to be an integer with its type".into());
            };
            require(ty.lanes.is_none(), "a constant cannot be a vector")?;
            let bits = text.strip_prefix('i').and_then(|it| it.split(' ').next()?.parse().ok());
            require(bits.is_none_or(|bits: u64| bits == ty.bits()), "the value has another size")
        }
        (op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD | op::G_STORE, &[value, address]) => {
            accesses(inst, value, address)
        }
        (op::G_SEXT | op::G_ZEXT | op::G_ANYEXT | op::G_FPEXT, &[to, from]) => {
            resizes(from, to, "the result has to be wider than the source")
        }
        (op::G_TRUNC | op::G_FPTRUNC, &[to, from]) => {
            resizes(to, from, "the result has to be narrower than the source")
        }
        (op::G_BITCAST, &[to, from]) => {
            require(to.bits() == from.bits(), "a cast of bits cannot change the size")?;
            require(to != from, "a cast has to change the type")
        }
        (op::G_INTTOPTR, &[pointer, number]) | (op::G_PTRTOINT, &[number, pointer]) => {
            require(is_pointer(pointer) && !is_pointer(number), "it takes a pointer and a number")?;
            same_lanes(pointer, number)
        }
        (op::G_PTR_ADD | op::G_PTRMASK, &[result, _, offset]) => {
            require(is_pointer(result) && !is_pointer(offset), "it takes a pointer and a number")
        }
        (op::G_ICMP | op::G_FCMP, &[result, compared, _]) => same_lanes(result, compared),
        (op::G_SELECT, &[result, condition, ..]) if condition.lanes.is_some() => {
            same_lanes(result, condition)
        }
        (op::G_MERGE_VALUES, [whole, parts @ ..]) => {
            require(types.iter().all(|it| it.lanes.is_none()), "it takes no vectors")?;
            make_up(*whole, parts)
        }
        (op::G_BUILD_VECTOR, [whole, parts @ ..]) => {
            let is_lane = |it: &LowLevelType| it.lanes.is_none() && it.element == whole.element;
            let fits = whole.lanes.is_some() && parts.iter().all(is_lane);
            require(fits, "it makes a vector of its lanes")?;
            make_up(*whole, parts)
        }
        (op::G_CONCAT_VECTORS, [whole, parts @ ..]) => {
            let are_vectors = types.iter().all(|it| it.lanes.is_some());
            require(are_vectors && parts.len() > 1, "it joins two vectors or more")?;
            make_up(*whole, parts)
        }
        (op::G_UNMERGE_VALUES, [parts @ .., whole]) => make_up(*whole, parts),
        (op::G_PHI, [result, sources @ ..]) => {
            require(sources.iter().all(|it| it == result), "the values differ in their types")
        }
        _ => Ok(()),
    }
}

impl Verifier<'_> {
    fn type_of(&self, operand: &Operand) -> Option<LowLevelType> {
        self.function[operand.reg()?.virt()?].ty
    }

    fn has_come_to(&self, stage: Properties) -> bool {
        self.function.properties.contains(stage)
    }

    /// An operand that has no class.
    pub(super) fn generic_register(
        &self,
        reg: VReg,
        operand: &RegOperand,
        wanted: Option<RegClass>,
    ) -> Check {
        let info = &self.function[reg];
        require(!self.has_come_to(Properties::SELECTED), "needs a class, once selected")?;
        require(info.ty.is_some(), "needs a type")?;
        let has_bank = info.constraint != Constraint::Any;
        require(has_bank || !self.has_come_to(Properties::REG_BANK_SELECTED), "needs a bank")?;
        require(operand.sub_reg.is_none(), "has no class, and so no sub-registers")?;
        wanted.map_or(Ok(()), |class| Err(format!("has to be of class `{}`", class.name())))
    }

    pub(super) fn types(&self, inst: &Inst) -> Check {
        if let (op::COPY, [to, from, ..]) = (inst.opcode, &inst.operands[..]) {
            let types = self.type_of(to).zip(self.type_of(from));
            return require(types.is_none_or(|it| it.0 == it.1), "a copy cannot change the type");
        }
        // A later release's types say more, so that a cast can be between two of equal size.
        if !inst.opcode.is_generic()
            || !inst.opcode.is_pre_isel()
            || self.function.unknown.is_present()
        {
            return Ok(());
        }
        require(
            !self.has_come_to(Properties::SELECTED),
            "a selected function has no generic opcodes",
        )?;
        let is_physical = inst.reg_operands().any(|operand| operand.reg.phys().is_some());
        require(!is_physical, "a generic opcode takes no physical registers")?;
        self.agree_by_number(inst)?;
        let registers = inst.operands.iter().filter(|operand| operand.as_reg().is_some());
        let types: Option<Vec<_>> = registers.map(|operand| self.type_of(operand)).collect();
        types.map_or(Ok(()), |types| fit_opcode(inst, &types))
    }

    /// The operands to which the opcode gives one number have one type.
    fn agree_by_number(&self, inst: &Inst) -> Check {
        let mut types = [None; 6];
        for (index, (info, operand)) in
            inst.opcode.operands().iter().zip(&inst.operands).enumerate()
        {
            let OperandKind::GenericType(number) = info.kind() else { continue };
            let ty = self.type_of(operand);
            let ty =
                ty.ok_or_else(|| format!("operand {index} has to be a register with a type"))?;
            if *types[usize::from(number)].get_or_insert(ty) != ty {
                return Err(format!("operand {index} differs in its type from an earlier one"));
            }
        }
        Ok(())
    }
}
