//! A test's files, copied into a command's folder and back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use passlens_lit::Files;

use crate::folder::Folder;

/// Stands for each of the folders above the test's own, whose names it does not know.
const ANCESTOR: &str = "_";
const MOST_ANCESTORS: usize = 32;
/// In all paths together. Each may become a file or a folder on the disk.
const MOST_NAMES: usize = 50_000;

pub struct Mirror<'a> {
    root: &'a Path,
    /// Between the root and the test's folder: as many as it takes to hold `../../Inputs/a.ll`.
    ancestors: usize,
    /// The working folder.
    pub directory: PathBuf,
}

impl<'a> Mirror<'a> {
    pub fn of(files: &Files, root: &'a Path) -> io::Result<Self> {
        let paths = || files.iter().map(|(path, _)| path).chain(files.folders());
        // A path has `..` only at its start, so with these two checks it stays below the root.
        let climb = |path: &str| path.split('/').take_while(|name| *name == "..").count();
        let ancestors = paths().chain([files.directory()]).map(climb).max().unwrap_or(0);
        if ancestors > MOST_ANCESTORS || paths().any(|path| path.starts_with('/')) {
            return Err(outside());
        }
        if paths().flat_map(|path| path.split('/')).nth(MOST_NAMES).is_some() {
            return Err(io::Error::other("the test has too many files"));
        }
        let start = root.join(vec![ANCESTOR; ancestors].join("/"));
        let directory = start.join(files.directory());
        fs::create_dir_all(&start)?;
        let parents = files.iter().filter_map(|(path, _)| Some(path.rsplit_once('/')?.0));
        let mut folders: Vec<_> =
            parents.chain(files.folders()).chain([files.directory()]).collect();
        folders.dedup();
        folders.iter().try_for_each(|folder| fs::create_dir_all(start.join(folder)))?;
        files.iter().try_for_each(|(path, bytes)| fs::write(start.join(path), bytes))?;
        Ok(Self { root, ancestors, directory })
    }

    /// `room` is how much the files may have grown.
    pub fn read_back(&self, files: &mut Files, room: u64) -> io::Result<()> {
        let (mut now, mut room) = (files.emptied(), room + files.total_size() as u64);
        collect(self.root, &vec![".."; self.ancestors], &mut now, &mut room)?;
        now.enter(files.directory());
        *files = now;
        Ok(())
    }
}

/// One folder for all commands of a test, which knows its files by their real, absolute paths.
pub struct Home {
    _folder: Folder,
    pub root: String,
    /// What the folder holds.
    held: Files,
}

impl Home {
    pub fn new() -> io::Result<Self> {
        let folder = Folder::new()?;
        let root = folder.path().canonicalize()?.display().to_string();
        Ok(Self { _folder: folder, root, held: Files::default() })
    }

    /// Files that have not changed keep their times and modes.
    pub fn update(&self, files: &Files) -> io::Result<()> {
        let mut paths = files.iter().map(|(path, _)| path).chain(files.folders());
        if !paths.all(|path| Path::new(path).starts_with(&self.root)) {
            return Err(outside());
        }
        let gone = self.held.iter().map(|(path, _)| path).filter(|path| files.read(path).is_none());
        gone.into_iter().try_for_each(fs::remove_file)?;
        for folder in self.held.folders().filter(|folder| !files.is_folder(folder)) {
            // It may have gone with the one above it.
            fs::remove_dir_all(folder).ok();
        }
        files.folders().try_for_each(fs::create_dir_all)?;
        for (path, bytes) in files.changed_since(&self.held) {
            Path::new(path).parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, bytes)?;
        }
        Ok(())
    }

    pub fn read_back(&mut self, files: &mut Files, room: u64) -> io::Result<()> {
        let (mut now, mut room) = (files.emptied(), room + files.total_size() as u64);
        collect(self.root.as_ref(), &[&self.root], &mut now, &mut room)?;
        now.enter(files.directory());
        (self.held, *files) = (now.clone(), now);
        Ok(())
    }
}

fn outside() -> io::Error {
    io::Error::other("the test has written outside its own files")
}

/// Reads all below `folder`, which `files` knows by the path of these `names`.
pub fn collect(folder: &Path, names: &[&str], files: &mut Files, room: &mut u64) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (name, about) = (entry.file_name().display().to_string(), entry.metadata()?);
        let below = match names {
            [higher @ .., ".."] if name == ANCESTOR => higher.to_vec(),
            _ => [names, &[&name]].concat(),
        };
        if about.is_dir() {
            files.make_folder(&below.join("/"));
            collect(&entry.path(), &below, files, room)?;
        } else if about.is_file() {
            *room = room.checked_sub(about.len()).ok_or(io::ErrorKind::FileTooLarge)?;
            files.write(&below.join("/"), fs::read(entry.path())?);
        }
    }
    Ok(())
}
