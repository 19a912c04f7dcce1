//! Tells a CHECK line that expects an older LLVM's result from one that is simply wrong.

use passlens_isa::Target;
use passlens_lit::TestResult;
use passlens_targets::toolkit;

use crate::Notice;

/// About the first failed line that a known change in LLVM explains. `source` is of `release`.
pub(crate) fn notice(test: &TestResult, source: &str, release: u8) -> Option<Notice> {
    let reports = test.runs.iter().flat_map(|run| &run.checks);
    let failed = reports.flat_map(|report| &report.directives).filter(|it| it.status.is_failure());
    let mut explained = failed.filter_map(|directive| {
        let change = Target::all()
            .find_map(|it| toolkit(it).changed_since(release, &directive.pattern, source))?;
        Some((directive.location?.line, change))
    });
    let (line, change) = explained.next()?;
    let message = format!(
        "Line {line} expects what an older LLVM did. {change} The passes here do what LLVM 22 does."
    );
    Some(Notice::new("older-llvm", message))
}
