//! Version 1 of the JSON API. One table makes both its routes and its OpenAPI document.

mod comparisons;
mod corpus;
mod engines;
mod links;
mod loops;
mod openapi;
mod project;
mod reduce;
mod traces;
mod views;

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::Bytes;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use passlens_compare::Patch;
use passlens_engine::{Catalog, Exploration};
use passlens_llvm::Bundle;
use passlens_loops::Survey;
use passlens_verify::reduce::Reduction;
use serde::Serialize;

pub use self::corpus::TestFile;
pub use self::loops::survey_loops;
use self::openapi::Operation as Op;
pub use self::project::make_bundle;
pub use self::reduce::ReduceOrder;
use crate::app::App;
use crate::comparisons::{Comparison, ComparisonRequest};
use crate::corpus::{Browse, Filter};
use crate::http::Problem;
use crate::jobs::Output;
use crate::links::{Link, NewLink};
use crate::project::{LoopFilter, LoopTable};
use crate::search::{Paging, Query, Results};

pub const ROOT: &str = "/api/v1";

type Answer = Result<Response, Problem>;

fn json(value: &impl Serialize) -> Answer {
    Ok(axum::Json(value).into_response())
}

/// For JSON that a worker wrote.
fn written(json: Bytes) -> Answer {
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

/// The worker's part of the route at `path`.
pub fn compute(path: &str, body: Vec<u8>) -> Result<Output, Problem> {
    let work = operations().into_iter().filter(|op| op.path == path).find_map(|op| op.work);
    work.expect("the server names a route that computes")(body)
}

#[rustfmt::skip]
fn operations() -> Vec<Op> {
    vec![
        Op::get("/status", corpus::status, "How far each corpus is indexed and run")
            .gives::<corpus::ServerStatus>(),
        Op::get("/tests", corpus::list, "List tests, with totals by folder, target and pass")
            .query::<Filter>().gives::<Browse>(),
        Op::get("/tests/{*path}", corpus::test, "A test, with its text and its status")
            .gives::<corpus::TestFile>(),
        Op::get("/files/{*path}", corpus::file, "The text of a file"),
        Op::get("/search", corpus::search, "Search the tests")
            .query::<Query>().query::<Paging>().gives::<Results>(),
        Op::compute("/names", corpus::names, "Where a text defines and uses a name"),

        Op::post("/links", links::create, "Make a short link")
            .takes::<NewLink>().gives::<links::ShortLink>(),
        Op::get("/links/{id}", links::read, "What a short link pins")
            .gives::<Link>(),
        Op::compute("/encode", links::encode, "Make a self-contained link, which is not stored"),
        Op::compute("/decode", links::decode, "What a self-contained link holds"),
        Op::get("/project/loops", project::loops, "The served project's loops, as far as they are known")
            .query::<LoopFilter>().gives::<LoopTable>(),
        Op::post("/bundle", project::bundle, "A project's file, flags and headers as one text, for a link")
            .takes::<project::BundleRequest>().gives::<Bundle>(),

        Op::get("/engines", engines::list, "The engines that this server can run")
            .gives::<engines::EngineList>(),
        Op::post("/loops", loops::survey, "Each loop of C or C++: its verdict, its cause, and fixes that were tried")
            .takes::<loops::LoopsRequest>().gives::<Survey>(),
        Op::post("/reduce", reduce::start, "Shrink a crash or a miscompile of LLVM's, and get a bug report")
            .takes::<reduce::ReduceRequest>().gives::<Reduction>(),
        Op::get("/catalog", engines::catalog, "The built-in passes and targets")
            .gives::<Catalog>(),
        Op::post("/explore", engines::explore, "Run a test or a command, and get its trace")
            .takes::<engines::ExploreRequest>().gives::<Exploration>(),
        Op::post("/traces", traces::create, "Run a command on an LLVM, and get a part of its trace")
            .query::<traces::Part>().takes::<engines::ExploreRequest>().gives::<Exploration>(),
        Op::get("/traces/{id}", traces::read, "Another part of a trace")
            .query::<traces::Part>().gives::<Exploration>(),
        Op::compute("/upgrade", engines::upgrade, "Respell old IR or MIR as LLVM 22 does"),

        Op::post("/comparisons", comparisons::start, "Start to compare two builds over a folder")
            .takes::<ComparisonRequest>().gives::<Comparison>(),
        Op::get("/comparisons/{id}", comparisons::read, "How far a comparison is, and its report")
            .gives::<Comparison>(),
        Op::post("/stop-comparison", comparisons::stop, "End a comparison early")
            .takes::<comparisons::ComparisonId>().gives::<Comparison>(),
        Op::post("/patch", comparisons::patch, "A patch that updates the tests of accepted changes")
            .takes::<comparisons::PatchRequest>().gives::<Patch>(),

        Op::compute("/diff", views::diff, "The diff between two snapshots"),
        Op::compute("/graph", views::graph, "The laid-out control-flow graph of two snapshots"),
        Op::compute("/lineage", views::lineage, "The passes that made, changed and removed a line"),
        Op::compute("/compare", views::compare, "Where two traces differ"),
        Op::compute("/explain", views::explain, "What an opcode or an operand means"),
        Op::compute("/overlay", views::overlay, "Live registers and reaching definitions, by line"),
    ]
}

pub fn routes() -> Router<Arc<App>> {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| openapi::document(&operations()));
    let document = get(async || ([(header::CONTENT_TYPE, "application/json")], DOCUMENT.as_str()));
    let router = Router::new().route("/openapi.json", document);
    operations().into_iter().fold(router, |router, op| router.route(op.path, op.handler))
}

#[test]
fn the_pages_types_are_current() {
    let mut types = passlens_rpc::Declarations::new(file!(), env!("CARGO_PKG_NAME"));
    let nothing = || "undefined".to_owned();
    let routes = [
        ("test", nothing(), types.type_of::<TestFile>()),
        ("link", nothing(), types.type_of::<Link>()),
        ("newLink", types.type_of_request::<NewLink>(), types.type_of::<links::ShortLink>()),
        ("bundle", types.type_of_request::<project::BundleRequest>(), types.type_of::<Bundle>()),
        ("loops", types.type_of_request::<loops::LoopsRequest>(), types.type_of::<Survey>()),
        ("reduce", types.type_of_request::<reduce::ReduceRequest>(), types.type_of::<Reduction>()),
        ("comparison", types.type_of_request::<ComparisonRequest>(), types.type_of::<Comparison>()),
        ("patch", types.type_of_request::<comparisons::PatchRequest>(), types.type_of::<Patch>()),
        ("engines", nothing(), types.type_of::<engines::EngineList>()),
        // The core reads the answer, not the page.
        ("explore", types.type_of_request::<engines::ExploreRequest>(), "string".into()),
        ("refusal", nothing(), types.type_of::<crate::http::ProblemBody>()),
    ];
    for (name, body, answer) in routes {
        types.method(name, &[("body", body)], &answer);
    }
    expect_test::expect_file!["../../../../web/src/routes.ts"].assert_eq(&types.text());
}
