//! Takes away a process's access to files, the network and other processes.

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};

use super::Launch;

/// An older kernel enforces the part of it that it knows.
const WANTED: ABI = ABI::V6;

pub fn has_landlock() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        strict.handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create).is_ok()
    });
    *ANSWER
}

/// Gives the function that the child calls to enter its confinement.
pub fn prepare(
    launch: &Launch,
) -> io::Result<impl FnMut() -> io::Result<()> + Send + Sync + use<>> {
    let ruleset = has_landlock().then(|| ruleset(launch));
    let mut ruleset = ruleset.transpose().map_err(io::Error::other)?;
    Ok(move || {
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        match ruleset.take().map(RulesetCreated::restrict_self) {
            None => Ok(()),
            Some(Ok(status)) if status.ruleset != RulesetStatus::NotEnforced => Ok(()),
            Some(_) => Err(io::ErrorKind::PermissionDenied.into()),
        }
    })
}

fn ruleset(launch: &Launch) -> Result<RulesetCreated, RulesetError> {
    use AccessFs::{
        MakeDir, MakeReg, ReadDir, ReadFile, Refer, RemoveDir, RemoveFile, Truncate, WriteFile,
    };
    let plain_files = ReadFile | WriteFile | Truncate | ReadDir | MakeReg | RemoveFile;
    let with_folders = launch.makes_folders.then_some(launch.folder);
    Ruleset::default()
        .handle_access(AccessFs::from_all(WANTED))?
        .handle_access(AccessNet::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(launch.readable, AccessFs::from_read(WANTED)))?
        .add_rules(path_beneath_rules(launch.sources, ReadFile | ReadDir))?
        .add_rules(path_beneath_rules(with_folders, MakeDir | RemoveDir | Refer))?
        .add_rules(path_beneath_rules([launch.folder, Path::new("/dev/null")], plain_files))
}
