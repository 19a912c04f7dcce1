//! A PostgreSQL of the test's own, on a socket in a scratch folder.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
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

    /// Starts again, on a port of loopback too. Gives a URL without a host or an `sslmode`.
    pub fn listen(&self, with_tls: bool) -> String {
        self.stop();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let options = format!(
            "--options=-h 127.0.0.1 -p {port} -k {} -c ssl={with_tls} \
             -c ssl_cert_file=../server.crt -c ssl_key_file=../server.key",
            self.folder.path().display()
        );
        succeed(self.run("pg_ctl", &["start", "--wait", "--log=log", &options]));
        format!("postgres://lens:{PASSWORD}@/postgres?port={port}")
    }

    /// From the next start, connections over TCP must be of this type in `pg_hba.conf`.
    pub fn admit_only(&self, kind: &str) {
        let rule = format!("{kind} all all 127.0.0.1/32 scram-sha-256\n");
        fs::write(self.folder.path().join("data/pg_hba.conf"), rule).unwrap();
    }

    /// Makes `NAME.crt` for `localhost`, and its key. Without an issuer it signs itself.
    pub fn make_certificate(&self, name: &str, issuer: Option<&str>) -> Option<PathBuf> {
        let mut line = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
             -addext subjectAltName=DNS:localhost -keyout {name}.key -out {name}.crt"
        );
        if let Some(issuer) = issuer {
            line += &format!(" -CA {issuer}.crt -CAkey {issuer}.key");
            line += " -addext basicConstraints=CA:FALSE";
        }
        let openssl = needs("OpenSSL", on_path("openssl"))?;
        succeed(self.run(openssl, &line.split(' ').collect::<Vec<_>>()));
        Some(self.folder.path().join(format!("{name}.crt")))
    }

    pub fn stop(&self) {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }

    pub fn execute(&self, sql: &str) {
        succeed(self.run("psql", &[&self.url(), "--command", sql]));
    }

    fn run(&self, program: impl AsRef<Path>, args: &[&str]) -> Output {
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
