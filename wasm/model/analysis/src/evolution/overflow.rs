//! The flags that an instruction would deserve if it had none.

use passlens_ir::{BinaryOp, CastOp, Flags, InstId, Op};

use super::prove::Comparison;
use super::{Evolution, Expr, Interval, Wrap};

impl Evolution<'_> {
    /// Which of `nuw`, `nsw` and `nneg` can be proved of the instruction, where it stands.
    pub fn provable_flags(&mut self, id: InstId) -> Flags {
        let mut flags = Flags::empty();
        for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            flags.set(flag, self.cannot_overflow(id, signed).unwrap_or(false));
        }
        flags.set(Flags::NNEG, self.extends_no_sign(id).unwrap_or(false));
        flags
    }

    fn cannot_overflow(&mut self, id: InstId, signed: bool) -> Option<bool> {
        let Op::Binary { op, lhs, rhs } = self.function[id].op else { return None };
        let (a, b) = (self.of(lhs)?, self.of(rhs)?);
        let bits = self.bits(a);
        let narrow = self.combined(op, a, b)?;
        if bits <= 32 {
            let [result, a, b] = [narrow, a, b].map(|it| self.resize(it, 2 * bits, signed));
            if self.combined(op, a, b)? == result {
                return Some(true);
            }
        }
        self.as_constant(b).filter(|_| op != BinaryOp::Mul)?;
        let change = self.interval(b, signed).min * if op == BinaryOp::Sub { -1 } else { 1 };
        let full = Interval::full(bits, signed);
        let limit = if change < 0 { full.min } else { full.max } - change;
        let limit = self.constant(bits, limit as i64);
        let (low, high) = if change < 0 { (limit, a) } else { (a, limit) };
        Some(self.holds_at(self.function.block_of(id)?, Comparison::less(low, high, signed, false)))
    }

    fn combined(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Option<Expr> {
        match op {
            BinaryOp::Add => Some(self.plus(a, b)),
            BinaryOp::Sub => Some(self.difference(a, b, Wrap::ANY)),
            BinaryOp::Mul => Some(self.times(a, b)),
            _ => None,
        }
    }

    /// LLVM asks only the branch into the block for this.
    fn extends_no_sign(&mut self, id: InstId) -> Option<bool> {
        let Op::Cast { op: CastOp::ZExt, value } = self.function[id].op else { return None };
        let (block, source, mut facts) = (self.function.block_of(id)?, self.of(value)?, vec![]);
        self.add_edge_facts(self.loops.only_predecessor(block)?, block, &mut facts);
        let goal = Comparison::less(self.constant_like(source, 0), source, true, false);
        Some(facts.into_iter().any(|fact| fact.lhs == source && self.implies(fact, goal)))
    }
}
