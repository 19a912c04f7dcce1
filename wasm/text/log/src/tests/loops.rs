//! Loop passes print only their loop, which leaves the last dump of the whole function stale.

use super::{check, define, log, texts};

/// A loop with numbered blocks, as clang's are, from the number `first` on.
fn blocks(first: u32, hoisted: &str, body: &str) -> [String; 3] {
    let (header, exit) = (first + 1, first + 2);
    [
        format!("{first}:\n{hoisted}  br label %{header}\n"),
        format!("{header}:\n{body}  br i1 %c, label %{header}, label %{exit}\n"),
        format!("{exit}:\n  call void @leave()\n  br label %end\n"),
    ]
}

fn alone([preheader, body, exit]: &[String; 3]) -> String {
    format!("; Preheader:\n{preheader}\n; Loop:\n{body}\n; Exit blocks\n{exit}")
}

fn whole(loops: &[&[String; 3]], end: &str) -> String {
    let blocks: Vec<_> = loops.iter().map(|blocks| blocks.join("\n")).collect();
    define("f", &format!("{}\nend:\n{end}  ret void\n", blocks.join("\n")))
}

fn after(sections: &[(&str, &str)]) -> String {
    let section = |&(pass, dump): &(&str, &str)| {
        let unit =
            if dump.contains("; Loop:") { "loop %<unnamed loop> in function f" } else { "f" };
        log("; ", &[(&format!("Dump After {pass} on {unit}"), dump)])
    };
    sections.iter().map(section).collect()
}

const FIRST: &str = "f LCSSA same log.input-unseen";
const CALL: &str = "  call void @g()\n";

#[test]
fn a_renumbered_loop_is_set_against_its_own_last_dump() {
    let (rotated, hoisted) = (blocks(2, "", CALL), blocks(3, CALL, ""));
    let text = after(&[
        ("LCSSA", &whole(&[&blocks(1, "", &CALL.repeat(2))], "")),
        ("Rotate", &alone(&rotated)),
        ("LICM", &alone(&hoisted)),
    ]);
    let log = check(&text, &[FIRST, "f Rotate changed", "f LICM changed"]);
    assert_eq!(texts(&log, 2), [alone(&rotated), alone(&hoisted)]);
}

#[test]
fn a_stale_function_is_no_input() {
    let (first, second) = (blocks(1, CALL, ""), blocks(4, "", "  fence acquire\n"));
    let text = after(&[
        ("LCSSA", &whole(&[&blocks(1, "", CALL), &blocks(4, "", "  fence release\n")], "")),
        ("LICM", &alone(&first)),
        ("LICM", &alone(&second)),
        ("Simplify", &whole(&[&first, &second], CALL)),
    ]);
    let unknown = ["f LICM same log.input-unseen", "f Simplify same log.input-unseen"];
    check(&text, &[FIRST, "f LICM changed", unknown[0], unknown[1]]);
}

#[test]
fn a_function_pass_is_set_against_the_loop_that_it_changed() {
    let hoisted = blocks(1, CALL, "");
    let text = after(&[
        ("LCSSA", &whole(&[&blocks(1, "", CALL)], "")),
        ("LICM", &alone(&hoisted)),
        ("DCE", &whole(&[&blocks(1, "", "")], "")),
    ]);
    let log = check(&text, &[FIRST, "f LICM changed", "f DCE changed log.loop-only"]);
    assert_eq!(texts(&log, 2)[0], alone(&hoisted));
}
