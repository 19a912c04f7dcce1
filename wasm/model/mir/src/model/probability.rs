//! Branch probabilities, rounded as LLVM rounds them.

/// A fraction of 2³¹.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Probability(pub u32);

impl Probability {
    pub const CERTAIN: Self = Self(1 << 31);

    pub fn ratio(part: u64, whole: u64) -> Self {
        let (part, whole) = (u128::from(part.min(whole)), u128::from(whole.max(1)));
        Self((((part << 31) + whole / 2) / whole) as u32)
    }

    #[must_use]
    pub fn saturating_add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0)).min(Self::CERTAIN)
    }

    /// Gives the unknown ones equal shares of what the known ones leave.
    pub(crate) fn completed(list: impl Iterator<Item = Option<Self>> + Clone) -> Vec<Self> {
        let known: u64 = list.clone().flatten().map(|share| u64::from(share.0)).sum();
        let unknown = list.clone().filter(Option::is_none).count().max(1) as u64;
        let share = Self((u64::from(Self::CERTAIN.0).saturating_sub(known) / unknown) as u32);
        list.map(|probability| probability.unwrap_or(share)).collect()
    }

    /// Scales a list to add up to one.
    pub(crate) fn normalized(list: impl Iterator<Item = Option<Self>> + Clone) -> Vec<Self> {
        let sum: u64 = list.clone().flatten().map(|share| u64::from(share.0)).sum();
        let mut all = Self::completed(list.clone());
        if sum <= Self::CERTAIN.0.into() && list.into_iter().any(|share| share.is_none()) {
            return all;
        }
        let even = Self::ratio(1, all.len() as u64);
        for share in &mut all {
            *share = if sum == 0 { even } else { Self::ratio(share.0.into(), sum) };
        }
        all
    }
}
