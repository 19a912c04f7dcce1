//! Where a test file defines and uses each name.
//!
//! This reads single lines and never fails, because a search must work on every file: on tests of
//! errors, on any version's syntax, and at the speed of the disk.

mod lines;
mod mentions;

use schemars::JsonSchema;
use serde::Serialize;

pub use lines::{Line, lines};
pub use mentions::{Mention, Name, Role};

const MOST_PLACES: usize = 1000;
const QUOTED_BYTES: usize = 300;

/// A line that mentions a name.
#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "NamePlace")]
pub struct Place {
    /// From 1.
    pub line: usize,
    pub function: Option<String>,
    pub text: String,
}

/// Each list holds at most the first 1,000 lines.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Occurrences {
    pub definitions: Vec<Place>,
    pub uses: Vec<Place>,
    /// The blocks' lists of live-in registers that have it.
    #[serde(rename = "liveIns")]
    pub live_ins: Vec<Place>,
}

/// The lines of `source` that mention `name`: those of `function` alone, if one is given.
pub fn occurrences(source: &str, name: &str, function: Option<&str>) -> Occurrences {
    let (name, mut found) = (Name::parse(name), Occurrences::default());
    let in_scope = |line: &Line| function.is_none() || line.function == function;
    for line in lines(source).filter(in_scope).filter(|line| line.text.contains(name.bare)) {
        let mentions = line.mentions();
        for (role, places) in [
            (Role::Def, &mut found.definitions),
            (Role::Use, &mut found.uses),
            (Role::LiveIn, &mut found.live_ins),
        ] {
            if places.len() < MOST_PLACES && mentions.iter().any(|m| m.is(name) && m.has(role)) {
                let text = line.text.trim();
                places.push(Place {
                    line: line.number,
                    function: line.function.map(str::to_owned),
                    text: text[..text.floor_char_boundary(QUOTED_BYTES)].to_owned(),
                });
            }
        }
    }
    found
}

#[cfg(test)]
mod tests;
