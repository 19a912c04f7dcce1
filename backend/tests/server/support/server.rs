//! A server process, which is killed when it is dropped.

use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::process::{Child, Command, Stdio};

use super::{Client, eventually};

pub struct Server {
    pub process: Child,
    client: Client,
}

/// The program, free of the settings of whoever runs the tests.
pub fn passlens() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_passlens"));
    command.env_clear().env("PASSLENS_LOG_LEVEL", "off");
    command
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).expect("the server did not start").to_owned();
        Self { process, client: Client { address } }
    }

    pub fn wait_until_done(&self) {
        eventually("indexing ends", || self.get("/api/v1/status").json()["phase"] == "done");
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Server {
    /// With SIGKILL.
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
