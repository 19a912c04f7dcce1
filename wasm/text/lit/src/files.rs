//! The in-memory file system that a test runs in.

use std::collections::BTreeMap;
use std::sync::Arc;

/// Files by path. Folders exist only as the prefixes of paths.
#[derive(Clone, Debug, Default)]
pub struct Files(BTreeMap<String, Arc<Vec<u8>>>);

const NULL_DEVICE: &str = "/dev/null";

impl Files {
    pub fn read(&self, path: &str) -> Option<&[u8]> {
        let file = self.0.get(&normalize(path)).map(|bytes| bytes.as_slice());
        file.or((path == NULL_DEVICE).then_some(&[]))
    }

    pub fn write(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        if path != NULL_DEVICE {
            self.0.insert(normalize(path), Arc::new(bytes.into()));
        }
    }

    pub fn append(&mut self, path: &str, bytes: &[u8]) {
        if path != NULL_DEVICE {
            Arc::make_mut(self.0.entry(normalize(path)).or_default()).extend_from_slice(bytes);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    pub fn total_size(&self) -> usize {
        self.0.values().map(|bytes| bytes.len()).sum()
    }

    /// Removes a file, or all the files below a folder. Tells whether there were any.
    pub fn remove(&mut self, path: &str) -> bool {
        let (path, count) = (normalize(path), self.0.len());
        self.0.retain(|name, _| {
            !name.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        });
        self.0.len() < count
    }
}

/// Resolves `.`, `..` and doubled slashes, so that each file has one name.
pub(crate) fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}
