//! `passlens compare`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result, bail, ensure};
use passlens_base::words::count;
use passlens_compare::{
    Build, Change, Checkout, Comparer, Input, Outcome, Patch, Report, Shards, Skipped,
};
use passlens_exec::Effort;
use passlens_llvm::{Cancel, LlvmArgs, LlvmEngine, Origin, Selection, TestFile};
use rayon::prelude::*;

use crate::progress::Progress;
use crate::source::SourceArgs;
use crate::{BAD_INPUT, input, output};

const DIFFERS: u8 = 1;
/// Of each kind, and of the files that were skipped.
const MOST_LISTED: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Name two builds with --llvm OLD --llvm NEW, or give --new-flags.\n\
                        Exits with 1 if anything differs, and with 2 if nothing could be compared.")]
pub struct Args {
    /// Tests, files of IR, MIR, C or C++, or folders of tests. With -p, the build's files.
    paths: Vec<PathBuf>,
    /// Flags of llc, opt or clang that only the new side gets.
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    new_flags: Vec<String>,
    /// A command of llc or opt for every file, in the place of its own.
    #[arg(long, value_name = "COMMAND")]
    command: Option<String>,
    /// PATHS are the --json reports of shards, or one earlier report. Nothing runs.
    #[arg(long, conflicts_with_all = ["new_flags", "command", "patch"])]
    merge: bool,
    /// The inputs on which old runs against new. 0 runs nothing.
    #[arg(long, value_name = "N", default_value_t = passlens_compare::EFFORT.runs)]
    runs: u32,
    /// Print one JSON document.
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// List every change, with its diff.
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    diffs: bool,
    /// Write the review page as one file.
    #[arg(long, value_name = "OUT", help_heading = "Output")]
    html: Option<PathBuf>,
    /// Write a summary for a pull request.
    #[arg(long, value_name = "OUT", help_heading = "Output")]
    markdown: Option<PathBuf>,
    /// Write a patch that updates the CHECK lines of the accepted changes.
    #[arg(long, value_name = "OUT", requires = "checkout", help_heading = "Updating tests")]
    patch: Option<PathBuf>,
    /// The llvm-project whose update_*_test_checks.py do that.
    #[arg(long, env = "PASSLENS_CHECKOUT", value_name = "DIR", help_heading = "Updating tests")]
    checkout: Option<PathBuf>,
    /// The list that the review page saves [default: all but crashes and counterexamples]
    #[arg(long, value_name = "FILE", requires = "patch", help_heading = "Updating tests")]
    accepted: Option<PathBuf>,
    /// Where results are kept [default: ~/.cache/passlens/compare]
    #[arg(long, env = "PASSLENS_COMPARE_CACHE", value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Neither read nor keep results.
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    llvm: LlvmArgs,
}

/// A file, and the rights and the command that it comes with.
type Subject = (TestFile, Origin);

pub fn run(args: &Args) -> Result<ExitCode> {
    let (report, inputs) =
        if args.merge { (merge(&args.paths)?, args.paths.clone()) } else { compare(args)? };
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        serde_json::to_writer(&mut out, &report).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        print(&mut out, &report, args.diffs)?;
    }
    out.flush()?;
    if let Some(path) = &args.markdown {
        write(path, &inputs, &report.to_markdown())?;
    }
    if let Some(path) = &args.html {
        write(path, &inputs, &review_page(&report)?)?;
    }
    list(&report.skipped, "not compared")?;
    Ok(ExitCode::from(match () {
        _ if !report.changes.is_empty() => DIFFERS,
        _ if report.compared == 0 && !report.skipped.is_empty() && report.shards.is_none() => {
            BAD_INPUT
        }
        _ => 0,
    }))
}

