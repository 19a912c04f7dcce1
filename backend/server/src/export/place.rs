//! Which file stands for an address of the server. `siteUrl`, in the page, follows the same rule.

use percent_encoding::percent_decode_str;

/// The base path of the server that is asked. Users' text has its quotes escaped, so in a page
/// `="ROOT` can only open a link of ours.
pub const ROOT: &str = "/passlens-export/";

/// File systems take 255 bytes.
const LONGEST_NAME: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Page,
    Data,
    Asset,
    NeedsServer,
}

#[derive(Debug)]
pub struct Place {
    pub kind: Kind,
    /// What to ask the server for, from its root.
    pub address: String,
    pub file: String,
    /// The file's address, with the query and the fragment that it keeps.
    link: String,
}

impl Place {
    pub fn of(link: &str) -> Self {
        let (address, fragment) = link.split_at(link.find('#').unwrap_or(link.len()));
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        let (kind, name) = match path.split('/').next().unwrap_or_default() {
            "" => (Kind::Page, "index.html".to_owned()),
            "explore" => {
                let link = format!("explore.html{}", &link[path.len()..]);
                return Self {
                    kind: Kind::Page,
                    address: path.into(),
                    file: "explore.html".into(),
                    link,
                };
            }
            "assets" => (Kind::Asset, path.to_owned()),
            "manual" if path.ends_with(".png") => (Kind::Data, path.to_owned()),
            "api" if path.starts_with("api/v1/tests/") => (Kind::Data, format!("{path}.json")),
            "manual" | "rules" | "tests" | "passes" => {
                let filters = query.split('&').filter(|it| !it.is_empty());
                let filters: String =
                    filters.map(|it| format!("~{}", it.replace(['=', '/'], "-"))).collect();
                (Kind::Page, format!("{path}{filters}.html"))
            }
            first => (Kind::NeedsServer, format!("{first}.html")),
        };
        let file = percent_decode_str(&name).decode_utf8_lossy().into_owned();
        // A pass has whatever name a RUN line gives it.
        let is_plain = |it: &str| {
            !["", ".", ".."].contains(&it) && it.len() <= LONGEST_NAME && !it.contains('\0')
        };
        if !file.split('/').all(is_plain) {
            return Self::of("search");
        }
        Self { kind, address: address.into(), file, link: name + fragment }
    }

    /// Makes the links of this place's page relative, and tells `found` where they lead.
    pub fn relink(&self, page: &str, mut found: impl FnMut(Self)) -> String {
        let up = format!("./{}", "../".repeat(self.file.matches('/').count()));
        let opening = format!("=\"{ROOT}");
        let mut pieces = page.split(&opening);
        let mut relinked = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (link, rest) = piece.split_once('"').unwrap_or((piece, ""));
            let link = link.replace("&#38;", "&").replace("&amp;", "&");
            let place = Self::of(&link);
            let target = if relinked.ends_with("data-root") { "" } else { &place.link };
            relinked += &format!("=\"{up}{}\"{rest}", target.replace('&', "&#38;"));
            if let Some(test) = link.strip_prefix("explore?test=") {
                found(Self::of(&format!(
                    "api/v1/tests/{}",
                    test.split(['&', '#']).next().unwrap_or(test)
                )));
            }
            found(place);
        }
        relinked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_become_relative_and_name_their_files() {
        let page = format!(
            r#"<html data-root="{ROOT}"><a href="{ROOT}explore?test=c/a%20b.ll#fn=f&#38;tab=run"><a href="{ROOT}tests/c?status=fail&#38;page=2">"#
        );
        let mut files = vec![];
        assert_eq!(
            Place::of("tests/c").relink(&page, |it| files.push(it.file)),
            r#"<html data-root="./../"><a href="./../explore.html?test=c/a%20b.ll#fn=f&#38;tab=run"><a href="./../tests/c~status-fail~page-2.html">"#
        );
        assert_eq!(
            files[1..],
            ["api/v1/tests/c/a b.ll.json", "explore.html", "tests/c~status-fail~page-2.html"]
        );
    }

    #[test]
    fn no_name_leads_out_of_the_folder() {
        for link in
            ["passes/../../x", "passes/%2E%2E/x", "passes//etc/x", "tests?pass=%2F..%2F..%2Fx"]
        {
            assert_eq!(Place::of(link).file, "search.html", "{link}");
        }
    }
}
