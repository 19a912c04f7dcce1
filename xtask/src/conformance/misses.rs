//! The misses that a suite is known to have, from `xtask/misses/SUITE.txt`:
//!
//! ```text
//! [the figure, as the suite prints it]
//!
//! The cause, on one line or more.
//!   21/CodeGen/ARM/a.ll @one_case
//!   21/CodeGen/ARM/b.ll @another_with_that_cause
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, ensure};

use super::Figure;
use super::setting::{repository, without_current_release};

pub struct KnownMisses {
    pub file: String,
    /// The names, by figure.
    names: BTreeMap<String, BTreeSet<String>>,
}

impl KnownMisses {
    pub fn of_suite(suite: &str) -> Result<Self> {
        let file = format!("xtask/misses/{suite}.txt");
        let path = repository().join(&file);
        Self::parse(file, &if path.exists() { fs::read_to_string(path)? } else { String::new() })
    }

    pub fn parse(file: String, text: &str) -> Result<Self> {
        let mut names = BTreeMap::<String, BTreeSet<String>>::new();
        let (mut figure, mut has_cause) = (None, false);
        for (line, number) in text.lines().zip(1..) {
            if let Some(name) = line.strip_prefix("  ") {
                let figure = figure.filter(|_| has_cause).with_context(|| {
                    format!("{file}:{number}: a name needs a figure and a cause above it")
                })?;
                let names = names.entry(str::to_owned(figure)).or_default();
                names.insert(without_current_release(name).to_owned());
            } else if let Some(what) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
                (figure, has_cause) = (Some(what), false);
            } else {
                has_cause = !line.is_empty();
            }
        }
        Ok(Self { file, names })
    }

    pub fn has(&self, figure: &str, name: &str) -> bool {
        self.names.get(figure).is_some_and(|names| names.contains(without_current_release(name)))
    }

    /// A list under a heading that no figure has would never be checked.
    pub fn check_headings(&self, figures: &[Figure]) -> Result<()> {
        for heading in self.names.keys() {
            let is_used = figures.iter().any(|figure| figure.what == *heading);
            ensure!(is_used, "{}: the suite has no figure “{heading}”", self.file);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<KnownMisses> {
        KnownMisses::parse("list".into(), text)
    }

    #[test]
    fn a_name_needs_a_cause() {
        let error = parse("[sums]\nIt overflows.\n  a\n\n  b\n").err().unwrap();
        assert_eq!(error.to_string(), "list:5: a name needs a figure and a cause above it");
    }

    #[test]
    fn a_current_test_is_known_without_the_folder_of_its_release() {
        let known = parse("[sums]\nIt overflows.\n  21/a.ll\n  12/b.ll\n").unwrap();
        let listed =
            ["21/a.ll", "a.ll", "12/a.ll", "12/b.ll", "b.ll"].map(|it| known.has("sums", it));
        assert_eq!(listed, [true, true, false, true, false]);
        assert!(!known.has("products", "21/a.ll"));
        assert!(known.check_headings(&[Figure::new("products", vec![])]).is_err());
    }
}
