//! What one run starts from, and the seeded inputs that a check tries.

use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bits::ones;
use crate::ir::poison::POISON;
use crate::lanes::Lane;
use crate::{Bits, Fill, Parameter, Role, address};

/// Counts go through all lengths up to this: every tail of 16 lanes, in a first and a later round.
pub const LONGEST: u32 = 35;

/// An input as text, which a user can edit and a link can hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Input {
    /// One for each parameter: `7`, `0x10000000`, `1.5` or `[1, 2, 3, 4]`.
    pub arguments: Vec<String>,
    pub memory: Fill,
    /// Decides memory, the other registers, and what calls return.
    pub seed: u32,
    /// Values in memory, and deeds of calls, that a search has set apart from the seed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Start {
    pub arguments: Vec<Bits>,
    pub memory: Fill,
    pub seed: u32,
    /// Values that a run of IR draws, by their keys. Beside machine code, words by their addresses.
    pub pinned: Vec<(u32, Bits)>,
}

impl Start {
    pub fn parse(input: &Input, parameters: &[Parameter]) -> Result<Self, String> {
        let (given, wanted) = (input.arguments.len(), parameters.len());
        if given != wanted {
            return Err(format!("The function takes {wanted} arguments, not {given}."));
        }
        let parse = |(parameter, text): (&Parameter, &String)| {
            parameter.shape.parse(text).map_err(|fault| format!("`{}`: {fault}.", parameter.name))
        };
        let arguments =
            parameters.iter().zip(&input.arguments).map(parse).collect::<Result<_, _>>()?;
        let pin = |text: &String| {
            let (key, value) = text.split_once('=')?;
            let bits = u128::from_str_radix(value, 16).ok().map(Bits::of);
            Some((key.parse().ok()?, bits.or((value == "poison").then_some(POISON))?))
        };
        let pinned = input.pinned.iter().map(pin).collect::<Option<_>>();
        let pinned = pinned.ok_or("The values that this input pins cannot be read.")?;
        Ok(Self { arguments, memory: input.memory, seed: input.seed, pinned })
    }

    pub fn as_input(&self, parameters: &[Parameter]) -> Input {
        let texts =
            parameters.iter().zip(&self.arguments).map(|(it, &bits)| it.shape.argument_text(bits));
        let pinned = self.pinned.iter().map(|(key, bits)| match bits.is_defined() {
            true => format!("{key}={:x}", bits.value),
            false => format!("{key}=poison"),
        });
        Input {
            arguments: texts.collect(),
            memory: self.memory,
            seed: self.seed,
            pinned: pinned.collect(),
        }
    }

    /// Easy to follow by eye: counts are 7, and lanes count up.
    pub fn plain(parameters: &[Parameter]) -> Self {
        let argument = |(index, parameter): (usize, &Parameter)| {
            let lane = parameter.shape.lane;
            match parameter.role {
                Role::Pointer => address::buffer(index).into(),
                Role::Integer | Role::Float => whole(lane, 7),
                Role::Vector => {
                    Bits::join(lane.bits, (1..=128 / lane.bits).map(|n| whole(lane, n)))
                }
            }
            .low(parameter.shape.bits())
        };
        Self {
            arguments: parameters.iter().enumerate().map(argument).collect(),
            memory: plain_fill(parameters),
            seed: 0,
            pinned: vec![],
        }
    }

    /// The input of this number. The first go through every count; later ones mix in edge values,
    /// and buffers that overlap if they may.
    pub fn seeded(parameters: &[Parameter], seed: u32, may_overlap: bool) -> Self {
        let random = &mut Rng::with_seed(seed.into());
        let fills = [Fill::Random, Fill::Small, Fill::Random, Fill::Floats, Fill::Edges];
        let memory = fills[seed as usize % fills.len()];
        let length = (seed < 2 * (LONGEST + 1)).then_some(seed / 2);
        let overlaps = may_overlap && length.is_none() && seed.is_multiple_of(3);
        let length = length.or(overlaps.then(|| random.u32(..=LONGEST)));
        let mut arguments: Vec<Bits> = vec![];
        for (index, parameter) in parameters.iter().enumerate() {
            let lane = parameter.shape.lane;
            let argument = match (parameter.role, length) {
                (Role::Pointer, _) if overlaps && random.u32(..4) > 0 => {
                    (address::buffer(0) + 4 * random.u64(..6)).into()
                }
                (Role::Pointer, _) => address::buffer(index).into(),
                (Role::Integer, Some(length)) if seed.is_multiple_of(2) => length.into(),
                (Role::Integer, Some(_)) => random.u32(..=LONGEST).into(),
                (Role::Integer, None) => integer(lane, &arguments, random),
                _ if lane.is_float() => {
                    let lanes = (0..128 / lane.bits).map(|_| float(lane, length.is_none(), random));
                    Bits::join(lane.bits, lanes)
                }
                _ => memory.vector(random),
            };
            arguments.push(argument.low(parameter.shape.bits()));
        }
        Self { arguments, memory, seed, pinned: vec![] }
    }
}

/// Small words would be denormals to a function of floats.
pub fn plain_fill(parameters: &[Parameter]) -> Fill {
    let has_floats = parameters.iter().any(|it| it.shape.lane == Lane::float(32));
    if has_floats { Fill::Floats } else { Fill::Small }
}

/// A whole number in a lane of any kind.
pub fn whole(lane: Lane, number: u32) -> Bits {
    Bits::of(lane.round(number.into()).unwrap_or(number.into()))
}

fn integer(lane: Lane, earlier: &[Bits], random: &mut Rng) -> Bits {
    let near = Bits::from(random.i64(-1..=1));
    match random.u32(..8) {
        0..=2 => random.i64(-3..=LONGEST.into()).into(),
        3 => Bits::of(ones(lane.bits - 1)) + near,
        4 => (Bits::of(1) << random.u32(..lane.bits)) + near,
        5 if !earlier.is_empty() => earlier[random.u32(..earlier.len() as u32) as usize] + near,
        _ => Bits::of(random.u128(..)),
    }
}

/// Never a NaN or a denormal, in which IR and ARM's vector units may rightly differ.
fn float(lane: Lane, with_edges: bool, random: &mut Rng) -> Bits {
    const EDGES: [f64; 6] = [-0.0, f64::INFINITY, f64::NEG_INFINITY, 0.1, 60000.0, -1e-3];
    let value = match EDGES.get(random.u32(..24) as usize) {
        Some(&edge) if with_edges => edge,
        _ => f64::from(random.i32(-32..=32)) / 4.0,
    };
    Bits::of(lane.round(value).unwrap_or_default())
}
