//! The installed LLVM that passlens is compared with. Its answers are cached on disk.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fmt, fs};

use anyhow::{Context, Result};
use wait_timeout::ChildExt;
use xxhash_rust::xxh3::Xxh3;

const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Something that a check needs is not on this machine, so the check is skipped.
#[derive(Debug)]
pub struct Missing(pub String);

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

/// Finds a program in the folders of `PASSLENS_ORACLE`, which `./dev` sets.
pub fn tool(name: &str) -> Result<Tool> {
    find(name, "PASSLENS_ORACLE")
}

pub fn on_path(name: &str) -> Result<Tool> {
    find(name, "PATH")
}

fn find(name: &str, variable: &str) -> Result<Tool> {
    let folders = env::var_os(variable).unwrap_or_default();
    let found = env::split_paths(&folders).map(|folder| folder.join(name)).find(|p| p.is_file());
    Tool::at(found.ok_or_else(|| Missing(format!("no `{name}` in {variable}")))?)
}

pub struct Tool {
    pub path: PathBuf,
    /// Changes when the program does, so that stale answers are not reused.
    fingerprint: String,
}

#[derive(Debug)]
pub struct Answer {
    /// `None` when the program was ended by a signal or by the time limit.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Answer {
    /// The output, if the program succeeded.
    pub fn ok(self) -> Option<String> {
        (self.code == Some(0)).then_some(self.stdout)
    }
}

impl Tool {
    pub fn at(path: PathBuf) -> Result<Self> {
        let file = fs::metadata(&path).map_err(|_| Missing(format!("no {}", path.display())))?;
        let fingerprint = format!("{path:?} {} {:?}", file.len(), file.modified()?);
        Ok(Self { path, fingerprint })
    }

    /// Runs the program, or recalls its answer. The answer must depend on nothing but the
    /// arguments and standard input.
    pub fn run(&self, args: &[impl AsRef<str>], stdin: &str) -> Result<Answer> {
        let mut key = Xxh3::new();
        for part in args.iter().map(AsRef::as_ref).chain([self.fingerprint.as_str(), stdin]) {
            key.update(part.as_bytes());
            key.update(&[0]);
        }
        let entry = cache_folder()?.join(format!("{:032x}", key.digest128()));
        if let Some(answer) = recall(&entry) {
            return Ok(answer);
        }
        let answer = self.run_uncached(args, stdin)?;
        remember(&entry, &answer)?;
        Ok(answer)
    }

    /// Runs the program in an empty folder, which takes whatever files it writes.
    pub fn run_uncached(&self, args: &[impl AsRef<str>], stdin: &str) -> Result<Answer> {
        self.run_in(tempfile::tempdir()?.path(), args, stdin)
    }

    pub fn run_in(&self, folder: &Path, args: &[impl AsRef<str>], stdin: &str) -> Result<Answer> {
        let (mut input, output, errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(stdin.as_bytes())?;
        input.rewind()?;
        let mut child = Command::new(&self.path)
            .args(args.iter().map(AsRef::as_ref))
            .current_dir(folder)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot start {}", self.path.display()))?;
        if child.wait_timeout(TIME_LIMIT)?.is_none() {
            child.kill()?;
        }
        Ok(Answer {
            code: child.wait()?.code(),
            stdout: text_of(output)?,
            stderr: text_of(errors)?,
        })
    }
}

fn text_of(mut file: fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn cache_folder() -> Result<PathBuf> {
    let caches = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("no home folder to keep LLVM's answers in")?;
    let folder = caches.join("passlens/oracle");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// An entry is a line with the exit code and the length of the output, then both streams.
fn recall(entry: &Path) -> Option<Answer> {
    let text = fs::read_to_string(entry).ok()?;
    let (header, streams) = text.split_once('\n')?;
    let (code, length) = header.split_once(' ')?;
    let (stdout, stderr) = streams.split_at_checked(length.parse().ok()?)?;
    Some(Answer { code: code.parse().ok(), stdout: stdout.into(), stderr: stderr.into() })
}

fn remember(entry: &Path, Answer { code, stdout, stderr }: &Answer) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(cache_folder()?)?;
    let code = code.map_or("signal".into(), |code| code.to_string());
    write!(file, "{code} {}\n{stdout}{stderr}", stdout.len())?;
    file.persist(entry)?;
    Ok(())
}
