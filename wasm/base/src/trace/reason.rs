use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::InstId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Applied,
    Declined,
    Warning,
}

/// One decision of a pass, emitted by the code that took it.
///
/// Sentences are plain text in which `backticks` mark code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reason {
    /// A stable id, such as `lanai.compare.flags-live-out`.
    pub rule: String,
    pub outcome: Outcome,
    pub message: String,
    /// Instructions of the snapshot before or after; the first is the one to look at.
    pub about: Vec<InstId>,
    /// What would have to change for the pass to decide otherwise.
    pub remedy: Option<String>,
    pub verdict: Option<Verdict>,
    /// The rules that the decision rests on, where there are several.
    pub checklist: Vec<RuleCheck>,
}

/// What became of a whole loop, for the graph to mark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// The loop's header, by its short label: `bb.2`.
    pub block: String,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RuleStatus {
    Passed,
    Failed,
    /// The rule has no meaning until another one passes.
    NotChecked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RuleCheck {
    pub rule: String,
    pub status: RuleStatus,
    pub message: String,
    /// For a failed rule, the first is the instruction to blame.
    pub about: Vec<InstId>,
    pub remedy: Option<String>,
}

impl Reason {
    fn new(rule: &str, outcome: Outcome, message: String, remedy: Option<String>) -> Self {
        let rule = rule.to_owned();
        Self { rule, outcome, message, about: vec![], remedy, verdict: None, checklist: vec![] }
    }

    pub fn applied(rule: &str, message: impl Into<String>) -> Self {
        Self::new(rule, Outcome::Applied, message.into(), None)
    }

    pub fn declined(rule: &str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(rule, Outcome::Declined, message.into(), Some(remedy.into()))
    }

    pub fn warning(rule: &str, message: impl Into<String>) -> Self {
        Self::new(rule, Outcome::Warning, message.into(), None)
    }

    #[must_use]
    pub fn about(mut self, instructions: impl IntoIterator<Item = InstId>) -> Self {
        self.about.extend(instructions);
        self
    }
}
