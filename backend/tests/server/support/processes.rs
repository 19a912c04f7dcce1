//! The processes below a server, from `/proc`.

use std::fs;

use super::Server;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(u32);

impl Process {
    fn field(self, name: &str) -> Option<String> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0)).ok()?;
        let value = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
        Some(value.trim().to_owned())
    }

    /// One that only waits for its parent to notice has ended too.
    pub fn has_ended(self) -> bool {
        self.field("State").is_none_or(|state| state.starts_with('Z'))
    }

    pub fn children(self) -> Vec<Self> {
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let all = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok().map(Self));
        all.filter(|it| it.field("PPid") == Some(self.0.to_string())).collect()
    }

    pub fn has_word(self, word: &str) -> bool {
        let line = fs::read_to_string(format!("/proc/{}/cmdline", self.0)).unwrap_or_default();
        line.split('\0').any(|it| it == word)
    }
}

impl Server {
    /// Those that do requests, and not the indexer's.
    pub fn workers(&self) -> Vec<Process> {
        let children = Process(self.process.id()).children().into_iter();
        children.filter(|it| it.has_word("worker") && !it.has_word("--background")).collect()
    }
}
