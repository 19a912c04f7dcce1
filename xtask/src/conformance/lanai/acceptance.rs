//! Lanai's MIR tests in every dialect, and the fold that LLVM gets wrong.

use anyhow::Result;

use crate::conformance::machine_pass::{compare, llc_commands, run_lines};
use crate::conformance::{Acceptance, Case, Figure, Setting, TestFile};
use crate::oracle;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.tests("CodeGen/Lanai", "mir")?;
    tests.extend(setting.acceptance(Acceptance::LANAI)?.into_iter().filter(|it| !it.is_own()));
    let under_llvm = tests.iter().map(under_llvms_filecheck).collect::<Result<_>>()?;
    let swapped = TestFile::own("testdata/cases/lanai-swapped-sub.mir")?;
    let as_llvm = compare(&swapped.name, "peephole-opt", &super::flags(), &swapped.text)?;
    Ok(vec![
        Figure::new("MIR tests pass our FileCheck", tests.iter().map(run_lines).collect())
            .of_at_least(2),
        Figure::new("MIR tests pass LLVM's FileCheck", under_llvm).of_at_least(2),
        Figure::new("a swapped subtraction folds as in llc", as_llvm),
    ])
}

fn under_llvms_filecheck(test: &TestFile) -> Result<Case> {
    let Some(llc) = llc_commands(test).pop() else {
        return Ok(Case::new(&test.name, Err("it has no llc command".into())));
    };
    let output = passlens_engine::run_tool(&llc, &test.text, false).output;
    let answer =
        oracle::tool("FileCheck")?.run_uncached(&[test.path.to_string_lossy()], &output)?;
    Ok(Case::new(&test.name, if answer.code == Some(0) { Ok(()) } else { Err(answer.stderr) }))
}
