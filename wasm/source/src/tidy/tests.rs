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
}

#[test]
fn c_is_recognised() {
    assert_eq!(Format::of("// Sums.\nint sum(const int *a, int n) {\n"), Format::C);
    assert_eq!(Format::of("#include <arm_mve.h>\n"), Format::C);
}
