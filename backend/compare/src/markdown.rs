//! A report for a pull request: the kinds of change, and the few changes to look at first.

use std::fmt::Write;

use passlens_base::words::count;

use crate::report::{Change, Concern, Report};

const MOST_KINDS: usize = 20;
const MOST_CHANGES: usize = 15;
/// GitHub takes a comment of 65,536 characters.
const LONGEST_TEXT: usize = 300;

impl Report {
    pub fn to_markdown(&self) -> String {
        let mut text = format!("### Comparing {}\n\n{}\n", prose(&self.subject()), self.summary());
        if !self.kinds.is_empty() {
            text += "\n| first pass that differs | change | functions | files | worst | cost |\n";
            text += "|---|---|--:|--:|---|---|\n";
        }
        for kind in self.kinds.iter().take(MOST_KINDS) {
            let pass = kind.pass.as_deref().map_or("none".into(), code);
            let (title, changes, concern) = (prose(&kind.title), kind.changes.len(), kind.concern);
            let cells = [pass, title].map(|cell| cell.replace('|', "\\|")).join(" | ");
            _ = writeln!(
                text,
                "| {cells} | {changes} | {} | {} | {} |",
                kind.tests,
                concern.name(),
                kind.cost
            );
        }
        if let left @ 1.. = self.kinds.len().saturating_sub(MOST_KINDS) {
            _ = writeln!(text, "\nAnd {}.", count(left, "further kind"));
        }
        let urgent = self.changes.partition_point(|change| change.concern <= Concern::Worse);
        if urgent > 0 {
            text += "\n**To look at first**\n\n";
        }
        self.changes[..urgent.min(MOST_CHANGES)].iter().for_each(|change| text += &item(change));
        if let left @ 1.. = urgent.saturating_sub(MOST_CHANGES) {
            _ = writeln!(text, "- and {left} more");
        }
        text
    }
}

fn item(change: &Change) -> String {
    let named = |word: &str, name: &Option<String>| {
        name.as_deref().map(|name| format!("{word} {}", code(name))).unwrap_or_default()
    };
    format!(
        "- **{}** {}{}{}: {}\n",
        change.concern.name(),
        code(&change.test),
        named(",", &change.readable_name),
        named(", at", &change.pass),
        prose(&change.brief())
    )
}

fn shortened(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    kept.replace(['\n', '\r'], " ") + if kept.len() < text.len() { "…" } else { "" }
}

/// Inside backticks nothing is markup, and nobody is mentioned.
fn code(text: &str) -> String {
    format!("`{}`", shortened(text).replace('`', "'"))
}

/// A sentence in which backticks mark code.
fn prose(text: &str) -> String {
    let plain = |part: &str| {
        let escaped = |c: char| "\\*_[]<>&#!~@$".contains(c).then_some('\\').into_iter().chain([c]);
        part.chars().flat_map(escaped).collect::<String>()
    };
    let text = shortened(text);
    let parts = text.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    parts.map(|(index, part)| if index % 2 == 1 { code(part) } else { plain(part) }).collect()
}

#[test]
fn a_name_is_never_markup() {
    assert_eq!(code("a`<b>\n# c"), "`a'<b> # c`");
    assert_eq!(
        prose("fails: <img> in `a<b>` and `[x](y)"),
        "fails: \\<img\\> in `a<b>` and `[x](y)`"
    );
}
