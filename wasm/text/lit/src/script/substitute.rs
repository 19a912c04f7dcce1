//! lit's `%` substitutions, but for those that name files.

use super::condition::Features;

/// Definitions can double a line again and again.
const LINE_LIMIT: usize = 1 << 20;
const NESTING_LIMIT: usize = 16;
/// Stands for `%%` until all other substitutions are done.
pub const PERCENT: char = '\u{f8ff}';

/// The substitutions that apply to a line before it is split into words.
pub struct Definitions(Vec<(String, String)>);

impl Definitions {
    /// `configured` are in the order in which they apply.
    pub fn new(configured: &[(String, String)]) -> Self {
        let protect = |(name, value): &(String, String)| {
            (name.clone(), value.replace("%%", &PERCENT.to_string()))
        };
        Self(configured.iter().rev().map(protect).collect())
    }

    /// Takes the text of a DEFINE or REDEFINE line.
    pub fn define(&mut self, text: &str, again: bool) -> Result<(), String> {
        let (name, value) = text.split_once('=').ok_or("a definition reads `%{name} = value`")?;
        let (name, value) = (name.trim(), value.trim().replace("%%", &PERCENT.to_string()));
        if !(name.starts_with("%{") && name.ends_with('}')) {
            return Err(format!("`{name}` is not of the form `%{{name}}`"));
        }
        match (self.0.iter_mut().find(|(known, _)| known == name), again) {
            (Some((_, old)), true) => *old = value,
            (None, false) => self.0.push((name.to_owned(), value)),
            (Some(_), false) => return Err(format!("`{name}` is already defined; use REDEFINE")),
            (None, true) => return Err(format!("`{name}` is not defined yet; use DEFINE")),
        }
        Ok(())
    }

    /// Later definitions expand first, so that they can use earlier ones.
    pub fn expand(&self, line: &str, features: &Features) -> Result<String, String> {
        let mut line = line.replace("%%", &PERCENT.to_string());
        for (name, value) in self.0.iter().rev() {
            if line.len() + line.matches(name).count().saturating_mul(value.len()) > LINE_LIMIT {
                return Err("the line is longer than 1 MB after its substitutions".into());
            }
            if line.contains(name) {
                line = line.replace(name, value);
            }
        }
        conditionals(&line, features, 0)
    }
}

/// Resolves `%if FEATURES %{ … %} %else %{ … %}`.
fn conditionals(mut text: &str, features: &Features, depth: usize) -> Result<String, String> {
    let mut resolved = String::new();
    while let Some((before, after)) = text.split_once("%if ") {
        let malformed = || "`%if` reads `%if FEATURES %{ … %} %else %{ … %}`".to_owned();
        let opening = after.find("%{").filter(|_| depth < NESTING_LIMIT).ok_or_else(malformed)?;
        let (then, rest) = block(&after[opening..]).ok_or_else(malformed)?;
        let (otherwise, rest) = match rest.trim_start().strip_prefix("%else") {
            Some(rest) => block(rest.trim_start()).ok_or_else(malformed)?,
            None => ("", rest),
        };
        let chosen = if features.satisfy(after[..opening].trim())? { then } else { otherwise };
        resolved.extend([before, &conditionals(chosen, features, depth + 1)?]);
        text = rest;
    }
    Ok(resolved + text)
}

/// The inside of the `%{ … %}` that `text` starts with, and what follows it.
fn block(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix("%{")?;
    let mut open = 1;
    for (at, _) in inside.match_indices('%') {
        let rest = &inside[at..];
        open += i32::from(rest.starts_with("%if ")) + i32::from(rest.starts_with("%else"));
        open -= i32::from(rest.starts_with("%}"));
        if open == 0 {
            return Some((&inside[..at], &rest[2..]));
        }
    }
    None
}

/// Replaces `%(line)`, `%(line+N)` and `%(line-N)`.
pub fn line_numbers(text: &str, line: u32) -> String {
    let mut pieces = text.split("%(line");
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let number = piece.split_once(')').and_then(|(offset, rest)| {
            let offset = offset.replace(' ', "");
            let offset: i32 = if offset.is_empty() { 0 } else { offset.parse().ok()? };
            Some(format!("{}{rest}", i64::from(line) + i64::from(offset)))
        });
        replaced += &number.unwrap_or_else(|| format!("%(line{piece}"));
    }
    replaced
}
