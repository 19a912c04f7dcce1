//! Reads a snapshot of either machine language.

use passlens_source::Diagnostic;
use passlens_target::Target;
use passlens_trace::{Language, Snapshot};

use super::read_body;
use crate::Function;

/// `None` for IR and assembly. The instructions know their lines, counted from 1.
pub fn read_snapshot(
    snapshot: &Snapshot,
    triple: Option<&str>,
) -> Option<(Function, Vec<Diagnostic>)> {
    let text = match snapshot.language {
        Language::Mir => &snapshot.text,
        Language::MachineDump => &as_mir(&snapshot.text),
        Language::Ir | Language::Assembly => return None,
    };
    Some(read_body(text, triple.map_or_else(|| target_of_opcodes(text), Target::from_triple)))
}

/// A log of machine passes alone names no triple.
fn target_of_opcodes(body: &str) -> Option<Target> {
    let function = read_body(body, None).0;
    let mut fitting = Target::ALL.into_iter().filter(|target| {
        let mut names = function.all_insts().map(|id| function.names.opcode(function[id].opcode));
        names.all(|name| target.opcode(name).is_some())
    });
    fitting.next().filter(|_| fitting.next().is_none())
}

/// Respells a machine dump as MIR, line for line, without memory operands and debug data.
fn as_mir(dump: &str) -> String {
    let mut has_begun = false;
    let respell = |line: &str| {
        let (slot, rest) = line.split_once('\t').unwrap_or(("", line));
        let has_slot = slot.trim_end_matches('B').chars().all(|c| c.is_ascii_digit());
        let line = if has_slot { rest } else { line };
        let ends = [";", " :: ", ", debug-location", " debug-location"];
        let end = ends.iter().filter_map(|mark| line.find(mark)).min();
        let line = line[..end.unwrap_or(line.len())].trim();
        if let Some(label) = line.strip_prefix("bb.") {
            has_begun = true;
            return format!(
                "bb.{}:\n",
                label.split(|c: char| !c.is_ascii_digit()).next().unwrap_or("")
            );
        }
        if !has_begun || line.starts_with('#') {
            return "\n".into();
        }
        if line.contains("CFI_INSTRUCTION") {
            // Its operand may have a label, which MIR cannot spell.
            return "  CFI_INSTRUCTION remember_state\n".into();
        }
        match line
            .split_once("<regmask")
            .and_then(|(head, rest)| Some((head, rest.split_once('>')?)))
        {
            Some((head, (mask, tail))) => {
                let preserved: Vec<_> =
                    mask.split(' ').filter(|word| word.starts_with('$')).collect();
                format!("  {head}CustomRegMask({}){tail}\n", preserved.join(","))
            }
            None => format!("  {line}\n"),
        }
    };
    dump.lines().map(respell).collect()
}
