//! What a loop costs, by `llvm-mca`.

use passlens_llvm::Job;

use crate::Cost;
use crate::copies::Copy;
use crate::read::locations::number_after;
use crate::units::{Processor, Unit};

const ROUNDS: u32 = 50;
/// `llvm-mca` leaves out what it cannot time, such as `letp`. On every unit those take four bytes.
const UNTIMED_BYTES: u32 = 4;

pub struct Meter<'a> {
    pub job: &'a Job<'a>,
    pub unit: &'a dyn Unit,
    pub triple: &'a str,
}

#[derive(Clone, Copy, Default)]
struct Timing {
    cycles: f64,
    bytes: u32,
    /// Whether most of the instructions could be timed.
    is_known: bool,
}

impl Meter<'_> {
    /// The cost of each loop, which is all its pieces together. They are timed in one run, for the
    /// processor of the first. One that cannot be timed has no cycles.
    pub fn costs(&self, loops: &[Vec<&Copy>]) -> Result<Vec<Cost>, String> {
        let Some(first) = loops.iter().flatten().next() else { return Ok(vec![]) };
        let regions = loops.iter().flatten().flat_map(|copy| {
            [(&copy.code.mode, &copy.code.main), (&copy.code.mode, &copy.code.remainders)]
        });
        let regions: Vec<_> = regions.collect();
        let own = first.processor.attribute("target-cpu").unwrap_or("generic");
        let stand_in = self.unit.stand_in(&first.processor);
        let run = |cpu: &str| {
            Ok::<_, String>((self.time(&regions, &first.processor, cpu)?, cpu.to_owned()))
        };
        let is_known =
            |(timings, _): &(Vec<Timing>, _)| timings.iter().step_by(2).all(|it| it.is_known);
        let (timings, model) = match run(own) {
            Ok(timed) if is_known(&timed) || own == stand_in => timed,
            _ => run(stand_in)?,
        };
        let mut timings = timings.chunks(2);
        let cost = |pieces: &Vec<&Copy>| {
            let mut cost = Cost {
                instructions: 0,
                elements: 0,
                cycles_per_element: 0.0,
                model: model.clone(),
                bytes: 0,
            };
            let mut is_timed = true;
            for (copy, timing) in pieces.iter().zip(&mut timings) {
                is_timed &= timing[0].is_known;
                let own = |whole: f64| whole * copy.code.share;
                cost.instructions += own(copy.code.main.len() as f64).round() as u32;
                cost.elements = cost.elements.max(copy.elements);
                cost.cycles_per_element += own(timing[0].cycles) / f64::from(copy.elements.max(1));
                cost.bytes += own(timing[0].bytes.into()).round() as u32 + timing[1].bytes;
            }
            cost.cycles_per_element =
                if is_timed { (cost.cycles_per_element * 1000.0).round() / 1000.0 } else { 0.0 };
            cost
        };
        Ok(loops.iter().map(cost).collect())
    }

    fn time(
        &self,
        regions: &[(&Option<String>, &Vec<String>)],
        processor: &Processor,
        cpu: &str,
    ) -> Result<Vec<Timing>, String> {
        let mut input = format!("{}\n", self.unit.directive(regions[0].1));
        for (number, (mode, code)) in regions.iter().enumerate().filter(|it| !it.1.1.is_empty()) {
            let lines: Vec<&str> = mode.iter().chain(*code).map(String::as_str).collect();
            input += &format!("# LLVM-MCA-BEGIN r{number}\n{}\n# LLVM-MCA-END\n", lines.join("\n"));
        }
        let features = processor.attribute("target-features").unwrap_or_default().split(',');
        let args = [
            format!("-mtriple={}", self.triple),
            format!("-mcpu={cpu}"),
            format!(
                "-mattr={}",
                features.filter(|it| it.starts_with('+')).collect::<Vec<_>>().join(",")
            ),
            format!("-iterations={ROUNDS}"),
            "-skip-unsupported-instructions=any".into(),
            "-resource-pressure=false".into(),
            "-show-encoding".into(),
        ];
        let finished = self.job.tool("llvm-mca", &args, input.as_bytes());
        if !finished.succeeded() {
            let said = String::from_utf8_lossy(&finished.output.stderr);
            let error =
                said.lines().find_map(|line| Some(line.split_once("error: ")?.1.to_owned()));
            return Err(finished.stopped.or(error).unwrap_or_else(|| "`llvm-mca` failed".into()));
        }
        let mut timings = vec![Timing::default(); regions.len()];
        for report in
            String::from_utf8_lossy(&finished.output.stdout).split("Code Region - r").skip(1)
        {
            let Some(number) =
                number_after(report, "").map(|it| it as usize).filter(|&it| it < regions.len())
            else {
                continue;
            };
            let (mode, code) = regions[number];
            timings[number] = read(report, usize::from(mode.is_some()), code.len());
        }
        Ok(timings)
    }
}

/// The first `skipped` instructions of the region are no part of the loop, which has `length`.
fn read(report: &str, skipped: usize, length: usize) -> Timing {
    let total =
        report.split_once("Total Cycles:").and_then(|it| number_after(it.1.trim_start(), ""));
    let mut table = report.lines().skip_while(|line| !line.starts_with("[1]  "));
    let column = table.next().and_then(|heading| heading.find("Encodings:")).unwrap_or(0);
    let size = |row: &str| row.get(..column)?.split_whitespace().last()?.parse::<u32>().ok();
    let sizes: Vec<u32> = table.map_while(size).skip(skipped).collect();
    let untimed = length.saturating_sub(sizes.len()) as u32;
    // An instruction that was left out counts one cycle, but the closing branch none.
    Timing {
        cycles: f64::from(total.unwrap_or(0)) / f64::from(ROUNDS)
            + f64::from(untimed.saturating_sub(1)),
        bytes: sizes.iter().sum::<u32>() + untimed * UNTIMED_BYTES,
        is_known: total.is_some() && untimed as usize <= length / 2,
    }
}
