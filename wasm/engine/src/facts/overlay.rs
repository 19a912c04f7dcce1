//! Liveness and reaching definitions, line by line.

use std::fmt;

use passlens_analysis::{Budget, Liveness, OverBudget, Source, Sources};
use passlens_base::trace::Snapshot;
use passlens_mir::{Reg, print_reg};
use schemars::JsonSchema;
use serde::Serialize;

/// Registers times blocks, and registers times lines, can each be the square of a text's length.
const MOST_STEPS: usize = 30_000_000;
const MOST_FACTS: usize = 5_000_000;
/// A longer name counts as several facts.
const BYTES_A_FACT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoOverlay {
    NotMachineCode,
    TooManySteps,
    TooManyFacts,
}

impl fmt::Display for NoOverlay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (limit, of_what) = match self {
            Self::NotMachineCode => return f.write_str("registers are live only in machine code"),
            Self::TooManySteps => (MOST_STEPS, "steps to follow them"),
            Self::TooManyFacts => (MOST_FACTS, "entries to list them"),
        };
        let millions = limit / 1_000_000;
        write!(
            f,
            "too many registers are live for too long: the limit is {millions} million {of_what}"
        )
    }
}

impl From<OverBudget> for NoOverlay {
    fn from(_: OverBudget) -> Self {
        Self::TooManySteps
    }
}

impl From<NoOverlay> for String {
    fn from(cause: NoOverlay) -> Self {
        cause.to_string()
    }
}

/// What the analyses know at one line of a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LineFacts {
    /// The registers that are live after the instruction, or on entry to a block at its label.
    pub live: Vec<String>,
    /// For each register that the instruction reads, the lines (from 0) whose value may reach it.
    /// A value that enters the function comes from the entry block's label.
    pub reaching: Vec<(String, Vec<u32>)>,
}

/// The facts for each line of a snapshot, or why there are none.
pub fn overlay(
    triple: Option<&str>,
    snapshot: &Snapshot,
) -> Result<Vec<Option<LineFacts>>, NoOverlay> {
    let function = super::machine_function(triple, snapshot);
    let function = function.ok_or(NoOverlay::NotMachineCode)?;
    let Some(&entry) = function.blocks().first() else { return Ok(vec![]) };
    let (steps, room) = (Budget::new(MOST_STEPS), Budget::new(MOST_FACTS));
    let liveness = Liveness::new(&function, &steps)?;
    let mut sources = Sources::new(&function, &steps);
    let take_room = |facts| room.spend(facts).map_err(|_| NoOverlay::TooManyFacts);
    let name = |reg| {
        let name = print_reg(&function, reg);
        take_room(name.len().div_ceil(BYTES_A_FACT)).map(|()| name)
    };
    let names = |regs: Vec<Reg>| regs.into_iter().map(name).collect::<Result<_, _>>();
    let line_of = |source| match source {
        Source::Entry => function[entry].line?.checked_sub(1),
        Source::Inst(id) => function[id].line?.checked_sub(1),
    };

    let mut facts = vec![None; snapshot.text.lines().count()];
    let mut set = |line: Option<u32>, found| {
        if let Some(slot) = line.and_then(|line| facts.get_mut(line.checked_sub(1)? as usize)) {
            *slot = Some(found);
        }
    };
    for &block in function.blocks() {
        let live = names(liveness.on_entry(block))?;
        set(function[block].line, LineFacts { live, reaching: vec![] });
        for ((id, live), (_, reads)) in
            liveness.after_each(block)?.into_iter().zip(sources.of_block(block)?)
        {
            let mut reaching = vec![];
            for (reg, sources) in reads {
                take_room(sources.len())?;
                reaching.push((name(reg)?, sources.into_iter().filter_map(line_of).collect()));
            }
            set(function[id].line, LineFacts { live: names(live)?, reaching });
        }
    }
    Ok(facts)
}
