//! One page of Markdown, with its sections and the rules that its tables declare.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub struct Page {
    /// Its path in the repository.
    pub file: &'static str,
    pub address: String,
    pub sections: Vec<Section>,
    pub rules: Vec<Rule>,
    /// Its headings have their ids.
    pub(super) events: Vec<Event<'static>>,
}

pub struct Section {
    pub heading: String,
    pub anchor: String,
    pub level: usize,
    /// A line for each paragraph, item and row.
    pub text: String,
}

/// A row of a table that `./dev rules` wrote.
pub struct Rule {
    pub id: String,
    /// An index into its page's sections.
    pub section: usize,
    /// By the name of their column.
    pub(super) cells: Vec<(String, Vec<Event<'static>>)>,
}

pub(super) fn plain(events: &[Event]) -> String {
    let text = |event: &Event| match event {
        Event::Text(text) | Event::Code(text) => text.to_string(),
        Event::SoftBreak | Event::End(TagEnd::TableCell) => " ".into(),
        Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead) => {
            "\n".into()
        }
        _ => String::new(),
    };
    events.iter().map(text).collect()
}

/// As GitHub makes it, so that one link serves both there and here.
fn anchor_of(heading: &str) -> String {
    let kept = heading.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

impl Page {
    pub(super) fn read(file: &'static str, markdown: &'static str) -> Self {
        let events = Parser::new_ext(markdown, Options::ENABLE_TABLES);
        let mut events: Vec<_> =
            events.filter(|it| !matches!(it, Event::Html(_) | Event::InlineHtml(_))).collect();
        let (mut sections, mut rules) = (Vec::<Section>::new(), vec![]);
        for part in
            events.chunk_by_mut(|_, next| !matches!(next, Event::Start(Tag::Heading { .. })))
        {
            let [Event::Start(Tag::Heading { level, id, .. }), rest @ ..] = part else { continue };
            let end = rest.iter().position(|it| matches!(it, Event::End(TagEnd::Heading(_))));
            let (title, body) = rest.split_at(end.unwrap_or_default());
            let heading = plain(title);
            let anchor = match sections.iter().filter(|it| it.heading == heading).count() {
                0 => anchor_of(&heading),
                earlier => format!("{}-{earlier}", anchor_of(&heading)),
            };
            *id = Some(anchor.clone().into());
            rules.extend(rules_in(body, sections.len()));
            sections.push(Section { heading, anchor, level: *level as usize, text: plain(body) });
        }
        Self { file, address: super::address_of(file).unwrap_or_default(), sections, rules, events }
    }

    pub fn title(&self) -> &str {
        self.sections.first().map_or(self.file, |it| &it.heading)
    }
}

fn rules_in(body: &[Event<'static>], section: usize) -> Vec<Rule> {
    let (mut columns, mut row, mut rules) = (vec![], Vec::<Vec<Event>>::new(), vec![]);
    for event in body {
        match event {
            Event::Start(Tag::TableHead | Tag::TableRow) => row.clear(),
            Event::Start(Tag::TableCell) => row.push(vec![]),
            Event::End(TagEnd::TableCell) => {}
            Event::End(TagEnd::TableHead) => columns = row.drain(..).map(|it| plain(&it)).collect(),
            Event::End(TagEnd::TableRow)
                if columns.starts_with(&["rule".into(), "outcome".into()]) =>
            {
                let id = plain(&row[0]);
                rules.push(Rule {
                    id,
                    section,
                    cells: columns.iter().cloned().zip(row.drain(..)).collect(),
                });
            }
            _ => row.last_mut().into_iter().for_each(|cell| cell.push(event.clone())),
        }
    }
    rules
}
