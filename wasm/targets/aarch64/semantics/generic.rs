//! AArch64's own opcodes in GlobalISel, and its intrinsics there. Types give the lanes.

use passlens_exec::Bits;
use passlens_exec::machine::gisel::{each, intrinsic, on_lanes};
use passlens_exec::machine::leeway::Leeway;
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_mir::Inst;

use super::kernels::{Kernel, Task, Vector};
use super::structures::{Part, Transfer};
use crate::aarch64::intrinsics::{self, Intrinsic};

/// The name is without its `G_`.
pub fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    if let Some(name) = intrinsic(inst) {
        return call(name.strip_prefix("llvm.aarch64.")?, inst);
    }
    let mnemonic = match name {
        _ if inst.opcode.is_generic() => return None,
        "ADD_LOW" => return each(|_, [page, offset]| page + offset),
        "AARCH64_PREFETCH" | "AARCH64_RANGE_PREFETCH" => return does(|_| {}),
        "DUP" => return each(|_, [scalar]| scalar),
        "DUPLANE8" | "DUPLANE16" | "DUPLANE32" | "DUPLANE64" => {
            return each(|cpu, [_, index]| cpu.lane(1, index.value as u32 & 255));
        }
        "VASHR" => "sshr",
        "VLSHR" => "ushr",
        "SITOF" => "scvtf",
        "UITOF" => "ucvtf",
        "FPTRUNC_ODD" => "fcvtxn",
        _ => &name.trim_end_matches("_I").to_lowercase(),
    };
    let kernel = Kernel::named(mnemonic)?;
    compute(inst, move |task| kernel.run(task))
}

/// The operands that are values.
fn inputs(cpu: &Cpu) -> Option<Vec<Vector>> {
    let is_value = |&&at: &&usize| cpu.register(at).is_some() || cpu.inst().imm_at(at).is_some();
    let vector = |&at: &usize| {
        let (lane, count) = (cpu.lane_bits(at), cpu.lane_count(at));
        (lane * count <= 128).then(|| Vector { bits: cpu.get(at), lane: lane.min(64), count })
    };
    cpu.operands().inputs.iter().filter(is_value).map(vector).collect()
}

fn compute(inst: &Inst, of: impl Fn(&Task) -> Option<Bits> + 'static) -> Option<Semantics> {
    let leeway = Leeway(inst.flags);
    on_lanes(move |cpu| {
        let (lane, count) = (cpu.lane_bits(0), cpu.lane_count(0));
        let inputs = inputs(cpu).filter(|_| lane * count <= 128);
        match inputs.and_then(|inputs| of(&Task { inputs: &inputs, lane, count, leeway })) {
            Some(result) => cpu.set(0, result),
            None => cpu.refuse_types(),
        }
    })
}

fn call(name: &str, inst: &Inst) -> Option<Semantics> {
    // The size of an exclusive access is in its memory operand alone.
    let size = || u32::try_from(inst.memory.first()?.bytes()?).ok().filter(|&size| size <= 8);
    match intrinsics::named(name)? {
        Intrinsic::WithoutEffect => does(|_| {}),
        Intrinsic::Pure(of) => compute(inst, of),
        Intrinsic::Structures { is_load, part, registers } => on_lanes(move |cpu| {
            structures(cpu, is_load, part, registers).unwrap_or_else(|| cpu.refuse_types())
        }),
        Intrinsic::Exclusive { is_load, count } => {
            let size = if count == 2 { 8 } else { size()? };
            does(move |cpu| {
                for index in 0..count {
                    let at = cpu.last_input() + (index as u32 * size).into();
                    if !is_load {
                        cpu.store(at, size, cpu.input(1 + index));
                    }
                    let result = if is_load { cpu.load(at, size) } else { Bits::ZERO };
                    cpu.output(index, result);
                }
            })
        }
    }
}

/// The inputs are perhaps vectors, perhaps a lane, and the address.
fn structures(cpu: &mut Cpu, is_load: bool, part: Part, registers: u32) -> Option<()> {
    let (inputs, first) = (inputs(cpu)?, if is_load { 0 } else { cpu.input_at(1) });
    let (lanes, bits) = (cpu.lane_count(first), cpu.lane_bits(first));
    (bits % 8 == 0 && lanes * bits <= 128).then_some(())?;
    let input = |index: usize| inputs.get(index).map_or(Bits::UNDEFINED, |it| it.bits);
    let (mut values, lane) = ([0, 1, 2, 3].map(input), input(registers as usize).value as u32);
    Transfer { part, registers, lanes, bits }.execute(
        cpu,
        is_load,
        inputs.last()?.bits,
        lane,
        &mut values,
    );
    values.into_iter().zip(0..).for_each(|(bits, index)| cpu.output(index, bits));
    Some(())
}
