//! From an expression to instructions, in the order and the places that LLVM's `SCEVExpander`
//! gives them: each part as far outside the loops as it can be.

use passlens_analysis::{Expr, Interval, Kind, KnownBits, LoopId, Wrap};
use passlens_ir::{BinaryOp, BlockId, CastOp, Flags, InstId, Op, Type, Value};
use passlens_pass::Refusal;
use rustc_hash::FxHashMap;

use super::Planner;
use super::edits::{Operand, Place, Recipe};

type Expanded = Result<Operand, Refusal>;

struct Expander<'a, 'b> {
    planner: &'a mut Planner<'b>,
    /// What the new instructions are made for.
    mask: InstId,
    done: FxHashMap<(Expr, Place), Operand>,
}

impl Planner<'_> {
    pub(super) fn expand_before(
        &mut self,
        expr: Expr,
        preheader: BlockId,
        mask: InstId,
    ) -> Expanded {
        Expander { planner: self, mask, done: FxHashMap::default() }
            .expand(expr, Place::end_of(preheader))
    }
}

impl Expander<'_, '_> {
    fn expand(&mut self, expr: Expr, wanted: Place) -> Expanded {
        let place = self.outermost_place(expr, wanted);
        if let Some(&known) = self.done.get(&(expr, place)) {
            return Ok(known);
        }
        let evolution = &self.planner.evolution;
        let operand = match (evolution.kind(expr), evolution.bits(expr)) {
            (Kind::Constant(value), bits) => Operand::Number { bits, value },
            (Kind::Opaque(value), _) => Operand::Old(value),
            _ => match self.planner.reusable(expr, place.block, place.at_start) {
                Some(value) => Operand::Old(value),
                None => self.compute(expr, place)?,
            },
        };
        let operand = self.led_out_of_loops(operand, place.block)?;
        self.done.insert((expr, place), operand);
        Ok(operand)
    }

    fn outermost_place(&self, expr: Expr, mut place: Place) -> Place {
        let Planner { evolution, loops, .. } = &*self.planner;
        let may_trap = evolution.any_part(expr, &mut |part| {
            evolution.kind(part) == Kind::Quotient
                && evolution.as_unsigned(evolution.operands(part)[1]).is_none_or(|it| it == 0)
        });
        let mut around = loops.innermost(place.block).filter(|_| !may_trap);
        while let Some(id) = around {
            let start = Place::start_of(loops.header(id));
            if !evolution.is_invariant(expr, id) {
                let varies_unseen =
                    evolution.any_part(expr, &mut |part| match evolution.kind(part) {
                        Kind::Opaque(value) => evolution.is_defined_in(value, id),
                        Kind::Recurrence(other) => other != id && !evolution.is_invariant(part, id),
                        _ => false,
                    });
                return if varies_unseen { place } else { start };
            }
            place = loops.preheader(id).map_or(start, Place::end_of);
            around = loops.parent(id);
        }
        place
    }

    fn compute(&mut self, expr: Expr, place: Place) -> Expanded {
        let evolution = &mut self.planner.evolution;
        let (operands, bits) = (evolution.operands(expr).to_vec(), evolution.bits(expr));
        let (op, flags) = match evolution.kind(expr) {
            Kind::Sum => return self.compute_sum(expr, place),
            Kind::Product => return self.compute_product(expr, place),
            Kind::Recurrence(id) => return self.compute_recurrence(expr, id, place),
            Kind::Quotient => {
                let (dividend, divisor) =
                    (self.expand(operands[0], place)?, self.expand(operands[1], place)?);
                let (op, by) = divisor
                    .logarithm()
                    .map_or((BinaryOp::UDiv, divisor), |it| (BinaryOp::LShr, it));
                return Ok(self.binary(op, [dividend, by], Wrap::ANY, place));
            }
            Kind::Extreme(extreme) if !evolution.is_pointer(expr) => {
                let (&last, others) = operands.split_last().expect("an extreme has operands");
                return others.iter().rev().try_fold(self.expand(last, place)?, |best, &other| {
                    let pair = [best, self.expand(other, place)?];
                    Ok(self.make(Recipe::Intrinsic(extreme.name(), pair), place))
                });
            }
            Kind::ZeroExtend if evolution.range(operands[0]).signed.min >= 0 => {
                (CastOp::ZExt, Flags::NNEG)
            }
            Kind::ZeroExtend => (CastOp::ZExt, Flags::empty()),
            Kind::SignExtend => (CastOp::SExt, Flags::empty()),
            Kind::Truncate => (CastOp::Trunc, Flags::empty()),
            _ => return Err(self.cannot_compute(expr)),
        };
        let value = self.expand(operands[0], place)?;
        Ok(self.make(Recipe::Cast { op, flags, value, bits }, place))
    }

