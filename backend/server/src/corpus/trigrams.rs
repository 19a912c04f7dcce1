//! The runs of three bytes in a file, which tell what it cannot contain.
//!
//! Each distinct trigram goes into SQLite's full-text index once, as a word of five characters.
//! That is several times less work than its own trigram tokenizer has, and exact for any bytes.

/// A pattern of more trigrams than this is narrowed down no further by the rest.
const MOST_PER_TEXT: usize = 24;
const TRIGRAMS: usize = 1 << 21;

/// What a file must contain for a pattern to match in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Needs {
    /// These bytes, in upper or lower case.
    Text(Vec<u8>),
    All(Vec<Needs>),
    Any(Vec<Needs>),
}

impl Needs {
    pub const NOTHING: Self = Self::All(Vec::new());

    /// The FTS5 query, or `None` if it would rule out no file.
    pub(super) fn query(&self) -> Option<String> {
        let (parts, operator): (Vec<_>, _) = match self {
            Self::Text(text) => {
                let step = text.len().div_ceil(MOST_PER_TEXT).max(1);
                (trigrams(text).step_by(step).map(|code| word(code).collect()).collect(), " AND ")
            }
            Self::All(all) => (all.iter().filter_map(Self::query).collect(), " AND "),
            Self::Any(any) => (any.iter().map(Self::query).collect::<Option<_>>()?, " OR "),
        };
        (!parts.is_empty()).then(|| format!("({})", parts.join(operator)))
    }
}

/// Turns files into their words. It is kept from file to file, to spare the allocation.
pub(super) struct Words {
    seen: Vec<bool>,
}

impl Words {
    pub fn new() -> Self {
        Self { seen: vec![false; TRIGRAMS] }
    }

    pub fn of(&mut self, text: &[u8]) -> String {
        let is_new = |code: &usize| !std::mem::replace(&mut self.seen[*code], true);
        let distinct: Vec<_> = trigrams(text).filter(is_new).collect();
        let mut words = String::with_capacity(distinct.len() * 6);
        for code in distinct {
            self.seen[code] = false;
            words.extend(word(code).chain([' ']));
        }
        words
    }
}

/// Seven bits of each byte, in lower case. What this confuses only adds candidates.
fn trigrams(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut code = 0;
    let codes = text.iter().map(move |byte| {
        code = (code << 7 | usize::from(byte.to_ascii_lowercase() & 0x7f)) % TRIGRAMS;
        code
    });
    codes.skip(2)
}

fn word(code: usize) -> impl Iterator<Item = char> {
    const DIGITS: &[u8; 32] = b"0123456789abcdefghijklmnopqrstuv";
    [20, 15, 10, 5, 0].into_iter().map(move |shift| char::from(DIGITS[code >> shift & 31]))
}
