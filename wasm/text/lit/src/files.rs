//! The in-memory file system that a test runs in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Files and folders by path. Relative paths are read from the working folder.
#[derive(Clone, Debug, Default)]
pub struct Files {
    files: BTreeMap<String, Arc<Vec<u8>>>,
    /// Those that were made by name. Any other exists as long as it holds a file.
    folders: BTreeSet<String>,
    directory: String,
    /// The test's folder, if it is known by an absolute path.
    home: Option<String>,
}

const NULL_DEVICE: &str = "/dev/null";

impl Files {
    /// Without any file, for a test in this folder.
    pub(crate) fn around(folder: &str) -> Self {
        Self { home: folder.starts_with('/').then(|| folder.to_owned()), ..Self::default() }
    }

    /// For the same test, without any file or working folder.
    pub fn emptied(&self) -> Self {
        Self { home: self.home.clone(), ..Self::default() }
    }

    /// Whether the path names a file of the machine's, and none of the test's.
    pub(crate) fn is_outside(&self, path: &str) -> bool {
        path.starts_with('/') && !self.home.as_ref().is_some_and(|home| is_within(path, home))
    }

    pub fn read(&self, path: &str) -> Option<&[u8]> {
        let file = self.files.get(&self.resolve(path)).map(|bytes| bytes.as_slice());
        file.or((path == NULL_DEVICE).then_some(&[]))
    }

    pub fn write(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        if path != NULL_DEVICE {
            self.files.insert(self.resolve(path), Arc::new(bytes.into()));
        }
    }

    pub fn append(&mut self, path: &str, bytes: &[u8]) {
        if path != NULL_DEVICE {
            let file = self.files.entry(self.resolve(path)).or_default();
            Arc::make_mut(file).extend_from_slice(bytes);
        }
    }

    pub fn make_folder(&mut self, path: &str) {
        self.folders.insert(self.resolve(path));
    }

    pub fn is_folder(&self, path: &str) -> bool {
        let path = self.resolve(path);
        path.is_empty() || self.folders.contains(&path) || self.below(&path).next().is_some()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let names = self.below(&self.resolve(folder)).filter_map(|rest| rest.split('/').next());
        let names: BTreeSet<_> = names.filter(|name| !matches!(*name, "" | "..")).collect();
        names.into_iter().map(str::to_owned).collect()
    }

    /// What follows `folder/` in each path that starts so.
    fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let files = self.files.range(start.clone()..).map(|(path, _)| path);
        let folders = self.folders.range(start.clone()..);
        let again = start.clone();
        let files = files.map_while(move |path| path.strip_prefix(&start));
        files.chain(folders.map_while(move |path| path.strip_prefix(&again)))
    }

    /// Paths are given as from the folder that the test starts in, like those of `folders`.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    /// The files that are new, or hold something else.
    pub fn changed_since(&self, earlier: &Self) -> impl Iterator<Item = (&str, &[u8])> {
        let changed =
            self.files.iter().filter(|(path, bytes)| earlier.files.get(*path) != Some(bytes));
        changed.map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(String::as_str)
    }

    /// The working folder. It is empty for the one that the test starts in.
    pub fn directory(&self) -> &str {
        &self.directory
    }

    /// `directory` is given as from the folder that the test starts in.
    pub fn enter(&mut self, directory: &str) {
        directory.clone_into(&mut self.directory);
    }

    /// The one name that a file has, whatever the working folder.
    pub fn resolve(&self, path: &str) -> String {
        join(&self.directory, path)
    }

    pub fn total_size(&self) -> usize {
        self.files.values().map(|bytes| bytes.len()).sum()
    }

    /// Removes a file, or a folder with all that it holds. Tells whether there was one.
    pub fn remove(&mut self, path: &str) -> bool {
        let (path, count) = (self.resolve(path), self.files.len() + self.folders.len());
        self.files.retain(|name, _| !is_within(name, &path));
        self.folders.retain(|name| !is_within(name, &path));
        self.files.len() + self.folders.len() < count
    }
}

/// Whether `path` is `folder`, or lies below it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn join(folder: &str, path: &str) -> String {
    let stands_alone = folder.is_empty() || path.starts_with('/');
    if stands_alone { normalize(path) } else { normalize(&format!("{folder}/{path}")) }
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
