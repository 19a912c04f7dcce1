//! The tests of a folder, or the page of a pass: what it does, its rules, and its tests.

use askama::Template;
use axum::extract::State;
use passlens_base::trace::Rule;
use passlens_engine::{PassInfo, catalog, rules_of};

use super::pass_notes::sentence;
use super::widgets::{bar, counted, crumbs, number, progress_note, prose};
use super::{Page, Site, draw};
use crate::app::{App, Shared};
use crate::corpus::{Browse, Filter, Group, Progress, Status, StatusKind, TestInfo, split};
use crate::http::{Params, Segment};

#[derive(Template)]
#[template(path = "tests.html")]
struct TestList<'a> {
    site: &'a Site,
    progress: Progress,
    filter: &'a Filter,
    list: Browse,
    built_in: Option<PassInfo>,
    rules: Vec<&'static Rule>,
}

pub async fn all(State(app): Shared, Params(filter): Params<Filter>) -> Page {
    app.light(move |app| page(app, &filter)).await
}

pub async fn in_folder(
    State(app): Shared,
    Segment(folder): Segment,
    Params(filter): Params<Filter>,
) -> Page {
    let filter = Filter { folder: folder.trim_matches('/').to_owned(), ..filter };
    app.light(move |app| page(app, &filter)).await
}

pub async fn of_pass(
    State(app): Shared,
    Segment(pass): Segment,
    Params(filter): Params<Filter>,
) -> Page {
    app.light(move |app| page(app, &Filter { pass, ..filter })).await
}

fn page(app: &App, filter: &Filter) -> Page {
    let progress = app.library.progress();
    let list = app.browse(filter)?;
    let built_in = catalog().passes.into_iter().find(|pass| pass.id == filter.pass);
    draw(&TestList {
        site: &app.site,
        progress,
        filter,
        list,
        built_in,
        rules: rules_of(&filter.pass),
    })
}

impl TestList<'_> {
    fn is_project(&self) -> bool {
        self.site.is_in_project(&self.filter.folder)
    }

    fn rule_page(&self, rule: &Rule) -> String {
        self.site.url(&format!("rules/{}", rule.id), &[])
    }

    /// The explorer, on the engine that gave this status.
    fn on_engine(&self, test: &TestInfo, status: &Status) -> String {
        let engine = status.engine.as_deref().unwrap_or_default();
        self.site.url("explore", &[("test", &test.path), ("engine", engine)])
    }

    fn changed(&self, change: impl FnOnce(&mut Filter)) -> String {
        let mut filter = Filter { page: None, ..self.filter.clone() };
        change(&mut filter);
        self.site.tests(&filter)
    }

    fn at_folder(&self, folder: &str) -> String {
        self.changed(|filter| filter.folder = folder.to_owned())
    }

    fn at_subfolder(&self, name: &str) -> String {
        self.at_folder(format!("{}/{name}", self.filter.folder).trim_start_matches('/'))
    }

    fn with_status(&self, status: Option<StatusKind>) -> String {
        self.changed(|filter| filter.status = status)
    }

    fn at_page(&self, page: usize) -> String {
        self.changed(|filter| filter.page = Some(page))
    }

    /// The choices of a filter, with the chosen one even if no test here has it.
    fn choices<'a>(&self, groups: &'a [Group], chosen: &'a str) -> Vec<(&'a str, usize)> {
        let mut choices: Vec<_> = groups.iter().map(|g| (&*g.name, g.totals.all())).collect();
        if !chosen.is_empty() && choices.iter().all(|(name, _)| *name != chosen) {
            choices.insert(0, (chosen, 0));
        }
        choices
    }

    /// The folders between the one shown and the test, and the test's name.
    fn relative<'a>(&self, test: &'a TestInfo) -> (&'a str, &'a str) {
        let below = test.path.strip_prefix(&self.filter.folder).unwrap_or(&test.path);
        let below = below.trim_start_matches('/');
        below.split_at(below.len() - split(below).1.len())
    }
}
