//! `passlens reduce`, on real faults of LLVM 22.

use std::fs;
use std::time::Duration;

use super::*;
use crate::projects::Desk;

const LOWERED_ALIGNMENT: &str = include_str!("../../../testdata/verify/memcpyopt-lowered-align.ll");
const SWAPPED: &str = "// clang --target=lanai -O2\nint below(int lo, int hi, volatile unsigned *p) {\n  \
    *p = (unsigned)lo - hi;\n  *p = (unsigned)hi - lo;\n  return lo < hi;\n}\n";

/// The function that `memcpyopt` gets wrong, with other work in it and around it.
fn buried() -> String {
    let work = |prefix: &str, count: usize| -> String {
        let operations = ["add", "xor", "mul", "sub", "or"].iter().cycle();
        let line =
            |(n, op)| format!("  %{prefix}{} = {op} i32 %{prefix}{n}, {}\n", n + 1, n * 7 + 3);
        (0..count).zip(operations).map(line).collect()
    };
    let other =
        |n| format!("define i32 @other{n}(i32 %a0) {{\n{}  ret i32 %a20\n}}\n", work("a", 20));
    let inside = format!("{}  store i32 %k90, ptr @sink\n  %v = load", work("k", 90));
    let text =
        LOWERED_ALIGNMENT.replace("  %v = load", &inside).replace("%old) {", "%old, i32 %k0) {");
    let text = text.replace("-passes=memcpyopt", "-passes=simplifycfg,memcpyopt,reassociate");
    format!("{text}@sink = global i32 0\n{}", (0..5).map(other).collect::<String>())
}

/// The result of `reduce`, and its report.
fn reduce(desk: &Desk, text: &str, flags: &str, name: &str) -> (String, String) {
    let file = if text.starts_with("//") { "in.c" } else { "in.ll" };
    desk.write(file, text);
    let run = desk.run(&format!("reduce {file} -o out {flags}"));
    assert_eq!(run.code, 0, "{run:?}");
    let read = |name| fs::read_to_string(desk.path().join("out").join(name)).unwrap();
    assert_eq!(fs::read_dir(desk.path().join("out")).unwrap().count(), 2);
    (read(name), read("report.md"))
}

#[test]
fn a_buried_miscompile_shrinks_to_its_pass_and_still_shows() {
    let Some(desk) = Desk::new() else { return };
    assert!(buried().lines().count() >= 200);
    let (reduced, report) = reduce(&desk, &buried(), "--runs 20", "reduced.ll");
    assert!(
        reduced.starts_with("; opt -passes=memcpyopt\n") && reduced.lines().count() < 30,
        "{reduced}"
    );
    let again = desk.run("verify out/reduced.ll");
    assert!(again.code == 1 && again.out.starts_with("Guilty: MemCpyOptPass"), "{again:?}");
    let parts = [
        "**Version:**",
        "opt -passes=memcpyopt reduced.ll -S",
        &reduced,
        "## Output",
        "before: ",
        "## Other",
    ];
    assert!(parts.iter().all(|part| report.contains(part)), "{report}");
    assert!(!report.contains(desk.path().to_str().unwrap()), "{report}");
}

#[test]
fn a_machine_pass_takes_c_down_to_mir() {
    let Some(desk) = Desk::new() else { return };
    let (reduced, report) = reduce(&desk, SWAPPED, "--runs 20", "reduced.mir");
    assert!(
        reduced.starts_with("# llc -run-pass=peephole-opt") && !reduced.contains("undef"),
        "{reduced}"
    );
    assert!(report.starts_with("# [peephole-opt] Miscompile"), "{report}");
    assert_eq!(desk.run("verify --engine llvm out/reduced.mir").code, 1);
}

#[test]
fn a_crash_keeps_its_message() {
    let Some(desk) = Desk::new() else { return };
    let text = "; llc -mtriple=lanai\ndefine i32 @f(i32 %a) {\n  %b = mul i32 %a, 3\n  \
                %c = call i32 @llvm.arm.qadd(i32 %b, i32 %a)\n  %d = xor i32 %c, 5\n  ret i32 %d\n}\n";
    let (reduced, report) = reduce(&desk, text, "", "reduced.ll");
    assert!(reduced.contains("llvm.arm.qadd") && !reduced.contains("mul"), "{reduced}");
    assert!(report.contains("## Crash\n\n```\nLLVM ERROR: Cannot select"), "{report}");
}

#[test]
fn a_time_limit_and_a_signal_keep_the_best_result() {
    let Some(desk) = Desk::new() else { return };
    let (reduced, _) = reduce(&desk, &buried(), "--runs 20 --seconds 0", "reduced.ll");
    assert!(reduced.contains("@fetch") && !reduced.contains("@other0"), "{reduced}");

    let mut command = desk.command(env!("CARGO_BIN_EXE_passlens"));
    let child =
        command.args(["reduce", "in.ll", "-o", "cut"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = child.spawn().unwrap();
    while !desk.path().join("cut/reduced.ll").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success()
    );
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("was stopped")
    );
    assert!(desk.path().join("cut/report.md").exists());
    assert_eq!(desk.run("verify cut/reduced.ll").code, 1);
}

#[test]
fn nothing_is_written_without_a_fault_or_over_the_input() {
    let Some(desk) = Desk::new() else { return };
    desk.write("in.ll", LOWERED_ALIGNMENT);
    assert_eq!(desk.run("reduce in.ll -o out -passes=dce").code, 1);
    assert!(!desk.path().join("out").exists());
    desk.write("reduced.ll", LOWERED_ALIGNMENT);
    let run = desk.run("reduce reduced.ll -o .");
    assert!(run.code == 2 && run.err.contains("is the input"), "{run:?}");
    assert_eq!(fs::read_to_string(desk.path().join("reduced.ll")).unwrap(), LOWERED_ALIGNMENT);
}
