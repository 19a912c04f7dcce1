//! The features that LLVM's `lit.cfg.py` would give an installation.

use std::env::consts::{ARCH, OS};

use passlens_lit::Features;

use super::Installation;

/// The back end of each architecture that `llc --version` lists, where its name is another.
const BACK_ENDS: [(&str, &[&str]); 14] = [
    ("aarch64", &["aarch64", "arm64"]),
    ("amdgpu", &["amdgcn", "r600"]),
    ("arm", &["arm", "thumb"]),
    ("bpf", &["bpf"]),
    ("directx", &["dxil"]),
    ("loongarch", &["loongarch"]),
    ("mips", &["mips"]),
    ("nvptx", &["nvptx"]),
    ("powerpc", &["ppc"]),
    ("riscv", &["riscv"]),
    ("sparc", &["sparc"]),
    ("spirv", &["spirv"]),
    ("webassembly", &["wasm"]),
    ("x86", &["x86"]),
];

const ALWAYS: &str = "can-execute shell symlinks thread_support unix-sockets";

/// By the start of the default triple.
const OF_TRIPLES: [(&str, &str); 7] = [
    ("aarch64", "target-aarch64"),
    ("arm64", "target-aarch64"),
    ("arm", "target-arm"),
    ("i386", "target-x86"),
    ("i686", "target-x86"),
    ("loongarch64", "target-loongarch64"),
    ("x86_64", "target-x86_64"),
];

/// By the library that `llc` then loads.
const OF_LIBRARIES: [(&str, &str); 4] =
    [("libz.", "zlib"), ("libzstd.", "zstd"), ("libxml2.", "libxml2"), ("libLLVM.", "llvm-dylib")];

pub fn of(llvm: &Installation) -> Features {
    let Installation { about, default_triple: triple, llc, .. } = llvm;
    let targets = about.lines().skip_while(|line| !line.contains("Registered Targets")).skip(1);
    let registered = targets.filter_map(|line| line.split_whitespace().next()).map(|name| {
        let is_its = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let back_end = BACK_ENDS.iter().find(|(_, starts)| is_its(starts));
        format!("{}-registered-target", back_end.map_or(name, |(back_end, _)| back_end))
    });
    let mut all: Vec<String> = registered.collect();
    let (is_native, has_triple) = (triple.starts_with(ARCH), !triple.is_empty());
    all.extend(has_triple.then(|| format!("target={triple}")));
    all.extend(is_native.then(|| format!("host={triple}")));

    let emits_objects = has_triple && !triple.starts_with("nvptx") && !triple.starts_with("xcore");
    let conditional = [
        (about.contains("with assertions"), "asserts"),
        (about.contains("DEBUG build"), "debug"),
        (has_triple, "default_triple"),
        (emits_objects, "object-emission"),
        (is_native, "native"),
        (triple.starts_with("x86_64") && triple.contains("-linux"), "x86_64-linux"),
        (!triple.contains("-windows") && !triple.starts_with("arm64-apple"), "debug_frame"),
        (OS == "linux", "system-linux"),
        (OS == "macos", "system-darwin"),
        (cfg!(target_pointer_width = "64"), "llvm-64-bits"),
        (cfg!(target_endian = "little"), "host-byteorder-little-endian"),
        (cfg!(target_endian = "big"), "host-byteorder-big-endian"),
        (!rustix::process::getuid().is_root(), "non-root-user"),
    ];
    let loads = |start: &str| {
        let mut names = llc.readable().iter().filter_map(|path| path.file_name()?.to_str());
        names.any(|name| name.starts_with(start))
    };
    let plain = (ALWAYS.split(' '))
        .chain(conditional.into_iter().filter(|(holds, _)| *holds).map(|(_, feature)| feature))
        .chain(OF_TRIPLES.iter().find(|(start, _)| triple.starts_with(start)).map(|it| it.1))
        .chain(OF_LIBRARIES.iter().filter(|(start, _)| loads(start)).map(|it| it.1));
    all.extend(plain.map(String::from));
    all.sort();
    all.dedup();
    Features(all)
}
