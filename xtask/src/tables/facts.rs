//! Builds and runs `dump.cpp`, and reads what it prints. Numbers here are LLVM's own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use passlens_isa::{Probe, Target};
use serde::Deserialize;

use crate::oracle;

#[derive(Deserialize)]
pub struct Facts {
    pub opcodes: Vec<Opcode>,
    /// From register 1 on; 0 is `$noreg`.
    pub registers: Vec<Register>,
    pub unit_count: usize,
    pub classes: Vec<Class>,
    /// From index 1 on; 0 is the whole register.
    pub sub_reg_indexes: Vec<SubRegIndex>,
    pub masks: Vec<NamedSet>,
    pub callee_saved: Vec<u16>,
    pub operand_flags: Vec<(u32, String)>,
    pub operand_bit_flags: Vec<(u32, String)>,
    pub memory_flags: Vec<(u32, String)>,
    pub features: Vec<NamedSet>,
    pub processors: Vec<NamedSet>,
    pub versions: BTreeMap<String, String>,
}

impl Facts {
    /// The generic ones or the target's own, by name.
    pub fn sorted_opcodes(&self, generic: bool) -> Vec<&Opcode> {
        let mut opcodes: Vec<_> = self.opcodes.iter().filter(|it| it.generic == generic).collect();
        opcodes.sort_by_key(|opcode| &opcode.name);
        opcodes
    }
}

#[derive(Deserialize)]
pub struct Opcode {
    pub name: String,
    /// Empty if it has none, or the target wants none.
    pub mnemonic: String,
    pub generic: bool,
    pub flags: u64,
    pub ts_flags: u64,
    pub size: u8,
    pub def_count: u8,
    pub operands: Vec<Operand>,
    pub implicit_uses: Vec<u16>,
    pub implicit_defs: Vec<u16>,
}

#[derive(Deserialize)]
pub struct Operand {
    pub class: Option<u16>,
    pub kind: u8,
    pub predicate: bool,
    pub optional_def: bool,
    pub tied_to: Option<u8>,
    pub early_clobber: bool,
    pub by_mode: bool,
}

#[derive(Deserialize)]
pub struct Register {
    pub name: String,
    pub subs: Vec<u16>,
    pub sub_indexes: Vec<u16>,
    pub supers: Vec<u16>,
    pub aliases: Vec<u16>,
    pub units: Vec<u16>,
    pub encoding: u16,
    pub dwarf: Option<u32>,
    pub reserved: bool,
    pub constant: bool,
    pub allocatable: bool,
}

#[derive(Deserialize)]
pub struct Class {
    pub name: String,
    pub members: Vec<u16>,
    pub sub_classes: Vec<u16>,
    pub bits: u16,
    pub lane_mask: u64,
    pub allocatable: bool,
}

#[derive(Deserialize)]
pub struct SubRegIndex {
    pub name: String,
    pub lane_mask: u64,
    pub offset: u16,
    pub bits: u16,
    pub composed: Vec<u16>,
}

#[derive(Deserialize)]
pub struct NamedSet {
    pub name: String,
    pub members: Vec<u16>,
}

pub fn gather() -> Result<Vec<Facts>> {
    let folder = tempfile::tempdir()?;
    let dumper = build_dumper(folder.path(), include_str!("dump.cpp"))?;
    let ask = |target: Target| {
        let Probe { triple, cpu, features, wants_mnemonics, .. } = target.architecture().probe();
        let mut command = Command::new(&dumper);
        command.args([target.name(), triple, cpu, features]);
        let json = output_of(command.args(wants_mnemonics.then_some("--mnemonics")))?;
        Ok(serde_json::from_str(&json)?)
    };
    Target::all().map(ask).collect()
}

/// Links against the library of the oracle's `llc`, not that of `llvm-config`: distributions
/// patch their processor tables.
pub fn build_dumper(folder: &Path, code: &str) -> Result<PathBuf> {
    let config = oracle::tool("llvm-config")?.path;
    let flags = output_of(Command::new(config).args(["--cxxflags", "--libs"]))?;
    let llc = oracle::tool("llc")?.path.canonicalize()?;
    let library = llc.ancestors().nth(2).context("`llc` is not in a `bin` folder")?.join("lib");
    let (source, program) = (folder.join("dump.cpp"), folder.join("dump"));
    fs::write(&source, code)?;
    let mut compile = Command::new(oracle::tool("clang++")?.path);
    compile.arg(source).arg("-o").arg(&program).arg("-L").arg(&library);
    compile.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&library).args(flags.split_whitespace());
    output_of(&mut compile)?;
    Ok(program)
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
