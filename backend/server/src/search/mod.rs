//! Finds lines in the tests. The index picks files, and the pattern decides on each line.

mod command;
mod excerpt;
mod needs;
mod query;
mod results;

use std::ops::Range;

use passlens_demangle::is_named;
use passlens_engine::Description;
use passlens_syntax::names::{Line, Mention, Name, Role};
use regex::{Regex, RegexBuilder};

pub use command::{SearchArgs, search};
pub use excerpt::Part;
pub use query::Query;
pub use results::{FileHits, Paging, Results};

use crate::corpus::{Corpus, Filter, Needs, Test};
use crate::limits;

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("There is nothing to search for.")]
    Empty,
    #[error("A query can have at most {} bytes.", limits::QUERY_BYTES)]
    TooLong,
    #[error("A search matches within one line, so its pattern cannot hold a line break.")]
    LineBreak,
    #[error("This regular expression is too large. Repeat less, or use smaller classes.")]
    TooLarge,
    #[error("{0}")]
    Syntax(String),
    #[error("This pattern takes too long on `{0}`. Simplify it, or narrow it with `path:`.")]
    TooSlow(String),
}

/// A query, ready to run.
pub struct Search {
    pattern: Option<Regex>,
    is_literal: bool,
    names: Vec<(Role, String)>,
    paths: Vec<Regex>,
    /// One for each target and each pass.
    filters: Vec<Filter>,
    needs: Needs,
}

impl Search {
    pub fn new(query: &Query) -> Result<Self, SearchError> {
        let filter_bytes: usize = query.filters().map(|(_, value)| value.len()).sum();
        if query.q.len().max(filter_bytes) > limits::QUERY_BYTES {
            return Err(SearchError::TooLong);
        }
        let (query, names) = query.take_terms();
        if query.q.is_empty() && names.is_empty() && query.filters().all(|it| it.1.is_empty()) {
            return Err(SearchError::Empty);
        }
        if query.q.contains('\n') {
            return Err(SearchError::LineBreak);
        }
        let pattern = if query.regex { query.q.clone() } else { regex::escape(&query.q) };
        let paths = query.path.iter().map(|path| regex::escape(path).replace(r"\*", ".*"));
        let paths = paths.filter_map(|path| compile(&path, false).transpose());
        let targets = query.target.into_iter().map(|target| Filter { target, ..Filter::default() });
        let passes = query.pass.into_iter().map(|pass| Filter { pass, ..Filter::default() });
        let of_names = names.iter().map(|(_, name)| Needs::Text(surely_written(name).into()));
        Ok(Self {
            pattern: compile(&pattern, query.ignore_case)?,
            is_literal: !query.regex,
            needs: Needs::All(of_names.chain([needs::of(&pattern, query.ignore_case)]).collect()),
            names,
            paths: paths.collect::<Result<_, _>>()?,
            filters: targets.chain(passes).collect(),
        })
    }

    /// Whether the query has only filters, so that it finds files and no lines.
    fn lists_files(&self) -> bool {
        self.pattern.is_none() && self.names.is_empty()
    }

    /// All that can be told without reading the file.
    fn may_match(&self, test: &Test) -> bool {
        self.paths.iter().all(|path| path.is_match(&test.path))
            && test.description().is_none_or(|description| self.admits(description))
    }

    fn admits(&self, description: &Description) -> bool {
        self.filters.iter().all(|filter| filter.admits(description))
    }

    /// The file's text, unless the whole of it can be ruled out. `describe` is for a test that
    /// the indexer has not reached.
    fn read<E>(
        &self,
        corpus: &Corpus,
        test: &Test,
        describe: impl FnOnce(&str) -> Result<Description, E>,
    ) -> Result<Option<String>, E> {
        let Ok(text) = corpus.read_text(&test.path) else { return Ok(None) };
        let literal = self.pattern.as_ref().filter(|_| self.is_literal);
        let is_admitted = literal.is_none_or(|literal| literal.is_match(&text))
            && match test.description() {
                Some(description) => self.admits(description),
                None => self.filters.is_empty() || self.admits(&describe(&text)?),
            };
        Ok(is_admitted.then_some(text))
    }

    fn matches(&self, line: &Line) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(line.text))
            && self.names.iter().all(|(role, name)| !mentions(line, *role, name).is_empty())
    }

    /// The bytes to mark on a line that matches, in order of their starts.
    fn marks(&self, line: &Line) -> Vec<Range<usize>> {
        const MOST_MARKS: usize = 50;
        let found = self.pattern.iter().flat_map(|pattern| pattern.find_iter(line.text));
        let named = self.names.iter().flat_map(|(role, name)| mentions(line, *role, name));
        let mut marks: Vec<_> =
            found.map(|found| found.range()).take(MOST_MARKS).chain(named).collect();
        marks.sort_by_key(|mark| mark.start);
        marks
    }
}

fn mentions(line: &Line, role: Role, name: &str) -> Vec<Range<usize>> {
    if !line.text.contains(surely_written(name)) {
        return Vec::new();
    }
    let name = Name::parse(name);
    let is_it = |mention: &Mention| {
        let is_global = name.sigil.unwrap_or('@') == '@' && mention.name.sigil == Some('@');
        mention.is(name) || is_global && is_named(mention.name.bare, name.bare)
    };
    let mentions = line.mentions().into_iter();
    mentions.filter(|m| is_it(m) && m.has(role)).map(|mention| mention.range).collect()
}

/// The part of a name that its symbol holds as it is: the `add` of `Accumulator::add(int)`.
fn surely_written(name: &str) -> &str {
    let path = Name::parse(name).bare.split(['(', '<']).next().unwrap_or("");
    let last = path.rsplit([':', '~']).next().unwrap_or("");
    if last.starts_with("operator") { "" } else { last }
}

/// `None` for an empty pattern.
fn compile(pattern: &str, ignore_case: bool) -> Result<Option<Regex>, SearchError> {
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(ignore_case).size_limit(limits::COMPILED_REGEX_BYTES);
    (!pattern.is_empty()).then(|| builder.build()).transpose().map_err(|error| match error {
        regex::Error::CompiledTooBig(_) => SearchError::TooLarge,
        error => SearchError::Syntax(error.to_string()),
    })
}
