//! Generates the table of intrinsics that `wasm/model/ir` reads.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::{Result, bail};

use super::facts::{build_dumper, output_of};

const TARGETS: [&str; 2] = ["arm", "hexagon"];

/// A line `= ATTRIBUTES` is followed by the intrinsics that have them, each as
/// `name|places of its overloaded types|signature|attributes of its result and parameters`.
/// The first line names the targets whose intrinsics are left out.
pub fn table() -> Result<String> {
    let folder = tempfile::tempdir()?;
    let dump =
        output_of(&mut Command::new(build_dumper(folder.path(), include_str!("intrinsics.cpp"))?))?;
    let (mut foreign, mut by_attributes) = (BTreeSet::new(), BTreeMap::<_, String>::new());
    for line in dump.lines() {
        let [name, is_target, attributes, facts] = line.split('\t').collect::<Vec<_>>()[..] else {
            bail!("cannot read `{line}`");
        };
        let target = name.split('.').next().unwrap_or(name);
        if is_target == "1" && !TARGETS.contains(&target) {
            foreign.insert(target);
        } else {
            *by_attributes.entry(attributes).or_default() += &format!("{name}|{facts}\n");
        }
    }
    let groups = by_attributes.iter().map(|(attributes, rows)| format!("= {attributes}\n{rows}"));
    Ok(format!("{}\n{}", Vec::from_iter(foreign).join(" "), groups.collect::<String>()))
}
