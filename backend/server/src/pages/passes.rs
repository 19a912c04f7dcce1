//! The passes that are built in, that any test names, or that have a sentence, with their totals.

use std::collections::HashSet;

use askama::Template;
use axum::extract::State;
use passlens_engine::{PassInfo, catalog};

use super::pass_notes::{self, sentence};
use super::widgets::{bar, number, progress_note, prose};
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
    /// Those of LLVM's usual pipelines that no test names.
    untested: Vec<&'static str>,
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
        let listed =
            built_in.iter().map(|(pass, _)| pass.id).chain(others.iter().map(|it| &*it.name));
        let listed: HashSet<_> = listed.filter_map(sentence).collect();
        let is_new = |name: &&str| sentence(name).is_some_and(|it| !listed.contains(it));
        let mut untested: Vec<_> = pass_notes::names().filter(is_new).collect();
        untested.sort_unstable();
        draw(&Passes { site: &app.site, progress, built_in, others, untested })
    })
    .await
}
