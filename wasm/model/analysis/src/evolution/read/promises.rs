//! When an instruction's `nsw` and `nuw` hold of its expression.
//!
//! A flag only says that overflow gives poison, and an expression stands for every instruction that
//! computes it. So the flag carries over only if poison there makes the program undefined, and the
//! instruction runs whenever the expression's operands have been computed.

use passlens_ir::{Flags, InstId, Op, Uses, Value};

use crate::LoopId;
use crate::evolution::{Evolution, Expr, Kind, Wrap};
use crate::poison::{always_reaches, is_undefined_if_poison, is_undefined_on, passes_on};

/// The users of a loop's step that are searched for one that poison would make undefined.
const MOST_USERS: usize = 256;

impl Evolution<'_> {
    /// For a `getelementptr`, these are the flags of its offset.
    pub(super) fn written_wrap(&self, id: InstId) -> Wrap {
        let has = |flags| self.function[id].flags.intersects(flags | Flags::DISJOINT);
        Wrap::NUW.when(has(Flags::NUW))
            | Wrap::NSW.when(has(Flags::NSW | Flags::NUSW | Flags::INBOUNDS))
    }

    pub(super) fn trusted_wrap(&mut self, id: InstId) -> Wrap {
        let wrap = self.written_wrap(id);
        if wrap.is_empty() || !is_undefined_if_poison(self.module, self.function, id) {
            return Wrap::ANY;
        }
        let operands = self.function[id].op.operands();
        let operands: Vec<_> = operands.into_iter().filter_map(|it| self.of(it)).collect();
        wrap.when(self.always_runs(&operands, id))
    }

    /// Whether the loop starts whenever all of `operands` have been computed.
    pub(in crate::evolution) fn always_enters(&self, operands: &[Expr], id: LoopId) -> bool {
        let first = self.function.insts_of(self.loops.header(id)).next();
        first.is_some_and(|first| self.always_runs(operands, first))
    }

    fn always_runs(&self, operands: &[Expr], id: InstId) -> bool {
        let (module, function) = (self.module, self.function);
        let Some((from, block)) = self.latest_definition(operands).zip(function.block_of(id))
        else {
            return false;
        };
        if function.block_of(from) == Some(block) {
            return always_reaches(module, function, from, Some(id));
        }
        let preheader = self.loops.headed_by(block).and_then(|it| self.loops.preheader(it));
        preheader == function.block_of(from)
            && always_reaches(module, function, from, None)
            && function
                .insts_of(block)
                .next()
                .is_some_and(|it| always_reaches(module, function, it, Some(id)))
    }

    /// Where the last of what the expressions name comes into being.
    fn latest_definition(&self, exprs: &[Expr]) -> Option<InstId> {
        let first_of = |block| self.function.insts_of(block).next();
        let mut latest = first_of(passlens_ir::BlockId::ENTRY)?;
        for &expr in exprs {
            self.any_part(expr, &mut |part| {
                let own = match self.kind(part) {
                    Kind::Opaque(value) => value.as_inst(),
                    Kind::Recurrence(id) => first_of(self.loops.header(id)),
                    _ => None,
                };
                latest =
                    own.filter(|&it| self.positions[it] > self.positions[latest]).unwrap_or(latest);
                false
            });
        }
        Some(latest)
    }

    /// Whether the loop cannot end well once its `step` instruction has given poison.
    pub(super) fn is_never_poison(&mut self, step: InstId, id: LoopId) -> bool {
        if !self.trusted_wrap(step).is_empty() {
            return true;
        }
        let Some(exiting) = self.conduct(id).only_way_out else { return false };
        let (module, function) = (self.module, self.function);
        let uses = self.uses.get_or_init(|| Uses::new(function));
        let (mut poisoned, mut searched) = (vec![step], 0);
        let mut users = uses.of(step).iter().take(MOST_USERS).copied().collect::<Vec<_>>();
        while let Some(&user) = users.get(searched).filter(|_| searched < MOST_USERS) {
            searched += 1;
            let is_poison = |value: Value| value.as_inst().is_some_and(|it| poisoned.contains(&it));
            let Some(block) = function.block_of(user) else { continue };
            if is_undefined_on(module, function, user, is_poison)
                && self.loops.dominates(block, exiting)
            {
                return true;
            }
            let op: &Op = &function[user].op;
            if self.loops.contains(id, block)
                && !poisoned.contains(&user)
                && passes_on(module, op, is_poison)
            {
                poisoned.push(user);
                users.extend(uses.of(user).iter().take(MOST_USERS));
            }
        }
        false
    }
}
