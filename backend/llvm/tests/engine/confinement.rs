use std::fs;
use std::time::Duration;

use passlens_llvm::Error;

use super::*;

const SECRET: &str = "hush_hush";

/// The preprocessor would add up 2^60 zeros.
fn endless_c() -> String {
    let doublings: String = (1..=60).map(|n| format!("#define A{n} A{0}+A{0}\n", n - 1)).collect();
    format!("#define A0 0\n{doublings}#if A60\n#endif\nint f(void) {{ return 0; }}\n")
}

#[test]
fn input_cannot_read_a_file() {
    let Some(engine) = engine() else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("secret").display().to_string();
    fs::write(&path, format!("{SECRET}\n")).unwrap();
    let assembly = |directive: &str| {
        format!(
            "; RUN: llc -mtriple=armv7 %s -o -\nmodule asm \"{directive} \\22{path}\\22\"\n{SQUARE}"
        )
    };
    let attempts = [
        ("", assembly(".incbin"), "Could not find incbin file"),
        ("", assembly(".include"), "Could not find include file"),
        ("", format!("#include \"{path}\"\nint f(void) {{ return 0; }}\n"), "Permission denied"),
        (&*format!("llc @{path}"), SQUARE.into(), "would read flags from a file"),
        (&*format!("llc -mcpu @{path}"), SQUARE.into(), "would read flags from a file"),
        (&*format!("clang @{path}"), "int f();".into(), "not on the list"),
        (&*format!("clang -include {path}"), "int f();".into(), "reads only the toolchain"),
        (&*format!("clang -Wp,-include,{path}"), "int f();".into(), "not on the list"),
        (
            &*format!("opt -passes=forceattrs -forceattrs-csv-path={path}"),
            SQUARE.into(),
            "not allowed",
        ),
        ("", format!("; RUN: opt -S {path}\n{SQUARE}"), "outside the test's own files"),
        ("", format!("; RUN: cat {path}\n{SQUARE}"), "outside the test's own files"),
    ];
    for (command, source, refusal) in attempts {
        let answer = format!("{:?}", explore(&engine, command, &source));
        assert!(!answer.contains(SECRET), "{command} {source}");
        assert!(answer.contains(refusal), "{command} {source}: {answer:.2000}");
    }
}

#[test]
fn no_flag_writes_a_file() {
    let Some(engine) = engine() else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept").display().to_string();
    fs::write(&path, "kept").unwrap();
    let commands = [
        format!("llc -o {path}"),
        format!("llc --o=../../../../../..{path}"),
        format!("opt -O2 -pass-remarks-output {path}"),
        format!("opt -O2 -print-after-all -ir-dump-directory={}", folder.path().display()),
        format!("opt -O2 -stats -info-output-file={path}"),
        format!("opt -passes=dot-cfg -cfg-dot-filename-prefix={path}"),
        format!("clang -o {path}"),
        format!("clang -MD -MF {path}"),
        format!("clang -mllvm -info-output-file={path}"),
    ];
    for command in commands {
        assert!(messages(&explore(&engine, &command, SQUARE)).contains("allowed"), "{command}");
        let test = format!("; RUN: {command} %s\n; RUN: echo changed > {path}\n{SQUARE}");
        let result = engine.run_test("t.ll", &test, None, &|_| None, &Cancel::default()).unwrap();
        assert!(matches!(result.status, passlens_lit::Status::Unsupported { .. }), "{command}");
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), "kept");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn nothing_loads_code_or_starts_a_program() {
    let Some(engine) = engine() else { return };
    let commands = [
        "opt -load=x.so",
        "opt -load x.so",
        "opt -load-pass-plugin=x.so",
        "opt -O2 -exec-on-ir-change=x",
        "opt -O2 -print-changed=diff",
        "opt -p view-cfg",
        "opt -passes=function(dce,dot-cfg)",
        "opt -view-dom",
        "llc -debug-pass -load=x.so",
        "clang -fplugin=x.so",
        "clang -Xclang -load",
        "clang -mllvm -load=x.so",
    ];
    for command in commands {
        let exploration = explore(&engine, command, SQUARE);
        assert!(
            exploration.diagnostics[0].is_error() && exploration.notices.is_empty(),
            "{command}"
        );
    }
}

