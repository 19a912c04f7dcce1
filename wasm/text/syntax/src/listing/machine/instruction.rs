//! Finds a machine instruction's opcode and operands, and the parts that Compact hides.

use std::ops::Range;

use smallvec::SmallVec;

use super::operands::hide_defaults;
use crate::listing::brackets::nesting;
use crate::listing::builder::Builder;
use crate::listing::token::hide;
use crate::listing::{Detail, LineKind, Role, SourceLocation, Token, TokenKind};
use crate::words::mir::{is_inst_flag, is_reg_flag, marks_definition};

/// The tokens of each operand, without the commas.
type Operands = SmallVec<[Range<usize>; 16]>;

pub fn read(builder: &mut Builder, first: usize, is_dump: bool) -> LineKind {
    let source = builder.source;
    let tokens = &mut builder.tokens[first..];
    let Some(opcode) = find_opcode(source, tokens) else { return LineKind::Other };
    tokens[opcode].kind = TokenKind::Opcode;
    let name = tokens[opcode].text(source);
    let end = hide_tail(source, tokens, opcode);

    let equals = tokens[..opcode].iter().position(|token| token.text(source) == "=");
    let mut operands = split_operands(source, tokens, 0..equals.unwrap_or(0));
    let definitions = operands.len();
    operands.extend(split_operands(source, tokens, opcode + 1..end));
    for (index, operand) in operands.iter().enumerate() {
        read_operand(source, &mut tokens[operand.clone()], index, index < definitions, is_dump);
    }
    hide_defaults(source, name, tokens, &operands);
    hide_commas(tokens, &operands[definitions..]);
    if name.starts_with("DBG_") { LineKind::Debug } else { LineKind::Instruction }
}

fn find_opcode(source: &str, tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        let text = token.text(source);
        depth += nesting(text);
        depth == 0 && token.kind == TokenKind::Keyword && !is_inst_flag(text) && !is_reg_flag(text)
    })
}

/// Hides the memory operands and the closing comment. Returns where the operands end.
fn hide_tail(source: &str, tokens: &mut [Token], opcode: usize) -> usize {
    let mut end = tokens.len();
    let last = tokens[end - 1].text(source);
    if last.starts_with(';') {
        end -= 1;
        let is_location = SourceLocation::in_comment(last).is_some();
        tokens[end].detail = Some(if is_location { Detail::DebugData } else { Detail::Annotation });
    }
    if tokens[end - 1].text(source) == "{" {
        end -= 1;
    }
    if let Some(start) = (opcode..end).find(|&index| tokens[index].text(source) == "::") {
        hide(&mut tokens[start..end], Detail::MemoryOperand);
        end = start;
    }
    end
}

fn split_operands(source: &str, tokens: &[Token], range: Range<usize>) -> Operands {
    let (mut operands, mut start, mut depth) = (Operands::new(), range.start, 0);
    for index in range.clone() {
        let text = tokens[index].text(source);
        depth += nesting(text);
        if text == "," && depth <= 0 {
            operands.push(start..index);
            start = index + 1;
        }
    }
    if start < range.end {
        operands.push(start..range.end);
    }
    operands
}

fn read_operand(source: &str, tokens: &mut [Token], index: usize, is_result: bool, is_dump: bool) {
    let word = |index: usize| tokens.get(index).map_or("", |token| token.text(source));
    match (word(0), word(1)) {
        ("debug-location" | "debug-instr-number", _) => return hide(tokens, Detail::DebugData),
        ("<", "regmask") if tokens.len() > 2 => {
            let end = tokens.len() - 1;
            hide(&mut tokens[2..end], Detail::Annotation);
        }
        _ => {}
    }
    let mut role = if is_result { Role::Def } else { Role::Use };
    let mut depth = 0;
    for token in tokens {
        let text = token.text(source);
        depth += nesting(text);
        token.operand = u16::try_from(index).ok();
        match (token.kind, text) {
            (TokenKind::Keyword, _) if marks_definition(text) => role = Role::Def,
            (TokenKind::Keyword, "renamable") => token.detail = Some(Detail::Renamable),
            (TokenKind::Keyword, "killed") => token.detail = Some(Detail::KillFlag),
            (TokenKind::Type, _) if is_dump && role == Role::Use && text.starts_with(':') => {
                token.detail = Some(Detail::Annotation);
            }
            (TokenKind::Register, _) if depth > 0 => token.symbol = None,
            _ if token.symbol.is_some() => token.role = Some(role),
            _ => {}
        }
    }
}

/// Leaves a comma only between two operands that show.
fn hide_commas(tokens: &mut [Token], operands: &[Range<usize>]) {
    let hidden_as = |tokens: &[Token]| match tokens.iter().any(Token::is_visible) {
        true => None,
        false => tokens.first().and_then(|token| token.detail),
    };
    let Some((first, rest)) = operands.split_first() else { return };
    let mut all_before = hidden_as(&tokens[first.clone()]);
    for operand in rest {
        let own = hidden_as(&tokens[operand.clone()]);
        tokens[operand.start - 1].detail = own.or(all_before);
        all_before = own.and(all_before);
    }
}
