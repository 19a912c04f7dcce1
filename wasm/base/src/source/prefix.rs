//! What a build tool, a test runner or a mail program puts before each line that it passes on.
//!
//! No tool is known by name. One line shows where its own text starts, and what stands before that
//! gives a shape for the others: the same words and marks, with any numbers in their places.

/// Anything longer is a line of its own, and no prefix.
pub const LONGEST_PREFIX: usize = 300;

/// The words of a timestamp, which change as its numbers do.
const CALENDAR: [&str; 21] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec", "mon",
    "tue", "wed", "thu", "fri", "sat", "sun", "am", "pm",
];

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(Vec<u8>),
    /// With the spaces that pad it.
    Number {
        /// Alone, as in `12>`, it may name a job. In `12:30` it is part of a time.
        is_alone: bool,
    },
    CalendarWord,
    /// Spaces between two fields, however many it takes to align them.
    Gap,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prefix {
    parts: Vec<Part>,
    /// The spaces that end it. Any further ones are the line's own indentation.
    spacing: Vec<u8>,
}

/// A line without its prefix.
struct Stripped<'a> {
    rest: &'a [u8],
    /// The numbers that stood alone in the prefix.
    job: Vec<&'a [u8]>,
}

impl Prefix {
    /// The shape of `text`, if it ends as a prefix does: in a space or a dividing mark.
    pub fn of(text: &[u8]) -> Option<Self> {
        let is_divided = text.last().is_none_or(|byte| b" \t>|:=]+".contains(byte));
        if text.len() > LONGEST_PREFIX || !(is_divided || text.ends_with("│".as_bytes())) {
            return None;
        }
        let fields = text.trim_ascii_end();
        let (mut parts, mut at) = (vec![], 0);
        while at < fields.len() {
            let (part, length) = first_part(fields, at);
            parts.push(part);
            at += length;
        }
        Some(Self { parts, spacing: text[fields.len()..].to_vec() })
    }

    pub fn is_on(&self, line: &[u8]) -> bool {
        self.strip(line).is_some()
    }

    /// Each line without the prefix; `None` for a line that something else wrote in between.
    ///
    /// That is a line without the prefix, or with the number of another job. A counter never comes
    /// back to its first value, so a number that does is a job's.
    pub fn remove<'a>(&self, lines: impl Iterator<Item = &'a [u8]>) -> Vec<Option<&'a [u8]>> {
        let (mut own_job, mut others, mut kept) = (None, vec![], vec![]);
        for (index, line) in lines.enumerate() {
            let Some(Stripped { rest, job }) = self.strip(line) else {
                kept.push(line.trim_ascii().is_empty().then_some(line));
                continue;
            };
            match &own_job {
                None => own_job = Some(job),
                Some(own) if *own == job => others.drain(..).for_each(|other| kept[other] = None),
                Some(_) => others.push(index),
            }
            kept.push(Some(rest));
        }
        kept
    }

    fn strip<'a>(&self, mut line: &'a [u8]) -> Option<Stripped<'a>> {
        let mut job = vec![];
        for part in &self.parts {
            line = match part {
                Part::Text(text) => line.strip_prefix(&text[..])?,
                Part::Gap => line.split_at(count(line, is_space)).1,
                Part::CalendarWord => {
                    let (word, rest) = line.split_at(count(line, u8::is_ascii_alphabetic));
                    is_calendar_word(word).then_some(rest)?
                }
                Part::Number { is_alone } => {
                    let unpadded = &line[count(line, is_space)..];
                    let (number, rest) = unpadded.split_at(count(unpadded, u8::is_ascii_digit));
                    job.extend(is_alone.then_some(number));
                    (!number.is_empty()).then_some(rest)?
                }
            };
        }
        // A blank line may have lost the spaces with the rest of its end.
        let blank = || line.trim_ascii().is_empty().then(|| &line[count(line, is_space)..]);
        Some(Stripped { rest: line.strip_prefix(&self.spacing[..]).or_else(blank)?, job })
    }
}

/// The part that starts at `at`, and its length.
fn first_part(fields: &[u8], at: usize) -> (Part, usize) {
    let rest = &fields[at..];
    match rest[0] {
        b' ' | b'\t' => (Part::Gap, count(rest, is_space)),
        b'0'..=b'9' => {
            let length = count(rest, u8::is_ascii_digit);
            let joins = |mark: &u8| b":.,-/".contains(mark);
            let follows = matches!(&fields[..at], [.., b'0'..=b'9', mark] if joins(mark));
            let leads = matches!(&rest[length..], [mark, b'0'..=b'9', ..] if joins(mark));
            (Part::Number { is_alone: !follows && !leads }, length)
        }
        _ => match &rest[..count(rest, u8::is_ascii_alphabetic).max(1)] {
            word if is_calendar_word(word) => (Part::CalendarWord, word.len()),
            text => (Part::Text(text.to_vec()), text.len()),
        },
    }
}

fn is_calendar_word(word: &[u8]) -> bool {
    CALENDAR.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn count(text: &[u8], is_wanted: fn(&u8) -> bool) -> usize {
    text.iter().take_while(|byte| is_wanted(byte)).count()
}
