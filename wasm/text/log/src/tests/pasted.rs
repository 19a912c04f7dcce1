//! Logs as build tools, shells and bug reports hand them on.

use super::{LOOP, RETURN, SPIN, check, define, llc_log, log, machine, message, rows, texts};
use crate::{Log, LogReader, looks_like_log, read_log};

const ERROR_RECORD: &str = "At line:1 char:1\n+ llc -print-after-all x.ll 2>x.log\n+ ~~~~~~~~~~\n    \
    + CategoryInfo          : NotSpecified: (*** IR Dump B...:String) [], RemoteException\n    \
    + FullyQualifiedErrorId : NativeCommandError\n \n";

/// IR, a loop, a patch, a long line and machine code.
fn sample() -> String {
    let call = format!("  call void @g({}ptr @{})\n", "i32 12345, ".repeat(20), "n".repeat(200));
    let passes = [
        ("Dump After A on f", &*define("f", &format!("{call}{RETURN}"))),
        ("Dump After B on f", &define("f", SPIN)),
        ("Dump After L on loop %spin in function f", LOOP),
    ];
    let patch = " \n-  ret void\n+  unreachable\n \n out:\n   ret void\n\n";
    log("; ", &passes) + &llc_log() + &log("", &[("Dump After P on h", patch)])
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(index, line)| change(index, line) + "\n").collect()
}

fn assert_reads_as_clean(text: &str) {
    let all = |log: &Log| {
        let steps = log.trace.functions.iter().flat_map(|function| &function.steps);
        let sides = steps.flat_map(|step| [step.before, step.after]);
        let texts: Vec<_> = sides.map(|id| log.trace.snapshots[id].text.clone()).collect();
        (rows(log), texts, message(log))
    };
    assert!(looks_like_log(text.as_bytes()), "{text}");
    for size in [1, 50, 1 << 20] {
        let mut reader = LogReader::new();
        text.as_bytes().chunks(size).for_each(|piece| reader.feed(piece));
        assert_eq!(all(&reader.finish()), all(&read_log(sample().as_bytes())), "from:\n{text}");
    }
}

#[test]
fn a_prefix_of_any_shape_changes_nothing() {
    let prefixes: [fn(usize) -> String; 10] = [
        |_| "# | ".into(),
        |_| "    ".into(),
        |_| "> > ".into(),
        |_| "12>".into(),
        |_| "cargo:warning=".into(),
        |n| format!("2026-12-29T20:33:{:02}.{:07}Z ", n % 60, n * 7919),
        |n| format!("#8 {:.2} ", n as f32 * 1.7),
        |n| format!("{} 23:59:{n:02} ", if n < 3 { "Dec 31" } else { "Jan  1" }),
        |n| format!("# | {:>5}: ", n + 1),
        |n| format!("\x1b[36mbuild (arm, 22)\x1b[0m\tRun tests\t[{:>8.3}] # | ", n as f32 / 3.0),
    ];
    for prefix in prefixes {
        assert_reads_as_clean(&each_line(&sample(), |index, line| prefix(index) + line));
    }
}

#[test]
fn what_others_wrote_between_prefixed_lines_is_left_out() {
    for other in ["[Pipeline] sh", "13>  main.c"] {
        let between = |index| if index % 3 == 2 { format!("{other}\n") } else { String::new() };
        let is_banner = |line: &str| line.contains("*** IR");
        assert_reads_as_clean(&each_line(&sample(), |index, line| {
            format!("{}12>{line}", if is_banner(line) { String::new() } else { between(index) })
        }));
    }
}

#[test]
fn a_crash_is_located_in_the_log_as_given() {
    let text =
        "1>; *** IR Dump After A on f ***\n1>define void @f() {\nLinking\n1>}\n1>LLVM ERROR: no\n";
    assert!(message(&read_log(text.as_bytes())).starts_with("5:1: error: the compiler crashed"));
}

#[test]
fn line_ends_headers_and_fences_change_nothing() {
    let text = sample();
    assert_reads_as_clean(&text.replace('\n', "\r"));
    assert_reads_as_clean(&text.replace('\n', "\r\r\n"));
    assert_reads_as_clean(&format!("FAIL: LLVM :: x.ll\n--\nRUN: at line 1: opt x.ll\n{text}--\n"));
    assert_reads_as_clean(&format!("# RUN: at line 1\n[1/2] Building x.o\r\x1b[K{text}"));
    assert_reads_as_clean(&format!("```sh\n$ opt x.ll\n```\ngives\n```\n{text}```\nThanks!"));
}

#[test]
fn powershell_changes_nothing() {
    let wrap = |line: &str| {
        let mut lines = vec![String::new()];
        for word in line.split_inclusive(' ') {
            if word.len() <= 119 && lines.last().unwrap().len() + word.len() > 119 {
                lines.push(String::new());
            }
            for letter in word.chars() {
                if lines.last().unwrap().len() == 119 {
                    lines.push(String::new());
                }
                lines.last_mut().unwrap().push(letter);
            }
        }
        lines.join("\n")
    };
    for text in [sample(), format!("warning: overriding the triple\n{}", sample())] {
        let wrapped = each_line(&text, |index, line| match index {
            0 => format!("llc.exe : {line}\n{}", ERROR_RECORD.trim_end_matches('\n')),
            _ => wrap(line),
        });
        assert_reads_as_clean(&wrapped.replace('\n', "\r\n"));
        let trim = |_, line: &str| if line == " " { line } else { line.trim_end() }.to_owned();
        assert_reads_as_clean(&each_line(&wrapped, trim));
    }
}

#[test]
fn machine_code_needs_no_banner() {
    let [f, g] = ["f", "g"].map(|name| machine(name, "\nbb.0:\n  RET\n"));
    let selected =
        format!("# After Instruction Selection:\n{f}\n# After Instruction Selection:\n{g}");
    let expected =
        ["f", "g"].map(|it| format!("{it} Instruction Selection changed log.input-unseen"));
    let redirected =
        format!("llc.exe : {}", selected.replacen('\n', &format!("\n{ERROR_RECORD}"), 1));
    for text in [redirected, each_line(&selected, |n, line| format!("[{n}] {line}")), selected] {
        assert!(looks_like_log(text.as_bytes()));
        assert_eq!(texts(&check(&text, &[&expected[0], &expected[1]]), 0)[1], f);
    }

    let bare = format!("(gdb) call MF.dump()\n{f}");
    assert!(looks_like_log(bare.as_bytes()));
    let trace = read_log(bare.as_bytes()).trace;
    assert_eq!(trace.snapshots[trace.functions[0].initial].text, f);
}

#[test]
fn a_test_that_quotes_a_log_is_none() {
    for text in [
        "; CHECK: *** IR Dump After A on f ***\n; CHECK: define void @f\ndefine void @f() {\n}\n",
        "# | ; RUN: opt %s\n# | ; *** IR Dump After A on f ***\n",
        "See `*** IR Dump After A on f ***` for\n```\ndefine void @f() {\n}\n```\n",
        "# Machine code for function f: IsSSA\n---\nname: f\nbody: |\n",
    ] {
        assert!(!looks_like_log(text.as_bytes()), "{text}");
    }
}
