//! The manual: the README and `docs/`, as the site shows and searches them.

mod html;
mod page;
mod search;

use std::sync::LazyLock;

pub use page::{Page, Rule, Section};
pub use search::{Hit, search};

/// By their paths in the repository.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/manual.rs"));

/// In the order of the README's table of contents.
static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
    let text = |bytes| str::from_utf8(bytes).expect("it is UTF-8");
    let texts = FILES.iter().filter(|(file, _)| file.ends_with(".md"));
    let mut pages: Vec<_> = texts.map(|(file, bytes)| Page::read(file, text(bytes))).collect();
    let readme = text(FILES[0].1);
    pages[1..].sort_by_key(|page| readme.rfind(page.file).unwrap_or(usize::MAX));
    pages
});

pub fn pages() -> &'static [Page] {
    &PAGES
}

/// Where the site has a file of the repository: `docs/run.md` is at `manual/run`.
fn address_of(file: &str) -> Option<String> {
    FILES.iter().find(|(known, _)| *known == file)?;
    Some(match file.strip_suffix(".md").unwrap_or(file) {
        "README" => "manual".to_owned(),
        name => format!("manual/{}", name.trim_start_matches("docs/").to_lowercase()),
    })
}

pub fn picture(address: &str) -> Option<&'static [u8]> {
    let mut pictures = FILES.iter().filter(|(file, _)| file.ends_with(".png"));
    pictures.find(|(file, _)| address_of(file).as_deref() == Some(address)).map(|it| it.1)
}

/// An id that ends in `NAME` stands for any name.
pub fn rule(id: &str) -> Option<(&'static Page, &'static Rule)> {
    let fits = |rule: &Rule| match rule.id.strip_suffix("NAME") {
        Some(start) => id.starts_with(start),
        None => rule.id == id,
    };
    pages().iter().find_map(|page| Some((page, page.rules.iter().find(|it| fits(it))?)))
}

#[cfg(test)]
mod tests;
