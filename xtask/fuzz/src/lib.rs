//! What libFuzzer runs. `PASSLENS_FUZZ` names the target, and `PASSLENS_FUZZ_CORPUS` a folder
//! that gets its seeds.

mod bodies;
mod seeds;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

struct Target {
    name: &'static str,
    seeds: fn() -> Vec<String>,
    run: fn(&str),
}

const fn target(name: &'static str, seeds: fn() -> Vec<String>, run: fn(&str)) -> Target {
    Target { name, seeds, run }
}

/// `scripts/measure.sh` lists their names too.
static TARGETS: [Target; 13] = [
    target("mir", || seeds::code(".mir"), bodies::source),
    target("ir", || seeds::code(".ll"), bodies::source),
    target("runs", seeds::runnable, bodies::runs),
    target("logs", seeds::logs, bodies::log),
    target("traces", seeds::traces, bodies::log),
    target("run-lines", seeds::run_lines, bodies::run_lines),
    target("lit-config", || seeds::files("lit.local.cfg"), bodies::lit_config),
    target("patterns", || seeds::files(".mir"), bodies::patterns),
    target("links", seeds::links, bodies::link),
    target("names", seeds::names, bodies::names),
    target("compile-commands", seeds::compile_commands, bodies::compile_commands),
    target("reports", seeds::reports, bodies::report),
    target("c", || seeds::files(".c"), bodies::source),
];

static CHOSEN: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("PASSLENS_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|it| it.name == name).expect("PASSLENS_FUZZ names a target")
});

fn start() {
    passlens_targets::install();
    let Some(folder) = env::var_os("PASSLENS_FUZZ_CORPUS") else { return };
    for (index, seed) in (CHOSEN.seeds)().iter().enumerate() {
        let file = Path::new(&folder).join(format!("seed-{index}"));
        fs::write(file, seed).expect("the corpus is a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| {
    (CHOSEN.run)(&String::from_utf8_lossy(bytes));
});

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    /// A seed with a stretch of it cut out or doubled.
    #[test]
    fn no_body_panics_on_a_few_spliced_seeds() {
        passlens_targets::install();
        for Target { name, seeds, run } in &TARGETS {
            let (seeds, mut rng) = (seeds(), fastrand::Rng::with_seed(1));
            assert!(!seeds.is_empty(), "{name} has no seeds");
            for _ in 0..12 {
                let seed = rng.choice(&seeds).unwrap();
                let from = rng.usize(..=seed.len());
                let to = (from + rng.usize(..80)).saturating_sub(40);
                let [from, to] = [from, to].map(|it| seed.floor_char_boundary(it));
                let input = [&seed[..from], &seed[to..]].concat();
                assert!(catch_unwind(|| run(&input)).is_ok(), "{name}:\n{input}");
            }
        }
    }
}