    /// Those of outer loops first, so that their result can be hoisted; then what is subtracted.
    fn operands_in_order(&self, expr: Expr) -> Vec<Expr> {
        let Planner { evolution, loops, .. } = &*self.planner;
        let mut operands = evolution.operands(expr).to_vec();
        operands.reverse();
        operands.sort_by_key(|&operand| {
            let mut latest = None;
            evolution.any_part(operand, &mut |part| {
                latest = latest.max(match evolution.kind(part) {
                    Kind::Opaque(value) => {
                        evolution.block_of(value).and_then(|it| loops.innermost(it))
                    }
                    Kind::Recurrence(id) => Some(id),
                    _ => None,
                });
                false
            });
            (latest, self.is_negation(operand))
        });
        operands
    }

    fn is_negation(&self, expr: Expr) -> bool {
        let evolution = &self.planner.evolution;
        evolution.kind(expr) == Kind::Product
            && evolution.as_constant(evolution.operands(expr)[0]).is_some_and(|it| it < 0)
    }

    fn compute_sum(&mut self, expr: Expr, place: Place) -> Expanded {
        let (terms, wrap) = (self.operands_in_order(expr), self.planner.evolution.wrap(expr));
        terms[1..].iter().try_fold(self.expand(terms[0], place)?, |sum, &term| {
            if self.is_negation(term) {
                let positive = self.planner.evolution.negated(term);
                let pair = [sum, self.expand(positive, place)?];
                return Ok(self.binary(BinaryOp::Sub, pair, Wrap::ANY, place));
            }
            let pair = Operand::number_last(sum, self.expand(term, place)?);
            Ok(self.binary(BinaryOp::Add, pair, wrap, place))
        })
    }

    fn compute_product(&mut self, expr: Expr, place: Place) -> Expanded {
        let (factors, wrap) = (self.operands_in_order(expr), self.planner.evolution.wrap(expr));
        factors[1..].iter().try_fold(self.expand(factors[0], place)?, |product, &factor| {
            if self.planner.evolution.as_constant(factor) == Some(-1) {
                let zero = Operand::Number { bits: self.planner.evolution.bits(expr), value: 0 };
                return Ok(self.binary(BinaryOp::Sub, [zero, product], Wrap::ANY, place));
            }
            let factor = self.expand(factor, place)?;
            Ok(self.multiply(product, factor, wrap, place))
        })
    }

    fn multiply(&mut self, a: Operand, b: Operand, wrap: Wrap, place: Place) -> Operand {
        let [a, b] = Operand::number_last(a, b);
        let (op, b) = b.logarithm().map_or((BinaryOp::Mul, b), |it| (BinaryOp::Shl, it));
        self.binary(op, [a, b], wrap, place)
    }

    /// `start + step * i`, where `i` counts the loop's rounds from zero.
    fn compute_recurrence(&mut self, expr: Expr, id: LoopId, place: Place) -> Expanded {
        let evolution = &mut self.planner.evolution;
        let Some((start, step)) = evolution.as_affine(expr, id) else {
            return Err(self.cannot_compute(expr));
        };
        if evolution.as_constant(start) != Some(0) {
            let zero = evolution.constant(evolution.bits(expr), 0);
            let rest = evolution.recurrence(id, zero, step, evolution.wrap(expr) & Wrap::NW);
            let (start, rest) = (self.expand(start, place)?, self.expand(rest, place)?);
            let is_inside =
                self.block_of(start).is_some_and(|it| self.planner.loops.contains(id, it));
            let pair = if is_inside { [rest, start] } else { Operand::number_last(start, rest) };
            return Ok(self.binary(BinaryOp::Add, pair, Wrap::ANY, place));
        }
        let bits = evolution.bits(expr);
        let own = self.own_counter(id).filter(|&(_, own_bits)| own_bits >= bits);
        let wide = own.map_or(bits, |(_, bits)| bits);
        let step = self.planner.evolution.resize(step, wide, true);
        let counter = match own {
            Some((phi, _)) => Operand::Old(phi.into()),
            None => self
                .make(Recipe::Counter { id, bits }, Place::start_of(self.planner.loops.header(id))),
        };
        let mut product = self.led_out_of_loops(counter, place.block)?;
        if self.planner.evolution.as_constant(step) != Some(1) {
            let (wrap, step) =
                (self.wrap_of_scaled(id, own.map(|it| it.0), step), self.expand(step, place)?);
            product = self.multiply(step, product, wrap, place);
        }
        let narrowed =
            Recipe::Cast { op: CastOp::Trunc, flags: Flags::empty(), value: product, bits };
        Ok(if wide == bits { product } else { self.make(narrowed, place) })
    }

