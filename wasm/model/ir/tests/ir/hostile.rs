//! No input panics, hangs or overflows the stack.

use passlens_ir::limits::MAX_NESTING;
use passlens_ir::{explain, modernize, print, read, upgrade};

use crate::complaints;

#[test]
fn deep_nesting_is_refused() {
    let nest =
        |open: &str, core: &str, close: &str| open.repeat(50_000) + core + &close.repeat(50_000);
    let chain = |shape: fn(u32) -> String| {
        (0..300).map(|n| format!("%t{} = type {}\n", n + 1, shape(n))).collect::<String>()
    };
    for text in [
        format!("@g = external global {}", nest("[1 x ", "i8", "]")),
        format!("@g = external global {}", nest("", "i8", "*")),
        format!("@g = global i8 {}", nest("add (i8 1, i8 ", "1", ")")),
        format!("!0 = {}", nest("!{", "null", "}")),
        format!("!0 = !DINode({})", nest("x: {!DINode(", "", ")}")),
        format!("%t0 = type i8\n{}", chain(|n| format!("[1 x %t{n}]"))),
        format!("%t0 = type {{}}\n{}", chain(|n| format!("{{ %t{n} }}"))),
        "%t = type { [2 x %t] }".into(),
    ] {
        let found = complaints(&text);
        assert!(found.contains(&format!("the limit of {MAX_NESTING}")), "{found}");
    }
}

#[test]
fn huge_types_are_refused() {
    let doubling: String =
        (0..40).map(|n| format!("%t{} = type void (%t{n}*, %t{n}*)\n", n + 1)).collect();
    for (text, expected) in [
        ("@g = external global i9000000".to_owned(), "from 1 to 8388608 bits"),
        ("@g = external global <4000000000 x i8>".to_owned(), "the limit of 65536"),
        (format!("%t0 = type i8\n{doubling}"), "the limit of 65536 parts"),
    ] {
        assert!(complaints(&text).contains(expected), "{text}");
    }
}

#[test]
fn damaged_text_is_read_printed_and_upgraded_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let texts = [include_str!("current.ll"), include_str!("old.ll"), crate::upgrading::OLD];
    let mut sound = 0;
    for round in 0..900 {
        let mut words: Vec<_> =
            texts[round % 3].split_inclusive([' ', '\n', '(', ')', ',']).collect();
        let [at, from] = [(); 2].map(|()| random.usize(..words.len()));
        match random.u8(..4) {
            0 => words.truncate(at),
            1 => _ = words.remove(at),
            _ => words[at] = words[from],
        }
        let text = words.concat();
        let (mut module, _) = read(&text);
        if complaints(&text).is_empty() {
            sound += 1;
            assert_eq!(complaints(&print(&module)), "", "{text}");
            let (once, _) = upgrade(&text);
            assert_eq!(upgrade(&once).0, once);
        }
        modernize(&mut module);
        explain(&print(&module), random.u32(..40));
        explain(
            &text,
            text[..words[..at.min(words.len())].concat().len()].matches('\n').count() as u32,
        );
    }
    assert!(sound > 50);
}
