//! The table of all loops of the served project.

use askama::Template;
use axum::extract::State;
use passlens_loops::{RULES, Verdict};

use super::widgets::{counted, number, prose};
use super::{Page, Site, draw};
use crate::app::Shared;
use crate::corpus::split;
use crate::http::Params;
use crate::project::{LoopFilter, LoopOrder, LoopTable, ProjectLoop};

const MOST_NOTICES: usize = 3;

/// Each with its name in an address, and its heading.
const COLUMNS: [(LoopOrder, &str, &str); 5] = [
    (LoopOrder::File, "file", "Loop"),
    (LoopOrder::Function, "function", "Function"),
    (LoopOrder::Verdict, "verdict", "Verdict"),
    (LoopOrder::Cause, "", "Cause"),
    (LoopOrder::Instructions, "instructions", "Instructions"),
];

#[derive(Template)]
#[template(path = "loops.html")]
struct LoopsPage<'a> {
    site: &'a Site,
    filter: &'a LoopFilter,
    table: LoopTable,
}

pub async fn loops(State(app): Shared, Params(filter): Params<LoopFilter>) -> Page {
    let shared = app.clone();
    app.light(move |app| {
        let table = LoopTable::new(&shared.loops_of_project()?, &filter);
        draw(&LoopsPage { site: &app.site, filter: &filter, table })
    })
    .await
}

/// What an address holds of a filter, but for its text and its page.
fn fields(filter: &LoopFilter) -> Vec<(&'static str, String)> {
    let flag = |is_on: bool| if is_on { "true" } else { "" }.to_owned();
    let column = COLUMNS.iter().find(|column| column.0 == filter.sort);
    let all = [
        ("verdict", filter.verdict.map(|verdict| verdict.to_string()).unwrap_or_default()),
        ("missed", flag(filter.missed)),
        ("rule", filter.rule.clone()),
        ("sort", column.map_or("", |column| column.1).to_owned()),
        ("reverse", flag(filter.reverse)),
    ];
    all.into_iter().filter(|(_, value)| !value.is_empty()).collect()
}

impl LoopsPage<'_> {
    fn changed(&self, change: impl FnOnce(&mut LoopFilter)) -> String {
        let mut filter = LoopFilter { page: None, ..self.filter.clone() };
        change(&mut filter);
        let mut fields = fields(&filter);
        fields.push(("q", filter.q));
        fields.extend(filter.page.map(|page| ("page", page.to_string())));
        let fields: Vec<_> = fields.iter().map(|(name, value)| (*name, value.as_str())).collect();
        self.site.url("loops", &fields)
    }

    fn only(&self, verdict: Option<Verdict>, missed: bool) -> String {
        self.changed(|it| (it.verdict, it.missed, it.rule) = (verdict, missed, String::new()))
    }

    fn shows_only(&self, verdict: Option<Verdict>, missed: bool) -> bool {
        let only_missed = self.filter.missed || !self.filter.rule.is_empty();
        self.filter.verdict == verdict && (verdict.is_some() || only_missed == missed)
    }

    /// A second click on a cause lets go of it.
    fn with_rule(&self, rule: &str) -> String {
        self.changed(|it| it.rule = if it.rule == rule { String::new() } else { rule.into() })
    }

    fn at_page(&self, page: usize) -> String {
        self.changed(|filter| filter.page = Some(page))
    }

    /// Each heading, its link, and its `aria-sort` if the table is sorted by it.
    fn columns(&self) -> [(&'static str, String, Option<&'static str>); 5] {
        COLUMNS.map(|(order, _, heading)| {
            let is_current = order == self.filter.sort;
            let link =
                self.changed(|it| (it.sort, it.reverse) = (order, is_current && !it.reverse));
            let descends = matches!(order, LoopOrder::Cause | LoopOrder::Instructions);
            let way = if descends == self.filter.reverse { "ascending" } else { "descending" };
            (heading, link, is_current.then_some(way))
        })
    }

    fn link_to(&self, row: &ProjectLoop) -> String {
        let mut view = form_urlencoded::Serializer::new(String::new());
        view.extend_pairs([
            ("tab", "loops"),
            ("fn", &row.function),
            ("line", &row.line.to_string()),
        ]);
        view.extend_pairs((row.copy > 0).then(|| ("copy", row.copy.to_string())));
        format!("{}#{}", self.site.explore(&row.test), view.finish())
    }

    /// The manual's sentence for a rule.
    fn meaning(&self, id: &str) -> &'static str {
        let mut rules = RULES.iter().copied().chain(passlens_engine::rules());
        let unknown =
            if id == passlens_loops::UNKNOWN { "No particular cause was found." } else { "" };
        rules.find(|rule| rule.id == id).map_or(unknown, |rule| rule.manual.checks)
    }
}
