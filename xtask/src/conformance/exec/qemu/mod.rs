//! Runs every instruction that the interpreter knows on seeded states, here and under QEMU.

mod assembler;
mod machine;
mod record;
mod search;
mod sequences;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use fastrand::Rng;
use passlens_exec::Bench;
use rayon::prelude::*;

use self::assembler::{Assembler, Instruction};
use self::machine::{Emulator, MACHINES, Machine};
use self::record::{Place, Trial};
use crate::conformance::{Case, Figure, Setting};

/// How many states are drawn, at most, to find one whose accesses stay in the window.
const ATTEMPTS: usize = 60;
const PROGRAMS_IN_A_BATCH: usize = 400;

struct Program {
    /// Its opcode, or the name of its sequence.
    family: String,
    mir: String,
    code: Vec<u8>,
    takes_addresses: bool,
}

/// Whether a program agreed, if QEMU completed any of its trials.
type Agreement = Option<Result<(), String>>;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let machines = MACHINES.par_iter().filter(|it| !it.is_aarch64());
    let figures: Vec<_> = machines.map(|it| on(it, setting)).collect::<Result<_>>()?;
    Ok(figures.into_iter().flatten().collect())
}

pub fn aarch64(setting: &Setting) -> Result<Vec<Figure>> {
    let machine = MACHINES.iter().find(|it| it.is_aarch64()).context("no such machine")?;
    Ok(on(machine, setting)?.into())
}

fn on(machine: &'static Machine, setting: &Setting) -> Result<[Figure; 2]> {
    let (emulator, assembler) = (Emulator::new(machine)?, Assembler::new(machine)?);
    let (instances, rounds) = match (setting.full, machine.is_aarch64()) {
        (true, false) => (12, 3),
        (true, true) => (6, 2),
        (false, _) => (2, 1),
    };
    let states = rounds * record::kinds(machine).len();
    let mut programs = programs(&assembler, instances)?;
    programs.retain(|program| setting.wants(&program.family));
    let back = assembler.assemble(&[machine.return_instruction.into()])?;
    let back = &back.first().context("no way back to the driver")?.code;
    programs.iter_mut().for_each(|program| program.code.extend(back));

    let batches = programs.par_chunks(PROGRAMS_IN_A_BATCH);
    let results: Vec<_> =
        batches.map(|batch| try_all(machine, &emulator, batch, states)).collect::<Result<_>>()?;
    let mut families = BTreeMap::<&str, Agreement>::new();
    for (program, agreement) in programs.iter().zip(results.into_iter().flatten()) {
        let known = families.entry(&program.family).or_default();
        *known = joined(known.take(), agreement);
    }
    let completed = families.iter().map(|(&name, agreement)| {
        Case::new(name, agreement.as_ref().map(drop).ok_or("QEMU completed no trial".into()))
    });
    let agreeing = families.iter().filter_map(|(&name, it)| Some(Case::new(name, it.clone()?)));
    let name = machine.name;
    Ok([
        Figure::new(
            format!("{name}: opcodes and sequences that could be tried"),
            completed.collect(),
        )
        .of_at_least(400),
        Figure::new(format!("{name}: those that agree with QEMU"), agreeing.collect())
            .leaving_out("those that could not be tried"),
    ])
}

fn joined(first: Agreement, second: Agreement) -> Agreement {
    [first, second].into_iter().flatten().reduce(Result::and)
}

fn programs(assembler: &Assembler, instances: usize) -> Result<Vec<Program>> {
    let machine = assembler.machine;
    let of = |parts: &[&Instruction], subject: &Instruction| Program {
        family: subject.opcode.name().into(),
        mir: parts.iter().fold("bb.0:\n".into(), |text, part| text + &part.mir()),
        code: parts.iter().flat_map(|part| part.code.clone()).collect(),
        takes_addresses: subject.opcode.may_load() || subject.opcode.may_store(),
    };
    let around = ["and lr, r8, #15", "dlstp.8 lr, lr", "lctp", "vpst"].map(String::from);
    let around = if machine.is_thumb() { assembler.assemble(&around)? } else { vec![] };
    let mut programs = vec![];
    for instruction in search::instructions(assembler, instances)? {
        if !Bench::has_semantics(machine.target, instruction.opcode) {
            continue;
        }
        programs.push(of(&[&instruction], &instruction));
        if let (Some(predicated), [count, dlstp, lctp, vpst]) =
            (instruction.in_vpt_block(), &around[..])
        {
            programs.push(of(&[vpst, &predicated], &instruction));
            if !instruction.mentions(machine.target, "lr") {
                programs.push(of(&[count, dlstp, &instruction, lctp], &instruction));
            }
        }
    }
    let sequences = sequences::all(machine).into_par_iter().map(|(family, mir)| {
        let code = assembler.encode(&mir)?;
        let takes_addresses = family.contains("LDX") || family.contains("LDAX");
        Ok(Program { family: family.into(), mir, code, takes_addresses })
    });
    programs.extend(sequences.collect::<Result<Vec<_>>>()?);
    Ok(programs)
}

fn try_all(
    machine: &Machine,
    emulator: &Emulator,
    programs: &[Program],
    states: usize,
) -> Result<Vec<Agreement>> {
    let (places, random) = (record::places(machine), &mut Rng::with_seed(2));
    let trials: Vec<_> =
        programs.iter().map(|it| trials(machine, &places, it, states, random)).collect();
    let records: Vec<_> = trials.iter().flatten().flatten().map(|trial| trial.record).collect();
    let mut left = emulator.run(&records)?.into_iter();
    let agreement = |(program, trials): (&Program, Result<Vec<Trial>, String>)| match trials {
        Ok(trials) => {
            let completed = trials.iter().zip(&mut left).filter(|(_, left)| !left.has_faulted());
            completed.map(|(trial, left)| trial.judge(&left, &program.mir)).reduce(Result::and)
        }
        Err(cause) => Some(Err(format!("{cause}, for {:?}", program.mir))),
    };
    Ok(programs.iter().zip(trials).map(agreement).collect())
}

fn trials(
    machine: &Machine,
    places: &[Place],
    program: &Program,
    states: usize,
    random: &mut Rng,
) -> Result<Vec<Trial>, String> {
    let (bench, kinds) = (Bench::new(machine.triple, &program.mir)?, record::kinds(machine));
    let draws = (0..states * ATTEMPTS).map(|index| {
        let kind = (!program.takes_addresses).then_some(kinds[index % kinds.len()]);
        let trial = Trial::draw(&bench, &program.code, places, kind, random)?;
        Ok(if machine.is_aarch64() { trial.map(Trial::exact) } else { trial })
    });
    draws.filter_map(Result::transpose).take(states).collect()
}
