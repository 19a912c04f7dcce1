//! Takes out of a build's flags those that choose an action, write files or load code.

use passlens_engine::Notice;

use super::{Flag, listed};
use crate::allow::check_path;

/// The engine chooses the action and the output.
const ACTIONS: &str = "-c -S -E -emit-llvm -fsyntax-only -v -### -pipe -o* --output=";

const WRITE_FILES: &str = "-M -MM -MD -MMD -MP -MG -MV -MF -MT -MQ -MJ -Wp,-M* -Wa,-a* \
    -dependency-file -save-temps* --save-temps* -save-stats* -ftime-trace* -ftime-report* \
    -fsave-optimization-record* -foptimization-record* -fstack-usage -fcallgraph-info* -fdump-* \
    -fopt-info* -ftest-coverage -gsplit-dwarf* -fproc-stat-report* -fcrash-diagnostics* -dump* \
    -aux-info --serialize-diagnostics= -index-store-path -gen-cdb-fragment-path -fdeps-*";

const FOR_THE_LINKER: &str = "-Wl,* -Xlinker -L -l -T -u -z -e -fuse-ld=* -nostartfiles \
    -framework -rdynamic -shared";

/// The engine reads clang's messages, and the file names in its debug information.
const RESPELL_OUTPUT: &str = "-fdiagnostics-* -fcolor-diagnostics -fmessage-length=* \
    -fno-show-column -fdebug-prefix-map=* -fdebug-compilation-dir* -ffile-compilation-dir=*";

/// They only save time, and fit no other build of the compiler. `-include` names their text.
const PRECOMPILED: &str = "-include-pch -Winvalid-pch -fpch-*";

const LOAD_CODE: &str = "-fplugin* -fpass-plugin=* -load -plugin -add-plugin -wrapper -B";

const LEFT_OUT: [(&str, &str); 2] = [
    (
        "-flto -flto=* -ffat-lto-objects -fwhole-program-vtables -fvirtual-function-elimination",
        "the linker would make the code. This is the file compiled on its own",
    ),
    (LOAD_CODE, "passlens loads no code and starts no program that a command names"),
];

/// A stranger who asks for code to be loaded, or for a file outside the temporary folder, is told no.
pub fn refuse_harm(flag: &Flag) -> Result<(), String> {
    match &flag.value {
        _ if flag.is_among(LOAD_CODE) => Err(format!("`{flag}` is not allowed: it loads code")),
        Some(path) if flag.is_among("-o -MF") => check_path(path),
        _ => Ok(()),
    }
}

/// What may change the code is not left out without a notice.
pub fn sift(flags: Vec<Flag>, notices: &mut Vec<Notice>) -> Vec<Flag> {
    let quiet = [ACTIONS, WRITE_FILES, FOR_THE_LINKER, RESPELL_OUTPUT, PRECOMPILED];
    let kept = flags.into_iter().filter(|flag| !quiet.iter().any(|list| flag.is_among(list)));
    let mut kept: Vec<Flag> = kept.map(without_side_effect).collect();
    for (list, why) in LEFT_OUT {
        let left_out: Vec<Flag> = kept.extract_if(.., |flag| flag.is_among(list)).collect();
        if !left_out.is_empty() {
            let message = format!("Left out {}: {why}.", listed(&left_out));
            notices.push(Notice::new("flags-left-out", message));
        }
    }
    kept
}

/// The part of a flag that changes the code.
fn without_side_effect(flag: Flag) -> Flag {
    if let Some(map) = flag.name.strip_prefix("-ffile-prefix-map=") {
        return Flag::plain(&format!("-fmacro-prefix-map={map}"));
    }
    match (flag.name.as_str(), flag.value.as_deref().and_then(|it| it.strip_suffix("-header"))) {
        ("--coverage" | "-coverage", _) => Flag::plain("-fprofile-arcs"),
        ("-x", Some(language)) => Flag::valued("-x", language),
        _ => flag,
    }
}