#[test]
fn an_endless_compile_is_ended_and_the_engine_goes_on() {
    let Some(engine) =
        engine_with(LlvmArgs { llvm_seconds: 3, llvm_jobs: 1, ..Default::default() })
    else {
        return;
    };
    assert_eq!(
        messages(&explore(&engine, "clang", &endless_c())),
        "error: `clang` was ended after 3 s\n"
    );
    assert_eq!(messages(&explore(&engine, "opt -passes=dce", SQUARE)), "");
}

#[test]
fn cancelling_ends_the_compile() {
    let Some(engine) = engine_with(LlvmArgs { llvm_seconds: 3600, ..Default::default() }) else {
        return;
    };
    let cancel = Cancel::default();
    std::thread::scope(|scope| {
        let work = scope.spawn(|| {
            engine.explore(
                &request("clang", &endless_c()),
                None,
                &Origin::default(),
                &|_| None,
                &cancel,
            )
        });
        std::thread::sleep(Duration::from_millis(500));
        cancel.set();
        assert!(matches!(work.join().unwrap(), Err(Error::Cancelled)));
    });
}

#[test]
fn output_and_memory_are_limited() {
    let args = LlvmArgs { llvm_output_mb: 1, llvm_memory_mb: 700, ..Default::default() };
    let Some(engine) = engine_with(args) else { return };
    let verdict = |flags: &str, bytes: u64| {
        let test = format!(
            "; RUN: llc -mtriple=x86_64 -filetype=obj {flags} < %s\n@a = global <{{ i8, [{bytes} x i8] }}> <{{ i8 1, [{bytes} x i8] zeroinitializer }}>\n"
        );
        format!(
            "{:?}",
            engine.run_test("t.ll", &test, None, &|_| None, &Cancel::default()).unwrap().status
        )
    };
    assert_eq!(verdict("-o %t", 1000), "Pass");
    assert!(verdict("-o %t", 5 << 20).contains("was ended after writing 1 MB"));
    assert!(verdict("-o -", 5 << 20).contains("was ended after writing 1 MB"));
    let greedy =
        explore(&engine, "opt -passes=dce", "@a = global <2000000000 x i8> splat (i8 1)\n");
    assert_eq!(messages(&greedy), "error: out of memory\n");
}

#[test]
fn a_strangers_run_lines_keep_to_the_allowlists() {
    let Some(engine) = engine_with(LlvmArgs::default()) else { return };
    let many: String = (0..20_000).map(|number| format!("\n;--- {number}")).collect();
    let lines = [
        ("llvm-ar rc %t.a %s", "not among the programs"),
        ("cut -c1 %s", "not among the programs"),
        ("env A=b opt -S %s", "may set no variable"),
        ("opt -no-such-flag -load=x.so %s", "not allowed"),
        ("mkdir %t && cd %t && opt %s -o ../../../a.bc", "outside the test's own files"),
        ("cd ..", "leaves the test's own files"),
        (&format!("split-file %s %t && opt %t/0{many}"), "too many files"),
    ];
    for (line, refusal) in lines {
        let test = format!("; RUN: {line}\n");
        let result = engine.run_test("t.ll", &test, None, &|_| None, &Cancel::default()).unwrap();
        let status = format!("{:?}", result.status);
        assert!(
            status.starts_with("Unsupported") && status.contains(refusal),
            "{line:.80}: {status}"
        );
    }
}

#[test]
fn a_crash_is_still_a_crash() {
    let Some(engine) = engine_with(LlvmArgs::default()) else { return };
    let test = "; RUN: not --crash opt -passes=trigger-crash-module -disable-output %s\n";
    let result = engine.run_test("t.ll", test, None, &|_| None, &Cancel::default()).unwrap();
    assert_eq!(format!("{:?}", result.status), "Pass");
}
