//! `vld1` to `vld4` and `vst1` to `vst4`, whole, by lane and duplicating, and their pseudos.

use crate::arm::semantics::neon::Doubles;
use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::{Cpu, Semantics, does};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lanes {
    All,
    One,
    Duplicated,
}

#[derive(Clone, Copy)]
struct Access {
    is_load: bool,
    /// The members of a structure.
    members: u32,
    lanes: Lanes,
    bits: u32,
    /// The D registers within a tuple: how many, the first, and the distance between them.
    count: u32,
    first: u32,
    spacing: u32,
}

/// A name has a family, a size of register and of lane, and a form: `VLD3`, `LN`, `q16`, `Pseudo`.
pub fn decode(name: &str) -> Option<Semantics> {
    let (family, rest) = name.split_at_checked(3)?;
    matches!(family, "VLD" | "VST").then_some(())?;
    let (members, rest) = rest.split_at_checked(1)?;
    let members: u32 = members.parse().ok()?;
    let (lanes, rest) = match (rest.strip_prefix("LN"), rest.strip_prefix("DUP")) {
        (Some(rest), _) => (Lanes::One, rest),
        (_, Some(rest)) => (Lanes::Duplicated, rest),
        _ => (Lanes::All, rest),
    };
    let (register, rest) = rest.split_at_checked(1)?;
    let form = rest.trim_start_matches(char::is_numeric);
    let bits = Lane::parse(&rest[..rest.len() - form.len()])?.bits;
    let (is_quad, list) =
        (register == "q", form.trim_start_matches("Low").trim_start_matches("High"));
    let (count, spacing) = match members {
        1 if list.starts_with('T') => (3, 1),
        1 if list.starts_with('Q') => (4, 1),
        1 if lanes != Lanes::One => (1 + u32::from(is_quad), 1),
        2 if is_quad && lanes == Lanes::All => (4, 1),
        _ => (members, 1 + u32::from(is_quad || register == "b" || form.starts_with("x2"))),
    };
    let first = if form.starts_with("High") {
        count
    } else {
        form.to_lowercase().starts_with("odd").into()
    };
    let access = Access { is_load: family == "VLD", members, lanes, bits, count, first, spacing };
    does(move |cpu| access.execute(cpu))
}

impl Access {
    /// The inputs are the address, its alignment, perhaps an increment, vectors, and perhaps a lane.
    fn execute(self, cpu: &mut Cpu) {
        let operands = cpu.operands();
        let is_vector = |&&position: &&usize| cpu.width(position) >= 64;
        let data = if self.is_load { &operands.outputs } else { &operands.inputs };
        let data: Vec<usize> = data.iter().filter(is_vector).copied().collect();
        let updated = operands.outputs.iter().copied().find(|&position| cpu.width(position) == 32);
        let increment = (cpu.width(cpu.input_at(2)) == 32).then(|| cpu.input(2));
        let (base, per_register) = (cpu.input(0), 64 / self.bits);
        // A pseudo counts its lane through both halves of a Q register.
        let lane = if self.lanes == Lanes::One { cpu.last_input().value as u32 % 16 } else { 0 };
        let register = |index: u32| match data[..] {
            [tuple] => (tuple, self.first + lane / per_register + index * self.spacing),
            _ => (data.get(index as usize).copied().unwrap_or(usize::MAX), 0),
        };

        cpu.copy_ties();
        cpu.show_as(Lane::signed(self.bits));
        let (mut at, size) = (base, self.bits / 8);
        for (index, lane) in self.elements(lane % per_register) {
            let (register, offset) = (register(index), lane * self.bits);
            if !self.is_load {
                cpu.store(at, size, cpu.double(register) >> offset);
            } else if self.lanes == Lanes::Duplicated {
                let loaded = cpu.load(at, size).splat(self.bits);
                let copies = (index..self.count).step_by(self.members as usize);
                copies.for_each(|copy| {
                    cpu.set_double((register.0, register.1 + copy - index), loaded)
                });
            } else {
                let loaded = cpu.load(at, size);
                cpu.set_double(
                    register,
                    cpu.double(register).with_field(offset, self.bits, loaded),
                );
            }
            at = at + size.into();
        }
        cpu.look = None;
        if let Some(updated) = updated {
            cpu.set(updated, increment.map_or(at, |increment: Bits| base + increment));
        }
    }

    /// The register and the lane of each element, in the order of memory.
    fn elements(self, lane: u32) -> impl Iterator<Item = (u32, u32)> {
        let (groups, lanes) = match self.lanes {
            Lanes::All => (self.count / self.members, 0..64 / self.bits),
            _ => (1, lane..lane + 1),
        };
        let structures =
            (0..groups).flat_map(move |group| lanes.clone().map(move |lane| (group, lane)));
        structures.flat_map(move |(group, lane)| {
            (0..self.members).map(move |it| (group + it * groups, lane))
        })
    }
}
