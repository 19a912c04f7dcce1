//! Expands the templates of a grammar.
//!
//! | hole | stands for |
//! |---|---|
//! | `{rule}` | one of the rule's templates |
//! | `{a\|b}` | one of the words |
//! | `{=kind}` | a new value of that kind, which the following lines may use |
//! | `{kind}` | a value of that kind, more often a recent one |
//! | `{hole:x}` | what the hole stands for, which `{x}` then repeats |

use std::collections::HashMap;

use fastrand::Rng;

use super::Grammar;

/// The kind and the name of each value that can be used.
pub type Scope = Vec<(&'static str, String)>;

pub struct Expander {
    grammar: Grammar,
    rng: Rng,
    values: usize,
    named: HashMap<&'static str, String>,
    /// Defined on the line that is being written.
    pending: Scope,
}

impl Expander {
    pub fn new(grammar: Grammar, rng: Rng) -> Self {
        Self { grammar, rng, values: 0, named: HashMap::new(), pending: Scope::new() }
    }

    /// The expansion, with a line break after it.
    pub fn expand(
        &mut self,
        template: &'static str,
        scope: &mut Scope,
        numbers: &[(&'static str, usize)],
    ) -> String {
        self.named = numbers.iter().map(|&(name, number)| (name, number.to_string())).collect();
        let text = self.fill(template, scope);
        scope.append(&mut self.pending);
        text + "\n"
    }

    fn fill(&mut self, mut template: &'static str, scope: &mut Scope) -> String {
        let mut text = String::new();
        while let Some((literal, hole, rest)) = next_hole(template) {
            if literal.contains('\n') {
                scope.append(&mut self.pending);
            }
            let (hole, name) =
                hole.split_once(':').map_or((hole, None), |(hole, name)| (hole, Some(name)));
            let filling = self.fill_hole(hole, scope);
            self.named.extend(name.map(|name| (name, filling.clone())));
            text = text + literal + &filling;
            template = rest;
        }
        text + template
    }

    fn fill_hole(&mut self, hole: &'static str, scope: &mut Scope) -> String {
        if let Some(text) = self.named.get(hole) {
            text.clone()
        } else if let Some((_, templates)) = self.grammar.iter().find(|(rule, _)| *rule == hole) {
            let template = templates[self.rng.usize(..templates.len())];
            self.fill(template, scope)
        } else if let Some(kind) = hole.strip_prefix('=') {
            self.values += 1;
            self.pending.push((kind, format!("%v{}", self.values)));
            format!("%v{}", self.values)
        } else if hole.contains('|') {
            self.rng.choice(hole.split('|').collect::<Vec<_>>()).unwrap_or_default().to_owned()
        } else {
            let values: Vec<_> = scope.iter().filter(|(kind, _)| *kind == hole).collect();
            assert!(!values.is_empty(), "`{hole}` is no rule, and no value has that kind");
            let position = self.rng.usize(..values.len()).max(self.rng.usize(..values.len()));
            values[position].1.clone()
        }
    }
}

/// The text before the first hole, the hole, and the rest. A brace that ends a line opens none.
fn next_hole(template: &str) -> Option<(&str, &str, &str)> {
    let (start, _) =
        template.match_indices('{').find(|(start, _)| !template[start + 1..].starts_with('\n'))?;
    let (hole, rest) = template[start + 1..].split_once('}')?;
    Some((&template[..start], hole, rest))
}
