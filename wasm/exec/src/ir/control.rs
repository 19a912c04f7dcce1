//! The instructions that end a block.

use passlens_ir::{BlockId, Op};

use super::calls::named;
use super::constants::block_address;
use super::decode::Decoder;
use super::instruction::{Semantics, does};
use super::promises::Promise;
use super::step::Step;
use crate::Bits;
use crate::world::End;

impl Decoder<'_> {
    pub fn terminator(&mut self, op: &Op) -> Result<Semantics, String> {
        let position = |block: &BlockId| block.node().index();
        let targets: Vec<_> = op.successors().unwrap_or_default().iter().map(position).collect();
        Ok(match op {
            Op::Br(_) => jumps(move |_| Some(targets[0])),
            Op::CondBr { .. } => {
                jumps(move |x| Some(targets[usize::from(!x.frame.world.decide(x.scalar(0)))]))
            }
            Op::Switch { cases, .. } => {
                let keys: Vec<_> =
                    cases.iter().map(|it| self.module.as_number(it.0.into())).collect();
                jumps(move |x| {
                    let value = x.scalar(0);
                    x.frame.world.decide(Bits::ZERO.tainted_by([value]));
                    let case = keys.iter().position(|&key| key == Some(value.value));
                    Some(targets[case.map_or(0, |case| case + 1)])
                })
            }
            Op::IndirectBr { .. } => jumps(move |x| {
                let address = x.frame.world.address(x.scalar(0)).into();
                targets.iter().copied().find(|&block| block_address(block) == address)
            }),
            Op::Unreachable => does(|x| {
                x.frame.forbid(true, "reaches `unreachable`");
                Some(vec![])
            }),
            Op::Ret(_) => {
                let layout = self.passed(self.module.result_type(self.function))?;
                let signature = self.module.globals[self.function.global].signature();
                let promise =
                    Promise::of(signature.map(|it| &self.module.attributes[it.result_attributes]));
                does(move |x| {
                    let mut lanes = x.input(0).lanes.to_vec();
                    promise.apply(x.frame, &layout, &mut lanes);
                    x.frame.results = named("", &layout, &lanes);
                    x.frame.stop(End::Returned);
                    Some(vec![])
                })
            }
            _ => return Err(format!("`{}`", op.keyword())),
        })
    }
}

fn jumps(target: impl Fn(&mut Step) -> Option<usize> + 'static) -> Semantics {
    does(move |x| {
        x.frame.jump = target(x);
        x.frame.forbid(x.frame.jump.is_none(), "jumps to an address that it does not list");
        Some(vec![])
    })
}
