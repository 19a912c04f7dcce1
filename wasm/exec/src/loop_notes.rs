//! Explains a difference by one of the things that `arm-low-overhead-loops` takes on trust.

#[derive(Clone, Copy)]
pub struct LoopStart {
    pub rounds: u32,
    /// What a tail-predicated loop got its rounds from.
    pub elements: Option<u32>,
}

/// What the hardware loops of one run did.
#[derive(Clone, Default)]
pub struct LoopNotes {
    pub starts: Vec<LoopStart>,
    /// The first opcode to read `lr` where it was no count of the rounds that were left.
    pub counter_reader: Option<&'static str>,
    /// The first opcode to write `lr` where it counted the elements that were left.
    pub counter_writer: Option<&'static str>,
}

pub fn hint(before: &LoopNotes, after: &LoopNotes) -> Option<String> {
    let is_tail_predicated = |start: &LoopStart| start.elements.is_some();
    if before.starts.iter().any(is_tail_predicated) || before.counter_reader.is_some() {
        return None;
    }
    let mut planned = before.starts.iter();
    let mut predicated = after.starts.iter().filter(|start| is_tail_predicated(start));
    let recounted = predicated.find(|start| !planned.any(|it| it.rounds == start.rounds));
    if let Some(&LoopStart { rounds, elements: Some(elements) }) = recounted {
        return Some(format!(
            "The tail-predicated loop has an element count of {elements}, and so a trip count of \
             {rounds}, which it did not have before. LLVM trusts the two to agree."
        ));
    }
    if let Some(writer) = after.counter_writer {
        return Some(format!(
            "`{writer}` writes `$lr` inside the tail-predicated loop, where it counts elements."
        ));
    }
    Some(format!(
        "`{}` reads `$lr`, where the hardware loop leaves another value than the pseudos did.",
        after.counter_reader?
    ))
}
