//! Builds the core for WebAssembly, bundles the page, and lists the result for the crate to embed.
//!
//! `PASSLENS_ASSETS` names a folder of ready-made assets to embed instead.

mod core;
mod page;
mod table;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

struct Build {
    workspace: PathBuf,
    out: PathBuf,
    /// Holds intermediate files. `cargo clippy`, `test` and `build` each have an `out` of their
    /// own, but share this, and so compile the core once.
    cache: PathBuf,
    effort: Effort,
}

/// How much time the outer build's profile spends on the result.
enum Effort {
    Debug,
    Quick,
    Release,
}

fn main() -> Result<()> {
    let build = Build::from_cargo()?;
    let assets = match setting("PASSLENS_ASSETS") {
        Some(ready_made) => {
            watch(&ready_made);
            ready_made
        }
        None => page::bundle(&build, &core::compile(&build)?)?,
    };
    table::write(&assets, &build.out.join("assets.rs"))
}

impl Build {
    fn from_cargo() -> Result<Self> {
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let profile_folder = out.ancestors().find(|folder| folder.ends_with("build"));
        let cache = profile_folder.and_then(Path::parent).unwrap_or(&out).join("passlens-web");
        let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
        // Cargo calls every profile that inherits from `release` by that name.
        let effort = match env::var("PROFILE")?.as_str() {
            _ if cache.ends_with("quick/passlens-web") => Effort::Quick,
            "release" => Effort::Release,
            _ => Effort::Debug,
        };
        Ok(Self { workspace, out, cache, effort })
    }
}

fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// Runs `command`; `needs` says what it cannot do without.
fn run(command: &mut Command, needs: &str) -> Result<()> {
    let failure = format!("{} failed. {needs}", command.get_program().display());
    let status = command.stdout(std::io::stderr()).status().context(failure.clone())?;
    ensure!(status.success(), failure);
    Ok(())
}
