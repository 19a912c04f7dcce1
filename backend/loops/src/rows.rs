//! Puts what was found of each copy into its row.

use crate::Row;
use crate::copies::{Copy, SourceLoops};
use crate::fixes::Patient;
use crate::read::locations::Frame;
use crate::source::Sources;

/// A longer line is cut.
const LONGEST_LINE: usize = 400;

pub fn of(
    patients: Vec<Patient>,
    source: &SourceLoops,
    sources: &Sources,
    name_of: &dyn Fn(&str) -> String,
) -> Vec<Row> {
    let copies: Vec<&Copy> = patients.iter().map(|it| it.copy).collect();
    let is_twin = |a: &&Copy, b: &&Copy| {
        (&a.site, &a.function, &a.conditions) == (&b.site, &b.function, &b.conditions)
    };
    let ordinals =
        copies.chunk_by(is_twin).flat_map(|twins| (1..=twins.len()).map(|it| (it, twins.len())));
    let row = |(patient, ordinal): (Patient, (usize, usize))| {
        let (copy, findings) = (patient.copy, &patient.diagnosis.findings);
        let frames: Vec<&Frame> = copy.site.frames().collect();
        // A loop of a system header is shown at the user's call.
        let shown = frames.iter().position(|it| sources.is_users(it)).unwrap_or(0);
        let place = &frames[shown].place;
        let text = sources.text(&place.file);
        let line = text.as_ref().map_or("", |text| text.line(place.line));
        let before = &line[..line.floor_char_boundary(place.column.saturating_sub(1) as usize)];
        Row {
            file: name_of(&place.file),
            line: place.line,
            last_line: source.get(frames[shown]).map_or(place.line, |it| it.end.line),
            column: before.chars().count() as u32 + 1,
            source: line.chars().take(LONGEST_LINE).collect(),
            function: copy.function.clone(),
            serves: serves(copy, &frames, shown, ordinal),
            verdict: copy.verdict,
            width: copy.width,
            missed: findings[0].is_missed,
            cause: findings[0].cause.clone(),
            notes: findings[1..].iter().map(|it| it.cause.clone()).collect(),
            fixes: patient.fixes,
            dropped: patient.dropped,
            assembly: if copy.header.is_empty() { vec![] } else { copy.code.main.clone() },
        }
    };
    let mut rows: Vec<Row> = patients.into_iter().zip(ordinals).map(row).collect();
    rows.sort_by(|a, b| (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column)));
    rows
}

fn serves(
    copy: &Copy,
    frames: &[&Frame],
    shown: usize,
    (ordinal, twins): (usize, usize),
) -> Option<String> {
    let mut parts = vec![];
    if shown > 0 {
        parts.push(format!("in `{}`", frames[shown - 1].owner.name));
    }
    let lines: Vec<String> = frames[shown + 1..]
        .iter()
        .map(|call| match call.place.file == frames[shown].place.file {
            true => format!("line {}", call.place.line),
            false => format!(
                "line {} of `{}`",
                call.place.line,
                call.place.file.rsplit('/').next().unwrap_or_default()
            ),
        })
        .collect();
    if !lines.is_empty() {
        parts.push(format!("for the call on {}", lines.join(", from ")));
    }
    if !copy.conditions.is_empty() {
        parts.push(format!("when {}", copy.conditions.join(" and ")));
    }
    if twins > 1 {
        parts.push(format!("copy {ordinal} of {twins}"));
    }
    Some(parts.join(", ")).filter(|it| !it.is_empty())
}
