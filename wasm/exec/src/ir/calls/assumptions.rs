//! `llvm.assume` with operand bundles.

use passlens_ir::{Bundle, truncate};

use crate::ir::frame::Blame;
use crate::ir::instruction::{Semantics, does};
use crate::ir::intrinsics;
use crate::ir::memory::Provenance;
use crate::ir::step::{Input, Step};

/// The values of the bundles follow the condition among the inputs.
pub fn decode(bundles: &[Bundle]) -> Semantics {
    let bundles: Vec<_> = bundles.iter().map(|it| (it.tag.clone(), it.values.len())).collect();
    does(move |x| {
        let inputs = x.inputs.clone();
        let mut rest = inputs.get(1..)?;
        for (tag, count) in &bundles {
            if !holds(x, tag, rest.split_off(..*count)?) {
                x.frame.fail(Blame::Input, &format!("assumes `\"{tag}\"` where that is not so"));
            }
        }
        intrinsics::run("assume", x)
    })
}

fn holds(x: &mut Step, tag: &str, values: &[Input]) -> bool {
    let number =
        |index: usize| values.get(index).map_or(0, |it| truncate(it.at(0).value, it.bits()));
    let is_defined = values.iter().flat_map(|it| it.lanes).all(|lane| lane.is_defined());
    match (tag, values) {
        ("ignore" | "cold", _) => true,
        ("noundef", _) => is_defined,
        ("nonnull", [_]) => is_defined && number(0) != 0,
        ("align", [pointer, _, ..]) => {
            let address = truncate(number(0).wrapping_sub(number(2)), pointer.bits());
            let mask = if number(1).is_power_of_two() { number(1) - 1 } else { u128::MAX };
            // An alignment that is no power of two is only had by null. LLVM ignores it.
            is_defined && (address & mask == 0 || mask == u128::MAX && !x.frame.setting.is_strict)
        }
        ("dereferenceable" | "dereferenceable_or_null", [pointer, _]) => {
            if number(0) != 0 || tag == "dereferenceable" {
                x.frame.require_readable(
                    pointer.at(0),
                    pointer.form,
                    number(1) as u64,
                    "a pointer that it assumes to have them",
                );
            }
            is_defined || number(1) == 0
        }
        ("separate_storage", [a, b]) => {
            let [a, b] = [a, b].map(|it| Provenance::of(it.at(0)));
            !is_defined || !a.is_known() || a.object != b.object
        }
        _ => {
            x.frame.distrust(|| format!("passlens does not check the bundle `\"{tag}\"`"));
            true
        }
    }
}
