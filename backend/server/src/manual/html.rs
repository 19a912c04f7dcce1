//! Markdown as HTML, with links that lead into the site.

use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

use super::{Page, Rule};
use crate::pages::Site;

impl Page {
    pub fn html(&self, site: &Site) -> String {
        self.draw(&self.events, site)
    }

    /// `None` if the rule has nothing in that column.
    pub fn cell(&self, rule: &Rule, column: &str, site: &Site) -> Option<String> {
        let (_, events) = rule.cells.iter().find(|(name, _)| name == column)?;
        Some(self.draw(events, site)).filter(|html| !html.is_empty())
    }

    fn draw(&self, events: &[Event<'static>], site: &Site) -> String {
        let markup = |html: &'static str| Event::Html(html.into());
        let (mut drawn, mut is_linked) = (vec![], None);
        for mut event in events.iter().cloned() {
            match &mut event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    let address = self.destination(dest_url, site);
                    is_linked = Some(address.is_some());
                    let Some(address) = address else { continue };
                    *dest_url = CowStr::from(address);
                }
                Event::End(TagEnd::Link | TagEnd::Image) if is_linked.take() == Some(false) => {
                    continue;
                }
                Event::Code(id)
                    if is_linked.is_none() && self.rules.iter().any(|it| it.id == **id) =>
                {
                    let link = format!("<a href=\"{}\">", site.rule(id));
                    drawn.extend([Event::Html(link.into()), event, markup("</a>")]);
                    continue;
                }
                // The keyboard has to reach what may scroll sideways.
                Event::Start(Tag::Table(_) | Tag::CodeBlock(_)) => {
                    drawn.push(markup("<div class=\"wide\" tabindex=\"0\">"));
                }
                Event::End(TagEnd::Table | TagEnd::CodeBlock) => {
                    drawn.extend([event, markup("</div>")]);
                    continue;
                }
                _ => {}
            }
            drawn.push(event);
        }
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, drawn.into_iter());
        html
    }

    /// `None` for a file of the repository that the site does not have.
    pub(super) fn destination(&self, link: &str, site: &Site) -> Option<String> {
        if link.starts_with('#') || link.contains("://") {
            return Some(link.to_owned());
        }
        let (path, anchor) = link.split_at(link.find('#').unwrap_or(link.len()));
        let mut names: Vec<_> = self.file.split('/').collect();
        names.pop();
        for name in path.split('/').filter(|name| !name.is_empty()) {
            if name == ".." { _ = names.pop() } else { names.push(name) }
        }
        let file = names.join("/");
        match names.first() {
            Some(&"fixtures") if path.ends_with('/') => Some(site.folder(&file)),
            Some(&"fixtures") => Some(site.explore(&file)),
            _ => Some(site.url(&super::address_of(&file)?, &[]) + anchor),
        }
    }
}
