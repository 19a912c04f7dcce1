use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Tag};
use regex::Regex;

use super::*;
use crate::pages::Site;

fn site() -> Site {
    Site { root: "/lens/".into(), project: None, is_exported: false }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The source is searched, so that a rule counts even if no list names it.
#[test]
fn every_declared_rule_has_its_page() {
    let declaration =
        Regex::new(r#"(?m)^ *\w+ = (?:Applied|Declined|Either|Warning|Check) "([^"]+)" \{$"#)
            .unwrap();
    let folders = ["wasm", "backend"].map(|it| walkdir::WalkDir::new(repository().join(it)));
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let mut ids = vec![];
    for file in files.filter(|it| it.extension().is_some_and(|it| it == "rs")) {
        let text = fs::read_to_string(file).unwrap();
        let program = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap();
        ids.extend(declaration.captures_iter(program).map(|it| it[1].to_owned()));
    }
    let explains = |(page, rule): (&Page, &Rule)| {
        ["checks", "why", "fixture"].iter().all(|it| page.cell(rule, it, &site()).is_some())
    };
    assert_eq!(
        ids.iter().filter(|id| !rule(id).is_some_and(explains)).collect::<Vec<_>>(),
        [""; 0]
    );
    assert_eq!(ids.len(), pages().iter().map(|page| page.rules.len()).sum::<usize>());
    assert_eq!(rule("llvm.remark.Hoisted").unwrap().1.id, "llvm.remark.NAME");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = vec![];
    for page in pages() {
        for event in &page.events {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (path, anchor) = dest_url.split_once('#').unwrap_or((dest_url, ""));
            let exists = repository().join(page.file).with_file_name(path).exists();
            let address = page.destination(path, &site()).filter(|_| !path.is_empty());
            let other = pages().iter().find(|it| Some(site().url(&it.address, &[])) == address);
            let headings = &other.unwrap_or(page).sections;
            let is_whole =
                exists && (anchor.is_empty() || headings.iter().any(|it| it.anchor == anchor));
            if !is_whole && !path.contains("://") {
                broken.push(format!("{}: {dest_url}", page.file));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn links_lead_into_the_site_or_become_text() {
    let markdown =
        "# T\n\n[a](../run.md#checks) [b](../../fixtures/x.ll) [c](../../dev) <b>`<i>`\n";
    assert_eq!(
        Page::read("docs/rules/x.md", markdown).html(&site()),
        "<h1 id=\"t\">T</h1>\n<p><a href=\"/lens/manual/run#checks\">a</a> \
         <a href=\"/lens/explore?test=fixtures/x.ll\">b</a> c <code>&lt;i&gt;</code></p>\n"
    );
}

#[test]
fn search_puts_a_rule_or_a_heading_first() {
    let first = |query| search(query).first().map(|hit| format!("{}#{}", hit.address, hit.anchor));
    assert_eq!(first("lanai.compare.with-zero").unwrap(), "rules/lanai.compare.with-zero#");
    assert_eq!(first("DRAFTS").unwrap(), "manual/explorer#drafts");
    assert_eq!([first(" "), first("drafts zzyzx")], [None, None]);
}
