//! `passlens test`, and what `trace` shows of a test.

use std::path::Path;
use std::{env, fs};

use crate::{Run, passlens};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/suite/cases");

fn suite(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The flags for the oracle's LLVM. `None` skips the test, which CI does not allow.
fn on_llvm() -> Option<String> {
    let folders = env::var_os("PASSLENS_ORACLE").unwrap_or_default();
    let llvm = env::split_paths(&folders).find(|folder| folder.join("llc").is_file());
    assert!(llvm.is_some() || env::var_os("CI").is_none(), "CI needs LLVM");
    if llvm.is_none() {
        eprintln!("skipped: this test needs LLVM");
    }
    llvm.map(|llvm| format!("--engine llvm --llvm {}", llvm.display()))
}

/// As `PASS a.ll`.
fn verdicts(run: &Run, root: &Path) -> Vec<String> {
    let verdict = |line: &str| {
        let (status, rest) = line.split_once(&format!(": {}/", root.display()))?;
        (!line.starts_with(' ')).then(|| format!("{status} {}", rest.split(':').next().unwrap()))
    };
    run.out.lines().filter_map(verdict).collect()
}

#[test]
fn filters_and_shards_choose_as_lits_do() {
    let names = ["lit.cfg", "a.ll", "b.s", "c/d.yaml", "c/e.mir", "c/Inputs/f.ll", "README.txt"];
    let folder = suite(&names.map(|name| (name, "RUN: true")));
    let run = |flags: &str| passlens(&format!("test {flags} {}", folder.path().display()), "");
    let chosen = |flags: &str| verdicts(&run(flags), folder.path()).join(" ").replace("PASS ", "");
    assert_eq!(chosen("-j 3"), "a.ll b.s c/d.yaml c/e.mir");
    assert_eq!(chosen("--filter ^C/ --filter-out mir$"), "c/d.yaml");
    let shards = [1, 2, 3].map(|shard| chosen(&format!("--num-shards 3 --run-shard {shard}")));
    assert_eq!(shards, ["a.ll c/e.mir", "b.s", "c/d.yaml"]);
    assert_eq!(run("--num-shards 9 --run-shard 9").out, "0 passed, 0 failed, 0 unsupported\n");
    for flags in ["--num-shards 3", "--num-shards 3 --run-shard 4", "--filter none", "-j 0"] {
        assert_eq!(run(flags).code, 2, "{flags}");
    }
}

#[test]
fn the_xml_holds_each_verdict_as_text_and_never_replaces_a_test() {
    let failing = "RUN: echo -e '</a>\\001' | FileCheck %s\nCHECK: ]]>&";
    let folder = suite(&[
        ("lit.cfg", ""),
        ("d.e/<a>.ll", failing),
        ("b.ll", "RUN: lli"),
        ("c.ll", "RUN: true"),
    ]);
    let root = folder.path().display();
    assert_eq!(passlens(&format!("test {root} --xunit-xml-output {root}/out.xml"), "").code, 1);
    let xml = fs::read_to_string(folder.path().join("out.xml")).unwrap();
    for part in [
        r#"tests="3" failures="1" skipped="1""#,
        r#"<skipped message="`lli` is not built in"/>"#,
        r#"<testcase classname="passlens.d_e" name="&lt;a&gt;.ll""#,
        "CHECK: ]]&gt;&amp;",
        "&lt;/a&gt;\u{fffd}",
    ] {
        assert!(xml.contains(part), "{part} in {xml}");
    }
    assert_eq!(passlens(&format!("test {root} --xunit-xml-output {root}/c.ll"), "").code, 2);
    assert_eq!(fs::read_to_string(folder.path().join("c.ll")).unwrap(), "RUN: true");
}

#[test]
fn a_test_reads_its_corpus_and_no_other_file() {
    let folder = suite(&[
        ("private.txt", "hush"),
        ("suite/lit.cfg.py", ""),
        ("suite/common/want.txt", "CHECK: ok"),
        ("suite/a/inside.ll", "RUN: echo ok | FileCheck %S/../common/want.txt"),
        ("suite/a/outside.ll", "RUN: cat %S/../../private.txt"),
    ]);
    let tests = folder.path().join("suite/a");
    let run = passlens(&format!("test {}", tests.display()), "");
    assert_eq!(verdicts(&run, &tests), ["PASS inside.ll", "UNSUPPORTED outside.ll"]);
    let traced = |name: &str| passlens(&format!("trace --json {}/{name}", tests.display()), "").out;
    assert!(traced("inside.ll").contains(r#""test":{"status":{"kind":"pass"}"#));
    assert!(!traced("outside.ll").contains("hush"));
}

#[test]
fn the_built_in_engine_does_not_fail_a_test_for_its_bytes() {
    assert!(passlens(&format!("test {CASES}/latin-1.ll"), "").out.starts_with("UNSUPPORTED"));
}

#[test]
fn a_real_llvm_gets_a_test_as_it_is_written() {
    let Some(llvm) = on_llvm() else { return };
    let run = passlens(&format!("test {llvm} {CASES}"), "");
    let mut others = verdicts(&run, CASES.as_ref());
    others.retain(|verdict| !verdict.starts_with("PASS"));
    assert_eq!(others, ["FAIL misspelled-pass.ll", "FAIL stale.ll"]);
    assert!(run.out.contains("`opt` exits with code 1: unknown pass name 'dec'"));
    assert!(run.out.ends_with("7 passed, 2 failed, 0 unsupported\n"));
    for (name, kind) in
        [("cd", "pass"), ("latin-1", "pass"), ("error-message", "pass"), ("stale", "fail")]
    {
        let traced = passlens(&format!("trace --json {llvm} {CASES}/{name}.ll"), "").out;
        assert!(traced.contains(&format!(r#""test":{{"status":{{"kind":"{kind}""#)), "{name}");
    }
}

#[test]
fn no_other_command_stands_in_for_a_run_line_unannounced() {
    let Some(llvm) = on_llvm() else { return };
    let trace = |lines: &str| {
        passlens(
            &format!("trace --list {llvm} -"),
            format!("{lines}\ndefine void @f() {{\n  ret void\n}}\n"),
        )
    };
    let refused = trace("; opt -passes=dce\n; RUN: lli %s");
    assert_eq!((refused.code, refused.out.contains("DCEPass")), (1, false));
    assert!(refused.err.contains("RUN line 1 cannot be run: `lli`"), "{refused:?}");
    assert!(trace("; RUN: llvm-as < %s | llvm-dis").err.contains("no passes to show"));
    let second = trace("; RUN: lli %s\n; RUN: opt -S -passes=dce %s");
    assert!(second.out.contains("DCEPass") && second.err.contains("This is RUN line 2, because"));
}

#[test]
fn the_users_own_tests_are_confined_too() {
    let Some(llvm) = on_llvm() else { return };
    let other = suite(&[("kept.ll", "; kept")]);
    let kept = other.path().join("kept.ll").display().to_string();
    let lines = [
        format!("opt -S %s -o {kept}"),
        format!("llvm-strings {kept}"),
        format!("echo changed | tee {kept}"),
        format!("echo changed > {kept} && opt %s -o %t"),
        "opt -load=%t.so %s".into(),
        "echo '\"-load\"=a.so' > %t && opt @%t %s".into(),
        "env LD_PRELOAD=%t.so opt %s".into(),
    ];
    for line in lines {
        let run = passlens(&format!("test {llvm} -"), format!("; RUN: {line}"));
        assert!(run.out.starts_with("UNSUPPORTED"), "{line}: {run:?}");
    }
    assert_eq!(fs::read_to_string(kept).unwrap(), "; kept");
}
