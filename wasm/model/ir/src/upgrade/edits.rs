//! Applies edits to a text, without losing a comment.

use std::cmp::Reverse;
use std::ops::Range;

use crate::read::{Edit, lexer};

/// Of two edits of which one lies inside the other, the outer holds; of equal ones, the first.
pub fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, !edit.span.is_empty(), Reverse(edit.span.end)));
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        if edit.span.start < done {
            continue;
        }
        let comments = comments_in(&text[edit.span.clone()]);
        let is_deletion = edit.text.is_empty() && comments.is_empty();
        let span = if is_deletion { with_its_line(text, edit.span) } else { edit.span };
        out.push_str(&text[done..span.start.max(done)]);
        for comment in comments {
            out.extend([comment, newline, indentation(text, span.start)]);
        }
        out.push_str(&edit.text.replace('\n', newline));
        done = span.end;
    }
    out + &text[done..]
}

/// The blanks straight before `offset`.
pub fn indentation(text: &str, offset: usize) -> &str {
    &text[text[..offset].trim_end_matches([' ', '\t']).len()..offset]
}

/// A span that has its lines to itself takes them along.
fn with_its_line(text: &str, span: Range<usize>) -> Range<usize> {
    let start = span.start - indentation(text, span.start).len();
    let rest = text[span.end..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n');
    match rest {
        Some(rest) if start == 0 || text[..start].ends_with('\n') => start..text.len() - rest.len(),
        _ => span,
    }
}

/// What stands between the tokens of a piece.
fn comments_in(piece: &str) -> Vec<&str> {
    if !piece.contains([';', '/']) {
        return vec![];
    }
    let tokens = lexer::tokens(piece);
    let gaps = tokens.windows(2).map(|pair| piece[pair[0].span().end..pair[1].span().start].trim());
    gaps.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty()).collect()
}
