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
        _ if arch.starts_with("aarch64") || arch.starts_with("arm64") => {
            Some(aarch64(arch, system))
        }
        "x86_64" | "x86_64h" | "amd64" => Some(x86_64(system)),
        "i386" | "i486" | "i586" | "i686" if !system.contains("elfiamcu") => Some(x86_32(system)),
        _ if is_arm => Some(arm(arch, system)),
        _ => None,
    }
}

/// The letter for the way in which the object format mangles names.
fn mangling(system: &str) -> char {
    let has = |words: &[&str]| words.iter().any(|word| system.contains(word));
    match system.ends_with("elf") {
        false
            if has(&[
                "darwin",
                "ios",
                "macos",
                "tvos",
                "watchos",
                "xros",
                "driverkit",
                "macho",
            ]) =>
        {
            'o'
        }
        false if has(&["windows", "win32", "mingw", "uefi"]) => 'w',
        _ => 'e',
    }
}

fn aarch64(arch: &str, system: &str) -> String {
    let (endian, mangling) = (if arch.ends_with("_be") { 'E' } else { 'e' }, mangling(system));
    let pointer = if arch.ends_with("_32") || system.contains("ilp32") { "p:32:32-" } else { "" };
    let small = match mangling {
        'o' => "",
        'w' => "p:64:64-i32:32-",
        _ => "i8:8:32-i16:16:32-",
    };
    format!(
        "{endian}-m:{mangling}-{pointer}p270:32:32-p271:32:32-p272:64:64-{small}i64:64-i128:128-\
         n32:64-S128-Fn32"
    )
}

const X86_SPACES: &str = "p270:32:32-p271:32:32-p272:64:64";

fn x86_64(system: &str) -> String {
    let pointer = if system.contains("x32") { "p:32:32-" } else { "" };
    format!(
        "e-m:{}-{pointer}{X86_SPACES}-i64:64-i128:128-f80:128-n8:16:32:64-S128",
        mangling(system)
    )
}

fn x86_32(system: &str) -> String {
    let is_gnu = ["gnu", "mingw", "cygnus", "itanium"].iter().any(|word| system.contains(word));
    let (mangling, rest) = match mangling(system) {
        'w' if is_gnu => ('x', "i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"),
        'w' => ('x', "i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"),
        'o' => ('o', "i128:128-f64:32:64-f80:128-n8:16:32-S128"),
        other => (other, "i128:128-f64:32:64-f80:32-n8:16:32-S128"),
    };
    format!("e-m:{mangling}-p:32:32-{X86_SPACES}-{rest}")
}

fn arm(arch: &str, system: &str) -> String {
    let has = |words: &[&str]| words.iter().any(|word| system.contains(word));
    let mangling = mangling(system);
    let is_microcontroller =
        ["v6m", "v7m", "v7em", "v8m", "v8.1m"].iter().any(|m| arch.contains(m));
    let is_bare = has(&["none", "unknown-macho", "-eabi"]) && !has(&["eabihf"]);
    let apcs = "f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32";
    let aapcs = "i64:64-v128:64:128-a:0:32-n32-S64";
    let rest = match mangling == 'o' {
        true if is_microcontroller || is_bare || system == "macho" => aapcs,
        true if arch.ends_with("v7k") => "i64:64-a:0:32-n32-S128",
        true => apcs,
        false if has(&["netbsd"]) && !has(&["eabi"]) => apcs,
        false => aapcs,
    };
    let endian = if arch.contains("eb") { 'E' } else { 'e' };
    format!("{endian}-m:{mangling}-p:32:32-Fi8-{rest}")
}
