//! A query, as parameters and as the words that may stand for them.

use passlens_names::Role;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::switch;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Query {
    /// The text to find. Words such as `def:NAME`, `use:NAME`, `path:PART`, `target:ARM` and
    /// `pass:ID` may stand before or after it.
    pub q: String,
    /// The text is a regular expression, in ripgrep's syntax.
    #[serde(deserialize_with = "switch")]
    pub regex: bool,
    #[serde(deserialize_with = "switch")]
    pub ignore_case: bool,
    /// Part of the file's path, in which `*` stands for anything.
    pub path: String,
    /// An architecture, such as `ARM`.
    pub target: String,
    /// A pass that the file's RUN lines name.
    pub pass: String,
}

impl Query {
    /// Takes the `key:value` words off both ends of `q`. What lies between stays as it is.
    pub(super) fn take_terms(&self) -> (Self, Vec<(Role, String)>) {
        let (mut query, mut names) = (self.clone(), Vec::new());
        let mut take = |word: &str| {
            match word.split_once(':').filter(|(_, value)| !value.is_empty()) {
                Some(("def", name)) => names.push((Role::Def, name.to_owned())),
                Some(("use", name)) => names.push((Role::Use, name.to_owned())),
                Some(("path", path)) => query.path = path.to_owned(),
                Some(("target", target)) => query.target = target.to_owned(),
                Some(("pass", pass)) => query.pass = pass.to_owned(),
                _ => return false,
            }
            true
        };
        let mut rest = &*self.q;
        while let (word, after) = rest.trim_start().split_once(' ').unwrap_or((rest.trim(), ""))
            && take(word)
        {
            rest = after.trim_start();
        }
        while let Some((before, word)) = rest.trim_end().rsplit_once(' ')
            && take(word)
        {
            rest = before.trim_end();
        }
        (Self { q: rest.to_owned(), ..query }, names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(q: &str) -> (Query, Vec<(Role, String)>) {
        Query { q: q.to_owned(), ..Query::default() }.take_terms()
    }

    #[test]
    fn terms_come_off_both_ends() {
        let (query, names) = terms("target:ARM  def:%x = add  i32 pass:dce path:a/b ");
        let parts = [&query.q, &query.target, &query.pass, &query.path];
        assert_eq!(parts, ["= add  i32", "ARM", "dce", "a/b"]);
        assert_eq!(names, [(Role::Def, "%x".to_owned())]);
    }

    #[test]
    fn other_text_keeps_its_colons_and_spaces() {
        for q in [" CHECK: add ", "%0:gpr", "target: ARM", "a pass:dce b", "def:"] {
            assert_eq!(terms(q), (Query { q: q.to_owned(), ..Query::default() }, vec![]));
        }
    }
}
