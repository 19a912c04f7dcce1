//! passlens beside `llc`, `md5sum` and `dot`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use passlens_base::trace::{Language, Snapshot};
use passlens_view::Diff;
use wait_timeout::ChildExt;

use super::inputs::{self, LANAI, MVE};
use super::{Bench, ONE_SECOND, cost_of, median_milliseconds};
use crate::oracle;

const PATIENCE_WITH_DOT: Duration = Duration::from_secs(60);

pub fn run(bench: &mut Bench) -> Result<()> {
    let count = 5_000_000 / inputs::mve_functions(1).len() + 1;
    beside_llc(bench, "llc, 5 MB of MVE loops", MVE, &inputs::mve_functions(count), 4.0)?;
    beside_llc(bench, "llc, 5 MB of one Lanai function", LANAI, &inputs::lanai(5000, 8), 4.0)?;
    beside_md5sum(bench, "trace --list, a log of 110 MB")?;
    beside_dot(bench, "layout, 2,000 blocks", usize::MAX)?;
    beside_dot(bench, "layout, 2,000 blocks with 500 early exits", 4)
}

fn beside_llc(bench: &mut Bench, row: &str, flags: &str, text: &str, factor: f64) -> Result<()> {
    if !bench.wants(row) {
        return Ok(());
    }
    let line = format!("{flags} {} -o -", bench.write("test.mir", text)?);
    let (ours, theirs) = (
        bench.passlens(&format!("llc {line}"))?,
        cost_of(&oracle::tool("llc")?.path, &line, ONE_SECOND)?,
    );
    let ratio = theirs.milliseconds / ours.milliseconds;
    let figures = format!(
        "{:.1} ms and {:.0} MB; llc {:.1} ms and {:.0} MB; {ratio:.1} times faster (needs {factor})",
        ours.milliseconds, ours.megabytes, theirs.milliseconds, theirs.megabytes
    );
    bench.report(row, ratio >= factor && ours.megabytes < theirs.megabytes, figures);
    Ok(())
}

fn beside_md5sum(bench: &mut Bench, row: &str) -> Result<()> {
    if !bench.wants(row) {
        return Ok(());
    }
    let count = 110_000_000 / inputs::log_of_functions(1)?.len();
    let log = bench.write("large.log", &inputs::log_of_functions(count)?)?;
    let (ours, theirs) = (
        bench.passlens(&format!("trace --list {log}"))?,
        cost_of(Path::new("md5sum"), &log, ONE_SECOND)?,
    );
    let ratio = ours.milliseconds / theirs.milliseconds;
    let figures = format!(
        "{:.0} ms and {:.0} MB (under 100); md5sum {:.0} ms; {ratio:.2} times as long (at most 2)",
        ours.milliseconds, ours.megabytes, theirs.milliseconds
    );
    bench.report(row, ratio <= 2.0 && ours.megabytes < 100.0, figures);
    Ok(())
}

/// From a function's text to the JSON that the page draws.
pub fn layout_milliseconds(text: String) -> Result<f64> {
    let snapshot = Snapshot { language: Language::Ir, text, instructions: vec![] };
    median_milliseconds(ONE_SECOND, || {
        let graph = Diff::new(&snapshot, &snapshot, Default::default())
            .graph(Default::default())
            .expect("the graph is below the limit");
        Ok(serde_json::to_vec(&graph).map(drop)?)
    })
}

fn beside_dot(bench: &mut Bench, row: &str, exit_every: usize) -> Result<()> {
    if !bench.wants(row) {
        return Ok(());
    }
    let [ir, dot] = inputs::drawings(&inputs::control_flow(2000, exit_every))?;
    let (ours, file, start) =
        (layout_milliseconds(ir)?, bench.write("graph.dot", &dot)?, Instant::now());
    let mut peer = Command::new("dot").args(["-Tsvg", &file]).stdout(Stdio::null()).spawn()?;
    let has_ended = peer.wait_timeout(PATIENCE_WITH_DOT)?.is_some();
    let theirs = start.elapsed().as_secs_f64() * 1000.0;
    peer.kill()?;
    peer.wait()?;
    let (ratio, over) = (theirs / ours, if has_ended { "" } else { "over " });
    let figures =
        format!("{ours:.1} ms; dot {over}{theirs:.0} ms; {over}{ratio:.0} times faster (needs 50)");
    bench.report(row, ratio >= 50.0, figures);
    Ok(())
}
