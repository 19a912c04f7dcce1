//! Puts the solver's moves into words, and keeps track of what is to blame for each vague cell.

use passlens_base::trace::{CellKind, SolverMove};
use passlens_isa::op;
use passlens_mir::{BlockId, Function, Inst, InstId, Operand, Reg, VReg, print_reg};

use super::solution::Fact;
use super::{Edge, Solution};
use crate::hexagon::lattice::Cell;

/// How control gets onto an edge.
#[derive(Clone, Copy)]
pub enum Via {
    FallThrough,
    Taken(InstId),
    Undecided(InstId),
    Unwind,
    InlineAsm,
}

/// Why a cell moves. `read` are the registers that were consulted.
pub enum Cause {
    Incoming { from: BlockId, read: Vec<Reg> },
    Evaluated { read: Vec<Reg> },
    NotEvaluated,
}

pub fn entry(function: &Function, entry: BlockId) -> SolverMove {
    SolverMove::Edge {
        from: None,
        to: function[entry].label(),
        why: "The function starts here.".into(),
    }
}

pub fn edge(function: &Function, (from, to): Edge, via: Via) -> SolverMove {
    let (from, to) = (function[from].label(), function[to].label());
    let name = |branch: InstId| function[branch].opcode.name();
    let why = match via {
        Via::FallThrough => format!("Control runs off the end of `{from}`."),
        Via::Taken(branch) => format!("`{}` in `{from}` is taken.", name(branch)),
        Via::Undecided(branch) => {
            format!("`{}` in `{from}` is not decided, so any successor may follow.", name(branch))
        }
        Via::Unwind => format!("A call in `{from}` may unwind to `{to}`."),
        Via::InlineAsm => format!("Inline assembly in `{from}` may jump to any successor."),
    };
    SolverMove::Edge { from: Some(from), to, why }
}

/// Stores the lowered cell of `reg`, and describes the move.
pub fn lower(
    function: &Function,
    solution: &mut Solution,
    reg: VReg,
    definition: InstId,
    cell: Cell,
    cause: &Cause,
) -> SolverMove {
    let culprit = culprit(solution, &cell, cause);
    // Blame is fixed when a cell becomes a kind vaguer, and goes to an input that already is that
    // vague. So a chain of blame cannot go round a loop.
    let unchanged = solution.facts.get(&reg).filter(|old| vagueness(&old.cell) == vagueness(&cell));
    let blame = unchanged.map_or(culprit, |old| old.blame);
    let register = print_reg(function, reg);
    let why = format!(
        "`{register}` {}",
        account(function, solution, &function[definition], &cell, cause, culprit)
    );
    let step = SolverMove::Cell {
        register,
        definition,
        cell: passlens_base::trace::Cell {
            kind: KINDS[vagueness(&cell)],
            text: cell.to_string(),
            blame: blame.map(|input| print_reg(function, input)),
        },
        why: format!("{why}."),
    };
    let origin = blame.map_or(reg, |input| solution.facts[&input].origin);
    solution.facts.insert(reg, Fact { cell, why, blame, origin });
    step
}

const KINDS: [CellKind; 4] =
    [CellKind::Constant, CellKind::FewConstants, CellKind::Properties, CellKind::Unknown];

/// A position in [`KINDS`]. A decided predicate counts as a constant.
fn vagueness(cell: &Cell) -> usize {
    match cell {
        Cell::Constants(constants) => usize::from(constants.len() > 1),
        Cell::Properties(properties) if properties.is_a_truth() => 0,
        Cell::Properties(_) => 2,
        Cell::Unknown => 3,
    }
}

/// The first input that is at least as vague as a result that is not a constant.
fn culprit(solution: &Solution, result: &Cell, cause: &Cause) -> Option<VReg> {
    let (Cause::Incoming { read, .. } | Cause::Evaluated { read }) = cause else { return None };
    let mut inputs = read.iter().filter_map(|reg| reg.virt());
    inputs.find(|&input| vagueness(solution.cell(input)) >= vagueness(result).max(1))
}

fn account(
    function: &Function,
    solution: &Solution,
    inst: &Inst,
    cell: &Cell,
    cause: &Cause,
    culprit: Option<VReg>,
) -> String {
    let name = inst.opcode.name();
    let with_values = |regs: &[Reg]| {
        let describe = |&reg: &Reg| match reg.virt() {
            Some(input) => format!("`{}` ({})", print_reg(function, reg), solution.cell(input)),
            None => format!("`{}` (not tracked)", print_reg(function, reg)),
        };
        regs.iter().map(describe).collect::<Vec<_>>().join(" and ")
    };
    match (cause, culprit) {
        (Cause::NotEvaluated, _) => unevaluated(inst),
        (Cause::Incoming { from, read }, _) => {
            format!(
                "is now {cell}: it takes in {} from `{}`",
                with_values(read),
                function[*from].label()
            )
        }
        (Cause::Evaluated { .. }, Some(input)) if *cell == Cell::Unknown => {
            format!("is unknown because `{}` is", print_reg(function, input))
        }
        (Cause::Evaluated { read }, _) if *cell != Cell::Unknown => match &read[..] {
            [] => format!("is {cell}, from `{name}`"),
            read => format!("is {cell}: `{name}` of {}", with_values(read)),
        },
        (Cause::Evaluated { read }, _) => match read.iter().find(|reg| reg.virt().is_none()) {
            Some(&reg) => format!(
                "comes from `{}`, and physical registers are not tracked",
                print_reg(function, reg)
            ),
            None if names_an_address(inst) => {
                "depends on an address, which only the linker knows".into()
            }
            None if read.is_empty() => format!("comes from a `{name}` that LLVM cannot evaluate"),
            None => format!("is unknown, as LLVM cannot settle `{name}` of {}", with_values(read)),
        },
    }
}

fn names_an_address(inst: &Inst) -> bool {
    inst.operands.iter().any(|operand| matches!(operand, Operand::Address(_)))
}

fn unevaluated(inst: &Inst) -> String {
    match inst.opcode {
        op::IMPLICIT_DEF => "is undefined, which LLVM takes for unknown".into(),
        _ if inst.is_inline_asm() => "comes from inline assembly".into(),
        _ if inst.may_load() => "comes from a load, and memory is not tracked".into(),
        opcode => format!("comes from `{}`, which the pass does not evaluate", opcode.name()),
    }
}
