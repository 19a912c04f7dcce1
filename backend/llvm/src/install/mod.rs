//! The installations of LLVM on this machine.

mod features;
mod headers;
mod program;
mod search;
mod toolbox;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use passlens_lit::Features;
use schemars::JsonSchema;
use serde::Serialize;

pub use headers::header_folders;
pub use program::Program;
pub use search::{find_all, path_stamp};
pub use toolbox::is_utility;

use crate::confine::Limits;

/// The programs that anyone's RUN line may call. None of them runs the code that it is given.
const PROGRAMS: [&str; 19] = [
    "llc",
    "opt",
    "llvm-as",
    "llvm-bcanalyzer",
    "llvm-cat",
    "llvm-diff",
    "llvm-dis",
    "llvm-dwarfdump",
    "llvm-extract",
    "llvm-link",
    "llvm-mc",
    "llvm-mca",
    "llvm-nm",
    "llvm-objdump",
    "llvm-readelf",
    "llvm-readobj",
    "obj2yaml",
    "verify-uselistorder",
    "yaml2obj",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LlvmInfo {
    /// What a request names it by: its version, numbered if there are several of that.
    pub id: String,
    /// `LLVM 22.1.2`, `Debian LLVM 19.1.7`.
    pub title: String,
    /// Whether it has a clang, and so takes C.
    pub has_clang: bool,
}

/// What tells one build from another, and from itself after a rebuild.
pub struct Stamp {
    pub title: String,
    pub llc: PathBuf,
    pub clang: Option<PathBuf>,
    /// The path, size and time of each program and library.
    pub files: String,
}

pub struct Installation {
    pub info: LlvmInfo,
    pub major: u32,
    pub default_triple: String,
    /// What `llc --version` says.
    about: String,
    features: OnceLock<Features>,
    pub llc: Program,
    clang: Option<Arc<Program>>,
    /// The folder of `--headers`.
    headers: Option<PathBuf>,
    others: BTreeMap<&'static str, Program>,
    /// What else a RUN line may call at the terminal.
    toolbox: OnceLock<BTreeMap<String, Program>>,
    limits: Limits,
    passes: OnceLock<BTreeSet<String>>,
    lacks_neon_default: OnceLock<bool>,
}

impl Installation {
    fn at(llc: &Path, limits: &Limits) -> Result<Self, String> {
        // Its messages start with the name that it was called by, and tests expect `llc`.
        let plain = llc.with_file_name("llc");
        let llc =
            if plain.canonicalize().is_ok_and(|real| real == llc) { plain } else { llc.to_owned() };
        let llc = Program::at(llc, limits).ok_or("it has no `llc`")?;
        let about = llc.ask(&["--version"], "").map_err(|cause| {
            format!("its `llc` does not start with an empty environment: {}", cause.trim())
        })?;
        let (vendor, version, major) = version_in(&about).ok_or("its `llc` names no version")?;
        let triple = about.lines().find_map(|line| line.trim().strip_prefix("Default target:"));
        let default_triple = triple.unwrap_or_default().trim().to_owned();
        let find = |name| Some((name, toolbox::find(&llc.path, name, major, limits)?));
        let others = PROGRAMS[1..].iter().copied().filter_map(find).collect();
        Ok(Self {
            info: LlvmInfo {
                id: version.into(),
                title: format!("{vendor} {version}"),
                has_clang: false,
            },
            major,
            about,
            features: OnceLock::new(),
            default_triple,
            llc,
            clang: None,
            headers: None,
            others,
            toolbox: OnceLock::new(),
            limits: *limits,
            passes: OnceLock::new(),
            lacks_neon_default: OnceLock::new(),
        })
    }

    /// The error says why there is none.
    pub fn program(&self, name: &str) -> Result<&Program, String> {
        let found = match name {
            "llc" => Some(&self.llc),
            "clang" => self.clang.as_deref(),
            _ if PROGRAMS.contains(&name) => self.others.get(name),
            _ => {
                return Err(format!(
                    "`{name}` is not among the programs that the LLVM engine runs"
                ));
            }
        };
        found.ok_or_else(|| format!("{} has no `{name}` here", self.info.title))
    }

    /// For the user's own tests: also most other programs of LLVM's, and some of the system's.
    pub fn program_at_terminal(&self, name: &str) -> Result<&Program, String> {
        self.program(name).or_else(|cause| {
            let toolbox = self.toolbox.get_or_init(|| toolbox::all(&self.llc.path, &self.limits));
            toolbox.get(name).ok_or(cause)
        })
    }

    pub fn features(&self) -> &Features {
        self.features.get_or_init(|| features::of(self))
    }

    /// What clang prints on both streams. A project's files mostly ask the same, so it is kept.
    pub fn ask_clang(&self, args: Vec<String>) -> String {
        let args: Vec<_> = args.iter().map(String::as_str).collect();
        let answer = self.clang.as_ref().map(|clang| clang.ask_once(&args, ""));
        answer.map(|(Ok(answer) | Err(answer))| answer).unwrap_or_default()
    }

    /// When its files last changed.
    pub fn built(&self) -> Option<SystemTime> {
        let files = self.llc.readable().iter().chain(self.others.get("opt").map(|opt| &opt.path));
        let files = files.chain(self.clang.as_ref().map(|clang| &clang.path));
        files.filter_map(|path| path.metadata().ok()?.modified().ok()).max()
    }

    pub fn stamp(&self) -> Stamp {
        // With a library for each component, `opt` and clang load some that `llc` does not.
        let compilers = [Some(&self.llc), self.others.get("opt"), self.clang.as_deref()];
        let files = compilers.into_iter().flatten().flat_map(Program::readable);
        let files = files.chain(self.others.values().map(|program| &program.path)).map(|path| {
            let about = path.metadata().ok().map(|about| (about.len(), about.modified().ok()));
            format!("{} {about:?}\n", path.display())
        });
        Stamp {
            title: self.info.title.clone(),
            llc: self.llc.path.clone(),
            clang: self.clang.as_ref().and_then(|clang| clang.path.canonicalize().ok()),
            files: files.collect(),
        }
    }

    /// Whether `opt` lists a pass of this name.
    pub fn lists_pass(&self, name: &str) -> bool {
        let Some(opt) = self.others.get("opt") else { return false };
        if self.passes.get().is_none()
            && let Ok(listing) = opt.ask(&["-print-passes"], "")
        {
            let entries = listing.lines().filter_map(|line| line.strip_prefix("  "));
            let names = entries.filter_map(|entry| entry.split('<').next());
            self.passes.get_or_init(|| names.map(str::to_owned).collect());
        }
        // The passes of the old pass manager are flags.
        self.passes.get().is_some_and(|passes| passes.contains(name)) || opt.has_flag(name)
    }

    /// Debian patches LLVM so that ARMv7 processors have no NEON unless it is asked for.
    pub fn lacks_neon_default(&self) -> bool {
        const SUM: &str = "define <4 x i32> @f(<4 x i32> %a) { %b = add <4 x i32> %a, %a \
                           ret <4 x i32> %b }";
        *self.lacks_neon_default.get_or_init(|| {
            let assembly = self.llc.ask(&["-mtriple=armv7-none-eabi", "-mcpu=cortex-a8"], SUM);
            assembly.is_ok_and(|assembly| !assembly.contains("q8"))
        })
    }
}

/// Reads `Debian LLVM version 22.1.8` as its first two words, the version, and 22.
fn version_in(about: &str) -> Option<(&str, &str, u32)> {
    let (vendor, rest) = about.lines().find_map(|line| line.trim().split_once(" version "))?;
    let version = rest.split_whitespace().next()?;
    Some((vendor, version, version.split('.').next()?.parse().ok()?))
}
