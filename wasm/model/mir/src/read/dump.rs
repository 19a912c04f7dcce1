//! Respells a machine dump as MIR, line for line, without debug data. Of memory operands it keeps
//! only the sizes that generic opcodes need.

use passlens_isa::Target;
use rustc_hash::FxHashMap;

pub fn as_mir(dump: &str, target: Option<Target>) -> String {
    let (mut has_begun, mut masks) = (false, FxHashMap::<String, String>::default());
    let mut preserved = |mask: &str| {
        masks.entry(mask.to_owned()).or_insert_with(|| preserved_by(mask, target)).clone()
    };
    let respell = |line: &str| {
        let (slot, rest) = line.split_once('\t').unwrap_or(("", line));
        let has_slot = slot.trim_end_matches('B').chars().all(|c| c.is_ascii_digit());
        let line = if has_slot { rest } else { line }.trim();
        if let Some(label) = line.strip_prefix("bb.") {
            has_begun = true;
            let number = label.split(|c: char| !c.is_ascii_digit()).next().unwrap_or("");
            format!("bb.{number}:\n")
        } else if !has_begun || line.starts_with('#') {
            "\n".into()
        } else {
            // A bundle's brace comes after the notes on its header.
            let brace = if line.ends_with(" {") { " {" } else { "" };
            let line = line.strip_suffix(brace).unwrap_or(line);
            format!("  {}{brace}\n", instruction(line, &mut preserved))
        }
    };
    dump.lines().map(respell).collect()
}

fn instruction(line: &str, preserved: &mut impl FnMut(&str) -> String) -> String {
    if let Some((opcode, operands)) = line.split_once(" &").filter(|it| it.0.contains("INLINEASM"))
    {
        return inline_assembly(opcode, operands);
    }
    // MIR cannot spell the operands of these, and they make no register live.
    if line.starts_with("DBG_") {
        return line.split(' ').next().unwrap_or(line).into();
    }
    if line.contains("CFI_INSTRUCTION") {
        return "CFI_INSTRUCTION remember_state".into();
    }
    let (access, line) = (generic_access(line).unwrap_or_default(), without_notes(line));
    match line.split_once("<regmask").and_then(|(head, rest)| Some((head, rest.split_once('>')?))) {
        Some((head, (mask, tail))) => format!("{head}CustomRegMask({}){tail}", preserved(mask)),
        None => format!("{line}{access}"),
    }
}

/// A dump lists the first registers of a mask, and counts the others. This gives all that any of
/// the target's masks with that start and that size preserves.
fn preserved_by(mask: &str, target: Option<Target>) -> String {
    let mut names: Vec<_> = mask.split(' ').filter_map(|word| word.strip_prefix('$')).collect();
    let more =
        mask.split_once(" and ").and_then(|it| it.1.split(' ').next()?.parse::<usize>().ok());
    if let Some((target, more)) = target.zip(more) {
        let listed = names.clone();
        for mask in target.reg_masks() {
            let all = target.regs().filter(|&reg| mask.preserves(reg)).map(|reg| reg.name());
            let all: Vec<_> = all.collect();
            if all.len().checked_sub(more) == Some(listed.len()) && all.starts_with(&listed) {
                names.extend(all.into_iter().filter(|it| !names.contains(it)).collect::<Vec<_>>());
            }
        }
    }
    names.iter().map(|name| format!("${name}")).collect::<Vec<_>>().join(",")
}

/// The type in the first memory operand of a generic instruction, as a memory operand.
fn generic_access(line: &str) -> Option<String> {
    let (code, memory) = line.split_once(" :: (")?;
    code.split(' ').any(|word| word.starts_with("G_")).then_some(())?;
    let (kind, rest) = memory.split_once(" (").filter(|it| !it.0.contains("unknown-size"))?;
    let kind = if kind.contains("load") { "load" } else { "store" };
    let ty = Some(rest.split_once(')')?.0).filter(|it| !it.contains(" %"))?;
    Some(format!(" :: ({kind} ({ty}))"))
}

fn without_notes(line: &str) -> &str {
    let marks = [";", " :: ", ", debug-location", " debug-location"];
    let end = marks.iter().filter_map(|mark| line.find(mark)).min();
    line[..end.unwrap_or(line.len())].trim_end()
}

/// Keeps the registers in their places. A description such as `$0:[reguse:GPR]` becomes a 0.
fn inline_assembly(opcode: &str, operands: &str) -> String {
    let after_text = operands.rsplit('"').next().unwrap_or(operands);
    let operands = without_notes(after_text).split(", ").skip(1).map(|operand| {
        let operand = operand.split("(tied-def").next().unwrap_or(operand);
        if operand.contains(":[") || operand.starts_with('!') { "0" } else { operand }
    });
    operands.fold(format!("{opcode} &unknown"), |line, operand| line + ", " + operand)
}
