//! Generates each target's `tables.bin` and `names.rs`, and the intrinsics, from the installed LLVM.

mod facts;
mod intrinsics;
mod names;
mod packing;
mod pool;

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use passlens_isa::Target;

pub fn run(check: bool) -> Result<()> {
    let update = |name: &str, bytes: &[u8]| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../wasm").join(name);
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            ensure!(!check, "wasm/{name} is stale: run `./dev tables`");
            fs::write(path, bytes)?;
        }
        Ok(())
    };
    for (target, facts) in Target::all().zip(facts::gather()?) {
        let folder = format!("targets/{}", passlens_targets::FOLDERS[target.place()]);
        update(&format!("{folder}/tables.bin"), &packing::of(target, &facts).encode())?;
        update(&format!("{folder}/names.rs"), names::of(target, &facts).as_bytes())?;
        if target.place() == 0 {
            update("model/isa/src/tables.bin", &packing::generic(target, &facts).encode())?;
            update("model/isa/src/names.rs", names::generic(&facts).as_bytes())?;
        }
    }
    update("model/ir/src/generated/intrinsics.txt", intrinsics::table()?.as_bytes())
}
