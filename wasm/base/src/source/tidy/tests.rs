use super::*;

const MIR: &str = "# RUN: llc -run-pass=none %s -o -

---
name: twice
body: |
  bb.0:
    liveins: $r6

    $rv = ADD_R $r6, $r6, 0
    RET implicit $rv
...
";

const IR: &str = "; Three numbered blocks.
define void @hop() {
  br label %1
1:
  br label %2
2:
  br label %3
3:
  ret void

}
";

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(index, line)| change(index + 1, line) + "\n").collect()
}

fn check(disguise: impl Fn(&str) -> String) {
    for (clean, format) in [(MIR, Format::Mir), (IR, Format::Ir)] {
        let original = disguise(clean);
        let tidy = tidy(&original);
        assert_eq!(tidy.text.trim_matches('\n'), clean.trim_matches('\n'), "from:\n{original}");
        assert_eq!((tidy.format, tidy.diagnostics), (format, vec![]));
    }
}

#[test]
fn clean_text_is_unchanged() {
    assert_eq!(tidy(MIR).text, MIR);
    assert_eq!(tidy(IR).text, IR);
    let commented = format!("#\u{a0}CHECK: RET\n{MIR}");
    assert_eq!(tidy(&commented).text, commented);
}

#[test]
fn marks_and_line_ends_change_nothing() {
    check(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    check(|text| text.replace('\n', "\r"));
    check(|text| each_line(text, |_, line| format!("\x1b[1;32m{line}\x1b[m\x1b[K")));
    check(|text| text.replace("  ", "\u{a0} "));
}

#[test]
fn uniform_margins_change_nothing() {
    for margin in [" ", "    ", "\t", "> ", "+"] {
        check(|text| each_line(text, |_, line| format!("{margin}{line}")));
    }
}

#[test]
fn titles_and_fences_change_nothing() {
    check(|text| format!("llvm/test/twice - Git at Example\n\n{text}"));
    check(|text| format!("$ cat twice\n{text}"));
    check(|text| format!("# The bug\nSee this:\n```llvm\n{text}```\nThanks!\n"));
}

#[test]
fn a_prefix_of_any_shape_changes_nothing() {
    let prefixes: [fn(usize) -> String; 9] = [
        |_| "# | ".into(),
        |_| "> > ".into(),
        |_| "  12>".into(),
        |n| format!("2026-12-29T20:33:{:02}.{:07}Z ", n * 4, n * 7919),
        |n| format!("[{:>7.3}] ", n as f32 * 1.7),
        |n| format!("#8 {:.2} ", n as f32 * 1.7),
        |n| format!("{} 23:59:{n:02} ", if n < 6 { "Dec 31" } else { "Jan  1" }),
        |n| format!("build (arm, 22)\tRun tests\t2026-12-29T20:33:{n:02}Z # | "),
        |n| format!("web-1  | [{n}/12] "),
    ];
    for prefix in prefixes {
        check(|text| each_line(text, |number, line| prefix(number) + line));
        check(|text| each_line(text, |number, line| (prefix(number) + line).trim_end().into()));
    }
}

#[test]
fn what_surrounds_prefixed_code_is_left_out() {
    let under = |prefix: &str, text: &str| each_line(text, |_, line| format!("{prefix}{line}"));
    let lit = "FAIL: LLVM :: x.ll (1 of 1)\n# RUN: at line 1\n# .---command stdout------------\n";
    check(|text| format!("{lit}{}# `-----------------------------\n\n--\n", under("# | ", text)));
    let (start, end) = ("##[group]Run llc\nshell: bash -e {0}\n", "##[error]Exit code 1.\n");
    check(|text| under("20:33:01 ", &format!("{start}{text}{end}")));
    check(|text| format!("On Monday, Kim wrote:\n{}\nThanks!\n", under("> ", text)));
    check(|text| format!("--- /dev/null\n+++ b/x\n@@ -0,0 +1,11 @@\n{}", under("+", text)));
    check(|text| under("> ", &format!("See:\n```\n{text}```\nThanks!\n")));
    check(|text| format!("```\n$ make\n```\n```\n{}```\n", under("[12:00:01] ", text)));
}

#[test]
fn lines_of_other_jobs_are_left_out_with_a_note() {
    let text = "1>define void @f() {\n2>main.c\n[Pipeline] sh\n1>  ret void\n1>}\n";
    let tidy = tidy(text);
    assert_eq!(tidy.text, "define void @f() {\n\n\n  ret void\n}\n");
    assert_eq!(tidy.diagnostics[0].location, Some(Location { line: 2, column: 1, length: 8 }));
}

#[test]
fn lines_that_only_start_alike_have_no_prefix() {
    for text in [
        "# CHECK: name: f\n# CHECK: body: |\n# RUN: llc %S/Inputs/f.mir\n",
        "; define void @f() {\n; }\n",
        "RUN: %tool -DA=1\nRUN: %tool -DA=2\nRUN: %tool -DA=3\n",
        "// One line.\nnamespace app { int f(int n) {\n} }\n",
        "std::vector<int> f() {}\nstd::vector<int> g() {}\nstd::vector<int> h() {}\n",
        "\t%old = type { i8 }\ndefine void @f() {\n\tret void\n}\n",
        "# | name: f |\n# | name: g |\n---\nname: f\nbody: |\n",
        "/*\n * define void @f() {\n */\nint f(void) {\n}\n",
    ] {
        assert_eq!(tidy(text).text, text);
    }
}

#[test]
fn a_report_is_read_for_its_code() {
    let command = "```sh\n$ llc -mtriple=lanai x\n```\n";
    let output = "```\nerror: no\n  %x = add i32 %y, 1\n~~~~~^\n```\n";
    check(|text| format!("# Bug\n\n---\n{command}with\n```llvm\n{text}```\nThanks, any idea?"));
    check(|text| format!("It fails in run(x); see:\n{output}for\n~~~\n{text}~~~\n{command}"));

    let both = tidy(&format!("```\n{IR}```\nbecomes\n```\n{}```\n", IR.replace("hop", "skip")));
    assert_eq!(both.text.trim(), IR.trim());
    assert_eq!(both.diagnostics[0].location.map(|it| it.line), Some(15));
}

#[test]
fn a_missing_separator_is_named() {
    let function = "name: f\nbody: |\n  bb.0:\n";
    let message =
        |text: String| tidy(&text).diagnostics.iter().map(ToString::to_string).collect::<String>();
    assert_eq!(message(format!("{function}---\n{function}")), "");
    assert_eq!(
        message(function.repeat(2)),
        "4:1: warning: a line of `---` has to stand between two functions"
    );
    assert!(message(format!("  define void @f() {{\n  }}\n...\n{function}")).contains("`--- |`"));
}

#[test]
fn a_message_quotes_its_line_whatever_ends_it() {
    let place = Location { line: 2, column: 1, length: 1 };
    let rendered = Diagnostic::error("no").at(place).render("x", "a\rb\rc");
    assert_eq!(rendered, "x:2:1: error: no\nb\n^\n");
}

#[test]
fn line_numbers_change_nothing() {
    check(|text| each_line(text, |number, line| format!("{number:6}\t{line}")));
    check(|text| each_line(text, |number, line| format!("{number} {line}")));
    check(|text| each_line(text, |number, line| format!("{number}  {line}")));
    check(|text| each_line(text, |number, line| format!("{number:<4}{line}")));
    check(|text| each_line(text, |number, line| format!("{number}:{line}")));
    check(|text| each_line(text, |number, line| format!("{:>3} | {line}", number + 95)));
    check(|text| format!("Title\n{}", each_line(text, |number, line| format!("{number}: {line}"))));
    check(|text| format!("{}|\n{text}", each_line(text, |number, _| number.to_string())));
    check(|text| format!("{}|\n{text}|\n", each_line(text, |number, _| number.to_string())));
}

#[test]
fn mistyped_code_is_not_a_title() {
    let text = "defne void @first() {\n  ret void\n}\ndeclare void @second()\n";
    assert_eq!(tidy(text).text, text);
}

#[test]
fn other_text_keeps_its_numbers() {
    let text = "; RUN: FileCheck %s < %s\n10\n11\n12\n";
    assert_eq!(tidy(text).text, text);
}

#[test]
fn a_stray_tail_is_reported_and_left_out() {
    let tidy = tidy(&format!("{MIR}# CHECK: twice\n\t# RUN: again\n\tname: twice\n"));
    assert_eq!(tidy.text.trim_end(), format!("{MIR}# CHECK: twice"));
    assert_eq!(tidy.diagnostics[0].location, Some(Location { line: 13, column: 2, length: 12 }));
}

#[test]
fn diagnostics_return_to_their_original_column() {
    let tidy = tidy(&each_line(MIR, |number, line| format!("{number:3} │ {line}")));
    let place = Location { line: 4, column: 7, length: 5 };
    let moved = tidy.relocate(Diagnostic::error("").at(place));
    assert_eq!(moved.location, Some(Location { column: 13, ..place }));

    let stamped =
        super::tidy(&each_line(MIR, |number, line| format!("#8 {}.5 {line}", number * 3)));
    let moved = stamped.relocate(Diagnostic::error("").at(place));
    assert_eq!(moved.location, Some(Location { column: 15, ..place }));
}

#[test]
fn c_is_recognised() {
    assert_eq!(Format::of("// Sums.\nint sum(const int *a, int n) {\n"), Format::C);
    assert_eq!(Format::of("#include <arm_mve.h>\n"), Format::C);
}

#[test]
fn a_second_copy_with_other_indentation_leaves_the_first_readable() {
    let first = each_line(MIR, |_, line| format!(" {line}"));
    let tidy = tidy(&format!("{first}\t--- \\|\n\tdefine void @twice() {{\n\t...\n"));
    assert_eq!(tidy.text.trim_end(), MIR.trim_end());
}
