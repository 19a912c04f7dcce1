//! Finds what the user has selected.

use passlens_syntax::listing::{Listing, Role};

use super::{Diff, Mentions, Selection};
use crate::Side;

impl Diff {
    /// The rows that show a selection.
    pub fn find(&self, selection: &Selection) -> Vec<u32> {
        match selection {
            Selection::Instruction { id } => self.rows_of(|listing| {
                listing.line_numbers().filter(|&line| listing.line(line).id == Some(*id)).collect()
            }),
            Selection::Line { side, line } => {
                self.row_of_line[*side].get(*line as usize).copied().flatten().into_iter().collect()
            }
            Selection::Symbol { name } => {
                let with_role = |role| self.rows_of(|listing| lines_with(listing, name, role));
                let (definitions, mut uses) = (with_role(Role::Def), with_role(Role::Use));
                uses.retain(|row| definitions.binary_search(row).is_err());
                [definitions, uses].concat()
            }
            Selection::Text { text } => self.rows_of(|listing| {
                listing
                    .line_numbers()
                    .filter(|&line| listing.line_text(line).contains(text))
                    .collect()
            }),
        }
    }

    /// The lines of one side that define and use a register, a value or a block.
    pub fn mentions(&self, side: Side, symbol: &str) -> Mentions {
        let listing = &self.listings[side];
        let other = &self.listings[side.other()];
        let counterpart = listing.symbol_named(symbol).and_then(|own| {
            let namesake = || {
                let found = other.symbol_named(symbol)?;
                self.renaming.counterpart(side.other(), found).is_none().then_some(found)
            };
            self.renaming.counterpart(side, own).or_else(namesake)
        });
        Mentions {
            definitions: lines_with(listing, symbol, Role::Def),
            uses: lines_with(listing, symbol, Role::Use),
            counterpart: counterpart.map(|symbol| other.symbols[symbol].name.to_string()),
        }
    }

    fn rows_of(&self, lines: impl Fn(&Listing) -> Vec<u32>) -> Vec<u32> {
        let on = |side: Side| {
            let lines = lines(&self.listings[side]).into_iter();
            lines.filter_map(move |line| self.row_of_line[side][line as usize])
        };
        let mut rows: Vec<_> = Side::BOTH.into_iter().flat_map(on).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }
}

fn lines_with(listing: &Listing, name: &str, role: Role) -> Vec<u32> {
    let Some(symbol) = listing.symbol_named(name) else { return vec![] };
    let mentions = |&line: &u32| listing.symbols_of(line, role).any(|it| it == symbol);
    listing.line_numbers().filter(mentions).collect()
}
