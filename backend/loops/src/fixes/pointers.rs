//! Two ways to say that pointers never overlap: `restrict`, and a pragma on the loop.

use super::candidate::{Candidate, Writer, listed};

impl Writer<'_> {
    /// Whether a call in the file gives one array to `name` and to another pointer.
    fn is_given_twice(&self, name: &str) -> bool {
        let Some((text, source)) = self.text.as_deref().zip(self.source) else { return false };
        let parameters = text.parameters(&source.start.owner);
        let Some(own) = parameters.iter().position(|it| text.token(it.name) == name) else {
            return false;
        };
        text.calls(&source.start.owner).iter().any(|arguments| {
            let pointers = arguments
                .iter()
                .zip(&parameters)
                .enumerate()
                .filter(|it| it.0 != own && it.1.1.is_pointer);
            let origin = arguments.get(own).filter(|it| !it.is_empty());
            pointers.map(|it| it.1.0).any(|other| Some(other) == origin)
        })
    }

    pub(super) fn restrict(&self, candidate: &mut Candidate) -> Option<()> {
        let (text, source) = (self.text.as_deref()?, self.source?);
        let parameters = text.parameters(&source.start.owner);
        let parameter = |name: &String| {
            parameters.iter().find(|it| it.is_pointer && text.token(it.name) == name)
        };
        let mut chosen: Vec<&String> = vec![];
        for pair in &self.leeway.pairs {
            if !pair.iter().any(|name| chosen.contains(&name)) {
                chosen.push(
                    pair.iter().find(|name| parameter(name).is_some_and(|it| !it.is_restricted))?,
                );
            }
        }
        if chosen.is_empty() || chosen.iter().any(|name| self.is_given_twice(name)) {
            return None;
        }
        // `restrict` speaks for the whole function, and so of pointers that this loop does not use.
        let mut all: Vec<&str> =
            parameters.iter().filter(|it| it.is_pointer).map(|it| text.token(it.name)).collect();
        for name in self.leeway.pairs.iter().flatten() {
            all.extend(Some(&**name).filter(|it| !all.contains(it)));
        }
        let mut edits = vec![];
        for (done, name) in chosen.iter().enumerate() {
            let token = parameter(name)?.name;
            let is_array = text.token(token + 1) == "[";
            let at = if is_array { text.bytes(token + 1).end } else { text.bytes(token).start };
            let space = if is_array && text.token(token + 2) == "]" { "" } else { " " };
            edits.push(self.edit(at..at, format!("{}{space}", self.keyword))?);
            let others = all.iter().filter(|it| !chosen[..=done].iter().any(|name| name == *it));
            candidate.assumptions.extend(apart(name, others.copied()));
        }
        let names: Vec<String> = chosen.iter().map(|name| format!("`{name}`")).collect();
        candidate.titles.push(format!("declare {} `{}`", listed(&names, "and"), self.keyword));
        candidate.edits.extend(edits);
        candidate.promises = true;
        Some(())
    }

    pub(super) fn promise(&self, candidate: &mut Candidate) -> Option<&'static str> {
        let pairs = &self.leeway.pairs;
        if pairs.is_empty()
            || !self.leeway.is_parallel
            || pairs.iter().any(|it| self.is_given_twice(&it[0]))
        {
            return None;
        }
        let mut written: Vec<&String> = pairs.iter().map(|it| &it[0]).collect();
        written.sort();
        written.dedup();
        for name in written {
            candidate
                .assumptions
                .extend(apart(name, pairs.iter().filter(|it| it[0] == *name).map(|it| &*it[1])));
        }
        candidate.promises = true;
        Some("vectorize(assume_safety)")
    }
}

fn apart<'n>(name: &str, others: impl Iterator<Item = &'n str>) -> Option<String> {
    match &others.map(|it| format!("`{it}`")).collect::<Vec<_>>()[..] {
        [] => None,
        [other] => Some(format!("`{name}` and {other} never overlap")),
        others => Some(format!("`{name}` never overlaps {}", listed(others, "or"))),
    }
}
