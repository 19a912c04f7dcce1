//! The page's WebAssembly modules, with the JavaScript that loads them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

use crate::{Build, run, setting, watch};

const TARGET: &str = "wasm32-unknown-unknown";

/// These describe the outer build. Inherited, they would mix two compilers or two targets.
const OUTER_SETTINGS: &[&str] =
    &["CARGO_BUILD_BUILD_DIR", "LD_LIBRARY_PATH", "RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS"];

/// Returns the folder that holds `NAME.js` and `NAME_bg.wasm` for each module, and `TARGET.tables`.
pub fn compile(build: &Build) -> Result<PathBuf> {
    watch(&build.workspace.join("wasm"));
    watch(&build.workspace.join("Cargo.toml"));
    let folder = build.out.join("core");
    compile_module(build, "passlens-bindings", "core", &folder)?;
    compile_module(build, "passlens-viewer", "viewer", &folder)?;
    compile_module(build, "passlens-runner", "runner", &folder)?;
    compile_module(build, "passlens-demangler", "demangler", &folder)?;
    copy_tables(&build.workspace.join("wasm/targets"), &folder)?;
    Ok(folder)
}

fn copy_tables(targets: &Path, to: &Path) -> Result<()> {
    for entry in fs::read_dir(targets)? {
        let target = entry?;
        let tables = target.path().join("tables.bin");
        if tables.is_file() {
            fs::copy(tables, to.join(target.file_name()).with_extension("tables"))?;
        }
    }
    Ok(())
}

fn compile_module(build: &Build, package: &str, name: &str, folder: &Path) -> Result<()> {
    let profile = if build.release { "wasm" } else { "wasm-dev" };
    let target_folder = build.cache.join("target");

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(&build.workspace);
    cargo.args(["rustc", "--package", package, "--crate-type=cdylib"]);
    cargo.args(["--target", TARGET, "--profile", profile, "--target-dir"]).arg(&target_folder);
    for name in OUTER_SETTINGS {
        cargo.env_remove(name);
    }
    // `memchr` and `xxhash-rust`, which see every byte of a log, use vectors only with this.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128");
    if let Some(rustc) = setting("PASSLENS_WASM_RUSTC") {
        cargo.env("RUSTC", rustc);
    }
    run(&mut cargo, &format!("The page needs Rust's {TARGET} target: rustup target add {TARGET}"))?;

    let file = format!("{}.wasm", package.replace('-', "_"));
    Bindgen::new()
        .input_path(target_folder.join(TARGET).join(profile).join(file))
        .out_name(name)
        .web(true)?
        .demangle(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
