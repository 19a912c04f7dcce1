use expect_test::expect;
use passlens_lit::{DirectiveStatus, FileCheckRun, InputRange, filecheck};

fn run(options: &str, checks: &str, input: &str) -> FileCheckRun {
    let args: Vec<String> = options.split_whitespace().chain(["checks"]).map(Into::into).collect();
    filecheck(&args, None, &mut |path| Ok(if path == "-" { input } else { checks }.into()))
}

fn code(options: &str, checks: &str, input: &str) -> i32 {
    run(options, checks, input).exit_code
}

#[track_caller]
fn runs_out_of_steps(options: &str, checks: &str, input: &str) {
    let failure = run(options, checks, input).report.first_failure().unwrap();
    assert!(failure.contains("matching takes too many steps"), "{failure:.99}");
}

fn span(range: InputRange) -> String {
    let InputRange { start, end } = range;
    format!("{}:{}-{}:{}", start.line, start.column, end.line, end.column)
}

#[test]
fn directives_constrain_lines_and_order() {
    let input = "a b\nc\n\nd d d\n";
    let all =
        "CHECK: a\nCHECK-SAME: b\nCHECK-NEXT: c\nCHECK-EMPTY:\nCHECK-COUNT-3: d\nCHECK-NOT: d";
    assert_eq!(code("", all, input), 0);
    assert_eq!(code("", "CHECK: a\nCHECK-NEXT: b", input), 1);
    assert_eq!(code("", "CHECK-DAG: c\nCHECK-DAG: a\nCHECK: d", input), 0);
    assert_eq!(code("", "CHECK-DAG: c\nCHECK-DAG: c", input), 1);
    assert_eq!(code("-allow-deprecated-dag-overlap", "CHECK-DAG: c\nCHECK-DAG: c", input), 0);
    assert_eq!(code("-implicit-check-not=b", "CHECK: a\nCHECK: c", input), 1);
    assert_eq!(code("", "CHECK-NEXT: a", input), 2);
}

#[test]
fn variables_carry_strings_and_numbers() {
    let checks =
        "CHECK: [[R:r[0-9]+]] = [[#%x,N:]], [[R]]\nCHECK: [[R]] [[#mul(N,2)+1]] [[#@LINE]]";
    assert_eq!(code("", checks, "r12 = a, r12\nr12 15 2"), 0);
    assert_eq!(code("", checks, "r12 = a, r12\nr12 21 2"), 1);
    let scoped = "CHECK: [[A:a]] [[$B:b]]\nCHECK-LABEL: f\nCHECK: [[$B]]\nCHECK: [[A]]";
    assert_eq!(code("", scoped, "a b f b a"), 0);
    assert_eq!(code("-enable-var-scope", scoped, "a b f b a"), 1);
}

#[test]
fn the_report_points_into_the_texts_as_they_were_given() {
    let report = run("", "é\t\tCHECK:   add  [[R:r.]]\r\n", "x\r\n\té   add \t r1\r\n").report;
    let directive = &report.directives[0];
    let location = directive.location.unwrap();
    assert_eq!((location.line, location.column, location.length), (1, 13, 13));
    assert_eq!(directive.pattern, "add  [[R:r.]]");
    assert_eq!(span(directive.matches[0]), "2:6-2:14");
    assert_eq!(directive.captures[0].value.as_deref(), Some("r1"));
}

#[test]
fn a_failure_ends_only_its_block_and_shows_what_was_near() {
    let checks = "CHECK-LABEL: f:\nCHECK: [[R:r.]] = load\nCHECK: store [[R]]\nCHECK: ret\n\
                  CHECK-LABEL: g:\nCHECK: ret";
    let report = run("", checks, "f:\n r1 = load\n store r2\n ret\ng:\n ret\n").report;
    use DirectiveStatus::{NotFound, Passed, Skipped};
    let statuses: Vec<_> = report.directives.iter().map(|directive| directive.status).collect();
    assert_eq!(statuses, [Passed, Passed, NotFound, Skipped, Passed, Passed]);
    let failed = &report.directives[2];
    assert_eq!(span(failed.searched.unwrap()), "2:11-5:3");
    assert_eq!(span(failed.nearest_miss.unwrap()), "3:2-3:10");
    assert_eq!((&*failed.uses[0].name, failed.uses[0].value.as_deref()), ("R", Some("r1")));
    assert_eq!(
        report.first_failure().unwrap(),
        "line 3: CHECK: expected string not found in input"
    );
}

