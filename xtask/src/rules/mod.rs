//! Writes the tables of `docs/rules` from the declared rules, and holds each rule to its fixture.

mod fixtures;
mod manual;

use std::path::{Path, PathBuf};
use std::{fs, ptr};

use anyhow::{Result, ensure};
use passlens_base::trace::{LOG_RULES, Rule, RuleKind};

pub fn run(check: bool) -> Result<()> {
    let rules = declared()?;
    let pages = files_in("docs/rules")?;
    let texts: Vec<&str> = pages.iter().map(|(_, text)| text.as_str()).collect();
    for ((path, old), new) in pages.iter().zip(manual::fill(&texts, &rules)?) {
        if *old != new {
            ensure!(!check, "docs/rules/{path} is stale: run `./dev rules`");
            fs::write(in_repository("docs/rules").join(path), new)?;
        }
    }
    let faults = fixtures::faults(&rules, &files_in("fixtures")?);
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn declared() -> Result<Vec<&'static Rule>> {
    let lists =
        [LOG_RULES, passlens_llvm::RULES, passlens_llvm::ALLOCATOR_RULES, passlens_loops::RULES];
    let of_no_pass = lists.into_iter().flatten().copied();
    distinct(passlens_engine::rules().chain(of_no_pass))
}

/// Passes may share a declaration, but two declarations may not share an id.
fn distinct(listed: impl IntoIterator<Item = &'static Rule>) -> Result<Vec<&'static Rule>> {
    let mut rules: Vec<&Rule> = vec![];
    for rule in listed {
        let needs_remedy = matches!(rule.manual.kind, RuleKind::Declined | RuleKind::Check);
        ensure!(rule.remedy.is_some() || !needs_remedy, "`{}` needs a remedy", rule.id);
        match rules.iter().find(|earlier| earlier.id == rule.id) {
            Some(&earlier) => ensure!(ptr::eq(earlier, rule), "`{}` is declared twice", rule.id),
            None => rules.push(rule),
        }
    }
    Ok(rules)
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The path from `folder` and the text of each file under it.
fn files_in(folder: &str) -> Result<Vec<(String, String)>> {
    let folder = in_repository(folder);
    let mut files = vec![];
    for entry in walkdir::WalkDir::new(&folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(&folder)?.display().to_string();
            files.push((name, fs::read_to_string(&path)?));
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    passlens_base::rules! {
        UNUSED = Applied "dce.unused" { checks: "a | b", why: "c", fixture: Some("x.ll"), }
        AGAIN = Applied "dce.unused" { checks: "a | b", why: "c", fixture: Some("x.ll"), }
    }

    #[test]
    fn the_manual_is_current_and_each_fixture_shows_its_rules() {
        passlens_targets::install();
        run(true).unwrap();
    }

    #[test]
    fn a_rule_may_be_shared_but_not_declared_twice() {
        assert_eq!(distinct([&UNUSED, &UNUSED]).unwrap().len(), 1);
        let error = distinct(ALL.iter().copied()).unwrap_err();
        assert_eq!(error.to_string(), "`dce.unused` is declared twice");
    }

    #[test]
    fn only_what_lies_between_the_markers_is_rewritten() {
        let page = "Before\n<!-- rules: dce -->\nstale\n<!-- end of generated rules -->\nAfter\n";
        let table = "| rule | outcome | checks | why | fixture |\n|---|---|---|---|---|\n\
                     | `dce.unused` | applied | a \\| b | c | [x](../../fixtures/x.ll) |\n";
        assert_eq!(
            manual::fill(&[page], &[&UNUSED]).unwrap(),
            [page.replace("stale\n", &format!("\n{table}\n"))]
        );
        assert!(manual::fill(&["No table\n"], &[&UNUSED]).is_err());
    }

    #[test]
    fn a_fixture_that_does_not_show_its_rule_is_a_fault() {
        passlens_targets::install();
        let faults = |body| {
            let text = format!(
                "; RUN: opt -passes=dce -S %s\ndefine void @f() {{\n{body}\nret void\n}}\n"
            );
            fixtures::faults(&[&UNUSED], &[("x.ll".into(), text)])
        };
        assert_eq!(faults("%a = add i32 1, 2"), [""; 0]);
        assert_eq!(faults(""), ["x.ll does not show `dce.unused`"]);
    }
}
