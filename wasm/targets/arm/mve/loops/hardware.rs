//! The rules for having a hardware loop at all.

use crate::arm::offsets::Offsets;
use crate::arm::{op, reg};
use passlens_mir::{Function, InstId, Symbol};

use super::candidate::{Candidate, Parts};
use super::checklist::{Checklist, Failure};
use super::checks::Check;
use crate::arm::instructions::pseudo;
use crate::arm::words::{label, name};

/// How far `LE` reaches back and `WLS` forwards, in bytes.
const REACH: u64 = 4094;
const SHORTEN: &str = "Shorten the body: unroll it less, or split the loop in two.";

pub fn check(candidate: &Candidate, offsets: &Offsets, checklist: &mut Checklist) {
    checklist.record(Check::Complete, complete(candidate));
    let calls = candidate.insts().filter(|(_, inst)| inst.opcode.is_call());
    checklist.record(Check::NoCall, calls.map(|(call, _)| no_call(candidate.function, call)));
    let Some(parts) = candidate.parts else { return };
    checklist.record(Check::PrivateCounter, private_counter(candidate, parts));
    checklist.record(Check::EndTarget, end_target(candidate, parts.end));
    checklist.record(Check::EndRange, end_range(candidate, parts.end, offsets));
    checklist.record(Check::StartRange, start_range(candidate.function, parts.start, offsets));
}

fn complete(candidate: &Candidate) -> Option<Failure> {
    const ONE_WAY_IN: &str = "Enter the loop from one place only, with its count set just before.";
    const ALL_THREE: &str = "Give the loop a `t2LoopEndDec`, or a `t2LoopDec` and a `t2LoopEnd`.";
    let (cause, remedy) = match *candidate {
        Candidate { parts: Some(_), .. } => return None,
        Candidate { decrement: None, end: None, is_innermost: false, .. } => (
            "it has no hardware-loop pseudos, and it holds another loop",
            "There is one loop counter, `$lr`, and the innermost loop has first claim to it: \
             do the vector work there.",
        ),
        Candidate { decrement: None, end: None, .. } => (
            "it has no hardware-loop pseudos: `hardware-loops` did not choose it, \
             or `arm-mve-vpt-opts` gave it up",
            "Let the number of iterations be known before the loop and fit in 32 bits, \
             and keep calls and inline assembly out of it.",
        ),
        Candidate { end: None, .. } => ("it has a decrement but no end", ALL_THREE),
        Candidate { decrement: None, .. } => ("it has an end but no decrement", ALL_THREE),
        Candidate { entry: None, .. } => ("more than one block leads into it", ONE_WAY_IN),
        _ => ("no loop start lies on the straight way into it", ONE_WAY_IN),
    };
    let blamed = candidate.end.or(candidate.decrement).or(candidate.closing());
    Some(Failure::new(blamed, cause, remedy))
}

fn no_call(function: &Function, call: InstId) -> Failure {
    let callee = function[call].operands.iter().find_map(|operand| operand.address());
    let (callee, remedy) = match callee.map(|address| &address.symbol) {
        Some(Symbol::External(helper)) => (
            format!("`{helper}`"),
            "The compiler made this call for an operation that the processor lacks, such as a \
             64-bit division: avoid that operation, or move it out of the loop.",
        ),
        Some(Symbol::Global(callee)) => {
            (format!("`{callee}`"), "Inline the function, or move the call out of the loop.")
        }
        _ => ("a function".into(), "Move the call out of the loop."),
    };
    Failure::new(call, format!("the call of {callee} overwrites `$lr`, the loop counter"), remedy)
}

fn private_counter(candidate: &Candidate, Parts { decrement, end, .. }: Parts) -> Option<Failure> {
    if decrement == end {
        return None;
    }
    let function = candidate.function;
    let readers = candidate.defs.local_uses(decrement, reg::LR);
    if let Some(&reader) = readers.iter().find(|&&reader| reader != end) {
        let cause = format!(
            "{} reads the counter after its decrement, and `LE` decrements only as it branches",
            name(function, reader)
        );
        let remedy = "Do not use the number of iterations left inside the loop or after it. If \
                      this is a spill or a copy, keep fewer values alive in the loop.";
        return Some(Failure::new(reader, cause, remedy).see([decrement]));
    }
    let is_one_pair = readers.contains(&end) && function[decrement].opcode == op::t2LoopDec;
    (!is_one_pair).then(|| {
        let cause = "the decremented counter does not go straight to the end, within one block";
        let remedy = "Test the loop's condition at the bottom of its body, and nowhere else.";
        Failure::new(decrement, cause, remedy).see([end])
    })
}

fn end_target(candidate: &Candidate, end: InstId) -> Option<Failure> {
    let function = candidate.function;
    let target = pseudo::target(&function[end]).filter(|&target| target != candidate.header)?;
    let [target, header] = [target, candidate.header].map(|block| label(function, block));
    let cause = format!("the end branches to {target}, not to the loop's first block, {header}");
    let remedy = "Test the loop's condition at the very bottom of its body.";
    Some(Failure::new(end, cause, remedy))
}

fn end_range(candidate: &Candidate, end: InstId, offsets: &Offsets) -> Option<Failure> {
    let Candidate { function, header, .. } = *candidate;
    if offsets.of_inst(function, end) < offsets.of_block(function, header) {
        let cause =
            "the end is laid out before the loop's first block, and `LE` only branches back";
        let remedy = "Take branches out of the body, so that its blocks stay in order.";
        return Some(Failure::new(end, cause, remedy));
    }
    let distance = offsets.distance(function, end, header);
    (distance > REACH).then(|| {
        let cause = format!("the branch back spans {distance} bytes, and `LE` reaches {REACH}");
        Failure::new(end, cause, SHORTEN)
    })
}

fn start_range(function: &Function, start: InstId, offsets: &Offsets) -> Option<Failure> {
    let target = pseudo::target(&function[start])?;
    let exit = label(function, target);
    if offsets.of_inst(function, start) > offsets.of_block(function, target) {
        let cause =
            format!("an empty loop is skipped back to {exit}, and `WLS` only branches forwards");
        let remedy = "Let the compiler see that the loop runs at least once, as in `do … while`.";
        return Some(Failure::new(start, cause, remedy));
    }
    let distance = offsets.distance(function, start, target);
    (distance > REACH).then(|| {
        let cause = format!("the skip to {exit} spans {distance} bytes, and `WLS` reaches {REACH}");
        let remedy = "Shorten the code that is skipped, or let the compiler see that the loop \
                      runs at least once, as in `do … while`.";
        Failure::new(start, cause, remedy)
    })
}
