//! Inputs to start from: our own files and, where `PASSLENS_LLVM_TESTS` names them, LLVM's tests.

use std::path::{Path, PathBuf};
use std::{env, fs};

use passlens_base::link;
use passlens_compare::Report;

/// The fuzzer changes a few bytes at a time, and gets little out of a longer file.
const LARGEST_BYTES: usize = 12_000;

/// The texts of the files whose names end so.
pub fn files(ending: &str) -> Vec<String> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let own = ["fixtures", "testdata"].map(|folder| repository.join(folder));
    let llvms = env::var_os("PASSLENS_LLVM_TESTS").filter(|_| !cfg!(test)).map(PathBuf::from);
    let entries =
        own.into_iter().chain(llvms).flat_map(|it| walkdir::WalkDir::new(it).sort_by_file_name());
    let named = entries
        .flatten()
        .filter(|it| it.file_name().as_encoded_bytes().ends_with(ending.as_bytes()));
    named
        .filter_map(|it| fs::read_to_string(it.path()).ok())
        .filter(|it| it.len() <= LARGEST_BYTES)
        .collect()
}

fn lines_where(text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    text.split_inclusive('\n').filter(|line| is_kept(line.trim_start())).collect()
}

/// Without the comments and the checks, where a change would be lost.
pub fn code(ending: &str) -> Vec<String> {
    let is_kept = |line: &str| !line.starts_with([';', '#']) || line.contains("RUN:");
    let command = |line: &str| line.split("| FileCheck").next().unwrap_or(line).to_owned() + "\n";
    files(ending)
        .iter()
        .map(|text| lines_where(text, is_kept).lines().map(command).collect())
        .collect()
}

/// Those that a built-in pass changes, and pairs of `@src` and `@tgt`.
pub fn runnable() -> Vec<String> {
    let runs =
        |text: &String| ["-run-pass", "-passes=dce", "@src"].iter().any(|it| text.contains(it));
    [code(".mir"), code(".ll")].concat().into_iter().filter(runs).collect()
}

/// Each file's functions as they would be dumped, in the styles of both pass managers.
pub fn logs() -> Vec<String> {
    const BANNERS: [&str; 4] = [
        "; *** IR Dump Before DCEPass on [module] ***",
        "; *** IR Dump After DCEPass on [module] ***",
        "*** IR Dump After Early CSE (early-cse) ***",
        "*** IR Dump At Start ***",
    ];
    let dumps = |text: String| {
        let changed = lines_where(&text, |line| !line.contains("add"));
        BANNERS
            .iter()
            .zip([&text, &changed].iter().cycle())
            .map(|(banner, text)| format!("{banner}\n{text}"))
            .collect()
    };
    let short = code(".ll").into_iter().filter(|it| it.len() < LARGEST_BYTES / BANNERS.len());
    short
        .map(|it| dumps(lines_where(&it, |line| !line.contains("RUN:"))))
        .chain(machine_dumps())
        .collect()
}

fn machine_dumps() -> Vec<String> {
    let dump = |body: &str| {
        format!(
            "# *** IR Dump After Peephole (peephole-opt) ***:\n# Machine code for function f: IsSSA\n\
             {body}\n# End machine code for function f.\n\n"
        )
    };
    let dumps = |text: &String| {
        let body = text.split_once("body:")?.1.split("\n...").next()?.split_once('\n')?.1;
        let body = body.replace("\n  ", "\n").trim_start().to_owned();
        Some(dump(&body) + &dump(&lines_where(&body, |line| !line.contains("COPY"))))
    };
    code(".mir").iter().filter_map(dumps).collect()
}

pub fn traces() -> Vec<String> {
    let trace = |log: &String| {
        passlens_log::condense(&passlens_log::read_log(log.as_bytes()).trace, None, vec![])
    };
    logs().iter().take(100).map(trace).collect()
}

pub fn run_lines() -> Vec<String> {
    const KEYWORDS: [&str; 5] = ["RUN:", "DEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:"];
    let is_script = |line: &str| KEYWORDS.iter().any(|keyword| line.contains(keyword));
    [".ll", ".mir", ".txt"]
        .map(files)
        .concat()
        .iter()
        .map(|text| lines_where(text, is_script))
        .collect()
}

pub fn links() -> Vec<String> {
    files(".mir").iter().take(20).filter_map(|text| link::encode("a.mir", text).ok()).collect()
}

pub fn names() -> Vec<String> {
    let symbols =
        ["_ZNSt6vectorIiSaIiEE9push_backERKi", "_RNvCs1234_4core3fmt", "?f@?$A@H@@QEAAXPEBD@Z"];
    symbols.map(|it| format!("call @\"{it}\"")).into()
}

pub fn compile_commands() -> Vec<String> {
    let commands = [
        r#""command": "ccache gcc -DX=\"a b\" -O2 -c a.c""#,
        r#""arguments": ["clang", "-c", "a.c"]"#,
    ];
    commands.map(|it| format!(r#"[{{"directory": ".", "file": "a.c", {it}}}]"#)).into()
}

pub fn reports() -> Vec<String> {
    let empty = Report::new(["old".into(), "new".into()], vec!["-flag".into()], None);
    serde_json::to_string(&empty).into_iter().chain(files(".report.json")).collect()
}
