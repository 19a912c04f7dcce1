//! The project that the operator serves: a folder of sources, and the commands of its build.

mod survey;
mod table;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Context, Error, Result, bail, ensure};
use passlens_llvm::{Database, Origin, common_folder};

pub use survey::{ProjectLoop, SurveyOrder};
pub use table::{LoopFilter, LoopOrder, LoopTable};

use self::survey::Survey;
use crate::ServeArgs;
use crate::corpus::Sources;
use crate::workers::lock;

/// A build folder is looked for this far down, as in `build/debug`.
const BUILD_DEPTH: usize = 2;

pub struct Project {
    pub sources: Sources,
    survey: Survey,
    database_file: PathBuf,
    /// With the time at which its file was written.
    database: Mutex<(Option<SystemTime>, Arc<Database>)>,
}

impl Project {
    pub fn open(folder: &Path, args: &ServeArgs) -> Result<Self> {
        let (build, survey) = (args.build_dir.as_deref(), Survey::new(args, &args.data_folder()?));
        let root = folder.read_dir().and_then(|_| folder.canonicalize());
        let root = root.with_context(|| format!("cannot read the project {}", folder.display()))?;
        ensure!(root.to_str().is_some(), "the path of {} is not UTF-8", root.display());
        let database_file =
            build.map_or_else(|| find_database(folder), |it| Ok(Database::file_in(it)))?;
        let written = written_at(&database_file);
        let database = Database::open(&database_file).map_err(Error::msg)?;
        ensure!(!database.commands().is_empty(), "{} has no C or C++", database_file.display());

        // A symbolic link in the project is no way out of it.
        let outside = database.files().filter(|(real, command)| {
            !real.starts_with(&root) && !command.path().starts_with(&root)
        });
        let outside: Vec<&Path> = outside.map(|(real, _)| real).collect();
        let base = common_folder(outside.iter().filter_map(|file| file.parent())).unwrap_or(&root);
        let names = outside.iter().filter_map(|file| file.strip_prefix(base).ok()?.to_str());
        let elsewhere: BTreeSet<String> = names.map(String::from).collect();
        let sources = Sources { base: base.to_owned(), elsewhere, root: root.clone() };
        Ok(Self {
            sources,
            survey,
            database_file,
            database: Mutex::new((written, database.into())),
        })
    }

    /// As the build has last written it. While it is half written, the one before serves.
    pub fn database(&self) -> Arc<Database> {
        let (mut known, written) = (lock(&self.database), written_at(&self.database_file));
        if known.0 != written {
            known.0 = written;
            match Database::open(&self.database_file) {
                Ok(database) => known.1 = database.into(),
                Err(error) => tracing::warn!(error, "the project keeps its earlier commands"),
            }
        }
        known.1.clone()
    }

    /// For the text and the command that a browser sends. `opened` is a path in the project.
    pub fn origin(&self, opened: Option<&str>) -> Origin {
        let root = self.sources.root.clone();
        let of_file = |path| {
            let (file, database) = (self.sources.place_of(path)?, self.database());
            let command = database.command_for(&file).or_else(|| database.nearest(&file))?.clone();
            Some(Origin::Project { root: root.clone(), file, command })
        };
        opened.and_then(of_file).unwrap_or_else(|| Origin::Browser { project: Some(root.clone()) })
    }
}

fn written_at(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// The one nearest to the top. It does not guess between two builds.
fn find_database(folder: &Path) -> Result<PathBuf> {
    for depth in 0..=BUILD_DEPTH {
        let folders = walkdir::WalkDir::new(folder).min_depth(depth).max_depth(depth);
        let files = folders.sort_by_file_name().into_iter().flatten();
        let files = files.map(|entry| entry.path().join(Database::FILE_NAME));
        match &files.filter(|file| file.is_file()).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only.clone()),
            [first, second, ..] => bail!(
                "{} and {} are both builds of the project; choose a build folder with -p",
                first.display(),
                second.display()
            ),
        }
    }
    bail!(
        "{} has no {}; name its build folder with -p. CMake writes that file with \
         -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` for any other build",
        folder.display(),
        Database::FILE_NAME
    )
}
