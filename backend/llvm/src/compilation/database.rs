//! `compile_commands.json`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::command::split;
use super::{CompileCommand, has_ending, is_source, normalise};

/// A build's commands for C and C++. Of several for one file, the first counts.
#[derive(Debug, Default)]
pub struct Database {
    commands: Vec<CompileCommand>,
    /// By each file's path without symbolic links.
    places: BTreeMap<PathBuf, usize>,
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Database {
    pub const FILE_NAME: &str = "compile_commands.json";

    /// The file that a build folder holds. `build` may also be that file.
    pub fn file_in(build: &Path) -> PathBuf {
        let is_file = build.is_file() || has_ending(build, &["json"]);
        if is_file { build.to_owned() } else { build.join(Self::FILE_NAME) }
    }

    pub fn open(build: &Path) -> Result<Self, String> {
        let path = Self::file_in(build);
        let unreadable = |error| {
            format!(
                "cannot read {}: {error}; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, \
                 and `bear -- make` for any other build",
                path.display()
            )
        };
        let bytes = fs::read(&path).map_err(unreadable)?;
        let whole = std::path::absolute(&path).map_err(unreadable)?;
        Self::read(&encoding_rs::UTF_8.decode(&bytes).0, whole.parent().unwrap_or(&whole))
            .map_err(|cause| format!("{}: {cause}", path.display()))
    }

    fn read(json: &str, folder: &Path) -> Result<Self, String> {
        let entries: Vec<Entry> = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let mut database = Self::default();
        for Entry { directory, file, arguments, command } in entries {
            let words = match (arguments, command) {
                _ if !is_source(&file) => continue,
                (Some(words), _) => words,
                (None, Some(line)) => {
                    split(&line).map_err(|cause| format!("in the command for {file}, {cause}"))?
                }
                (None, None) => return Err(format!("{file} has no `arguments` and no `command`")),
            };
            let command = CompileCommand { directory: folder.join(directory), file, words };
            let next = database.commands.len();
            let real = real_path(&command.directory.join(&command.file));
            if *database.places.entry(real).or_insert(next) == next {
                database.commands.push(command);
            }
        }
        Ok(database)
    }

    pub fn commands(&self) -> &[CompileCommand] {
        &self.commands
    }

    /// Each file's path without symbolic links, with its command.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &CompileCommand)> {
        self.places.iter().map(|(path, &place)| (path.as_path(), &self.commands[place]))
    }

    pub fn command_for(&self, file: &Path) -> Option<&CompileCommand> {
        self.places.get(&real_path(file)).map(|&place| &self.commands[place])
    }

    /// For a header, or a source that the build leaves out: the command of the file with the same
    /// stem, or else of the nearest.
    pub fn nearest(&self, file: &Path) -> Option<&CompileCommand> {
        let file = real_path(file);
        let nearness = |other: &Path| {
            let shared = other.components().zip(file.components()).take_while(|(a, b)| a == b);
            let is_same = |part: fn(&Path) -> Option<&OsStr>| part(other) == part(&file);
            let speaks_alike = !is_source(&file) || is_same(Path::extension);
            (speaks_alike, is_same(Path::file_stem), shared.count())
        };
        let nearest = self.places.iter().rev().max_by_key(|(other, _)| nearness(other));
        nearest.map(|(_, &place)| &self.commands[place])
    }
}

fn real_path(path: &Path) -> PathBuf {
    let absolute = || std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    path.canonicalize().unwrap_or_else(|_| normalise(&absolute()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_are_read_and_only_c_counts() {
        let json = r#"[
            {"directory": "/p/build", "file": "../a b.c", "command": "cc -DN=\\\"1\\\" '../a b.c'"},
            {"directory": "/p/build", "file": "/p/a b.c", "command": "cc -DSECOND"},
            {"directory": ".", "file": "/p/lib/c.cpp", "arguments": ["c++", "-Ia b"], "output": "o"},
            {"directory": "/p", "file": "start.S", "command": "cc start.S"}]"#;
        let database = Database::read(json, Path::new("/p/build")).unwrap();
        let words = |command: Option<&CompileCommand>| command.unwrap().words.join("|");
        assert_eq!(database.commands().len(), 2);
        assert_eq!(words(database.command_for("/p/a b.c".as_ref())), "cc|-DN=\"1\"|../a b.c");
        assert_eq!(words(database.nearest("/p/lib/d.h".as_ref())), "c++|-Ia b");
        assert!(words(database.nearest("/p/lib/d.c".as_ref())).starts_with("cc"));
        let error = Database::read("[\n{\"file\": \"a.c\"}]", Path::new("/")).unwrap_err();
        assert_eq!(error, "missing field `directory` at line 2 column 15");
    }
}