#[test]
fn messages_read_as_llvms() {
    let stderr = run("", "CHECK: one\nCHECK-NOT: t{{.}}o", "one\ntwo\n").stderr;
    expect![[r#"
        checks:2:12: error: CHECK-NOT: excluded string found in input
        CHECK-NOT: t{{.}}o
                   ^
        <stdin>:2:1: note: found here
        two
        ^~~

        Input file: <stdin>
        Check file: checks

        -dump-input=help explains the following input dump.

        Input was:
        <<<<<<
               1: one 
               2: two 
        not:2     !~~  error: no match expected
        >>>>>>
    "#]]
    .assert_eq(&String::from_utf8_lossy(&stderr));
}

#[test]
fn a_bad_pattern_is_located() {
    let report = run("", "\n;   CHECK:  x {{a**}}", "x").report;
    let message = "2:17: error: invalid regex: repetition-operator operand invalid";
    assert_eq!(report.diagnostics[0].to_string(), message);
}

#[test]
fn hostile_patterns_end_with_a_message() {
    let message = |checks: &str, input: &str| run("", checks, input).report.first_failure();
    let deep = format!("CHECK: [[#{}1]]", "(".repeat(100_000));
    assert_eq!(message(&deep, "1").unwrap(), "line 1: an expression may have 256 operands at most");
    assert_eq!(message("CHECK-COUNT-2000000000: {{x*}}", "xy"), None);
    let huge = "CHECK: [[#N:]]\nCHECK: [[#N]]";
    assert!(message(huge, &"9".repeat(60)).unwrap().ends_with("overflow error"));
}

#[test]
fn a_heap_of_dags_that_overlap_ends_with_a_message() {
    let text = "CHECK-DAG: ar\n".repeat(2000);
    runs_out_of_steps("", &text, &text);
}

#[test]
fn a_long_text_that_almost_matches_everywhere_ends_with_a_message() {
    let (needle, input) = ("a".repeat(20_000), "a".repeat(60_000));
    runs_out_of_steps("", &format!("CHECK: {{{{[bc]}}}}{needle}"), &input);
    runs_out_of_steps("-ignore-case", &format!("CHECK: {needle}b"), &input);
}

#[test]
fn a_long_row_of_wildcards_ends_with_a_message() {
    let checks = format!("CHECK: a{}", "{{.*}}a".repeat(1500));
    let dots = format!("CHECK: {{{{{}[bc]}}}}", ".".repeat(4000));
    runs_out_of_steps("", &checks, &"a".repeat(3000));
    runs_out_of_steps("", &dots, &"a".repeat(6000));
}

#[test]
fn messages_that_quote_a_long_line_are_cut_off() {
    let errors = run("-dump-input=never", &format!("CHECK: {}", "[[#N]]".repeat(3000)), "x").stderr;
    assert!(errors.len() < 17 << 20 && errors.ends_with(b"further messages are left out\n"));
}

#[test]
fn no_mix_of_fragments_panics() {
    let fragments: Vec<_> = "\nCHECK: |\nCHECK-DAG: |\nCHECK-NOT: |\nCHECK-EMPTY:|\nCHECK-SAME:|\
        \nCHECK-LABEL: |\nCHECK-COUNT-2: |[[|]]|{{|}}|[[A:|[[A]]|[[#|N:|N|%x,|@LINE|(|)|+|-|1|a|é|\
        .*|\\|$|^|\t|\r|\n| |,|="
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(2);
    let mut text =
        |count| (0..count).flat_map(|_| random.choice(&fragments)).copied().collect::<String>();
    let mut seen = [0; 3];
    for _ in 0..3000 {
        let options = format!("-vv -color -dump-input=always -D{}=1", text(1).trim());
        let options = if seen[2] % 8 == 0 { &options } else { "-vv -color -dump-input=always" };
        seen[code(options, &format!("CHECK: {}", text(5)), &text(12)) as usize] += 1;
    }
    assert!(seen.iter().all(|&count| count > 0), "{seen:?}");
}
