//! LLVM's remarks, by the loop that they are about.

use passlens_llvm::remarks;
use rustc_hash::FxHashMap;

use crate::Width;
use crate::read::locations::{Place, Restore, number_after};

/// The passes that are asked for remarks.
pub const PASSES: &str = "loop-(vectorize|unroll|idiom|delete|distribute)|transform-warning";

pub struct Remark {
    pub pass: String,
    pub name: String,
    pub function: String,
    /// Of the instruction to blame, or else of the loop.
    pub place: Place,
    pub message: String,
    pub is_success: bool,
}

#[derive(Default)]
pub struct Remarks {
    by_loop: FxHashMap<Place, Vec<Remark>>,
    /// Those of `loop-idiom`, which are placed at a statement of the loop.
    pub idioms: Vec<Remark>,
}

impl Remark {
    /// The number after `label`, if this is a remark of that name.
    pub fn number(&self, name: &str, label: &str) -> Option<u32> {
        number_after(&self.message, label).filter(|_| self.name == name)
    }

    pub fn width(&self) -> Option<Width> {
        let scalable = self.number("Vectorized", "width: vscale x ");
        let lanes = scalable.or(self.number("Vectorized", "width: "))?;
        Some(Width { lanes, scalable: scalable.is_some() })
    }

    /// The vectoriser first lists the instructions that are in its way. Its last word on a loop is
    /// placed at the loop.
    fn ends_a_loop(&self) -> bool {
        const LAST_WORDS: [&str; 9] = [
            "Vectorized",
            "Interleaved",
            "MissedDetails",
            "MissedExplicitlyDisabled",
            "VectorizationNotBeneficial",
            "InterleavingNotBeneficial",
            "AllDisabled",
            "PotentiallyFaultingLoadsNotSupported",
            "UncountableEarlyExitLoopsDisabled",
        ];
        LAST_WORDS.contains(&&*self.name)
    }
}

impl Remarks {
    pub fn new(yaml: &str, restore: Restore) -> Self {
        let mut remarks = Self::default();
        let mut pending: Vec<Remark> = vec![];
        for read in remarks::read(yaml) {
            let place =
                read.place.unwrap_or(remarks::Place { file: String::new(), line: 0, column: 0 });
            let place =
                restore(Place { file: place.file.into(), line: place.line, column: place.column });
            let remark = Remark {
                is_success: read.kind == remarks::Kind::Passed,
                pass: read.pass.to_owned(),
                name: read.name.to_owned(),
                function: read.function,
                place: place.clone(),
                message: read.message,
            };
            match &*remark.pass {
                "loop-idiom" => remarks.idioms.extend(Some(remark).filter(|it| it.is_success)),
                "loop-vectorize" if !remark.ends_a_loop() => pending.push(remark),
                "loop-vectorize" => {
                    pending.retain(|it| it.function == remark.function);
                    remarks
                        .by_loop
                        .entry(place)
                        .or_default()
                        .extend(pending.drain(..).chain([remark]));
                }
                _ => remarks.by_loop.entry(place).or_default().push(remark),
            }
        }
        remarks
    }

    /// Of all copies of the loop that starts here. A remark does not say which call it is about.
    pub fn anywhere<'a>(&'a self, start: &Place) -> impl Iterator<Item = &'a Remark> + use<'a> {
        self.by_loop.get(start).into_iter().flatten()
    }

    pub fn at<'a>(
        &'a self,
        function: &'a str,
        start: &Place,
    ) -> impl Iterator<Item = &'a Remark> + use<'a> {
        self.anywhere(start).filter(move |it| it.function == function)
    }
}
