//! The difference between two texts, as `git apply` and `patch -p1` take it.

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

const CONTEXT: u32 = 3;

pub fn diff(path: &str, old: &str, new: &str) -> String {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let hunks: Vec<Hunk> = diff.hunks().collect();
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut text = format!("--- {}\n+++ {}\n", header("a", path), header("b", path));
    for near in hunks.chunk_by(|a, b| b.before.start - a.before.end <= 2 * CONTEXT) {
        let (first, last) = (&near[0], &near[near.len() - 1]);
        let above = CONTEXT.min(first.before.start);
        let below = CONTEXT.min(old.len() as u32 - last.before.end);
        let range = |start: u32, end: u32| {
            let length = end + below - (start - above);
            format!("{},{length}", start - above + u32::from(length > 0))
        };
        let (before, after) =
            (range(first.before.start, last.before.end), range(first.after.start, last.after.end));
        text += &format!("@@ -{before} +{after} @@\n");
        let mut write = |mark: char, lines: &[&str], start: u32, end: u32| {
            for line in &lines[start as usize..end as usize] {
                let ending =
                    if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
                text += &format!("{mark}{line}{ending}");
            }
        };
        let mut done = first.before.start - above;
        for Hunk { before, after } in near {
            write(' ', &old, done, before.start);
            write('-', &old, before.start, before.end);
            write('+', &new, after.start, after.end);
            done = before.end;
        }
        write(' ', &old, done, done + below);
    }
    text
}

/// A name ends at a tab, and one with odd characters is quoted as in C.
fn header(side: &str, path: &str) -> String {
    if !path.contains(['"', '\\', '\n', '\t']) {
        return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
    }
    let escaped = path.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{side}/{}\"", escaped.replace('\n', "\\n").replace('\t', "\\t"))
}

#[test]
fn hunks_have_their_context_and_the_last_line_keeps_its_ending() {
    let old = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj";
    assert_eq!(
        diff("my test.ll", old, &old.replace('b', "B\nB").replace('j', "j\n")),
        "--- a/my test.ll\t\n+++ b/my test.ll\t\n@@ -1,5 +1,6 @@\n a\n-b\n+B\n+B\n c\n d\n e\n\
         @@ -7,4 +8,4 @@\n g\n h\n i\n-j\n\\ No newline at end of file\n+j\n"
    );
}
