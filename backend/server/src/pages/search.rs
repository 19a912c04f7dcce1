//! The search page.

use askama::Template;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Html;

use super::widgets::{counted, crumbs, progress_note};
use super::{Site, draw};
use crate::app::Shared;
use crate::corpus::{Progress, split};
use crate::http::{Params, Problem};
use crate::manual;
use crate::search::{FileHits, Paging, Query, Results, SearchError};

const LINES_OF_ONE_FILE: usize = 1000;

/// Queries for a newcomer to try, each with what it finds.
const EXAMPLES: &[(&str, bool, &str)] = &[
    ("implicit-def $cpsr", false, "This text, exactly. Punctuation and case count."),
    (r"MVE_VCTP(8|16|32)\b", true, "A regular expression, with that box ticked."),
    ("def:$lr", false, "Lines that define a register, value, block or function."),
    ("use:COPY", false, "Lines that use one, or instructions of an opcode. Never comments."),
    ("SELECT target:Lanai", false, "Only in tests of one target; path: and pass: work alike."),
    ("path:*.ll", false, "Filters alone list files."),
];

#[derive(Template)]
#[template(path = "search.html")]
struct SearchPage<'a> {
    site: &'a Site,
    progress: Progress,
    query: &'a Query,
    paging: &'a Paging,
    results: Option<Results>,
    error: Option<String>,
}

pub async fn search(
    State(app): Shared,
    Params(query): Params<Query>,
    Params(mut paging): Params<Paging>,
) -> Result<(StatusCode, Html<String>), Problem> {
    if !paging.file.is_empty() {
        paging.lines = LINES_OF_ONE_FILE;
    }
    app.searching(move |app| {
        let progress = app.library.progress();
        let (results, error) = match app.search(&query, &paging) {
            Ok(results) => (Some(results), None),
            Err(SearchError::Empty) => (None, None),
            Err(error) => (None, Some(error.to_string())),
        };
        let status = if error.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        let (site, query, paging) = (&app.site, &query, &paging);
        Ok((status, draw(&SearchPage { site, progress, query, paging, results, error })?))
    })
    .await
}

impl SearchPage<'_> {
    fn same_query(&self, more: &[(&str, &str)]) -> String {
        let Query { q, regex, ignore_case, .. } = self.query;
        let mut params: Vec<_> = [("q", &**q)].into_iter().chain(self.query.filters()).collect();
        params.extend([("regex", switch(*regex)), ("ignoreCase", switch(*ignore_case))]);
        self.site.url("search", &[&params, more].concat())
    }

    /// Only on the first page of a plain search.
    fn in_manual(&self) -> Vec<manual::Hit> {
        let is_first = self.paging.after.is_empty() && self.paging.file.is_empty();
        let is_plain = !self.query.regex && self.query.filters().next().is_none();
        if is_first && is_plain { manual::search(&self.query.q) } else { vec![] }
    }

    fn has_hits(&self) -> bool {
        self.results.as_ref().is_some_and(|results| !results.folders.is_empty())
    }

    fn first_page(&self) -> String {
        self.same_query(&[])
    }

    fn page_after(&self, path: &str) -> String {
        self.same_query(&[("after", path)])
    }

    /// The address of the lines of `file` that this page leaves out, and the words for it.
    fn more_of(&self, file: &FileHits) -> Option<(String, String)> {
        let shown = self.paging.skip.saturating_add(file.lines.len());
        let (skip, label) = match &*self.paging.file {
            "" => (String::new(), format!("all {}", counted(&file.count, "line"))),
            _ => (shown.to_string(), "the next lines".to_owned()),
        };
        (shown < file.count)
            .then(|| (self.same_query(&[("file", &file.path), ("skip", &skip)]), label))
    }

    fn hit(&self, path: &str, function: Option<&str>, line: &usize) -> String {
        let function = function.unwrap_or_default();
        self.site.url("explore", &[("test", path), ("fn", function), ("line", &line.to_string())])
    }

    fn example(&self, q: &str, regex: &bool) -> String {
        self.site.url("search", &[("q", q), ("regex", switch(*regex))])
    }
}

/// The form has a field for each filter, and an empty one for a kind that has none.
fn fields(values: &[String]) -> Vec<&str> {
    if values.is_empty() { vec![""] } else { values.iter().map(String::as_str).collect() }
}

fn switch(is_on: bool) -> &'static str {
    if is_on { "true" } else { "" }
}
