//! Brackets, and the operands that commas outside them part.

use crate::listing::{Token, TokenKind};

/// How a token changes the depth of brackets.
pub fn nesting(text: &str) -> i32 {
    match text.as_bytes() {
        [b'(' | b'[' | b'<' | b'{'] => 1,
        [b')' | b']' | b'>' | b'}'] => -1,
        _ => 0,
    }
}

/// Numbers the operands among `tokens`, which commas outside brackets part.
pub fn number_operands(source: &str, tokens: &mut [Token]) {
    let (mut depth, mut operand) = (0, 0usize);
    for token in tokens.iter_mut().filter(|token| token.kind != TokenKind::Comment) {
        let text = token.text(source);
        depth += nesting(text);
        if text == "," && depth <= 0 {
            operand += 1;
        } else {
            token.operand = u16::try_from(operand).ok();
        }
    }
}
