//! Says when soft float has turned a processor's vectors off, which clang does without a word.

use passlens_engine::Notice;

use super::Flag;
use crate::job::Job;

/// The starts of the triples whose float ABI can do so, and those of others that start alike.
const TRIPLES: ([&str; 2], &str) = (["arm", "thumb"], "arm64");

/// The macro that clang defines for a vector unit, and the unit's name.
const UNITS: [(&str, &str); 2] = [("__ARM_FEATURE_MVE ", "MVE"), ("__ARM_NEON ", "NEON")];

pub fn notice(job: &Job, triple: &str, flags: &[Flag]) -> Option<Notice> {
    let chosen = flags.iter().rfind(|it| it.is_among("-mfloat-abi=* -msoft-float -mhard-float"));
    let may_be_soft = match chosen {
        Some(flag) => flag.is_among("-mfloat-abi=soft -msoft-float"),
        None => !triple.ends_with("hf"),
    };
    let (starts, unlike) = TRIPLES;
    if !may_be_soft || triple.starts_with(unlike) || !starts.iter().any(|it| triple.starts_with(it))
    {
        return None;
    }
    let of_machine =
        || flags.iter().filter(|it| it.is_among("--target= -m*") && it.name != "-mllvm");
    let with_registers = job.ask_clang(of_machine(), &["-mfloat-abi=softfp", "-dM", "-E", "-xc"]);
    let (defined, unit) = UNITS.iter().find(|(defined, _)| with_registers.contains(defined))?;
    let as_given = job.ask_clang(of_machine(), &["-dM", "-E", "-xc"]);
    if !as_given.contains("#define ") || as_given.contains(defined) {
        return None;
    }
    let cause = chosen.map_or(format!("the default for `{triple}`"), |flag| format!("`{flag}`"));
    let message = format!(
        "This processor has {unit}, but soft float ({cause}) turns it off, so nothing is \
         vectorised. `-mfloat-abi=hard` turns it on, and so does `-mfloat-abi=softfp`, which \
         keeps the calling convention."
    );
    Some(Notice::new("soft-float", message))
}
