mod client;
mod postgres;
mod processes;
mod server;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

pub use client::{Client, Response, encode};
pub use postgres::Postgres;
pub use processes::Process;
pub use server::{Server, passlens};
use tempfile::TempDir;

/// Passes on the built-in engine, with no pass.
pub const PASSING: &str = "; RUN: echo ok | FileCheck %s\n; CHECK: ok\n";
pub const FAILING: &str = "; RUN: echo ok | FileCheck %s\n; CHECK: other\n";

/// A folder with a corpus named `suite`, and a data folder.
pub struct Site(TempDir);

impl Site {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        fs::create_dir(site.corpus()).unwrap();
        files.iter().for_each(|(path, text)| site.write(path, text));
        site
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn corpus(&self) -> PathBuf {
        self.root().join("suite")
    }

    pub fn data(&self) -> PathBuf {
        self.root().join("data")
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.corpus().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// A server that has indexed the corpus, and runs no tests.
    pub fn serve(&self, flags: &[&str]) -> Server {
        let server = Server::start(self.command(flags).arg("--skip-runs"));
        server.wait_until_done();
        server
    }

    pub fn command(&self, flags: &[&str]) -> std::process::Command {
        let mut command = passlens();
        command.args(["serve", "--listen", "127.0.0.1:0", "--rescan-ms", "50"]).args(flags);
        command.arg("--corpus").arg(self.corpus()).env("PASSLENS_DATA", self.data());
        command
    }
}

/// The limit only ends a test that would hang; nothing is timed.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(600);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came true that {what}");
        thread::sleep(Duration::from_millis(25));
    }
}

/// Says that a test is skipped for lack of `what`, which CI does not allow.
pub fn needs<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        assert!(env::var_os("CI").is_none(), "CI needs {what}");
        eprintln!("skipped: this test needs {what}");
    }
    found
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}

/// The items of a JSON array.
#[track_caller]
pub fn items(array: &serde_json::Value) -> &[serde_json::Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}
