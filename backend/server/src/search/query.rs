//! A query, as parameters and as the words that may stand for them.

use passlens_syntax::names::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use crate::http::is_on;

/// Each filter may be repeated, and all must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Query {
    /// The text to find. Words such as `def:NAME`, `use:NAME`, `path:PART`, `target:ARM` and
    /// `pass:ID` may stand before or after it.
    pub q: String,
    /// The text is a regular expression, in ripgrep's syntax.
    pub regex: bool,
    pub ignore_case: bool,
    /// Part of the file's path, in which `*` stands for anything.
    pub path: Vec<String>,
    /// An architecture, such as `ARM`.
    pub target: Vec<String>,
    /// A pass that the file's RUN lines name.
    pub pass: Vec<String>,
}

/// By hand, because a derived one refuses a repeated parameter.
impl<'de> Deserialize<'de> for Query {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut query = Self::default();
        for (key, value) in Vec::<(String, String)>::deserialize(deserializer)? {
            match &*key {
                "q" if query.q.is_empty() => query.q = value,
                "q" => return Err(serde::de::Error::duplicate_field("q")),
                "regex" => query.regex = is_on(&value),
                "ignoreCase" => query.ignore_case = is_on(&value),
                _ => _ = query.add_filter(&key, &value),
            }
        }
        Ok(query)
    }
}

impl Query {
    /// Each filter, as a parameter.
    pub fn filters(&self) -> impl Iterator<Item = (&str, &str)> {
        let kinds = [("path", &self.path), ("target", &self.target), ("pass", &self.pass)];
        kinds.into_iter().flat_map(|(key, values)| values.iter().map(move |value| (key, &**value)))
    }

    /// False if this is no filter.
    fn add_filter(&mut self, key: &str, value: &str) -> bool {
        match key {
            _ if value.is_empty() => return false,
            "path" => self.path.push(value.to_owned()),
            "target" => self.target.push(value.to_owned()),
            "pass" => self.pass.push(value.to_owned()),
            _ => return false,
        }
        true
    }

    /// Takes the `key:value` words off both ends of `q`. What lies between stays as it is.
    pub(super) fn take_terms(&self) -> (Self, Vec<(Role, String)>) {
        let (mut query, mut names) = (self.clone(), Vec::new());
        let mut take = |word: &str| {
            match word.split_once(':').filter(|(_, value)| !value.is_empty()) {
                Some(("def", name)) => names.push((Role::Def, name.to_owned())),
                Some(("use", name)) => names.push((Role::Use, name.to_owned())),
                Some((key, value)) => return query.add_filter(key, value),
                None => return false,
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
        assert_eq!(query.q, "= add  i32");
        let filters: Vec<_> = query.filters().collect();
        assert_eq!(filters, [("path", "a/b"), ("target", "ARM"), ("pass", "dce")]);
        assert_eq!(names, [(Role::Def, "%x".to_owned())]);
    }

    #[test]
    fn other_text_keeps_its_colons_and_spaces() {
        for q in [" CHECK: add ", "%0:gpr", "target: ARM", "a pass:dce b", "def:"] {
            assert_eq!(terms(q), (Query { q: q.to_owned(), ..Query::default() }, vec![]));
        }
    }
}
