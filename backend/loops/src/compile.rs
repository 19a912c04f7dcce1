//! Runs the user's command, with flags that only observe.
//!
//! There is no `-g` among them, as it changes how some processors' code is scheduled. Asking the
//! front end itself for remarks makes it keep debug locations in the IR without writing them out.

use std::path::PathBuf;

use passlens_llvm::{Compilation, Extra, Finished, Job, SCRATCH};

use crate::read::locations::Restore;
use crate::remarks::{self, Remarks};

/// Why a file has no survey.
#[derive(Clone, Debug)]
pub struct Failure {
    /// A clause.
    pub cause: String,
    /// What clang printed.
    pub messages: String,
    /// False if a limit ended the compile, so that it may succeed another time.
    pub is_certain: bool,
}

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), messages: String::new(), is_certain: true }
    }
}

/// What every compile leaves, that of a fix too.
pub struct Compiled {
    pub assembly: String,
    /// The module that the back end was given.
    pub optimised: String,
    pub remarks: Remarks,
}

/// The compile of the user's own text.
pub struct Original {
    pub compiled: Compiled,
    pub front_end: String,
    /// The module a few passes before the vectoriser. `-O0` has no such point.
    pub simplified: Option<String>,
    pub headers: Vec<PathBuf>,
}

/// A pass before or after which the whole module is printed: its flag, and its file's ending.
type Dump = (&'static str, &'static str);

const FRONT_END: Dump = ("-print-before=annotation2metadata", "Annotation2MetadataPass-before.ll");
const SIMPLIFIED: Dump = ("-print-before=recompute-globalsaa", "RecomputeGlobalsAAPass-before.ll");
const OPTIMISED: Dump =
    ("-print-after=rel-lookup-table-converter", "RelLookupTableConverterPass-after.ll");
const UNOPTIMISED: Dump = ("-print-after=always-inline", "AlwaysInlinerPass-after.ll");

const REMARKS: &str = "remarks.yaml";

/// What follows the last `-O`.
pub fn level<'f>(flags: impl DoubleEndedIterator<Item = &'f String>) -> &'f str {
    flags.rev().find_map(|flag| flag.strip_prefix("-O")).unwrap_or("0")
}

pub fn original(job: &Job, unit: &Compilation) -> Result<Original, Failure> {
    let dumps = match level(unit.flags.iter()) {
        "0" => &[UNOPTIMISED, UNOPTIMISED][..],
        _ => &[OPTIMISED, FRONT_END, SIMPLIFIED],
    };
    let flags = observing(dumps.iter().map(|dump| dump.0));
    let finished =
        checked(job.clang(unit, &Extra { flags: &flags, replaced: &[], lists_headers: true }))?;
    Ok(Original {
        compiled: compiled(&finished, dumps[0], &|place| place)?,
        front_end: dumped(&finished, dumps[1])?,
        simplified: dumps.get(2).map(|&dump| dumped(&finished, dump)).transpose()?,
        headers: finished.headers,
    })
}

pub fn changed(
    job: &Job,
    unit: &Compilation,
    added: &[String],
    replaced: &[(&str, &str)],
    restore: Restore,
) -> Result<Compiled, Failure> {
    let dump = if level(unit.flags.iter().chain(added)) == "0" { UNOPTIMISED } else { OPTIMISED };
    // One pragma that fails must not take the others of its compile along.
    let flags =
        [added.to_vec(), observing([dump.0]), vec!["-Wno-error=pass-failed".into()]].concat();
    let finished =
        checked(job.clang(unit, &Extra { flags: &flags, replaced, lists_headers: false }))?;
    compiled(&finished, dump, restore)
}

/// The MIR file, with the module in it, that a pass of the back end is given.
pub fn stopped_before(job: &Job, unit: &Compilation, pass: &str) -> Option<String> {
    let flags = observing([&*format!("-stop-before={pass}")]);
    let finished = checked(job.clang(unit, &Extra { flags: &flags, ..Extra::default() })).ok()?;
    Some(text(&finished.output.stdout))
}

/// Takes the simplified module through the passes that lie between it and the vectoriser. Printing
/// it at the vectoriser itself would print it once for each function.
pub fn for_vectoriser(job: &Job, simplified: &str) -> Option<String> {
    let passes = "-passes=function(float2int,lower-constant-intrinsics,\
                  loop(loop-rotate,loop-deletion),loop-distribute,loop-simplify,lcssa)";
    let args = ["-S", "-disable-verify", passes].map(String::from);
    let finished = checked(job.tool("opt", &args, simplified.as_bytes())).ok()?;
    Some(text(&finished.output.stdout))
}

fn observing<'a>(for_llvm: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let fixed =
        ["-S", "-o", "-", "-fverbose-asm", "-fno-discard-value-names", "-fdebug-compilation-dir=."];
    let mut flags = fixed.map(String::from).to_vec();
    let record = [
        "-opt-record-file",
        &format!("{SCRATCH}/{REMARKS}"),
        "-opt-record-passes",
        remarks::PASSES,
    ];
    flags.extend(record.into_iter().flat_map(|word| ["-Xclang".into(), word.to_owned()]));
    flags.extend(["-mllvm".into(), format!("-ir-dump-directory={SCRATCH}")]);
    flags.extend(for_llvm.into_iter().flat_map(|flag| ["-mllvm".into(), flag.to_owned()]));
    flags
}

fn checked(finished: Finished) -> Result<Finished, Failure> {
    if finished.succeeded() {
        return Ok(finished);
    }
    Err(Failure {
        is_certain: finished.stopped.is_none(),
        cause: finished.stopped.unwrap_or_else(|| "it does not compile".into()),
        messages: text(&finished.output.stderr),
    })
}

fn compiled(finished: &Finished, dump: Dump, restore: Restore) -> Result<Compiled, Failure> {
    Ok(Compiled {
        assembly: text(&finished.output.stdout),
        optimised: dumped(finished, dump)?,
        remarks: Remarks::new(&text(finished.files.read(REMARKS).unwrap_or_default()), restore),
    })
}

fn dumped(finished: &Finished, (flag, ending): Dump) -> Result<String, Failure> {
    let file = finished.files.iter().find(|(path, _)| path.ends_with(ending));
    file.map(|(_, bytes)| text(bytes))
        .ok_or_else(|| Failure::new(format!("this command prints no module for `{flag}`")))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
