//! A flag is honoured or refused: this finds the first one that has to be refused.

mod table;

use std::fmt::Write;

use table::{Flag, OFF, ON, Takes, flags_of};

use crate::{Invocation, Tool, passes};

/// Of each pair, LLVM refuses a command that has both.
const RIVALS: &[[&str; 2]] = &[
    ["run-pass", "passes"],
    ["run-pass", "stop-before"],
    ["run-pass", "stop-after"],
    ["passes", "stop-before"],
    ["passes", "stop-after"],
    ["stop-before", "stop-after"],
];

/// The flags that passes read and, for `opt`, the passes themselves.
fn flags_of_passes(tool: Tool) -> impl Iterator<Item = &'static str> {
    let passes =
        passes::all().filter(move |pass| tool == Tool::Llc || passes::tool_of(pass) == tool);
    let as_flags = if tool == Tool::Opt { passes::ids(tool) } else { vec![] };
    passes.flat_map(|pass| pass.options).copied().chain(as_flags)
}

/// Names the first flag that the real program might act on, and the engine would not.
pub(super) fn check(call: &Invocation) -> Result<(), String> {
    let tool = call.tool.name();
    if let [first, second, ..] = call.inputs.as_slice() {
        return Err(format!("`{tool}` takes one input, and was given `{first}` and `{second}`"));
    }
    for (name, value) in &call.flags {
        match flags_of(call.tool).find(|flag| flag.name == name) {
            Some(flag) => check_value(call, flag, value.as_deref())?,
            None if flags_of_passes(call.tool).any(|known| known == name) => {}
            None => return Err(unknown(call.tool, name)),
        }
    }
    match RIVALS.iter().find(|pair| pair.iter().all(|name| call.has(name))) {
        Some([one, other]) => Err(format!("`-{one}` and `-{other}` cannot be used together")),
        None => call.check_pipeline(),
    }
}

fn unknown(tool: Tool, name: &str) -> String {
    let known = flags_of(tool).map(|flag| flag.name).chain(flags_of_passes(tool));
    let hint = crate::nearest(name, known).map(|known| format!("; did you mean `-{known}`?"));
    let (tool, hint) = (tool.name(), hint.unwrap_or_default());
    format!("the built-in `{tool}` does not know the flag `-{name}`{hint}")
}

fn check_value(call: &Invocation, flag: &Flag, value: Option<&str>) -> Result<(), String> {
    let (tool, name) = (call.tool.name(), flag.name);
    match (flag.takes, value) {
        (Takes::Switch, Some(value)) if !ON.contains(&value) && !OFF.contains(&value) => {
            return Err(format!("`-{name}` takes `true` or `false`, not `{value}`"));
        }
        (Takes::Any(_) | Takes::OneOf(_), None) => return Err(format!("`-{name}` needs a value")),
        (Takes::OneOf(values), Some(value)) if !values.contains(&value) => {
            let values = values.join("`, `");
            return Err(format!(
                "the built-in `{tool}` takes `{values}` for `-{name}`, not `{value}`"
            ));
        }
        _ => {}
    }
    let honoured = flag.when_compiling.filter(|_| !call.names_passes());
    if honoured.is_some_and(|values| !values.contains(&value.unwrap_or("true"))) {
        let spelled = Invocation::spell_flag(name, value);
        return Err(format!("the built-in code generator cannot honour `{spelled}`"));
    }
    Ok(())
}

pub fn tool_help(tool: Tool) -> String {
    let mut help = format!("Usage: passlens {} [FLAGS] [FILE]\n\nFlags:\n", tool.name());
    for Flag { name, takes, meaning, when_compiling } in flags_of(tool) {
        let form = match takes {
            Takes::Switch => format!("-{name}"),
            Takes::Any(word) => format!("-{name}={word}"),
            Takes::OneOf(_) => Invocation::spell_flag(name, Some("…")).replace('\'', ""),
        };
        let _ = writeln!(help, "  {form:25}{meaning}");
        if let Takes::OneOf(values) = takes {
            let _ = writeln!(help, "{:29}{}", "", values.join(", "));
        }
        if let Some(values) = when_compiling {
            let values = if *values == OFF { "false".into() } else { values.join(", ") };
            let _ = writeln!(help, "{:29}without -run-pass, only: {values}", "");
        }
    }
    help += "\nPasses:\n";
    for pass in passes::all().filter(|pass| passes::tool_of(pass) == tool) {
        let target = pass.target.map(|target| format!(" ({})", target.name()));
        let _ = writeln!(help, "  {:25}{}{}", pass.id, pass.title, target.unwrap_or_default());
        for option in pass.options {
            let _ = writeln!(help, "    -{option}");
        }
    }
    help
}
