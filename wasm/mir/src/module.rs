//! The embedded IR module.

use crate::{Attributes, File};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub text: String,
}

impl Module {
    pub(crate) fn triple(&self) -> Option<&str> {
        let line = self.text.lines().find(|line| line.trim_start().starts_with("target triple"))?;
        line.split('"').nth(1)
    }

    pub(crate) fn attributes(&self, name: &str) -> Attributes {
        let marker = format!("@{name}(");
        let defines = |line: &&str| line.starts_with("define") && line.contains(&marker);
        let line = self.text.lines().find(defines).unwrap_or_default();
        let written = line.rsplit(')').next().unwrap_or_default();
        let group = written.split(' ').find(|word| word.starts_with('#')).unwrap_or_default();
        let start = format!("attributes {group} =");
        let grouped = self.text.lines().find_map(|line| line.strip_prefix(&start));
        let words = written.split(' ').chain(grouped.unwrap_or_default().split(' '));
        let pairs = words.map(|word| word.split_once('=').unwrap_or((word, "")));
        let bare = |text: &str| text.trim_matches('"').to_owned();
        Attributes(pairs.map(|(key, value)| (bare(key), bare(value))).collect())
    }
}

pub(crate) fn print(file: &File) -> String {
    if let Some(module) = &file.module {
        return module.text.trim_end().to_owned();
    }
    let define = |name: &String| format!("define void @{name}() {{\nentry:\n  unreachable\n}}\n");
    file.functions.iter().map(|function| define(&function.name)).collect::<Vec<_>>().join("\n")
}
