//! The arguments of an input, lane by lane: how they are made, and how they are written.

use fastrand::Rng;

use super::Rewrite;
use crate::address::{BUFFER_SPAN, GLOBAL_SPAN};
use crate::bits::ones;
use crate::input::{LONGEST, Start};
use crate::ir::layout::{Class, Form};
use crate::ir::poison::is_poison;
use crate::ir::{Passing, Source, Want};
use crate::{Bits, Fill, Input, Role};

/// The inputs of lower numbers go through every count, and have no edge values.
pub const TAME_SEEDS: u32 = 2 * (LONGEST + 1);

/// One lane of one argument.
pub struct Site<'a> {
    piece: usize,
    index: u32,
    pub form: Form,
    pub position: usize,
    pub passing: &'a Passing,
    /// Whether either side could tell its value.
    pub matters: bool,
}

impl Site<'_> {
    pub fn get(&self, start: &Start) -> Bits {
        start.arguments[self.piece].lane(self.index, self.form.lane.bits)
    }

    pub fn set(&self, start: &mut Start, lane: Bits) {
        let width = self.form.lane.bits;
        let lane = if is_poison(lane) && width < 128 { self.poison() } else { lane };
        start.arguments[self.piece] =
            start.arguments[self.piece].with_field(self.index * width, width, lane);
    }

    pub fn poison(&self) -> Bits {
        Bits { value: 0, undefined: ones(self.form.lane.bits) }
    }

    pub fn undef(&self) -> Bits {
        Bits { value: 1, ..self.poison() }
    }

    /// What is `captures(none)` has to be a pointer for its uses to be followed.
    pub fn may_be_undefined(&self) -> bool {
        !self.passing.promise.forbids_undefined() && !self.passing.is_anonymous
    }

    pub fn want(&self) -> Want<'_> {
        Want {
            argument: Some(self.position % 16),
            ..Want::promised(self.form, &self.passing.promise)
        }
    }
}

