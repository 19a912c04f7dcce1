//! Moves a read to the top of a loop's body, in front of the store that would overwrite it.
//!
//! ```text
//! a[i] *= c[i];                    __typeof__(a[i + 1]) a_ahead = a[i + 1];
//! b[i] += a[i + 1];       ──►      a[i] *= c[i];
//!                                  b[i] += a_ahead;
//! ```
//!
//! The IR has shown that no store on the way reaches that element. Here the text has to show that
//! the read always happens, and that its index means the same at the top.

use std::ops::Range;

use crate::read::locations::Place;
use crate::source::{Text, is_assignment, is_name};

pub struct Ahead {
    /// The first token of the body.
    pub top: usize,
    pub read: Range<usize>,
    pub name: String,
}

pub fn plan(text: &Text, keyword: usize, read: &Place) -> Option<Ahead> {
    let open = Some(keyword + 1).filter(|&it| text.token(it) == "(")?;
    let top = Some(text.partner(open)? + 2).filter(|&it| text.token(it - 1) == "{")?;
    let first = text.token_at(read).filter(|&it| it > top && is_name(text.token(it)))?;
    let mut end = first + 1;
    while text.token(end) == "[" {
        end = text.partner(end)? + 1;
    }
    let is_plain = |at: usize| match text.token(at) {
        "++" | "--" | "?" | ":" | "&&" | "||" | "&" | "{" | "}" | "," | "." | "->" => false,
        "else" | "do" | "goto" | "break" | "continue" | "return" => false,
        // A call, a macro, an `if` or a loop.
        "(" => !is_name(text.token(at - 1)),
        token => !is_assignment(token) || at < first && text.token(at - 1) == "]",
    };
    let indices = (first + 1..end).filter(|&at| text.token(at) == "[");
    let is_direct = indices.into_iter().all(|at| at == first + 1 || text.token(at - 1) == "]");
    let (start, bytes) = (text.bytes(top).start, text.bytes(first).start..text.bytes(end - 1).end);
    // A name that stands alone as a statement is a macro, and may do anything.
    let has_macro =
        (top..first).any(|at| text.token(at + 1) == ";" && matches!(text.token(at - 1), ";" | "{"));
    let name = format!("{}_ahead", text.token(first));
    let is_safe = end > first + 1
        && (top..=end).all(is_plain)
        && is_direct
        && !has_macro
        && !text.text[text.bytes(top - 1).start..start.max(bytes.end)].contains('#')
        && !text.text[bytes.clone()].contains(['\n', '\r'])
        && text.mentions(&name) == 0;
    is_safe.then_some(Ahead { top, read: bytes, name })
}
