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
        Figure::of_pass(&format!("{pass} on tests"), tests, 1),
        Figure::of_pass(&format!("{pass} on generated IR"), from_ir, 10),
        Figure::of_pass(&format!("{pass} on generated MIR"), as_mir, 100),
    ];
    Ok(figures.into_iter().flatten().collect())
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
    let mut portable = setting.llvm_tests("CodeGen/ARM", "ll")?;
    portable.retain(|test| test.is_current() && !test.text.contains("@llvm.arm."));
    Ok([lanai_tests(setting)?, setting.sample(portable, 50)].concat())
}

pub fn lanai_tests(setting: &Setting) -> Result<Vec<TestFile>> {
    Ok(setting.ir("CodeGen/Lanai")?.into_iter().filter(TestFile::is_current).collect())
}
