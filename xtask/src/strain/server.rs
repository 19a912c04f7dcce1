//! A server of our own on loopback, and a client for it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

pub struct Server {
    process: Child,
    address: String,
    folder: TempDir,
}

pub struct Answer {
    /// The status, and for a refusal its code and the limit that it names.
    pub outcome: String,
    pub time: Duration,
}

impl Server {
    /// No process of it can have more address space than the cap.
    pub fn start(program: &Path, cap_mb: u64) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("corpus"))?;
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("ulimit -v {} && exec \"$@\"", cap_mb << 10)).arg("sh");
        command.arg(program.canonicalize()?).current_dir(folder.path());
        command.args(["serve", "--listen=127.0.0.1:0", "--data=data", "--corpus=corpus"]);
        command.args(["--rate-limit=0", "--log-level=warn"]);
        command.env("PASSLENS_LLVM", env::var_os("PASSLENS_ORACLE").context("no PASSLENS_ORACLE")?);
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().context("no output")?).read_line(&mut line)?;
        let address = line.split('/').nth(2).context("the server did not start")?.to_owned();
        Ok(Self { process, address, folder })
    }

    pub fn put_in_corpus(&self, path: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.folder.path().join(path), text)?)
    }

    /// A POST if there is a body.
    pub fn ask(&self, path: &str, body: Option<&str>) -> Result<Answer> {
        let started = Instant::now();
        let (method, body) = body.map_or(("GET", ""), |body| ("POST", body));
        let mut stream = TcpStream::connect(&self.address)?;
        let head = format!(
            "{method} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), body.as_bytes()].concat())?;
        let mut answer = String::new();
        stream.read_to_string(&mut answer)?;
        let time = started.elapsed();
        let (head, body) = answer.split_once("\r\n\r\n").context("there is no answer")?;
        let status = head.split(' ').nth(1).context("there is no status")?;
        let outcome = if status == "200" { status.into() } else { refusal(status, body) };
        Ok(Answer { outcome, time })
    }

    /// Resident, of the server and all below it. What they share counts for each.
    pub fn memory_mb(&self) -> u64 {
        resident_kb(&self.process.id().to_string()) >> 10
    }
}

fn refusal(status: &str, body: &str) -> String {
    let problem: Value = serde_json::from_str(body).unwrap_or_default();
    let [code, message] =
        ["code", "message"].map(|key| problem["error"][key].as_str().unwrap_or(""));
    let words = message.split(' ').skip_while(|word| word.parse::<u32>().is_err());
    let limit: Vec<_> = words.take(if message.contains("million") { 3 } else { 2 }).collect();
    format!("{status} {code} {}", limit.join(" ")).trim_end_matches([' ', '.']).to_owned()
}

fn resident_kb(process: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    field.and_then(|it| it.trim().parse().ok()).unwrap_or(0)
        + children.split_whitespace().map(resident_kb).sum::<u64>()
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
