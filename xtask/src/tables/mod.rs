//! Generates each target's `tables.bin` and `names.rs`, and the intrinsics, from the installed LLVM.

mod facts;
mod intrinsics;
mod names;
mod packing;
mod pool;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use passlens_isa::Target;
use passlens_isa::tables::Tables;

pub use facts::build_dumper;

pub fn run(check: bool) -> Result<()> {
    let update = |name: &str, bytes: &[u8]| {
        let path = in_wasm(name);
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            ensure!(!check, "wasm/{name} is stale: run `./dev tables`");
            fs::write(path, bytes)?;
        }
        Ok(())
    };
    for (target, facts) in Target::all().zip(facts::gather()?) {
        let folder = format!("targets/{}", passlens_targets::FOLDERS[target.place()]);
        let tables = Tables { guide: guide(&folder)?, ..packing::of(target, &facts) };
        update(&format!("{folder}/tables.bin"), &tables.encode())?;
        update(&format!("{folder}/names.rs"), names::of(target, &facts).as_bytes())?;
        if target.place() == 0 {
            update("model/isa/src/tables.bin", &packing::generic(target, &facts).encode())?;
            update("model/isa/src/names.rs", names::generic(&facts).as_bytes())?;
        }
    }
    update("model/ir/src/generated/intrinsics.txt", intrinsics::table()?.as_bytes())
}

fn in_wasm(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../wasm").join(name)
}

/// The target's own guide and the generic one, without comments and padding.
fn guide(folder: &str) -> Result<String> {
    let own = in_wasm(folder).join("guide.txt");
    if !own.exists() {
        return Ok(String::new());
    }
    let text = fs::read_to_string(own)? + &fs::read_to_string(in_wasm("targets/guide.txt"))?;
    let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(rows.map(|row| Vec::from_iter(row.split_whitespace()).join(" ") + "\n").collect())
}
