//! A function's parameters, its variables, and the calls to it.

use std::ops::Range;

use super::{Text, is_name};
use crate::read::locations::Owner;

pub struct Parameter {
    /// The token of its name.
    pub name: usize,
    pub is_pointer: bool,
    pub is_restricted: bool,
}

impl Text {
    /// The brackets around the parameters of a function's definition.
    fn parameter_list(&self, owner: &Owner) -> Option<Range<usize>> {
        let line = self.line_start(owner.line)?;
        let first = self.tokens.partition_point(|token| token.start < line);
        let mut on_its_line = (first..self.tokens.len())
            .take_while(|&it| self.position(self.bytes(it).start).0 == owner.line);
        let open = on_its_line
            .find(|&it| self.token(it) == &*owner.name && self.token(it + 1) == "(")?
            + 1;
        Some(open..self.partner(open)?)
    }

    /// The tokens between the commas of a list in brackets.
    fn members(&self, brackets: Range<usize>) -> Vec<Range<usize>> {
        let (mut members, mut start, mut at) = (vec![], brackets.start + 1, brackets.start + 1);
        while at <= brackets.end {
            match self.token(at) {
                token if token == "," || at == brackets.end => {
                    members.push(start..at);
                    start = at + 1;
                }
                "(" | "[" | "{" => at = self.partner(at).unwrap_or(at),
                _ => {}
            }
            at += 1;
        }
        members
    }

    pub fn parameters(&self, owner: &Owner) -> Vec<Parameter> {
        let members = self.parameter_list(owner).map(|list| self.members(list)).unwrap_or_default();
        let parameter = |tokens: Range<usize>| {
            let end = tokens
                .clone()
                .find(|&it| matches!(self.token(it), "[" | "="))
                .unwrap_or(tokens.end);
            let is_pointer = tokens.clone().any(|it| matches!(self.token(it), "*" | "["));
            let is_restricted =
                tokens.clone().any(|it| self.token(it).to_lowercase().contains("restrict"));
            Parameter { name: end - 1, is_pointer, is_restricted }
        };
        members.into_iter().map(parameter).collect()
    }

    /// The tokens of a function's definition, from its parameters to its closing brace.
    pub fn definition(&self, owner: &Owner) -> Option<Range<usize>> {
        let list = self.parameter_list(owner)?;
        let open = (list.end..self.tokens.len()).find(|&it| self.token(it) == "{")?;
        Some(list.start..self.partner(open)?)
    }

    /// The arguments of each call to a function in this file, each as the pointer or the array that
    /// it starts from: `s->in` for `(float *) &s->in[2] + n`.
    pub fn calls(&self, owner: &Owner) -> Vec<Vec<String>> {
        let own = self.parameter_list(owner).map(|list| list.start);
        let opens = (1..self.tokens.len())
            .filter(|&it| self.token(it) == "(" && self.before(it) == &*owner.name);
        // A prototype has a type before its name.
        let is_call = |&open: &usize| {
            let before = self.token(open.wrapping_sub(2));
            Some(open) != own && (!is_name(before) || matches!(before, "return" | "else" | "do"))
        };
        let base = |tokens: Range<usize>| {
            let mut at = tokens.start;
            while at < tokens.end && !is_name(self.token(at)) {
                let close =
                    Some(at).filter(|&it| self.token(it) == "(").and_then(|it| self.partner(it));
                at = close.filter(|&close| self.before(close) == "*").unwrap_or(at) + 1;
            }
            let path = (at..tokens.end).map(|it| self.token(it));
            path.take_while(|it| is_name(it) || matches!(*it, "." | "->")).collect()
        };
        let lists = opens.filter(is_call).filter_map(|open| Some(open..self.partner(open)?));
        lists.map(|list| self.members(list).into_iter().map(base).collect()).collect()
    }

    /// The tokens in the brackets of the loop from `keyword` to `last`.
    pub fn head(&self, keyword: usize, last: usize) -> Option<Range<usize>> {
        match self.token(keyword) {
            "do" => Some(self.partner(last)?..last),
            _ => Some(keyword + 1..self.partner(keyword + 1)?),
        }
    }

    /// Whether the declaration of the name at `name` declares nothing else.
    pub fn is_declared_alone(&self, name: usize, owner: &Owner) -> bool {
        let is_parameter = self.parameter_list(owner).is_some_and(|list| list.contains(&name));
        let end = (name..self.tokens.len()).find(|&it| self.token(it) == ";");
        self.token(name + 1) != "["
            && (is_parameter || end.is_some_and(|end| self.members(name..end).len() == 1))
    }

    /// Whether a function's text has a name. All of the file counts for one that cannot be found.
    pub fn is_named_in(&self, name: &str, owner: &Owner) -> bool {
        self.definition(owner).unwrap_or(0..self.tokens.len()).any(|it| self.token(it) == name)
    }

    /// How often a name stands in the file.
    pub fn mentions(&self, name: &str) -> usize {
        (0..self.tokens.len()).filter(|&it| self.token(it) == name).count()
    }
}
