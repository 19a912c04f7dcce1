//! Patterns in shuffle masks. A poison lane fits any pattern.

/// Whether each lane of a mask is what `pattern` gives for its position.
pub fn follows(mask: &[Option<u32>], pattern: impl Fn(u32) -> u32) -> bool {
    (0..).zip(mask).all(|(at, lane)| lane.is_none_or(|lane| lane == pattern(at)))
}

/// The field that a mask such as `1, 4, 7` takes from records of `stride` fields.
pub fn field_of(mask: &[Option<u32>], stride: u32) -> Option<u32> {
    (0..stride).find(|field| follows(mask, |at| field + at * stride))
}

/// Where each run starts, if a mask such as `0, 4, 1, 5` interleaves `factor` runs of neighbouring
/// lanes that lie within `inputs` lanes.
pub fn interleaved_runs(mask: &[Option<u32>], factor: u32, inputs: u32) -> Option<Vec<u32>> {
    let length = mask.len() as u32 / factor;
    let start_of = |field: u32| {
        let run: Vec<_> =
            mask.iter().skip(field as usize).step_by(factor as usize).copied().collect();
        let first_known = (0..).zip(&run).find_map(|(at, lane)| Some((at, (*lane)?)));
        let start = first_known.map_or(Some(0), |(at, lane)| lane.checked_sub(at))?;
        (start.saturating_add(length) <= inputs && follows(&run, |at| start + at)).then_some(start)
    };
    (0..factor)
        .map(start_of)
        .collect::<Option<_>>()
        .filter(|_| (length * factor) as usize == mask.len())
}
