//! Where in the program's source an instruction is from, as far as its listing says.

use crate::lexer::split_number;
use crate::listing::{Listing, Syntax, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLocation<'a> {
    pub file: Option<&'a str>,
    pub line: u32,
    pub column: u32,
}

impl<'a> SourceLocation<'a> {
    /// Reads `; f.c:3:48`. Where code was inlined, this is the innermost place.
    pub(crate) fn in_comment(comment: &'a str) -> Option<Self> {
        Self::all_in_comment(comment).next()
    }

    /// Reads `; f.c:3:48 @[ f.c:9:2 ]`: a place, and then each call that it was inlined at.
    fn all_in_comment(comment: &'a str) -> impl Iterator<Item = Self> {
        let places = comment.split_once(' ').and_then(|(_, text)| text.split(';').next());
        let places = places.unwrap_or("").split(" @[");
        places.map_while(|place| Self::parse(place.trim_matches([' ', ']', '{'])))
    }

    fn parse(place: &'a str) -> Option<Self> {
        let (rest, last) = place.rsplit_once(':')?;
        let last = last.parse().ok()?;
        let with_column = rest.rsplit_once(':').and_then(|(file, line)| {
            Some(Self { file: Some(file), line: line.parse().ok()?, column: last })
        });
        Some(with_column.unwrap_or(Self { file: Some(rest), line: last, column: 0 }))
    }

    /// Reads `!DILocation(line: 3, column: 48, …)`.
    fn in_metadata(text: &str) -> Option<Self> {
        let (_, fields) = text.split_once("!DILocation(")?;
        let field = |name| split_number(fields.split_once(name)?.1).0.parse().ok();
        Some(Self { file: None, line: field("line: ")?, column: field("column: ").unwrap_or(0) })
    }
}

impl Listing {
    /// Line 0, which stands for code that the compiler made up, is no location.
    pub fn source_location(&self, line: u32) -> Option<SourceLocation<'_>> {
        let line = if self.syntax == Syntax::Assembly { self.governing_loc(line)? } else { line };
        let comment = self.tokens(line).last().filter(|token| token.kind == TokenKind::Comment);
        comment
            .and_then(|token| SourceLocation::in_comment(self.text_of(token)))
            .or_else(|| SourceLocation::in_metadata(self.line_text(line)))
            .filter(|location| location.line != 0)
    }

    /// The places in the comment that ends a line, from the innermost to the outermost call.
    pub fn commented_locations(&self, line: u32) -> impl Iterator<Item = SourceLocation<'_>> {
        let comment = self.tokens(line).last().filter(|token| token.kind == TokenKind::Comment);
        let places = SourceLocation::all_in_comment(comment.map_or("", |it| self.text_of(it)));
        places.filter(|location| location.line != 0)
    }

    /// Whether a line of assembly says where the instructions after it are from.
    pub fn is_location_directive(&self, line: u32) -> bool {
        self.tokens(line).first().is_some_and(|it| matches!(self.text_of(it), ".loc" | ".cv_loc"))
    }

    fn governing_loc(&self, line: u32) -> Option<u32> {
        (0..line).rev().find(|&it| self.is_location_directive(it))
    }

    /// The metadata that holds an instruction's location: `!34`.
    pub fn debug_location(&self, line: u32) -> Option<&str> {
        let mut words = self.tokens(line).iter().map(|token| self.text_of(token));
        words.find(|&word| matches!(word, "!dbg" | "debug-location"))?;
        words.next().filter(|&word| word != "!DILocation")
    }
}
