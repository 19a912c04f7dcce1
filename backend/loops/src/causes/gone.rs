//! Why a loop is no loop any more.

use super::{Examiner, Finding, Remedy, rules};
use crate::copies::Copy;
use crate::remarks::Remark;

/// Fewer iterations gain little from a vector loop.
const FEWEST_MISSED: u32 = 8;

impl Examiner<'_> {
    pub(super) fn why_gone(&self, copy: &Copy) -> Finding {
        let start = &copy.site.start;
        // A loop may have gone in a function that was inlined afterwards.
        let mut remarks: Vec<&Remark> = self.remarks.at(&copy.function, &start.place).collect();
        if remarks.is_empty() {
            remarks.extend(
                self.remarks.anywhere(&start.place).filter(|it| it.pass != "loop-vectorize"),
            );
        }
        let spans = |it: &&Remark| {
            let innermost = self.source.around_place(&it.place).next();
            innermost.is_some_and(|it| it.start == *start)
        };
        let deleted = remarks.iter().find(|it| it.pass == "loop-delete");
        let unrolled = remarks.iter().find_map(|it| it.number("FullyUnrolled", "loop with "));
        if let Some(width) = remarks.iter().find_map(|it| it.width()).filter(|_| copy.has_vectors) {
            let reason = format!(
                "The loop was vectorised, {width} wide, and its few rounds were \
                 then unrolled. A scalar loop may be left for the rest."
            );
            Finding::new(&rules::VECTOR_UNROLLED, reason)
        } else if let Some(count) = unrolled {
            self.unrolled(copy, count, remarks.iter().any(|it| it.pass == "loop-vectorize"))
        } else if let Some(idiom) = self.remarks.idioms.iter().find(spans) {
            let routine =
                ["memset", "memmove", "memcpy"].into_iter().find(|it| idiom.message.contains(it));
            let reason = format!(
                "The loop became a call of `{}`, for line {}.",
                routine.unwrap_or("a library routine"),
                idiom.place.line
            );
            Finding::new(&rules::REPLACED, reason).by("loop-idiom")
        } else if let Some(deleted) = deleted {
            let why = match &*deleted.name {
                "NeverExecutes" => "it never runs",
                _ => "its result is unused, or is computed without it",
            };
            Finding::new(&rules::DELETED, format!("The loop was deleted: {why}."))
                .by("loop-deletion")
        } else {
            Finding::unknown("No loop is left here, and no pass says that it removed one.")
        }
    }

    fn unrolled(&self, copy: &Copy, count: u32, was_seen: bool) -> Finding {
        let (pass, when) = match was_seen {
            true => ("loop-unroll", "after the vectoriser declined it"),
            false => ("loop-unroll-full", "before the vectoriser saw it"),
        };
        let left = match copy.has_vectors {
            true => "; what is left has vector instructions",
            false if copy.code.main.is_empty() => "",
            false => ", and the SLP vectoriser left it scalar",
        };
        let iterations = if count == 1 {
            "only iteration was".into()
        } else {
            format!("{count} iterations were")
        };
        let reason = format!("The loop's {iterations} unrolled {when}{left}.");
        let is_missed = !copy.has_vectors && count >= FEWEST_MISSED && !copy.code.main.is_empty();
        Finding::new(&rules::UNROLLED, reason)
            .by(pass)
            .with((is_missed && !was_seen).then_some(Remedy::KeepLoop))
            .missed(is_missed)
    }
}
