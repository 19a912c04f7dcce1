//! Inputs for this crate's tests.

use fastrand::Rng;
use passlens_base::trace::{Engine, FunctionTrace, Language, PassName, Snapshot, Step, Trace};

pub fn snapshot(language: Language, text: &str) -> Snapshot {
    passlens_targets::install();
    Snapshot { language, text: text.to_owned(), instructions: vec![] }
}

pub fn mir(text: &str) -> Snapshot {
    snapshot(Language::Mir, text)
}

pub fn ir(text: &str) -> Snapshot {
    snapshot(Language::Ir, text)
}

/// One function, and what each pass makes of it.
pub fn trace<'a>(
    initial: Snapshot,
    passes: impl IntoIterator<Item = (&'a str, Snapshot)>,
) -> Trace {
    let mut trace = Trace::default();
    let initial = trace.snapshots.intern(initial);
    let mut before = initial;
    let step = |(id, snapshot): (&str, _)| {
        let after = trace.snapshots.intern(snapshot);
        let pass = PassName { id: id.to_owned(), title: id.to_owned() };
        Step::new(pass, Engine::Log, std::mem::replace(&mut before, after), after)
    };
    let steps = passes.into_iter().map(step).collect();
    trace.functions.push(FunctionTrace::new("f", initial, steps));
    trace
}

/// A machine function of any shape, with irreducible cycles and unreachable blocks.
#[derive(Clone)]
pub struct Program {
    pub blocks: Vec<RandomBlock>,
}

#[derive(Clone)]
pub struct RandomBlock {
    pub number: usize,
    pub successors: Vec<usize>,
    /// Each is an opcode, a result and an operand.
    pub code: Vec<[usize; 3]>,
}

impl Program {
    pub fn random(random: &mut Rng, blocks: usize) -> Self {
        let mut results = 0..;
        let block = |number| {
            let mut successors = vec![(number + 1) % blocks];
            successors.extend((0..random.usize(..3)).map(|_| random.usize(..blocks)));
            successors.drain(..usize::from(random.u8(..5) == 0));
            let results = results.by_ref().take(random.usize(..6));
            let code = results.map(|it| [random.usize(..4), it, random.usize(..=it)]).collect();
            RandomBlock { number, successors, code }
        };
        Self { blocks: (0..blocks).map(block).collect() }
    }

    /// Does one of the things that passes do.
    pub fn mutate(&mut self, random: &mut Rng) {
        let (one, other) = (random.usize(..self.blocks.len()), random.usize(..self.blocks.len()));
        let target = self.blocks[other].number;
        match random.u8(..7) {
            0 => self.blocks[one].code.push([9, random.usize(1000..), 0]),
            1 => drop(self.blocks[one].code.pop()),
            2 => {
                let moved = self.blocks[one].code.pop();
                self.blocks[other].code.splice(..0, moved);
            }
            3 => self.blocks[one].successors.push(target),
            4 => drop(self.blocks[one].successors.pop()),
            5 if one > 0 => drop(self.blocks.remove(one)),
            _ if one > 0 && other > 0 => self.blocks.swap(one, other),
            _ => {}
        }
    }

    /// With `shift` added to the number of every block and register.
    pub fn snapshot(&self, shift: usize) -> Snapshot {
        let mut text = String::new();
        for block in &self.blocks {
            let successors = block.successors.iter().map(|it| format!("%bb.{}", it + shift));
            let successors = successors.collect::<Vec<_>>().join(", ");
            text += &format!("bb.{}:\n  successors: {successors}\n\n", block.number + shift);
            for [opcode, result, operand] in &block.code {
                text += &format!("  %{}:gpr = OP{opcode} %{}\n", result + shift, operand + shift);
            }
        }
        mir(&text)
    }
}
