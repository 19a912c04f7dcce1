//! The precondition of the passes that run before register allocation.

use passlens_mir::{Function, print_reg};

use crate::Refusal;

/// Refuses a function that is not in machine SSA form, or that has bundles, and says why.
pub fn require_ssa(function: &Function) -> Result<(), Refusal> {
    let cause = redefinition(function)
        .or_else(|| partial_definition(function))
        .or_else(|| (!function.is_ssa()).then(|| "its header says `isSSA: false`".into()))
        .or_else(|| bundle(function));
    cause.map_or(Ok(()), |cause| Err(Refusal(format!("the pass needs SSA form, but {cause}"))))
}

fn redefinition(function: &Function) -> Option<String> {
    function.vregs().find_map(|reg| {
        let [first, second, ..] = function.defs_of(reg)[..] else { return None };
        let lines = function[first.inst].line.zip(function[second.inst].line);
        let place = lines.map(|(first, second)| format!(", on lines {first} and {second}"));
        let name = print_reg(function, reg);
        Some(format!("`{name}` is defined more than once{}", place.unwrap_or_default()))
    })
}

fn partial_definition(function: &Function) -> Option<String> {
    function.all_insts().flat_map(|inst| function[inst].defs()).find_map(|def| {
        let (part, name) = (def.sub_reg?.name(), print_reg(function, def.reg));
        Some(format!("only the part `{part}` of `{name}` is defined"))
    })
}

fn bundle(function: &Function) -> Option<String> {
    let inside = function.all_insts().find(|&inst| function.is_inside_bundle(inst))?;
    Some(format!("`{}` already has a bundle", function[function.block_of(inside)].label()))
}
