use crate::{FOLD, PEEPHOLE, passlens};

#[test]
fn a_file_as_people_save_it_gives_the_same_result() {
    let each_line = |change: fn(usize, &str) -> String| -> String {
        FOLD.lines().enumerate().map(|(index, line)| change(index + 1, line) + "\n").collect()
    };
    let utf16 =
        format!("\u{feff}{FOLD}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let texts = [
        format!("\u{feff}{}", FOLD.replace('\n', "\r\n")),
        format!("From the bug report:\n```\n{FOLD}```\n"),
        each_line(|_, line| format!("    {line}")),
        each_line(|number, line| format!("{number:4}\t{line}")),
    ];
    let clean = passlens(PEEPHOLE, FOLD);
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(passlens(PEEPHOLE, &bytes), clean, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn an_error_is_located_in_the_text_as_given() {
    let indented: String =
        FOLD.replace("SCC", "SCX").lines().map(|line| format!("  {line}\n")).collect();
    let run = passlens(PEEPHOLE, indented);
    assert_eq!((run.code, &*run.out), (1, ""));
    assert!(
        run.err.starts_with("<stdin>:13:16: error: ") && run.err.contains("SCX"),
        "{}",
        run.err
    );
}

#[test]
fn what_is_unknown_is_named() {
    for (line, named) in [
        ("llc -mtriple=lanai -run-pass=peephole-opts", "did you mean `peephole-opt`?"),
        (
            "llc -mtriple=lanai -run-pass=none -verify-machineinstr",
            "did you mean `-verify-machineinstrs`?",
        ),
        ("llc -mtriple=lanai -run-pass=hexagon-constp", "for Hexagon only"),
        ("llc -mtriple=lanai -run-pass=dce", "opt -passes=dce"),
        ("llc -run-pass=none missing.mir", "cannot open missing.mir"),
        ("opt -S", "this is MIR"),
    ] {
        let run = passlens(line, FOLD);
        assert!(run.code == 1 && run.err.contains(named), "{line}: {run:?}");
    }
}

#[test]
fn bitcode_names_the_program_that_reads_it() {
    for line in ["opt -S", "llc", "trace -", "upgrade -"] {
        let run = passlens(line, b"BC\xc0\xde\x35\x14\0\0");
        assert!(run.code == 1 && run.err.contains("llvm-dis"), "{line}: {run:?}");
    }
}

#[test]
fn an_empty_file_is_said_to_have_no_function() {
    assert!(passlens("trace -", "").err.contains("no function to show"));
}

#[test]
fn a_function_needs_no_separator_after_the_module() {
    let module = "--- |\n  define void @f() {\n    ret void\n  }\n";
    let function = "name: f\nbody: |\n  bb.0:\n    RET implicit $rca\n";
    let run = passlens(PEEPHOLE, format!("{module}{function}"));
    assert_eq!(run.code, 0);
    assert_eq!(run, passlens(PEEPHOLE, format!("{module}---\n{function}")));
}
