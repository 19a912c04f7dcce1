//! A test as text, in which each name leads to its definitions and uses.

use askama::Template;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::Html;
use passlens_syntax::names::{Line, Name, Occurrences, Place, lines, occurrences};
use serde::{Deserialize, Serialize};

use super::widgets::{counted, crumbs, number, prose};
use super::{Page, Site, draw};
use crate::app::Shared;
use crate::corpus::{CorpusFile, Status, split};
use crate::http::{Params, Problem, Segment};
use crate::jobs::Job;

const LINES_PER_PAGE: usize = 1000;
/// A longer line is a table of data, and is shown without links.
const MOST_LINKED_BYTES: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    name: String,
    /// The function that a local name belongs to.
    #[serde(rename = "fn")]
    function: String,
    page: usize,
}

#[derive(Template)]
#[template(path = "source.html")]
struct SourcePage<'a> {
    site: &'a Site,
    path: &'a str,
    status: Status,
    view: &'a View,
    pages: usize,
    lines: Vec<Line<'a>>,
    found: Option<Occurrences>,
}

#[derive(Default)]
struct Piece<'a> {
    text: &'a str,
    is_opcode: bool,
    is_chosen: bool,
    link: Option<String>,
}

pub async fn source(
    State(app): Shared,
    Segment(path): Segment,
    Params(view): Params<View>,
) -> Result<Html<Bytes>, Problem> {
    let (file, status, site) = (app.file(&path)?, app.status_of(&path), app.site.clone());
    let job = Job::DrawSource(SourceRequest { file, status, site, view });
    Ok(Html(app.work(job, Bytes::new()).await?.bytes))
}

#[derive(Serialize, Deserialize)]
pub struct SourceRequest {
    file: CorpusFile,
    status: Status,
    site: Site,
    view: View,
}

impl SourceRequest {
    pub fn draw(self) -> Page {
        let Self { file, status, site, view } = self;
        let text = file.read()?;
        let pages = page_of(text.lines().count());
        let view = View { page: view.page.clamp(1, pages), ..view };
        let function = Some(&*view.function).filter(|function| !function.is_empty());
        draw(&SourcePage {
            site: &site,
            path: &file.path,
            status,
            view: &view,
            pages,
            lines: lines(&text)
                .skip((view.page - 1) * LINES_PER_PAGE)
                .take(LINES_PER_PAGE)
                .collect(),
            found: (!view.name.is_empty()).then(|| occurrences(&text, &view.name, function)),
        })
    }
}

fn page_of(line: usize) -> usize {
    line.div_ceil(LINES_PER_PAGE).max(1)
}

/// The address of a line of this file, with a name chosen.
fn at_line(name: &str, function: &str, line: usize) -> String {
    let page = Some(page_of(line)).filter(|page| *page > 1).map(|page| page.to_string());
    let params = [("name", name), ("fn", function), ("page", &page.unwrap_or_default())];
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(params.iter().filter(|(_, value)| !value.is_empty()));
    format!("?{}#L{line}", query.finish())
}

impl<'a> SourcePage<'a> {
    fn pieces(&self, line: &Line<'a>) -> Vec<Piece<'a>> {
        let plain = |text| Piece { text, ..Piece::default() };
        let mentions = if line.text.len() > MOST_LINKED_BYTES { vec![] } else { line.mentions() };
        let function = line.function.unwrap_or_default();
        let is_in_scope = self.view.function.is_empty() || self.view.function == function;
        let (mut pieces, mut done) = (Vec::new(), 0);
        for mention in mentions {
            let scope = if mention.name.is_local() { function } else { "" };
            pieces.push(plain(&line.text[done..mention.range.start]));
            pieces.push(Piece {
                text: &line.text[mention.range.clone()],
                is_opcode: mention.name.sigil.is_none(),
                is_chosen: is_in_scope && mention.is(Name::parse(&self.view.name)),
                link: Some(at_line(&mention.name.to_string(), scope, line.number)),
            });
            done = mention.range.end;
        }
        pieces.push(plain(&line.text[done..]));
        pieces
    }

    fn is_comment(&self, line: &Line) -> bool {
        line.text.trim_ascii_start().starts_with([';', '#'])
    }

    fn at(&self, line: &usize) -> String {
        at_line(&self.view.name, &self.view.function, *line)
    }

    fn at_page(&self, page: usize) -> String {
        self.at(&((page - 1) * LINES_PER_PAGE + 1))
    }

    fn in_whole_file(&self) -> String {
        at_line(&self.view.name, "", self.lines.first().map_or(1, |line| line.number))
    }

    fn in_all_tests(&self, term: &str) -> String {
        self.site.url("search", &[("q", &format!("{term}:{}", self.view.name))])
    }

    fn lists<'f>(&self, found: &'f Occurrences) -> Vec<(&'static str, &'f [Place])> {
        let mut lists = vec![("definition", &*found.definitions), ("use", &found.uses)];
        lists.extend((!found.live_ins.is_empty()).then_some(("live-in", &*found.live_ins)));
        lists
    }
}
