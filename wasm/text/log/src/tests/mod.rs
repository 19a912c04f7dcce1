mod loops;
mod pasted;

use std::io::Write;

use passlens_base::trace::{Language, Step, StepStatus};

use crate::interpreter::Interpreter;
use crate::store::Store;
use crate::{Log, LogReader, StepLister, looks_like_log, read_log};

const SPIN: &str =
    "top:\n  br label %spin\n\nspin:\n  br i1 %c, label %spin, label %out\n\nout:\n  ret void\n";
const LOOP: &str = "; Preheader:\ntop:\n  br label %spin\n\n; Loop:\nspin:\n  br i1 %c, label %spin, label %out\n\n\
                    ; Exit blocks\nout:\n  ret void\n";
const RETURN: &str = "  ret void\n";

fn define(name: &str, blocks: &str) -> String {
    format!("define void @{name}(i1 %c) {{\n{blocks}}}\n")
}

fn module(functions: &[String]) -> String {
    format!("; ModuleID = 'm'\ntarget triple = \"lanai\"\n\n{}", functions.join("\n"))
}

fn machine(name: &str, code: &str) -> String {
    format!(
        "# Machine code for function {name}: IsSSA\n{code}\n# End machine code for function {name}.\n"
    )
}

/// Each section is the text between a banner's stars, and a dump.
fn log(prefix: &str, sections: &[(&str, &str)]) -> String {
    sections.iter().map(|(banner, dump)| format!("{prefix}*** IR {banner} ***\n{dump}")).collect()
}

/// A row a step: `function pass mark`, and the rule of any caveat.
fn rows(log: &Log) -> Vec<String> {
    let row = |name: &str, step: &Step| {
        let mark = match step.status {
            StepStatus::Ran if step.changed() => "changed",
            StepStatus::Ran => "same",
            _ => "failed",
        };
        let rules = step.reasons.iter().map(|reason| format!(" {}", reason.rule));
        format!("{name} {} {mark}{}", step.pass.id, rules.collect::<String>())
    };
    let functions = log.trace.functions.iter();
    functions.flat_map(|it| it.steps.iter().map(|step| row(&it.name, step))).collect()
}

fn check(text: &str, expected: &[&str]) -> Log {
    let log = read_log(text.as_bytes());
    assert_eq!(rows(&log), expected);
    log
}

fn texts(log: &Log, step: usize) -> [&str; 2] {
    let step = &log.trace.functions[0].steps[step];
    [step.before, step.after].map(|id| log.trace.snapshots[id].text.as_str())
}

fn message(log: &Log) -> String {
    log.diagnostics.iter().map(ToString::to_string).collect()
}

fn llc_log() -> String {
    let (name, code) = ("a on b: c", "\nbb.0:\n  BUNDLE {\n    RET\n  }\n");
    let ir = define("\"a on b:\\20c\"", RETURN);
    let passes = log(
        "",
        &[
            ("Dump Before Expand memcmp() to load/stores (expand-memcmp)", &ir),
            ("Dump After Expand memcmp() to load/stores (expand-memcmp)", &ir),
        ],
    );
    let selection = log(
        "# ",
        &[
            ("Dump Before Selection on a DAG (isel)", &machine(name, "")),
            ("Dump After Selection on a DAG (isel)", &machine(name, code)),
        ],
    );
    let outliner = log("", &[("Dump After Machine Outliner (machine-outliner)", &module(&[ir]))]);
    passes + &selection.replace("***\n", "***:\n") + &outliner
}

#[test]
fn llc_goes_from_ir_to_machine_code_and_stays_there() {
    let expected = [
        "a on b: c expand-memcmp same",
        "a on b: c isel changed",
        "a on b: c machine-outliner same log.result-unseen",
    ];
    let log = check(&llc_log(), &expected);
    let selection = &log.trace.functions[0].steps[1];
    let languages = [selection.before, selection.after].map(|id| log.trace.snapshots[id].language);
    assert_eq!(languages, [Language::Ir, Language::MachineDump]);
    assert_eq!(log.trace.triple.as_deref(), Some("lanai"));
}

