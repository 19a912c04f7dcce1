//! A test's inputs, packed to go where its corpus does not: into the browser, or into a link.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use passlens_base::link::{bytes_as_text, bytes_from_text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fetcher, Sibling, Siblings};
use crate::config::LOCAL_CONFIG;
use crate::{Config, Features, Files, RunLine, Script};

/// Larger inputs are all left out, which makes the lines that read them unsupported.
const MOST_BYTES: usize = 4 << 20;

/// Files by their paths from the test's folder. `null` says that there is no such file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Inputs(BTreeMap<String, Option<Content>>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "InputContent")]
enum Content {
    Text(String),
    /// URL-safe, and without padding.
    Binary {
        base64: String,
    },
}

impl Inputs {
    /// All that the test names, and the `lit.local.cfg` files that apply to it.
    pub fn gather(name: &str, text: &str, siblings: Siblings) -> Self {
        let found = RefCell::new(BTreeMap::new());
        let size = Cell::new(0);
        let look_up = |path: &str, is_named: bool| {
            let sibling = siblings(path);
            let content = match &sibling {
                Some(Sibling::File(bytes)) => {
                    size.set(size.get() + bytes.len());
                    Some(Content::of(bytes))
                }
                Some(Sibling::Missing) if is_named => None,
                _ => return sibling,
            };
            found.borrow_mut().insert(path.to_owned(), content);
            sibling
        };
        let of_config = |path: &str| {
            if path.ends_with(LOCAL_CONFIG) { look_up(path, false) } else { siblings(path) }
        };
        let script = Script::parse_for(name, text, &Config::find(&of_config, Features::default()));
        let configs = found.borrow().clone();
        let named = |path: &str| if size.get() > MOST_BYTES { None } else { look_up(path, true) };
        let mut files = Files::default();
        files.write(name, []);
        let mut fetcher = Fetcher::new(&named, "");
        for command in script.runs.iter().flat_map(RunLine::commands) {
            fetcher.fetch_for(command, &mut files).ok();
        }
        Self(if size.get() > MOST_BYTES { configs } else { found.take() })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What is carried comes first, since a link outlives changes to the corpus.
    pub fn look_up(&self, path: &str, corpus: Siblings) -> Option<Sibling> {
        match self.0.get(path) {
            Some(Some(Content::Text(text))) => Some(Sibling::File(text.clone().into())),
            Some(Some(Content::Binary { base64 })) => bytes_from_text(base64).map(Sibling::File),
            Some(None) => Some(Sibling::Missing),
            None => match corpus(path) {
                absent @ (None | Some(Sibling::Missing)) => self.folder(path).or(absent),
                found => found,
            },
        }
    }

    fn folder(&self, path: &str) -> Option<Sibling> {
        let start = if path.is_empty() { String::new() } else { format!("{path}/") };
        let below = self.0.range(start.clone()..).map_while(|(path, _)| path.strip_prefix(&start));
        let names = below.filter_map(|rest| rest.split('/').next());
        let is_plain = |name: &&str| !matches!(*name, "" | "." | ".." | LOCAL_CONFIG);
        let names: BTreeSet<_> = names.filter(is_plain).map(str::to_owned).collect();
        (!names.is_empty()).then(|| Sibling::Folder(names.into_iter().collect()))
    }
}

impl Content {
    fn of(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => Self::Text(text.to_owned()),
            Err(_) => Self::Binary { base64: bytes_as_text(bytes) },
        }
    }
}
