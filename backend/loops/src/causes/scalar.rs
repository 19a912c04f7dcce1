//! Why a loop is scalar.

use super::{Case, Examiner, Finding, Remedy, VECTORISER, rules};
use crate::compile;
use crate::copies::Copy;

impl Examiner<'_> {
    fn switched_off(&self, copy: &Copy) -> Option<Finding> {
        let flags = &self.compilation.flags;
        let remarks: Vec<_> = self
            .remarks
            .at(&copy.function, &copy.site.start.place)
            .filter(|it| it.pass == VECTORISER)
            .collect();
        let finding = |what: &str| {
            Finding::new(
                &rules::SWITCHED_OFF,
                format!("{what} keeps the vectoriser from this loop."),
            )
        };
        if self.source.get(&copy.site.start).is_some_and(|it| it.is_kept_scalar) {
            return Some(finding("A pragma").missed(false));
        }
        let last = flags
            .iter()
            .rfind(|it| it.starts_with("-f") && it.ends_with("vectorize") && !it.contains("slp"));
        match (compile::level(flags.iter()), last) {
            ("0", _) => Some(finding("`-O0`, which is clang's default,").with([Remedy::OPTIMISE])),
            _ if copy.processor.0.contains(" optnone") => {
                Some(finding("The attribute `optnone`").missed(false))
            }
            _ if remarks.iter().any(|it| it.name != "MissedDetails") => None,
            (_, Some(flag)) if flag.starts_with("-fno-") => {
                Some(finding(&format!("`{flag}`")).with([Remedy::Force]))
            }
            (level @ ("" | "1" | "g" | "z"), None) => {
                Some(finding(&format!("`-O{level}`")).with([Remedy::Force, Remedy::OPTIMISE]))
            }
            _ => None,
        }
    }

    pub(super) fn why_scalar(&self, copy: &Copy, case: Option<&Case>) -> Vec<Finding> {
        if let Some(finding) = self.outer(copy).or_else(|| self.switched_off(copy)) {
            return vec![finding];
        }
        let found = case.map(Case::obstacles).unwrap_or_default();
        if !found.is_empty() {
            return found;
        }
        let mut remarks = self.remarks.at(&copy.function, &copy.site.start.place);
        let said = remarks
            .find(|it| it.pass == VECTORISER && !it.is_success && it.name != "MissedDetails");
        let reason = match said {
            Some(remark) => {
                let words = remark
                    .message
                    .trim_start_matches("loop not vectorized: ")
                    .lines()
                    .next()
                    .unwrap_or_default();
                format!(
                    "No particular cause was found. LLVM says: {}.",
                    words.trim_end_matches('.')
                )
            }
            None => "No particular cause was found, and LLVM gives none.".into(),
        };
        let is_declined = said.is_some_and(|it| it.name == "VectorizationNotBeneficial");
        vec![Finding::unknown(reason).missed(true).with(is_declined.then_some(Remedy::Force))]
    }
}
