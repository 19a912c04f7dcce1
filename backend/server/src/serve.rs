//! Starts the server, accepts connections, and stops it on a signal.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use axum::extract::ConnectInfo;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tower_layer::Layer;

use crate::app::App;
use crate::args::{LogFormat, ServeArgs};
use crate::{http, limits};

/// Serves until SIGINT or SIGTERM. The first line of standard output ends with the address.
pub fn serve(args: ServeArgs) -> anyhow::Result<ExitCode> {
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false);
    let log = log.with_max_level(args.log_level).log_internal_errors(false);
    match args.log_format {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
    allow_many_connections();

    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.enable_all().thread_stack_size(limits::STACK_BYTES).build()?;
    let result = runtime.block_on(run(&args));
    // Dropping the requests cancels their jobs, which takes a moment.
    runtime.shutdown_timeout(std::time::Duration::from_millis(500));
    result.map(|()| ExitCode::SUCCESS)
}

/// The usual soft limit of 1,024 open files is only there for programs that use `select`.
fn allow_many_connections() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    setrlimit(Resource::Nofile, limit).ok();
}

async fn run(args: &ServeArgs) -> anyhow::Result<()> {
    let listener = TcpListener::bind(&args.listen).await.with_context(|| {
        format!("cannot listen on {} (--listen takes a free HOST:PORT)", args.listen)
    })?;
    let address = listener.local_addr()?;
    let is_loopback = address.ip().is_loopback();
    let router = http::router(Arc::new(App::start(args, address.ip()).await?), args, is_loopback);
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    writeln!(io::stdout(), "passlens is serving http://{address}{}", args.base_path).ok();

    let connections = GracefulShutdown::new();
    tokio::select! {
        () = accept(listener, router, &connections) => {}
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    tracing::info!("stopping once the requests in progress are answered");
    tokio::select! {
        () = connections.shutdown() => {}
        () = tokio::time::sleep(limits::SHUTDOWN_TIME) => {}
        _ = interrupt.recv() => {}
    }
    Ok(())
}

/// In the place of `axum::serve`, which waits for a request's headers for ever.
async fn accept(mut listener: TcpListener, router: Router, connections: &GracefulShutdown) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limits::HEADER_TIME);
    loop {
        let (stream, peer) = axum::serve::Listener::accept(&mut listener).await;
        stream.set_nodelay(true).ok();
        // A client that stops reading would keep its answer in memory for ever.
        #[cfg(target_os = "linux")]
        socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(limits::BODY_TIME)).ok();
        let service = TowerToHyperService::new(Extension(ConnectInfo(peer)).layer(router.clone()));
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
    }
}
