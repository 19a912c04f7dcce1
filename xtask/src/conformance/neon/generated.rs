//! Inputs that the tests leave out: copies between all kinds of register, and every NEON pseudo.

use anyhow::Result;
use fastrand::Rng;
use passlens_isa::{Opcode, PhysReg, RegClass};
use passlens_targets::arm::{class, reg};

use crate::conformance::machine_pass::compare;
use crate::conformance::{Figure, Setting};

const NEON: [&str; 2] = ["-mtriple=armv7a-none-eabi", "-mtriple=thumbv7a-none-eabi"];
const MVE: [&str; 2] = ["-mtriple=thumbv8.1m.main-none-eabi", "-mattr=+mve"];

const TUPLES: [RegClass; 12] = [
    class::rGPR,
    class::SPR,
    class::DPR,
    class::QPR,
    class::DPair,
    class::DTriple,
    class::DQuad,
    class::QQPR,
    class::QQQQPR,
    class::DPairSpc,
    class::DTripleSpc,
    class::GPRPairnosp,
];

pub fn run(_: &Setting) -> Result<Vec<Figure>> {
    let rng = &mut Rng::with_seed(4);
    let (mut copies, mut pseudos) = (vec![], vec![]);
    let flags = |flags: &[&str]| flags.iter().map(|&flag| flag.to_owned()).collect::<Vec<_>>();
    for triple in NEON {
        let mir = file(all_copies(&TUPLES, rng));
        copies.extend(compare(triple, "postrapseudos", &flags(&[triple]), &mir)?);
        let opcodes =
            passlens_targets::arm::TARGET.opcodes().filter(|opcode| is_neon_pseudo(*opcode));
        let mir = file(opcodes.flat_map(|opcode| [pseudo(opcode, rng), pseudo(opcode, rng)]));
        pseudos.extend(compare(triple, "arm-pseudo", &flags(&[triple]), &mir)?);
    }
    let of_mve = [class::SPR, class::DPR_VFP2, class::MQPR, class::MQQPR, class::MQQQQPR];
    copies.extend(compare("MVE", "postrapseudos", &flags(&MVE), &file(all_copies(&of_mve, rng)))?);
    let copies = Figure::of_pass("postrapseudos on generated copies", copies, 1000);
    let pseudos = Figure::of_pass("arm-pseudo on generated NEON pseudos", pseudos, 1000);
    Ok(copies.into_iter().chain(pseudos).collect())
}

/// A function for each instruction.
fn file(instructions: impl IntoIterator<Item = String>) -> String {
    let function = |(n, inst)| format!("---\nname: f{n}\nbody: |\n  bb.0:\n    {inst}\n...\n");
    instructions.into_iter().enumerate().map(function).collect()
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

/// Between neighbours, which overlap in every way, and between the core and the other registers.
fn all_copies(classes: &[RegClass], rng: &mut Rng) -> Vec<String> {
    let nearby = |class: &RegClass| {
        let mut regs = class.members().to_vec();
        regs.sort_by_key(|reg| reg.units().first().copied());
        regs.truncate(6);
        regs
    };
    let mut pairs: Vec<(PhysReg, PhysReg)> = vec![];
    for regs in classes.iter().map(nearby) {
        pairs.extend(regs.iter().flat_map(|&to| regs.iter().map(move |&from| (to, from))));
    }
    for other in [reg::S1, reg::CPSR, reg::VPR, reg::FPSCR_NZCV] {
        pairs.extend([(reg::R0, other), (other, reg::R0)]);
    }
    let copy = |(to, from): (PhysReg, PhysReg)| {
        let around = to.super_regs().get(rng.usize(..3)).filter(|_| rng.bool());
        let role = pick(rng, &["implicit-def", "implicit-def", "implicit killed"]);
        let extra = around.map(|reg| format!(", {role} ${reg:?}")).unwrap_or_default();
        let result = pick(rng, &["", "", "", "", "", "dead "]);
        let source = pick(rng, &["", "", "killed ", "killed ", "killed ", "undef "]);
        format!("{result}${to:?} = COPY {source}${from:?}{extra}")
    };
    pairs.into_iter().map(copy).collect()
}

fn is_neon_pseudo(opcode: Opcode) -> bool {
    let name = opcode.name();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    (starts(&["VLD", "VST", "VTB"]) && name.contains("Pseudo"))
        || starts(&["VBSP", "VLDMQIA", "VSTMQIA"])
}

/// With operands of the classes and ties that the opcode declares.
fn pseudo(opcode: Opcode, rng: &mut Rng) -> String {
    let (name, declared) = (opcode.name(), opcode.operands());
    let mut regs: Vec<Option<PhysReg>> = vec![];
    let mut operands = vec![];
    for (index, info) in declared[..declared.len() - 2].iter().enumerate() {
        let any = info.class().map(|class| class.members()[rng.usize(..3)]);
        let reg = info.tied_to().map_or(any, |def| regs[def]);
        regs.push(reg);
        let flags = match index < opcode.def_count() {
            true => pick(rng, &["", "renamable ", "dead "]),
            false => pick(rng, &["", "killed ", "undef ", "killed renamable "]),
        };
        let is_lane = name.contains("LN") && index + 3 == declared.len();
        let lanes = if name.contains("LNq") { 4 } else { 2 };
        operands.push(match reg {
            Some(reg) => format!("{flags}${reg:?}"),
            None => if is_lane { rng.u8(..lanes) } else { 0 }.to_string(),
        });
    }
    let (defs, uses) = operands.split_at(opcode.def_count());
    let equals = if defs.is_empty() { "" } else { " = " };
    format!("{}{equals}{name} {}, 14, $noreg", defs.join(", "), uses.join(", "))
}