/// Also gives the files that it read.
fn compare(args: &Args) -> Result<(Report, Vec<PathBuf>)> {
    let flags = passlens_lit::split_words(&args.new_flags.join(" ")).map_err(Error::msg)?;
    ensure!(
        args.llvm.llvm.len() <= 2,
        "name at most two builds with `--llvm`: the old, then the new"
    );
    ensure!(
        args.llvm.llvm.len() == 2 || !flags.is_empty(),
        "name two builds with `--llvm OLD --llvm NEW`, or give the new side flags with `--new-flags`"
    );
    let checkout = args.checkout.as_deref().filter(|_| args.patch.is_some()).map(Checkout::open);
    let checkout = checkout.transpose().map_err(Error::msg)?;
    let accepted = args.accepted.as_deref().map(read_accepted).transpose()?;

    let threads = args.selection.threads();
    let limits =
        LlvmArgs { llvm_jobs: threads as u32, llvm_queue: threads as u32, ..args.llvm.clone() };
    let (engine, cancel) = (LlvmEngine::with_default(&limits)?, Cancel::default());
    let ids: Vec<_> = engine.versions().into_iter().map(|llvm| llvm.id).collect();
    let old = ids.first().ok_or(passlens_llvm::Error::NotInstalled)?;
    let new = if args.llvm.llvm.len() == 2 { &ids[1] } else { old };
    let cache = args.cache.clone().or_else(|| passlens_llvm::cache_folder("compare"));
    let cache = cache.as_deref().filter(|_| !args.no_cache);
    let open = |id, flags| Build::open(&engine, id, flags, cache, &cancel);
    let effort = (args.runs > 0).then_some(Effort { runs: args.runs, ..passlens_compare::EFFORT });
    let comparer = Comparer::new([open(old, vec![])?, open(new, flags)?], effort);

    let subjects = find(args, &engine, new)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let progress = Progress::new(subjects.len(), "files").also_in_logs();
    let compare = |subject| {
        let outcome = with_input(args, subject, |input| Ok(comparer.compare(input)));
        progress.advance();
        outcome.unwrap_or_else(|cause| Outcome { obstacle: Some(cause), ..Outcome::default() })
    };
    let outcomes: Vec<_> =
        pool.install(|| subjects.par_iter().with_max_len(1).map(compare).collect());
    drop(progress);
    let shards = args.selection.shard_and_count();
    let mut report =
        comparer.report(shards.map(|(shard, count)| Shards { present: vec![shard], count }));
    subjects
        .iter()
        .zip(outcomes)
        .for_each(|(subject, outcome)| report.add(&name_of(subject), outcome));
    report.finish();

    let inputs: Vec<_> = subjects.iter().map(|(file, _)| file.path.clone()).collect();
    if let Some((path, checkout)) = args.patch.as_ref().zip(checkout) {
        let is_accepted = |change: &Change| {
            accepted.as_ref().map_or(!change.is_alarming(), |ids| ids.contains(&change.id))
        };
        let tests: BTreeSet<_> =
            report.changes.iter().filter(|it| is_accepted(it)).map(|it| &it.test).collect();
        let update = |subject: &Subject| {
            let path = checkout.path_of(&subject.0.path, &name_of(subject));
            let update = |input: &Input| comparer.update(input, &checkout, &path, is_accepted);
            (name_of(subject), with_input(args, subject, update))
        };
        let chosen = subjects.par_iter().filter(|subject| tests.contains(&name_of(subject)));
        let mut patch = Patch::default();
        for (test, update) in pool.install(|| chosen.map(update).collect::<Vec<_>>()) {
            patch.add(&test, update);
        }
        write(path, &inputs, &patch.text)?;
        eprintln!("{} updates {}", path.display(), count(patch.updated.len(), "test"));
        list(&patch.left_out, "not in the patch")?;
    }
    Ok((report, inputs))
}

