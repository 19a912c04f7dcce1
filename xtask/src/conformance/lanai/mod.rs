//! Lanai's passes, against llc.

mod acceptance;
mod languages;

use anyhow::Result;

use super::generated::{self, Language};
use super::machine_pass::{compare, input_of};
use super::{Case, Figure, Setting, Suite, TestFile, judge_each};

pub const SUITES: &[Suite] = &[
    Suite { name: "lanai-acceptance", run: acceptance::run },
    Suite {
        name: "lanai-peephole",
        run: |setting| figures(setting, "peephole-opt", &languages::SSA),
    },
    Suite {
        name: "lanai-combiner",
        run: |setting| figures(setting, "lanai-mem-alu-combiner", &languages::ALLOCATED),
    },
];

const REQUIRED_PERCENT: f64 = 99.5;

fn flags() -> Vec<String> {
    vec!["-mtriple=lanai".into()]
}

fn figures(setting: &Setting, pass: &str, language: &Language) -> Result<Vec<Figure>> {
    let compiled = |test: &TestFile| compare_compiled(test, pass);
    let tests = judge_each(&tests(setting)?, compiled)?;
    let from_ir = generated::judge(setting, &generated::IR, 1000, compiled)?;
    let as_mir = generated::judge(setting, language, 500, |file| {
        compare(&file.name, pass, &flags(), &file.text)
    })?;
    let figures = [
        Figure::new(format!("{pass} on LLVM's tests"), tests).of_at_least(100),
        Figure::new(format!("{pass} on generated IR"), from_ir).of_at_least(1000),
        Figure::new(format!("{pass} on generated MIR"), as_mir).of_at_least(500),
    ];
    Ok(figures.map(|figure| figure.at_least_percent(REQUIRED_PERCENT)).into())
}

fn compare_compiled(test: &TestFile, pass: &str) -> Result<Vec<Case>> {
    let Some(mir) = input_of(pass, &flags(), &test.text)? else { return Ok(vec![]) };
    compare(&test.name, pass, &flags(), &without_fall_through(&mir))
}

/// llc rejects its own output where a `BRCC`, which it declares a barrier, falls through. So each
/// of those gets a jump to the next block, which neither pass looks at.
pub fn without_fall_through(mir: &str) -> String {
    let mut text = String::new();
    let mut follows_brcc = false;
    for line in mir.lines() {
        if let Some(label) = line.strip_prefix("  bb.").filter(|_| follows_brcc) {
            let number: String = label.chars().take_while(char::is_ascii_digit).collect();
            text += &format!("    BT %bb.{number}\n");
        }
        if !line.trim().is_empty() {
            follows_brcc = line.starts_with("    BRCC ");
        }
        text.extend([line, "\n"]);
    }
    text
}

/// Lanai has few tests of its own, but most of ARM's compile for it too.
fn tests(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut portable = setting.tests("CodeGen/ARM", "ll")?;
    portable.retain(|test| test.is_current() && !test.text.contains("@llvm.arm."));
    Ok([own_tests(setting)?, setting.sample(portable, 50)].concat())
}

pub fn own_tests(setting: &Setting) -> Result<Vec<TestFile>> {
    Ok(setting.tests("CodeGen/Lanai", "ll")?.into_iter().filter(TestFile::is_current).collect())
}
