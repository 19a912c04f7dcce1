//! The solver on generated graphs, with an evaluator whose loops count without end.

use std::collections::HashMap;

use crate::hexagon::{class, op};
use passlens_base::trace::SolverMove;
use passlens_isa::{RegClass, SubRegIndex, op as generic};
use passlens_mir::{At, BlockId, Function, Inst, VReg};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Branch, Evaluator, Inputs, Solution, solve};
use crate::hexagon::lattice::{Cell, Constant, MOST_CONSTANTS, Properties};

struct Counting;

impl Evaluator for Counting {
    fn result(&self, inputs: &mut Inputs) -> Option<Cell> {
        Some(match inputs.inst.imm_at(2) {
            None => Constant::new(0, 32).into(),
            Some(0) => inputs.cell(1),
            Some(step) => inputs.cell(1).map(|count| count.with(count.signed() + step)),
        })
    }

    fn branch(&self, inputs: &mut Inputs) -> Branch {
        let jumps =
            if inputs.inst.opcode == op::J2_jump { Some(true) } else { inputs.cell(0).truth() };
        match (jumps, inputs.inst.operands.iter().find_map(|operand| operand.block())) {
            (Some(true), Some(target)) => Branch::Taken(target),
            (Some(false), _) => Branch::NotTaken,
            _ => Branch::Undecided,
        }
    }

    fn part(&self, _: RegClass, _: SubRegIndex, _: &Cell) -> Cell {
        Cell::Unknown
    }
}

/// Adds `step` to the count, and goes to the first target unless that makes it zero.
#[derive(Clone, Debug)]
struct Node {
    step: i64,
    targets: [usize; 2],
}

/// Any graph at all: with self-loops, irreducible loops and unreachable nodes.
fn graph() -> impl Strategy<Value = Vec<Node>> {
    (1..24_usize).prop_flat_map(|size| {
        let node =
            (-2..3_i64, [0..size, 0..size]).prop_map(|(step, targets)| Node { step, targets });
        prop::collection::vec(node, size)
    })
}

/// The function, with each node's block and count.
fn build(graph: &[Node]) -> (Function, Vec<(BlockId, VReg)>) {
    let mut function = Function::new("counting", Some(crate::hexagon::TARGET));
    let mut add_node = || (function.add_block(), function.new_vreg(class::IntRegs));
    let entry = add_node();
    let nodes: Vec<_> = graph.iter().map(|_| add_node()).collect();
    function.insert(At::End(entry.0), Inst::new(op::A2_tfrsi).def(entry.1).imm(0));
    function.add_successor(entry.0, nodes[0].0, None);
    for (index, (node, &(block, count))) in graph.iter().zip(&nodes).enumerate() {
        let before = function.new_vreg(class::IntRegs);
        let sources = graph.iter().zip(&nodes).filter(|(from, _)| from.targets.contains(&index));
        let sources = sources.map(|(_, &from)| from).chain((index == 0).then_some(entry));
        let [first, second] = node.targets.map(|target| nodes[target].0);
        for inst in [
            sources.fold(Inst::new(generic::PHI).def(before), |phi, from| {
                phi.reg(from.1).block(from.0)
            }),
            Inst::new(op::A2_addi).def(count).reg(before).imm(node.step),
            Inst::new(op::J2_jumpt).reg(count).block(first),
            Inst::new(op::J2_jump).block(second),
        ] {
            function.insert(At::End(block), inst);
        }
        function.add_successor(block, first, None);
        if second != first {
            function.add_successor(block, second, None);
        }
    }
    (function, nodes)
}

fn solved(function: &Function) -> (Solution, Vec<SolverMove>) {
    let mut moves = vec![];
    (solve(function, &Counting, &mut |step| moves.push(step)), moves)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_ends_within_the_height_of_the_lattice(graph in graph()) {
        let (function, _) = build(&graph);
        let height = MOST_CONSTANTS + Properties::all().iter().count();
        let edges = 2 * graph.len() + 2;
        prop_assert!(solved(&function).1.len() <= edges + height * function.vregs().len());
    }

    #[test]
    fn it_foresees_every_block_and_value_of_a_run(graph in graph()) {
        let (function, nodes) = build(&graph);
        let (solution, _) = solved(&function);
        let (mut at, mut count) = (0, 0);
        for _ in 0..100 {
            count += graph[at].step;
            let cell = solution.cell(nodes[at].1);
            prop_assert!(solution.reaches(nodes[at].0));
            prop_assert_eq!(&cell.meet(&Constant::new(count, 32).into()), cell);
            at = graph[at].targets[usize::from(count == 0)];
        }
    }

    #[test]
    fn blame_ends_at_a_first_value_after_every_move(graph in graph()) {
        let mut blame = HashMap::new();
        for step in solved(&build(&graph).0).1 {
            let SolverMove::Cell { register, cell, .. } = step else { continue };
            blame.insert(register.clone(), cell.blame);
            let mut chain = std::iter::successors(Some(&register), |link| blame[*link].as_ref());
            prop_assert!(chain.nth(blame.len()).is_none());
        }
    }
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    crate::install();
    let mut function = Function::new("chain", Some(crate::hexagon::TARGET));
    let [entry, body] = [function.add_block(), function.add_block()];
    let counts: Vec<VReg> = (0..5_000).map(|_| function.new_vreg(class::IntRegs)).collect();
    let last = counts[counts.len() - 1];
    function.insert(At::End(entry), Inst::new(op::A2_tfrsi).def(counts[0]).imm(0));
    let phi =
        Inst::new(generic::PHI).def(counts[1]).reg(counts[0]).block(entry).reg(last).block(body);
    function.insert(At::End(body), phi);
    for pair in counts[1..].windows(2) {
        function.insert(At::End(body), Inst::new(op::A2_addi).def(pair[1]).reg(pair[0]).imm(1));
    }
    function.add_successor(entry, body, None);
    function.add_successor(body, body, None);

    let small_stack = std::thread::Builder::new().stack_size(128 << 10);
    let solution = small_stack.spawn(move || solved(&function).0).unwrap().join().unwrap();
    assert_eq!(solution.first_unknown(last).map(|(first, _)| first), Some(counts[2]));
}