#[test]
fn a_deleted_loop_is_set_against_its_whole_function() {
    let (whole, left) = (define("f", SPIN), define("f", RETURN));
    let text = log(
        "; ",
        &[
            ("Dump After LCSSAPass on f", &whole),
            ("Dump Before LoopDeletionPass on loop %spin in function f", LOOP),
            (
                "Dump After LoopDeletionPass on loop %spin in function f (invalidated)",
                &module(&[left.clone(), define("g", RETURN)]),
            ),
        ],
    );
    let log = check(&text, &["f LCSSAPass same log.input-unseen", "f LoopDeletionPass changed"]);
    assert_eq!(texts(&log, 1), [&whole, &left]);
}

#[test]
fn a_loop_that_is_printed_alone_has_not_changed_for_that() {
    let hoist = |text: &str| text.replace("top:\n", "top:\n  call void @g()\n");
    let text = log(
        "; ",
        &[
            ("Dump After LCSSAPass on f", &define("f", SPIN)),
            ("Dump After LoopRotatePass on loop %spin in function f", LOOP),
            ("Dump After LICMPass on loop %spin in function f", &hoist(LOOP)),
            ("Dump After DCEPass on f", &define("f", &hoist(SPIN))),
        ],
    );
    let first = "f LCSSAPass same log.input-unseen";
    check(&text, &[first, "f LoopRotatePass same", "f LICMPass changed", "f DCEPass same"]);
}

#[test]
fn module_passes_add_and_delete_functions_but_renumbering_is_nothing() {
    let with_location = |number| define("f", &format!("  ret void, !dbg !{number}\n"));
    let text = log(
        "; ",
        &[
            ("Dump After A on [module]", &module(&[with_location(9), define("g", RETURN)])),
            ("Dump After B on f", &with_location(4)),
            ("Dump After C on [module]", &module(&[with_location(8), define("h", RETURN)])),
        ],
    );
    check(
        &text,
        &[
            "f A same log.input-unseen",
            "f B same",
            "f C same",
            "g A same log.input-unseen",
            "g C changed",
            "h C changed log.input-unseen",
        ],
    );
}

#[test]
fn dumps_before_passes_are_enough() {
    let text = log(
        "; ",
        &[("Dump Before A on f", &define("f", SPIN)), ("Dump Before B on f", &define("f", RETURN))],
    );
    assert_eq!(message(&check(&text, &["f A changed", "f B same log.result-unseen"])), "");
}

#[test]
fn print_changed_lists_the_passes_that_it_omits() {
    let text = log(
        "",
        &[
            ("Dump At Start", &module(&[define("f", SPIN), define("g", RETURN)])),
            ("Dump After A on (f, g) omitted because no change", ""),
            ("Pass PassManager<Function> on g ignored", ""),
            ("Dump After B on f omitted because no change", ""),
            ("Pass LoopDeletionPass invalidated", ""),
            ("Dump After C on [module]", &module(&[define("f", RETURN), define("g", RETURN)])),
        ],
    );
    let deletion = "f LoopDeletionPass changed log.later-dump";
    check(&text, &["f A same", "f B same", deletion, "f C same", "g A same", "g C same"]);
}

#[test]
fn patches_give_both_sides_and_find_their_functions() {
    let text = log(
        "",
        &[
            ("Dump After A on [module]", "\n"),
            ("for function [module]", " \n-  call void @g()\n   ret void\n\n"),
            (
                "Dump After B on f",
                " \n\x1b[31m-  ret void\x1b[0m\n\x1b[32m+  unreachable\x1b[0m\n\n",
            ),
        ],
    );
    let log = check(&text, &["f A changed", "f B changed"]);
    assert_eq!(texts(&log, 1), [RETURN, "  unreachable\n"]);
}

#[test]
fn a_crash_keeps_the_passes_before_it_and_names_its_own() {
    let text = log("", &[("Dump After Module Verifier (verify)", &define("f", RETURN))])
        + "LLVM ERROR: Cannot select\nStack dump:\n1.\tRunning pass 'Function Pass Manager' on module 'm'.\n\
           2.\tRunning pass 'Selection' on function '@f'\n";
    let log = check(&text, &["f verify same log.input-unseen", "f Selection failed"]);
    assert_eq!(
        message(&log),
        "5:1: error: the compiler crashed in `Selection` on `f`: LLVM ERROR: Cannot select"
    );
}

