//! A PostgreSQL of the test's own, on a socket in a scratch folder.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

use super::{needs, on_path};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;
const PASSWORD: &str = "not-for-the-log";

pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    is_root: bool,
}

impl Postgres {
    pub fn start() -> Option<Self> {
        let of_debian =
            || Some(fs::read_dir("/usr/lib/postgresql").ok()?.flatten().last()?.path().join("bin"));
        let programs = on_path("initdb")
            .and_then(|link| Some(link.canonicalize().ok()?.with_file_name("")))
            .or_else(of_debian);
        let programs =
            needs("PostgreSQL", programs.filter(|folder| folder.join("initdb").exists()))?;

        let folder = tempfile::tempdir().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        if is_root {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        fs::write(folder.path().join("password"), PASSWORD).unwrap();
        let postgres = Self { programs, folder, is_root };
        let flags = ["--username=lens", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"];
        succeed(postgres.run("initdb", &flags));
        postgres.resume();
        Some(postgres)
    }

    pub fn url(&self) -> String {
        format!("postgres://lens:{PASSWORD}@/postgres?host={}", self.folder.path().display())
    }

    pub fn resume(&self) {
        let options = format!("--options=-h '' -k {}", self.folder.path().display());
        succeed(self.run("pg_ctl", &["start", "--wait", "--log=log", &options]));
    }

    pub fn stop(&self) {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }

    pub fn execute(&self, sql: &str) {
        succeed(self.run("psql", &[&self.url(), "--command", sql]));
    }

    fn run(&self, program: &str, args: &[&str]) -> Output {
        let mut command = Command::new(self.programs.join(program));
        command.args(args).current_dir(self.folder.path()).env("PGDATA", "data").env("LC_ALL", "C");
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.output().unwrap()
    }
}

#[track_caller]
fn succeed(output: Output) {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}
