//! Who gave a text and its command. That decides what the compile may read.

use std::path::{Path, PathBuf};

use passlens_base::source::Diagnostic;
use passlens_engine::Notice;
use serde::{Deserialize, Serialize};

use super::{CompileCommand, Flag};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Anyone. It reads the toolchain's headers, and the project that the server has.
    Browser { project: Option<PathBuf> },
    /// The user who runs passlens. It reads what that user can, as clang would.
    Terminal {
        /// `-` is standard input.
        file: PathBuf,
        command: Option<CompileCommand>,
    },
    /// A browser that has opened a file of the served project. The command may be a neighbour's.
    ///
    /// As the project has them, text and command read the folders that the command names. Once the
    /// browser has changed either, they read outside the project only the files that they did before.
    Project { root: PathBuf, file: PathBuf, command: CompileCommand },
}

impl Default for Origin {
    fn default() -> Self {
        Self::Browser { project: None }
    }
}

impl Origin {
    /// The command that the user or the operator gave.
    pub fn command(&self) -> Option<&CompileCommand> {
        match self {
            Self::Browser { .. } => None,
            Self::Terminal { command, .. } => command.as_ref(),
            Self::Project { command, .. } => Some(command),
        }
    }

    /// Clang only says that it could not open the file.
    pub(crate) fn explain_denial(&self, diagnostics: &[Diagnostic]) -> Option<Notice> {
        let reach = match self {
            Self::Terminal { .. } => return None,
            Self::Browser { project: None } => "the toolchain's headers",
            Self::Browser { project: Some(_) } => "the toolchain's headers and the served project",
            Self::Project { .. } => {
                "the toolchain's headers, the served project and the folders that its command \
                 names. Once its text or flags are changed here, it reads from those folders only \
                 the files that it read before"
            }
        };
        let is_denial = |it: &Diagnostic| it.message.ends_with("': Permission denied");
        let message = format!("A compile for a browser reads only {reach}.");
        diagnostics.iter().any(is_denial).then(|| Notice::new("confined", message))
    }

    /// `None` for a text that is in no file.
    pub(super) fn file(&self) -> Option<&Path> {
        match self {
            Self::Browser { .. } => None,
            Self::Terminal { file, .. } | Self::Project { file, .. } => {
                Some(file.as_path()).filter(|file| *file != "-")
            }
        }
    }

    /// The folder in which a flag from elsewhere may name headers.
    pub(super) fn root(&self) -> Option<&Path> {
        match self {
            Self::Browser { project } => project.as_deref(),
            Self::Terminal { .. } => Some(Path::new("/")),
            Self::Project { root, .. } => Some(root),
        }
    }

    /// What any text and any command may read, besides the toolchain's headers.
    pub(super) fn open_to_all(&self) -> Vec<PathBuf> {
        if matches!(self, Self::Terminal { .. }) {
            return vec!["/".into()];
        }
        // A rule for the root would take in `.git` and `.env`, and one for a link its target.
        let entries = self.root().into_iter().flat_map(Path::read_dir).flatten().flatten();
        let shown = entries.filter(|entry| {
            !entry.file_name().as_encoded_bytes().starts_with(b".")
                && entry.file_type().is_ok_and(|kind| !kind.is_symlink())
        });
        shown.map(|entry| entry.path()).collect()
    }
}

/// The folders and files that a command names: headers, a profile, a configuration.
pub fn named_by(flags: &[Flag], file: &Path, directory: &Path) -> Vec<PathBuf> {
    let mut named: Vec<PathBuf> = file.parent().map(Path::to_owned).into_iter().collect();
    for flag in flags {
        if let Some(path) = flag.path().map(|path| directory.join(path)) {
            // A header includes those beside it.
            named.extend(path.parent().filter(|_| path.is_file()).map(Path::to_owned));
            named.push(path);
        } else if flag.is_among("-f* --config= -ivfsoverlay") {
            let value = flag.value.as_deref().or(flag.name.split_once('=').map(|it| it.1));
            named.extend(value.map(|it| directory.join(it)).filter(|path| path.is_file()));
        }
    }
    named.iter().filter_map(|path| path.canonicalize().ok()).collect()
}
