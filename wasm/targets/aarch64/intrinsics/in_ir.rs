//! Runs an intrinsic on the values of IR.

use passlens_exec::Bits;
use passlens_exec::ir::layout::{Form, Lanes};
use passlens_exec::ir::poison::{is_poison, poison_if};
use passlens_exec::ir::step::{Input, Step};
use passlens_exec::machine::leeway::Leeway;

use super::{Intrinsic, named};
use crate::aarch64::semantics::kernels::{Task, Vector};
use crate::aarch64::semantics::structures::{Part, Transfer};

/// `None` for a name or for types that have no semantics here.
pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let sized = name.rsplit_once('.').and_then(|(name, bits)| Some((name, bits.parse().ok()?)));
    let (name, bits) = sized.unwrap_or((name, 64));
    match named(name)? {
        Intrinsic::WithoutEffect => Some(vec![]),
        Intrinsic::Pure(of) => {
            let inputs: Vec<_> = x.inputs.iter().map(vector).collect::<Option<_>>()?;
            let (lane, count) = (x.bits(), x.to.count);
            (lane * count <= 128).then_some(())?;
            let result = of(&Task { inputs: &inputs, lane, count, leeway: Leeway::default() })?;
            let has_poison = x.inputs.iter().flat_map(|it| it.lanes).any(|&lane| is_poison(lane));
            x.lanes(|index| {
                let bits = result.lane(index, lane);
                poison_if(has_poison && !bits.is_defined(), bits)
            })
        }
        Intrinsic::Structures { is_load, part, registers } => {
            structures(x, is_load, part, registers)
        }
        // Between two sides of IR, an atomic access is an event that these would have to match.
        Intrinsic::Exclusive { .. } if !x.frame.is_flat() => None,
        Intrinsic::Exclusive { is_load, count } => exclusive(x, is_load, count, bits),
    }
}

/// With one thread, a store always succeeds.
fn exclusive(x: &mut Step, is_load: bool, count: usize, bits: u32) -> Option<Lanes> {
    let pointer = x.inputs.last()?.at(0);
    let address = |index: u32| pointer + (index * bits / 8).into();
    if is_load {
        return x.gather(count as u32, bits, address)?.into_iter().collect();
    }
    let stored: Lanes = (0..count).map(|index| x.scalar(index).low(bits)).collect();
    let form = Form { count: count as u32, is_vector: true, ..Form::integer(bits) };
    x.scatter(Input::new(&stored, form), bits, address)?;
    Some(vec![Bits::ZERO])
}

fn vector(input: &Input) -> Option<Vector> {
    let (lane, count) = (input.bits(), input.form.count);
    (lane * count <= 128).then(|| Vector {
        bits: Bits::join(lane, input.lanes.iter().copied()),
        lane,
        count,
    })
}

/// The inputs are perhaps vectors, perhaps a lane, and the address.
fn structures(x: &mut Step, is_load: bool, part: Part, registers: u32) -> Option<Lanes> {
    let form = if is_load { x.to } else { x.input(0).form };
    let (lanes, bits) = (form.count, form.lane.bits);
    (bits % 8 == 0 && lanes > 0).then_some(())?;
    let (pointer, lane) = (x.inputs.last()?.at(0), x.number(registers as usize));
    let elements = Transfer { part, registers, lanes, bits }.elements(lane);
    let (count, address) =
        (elements.len() as u32, |index: u32| pointer + (index * bits / 8).into());
    if !is_load {
        let stored: Lanes =
            elements.iter().map(|&(register, lane)| x.input(register).at(lane)).collect();
        return x.scatter(Input::new(&stored, Form { count, ..form }), bits, address);
    }
    let loaded: Lanes = x.gather(count, bits, address)?.into_iter().flatten().collect();
    let lane = |register: usize, lane: u32| {
        let is_here =
            |it: &(usize, u32)| it.0 == register && (it.1 == lane || part == Part::Replicated);
        let position = elements.iter().position(is_here);
        position.and_then(|at| loaded.get(at).copied()).unwrap_or(x.input(register).at(lane))
    };
    Some(
        (0..registers * lanes).map(|index| lane((index / lanes) as usize, index % lanes)).collect(),
    )
}
