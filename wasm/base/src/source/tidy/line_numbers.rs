//! Line numbers that were copied with the code: beside each line, or on lines of their own.

/// Fewer numbers than this in a row may be chance.
const SHORTEST_COLUMN: usize = 3;

struct Numbered<'a> {
    index: usize,
    number: u32,
    /// The line after the number, and after the `:` or `|` that may follow it.
    rest: &'a str,
    /// The width of what stands before `rest`.
    width: usize,
}

pub(super) fn remove(lines: &mut [&str]) {
    let numbered: Vec<Numbered> =
        lines.iter().enumerate().filter_map(|(index, line)| split_number(index, line)).collect();
    // IR's numbered labels also stand alone and count up, but they end in a colon.
    let is_alone = |line: &&Numbered| lines[line.index].trim().parse::<u32>().is_ok();
    let alone: Vec<&Numbered> = numbered.iter().filter(is_alone).collect();
    if is_beside_every_line(&numbered, lines) {
        let padded_width = padded_width(&numbered);
        for line in &numbered {
            let padding = padded_width.map_or(0, |width| width - line.width);
            lines[line.index] = line.rest.get(padding..).unwrap_or("");
        }
    } else if counts_up(alone.iter().copied()) {
        alone.iter().for_each(|line| lines[line.index] = "");
        // The numbers and the code were two cells of a table, and a bar may close the second.
        let last = lines.iter_mut().rfind(|line| !line.trim().is_empty());
        last.into_iter().filter(|line| line.trim() == "|").for_each(|line| *line = "");
    }
}

fn split_number(index: usize, line: &str) -> Option<Numbered<'_>> {
    let start = line.trim_start();
    let after = start.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = start[..start.len() - after.len()].parse().ok()?;
    let marked = after.strip_prefix([':', '.']).or(after.trim_start().strip_prefix(['|', '│']));
    let rest = marked.unwrap_or(after);
    Some(Numbered { index, number, rest, width: line.len() - rest.len() })
}

fn counts_up<'a>(lines: impl ExactSizeIterator<Item = &'a Numbered<'a>>) -> bool {
    lines.len() >= SHORTEST_COLUMN
        && lines.is_sorted_by(|a, b| b.number.checked_sub(a.number) == Some(1))
}

fn is_beside_every_line(numbered: &[Numbered], lines: &[&str]) -> bool {
    let Some(first) = numbered.first() else { return false };
    let filled = lines[first.index..].iter().filter(|line| !line.trim().is_empty()).count();
    filled == numbered.len() && counts_up(numbered.iter())
}

/// The width that left-aligned numbers are padded to, as in `9  a` above `10 b`.
fn padded_width(numbered: &[Numbered]) -> Option<usize> {
    let first_width = numbered.first()?.width;
    let code_column = |narrowest: bool| {
        let lines = numbered.iter().filter(|line| (line.width == first_width) == narrowest);
        let with_code = lines.filter(|line| !line.rest.trim().is_empty());
        with_code.map(|line| line.width + line.rest.len() - line.rest.trim_start().len()).min()
    };
    let widest = numbered.iter().map(|line| line.width).max()?;
    let column = code_column(true)?;
    (column >= widest && code_column(false)? == column).then_some(widest)
}
