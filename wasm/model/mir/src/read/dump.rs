//! Respells a machine dump as MIR, line for line, without memory operands and debug data.

pub fn as_mir(dump: &str) -> String {
    let mut has_begun = false;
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
            format!("  {}{brace}\n", instruction(line.strip_suffix(brace).unwrap_or(line)))
        }
    };
    dump.lines().map(respell).collect()
}

fn instruction(line: &str) -> String {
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
    let line = without_notes(line);
    match line.split_once("<regmask").and_then(|(head, rest)| Some((head, rest.split_once('>')?))) {
        Some((head, (mask, tail))) => {
            let preserved: Vec<_> = mask.split(' ').filter(|word| word.starts_with('$')).collect();
            format!("{head}CustomRegMask({}){tail}", preserved.join(","))
        }
        None => line.into(),
    }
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
