//! The passes that are built in or that any test names, with their totals.

use askama::Template;
use axum::extract::State;
use passlens_engine::{PassInfo, catalog};

use super::widgets::{bar, number, progress_note};
use super::{Page, Site, draw};
use crate::app::Shared;
use crate::corpus::{Filter, Group, Progress, Totals};

#[derive(Template)]
#[template(path = "passes.html")]
struct Passes<'a> {
    site: &'a Site,
    progress: Progress,
    built_in: Vec<(PassInfo, Totals)>,
    others: Vec<Group>,
}

pub async fn passes(State(app): Shared) -> Page {
    app.light(|app| {
        let progress = app.library.progress();
        let mut others = app.browse(&Filter::default())?.passes;
        let with_totals = |pass: PassInfo| {
            let group = others.iter().find(|group| group.name == pass.id);
            (pass, group.map(|group| group.totals).unwrap_or_default())
        };
        let built_in: Vec<_> = catalog().passes.into_iter().map(with_totals).collect();
        others.retain(|group| built_in.iter().all(|(pass, _)| pass.id != group.name));
        draw(&Passes { site: &app.site, progress, built_in, others })
    })
    .await
}
