//! Decides a compare from the cells of its two sides.

use std::cmp::Ordering;

use crate::hexagon::lattice::{Cell, Constant, Properties};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Greater,
    /// Greater, as unsigned numbers.
    Above,
}

impl Relation {
    pub fn decide(self, left: &Cell, right: &Cell) -> Option<bool> {
        match (left, right) {
            (Cell::Unknown, _) | (_, Cell::Unknown) => None,
            (Cell::Constants(left), Cell::Constants(right)) => {
                let pairs = left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b)));
                unanimous(pairs.map(|(a, b)| Some(self.holds(self.order(a, b)))))
            }
            (&Cell::Properties(left), Cell::Constants(right)) => {
                unanimous(right.iter().map(|&b| Some(self.holds(self.order_to_constant(left, b)?))))
            }
            (Cell::Constants(left), &Cell::Properties(right)) => {
                let each = left
                    .iter()
                    .map(|&a| Some(self.holds(self.order_to_constant(right, a)?.reverse())));
                // A quirk of LLVM's `evaluateCMPrp`: it swaps the sides by negating the relation,
                // which inverts an equality.
                unanimous(each.map(|truth| Some(truth? != (self == Self::Equal))))
            }
            (&Cell::Properties(left), &Cell::Properties(right)) => {
                self.order_of_signs(left, right).map(|order| self.holds(order))
            }
        }
    }

    fn holds(self, order: Ordering) -> bool {
        if self == Self::Equal { order.is_eq() } else { order.is_gt() }
    }

    fn order(self, a: Constant, b: Constant) -> Ordering {
        if self == Self::Greater {
            a.signed().cmp(&b.signed())
        } else {
            a.unsigned().cmp(&b.unsigned())
        }
    }

    /// A quirk of LLVM's `evaluateCMPpi`: being non-zero counts only in an unsigned compare.
    fn order_to_constant(self, value: Properties, constant: Constant) -> Option<Ordering> {
        let (needed, order) = match (self, constant.signed()) {
            (Self::Above, 0) => (Properties::NON_ZERO, Ordering::Greater),
            (Self::Above, _) | (_, 0) => return None,
            (_, ..0) => (Properties::NOT_NEGATIVE, Ordering::Greater),
            (_, 1..) => (Properties::NOT_POSITIVE, Ordering::Less),
        };
        value.contains(needed | Properties::NUMERIC).then_some(order)
    }

    fn order_of_signs(self, left: Properties, right: Properties) -> Option<Ordering> {
        let is_below = |low: Properties, high: Properties| {
            low.contains(Properties::NOT_POSITIVE | Properties::NUMERIC)
                && high.contains(Properties::NOT_NEGATIVE | Properties::NUMERIC)
                && (low | high).contains(Properties::NON_ZERO)
        };
        match self {
            Self::Above => None,
            _ if is_below(left, right) => Some(Ordering::Less),
            _ => is_below(right, left).then_some(Ordering::Greater),
        }
    }
}

/// The answer that all cases give. As in LLVM, an undefined operand has no cases and gives true.
fn unanimous(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let first = answers.next().unwrap_or(Some(true));
    answers.all(|answer| answer == first).then_some(first)?
}
