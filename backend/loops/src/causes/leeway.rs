//! What a fix for a loop may promise, and what it then has to own up to.

use passlens_ir::Op;

use super::accesses::{Access, Accesses, Relation};
use super::subject::Subject;
use super::{Case, Examiner, carried};
use crate::read::locations::Place;
use crate::units::{Element, Lack};

#[derive(Default)]
pub struct Leeway {
    /// The pointers that may overlap, the written one first. Empty if some copy of the loop shows
    /// that two of them do.
    pub pairs: Vec<[String; 2]>,
    /// Whether every copy's iterations are independent once those pointers are apart.
    pub is_parallel: bool,
    /// A read that every copy could make at the top of the loop.
    pub early_read: Option<Place>,
    /// The floats that a pragma would allow to be reordered, in backticks.
    pub reordered: Vec<String>,
    /// Whether a pragma would allow denormals to be flushed.
    pub flushes: bool,
}

impl Examiner<'_> {
    pub(super) fn leeway(&self, case: &Case) -> Leeway {
        let subject = &case.subject;
        let mut leeway = Leeway { is_parallel: true, ..Leeway::default() };
        let (mut is_refuted, mut early_reads) = (false, vec![]);
        let lack = self.unit.lacks(&case.copy.processor, Element::Float(32));
        let is_inexact = matches!(lack, Some(Lack::ExactArithmetic));
        // A patch changes all copies of the loop, also those that are fine as they are.
        for mut copy in self.evidence.into_iter().flat_map(|it| it.subjects(&subject.site.start)) {
            let accesses = Accesses::new(&mut copy);
            leeway.is_parallel &= accesses.is_parallel_if_apart() && !has_hidden_accesses(&copy);
            let strict = carried::all(&mut copy).into_iter().filter(|it| it.is_strict);
            leeway.reordered.extend(strict.map(|it| it.name(&copy)));
            let is_float =
                |&inst: &_| copy.element(copy.function[inst].ty) == Some(Element::Float(32));
            leeway.flushes |= is_inexact && copy.insts.iter().any(is_float);
            let is_own =
                |it: &&Access| copy.trail(it.inst).len() == 1 && !has_hidden_accesses(&copy);
            early_reads
                .push(accesses.early_read().filter(is_own).and_then(|it| copy.frame(it.inst)));
            for (first, second, relation) in accesses.pairs() {
                let pair = if second.is_store { [second, first] } else { [first, second] };
                match (pair.map(|it| it.pointer(&copy)), relation) {
                    ([Some(a), Some(b)], Relation::MayOverlap) if a != b => {
                        let is_new =
                            !leeway.pairs.iter().any(|it| it.contains(&a) && it.contains(&b));
                        leeway.pairs.extend(is_new.then_some([a, b]));
                    }
                    (_, Relation::MayOverlap) => leeway.is_parallel = false,
                    // Two parameters of an inlined function were given one array.
                    ([a, b], _) => is_refuted |= a != b && !copy.site.calls.is_empty(),
                }
            }
        }
        early_reads.dedup();
        if let [Some(frame)] = &early_reads[..] {
            leeway.early_read = Some(frame.place.clone());
        }
        if is_refuted {
            leeway.pairs.clear();
        }
        leeway.reordered.sort();
        leeway.reordered.dedup();
        leeway.is_parallel &=
            self.evidence.is_some_and(|it| it.is_always_innermost(&subject.site.start));
        leeway
    }
}

/// Whether something other than a load or a store may touch memory.
fn has_hidden_accesses(subject: &Subject) -> bool {
    subject.insts.iter().any(|&inst| match (subject.op(inst), subject.callee(inst)) {
        (Op::Call(call), Some(name)) => {
            let takes_pointer = call
                .values()
                .iter()
                .any(|&it| subject.module.types.address_space(subject.type_of(it)).is_some());
            takes_pointer || !name.starts_with("llvm.")
        }
        (op, _) => matches!(op, Op::Invoke { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. }),
    })
}
