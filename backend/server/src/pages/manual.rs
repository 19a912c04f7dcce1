//! The pages of the manual, and a page for each rule.

use askama::Template;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use super::{Page, Site, draw};
use crate::app::Shared;
use crate::http::{Problem, Segment};
use crate::manual;

#[derive(Template)]
#[template(path = "manual.html")]
struct ManualPage<'a> {
    site: &'a Site,
    page: &'a manual::Page,
}

#[derive(Template)]
#[template(path = "rule.html")]
struct RulePage<'a> {
    site: &'a Site,
    id: &'a str,
    page: &'a manual::Page,
    rule: &'a manual::Rule,
    section: &'a manual::Section,
}

pub async fn start(app: Shared) -> Result<Response, Problem> {
    show(&app.site, "manual")
}

pub async fn page(State(app): Shared, Segment(name): Segment) -> Result<Response, Problem> {
    show(&app.site, &format!("manual/{name}"))
}

fn show(site: &Site, address: &str) -> Result<Response, Problem> {
    if let Some(picture) = manual::picture(address) {
        return Ok(([(header::CONTENT_TYPE, "image/png")], picture).into_response());
    }
    let page = manual::pages().iter().find(|page| page.address == address);
    let page = page.ok_or_else(|| Problem::not_found("The manual has no such page."))?;
    Ok(draw(&ManualPage { site, page })?.into_response())
}

pub async fn rule(State(app): Shared, Segment(id): Segment) -> Page {
    let missing = || Problem::not_found(format!("passlens has no rule `{id}`."));
    let (page, rule) = manual::rule(&id).ok_or_else(missing)?;
    draw(&RulePage { site: &app.site, id: &id, page, rule, section: &page.sections[rule.section] })
}

impl ManualPage<'_> {
    /// Each group of pages under its name.
    fn contents(&self) -> [(&str, Vec<&manual::Page>); 2] {
        let (rules, others) = manual::pages().iter().partition(|it| it.file.contains("/rules/"));
        [("Manual", others), ("Rules", rules)]
    }
}

impl RulePage<'_> {
    fn parts(&self) -> Vec<(&str, String)> {
        let titles = [
            ("outcome", "Outcome"),
            ("checks", "What it checks"),
            ("why", "Why"),
            ("remedy", "What would change it"),
            ("fixture", "A test that shows it"),
        ];
        let part = |(column, title)| Some((title, self.page.cell(self.rule, column, self.site)?));
        titles.into_iter().filter_map(part).collect()
    }
}
