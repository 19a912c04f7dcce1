//! Reads the user's files. The path `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use passlens_engine::{MAX_SOURCE_BYTES, too_large};

pub struct Input {
    /// As messages name it.
    pub name: String,
    pub text: String,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_reader(path, open(path)?)
    }

    pub fn from_reader(path: &Path, reader: impl Read) -> Result<Self> {
        let name = display_name(path);
        let mut bytes = Vec::new();
        let mut reader = reader.take(MAX_SOURCE_BYTES as u64 + 1);
        reader.read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
        ensure!(bytes.len() <= MAX_SOURCE_BYTES, "{name}: {}", too_large().message);
        Ok(Self { name, text: encoding_rs::UTF_8.decode(&bytes).0.into_owned() })
    }
}

pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?))
}

/// As messages name it.
pub fn display_name(path: &Path) -> String {
    if path == "-" { "<stdin>".into() } else { path.display().to_string() }
}

/// The name that `%s` stands for.
pub fn file_name(path: &Path) -> String {
    path.file_name().filter(|_| path != "-").map_or("input".into(), |n| n.display().to_string())
}
