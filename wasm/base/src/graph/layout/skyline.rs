use std::collections::BTreeMap;

/// A height for each whole number, set a span at a time. Spans include both their ends.
///
/// Asking about a span and then setting it takes logarithmic time on average, because setting
/// removes the steps that asking passed.
#[derive(Default)]
pub struct Skyline {
    /// The height from each key up to the next.
    steps: BTreeMap<i32, Option<i32>>,
}

impl Skyline {
    fn at(&self, position: i32) -> Option<i32> {
        self.steps.range(..=position).next_back().and_then(|(_, &height)| height)
    }

    pub fn highest(&self, (first, last): (i32, i32)) -> Option<i32> {
        self.steps.range(first..=last).map(|(_, &height)| height).fold(self.at(first), Option::max)
    }

    pub fn set(&mut self, (first, last): (i32, i32), height: i32) {
        let beyond = self.at(last + 1);
        self.steps.extract_if(first..=last, |_, _| true).for_each(drop);
        self.steps.insert(first, Some(height));
        self.steps.insert(last + 1, beyond);
    }
}
