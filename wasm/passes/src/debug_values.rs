//! Keeps debug records true when the value that they show is removed.

use passlens_ir::{
    BinaryOp, CastOp, Constant, DebugKind, Function, InstId, Metadata, MetadataId, Module, Node,
    Op, Type, Value,
};
use rustc_hash::FxHashMap;

/// LLVM gives up on an expression longer than this.
const LONGEST_EXPRESSION: usize = 128;

/// The metadata operands that name each instruction, with the record or call that has them.
pub struct DebugValues(FxHashMap<InstId, Vec<(InstId, MetadataId)>>);

impl DebugValues {
    pub fn new(function: &Function) -> Self {
        let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for record in function.insts() {
            for operand in function[record].op.metadata_operands() {
                for value in function.metadata[operand].clone().values_mut() {
                    value
                        .as_inst()
                        .into_iter()
                        .for_each(|id| all.entry(id).or_default().push((record, operand)));
                }
            }
        }
        Self(all)
    }

    /// Removes an instruction. A record of it shows a formula of its operand, or else poison.
    pub fn remove(&mut self, module: &mut Module, function: &mut Function, id: InstId) {
        for (record, operand) in self.0.remove(&id).unwrap_or_default() {
            let salvaged = salvage(module, function, id, (record, operand));
            let lost = if module.dialect.has_typed_pointers() {
                Constant::Undef
            } else {
                Constant::Poison
            };
            let new = salvaged.unwrap_or_else(|| module.constant(function[id].ty, lost).into());
            let values = function.metadata[operand].values_mut();
            values.into_iter().filter(|value| **value == id.into()).for_each(|value| *value = new);
            new.as_inst()
                .into_iter()
                .for_each(|new| self.0.entry(new).or_default().push((record, operand)));
        }
        function.remove(id);
    }
}

fn salvage(
    module: &Module,
    function: &mut Function,
    id: InstId,
    place: (InstId, MetadataId),
) -> Option<Value> {
    let (source, steps) = formula(module, function, id)?;
    if steps.is_empty() {
        return Some(source);
    }
    let Op::Debug { kind, args } = &function[place.0].op else { return None };
    let (&[location, _, expression, ..], Metadata::Value(_)) =
        (&args[..], &function.metadata[place.1])
    else {
        return None;
    };
    let old = module.node(&function.metadata[expression]).filter(|_| location == place.1)?;
    let mut words: Vec<_> =
        steps.into_iter().map(Metadata::Literal).chain(old.values().cloned()).collect();
    let position = |word: &str| words.iter().position(|one| *one == Metadata::Literal(word.into()));
    if *kind != DebugKind::Declare && position("DW_OP_stack_value").is_none() {
        let end = position("DW_OP_LLVM_fragment").unwrap_or(words.len());
        words.insert(end, Metadata::Literal("DW_OP_stack_value".into()));
    }
    if words.len() > LONGEST_EXPRESSION {
        return None;
    }
    function.metadata[expression] =
        Metadata::Node(Box::new(Node::unlabelled(Some("DIExpression"), words)));
    Some(source)
}

/// The one operand that an instruction's result follows from, and the DWARF that computes it.
fn formula(module: &Module, function: &Function, id: InstId) -> Option<(Value, Vec<String>)> {
    let ty = function[id].ty;
    match function[id].op {
        Op::Cast { op: CastOp::Bitcast, value } => Some((value, vec![])),
        Op::Cast {
            op:
                op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr),
            value,
        } if !matches!(module.types[ty], Type::Vector { .. }) => {
            let widths = [module.bits_of(module.type_of(function, value))?, module.bits_of(ty)?];
            let encoding = if op == CastOp::SExt { "DW_ATE_signed" } else { "DW_ATE_unsigned" };
            let convert =
                |bits: &u64| ["DW_OP_LLVM_convert".into(), bits.to_string(), encoding.into()];
            Some((
                value,
                widths.iter().filter(|_| widths[0] != widths[1]).flat_map(convert).collect(),
            ))
        }
        Op::Gep { source, base, ref indices } => {
            let (bytes, scaled) = module.gep_offset(source, indices)?;
            scaled.is_empty().then(|| (base, offset(bytes)))
        }
        Op::Binary { op, lhs, rhs } if matches!(module.types[ty], Type::Int(..=64)) => {
            Some((lhs, arithmetic(op, module.as_signed(rhs)? as i64)?))
        }
        _ => None,
    }
}

fn offset(by: i64) -> Vec<String> {
    match by {
        0 => vec![],
        1.. => vec!["DW_OP_plus_uconst".into(), by.to_string()],
        _ => vec!["DW_OP_constu".into(), by.unsigned_abs().to_string(), "DW_OP_minus".into()],
    }
}

fn arithmetic(op: BinaryOp, constant: i64) -> Option<Vec<String>> {
    let word = match op {
        BinaryOp::Add => return Some(offset(constant)),
        BinaryOp::Sub => return Some(offset(constant.wrapping_neg())),
        BinaryOp::SDiv => "div",
        BinaryOp::SRem => "mod",
        BinaryOp::LShr => "shr",
        BinaryOp::AShr => "shra",
        BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Shl => {
            op.keyword()
        }
        _ => return None,
    };
    Some(vec!["DW_OP_constu".into(), (constant as u64).to_string(), format!("DW_OP_{word}")])
}
