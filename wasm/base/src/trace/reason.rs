use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::{InstId, Rule};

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

impl RuleCheck {
    pub fn new(rule: &Rule, status: RuleStatus, message: impl Into<String>) -> Self {
        Self {
            rule: rule.id.to_owned(),
            status,
            message: message.into(),
            about: vec![],
            remedy: None,
        }
    }
}

impl Reason {
    fn new(rule: String, outcome: Outcome, message: String) -> Self {
        Self {
            rule,
            outcome,
            message,
            about: vec![],
            remedy: None,
            verdict: None,
            checklist: vec![],
        }
    }

    pub fn applied(rule: &Rule, message: impl Into<String>) -> Self {
        Self::new(rule.id.to_owned(), Outcome::Applied, message.into())
    }

    /// Has the rule's remedy, unless [`Self::with_remedy`] gives a more particular one.
    pub fn declined(rule: &Rule, message: impl Into<String>) -> Self {
        let remedy = rule.remedy.map(str::to_owned);
        Self { remedy, ..Self::new(rule.id.to_owned(), Outcome::Declined, message.into()) }
    }

    pub fn warning(rule: &Rule, message: impl Into<String>) -> Self {
        Self::new(rule.id.to_owned(), Outcome::Warning, message.into())
    }

    /// For a family of rules that another program names: `name` replaces the `NAME` in its id.
    pub fn of_family(family: &Rule, name: &str, outcome: Outcome, message: String) -> Self {
        Self::new(family.id.replace("NAME", name), outcome, message)
    }

    /// Replaces the rule's remedy by one that fits this case, such as one that names a register.
    #[must_use]
    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    #[must_use]
    pub fn about(mut self, instructions: impl IntoIterator<Item = InstId>) -> Self {
        self.about.extend(instructions);
        self
    }
}
