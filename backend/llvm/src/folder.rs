//! The temporary folder of one command, which holds the user's code.
//!
//! Its owner keeps a lock on it. The system drops the lock however the owner ends, so a folder
//! that can be locked is abandoned.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{env, io};

use tempfile::TempDir;

const PREFIX: &str = "passlens-llvm-";

/// Removed when it is dropped.
pub struct Folder {
    folder: TempDir,
    _lock: File,
}

impl Folder {
    pub fn new() -> io::Result<Self> {
        loop {
            let private = Permissions::from_mode(0o700);
            let folder = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir()?;
            let lock = File::open(folder.path()).inspect(|handle| _ = handle.lock());
            // Until it was locked, another process could take it for abandoned.
            if folder.path().try_exists()? {
                return Ok(Self { folder, _lock: lock? });
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the folders that killed processes of this user have left.
pub fn clear_abandoned_folders() {
    let user = rustix::process::geteuid().as_raw();
    for entry in env::temp_dir().read_dir().into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|about| about.is_dir() && about.uid() == user)
            && let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

/// The usual place for what a command keeps from one run to the next.
pub fn cache_folder(command: &str) -> Option<PathBuf> {
    let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(caches.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("passlens").join(command))
}
