//! Runs one of LLVM's scripts that rewrite a test's CHECK lines.
//!
//! Such a script is the user's own, and starts a shell and LLVM's programs. So it may read and run
//! whatever the user can. It writes only to the folder of its copy of the test.

use std::path::{Path, PathBuf};
use std::{env, fs};

use passlens_lit::Exit;

use crate::confine::Launch;
use crate::job::{Job, Ran};

impl Job<'_> {
    /// Gives the text as `script` leaves it. This LLVM's programs come first on its PATH.
    pub fn rewrite_with(&self, script: &Path, name: &str, text: &str) -> Result<String, String> {
        let programs = self.llvm.llc.path.parent().map(PathBuf::from);
        let usual =
            env::var_os("PATH").filter(|it| !it.is_empty()).unwrap_or("/usr/bin:/bin".into());
        let path = env::join_paths(programs.into_iter().chain(env::split_paths(&usual)));
        let path = path.map_err(|error| error.to_string())?.display().to_string();
        let environment = [("PATH".into(), path), ("PYTHONUTF8".into(), "1".into())];
        let args =
            ["python3".into(), "-B".into(), script.display().to_string(), format!("./{name}")];
        let title = script.file_name().unwrap_or_default().display().to_string();
        let mut rewritten = String::new();
        let Ran { output, stopped } = self.in_a_folder(&title, |folder, launch| {
            fs::write(folder.join(name), text)?;
            let outcome = launch(&Launch {
                program: Path::new("/usr/bin/env"),
                readable: &["/".into()],
                environment: &environment,
                makes_folders: true,
                merges_streams: true,
                ..Launch::of(&self.llvm.llc, &args, folder)
            })?;
            rewritten = fs::read_to_string(folder.join(name))?;
            Ok(outcome)
        });
        stopped.map_or(Ok(()), Err)?;
        let said = String::from_utf8_lossy(&output.stdout);
        let last_words = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        match output.exit {
            Exit::SUCCESS => Ok(rewritten),
            _ => Err(format!("`{title}` failed: {}", last_words.trim())),
        }
    }
}
