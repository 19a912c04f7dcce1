//! Liveness and reaching definitions, line by line.

use passlens_analysis::{Liveness, Source, Sources};
use passlens_mir::{Reg, print_reg};
use passlens_trace::Snapshot;
use schemars::JsonSchema;
use serde::Serialize;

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
) -> Result<Vec<Option<LineFacts>>, String> {
    let function = super::machine_function(triple, snapshot);
    let function = function.ok_or("registers are live only in machine code")?;
    let Some(&entry) = function.blocks().first() else { return Ok(vec![]) };
    let (liveness, mut sources) = (Liveness::new(&function), Sources::new(&function));
    let names = |regs: Vec<Reg>| regs.into_iter().map(|reg| print_reg(&function, reg)).collect();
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
        set(
            function[block].line,
            LineFacts { live: names(liveness.on_entry(block)), reaching: vec![] },
        );
        for ((id, live), (_, reads)) in
            liveness.after_each(block).into_iter().zip(sources.of_block(block))
        {
            let reaching = reads.into_iter().map(|(reg, sources)| {
                (print_reg(&function, reg), sources.into_iter().filter_map(line_of).collect())
            });
            set(function[id].line, LineFacts { live: names(live), reaching: reaching.collect() });
        }
    }
    Ok(facts)
}
