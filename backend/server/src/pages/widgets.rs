//! Small parts that several pages show.

use askama::Template;
use askama::filters::HtmlSafe;

use crate::corpus::{Phase, Progress, StatusKind, Totals};

/// `12,345`.
pub fn number(count: &usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", number(&thousands), count % 1000),
    }
}

/// `1 test`, `12,345 tests`.
pub fn counted(count: &usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if *count == 1 { "" } else { "s" })
}

/// Text in which `backticks` mark code.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for part in text.split('`') %}\
              {% if loop.index0 % 2 == 1 %}<code>{{ part }}</code>{% else %}{{ part }}{% endif %}\
              {% endfor %}"
)]
pub struct Prose<'a> {
    text: &'a str,
}

impl HtmlSafe for Prose<'_> {}

pub fn prose(text: &str) -> Prose<'_> {
    Prose { text }
}

/// The shares of the statuses, as a bar with the figures in its label.
#[derive(Template)]
#[template(path = "bar.html")]
pub struct Bar {
    all: usize,
    label: String,
    /// Each with its start and its length.
    parts: Vec<(StatusKind, usize, usize)>,
}

impl HtmlSafe for Bar {}

pub fn bar(totals: &Totals) -> Bar {
    let (mut parts, mut labels, mut start) = (Vec::new(), Vec::new(), 0);
    for (kind, count) in totals.parts() {
        parts.push((kind, start, count));
        labels.push(format!("{} {}", number(&count), kind.name()));
        start += count;
    }
    Bar { all: totals.all(), label: labels.join(", "), parts }
}

/// What the indexers are doing. It is empty when they have nothing to do.
#[derive(Template)]
#[template(path = "progress.html")]
pub struct ProgressNote {
    doing: Option<&'static str>,
    done: usize,
    all: usize,
}

impl HtmlSafe for ProgressNote {}

pub fn progress_note(progress: &Progress) -> ProgressNote {
    let all = progress.totals.all();
    let (doing, done, all) = match progress.phase {
        Phase::Listing => (Some("Listing files"), 0, 0),
        Phase::Indexing => (Some("Indexing"), progress.indexed, all),
        Phase::Running => (Some("Running tests"), all - progress.totals.pending, all),
        Phase::Done => (None, all, all),
    };
    ProgressNote { doing, done, all }
}

/// Each folder of `path`, with the path that leads to it.
pub fn crumbs(path: &str) -> Vec<(&str, &str)> {
    let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
    let folders = ends.map(|end| &path[..end]).filter(|folder| !folder.is_empty());
    folders.map(|folder| (crate::corpus::split(folder).1, folder)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        let texts = [0, 1, 1_002_030].map(|count| counted(&count, "test"));
        assert_eq!(texts, ["0 tests", "1 test", "1,002,030 tests"]);
    }

    #[test]
    fn prose_marks_code_and_nothing_else() {
        assert_eq!(prose("<b> `a<b`").to_string(), "&#60;b&#62; <code>a&#60;b</code>");
    }
}
