//! `vld1` to `vld4` and `vst1` to `vst4`, which move several vectors in consecutive registers.

use crate::arm::class;
use passlens_mir::Operand;
use passlens_pass::Refusal;

use super::emit::{Emitter, Results, used};
use super::rules;
use crate::arm::codegen::graph::{Access, Form, NodeId};

/// The opcodes' names after `VLD` or `VST`. An instruction moves four D registers at most, so
/// three or four Q registers take two, of which the first advances the address.
fn names(Access { form, count, vector, .. }: Access) -> Vec<String> {
    let (bits, is_q) = (vector.elem().bits, vector.is_q());
    let length = if count == 3 { 'T' } else { 'Q' };
    let one = match (form, count, is_q) {
        (Form::OneLane(_), ..) => format!("{count}LN{}{bits}Pseudo", if is_q { 'q' } else { 'd' }),
        (Form::AllLanes, 2, _) => format!("2DUPd{bits}"),
        (Form::AllLanes, ..) => format!("{count}DUPd{bits}Pseudo"),
        (Form::Consecutive, 2, false) => format!("1q{bits}"),
        (Form::Consecutive, 2, true) | (Form::Consecutive, _, false) => {
            format!("1d{bits}{length}Pseudo")
        }
        (Form::Consecutive, ..) => {
            return vec![
                format!("1q{bits}Low{length}Pseudo_UPD"),
                format!("1q{bits}High{length}Pseudo"),
            ];
        }
        (Form::Interleaved, 2, false) => format!("2d{bits}"),
        (Form::Interleaved, 2, true) => format!("2q{bits}Pseudo"),
        (Form::Interleaved, _, false) => format!("{count}d{bits}Pseudo"),
        (Form::Interleaved, ..) => {
            return vec![format!("{count}q{bits}Pseudo_UPD"), format!("{count}q{bits}oddPseudo")];
        }
    };
    vec![one]
}

/// The largest alignment that an instruction of this many bytes can state; 0 for none.
fn stated_alignment(access: Access, bytes: u32, known: u32) -> u32 {
    let is_whole = matches!(access.form, Form::Interleaved | Form::Consecutive);
    let most = match access.count {
        3 if is_whole => 8,
        3 => 0,
        _ => bytes,
    };
    let stated = known.min(most);
    if stated >= 8 || stated == bytes { stated } else { 0 }
}

impl Emitter<'_, '_> {
    /// The node's arguments are the address, a tuple unless it loads all of one, and the alignment.
    pub fn structured(&mut self, id: NodeId, access: Access) -> Result<Results, Refusal> {
        let graph = &self.lowered.graph;
        let (args, names) = (&graph[id].args, names(access));
        let each = match access.form {
            Form::Interleaved | Form::Consecutive => access.vector.bits(),
            Form::OneLane(_) | Form::AllLanes => access.vector.elem().bits,
        };
        let bytes = access.count * each / 8 / names.len() as u32;
        let alignment = stated_alignment(access, bytes, graph.number_of(id));

        let mut address = self.value(args[0]);
        let mut tuple = (args.len() == 3).then(|| self.value(args[1]));
        if tuple.is_none() && names.len() == 2 {
            tuple = Some(self.undefined(class::QQQQPR));
        }
        let mut results = Results::new();
        for name in &names {
            let name = format!("{}{name}", if access.is_store { "VST" } else { "VLD" });
            let opcode =
                crate::arm::TARGET.opcode(&name).ok_or(Refusal(format!("NEON has no `{name}`")))?;
            let advances = name.ends_with("_UPD");
            let mut operands = vec![used(address), Operand::Imm(alignment.into())];
            operands.extend(advances.then_some(Operand::NO_REG));
            operands.extend(tuple.map(used));
            if let Form::OneLane(lane) = access.form {
                operands.push(Operand::Imm(lane.into()));
            }
            results = self.instruction(opcode, operands);
            self.describe_access(id, bytes);
            address = results.last().copied().filter(|_| advances).unwrap_or(address);
            tuple = if access.is_store { tuple } else { results.first().copied() };
        }
        self.explain(&rules::TUPLE, || {
            let Access { count, vector, .. } = access;
            let halves = if names.len() == 2 { ", and in two instructions" } else { "" };
            format!("These {count} `{vector}` vectors move in one tuple of consecutive registers{halves}.")
        });
        Ok(results)
    }
}
