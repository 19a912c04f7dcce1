//! Every loop of a source file: its verdict, its cause, and fixes that were tried.
//!
//! [`survey`] compiles the file once. `copies` reads each copy of each loop from what that left,
//! `causes` explains its verdict, and `fixes` compiles the remedies for those that were missed.

pub mod baseline;
mod cache;
mod causes;
mod compile;
mod copies;
mod fixes;
mod read;
mod remarks;
mod report;
mod rows;
mod source;
mod tally;
mod units;

use std::path::{Path, PathBuf};

use passlens_llvm::{Compilation, Job};

pub use cache::Cache;
pub use causes::UNKNOWN;
pub use causes::rules::ALL as RULES;
pub use compile::Failure;
pub use fixes::CUT_SHORT;
pub use report::{Cause, Cost, Dropped, Fix, Row, Survey, Verdict, Width};
pub use tally::Tally;

use causes::{Evidence, Examiner, Tails};
use copies::SourceLoops;
use fixes::{Patient, Trials};
use source::Sources;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub fixes: bool,
    /// Rows and patches name the files beneath this folder by their path from it.
    pub root: Option<&'a Path>,
    /// Whether each fix gets the job's time anew. Otherwise they all share it.
    pub is_patient: bool,
}

pub struct Surveyed {
    pub survey: Survey,
    /// The files that the compile read. `None` if a limit of time cut the survey short.
    pub depends_on: Option<Vec<PathBuf>>,
}

pub fn survey(
    job: &Job,
    compilation: &Compilation,
    options: &Options,
) -> Result<Surveyed, Failure> {
    let original = compile::original(job, compilation)?;
    let compiled = &original.compiled;
    let triple = passlens_engine::module_triple(&compiled.optimised).unwrap_or_default();
    let unit = units::of(triple).ok_or_else(|| {
        Failure::new(format!("loops have verdicts on {}, but not on `{triple}`", units::NAMES))
    })?;
    let (source, sources) = (SourceLoops::new(&original.front_end), Sources::new(compilation));
    let mut copies = copies::find(compiled, &source, unit, &|place| place);
    copies::add_traceless(&mut copies, &source);
    // A library's loop is of interest where it runs in a function of the user's.
    copies.retain(|copy| match copy.verdict {
        Verdict::Gone => sources.is_users(&copy.site.start),
        _ => copy.site.frames().any(|frame| sources.is_users(frame)),
    });

    let has_loops = copies.iter().any(|copy| copy.verdict != Verdict::Gone);
    let simplified = original.simplified.filter(|_| has_loops);
    let given = simplified.as_deref().and_then(|module| compile::for_vectoriser(job, module));
    let evidence = given.as_deref().map(|text| Evidence::new(text, &source, &sources, &copies));
    let examiner = Examiner {
        compilation,
        triple,
        unit,
        source: &source,
        remarks: &compiled.remarks,
        evidence: evidence.as_ref(),
        tails: Tails::new(job, compilation),
    };
    let diagnoses: Vec<_> = copies.iter().map(|copy| examiner.diagnose(copy)).collect();
    let mut patients: Vec<_> =
        copies.iter().zip(&diagnoses).map(|it| Patient::new(it.0, it.1)).collect();

    let name_of = |spelled: &str| {
        let path = compilation.path_of(spelled);
        options
            .root
            .and_then(|root| path.strip_prefix(root).ok())
            .unwrap_or(&path)
            .display()
            .to_string()
    };
    let (source, sources, copies) = (&source, &sources, &copies[..]);
    let trials = Trials {
        job,
        compilation,
        unit,
        triple,
        original: compiled,
        source,
        sources,
        copies,
        name_of: &name_of,
        is_patient: options.is_patient,
    };
    let cut_short = options.fixes.then(|| trials.run(&mut patients)).flatten();
    let is_final =
        given.is_some() == simplified.is_some() && cut_short.as_ref().is_none_or(|it| it.1);
    let notices = compilation.notices.iter().cloned().chain(cut_short.map(|it| it.0)).collect();
    let survey = Survey {
        file: name_of(&compilation.file),
        loops: rows::of(patients, source, sources, &name_of),
        notices,
    };
    Ok(Surveyed { survey, depends_on: is_final.then_some(original.headers) })
}
