//! What decides whether a copy of a loop runs.

use passlens_base::graph::{LoopId, Node};

use crate::read::locations::Locations;
use crate::read::outline::{Line, Outline};

/// The conditions that tell `id` from the `others`, which unswitching made of the same loop.
pub fn between(ir: &Outline, locations: &Locations, id: LoopId, others: &[LoopId]) -> Vec<String> {
    let header = ir.loops.header(id);
    let mut branches: Vec<Node> = vec![];
    for other in others.iter().map(|&other| ir.loops.header(other)).filter(|&it| it != header) {
        let fork = ir.above(header).find(|&it| ir.dominators.dominates(it, other));
        let differs = |&fork: &Node| {
            let sides = [header, other].map(|it| ir.decision(fork, it));
            sides[0].is_some() && sides[1].is_some() && sides[0] != sides[1]
        };
        branches.extend(fork.filter(differs));
    }
    branches.sort_unstable();
    branches.dedup();
    let describe = |branch: Node| {
        let (condition, holds) = ir.decision(branch, header)?;
        let test = ir.defining(condition);
        let spelled = match test {
            Some(test) => comparison(ir, test, holds),
            None => Some(format!("{}{condition}", if holds { "" } else { "!" })),
        };
        spelled.map(|text| format!("`{text}`")).or_else(|| {
            let location = test?.location().or(ir.terminator(branch).location())?;
            let line = locations.trail(location)?.first()?.place.line;
            Some(format!(
                "the test on line {line} goes {}",
                if holds { "one way" } else { "the other way" }
            ))
        })
    };
    branches.into_iter().filter_map(describe).collect()
}

/// An `icmp` of parameters and numbers, as C writes it.
fn comparison(ir: &Outline, test: Line, holds: bool) -> Option<String> {
    let operation = test.operation().strip_prefix("icmp ")?.trim_start_matches("samesign ");
    let [predicate, _, left, right, ..] =
        operation.split([' ', ',']).filter(|it| !it.is_empty()).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let operators = match predicate.trim_start_matches(['s', 'u']) {
        "eq" => ["!=", "=="],
        "ne" => ["==", "!="],
        "lt" => [">=", "<"],
        "le" => [">", "<="],
        "gt" => ["<=", ">"],
        _ => ["<", ">="],
    };
    let operand = |text| match str::strip_prefix(text, '%') {
        Some(name) => ir.defining(name).is_none().then_some(name),
        None => Some(if text == "null" { "NULL" } else { text }),
    };
    Some(format!("{} {} {}", operand(left)?, operators[usize::from(holds)], operand(right)?))
}

/// Whether a comparison of addresses has to pass before the loop runs.
pub fn has_overlap_check(ir: &Outline, id: LoopId) -> bool {
    /// The vectoriser's checks stand within this many blocks of its loop.
    const REACH: usize = 5;
    const MOST_VALUES: usize = 32;
    let header = ir.loops.header(id);
    let mut open: Vec<&str> =
        ir.above(header).take(REACH).filter_map(|it| Some(ir.decision(it, header)?.0)).collect();
    for _ in 0..MOST_VALUES {
        let Some(value) = open.pop() else { break };
        if ["diff.check", "found.conflict", "conflict.rdx", "bound0"]
            .iter()
            .any(|it| value.starts_with(it))
        {
            return true;
        }
        let joins = |line: &Line| line.operation().contains(" i1 %");
        open.extend(ir.defining(value).filter(joins).into_iter().flat_map(Line::operands));
    }
    false
}
