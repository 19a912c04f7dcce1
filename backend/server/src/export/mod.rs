//! `passlens export`: the site as static files.
//!
//! It starts the server without a socket, asks it for the home page, and follows the links.

mod folder;
mod place;

use std::collections::{HashSet, VecDeque};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::ConnectInfo;
use axum::http::{Request, StatusCode, header};
use axum::response::Response;
use clap::{Args, FromArgMatches};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;

use crate::app::App;
use crate::corpus::Phase;
use crate::http::{self, Problem};
use crate::{ServeArgs, limits, pages};
use folder::Folder;
use place::{Kind, Place, ROOT};

#[derive(Debug, Args)]
pub struct ExportArgs {
    /// The folder to write. An earlier export there is replaced, and other files are kept.
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// A folder of tests to publish beside the built-in ones. May be repeated.
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
}

/// Pages that only scripts lead to.
const STARTS: &[&str] = &["", "explore", "search", "compare", "loops"];

pub fn export(args: ExportArgs) -> Result<ExitCode> {
    let data = tempfile::tempdir()?;
    // The variables of `serve` must not decide what is published.
    let flags = ServeArgs::augment_args(clap::Command::new("export")).mut_args(|it| it.env(None));
    let settings = ServeArgs {
        corpus: args.corpus,
        data: Some(data.path().into()),
        base_path: ROOT.into(),
        rate_limit: 0,
        is_export: true,
        ..ServeArgs::from_arg_matches(&flags.try_get_matches_from(["export"])?)?
    };
    let mut folder = Folder::open(args.folder)?;
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.enable_all().thread_stack_size(limits::STACK_BYTES).build()?;
    let tests = runtime.block_on(write_site(&settings, &mut folder))?;
    println!(
        "passlens wrote the explorer, the manual and {tests} tests to {}",
        folder.path().display()
    );
    Ok(ExitCode::SUCCESS)
}

/// Returns the number of tests.
async fn write_site(settings: &ServeArgs, folder: &mut Folder) -> Result<usize> {
    let app = Arc::new(App::start(settings, Ipv4Addr::LOCALHOST.into()).await?);
    while !matches!(app.library.progress().phase, Phase::Done) {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    for (name, bytes) in passlens_assets::for_a_site() {
        folder.write(&format!("assets/{}/{name}", passlens_assets::VERSION), bytes)?;
    }
    let router = http::router(app.clone(), settings, true);
    let mut waiting: VecDeque<_> = STARTS.iter().map(|it| Place::of(it)).collect();
    let mut written = HashSet::new();
    while let Some(place) = waiting.pop_front() {
        if place.kind == Kind::Asset || !written.insert(place.file.clone()) {
            continue;
        }
        let response = match place.kind {
            Kind::NeedsServer => {
                let message = "This site is a set of files, and this page needs a server: `passlens serve` starts one.";
                let problem = Problem::new(StatusCode::NOT_IMPLEMENTED, "needs-server", message);
                pages::problem(&app.site, &problem, &Default::default())
            }
            _ => get(&router, &place.address).await?,
        };
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, usize::MAX).await?;
        if place.kind == Kind::Data {
            match head.status.is_success() {
                true => folder.write(&place.file, &bytes)?,
                false => eprintln!(
                    "passlens: warning: {} is left out: {}",
                    place.file,
                    String::from_utf8_lossy(&bytes)
                ),
            }
            continue;
        }
        let policy =
            head.headers.get(header::CONTENT_SECURITY_POLICY).and_then(|it| it.to_str().ok());
        let page = with_policy(str::from_utf8(&bytes)?, policy.unwrap_or(&http::policy(None)));
        folder.write(&place.file, place.relink(&page, |it| waiting.push_back(it)).as_bytes())?;
    }
    Ok(app.library.progress().totals.all())
}

async fn get(router: &Router, address: &str) -> Result<Response> {
    let request = Request::get(format!("{ROOT}{address}"))
        .header(header::HOST, "localhost")
        .extension(ConnectInfo(SocketAddr::from((Ipv4Addr::LOCALHOST, 0))))
        .body(Body::empty())
        .with_context(|| format!("asking for {address}"))?;
    Ok(TowerToHyperService::new(router.clone()).call(request).await?)
}

/// A file server sends no policy, so the page carries it, but for the part that only a header can set.
fn with_policy(page: &str, policy: &str) -> String {
    const CHARSET: &str = "<meta charset=\"utf-8\">";
    let policy = policy.replace("; frame-ancestors 'none'", "");
    let meta =
        format!("{CHARSET}\n<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">");
    page.replacen(CHARSET, &meta, 1)
}
