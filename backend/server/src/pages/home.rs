//! The home page: a way into each job, and a tour of the fixtures.

use std::sync::OnceLock;

use askama::Template;
use axum::extract::State;

use super::preview::Preview;
use super::widgets::{counted, progress_note, prose};
use super::{Page, Site, draw};
use crate::app::Shared;
use crate::corpus::{FIXTURES, Progress, TestInfo, split};

/// The folders of `fixtures/`, in the order shown. Any other follows them, under its own name.
const FAMILIES: &[(&str, &str, &str)] = &[
    ("mve", "Cortex-M loops", "Hardware loops, tail predication and VPT blocks on Armv8.1-M."),
    ("lanai", "Lanai peepholes", "Compares and selects folded into the instructions before them."),
    ("neon", "NEON register tuples", "Copies between overlapping tuples, and their order."),
    ("aarch64", "NEON on AArch64", "Structure loads, saturation and GlobalISel, lane by lane."),
    ("codegen", "NEON, from IR to assembly", "Selection, allocation and spills, stage by stage."),
    ("hexagon", "Hexagon", "Passes of the Hexagon back end."),
    ("ir", "LLVM IR", "Passes that `opt` runs, before any target is chosen."),
];
const STOPS_PER_FAMILY: usize = 3;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    site: &'a Site,
    progress: Progress,
    /// The number of its files.
    project_size: usize,
    families: Vec<Family>,
    preview: Option<&'a Preview>,
}

struct Family {
    folder: String,
    title: String,
    about: &'static str,
    tests: usize,
    /// Those with a `TOUR:` comment first, by its number.
    stops: Vec<TestInfo>,
}

pub async fn home(State(app): Shared) -> Page {
    static PREVIEW: OnceLock<Option<Preview>> = OnceLock::new();
    app.light(|app| {
        let fixtures =
            app.library.corpus(FIXTURES).map(|corpus| corpus.tests()).unwrap_or_default();
        let families = families(fixtures.iter().map(|test| test.info()).collect());
        let mut stops = families.iter().flat_map(|family| &family.stops);
        let of_stop = |stop: &TestInfo| Preview::of(&stop.path, app.library.read(&stop.path).ok()?);
        let preview = PREVIEW.get_or_init(|| stops.find_map(of_stop)).as_ref();
        let (site, progress) = (&app.site, app.library.progress());
        let project_size = app.library.project().map_or(0, |it| it.tests().len());
        draw(&Home { site, progress, project_size, families, preview })
    })
    .await
}

/// The fragment of a link to a C file whose loops get three different verdicts.
fn example_loops() -> String {
    let text = include_str!("../../templates/example.c");
    passlens_base::link::encode("loops.c", text).unwrap_or_default()
}

fn families(mut tests: Vec<TestInfo>) -> Vec<Family> {
    let name = |test: &TestInfo| test.path.split('/').nth(1).unwrap_or_default().to_owned();
    let place = |name: &str| FAMILIES.iter().position(|(folder, ..)| *folder == name);
    tests.retain(|test| test.description.title.is_some() && split(&test.path).0 != FIXTURES);
    tests.sort_by_cached_key(|test| {
        let last = usize::MAX;
        (place(&name(test)).unwrap_or(last), name(test), test.description.tour.unwrap_or(u32::MAX))
    });
    let family = |tests: &[TestInfo]| {
        let name = name(&tests[0]);
        let (_, title, about) = place(&name).map_or(("", &*name, ""), |place| FAMILIES[place]);
        Family {
            folder: format!("{FIXTURES}/{name}"),
            title: title.to_owned(),
            about,
            tests: tests.len(),
            stops: tests.iter().take(STOPS_PER_FAMILY).cloned().collect(),
        }
    };
    tests.chunk_by(|a, b| name(a) == name(b)).map(family).collect()
}
