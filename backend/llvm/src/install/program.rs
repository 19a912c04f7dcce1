//! One program of an installation, with what it needs to read and the flags that it has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use passlens_lit::{Exit, Output};

use crate::Cancel;
use crate::allow::Listed;
use crate::confine::{self, Launch, Limits};
use crate::folder::Folder;
use crate::queue::lock;

const MOST_KEPT_ANSWERS: usize = 256;
const LOADER_CACHE: &str = "/etc/ld.so.cache";
const LIBRARY_FOLDERS: [&str; 4] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64"];

/// The arguments, the input, and when the program and its libraries were built.
type Question = (Vec<String>, String, Option<SystemTime>);

pub struct Program {
    pub path: PathBuf,
    limits: Limits,
    readable: OnceLock<Vec<PathBuf>>,
    flags: OnceLock<Listed>,
    plan: OnceLock<String>,
    answers: Mutex<BTreeMap<Question, Result<String, String>>>,
}

impl Program {
    pub fn at(path: PathBuf, limits: &Limits) -> Option<Self> {
        let (readable, flags, plan, answers) = Default::default();
        path.is_file().then_some(Self { path, limits: *limits, readable, flags, plan, answers })
    }

    /// Without the version that its file may end in.
    pub fn name(&self) -> String {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        let versioned = file.rsplit_once('-').filter(|(_, end)| end.parse::<u32>().is_ok());
        versioned.map_or(&*file, |(name, _)| name).to_owned()
    }

    /// The program, its libraries and, for clang, its own headers.
    pub fn readable(&self) -> &[PathBuf] {
        self.readable.get_or_init(|| {
            let mut paths = vec![self.path.clone(), LOADER_CACHE.into()];
            paths.extend(self.libraries());
            if self.name() == "clang" {
                paths.extend(self.clang_files());
            }
            paths
        })
    }

    /// glibc's loader lists them on request. With another loader the usual folders have to do.
    fn libraries(&self) -> Vec<PathBuf> {
        let listing = self.ask_unconfined(&["--version"], &[("LD_TRACE_LOADED_OBJECTS", "1")]);
        let paths = listing.lines().filter_map(|line| {
            let (path, _address) = line.rsplit_once(" (0x")?;
            Some(PathBuf::from(path.rsplit("=> ").next()?.trim())).filter(|path| path.is_absolute())
        });
        let paths: Vec<_> = paths.collect();
        if !paths.is_empty() {
            return paths;
        }
        let own = self.path.parent().map(|folder| folder.with_file_name("lib"));
        LIBRARY_FOLDERS.map(PathBuf::from).into_iter().chain(own).collect()
    }

    /// What clang's driver would run. One answer has its version and the folder of its headers.
    pub fn clangs_plan(&self) -> &str {
        self.plan.get_or_init(|| self.ask_unconfined(&["-###", "-E", "-xc", "-"], &[]))
    }

    fn clang_files(&self) -> Vec<PathBuf> {
        let after = self.clangs_plan().split_once(r#""-resource-dir" ""#).map(|it| it.1);
        let resources = after.and_then(|it| it.split('"').next()).map(Path::new);
        let headers = resources.filter(|it| it.is_absolute()).map(|it| it.join("include"));
        let beside = self.path.parent().into_iter().flat_map(Path::read_dir).flatten().flatten();
        let configurations =
            beside.map(|it| it.path()).filter(|it| it.extension() == Some("cfg".as_ref()));
        configurations.chain(headers).collect()
    }

    /// Only for fixed questions, whose answers say how to confine the program.
    fn ask_unconfined(&self, question: &[&str], variables: &[(&str, &str)]) -> String {
        let mut command = Command::new(&self.path);
        command.args(question).env_clear().envs(variables.iter().copied()).stdin(Stdio::null());
        let output = command
            .output()
            .map(|output| [output.stdout, output.stderr].concat())
            .unwrap_or_default();
        String::from_utf8_lossy(&output).into_owned()
    }

    /// What the program prints on both streams. It is an error if the program fails.
    pub fn ask(&self, args: &[&str], stdin: &str) -> Result<String, String> {
        let folder = Folder::new().map_err(|error| error.to_string())?;
        let args: Vec<_> = args.iter().map(|&arg| arg.to_owned()).collect();
        let plain = Launch::of(self, &args, folder.path());
        let launch = Launch { stdin: stdin.as_bytes(), merges_streams: true, ..plain };
        let (Output { exit, stdout, .. }, _) =
            confine::run(&launch, &self.limits, &Cancel::default()).map_err(|it| it.to_string())?;
        let text = String::from_utf8_lossy(&stdout).into_owned();
        if exit == Exit::SUCCESS { Ok(text) } else { Err(text) }
    }

    /// For a question that many tests or files ask alike.
    pub fn ask_once(&self, args: &[&str], stdin: &str) -> Result<String, String> {
        let built = self.readable().iter().filter_map(|it| it.metadata().ok()?.modified().ok());
        let question = (args.iter().map(|&it| it.into()).collect(), stdin.into(), built.max());
        if let Some(answer) = lock(&self.answers).get(&question) {
            return answer.clone();
        }
        let answer = self.ask(args, stdin);
        // One that met a limit is asked again.
        let is_refusal = |said: &String| said.contains("error: ") || said.contains("--help");
        let mut answers = lock(&self.answers);
        if answers.len() == MOST_KEPT_ANSWERS {
            answers.clear();
        }
        answers.extend(
            answer.as_ref().err().is_none_or(is_refusal).then(|| (question, answer.clone())),
        );
        answer
    }

    /// A failure to get them is not kept, so that a later request asks again.
    pub fn flags(&self) -> Result<&Listed, String> {
        if let Some(flags) = self.flags.get() {
            return Ok(flags);
        }
        let help = self.ask(&["--help-hidden"], "").or_else(|_| self.ask(&["--help"], ""))?;
        Ok(self.flags.get_or_init(|| Listed::in_help(&help)))
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.flags().is_ok_and(|flags| flags.has(name))
    }
}
