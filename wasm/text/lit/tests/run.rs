use passlens_lit::{
    Call, Exit, Files, Output, RunOptions, Status, TestResult, Tools, Unsupported, run_test,
};

struct Mock;

impl Tools for Mock {
    fn run(&mut self, call: &Call<'_>, _: &mut Files) -> Result<Output, Unsupported> {
        match call.program {
            "noisy" => Ok(Output { stderr: "err\n".into(), ..Output::success("out\n") }),
            "crash" => Ok(Output { exit: Exit::Crash, ..Output::default() }),
            other => Err(Unsupported(format!("no {other}"))),
        }
    }

    fn sibling(&mut self, relative_path: &str) -> Option<Vec<u8>> {
        Some(format!("{relative_path}\n").into())
    }
}

fn run(text: &str) -> TestResult {
    run_test("dir/a test.ll", text, &mut Mock, RunOptions::default())
}

fn verdict(text: &str) -> String {
    match run(text).status {
        Status::Pass => "pass".into(),
        Status::Fail { cause } => format!("fail: {cause}"),
        Status::Unsupported { cause } => format!("unsupported: {cause}"),
    }
}

#[track_caller]
fn prints(line: &str, expected: &str) {
    let result = run(&format!("; RUN: {line}"));
    assert_eq!((&result.status, &*result.runs[0].stdout), (&Status::Pass, expected));
}

#[test]
fn a_script_over_a_limit_fails_at_the_line_that_passes_it() {
    let commands = format!("RUN: true\nRUN: true{}", " | FileCheck %s".repeat(4000));
    assert_eq!(verdict(&commands), "fail: 2:1: error: a test may have 4000 commands at most");
    let define = format!("DEFINE: %{{a}} = {}\n", "a".repeat(900_000));
    let arguments = define + &"RUN: true %{a}\n".repeat(9);
    assert_eq!(verdict(&arguments), "fail: 6:1: error: a test may have 4 MB of arguments at most");
}

#[test]
fn streams_go_where_redirections_send_them() {
    prints("noisy 2>&1|cat", "err\nout\n");
    prints("noisy 2>&1 >/dev/null | cat", "err\n");
    prints("noisy >%t 2>%t.err && noisy >>%t && cat %t.err - <%t", "err\nout\nout\n");
    prints("false && echo a || echo b; echo c", "b\nc\n");
}

#[test]
fn any_command_fails_a_pipeline_and_not_tells_errors_from_crashes() {
    assert_eq!(verdict("RUN: false | true"), "fail: `false` exits with code 1");
    assert_eq!(verdict("RUN: not false\nRUN: not --crash crash"), "pass");
    assert_eq!(verdict("RUN: not crash"), "fail: `crash` crashes");
    assert_eq!(verdict("RUN: not --crash false"), "fail: `false` fails without crashing");
    assert_eq!(verdict("RUN: not true"), "fail: `true` succeeds, though `not` expects it to fail");
    assert_eq!(verdict("RUN: not lli"), "unsupported: no lli");
}

#[test]
fn filecheck_reads_the_test_and_names_the_line() {
    let text = "; RUN: noisy \\\n; RUN: | FileCheck %s\n; CHECK: in";
    assert_eq!(verdict(text), "fail: line 3: CHECK: expected string not found in input");
    assert_eq!(run(text).runs[0].checks[0].input, "out\n");
}

#[test]
fn conditions_decide_the_verdict() {
    assert_eq!(verdict("RUN: false\nXFAIL: *"), "pass");
    assert!(verdict("RUN: true\nXFAIL: *").starts_with("fail"));
    assert_eq!(
        verdict("RUN: false\nREQUIRES: asserts"),
        "unsupported: the test requires `asserts`"
    );
    assert_eq!(verdict("RUN: true\nREQUIRES: {{lan.*}}-registered-target"), "pass");
}

#[test]
fn a_line_that_lacks_an_unsupported_lines_file_has_not_failed() {
    assert_eq!(verdict("RUN: lli -o %t\nRUN: cat %t"), "unsupported: no lli");
    assert!(verdict("RUN: lli -o %t\nRUN: false").starts_with("fail"));
}

#[test]
fn only_files_below_the_tests_folder_are_fetched() {
    prints("cat %S/Inputs/./a.ll", "Inputs/a.ll\n");
    for path in ["%S/../secret", "%S//secret", "/secret", "%t"] {
        assert!(verdict(&format!("RUN: cat {path}")).ends_with("No such file or directory"));
    }
}

#[test]
fn utilities_give_what_gnus_do() {
    let letters = r"printf '%%s\n' b a ab a |";
    prints(&format!("{letters} sort | uniq -d"), "a\n");
    prints(&format!("{letters} grep -vx a | tr a-b A-B"), "B\nAB\n");
    prints(&format!("{letters} grep -c 'b$'"), "2\n");
    prints(&format!("{letters} tail -n +2 | head -2 | wc -l"), "2\n");
    prints(&format!("{letters} sed -n '/^a/,3p;$s/a/[&]/p'"), "a\nab\na\n[a]\n");
    prints(&format!("{letters} grep a | count 3"), "");
    prints(r"echo baaac | sed -e 's/a*/x/g' -e 's#\(x\)\(b\)#\2\1#'", "bxxcx\n");
    prints(r"echo -ne 'a\tb\x41\101\q'", "a\tbAA\\q");
    prints("echo 'a  b' >%t && echo 'a b' | diff -b - %t && echo | not cmp -s - %t >%t2", "");
    prints("split-file %s %t && cat %t/x\n;--- x\none\n;--- y\ntwo\n", "one\n");
    assert_eq!(verdict("RUN: sort -k2"), "unsupported: the built-in `sort` lacks the option `-k2`");
}
