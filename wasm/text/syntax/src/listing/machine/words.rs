//! Tells machine code's words apart by their sigils.

use crate::lexer::split_number;
use crate::listing::builder::Builder;
use crate::listing::{Token, TokenKind};
use crate::words::mir::OBJECT_PREFIXES;

pub struct Classifier {
    /// Until LLVM 6, physical registers were `%r0`, and `$name` was an external symbol.
    percent_is_physical: bool,
    lexed: Vec<Token>,
}

impl Classifier {
    pub fn new(text: &str) -> Self {
        let shows_newer_dialect = |line: &str| {
            let line = line.trim_start();
            let starts = ["$", "liveins: $", "renamable $"];
            starts.iter().any(|start| line.starts_with(start)) || has_class_on_definition(line)
        };
        Self { percent_is_physical: !text.lines().any(shows_newer_dialect), lexed: vec![] }
    }

    pub fn classify(&mut self, builder: &mut Builder) {
        std::mem::swap(&mut self.lexed, &mut builder.tokens);
        builder.tokens.clear();
        for &token in &self.lexed {
            if token.kind != TokenKind::Keyword {
                builder.tokens.push(token);
            } else if !join_class(builder, token) {
                self.push_word(builder, token);
            }
        }
    }

    fn push_word(&self, builder: &mut Builder, token: Token) {
        let word = token.text(builder.source);
        let index = builder.tokens.len();
        builder.tokens.push(token);
        let block = word.strip_prefix('%').unwrap_or(word);
        if let Some((number, name)) = block.strip_prefix("bb.").map(split_number)
            && !number.is_empty()
        {
            builder.name_token(index, &block[..block.len() - name.len()], TokenKind::Block);
            return split_off(builder, name, TokenKind::Block);
        }
        let kind = match word.as_bytes() {
            b"_" | b"$noreg" | b"%noreg" => TokenKind::Register,
            [b'!', ..] => TokenKind::Metadata,
            [b'$', b'0'..=b'9', ..] => TokenKind::Plain,
            [b'%', ..] if word.starts_with("%subreg.") => TokenKind::Type,
            [b'%', ..] if word.starts_with("%ir.") || word.starts_with("%ir-block.") => {
                TokenKind::Global
            }
            [b'%' | b'$' | b'@' | b'&', ..] => return self.name_word(builder, index),
            _ => TokenKind::Keyword,
        };
        builder.tokens[index].kind = kind;
    }

    fn name_word(&self, builder: &mut Builder, index: usize) {
        let word = builder.word(index);
        let is_object = |name: &str| OBJECT_PREFIXES.iter().any(|it| name.starts_with(it));
        if word.starts_with(['@', '&']) || word.strip_prefix('%').is_some_and(is_object) {
            builder.name_token(index, word, TokenKind::Global);
            return;
        }
        let kind = match word.as_bytes() {
            [b'%', b'0'..=b'9', ..] => TokenKind::Value,
            [b'%', ..] if !self.percent_is_physical => TokenKind::Value,
            _ => TokenKind::Register,
        };
        let (name, sub_register) = word.split_at(word.find('.').unwrap_or(word.len()));
        builder.name_token(index, name, kind);
        split_off(builder, sub_register, TokenKind::Type);
    }
}

fn has_class_on_definition(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or("");
    let is_named = |name: &str| name.starts_with(|c: char| c.is_ascii_alphabetic());
    first.strip_prefix('%').is_some_and(is_named) && first.contains(':')
}

/// Makes the end of the last token a token of its own.
fn split_off(builder: &mut Builder, tail: &str, kind: TokenKind) {
    if let Some(last) = builder.tokens.last_mut().filter(|_| !tail.is_empty()) {
        let end = last.end as usize;
        last.end -= tail.len() as u32;
        builder.tokens.push(Token::new(end - tail.len(), end, kind));
    }
}

/// Makes one token of the `:` and the class that follow a virtual register.
fn join_class(builder: &mut Builder, word: Token) -> bool {
    let [.., register, colon] = &mut builder.tokens[..] else { return false };
    let joins = colon.end == word.start
        && colon.text(builder.source) == ":"
        && matches!(register.kind, TokenKind::Value | TokenKind::Type);
    if joins {
        (colon.end, colon.kind) = (word.end, TokenKind::Type);
    }
    joins
}