impl<'a> Rewrite<'a> {
    pub(super) fn sites(&self) -> Vec<Site<'a>> {
        let [first, second] = self.sides.map(|it| &it.body);
        let mut is_used = vec![false; first.parameters.len()];
        for line in first.lines().chain(second.lines()) {
            let Ok(instruction) = &line.instruction else { continue };
            for operand in &instruction.operands {
                if let Source::Slot(slot) = operand.source {
                    is_used.get_mut(slot).into_iter().for_each(|it| *it = true);
                }
            }
        }
        let (mut sites, mut piece) = (vec![], 0);
        for (position, (layout, passing)) in
            first.parameters.iter().zip(&first.header.parameters).enumerate()
        {
            let is_promised =
                second.header.parameters.get(position).is_some_and(|it| it != passing);
            let (matters, mut forms) = (is_used[position] || is_promised, layout.forms());
            for shape in layout.pieces.iter().flatten() {
                let lanes = (0..shape.count.unwrap_or(1)).zip(forms.by_ref());
                sites.extend(lanes.map(|(index, form)| Site {
                    piece,
                    index,
                    form,
                    position,
                    passing,
                    matters,
                }));
                piece += 1;
            }
        }
        sites
    }

    /// The input of this number. The first go through every count. Later ones mix in edge values,
    /// poison, and pointers that are null, misaligned or into one object.
    pub(super) fn seeded(&self, sites: &[Site], seed: u32) -> Start {
        let random = &mut Rng::with_seed(seed.into());
        let is_tame = seed < TAME_SEEDS;
        let memory = match seed % 12 {
            _ if is_tame => [Fill::Small, Fill::Random, Fill::Floats][seed as usize % 3],
            0 | 6 => Fill::Small,
            2 => Fill::Random,
            8 => Fill::Zeros,
            _ => Fill::Edges,
        };
        let arguments = vec![Bits::ZERO; self.parameters.len()];
        let mut start =
            Start { arguments, memory: self.fill.unwrap_or(memory), seed, pinned: vec![] };
        // Small counts get a loop to its end, whatever its pointers and its data are.
        let has_counts = is_tame || seed.is_multiple_of(3);
        let mut pointers = vec![];
        for site in sites {
            let count =
                if is_tame && seed.is_multiple_of(2) { seed / 2 } else { random.u32(..=LONGEST) };
            let count = Bits::from(count).low(site.form.lane.bits);
            let is_count = has_counts && site.form.class == Class::Integer && !site.form.is_vector;
            let fill = match site.form.class {
                Class::Pointer { .. } if is_tame || site.passing.is_noalias && seed % 4 != 1 => {
                    Fill::Small
                }
                _ if is_tame => start.memory,
                _ => Fill::Edges,
            };
            let earlier = if site.passing.is_noalias { &[][..] } else { &pointers[..] };
            let lane = match is_count && site.passing.promise.is_kept_by(site.form, count.value) {
                true => count,
                false => self.setting.palette.value(
                    &site.want(),
                    (fill, !is_tame && seed % 4 == 3 && site.may_be_undefined()),
                    earlier,
                    random,
                ),
            };
            if site.form.is_pointer()
                && lane.is_defined()
                && lane.value != 0
                && !site.passing.is_noalias
            {
                pointers.push((lane.value as u64, site.form.class));
            }
            site.set(&mut start, lane);
        }
        start
    }

    /// Pointers are written by what they point into: `null`, `@g + 4` or `%p + 4`.
    pub fn input_of(&self, start: &Start) -> Input {
        let mut input = start.as_input(self.parameters);
        let pointers = self.parameters.iter().zip(&start.arguments).enumerate();
        let pointers =
            pointers.filter(|(_, (it, bits))| it.role == Role::Pointer && bits.is_defined());
        let mut bases: Vec<(String, u64)> = vec![];
        for (index, (parameter, bits)) in pointers {
            let (address, width) = (bits.value as u64, parameter.shape.bits());
            let global = self
                .setting
                .slots
                .global_at(address)
                .map(|(name, _)| (format!("@{name}"), self.setting.address_of(&name, width)));
            let is_near = |it: &&(String, u64)| {
                width >= 32 && it.1.abs_diff(address) < BUFFER_SPAN.min(GLOBAL_SPAN) / 2
            };
            input.arguments[index] = match global.as_ref().or_else(|| bases.iter().find(is_near)) {
                _ if address == 0 => "null".into(),
                Some((name, base)) if *base == address => name.clone(),
                Some((name, base)) => format!(
                    "{name} {} {}",
                    if address < *base { '-' } else { '+' },
                    base.abs_diff(address)
                ),
                None => {
                    bases.push((parameter.name.clone(), address));
                    format!("{address:#x}")
                }
            };
        }
        input
    }

    /// Reads what [`Self::input_of`] writes.
    pub fn start_of(&self, input: &Input) -> Result<Start, String> {
        let mut input = input.clone();
        for index in 0..input.arguments.len().min(self.parameters.len()) {
            let (parameter, text) = (&self.parameters[index], input.arguments[index].trim());
            if parameter.role != Role::Pointer || !text.starts_with(['%', '@']) {
                continue;
            }
            let offset = text
                .rfind(['+', '-'])
                .and_then(|at| Some((at, text[at..].replace(' ', "").parse::<i64>().ok()?)));
            let (name, offset) =
                offset.map_or((text, 0), |(at, offset)| (text[..at].trim_end(), offset));
            let earlier = self.parameters[..index].iter().position(|it| it.name == name);
            let global = name
                .strip_prefix('@')
                .filter(|it| self.setting.units.iter().any(|unit| unit.symbol(it).is_some()));
            let base = match earlier {
                Some(at) => self.parameters[at]
                    .shape
                    .parse(&input.arguments[at])
                    .ok()
                    .map(|it| it.value as u64),
                None => global.map(|it| self.setting.address_of(it, parameter.shape.bits())),
            };
            let base = base.ok_or_else(|| {
                format!(
                    "`{}`: `{name}` is neither an earlier argument nor a global.",
                    parameter.name
                )
            })?;
            input.arguments[index] = format!("{:#x}", base.wrapping_add_signed(offset));
        }
        Start::parse(&input, self.parameters)
    }
}
