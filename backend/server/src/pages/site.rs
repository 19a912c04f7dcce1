//! The addresses of the pages.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::corpus::Filter;

#[derive(Clone, Serialize, Deserialize)]
pub struct Site {
    /// The base path, with a slash at each end.
    pub root: String,
    /// The name of the served project.
    pub project: Option<String>,
    /// The pages will be static files.
    pub is_exported: bool,
}

impl Site {
    /// `path` with those of `params` that have a value.
    pub fn url(&self, path: &str, params: &[(&str, &str)]) -> String {
        let mut url = format!("{}{}", self.root, encode(path));
        let given = params.iter().filter(|(_, value)| !value.is_empty());
        for (place, (name, value)) in given.enumerate() {
            url += &format!("{}{name}={}", if place == 0 { '?' } else { '&' }, encode(value));
        }
        url
    }

    pub fn asset(&self, name: &str) -> String {
        format!("{}assets/{}/{name}", self.root, passlens_assets::VERSION)
    }

    pub fn explore(&self, test: &str) -> String {
        self.url("explore", &[("test", test)])
    }

    pub fn rule(&self, id: &str) -> String {
        self.url(&format!("rules/{id}"), &[])
    }

    pub fn source(&self, test: &str) -> String {
        self.url(&format!("source/{test}"), &[])
    }

    pub fn raw(&self, test: &str) -> String {
        self.url(&format!("api/v1/files/{test}"), &[])
    }

    pub fn folder(&self, folder: &str) -> String {
        self.tests(&Filter { folder: folder.to_owned(), ..Filter::default() })
    }

    pub fn is_in_project(&self, path: &str) -> bool {
        self.project.is_some() && path.split('/').next() == self.project.as_deref()
    }

    pub fn pass(&self, pass: &str) -> String {
        self.tests(&Filter { pass: pass.to_owned(), ..Filter::default() })
    }

    pub fn tests(&self, filter: &Filter) -> String {
        let (path, pass) = match (&*filter.folder, &*filter.pass) {
            ("", "") => ("tests".to_owned(), ""),
            ("", pass) => (format!("passes/{pass}"), ""),
            (folder, pass) => (format!("tests/{folder}"), pass),
        };
        let status = filter.status.map_or("", |status| status.name());
        let page = filter.page.filter(|page| *page > 1).map(|page| page.to_string());
        let page = page.unwrap_or_default();
        let params =
            [("target", &*filter.target), ("pass", pass), ("status", status), ("page", &page)];
        self.url(&path, &params)
    }
}

fn encode(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}
