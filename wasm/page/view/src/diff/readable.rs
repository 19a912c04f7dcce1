//! Readable names in place of the symbols on a line. Pairing still goes by the symbols.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use passlens_demangle::{brief, symbols_in};
use passlens_syntax::listing::{Listing, Token};

/// The symbols that are still to be drawn, by their bytes in the listing.
#[derive(Default)]
pub struct Names(VecDeque<(Range<u32>, String)>);

impl Names {
    pub fn on(listing: &Listing, line: u32) -> Self {
        let place = |offset: usize| listing.line_start(line) + offset as u32;
        let symbols = symbols_in(listing.line_text(line));
        Self(symbols.map(|(bytes, name)| (place(bytes.start)..place(bytes.end), name)).collect())
    }

    /// A token's text, and the symbol that it names. Tokens come in order. Of those that make up
    /// one symbol, only the first is drawn.
    pub fn draw<'a>(
        &mut self,
        listing: &'a Listing,
        token: &Token,
    ) -> Option<(Cow<'a, str>, Option<&'a str>)> {
        while self.0.pop_front_if(|(bytes, _)| bytes.end <= token.start).is_some() {}
        let (mut text, mut done, mut mangled) = (String::new(), token.start, None);
        for (bytes, name) in self.0.iter().take_while(|(bytes, _)| bytes.start < token.end) {
            if bytes.start >= done {
                text.extend([listing.slice(done..bytes.start), &brief(name)]);
                mangled.get_or_insert(listing.slice(bytes.clone()));
            }
            done = bytes.end.min(token.end);
        }
        if done == token.start {
            return Some((listing.text_of(token).into(), None));
        }
        text.push_str(listing.slice(done..token.end));
        (!text.is_empty()).then_some((text.into(), mangled))
    }
}
