//! `passlens loops`.

mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use passlens_engine::Notice;
use passlens_llvm::{Cancel, LlvmEngine, Origin};
use passlens_loops::baseline::Baseline;
use passlens_loops::{Cache, Failure, Options, Row, Survey, Verdict};
use rayon::prelude::*;
use serde::Serialize;

use crate::BAD_INPUT;
use crate::engine::EngineArgs;
use crate::input::{self, Input};
use crate::progress::Progress;
use crate::source::SourceArgs;

const WORSE: u8 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// Files of C or C++. With -p, a folder stands for the build's files in it, and none for all.
    files: Vec<PathBuf>,
    /// Print one JSON document.
    #[arg(long)]
    json: bool,
    /// Give verdicts and causes only, from one compile of each file.
    #[arg(long)]
    no_fixes: bool,
    /// Exit with 1 if a loop is worse than in this earlier output of --json.
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    /// Only the loops of this function, by its symbol or its readable name.
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Where results are kept [default: ~/.cache/passlens/loops]
    #[arg(long, env = "PASSLENS_LOOPS_CACHE", value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither read nor keep results.
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Default, Serialize)]
struct Report {
    loops: Vec<Row>,
    failures: Vec<Failed>,
    /// Each once, however many files it holds for.
    notices: Vec<Notice>,
    worse: Vec<Worse>,
}

#[derive(Serialize)]
struct Failed {
    file: String,
    cause: String,
    messages: String,
}

#[derive(Serialize)]
struct Worse {
    file: String,
    line: u32,
    function: String,
    was: Verdict,
    verdict: Verdict,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let baseline = args.baseline.as_deref().map(read_baseline).transpose()?;
    let files = args.source.origins(&args.files)?;
    let engine = args.engine.open_llvm()?;
    let llvm = engine.versions().into_iter().find(|it| it.has_clang).map(|it| it.id);
    let root = env::current_dir().context("cannot find the current folder")?;
    let options = Options { fixes: !args.no_fixes, root: Some(&root), is_patient: true };
    let cache = (!args.no_cache)
        .then(|| Cache::open(args.cache.clone(), &engine, llvm.as_deref()))
        .flatten();
    let surveyor = Surveyor { engine: &engine, llvm: llvm.as_deref(), options, cache };

    let progress = Progress::new(files.len(), "files");
    let survey = |(file, origin): &(PathBuf, Origin)| {
        let result = surveyor.survey(file, origin);
        progress.advance();
        result
    };
    let results: Vec<_> = files.par_iter().with_max_len(1).map(survey).collect();
    drop(progress);

    let mut report = Report::default();
    for ((file, _), result) in files.iter().zip(results) {
        report.add(file.strip_prefix(&root).unwrap_or(file), result);
    }
    if let Some(name) = &args.function {
        report.loops.retain(|row| passlens_demangle::is_named(&row.function, name));
        ensure!(
            !report.loops.is_empty() || !report.failures.is_empty(),
            "no function `{name}` has a loop"
        );
    }
    if let Some(baseline) = &baseline {
        report.compare(baseline)?;
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        serde_json::to_writer(&mut out, &report).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        text::loops(&mut out, &report)?;
    }
    out.flush()?;
    text::troubles(&mut io::stderr().lock(), &report)?;
    Ok(ExitCode::from(match () {
        _ if !report.worse.is_empty() => WORSE,
        _ if !report.failures.is_empty() => BAD_INPUT,
        _ => 0,
    }))
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .with_context(|| format!("{} is no output of `passlens loops --json`", path.display()))
}

struct Surveyor<'a> {
    engine: &'a LlvmEngine,
    llvm: Option<&'a str>,
    options: Options<'a>,
    cache: Option<Cache>,
}

impl Surveyor<'_> {
    fn survey(&self, file: &Path, origin: &Origin) -> Result<Survey, Failure> {
        let input = Input::read(file).map_err(|error| Failure::new(format!("{error:#}")))?;
        let surveyed = self.engine.with_job(self.llvm, origin, &Cancel::default(), |job| {
            let compilation = job
                .compilation(&input::file_name(file), &input.text, None)
                .map_err(Failure::new)?;
            let survey = || passlens_loops::survey(job, &compilation, &self.options);
            match self.cache.as_ref().filter(|_| compilation.directory.is_some()) {
                Some(cache) => cache.get_or(&compilation, &self.options, survey),
                None => Ok(survey()?.survey),
            }
        });
        surveyed.map_err(|error| Failure::new(error.to_string()))?
    }
}

impl Report {
    fn add(&mut self, file: &Path, result: Result<Survey, Failure>) {
        let file = input::display_name(file);
        match result {
            Ok(survey) => {
                self.loops.extend(survey.loops);
                for mut notice in survey.notices {
                    if notice.id == passlens_loops::CUT_SHORT {
                        notice.message = format!("{file}: {}", notice.message);
                    }
                    self.notices.extend(Some(notice).filter(|it| !self.notices.contains(it)));
                }
            }
            Err(Failure { cause, messages, .. }) => {
                self.failures.push(Failed { file, cause, messages })
            }
        }
    }

    fn compare(&mut self, baseline: &Baseline) -> Result<()> {
        ensure!(
            baseline.shares_a_file_with(&self.loops),
            "the baseline names none of these files; run both from the same folder"
        );
        let worse = baseline.worse(&self.loops).into_iter().map(|(earlier, row)| Worse {
            file: row.file.clone(),
            line: row.line,
            function: row.function.clone(),
            was: earlier.verdict,
            verdict: row.verdict,
        });
        self.worse = worse.collect();
        Ok(())
    }
}
