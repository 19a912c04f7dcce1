//! The generated tables of the manual.
//!
//! A page asks for a table with `<!-- rules: lanai.compare lanai.select -->`, which lists prefixes
//! of ids. A rule goes to the table that has its longest prefix.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use passlens_base::trace::{Rule, RuleKind};

const START: &str = "<!-- rules: ";
const START_CLOSE: &str = " -->\n";
const END: &str = "<!-- end of generated rules -->";

/// The pages, with each table written anew.
pub fn fill(pages: &[&str], rules: &[&Rule]) -> Result<Vec<String>> {
    let markers = pages.iter().flat_map(|page| page.split(START).skip(1));
    let lists = markers.filter_map(|rest| Some(rest.split_once(START_CLOSE)?.0));
    let prefixes: Vec<&str> = lists.flat_map(str::split_whitespace).collect();
    let mut placed = vec![];
    for &rule in rules {
        let fitting = prefixes.iter().filter(|prefix| has_prefix(rule.id, prefix));
        let longest = fitting.max_by_key(|prefix| prefix.len());
        let prefix =
            longest.with_context(|| format!("no table in docs/rules takes `{}`", rule.id))?;
        placed.push((*prefix, rule));
    }
    pages.iter().map(|page| fill_page(page, &placed)).collect()
}

fn has_prefix(id: &str, prefix: &str) -> bool {
    id.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn fill_page(page: &str, placed: &[(&str, &Rule)]) -> Result<String> {
    let mut pieces = page.split(START);
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (list, rest) = piece.split_once(START_CLOSE).context("a marker is not closed")?;
        let (_, prose) = rest.split_once(END).with_context(|| format!("`{list}` lacks `{END}`"))?;
        let mut rules = vec![];
        for prefix in list.split_whitespace() {
            let earlier = rules.len();
            rules.extend(placed.iter().filter(|(home, _)| *home == prefix).map(|&(_, rule)| rule));
            ensure!(rules.len() > earlier, "no rule's id starts with `{prefix}`");
        }
        filled.extend([START, list, START_CLOSE, "\n", &table(&rules), "\n", END, prose]);
    }
    Ok(filled)
}

/// A column that is empty in every row is left out.
fn table(rules: &[&Rule]) -> String {
    let rows: Vec<_> = rules.iter().map(|rule| cells(rule)).collect();
    let header = ["rule", "outcome", "checks", "why", "remedy", "fixture"].map(String::from);
    let is_used = |&column: &usize| rows.iter().any(|row| !row[column].is_empty());
    let columns: Vec<usize> = (0..header.len()).filter(is_used).collect();
    let line = |row: &[String; 6]| {
        let cells: Vec<_> = columns.iter().map(|&column| row[column].replace('|', "\\|")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let body: String = rows.iter().map(line).collect();
    format!("{}{}|\n{body}", line(&header), "|---".repeat(columns.len()))
}

fn cells(Rule { id, remedy, manual }: &Rule) -> [String; 6] {
    let outcome = match manual.kind {
        RuleKind::Applied => "applied",
        RuleKind::Declined => "declined",
        RuleKind::Either => "applied or declined",
        RuleKind::Warning => "warning",
        RuleKind::Check => "check",
    };
    let fixture = manual.fixture.map_or("none".into(), |path| {
        let name = Path::new(path).file_stem().unwrap_or_default().display();
        format!("[{name}](../../fixtures/{path})")
    });
    [&format!("`{id}`"), outcome, manual.checks, manual.why, remedy.unwrap_or_default(), &fixture]
        .map(String::from)
}
