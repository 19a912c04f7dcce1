use passlens_lit::{
    Call, Exit, Files, Inputs, Output, RunOptions, Sibling, Status, TestResult, Tools, Unsupported,
    run_test,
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
}

/// The corpus ends one folder above the test's.
const CORPUS: [(&str, &str); 4] = [
    ("Inputs/a.ll", "a\n"),
    ("Inputs/b.ll", "b\n"),
    ("../Inputs/above.ll", "above\n"),
    ("a test.ll.expected", "expected\n"),
];

fn corpus(path: &str) -> Option<Sibling> {
    let names = || CORPUS.iter().filter_map(|(file, _)| file.strip_prefix(path)?.strip_prefix('/'));
    Some(match CORPUS.iter().find(|(file, _)| *file == path) {
        _ if path.starts_with("../..") => return None,
        Some((_, text)) => Sibling::File(text.as_bytes().into()),
        None if names().next().is_some() => Sibling::Folder(names().map(String::from).collect()),
        None => Sibling::Missing,
    })
}

fn run(text: &str) -> TestResult {
    let options = RunOptions { siblings: &corpus, ..RunOptions::default() };
    run_test("dir/a test.ll", text, &mut Mock, options)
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
fn inputs_come_from_anywhere_in_the_corpus_and_from_nowhere_else() {
    prints("cat %S/Inputs/./a.ll %p/../Inputs/above.ll %s.expected", "a\nabove\nexpected\n");
    prints("cd %S/Inputs && cat b.ll", "b\n");
    for path in ["%S/../absent", "%S//absent", "%t"] {
        assert!(verdict(&format!("RUN: cat {path}")).ends_with("No such file or directory"));
    }
    for line in ["cat %S/../../secret", "not cat /secret", "cat < /secret", "FileCheck /secret"] {
        assert!(verdict(&format!("RUN: {line}")).starts_with("unsupported: it reads `"), "{line}");
    }
}

#[test]
fn carried_inputs_give_the_result_that_the_corpus_gives() {
    let text = "RUN: cat %S/Inputs/*.ll %S/../Inputs/above.ll\nRUN: not cat %S/absent";
    let inputs = Inputs::gather("a test.ll", text, &corpus);
    let siblings = &|path: &str| inputs.look_up(path, &|_| None);
    let options = RunOptions { siblings, ..RunOptions::default() };
    assert_eq!(run_test("dir/a test.ll", text, &mut Mock, options), run(text));
    assert_eq!((run(text).status, &*run(text).runs[0].stdout), (Status::Pass, "a\nb\nabove\n"));
    let alone = run_test("a.ll", text, &mut Mock, RunOptions::default());
    assert!(matches!(alone.status, Status::Unsupported { .. }));
}

#[test]
fn cd_lasts_to_the_end_of_the_test() {
    let text = "RUN: mkdir -p %t/d && cd %t && echo a > d/f\nRUN: pushd d && cp f %t/g && popd\n\
                RUN: cat g %S/Inputs/b.ll && grep -c pushd %s";
    assert_eq!(run(text).runs[2].stdout, "a\nb\n2\n");
    assert!(verdict("RUN: cd %t").starts_with("fail"));
    assert_eq!(verdict("RUN: cd /\nRUN: cat a"), "unsupported: `cd` leaves the test's own files");
}

#[test]
fn unquoted_patterns_expand_to_the_files_that_match() {
    prints("echo b >%t.b.o && echo a >%t.a.o && echo c >%t.c && cat %t.*.o %t.?", "a\nb\nc\n");
    prints("cat %S/Inputs/*.ll", "a\nb\n");
    prints("mkdir %t && cd %t && touch x.o && echo *.o '*.o' \\*.o *.c", "x.o *.o *.o *.c\n");
}

#[test]
fn a_line_that_fails_with_an_unknown_substitution_is_unsupported() {
    prints("echo %llvmcheckext %errc_ENOENT%exeext", "CHECK-NOEXT No such file or directory\n");
    for name in ["%loadbye", "%{custom}", "%ptxas", "%shared_libs", "%target_triple"] {
        let expected = format!("unsupported: the substitution `{name}` is not known");
        assert_eq!(verdict(&format!("RUN: false {name}")), expected);
    }
    for word in ["$HOME/a", "a.{b,c}"] {
        let expected = format!("unsupported: `{word}` needs a real shell");
        assert_eq!(verdict(&format!("RUN: cat {word}")), expected);
    }
    for line in
        ["false $r0 '$A' {{a}}", "echo | grep 'ret %value'", "false %tmp %t.a %t_b %r1 %%loadbye"]
    {
        assert!(verdict(&format!("RUN: {line}")).starts_with("fail"), "{line}");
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
    assert!(verdict("RUN: echo | not diff - %s | grep 1c1").starts_with("unsupported"));
    assert_eq!(verdict("RUN: sort -k2"), "unsupported: the built-in `sort` lacks the option `-k2`");
}
