//! The tests below a folder, with their totals by folder, target and pass.

use std::collections::{BTreeMap, BTreeSet};

use passlens_engine::Description;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Library, StatusKind, TestInfo, Totals};
use crate::http::empty_as_none;

const TESTS_PER_PAGE: usize = 100;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Filter {
    /// Only tests below this folder.
    pub folder: String,
    /// Only tests for this architecture, such as `ARM`.
    pub target: String,
    /// Only tests whose RUN lines name this pass.
    pub pass: String,
    #[serde(deserialize_with = "empty_as_none")]
    pub status: Option<StatusKind>,
    /// From 1.
    pub page: Option<usize>,
}

impl Filter {
    pub fn admits(&self, description: &Description) -> bool {
        self.admits_target(description) && self.admits_pass(description)
    }

    fn admits_target(&self, description: &Description) -> bool {
        let target = description.target.as_deref().unwrap_or_default();
        self.target.is_empty() || target.eq_ignore_ascii_case(&self.target)
    }

    fn admits_pass(&self, description: &Description) -> bool {
        self.pass.is_empty() || passes(description).any(|pass| pass == self.pass)
    }
}

/// Without their parameters: `instcombine<no-verify-fixpoint>` is `instcombine`.
fn passes(description: &Description) -> impl Iterator<Item = &str> {
    description.passes.iter().map(|pass| pass.split('<').next().unwrap_or(pass))
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Group {
    pub name: String,
    pub totals: Totals,
}

/// Each kind of total heeds every filter but its own, so that it shows what else can be chosen.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Browse {
    pub totals: Totals,
    pub folders: Vec<Group>,
    pub targets: Vec<Group>,
    pub passes: Vec<Group>,
    /// One page of the tests that pass every filter.
    pub tests: Vec<TestInfo>,
    pub page: usize,
    pub pages: usize,
}

#[derive(Default)]
struct Groups<'a>(BTreeMap<&'a str, Totals>);

impl<'a> Groups<'a> {
    fn count(&mut self, names: impl IntoIterator<Item = &'a str>, status: StatusKind) {
        for name in names {
            self.0.entry(name).or_default().add(status, 1);
        }
    }

    fn finish(self) -> Vec<Group> {
        self.0.into_iter().map(|(name, totals)| Group { name: name.to_owned(), totals }).collect()
    }
}

impl Library {
    /// `None` if there is no such folder.
    pub fn browse(&self, filter: &Filter) -> Option<Browse> {
        let folder = filter.folder.trim_matches('/');
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let listings: Vec<_> = self.corpora().iter().map(|corpus| corpus.tests()).collect();
        let tests = listings.iter().flat_map(|listing| listing.iter());

        let mut exists = folder.is_empty() || self.corpora().iter().any(|c| c.name == folder);
        let [mut folders, mut targets, mut by_pass] = <[Groups; 3]>::default();
        let (mut totals, mut chosen) = (Totals::default(), Vec::new());
        let undescribed = Description::default();
        for test in tests {
            let Some(below) = test.path.strip_prefix(&prefix) else { continue };
            exists = true;
            let description = test.description().unwrap_or(&undescribed);
            let status = test.status().kind;
            let has_status = filter.status.is_none_or(|wanted| wanted == status);
            if has_status && filter.admits_pass(description) {
                targets.count(description.target.as_deref(), status);
            }
            if has_status && filter.admits_target(description) {
                by_pass.count(passes(description).collect::<BTreeSet<_>>(), status);
            }
            if filter.admits(description) {
                totals.add(status, 1);
                if has_status {
                    folders.count(below.split_once('/').map(|(name, _)| name), status);
                    chosen.push(test);
                }
            }
        }

        let pages = chosen.len().div_ceil(TESTS_PER_PAGE).max(1);
        let page = filter.page.unwrap_or(1).clamp(1, pages);
        let shown = chosen.iter().skip((page - 1) * TESTS_PER_PAGE).take(TESTS_PER_PAGE);
        exists.then(|| Browse {
            totals,
            folders: folders.finish(),
            targets: targets.finish(),
            passes: by_pass.finish(),
            tests: shown.map(|test| test.info()).collect(),
            page,
            pages,
        })
    }
}
