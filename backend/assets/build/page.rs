//! The page's scripts and styles. They are bundled in a copy of `web/`, which stays untouched.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{Build, Effort, run, watch};

const LOCK_FILE: &str = "package-lock.json";
const INPUTS: &[&str] = &[".npmrc", "package.json", LOCK_FILE, "tsconfig.json", "scripts", "src"];
const NEEDS_NODE: &str = "The page needs Node.js 20 or later, with npm.";

/// Returns the folder of finished assets.
pub fn bundle(build: &Build, core: &Path) -> Result<PathBuf> {
    let copy = build.cache.join("web");
    fs::create_dir_all(&copy)?;
    let turn = File::create(build.cache.join("web.lock"))?;
    turn.lock()?;

    for input in INPUTS {
        let original = build.workspace.join("web").join(input);
        watch(&original);
        mirror(&original, &copy.join(input))?;
    }
    install_packages(&copy)?;

    let assets = build.out.join("assets");
    make_empty(&assets)?;
    let mut node = Command::new("node");
    node.current_dir(&copy).arg("scripts/bundle.js").arg(&assets).arg("--core").arg(core);
    match build.effort {
        Effort::Debug => &mut node,
        Effort::Quick => node.args(["--release", "--quick"]),
        Effort::Release => node.arg("--release"),
    };
    run(&mut node, NEEDS_NODE)?;
    Ok(assets)
}

fn install_packages(web: &Path) -> Result<()> {
    let wanted = fs::read(web.join(LOCK_FILE))?;
    let installed = web.join("node_modules/.installed-from");
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        run(Command::new("npm").current_dir(web).args(["ci", "--omit=dev"]), NEEDS_NODE)?;
        fs::write(installed, wanted)?;
    }
    Ok(())
}

fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    make_empty(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        mirror(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn make_empty(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)
}
