//! What only LLVM and the built-in passes together can tell: timelines, lineage, confirmed reasons.

use anyhow::{Context, Result};
use passlens_base::trace::Replay;
use passlens_engine::Exploration;
use passlens_view::{Place, Side, lineage, timelines};

use super::{engine, explore, opens};
use crate::conformance::{Acceptance, Case, Figure, Setting, TestFile};
use crate::oracle::Missing;

/// Each function, and a word of the explanation of its loop.
const LOOPS: [(&str, &str); 4] = [
    ("sum", "is tail-predicated"),
    ("biased_sum", "MVE_VADD"),
    ("swap_pairs", "MVE_VREV64"),
    ("pair_products", "the vectoriser"),
];

/// Tests in an old spelling, and the pass that has to be confirmed on each.
const OLD_TESTS: [(Acceptance, &str); 3] = [
    (Acceptance::LANAI, "peephole-opt"),
    (Acceptance::MVE, "arm-low-overhead-loops"),
    (Acceptance::NEON, "postrapseudos"),
];

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let engine = engine()?;
    if !engine.versions()[0].has_clang {
        return Err(Missing("no clang of the oracle's version".into()).into());
    }
    let open = |name| explore(&engine, &TestFile::own(name)?);
    let why_not = open("testdata/cases/mve-why-not.c")?;
    let loops =
        LOOPS.map(|(function, word)| Case::new(function, explains(&why_not, function, word)));
    let history =
        vorr_history(&open("testdata/cases/neon-tuple-copy.c")?).map_err(|error| error.to_string());
    let mut old = Vec::new();
    for (kind, pass) in OLD_TESTS {
        for test in setting.acceptance(kind)? {
            let test = TestFile { text: passlens_engine::upgrade(&test.text).text, ..test };
            old.push(Case::new(&test.name, confirms(&explore(&engine, &test)?, pass)));
        }
    }
    Ok(vec![
        Figure::new("loops of mve-why-not.c that are explained", loops.into()),
        Figure::new(
            "a final vorr leads back to REG_SEQUENCE and to C",
            vec![Case::new("swap_rb", history)],
        ),
        Figure::new("old tests that, once upgraded, are run and confirmed", old),
    ])
}

fn explains(Exploration { trace, .. }: &Exploration, name: &str, word: &str) -> Result<(), String> {
    let function =
        trace.functions.iter().find(|function| function.name == name).ok_or("missing")?;
    match &timelines(trace, function)[..] {
        [timeline] if timeline.summary.contains(word) => Ok(()),
        others => Err(format!("{:?}", others.iter().map(|it| &it.summary).collect::<Vec<_>>())),
    }
}

fn vorr_history(Exploration { trace, .. }: &Exploration) -> Result<()> {
    let function = trace.functions.first().context("no function")?;
    let assembly = &trace.snapshots[function.steps.last().context("no step")?.after].text;
    let line = assembly.lines().position(|line| line.contains("vorr")).context("no vorr")? as u32;
    let place = Place { step: function.steps.len() as u32 - 1, side: Side::After, line };
    let history = lineage(&trace.snapshots, function, place);
    let quotes =
        history.events.iter().rev().flat_map(|event| event.after.iter().chain(&event.before));
    let mut texts = quotes.map(|quote| &quote.text);
    for opcode in ["VORRq", "COPY", "REG_SEQUENCE"] {
        texts
            .find(|text| text.contains(opcode))
            .with_context(|| format!("no {opcode}\n{history:#?}"))?;
    }
    history.source.context("no source line").map(drop)
}

fn confirms(exploration: &Exploration, pass: &str) -> Result<(), String> {
    opens(exploration)?;
    let steps = exploration.trace.functions.iter().flat_map(|function| &function.steps);
    let replays: Vec<_> =
        steps.filter(|step| step.pass.is(pass)).map(|step| &step.replay).collect();
    let all_confirmed = replays.iter().all(|replay| **replay == Some(Replay::Confirmed));
    if all_confirmed && !replays.is_empty() {
        Ok(())
    } else {
        Err(format!("replays of {pass}: {replays:?}"))
    }
}