#[test]
fn a_log_that_is_cut_names_the_pass() {
    let text = llc_log();
    let expected = ["a on b: c expand-memcmp same", "a on b: c isel failed"];
    let in_dump = check(&text[..text.find("RET").unwrap()], &expected);
    assert!(message(&in_dump).ends_with("the log ends inside the dump for `isel` on `a on b: c`"));
    let in_pass = check(&text[..text.find("# *** IR Dump After").unwrap()], &expected);
    assert!(message(&in_pass).ends_with("the log ends while `isel` on `a on b: c` is running"));
}

#[test]
fn mixed_threads_are_told_the_cure_but_a_quoted_banner_is_fine() {
    let torn =
        log("; ", &[("Dump After A on f", "define void @f(; *** IR Dump After A on g ***\n")]);
    assert!(message(&read_log(torn.as_bytes())).contains("-Ccodegen-units=1"));
    let quoting =
        module(&["@s = constant [9 x i8] c\"*** IR Dump After\"\n".into(), define("f", RETURN)]);
    assert_eq!(
        message(&read_log(log("; ", &[("Dump After A on [module]", &quoting)]).as_bytes())),
        ""
    );
    assert!(!looks_like_log(b"; RUN: opt %s\n; *** IR Dump After A on f ***\n"));
}

#[test]
fn pieces_gzip_and_the_marks_of_copying_change_nothing() {
    let text = llc_log();
    let mut encoder = flate2::write::GzEncoder::new(vec![], flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let pasted = text.replace('\n', "  \n\x1b[0m");
    let expected = read_log(text.as_bytes());
    for bytes in [
        text.as_bytes(),
        &encoder.finish().unwrap(),
        windows.as_bytes(),
        pasted.as_bytes(),
        text.replace("# Machine code", "\x1b[32m#\u{a0}Machine code\x1b[0m").as_bytes(),
        text.trim_end().as_bytes(),
    ] {
        assert!(looks_like_log(&bytes[..bytes.len() - 9]));
        for size in [1, 7, 4096] {
            let (mut reader, mut lister) = (LogReader::new(), StepLister::new());
            for piece in bytes.chunks(size) {
                reader.feed(piece);
                lister.feed(piece);
            }
            let log = reader.finish();
            assert_eq!(
                (rows(&log), texts(&log, 1), message(&log)),
                (rows(&expected), texts(&expected, 1), String::new())
            );
            assert!(lister.finish().steps().map(|step| step.changed).eq([false, true, false]));
        }
    }
}

#[test]
fn damage_never_leaves_a_step_without_its_snapshots() {
    let sample = llc_log()
        + &log(
            "",
            &[
                ("Dump At Start", &module(&[define("f", SPIN)])),
                ("Dump After L on loop %spin in function f", LOOP),
                ("Pass LoopX invalidated", ""),
                (
                    "Dump After P on f",
                    " \n-  a\n+  b\n\nStack dump:\n1.\tRunning pass \"p\" on function \"é\"\n",
                ),
            ],
        );
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let mut bytes = sample.clone().into_bytes();
        for _ in 0..4 {
            let start = random.usize(..bytes.len());
            let piece: Vec<_> =
                bytes.drain(start..bytes.len().min(start + random.usize(..90))).collect();
            let place = random.usize(..=bytes.len());
            bytes.splice(place..place, piece);
        }
        bytes.truncate(random.usize(..bytes.len() * 2));
        let trace = read_log(&bytes).trace;
        let mut steps = trace.functions.iter().flat_map(|function| &function.steps);
        assert!(
            steps.all(|it| trace
                .snapshots
                .get(it.before)
                .and(trace.snapshots.get(it.after))
                .is_some())
        );
    }
}

#[test]
fn a_log_that_a_limit_stops_is_not_called_empty() {
    let messages =
        |was_stopped| Interpreter::new(Store::keeping_text()).finish(was_stopped).diagnostics.len();
    assert_eq!([false, true].map(messages), [1, 0]);
}
