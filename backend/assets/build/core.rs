//! The page's WebAssembly modules, with the JavaScript that loads them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

use crate::{Build, Effort, run, setting, watch};

const TARGET: &str = "wasm32-unknown-unknown";

/// Each module's package, and the name of its files.
const MODULES: [(&str, &str); 4] = [
    ("passlens-bindings", "core"),
    ("passlens-viewer", "viewer"),
    ("passlens-runner", "runner"),
    ("passlens-demangler", "demangler"),
];

/// These describe the outer build. Inherited, they would mix two compilers or two targets.
const OUTER_SETTINGS: &[&str] =
    &["CARGO_BUILD_BUILD_DIR", "LD_LIBRARY_PATH", "RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS"];

/// Returns the folder that holds `NAME.js` and `NAME_bg.wasm` for each module, and `TARGET.tables`.
pub fn compile(build: &Build) -> Result<PathBuf> {
    watch(&build.workspace.join("wasm"));
    watch(&build.workspace.join("Cargo.toml"));
    let folder = build.out.join("core");
    let compiled = compile_modules(build)?;
    thread::scope(|scope| {
        let (compiled, folder) = (&compiled, &folder);
        let threads = MODULES.map(|module| scope.spawn(move || bind(module, compiled, folder)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("wasm-bindgen panicked"))
    })?;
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

/// In one call, so that what the modules share is compiled once. Returns the folder of the results.
fn compile_modules(build: &Build) -> Result<PathBuf> {
    let profile = match build.effort {
        Effort::Debug => "wasm-dev",
        Effort::Quick => "wasm-quick",
        Effort::Release => "wasm",
    };
    let target_folder = build.cache.join("target");

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(&build.workspace);
    cargo.arg("build").args(MODULES.iter().flat_map(|(package, _)| ["--package", package]));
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
    Ok(target_folder.join(TARGET).join(profile))
}

fn bind((package, name): (&str, &str), compiled: &Path, folder: &Path) -> Result<()> {
    Bindgen::new()
        .input_path(compiled.join(package.replace('-', "_")).with_extension("wasm"))
        .out_name(name)
        .web(true)?
        .demangle(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