fn write(path: &Path, inputs: &[PathBuf], contents: &str) -> Result<()> {
    inputs.iter().try_for_each(|input| output::ensure_is_not(path, input))?;
    std::fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn find(args: &Args, engine: &LlvmEngine, llvm: &str) -> Result<Vec<Subject>> {
    if !args.source.is_given() {
        ensure!(!args.paths.is_empty(), "name tests or files, or a build folder with `-p`");
        let tests = args.selection.find(&args.paths, &engine.features(Some(llvm))?)?;
        return Ok(tests.into_iter().map(|test| (test.clone(), test.origin())).collect());
    }
    ensure!(args.command.is_none(), "`--command` is for IR and MIR, and not for source code");
    let mut origins: std::collections::BTreeMap<_, _> =
        args.source.origins(&args.paths)?.into_iter().collect();
    let files = args.selection.choose(origins.keys().map(TestFile::new).collect())?;
    Ok(files
        .into_iter()
        .filter_map(|file| Some((file.clone(), origins.remove(&file.path)?)))
        .collect())
}

fn name_of((file, _): &Subject) -> String {
    file.path.display().to_string()
}

fn with_input<T>(
    args: &Args,
    subject: &Subject,
    work: impl FnOnce(&Input) -> Result<T, String>,
) -> Result<T, String> {
    let ((file, origin), name) = (subject, name_of(subject));
    let bytes = file.read().map_err(|error| format!("it cannot be read: {error}"))?;
    work(&Input {
        name: &name,
        bytes: &bytes,
        origin,
        siblings: &file.siblings(),
        command: args.command.as_deref(),
    })
}

fn read_accepted(path: &Path) -> Result<BTreeSet<String>> {
    let text = input::Input::read(path)?.text;
    let ids = text
        .lines()
        .zip(1..)
        .filter_map(|(line, number)| Some((line.split_whitespace().next()?, number)));
    let checked = ids.map(|(id, number): (&str, u32)| {
        let is_id = id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        ensure!(is_id, "{}:{number}: a line has to start with the id of a change", path.display());
        Ok(id.to_ascii_lowercase())
    });
    checked.collect()
}

fn merge(paths: &[PathBuf]) -> Result<Report> {
    let read = |path: &PathBuf| -> Result<Report> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).with_context(|| {
            format!("{} is no output of `passlens compare --json`", path.display())
        })
    };
    let Some((first, others)) = paths.split_first() else { bail!("name the reports to merge") };
    let mut report = read(first)?;
    for path in others {
        let merged = report.merge(read(path)?).map_err(Error::msg);
        merged.with_context(|| format!("cannot merge {}", path.display()))?;
    }
    report.finish();
    Ok(report)
}

fn print(out: &mut impl Write, report: &Report, with_diffs: bool) -> io::Result<()> {
    for kind in &report.kinds {
        let (changes, files) = (count(kind.changes.len(), "change"), count(kind.tests, "file"));
        let pass = kind.pass.as_deref().unwrap_or("no pass");
        writeln!(out, "{pass}: {} ({changes} in {files})", kind.title)?;
        let listed = if with_diffs { kind.changes.len() } else { MOST_LISTED };
        for change in kind.changes.iter().take(listed).map(|&index| &report.changes[index]) {
            write!(out, "  {}: {}", change.concern.name(), change.test)?;
            change.readable_name.iter().try_for_each(|name| write!(out, ": {name}"))?;
            writeln!(out, ": {}", change.brief())?;
            let diff = change.diff.lines().filter(|_| with_diffs);
            diff.into_iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        if let left @ 1.. = kind.changes.len().saturating_sub(listed) {
            writeln!(out, "  and {left} more, which --diffs lists")?;
        }
    }
    writeln!(out, "Compared {}: {}", report.subject(), report.summary())
}

fn list(tests: &[Skipped], what: &str) -> io::Result<()> {
    let mut out = io::stderr().lock();
    for Skipped { test, cause } in tests.iter().take(MOST_LISTED) {
        writeln!(out, "{test}: {what}: {cause}")?;
    }
    match tests.len().saturating_sub(MOST_LISTED) {
        0 => Ok(()),
        left => writeln!(out, "and {left} more {what}"),
    }
}

#[cfg(feature = "server")]
fn review_page(report: &Report) -> Result<String> {
    let (subject, summary) = (report.subject(), report.summary());
    let json = serde_json::json!({ "report": report, "subject": subject, "summary": summary });
    Ok(passlens_assets::review_page(&json.to_string()))
}

#[cfg(not(feature = "server"))]
fn review_page(_: &Report) -> Result<String> {
    bail!("this passlens was built without the page")
}
