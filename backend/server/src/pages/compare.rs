//! The form that starts a comparison. The page's script does the rest.

use askama::Template;
use axum::extract::State;
use serde::Deserialize;

use super::{Page, Site, draw};
use crate::app::Shared;
use crate::corpus::FIXTURES;
use crate::engines::{BUILT_IN, EngineInfo};
use crate::http::Params;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Form {
    path: String,
    old: String,
    new: String,
    flags: String,
}

#[derive(Template)]
#[template(path = "compare.html")]
struct ComparePage<'a> {
    site: &'a Site,
    form: Form,
    engines: Vec<EngineInfo>,
    folders: Vec<&'a str>,
}

pub async fn compare(State(app): Shared, Params(mut form): Params<Form>) -> Page {
    app.light(move |app| {
        let mut engines = app.engines.list();
        engines.retain(|engine| engine.id != BUILT_IN);
        let mut folders: Vec<&str> = app.library.corpora().iter().map(|it| &*it.name).collect();
        folders.sort_by_key(|name| *name == FIXTURES);
        // As on the command line, the first build is the old one and the second the new.
        let id = |place: usize| engines.get(place).or(engines.first()).map_or("", |it| &*it.id);
        let usual = [folders.first().copied().unwrap_or_default(), id(0), id(1)];
        for (field, usual) in [&mut form.path, &mut form.old, &mut form.new].into_iter().zip(usual)
        {
            if field.is_empty() {
                *field = usual.into();
            }
        }
        draw(&ComparePage { site: &app.site, form, engines, folders })
    })
    .await
}
