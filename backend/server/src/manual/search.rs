//! Finds the sections and the rules that have all the words of a query.

use super::{Page, Section};

const MOST_HITS: usize = 5;
const EXCERPT_BYTES: usize = 220;

pub struct Hit {
    /// From the site's root.
    pub address: String,
    pub anchor: &'static str,
    pub title: String,
    pub excerpt: String,
}

/// The best first: a rule of that id, headings, lines that have all the words, and then the rest.
pub fn search(query: &str) -> Vec<Hit> {
    let query = query.to_lowercase();
    let words: Vec<_> = query.split_whitespace().collect();
    let found = |text: &str| {
        let text = text.to_lowercase();
        words.iter().filter(|word| text.contains(**word)).count()
    };
    let hit = |page: &'static Page, section: &'static Section| {
        let title = match section.level {
            1 => section.heading.clone(),
            _ => format!("{} › {}", page.title(), section.heading),
        };
        if words.is_empty() || found(&format!("{title} {}", section.text)) < words.len() {
            return None;
        }
        let line = section.text.lines().rev().max_by_key(|line| found(line)).unwrap_or_default();
        let rank = [&*section.heading, line].iter().position(|it| found(it) == words.len());
        let (address, anchor) = (page.address.clone(), &*section.anchor);
        Some((rank.unwrap_or(2), Hit { address, anchor, title, excerpt: shortened(line) }))
    };
    let sections =
        super::pages().iter().flat_map(|page| page.sections.iter().map(move |it| (page, it)));
    let mut hits: Vec<_> = sections.filter_map(|(page, section)| hit(page, section)).collect();
    hits.sort_by_key(|(rank, _)| *rank);
    let rule = super::rule(query.trim()).map(|(_, rule)| {
        let checks = rule.cells.iter().find(|(column, _)| column == "checks");
        let excerpt = checks.map(|(_, events)| super::page::plain(events)).unwrap_or_default();
        Hit { address: format!("rules/{}", rule.id), anchor: "", title: rule.id.clone(), excerpt }
    });
    rule.into_iter().chain(hits.into_iter().map(|(_, hit)| hit)).take(MOST_HITS).collect()
}

fn shortened(line: &str) -> String {
    let kept = &line[..line.floor_char_boundary(EXCERPT_BYTES)];
    if kept.len() < line.len() { format!("{kept}…") } else { line.to_owned() }
}
