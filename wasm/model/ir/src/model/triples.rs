//! The data layouts that LLVM gives the triples of our targets.

const HEXAGON: &str = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-\
    f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048";
const LANAI: &str = "E-m:e-p:32:32-i64:64-a:0:32-n32-S64";

pub(super) fn layout_of(triple: &str) -> Option<String> {
    let (arch, system) = triple.split_once('-').unwrap_or((triple, ""));
    let is_arm = ["arm", "thumb", "xscale"].iter().any(|family| arch.starts_with(family));
    match arch {
        "" | "unknown" => Some(String::new()),
        "hexagon" => Some(HEXAGON.into()),
        "lanai" => Some(LANAI.into()),
        _ if is_arm && !arch.starts_with("arm64") => Some(arm(arch, system)),
        _ => None,
    }
}

fn arm(arch: &str, system: &str) -> String {
    let has = |words: &[&str]| words.iter().any(|word| system.contains(word));
    let is_mach_o = has(&["darwin", "ios", "macos", "tvos", "watchos", "driverkit", "macho"])
        && !system.ends_with("elf");
    let is_microcontroller =
        ["v6m", "v7m", "v7em", "v8m", "v8.1m"].iter().any(|m| arch.contains(m));
    let is_bare = has(&["none", "unknown-macho", "-eabi"]) && !has(&["eabihf"]);
    let apcs = "f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32";
    let aapcs = "i64:64-v128:64:128-a:0:32-n32-S64";
    let rest = match is_mach_o {
        true if is_microcontroller || is_bare || system == "macho" => aapcs,
        true if arch.ends_with("v7k") => "i64:64-a:0:32-n32-S128",
        true => apcs,
        false if has(&["netbsd"]) && !has(&["eabi"]) => apcs,
        false => aapcs,
    };
    let endian = if arch.contains("eb") { 'E' } else { 'e' };
    let is_coff = has(&["windows", "win32", "mingw"]) && !system.ends_with("elf");
    let mangling = if is_mach_o {
        'o'
    } else if is_coff {
        'w'
    } else {
        'e'
    };
    format!("{endian}-m:{mangling}-p:32:32-Fi8-{rest}")
}
