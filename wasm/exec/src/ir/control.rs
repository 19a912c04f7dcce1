//! The instructions that end a block.

use passlens_ir::{BlockId, Op};

use super::constants::block_address;
use super::decode::Decoder;
use super::instruction::{Semantics, Slot, does};
use super::poison::{is_poison, poison_if};
use super::step::Step;
use crate::Bits;
use crate::world::End;

impl Decoder<'_> {
    pub fn terminator(&mut self, op: &Op) -> Result<Semantics, String> {
        let position = |block: &BlockId| block.node().index();
        let targets: Vec<_> = op.successors().unwrap_or_default().iter().map(position).collect();
        Ok(match op {
            Op::Br(_) => jumps(move |_| Some(targets[0])),
            Op::CondBr { .. } => jumps(move |x| {
                Some(targets[usize::from(!x.frame.decide(x.scalar(0), x.has_undef))])
            }),
            Op::Switch { value, cases, .. } if self.layout_of(*value)?.wide.is_none() => {
                let keys = cases.iter().map(|it| self.module.as_number(it.0.into()).unwrap_or(0));
                let keys: Vec<_> = keys.collect();
                jumps(move |x| Some(targets[x.case(&keys).map_or(0, |case| case + 1)]))
            }
            Op::IndirectBr { .. } => jumps(move |x| {
                let address = Bits::of(x.frame.known(x.scalar(0), "an address")).low(64);
                targets.iter().copied().find(|&block| block_address(block) == address)
            }),
            Op::Unreachable => does(|x| {
                x.frame.forbid(true, "reaches `unreachable`");
                Some(vec![])
            }),
            Op::Ret(_) => does(|x| {
                x.frame.returned = Slot::copied(x.input(0));
                x.frame.stop(End::Returned);
                Some(vec![])
            }),
            Op::Resume(_) => does(|x| {
                x.frame.stop(End::Unwound);
                Some(vec![])
            }),
            _ => return Err(format!("`{}`", op.keyword())),
        })
    }
}

impl Step<'_> {
    /// The case that a `switch` takes, unless it is the default.
    fn case(&mut self, keys: &[u128]) -> Option<usize> {
        let (value, width) = (self.scalar(0), self.input(0).bits());
        if value.is_defined() {
            let key = keys.get(self.frame.steps as usize % keys.len().max(1));
            key.into_iter().for_each(|&key| self.frame.note_comparison(value.value, key, width));
            return keys.iter().position(|&key| key == value.value);
        }
        let condition = poison_if(is_poison(value), Bits::UNDEFINED.low(1));
        let is_default = !self.frame.decide(condition, self.has_undef);
        let possible: Vec<_> =
            (0..keys.len()).filter(|&it| value.allows(Bits::of(keys[it]))).collect();
        (!is_default && !possible.is_empty())
            .then(|| possible[self.frame.choose(possible.len() as u32) as usize])
    }
}

fn jumps(target: impl Fn(&mut Step) -> Option<usize> + 'static) -> Semantics {
    does(move |x| {
        x.frame.jump = target(x);
        x.frame.forbid(x.frame.jump.is_none(), "jumps to an address that it does not list");
        Some(vec![])
    })
}