    /// To LLVM the counter is an opaque phi here: it knows its bits, and the values that come in.
    fn wrap_of_scaled(&mut self, id: LoopId, own: Option<InstId>, step: Expr) -> Wrap {
        let Planner { module, function, evolution, .. } = &mut *self.planner;
        let known = own.and_then(|phi| KnownBits::of(module, function, phi.into()));
        let by_count = evolution.trip_count(id).most_backedges.map(|most| most.saturating_add(1));
        let last = known.map(KnownBits::max).into_iter().chain(by_count).min();
        let Some((last, _)) = last.zip(evolution.as_constant(step)) else { return Wrap::ANY };
        let (bits, step) = (evolution.bits(step), evolution.range(step));
        let fits = |signed| {
            let end = step.as_signed_if(signed).min.saturating_mul(last.into());
            [last.into(), end].into_iter().all(|it| Interval::only(it).fits(bits, signed))
        };
        Wrap::NUW.when(fits(false)) | Wrap::NSW.when(fits(true))
    }

    /// A phi of the loop that goes 0, 1, 2…, and its width.
    fn own_counter(&self, id: LoopId) -> Option<(InstId, u32)> {
        let Planner { module, function, loops, .. } = *self.planner;
        let is = |value, number| module.as_number(value) == Some(number);
        function.insts_of(loops.header(id)).find_map(|phi| {
            let Op::Phi(incoming) = &function[phi].op else { return None };
            let is_right = |&(value, from): &(Value, BlockId)| match function.op_of(value) {
                Some(&Op::Binary { op: BinaryOp::Add, lhs, rhs }) => {
                    lhs == phi.into() && is(rhs, 1)
                }
                _ => is(value, 0) && !loops.contains(id, from),
            };
            let Type::Int(bits @ ..=64) = module.types[function[phi].ty] else { return None };
            (incoming.len() == 2 && incoming.iter().all(is_right)).then_some((phi, bits))
        })
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        operands: [Operand; 2],
        wrap: Wrap,
        mut place: Place,
    ) -> Operand {
        let loops = self.planner.loops;
        while let Some(id) = loops.innermost(place.block).filter(|_| op != BinaryOp::UDiv)
            && let Some(preheader) = loops.preheader(id)
            && !operands
                .iter()
                .any(|&it| self.block_of(it).is_some_and(|own| loops.contains(id, own)))
        {
            place = Place::end_of(preheader);
        }
        let mut flags = Flags::empty();
        flags.set(Flags::NUW, wrap.contains(Wrap::NUW));
        flags.set(Flags::NSW, wrap.contains(Wrap::NSW));
        self.make(Recipe::Binary { op, flags, operands }, place)
    }

    /// A value that is used after its loop goes through a phi in the loop's exit.
    fn led_out_of_loops(&mut self, mut operand: Operand, user: BlockId) -> Expanded {
        let loops = self.planner.loops;
        while let Some(id) = self.block_of(operand).and_then(|own| loops.innermost(own))
            && !loops.contains(id, user)
        {
            let is_dedicated = |exit| loops.predecessors(exit).all(|from| loops.contains(id, from));
            let mut exits = loops.exits(id).into_iter();
            let Some(exit) = exits.find(|&it| loops.dominates(it, user) && is_dedicated(it)) else {
                let name = self.planner.loop_name(id);
                return Err(Refusal(format!(
                    "the element count leaves the loop {name} by several paths"
                )));
            };
            operand = self.make(Recipe::Exit(operand), Place::start_of(exit));
        }
        Ok(operand)
    }

    fn block_of(&self, operand: Operand) -> Option<BlockId> {
        match operand {
            Operand::Old(value) => self.planner.evolution.block_of(value),
            Operand::New { block, .. } => Some(block),
            Operand::Number { .. } => None,
        }
    }

    fn make(&mut self, recipe: Recipe, place: Place) -> Operand {
        self.planner.edits.make(recipe, place, self.mask)
    }

    fn cannot_compute(&mut self, expr: Expr) -> Refusal {
        let expr = self.planner.quote(expr);
        Refusal(format!("the element count needs {expr}, for which no instructions are known"))
    }
}
