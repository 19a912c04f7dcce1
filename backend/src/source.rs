//! How a command names C and C++, as clang's own tools do: `FILE -- FLAGS…`, or `-p BUILD_DIR`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use passlens_llvm::{CompileCommand, Database, Origin, is_compiler, is_source_or_header};

#[derive(Clone, Default, clap::Args)]
pub struct SourceArgs {
    /// Take each file's flags from the compile_commands.json of this folder.
    #[arg(short = 'p', value_name = "BUILD_DIR")]
    build: Option<PathBuf>,
    /// Flags for clang, or a whole command for clang or GCC. With -p, they follow the file's own.
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<String>,
}

impl SourceArgs {
    /// Takes a compiler's command that was given in one word.
    pub fn with_command(&self, line: &str) -> Option<Self> {
        let flags = passlens_lit::split_words(line).ok().filter(|words| is_compiler(words))?;
        Some(Self { build: self.build.clone(), flags: [flags, self.flags.clone()].concat() })
    }

    pub fn is_given(&self) -> bool {
        self.build.is_some() || !self.flags.is_empty()
    }

    pub fn origin(&self, file: &Path) -> Result<Origin> {
        self.origin_in(self.database()?.as_ref(), file)
    }

    /// With `-p`, a folder stands for the build's files in it, and no path for all of them.
    pub fn origins(&self, paths: &[PathBuf]) -> Result<Vec<(PathBuf, Origin)>> {
        let database = self.database()?;
        let mut files = Vec::new();
        if paths.is_empty() {
            let all = database.as_ref().context("name a file, or a build folder with `-p`")?;
            files.extend(all.files().map(|(_, command)| command.path()));
            ensure!(!files.is_empty(), "the build compiles no C or C++");
        }
        for path in paths {
            let Some(database) = database.as_ref().filter(|_| path.is_dir()) else {
                files.push(path.clone());
                continue;
            };
            let (folder, count) = (path.canonicalize()?, files.len());
            let inside = database.files().filter(|(file, _)| file.starts_with(&folder));
            files.extend(inside.map(|(_, command)| command.path()));
            ensure!(files.len() > count, "the build compiles nothing in {}", path.display());
        }
        let with_origin =
            |file: PathBuf| Ok((file.clone(), self.origin_in(database.as_ref(), &file)?));
        files.into_iter().map(with_origin).collect()
    }

    fn database(&self) -> Result<Option<Database>> {
        self.build.as_deref().map(Database::open).transpose().map_err(Error::msg)
    }

    fn origin_in(&self, database: Option<&Database>, file: &Path) -> Result<Origin> {
        ensure!(
            !is_ir_or_mir(file) || database.is_none() && self.flags.is_empty(),
            "{} is not C or C++, so it takes neither `-p` nor clang's flags",
            file.display()
        );
        let names_compiler = is_compiler(&self.flags);
        let command = match database {
            Some(database) => {
                ensure!(!names_compiler, "with `-p`, give only further flags, and no compiler");
                let nearest = || database.nearest(file).filter(|_| is_source_or_header(file));
                let command = database.command_for(file).or_else(nearest);
                let mut command = command
                    .with_context(|| format!("the build has no command for {}", file.display()))?
                    .clone();
                let end = command.words.iter().position(|word| word == "--");
                let end = end.unwrap_or(command.words.len());
                command.words.splice(end..end, self.flags.iter().cloned());
                Some(command)
            }
            None if self.flags.is_empty() => None,
            None => Some(CompileCommand {
                directory: env::current_dir().context("cannot find the current folder")?,
                file: file.display().to_string(),
                words: [&["clang".into()][usize::from(names_compiler)..], &self.flags].concat(),
            }),
        };
        Ok(Origin::Terminal { file: file.to_owned(), command })
    }
}

pub fn is_ir_or_mir(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "ll" || ending == "mir")
}
