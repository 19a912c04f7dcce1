//! How a number is spelled: `%u`, `%d`, `%x`, `%X`, with `#` and a precision.

use std::fmt;

use crate::filecheck::source::{BLANKS, Parsed, fault};

/// What a regular expression can repeat.
const DIGITS_LIMIT: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    conversion: char,
    least_digits: usize,
    with_0x: bool,
}

impl Format {
    pub fn unsigned(least_digits: usize) -> Self {
        Self { conversion: 'u', least_digits, with_0x: false }
    }

    /// The format, if the specifier has a conversion, and its precision.
    pub fn parse(specifier: &str) -> Parsed<'_, (Option<Self>, usize)> {
        const MALFORMED: &str = "invalid matching format specification in expression";
        let specifier = specifier.trim_start_matches(BLANKS).trim_end_matches(BLANKS);
        let Some(flags) = specifier.strip_prefix('%') else { return fault(specifier, MALFORMED) };
        let with_0x = flags.starts_with('#');
        let mut rest = &flags[usize::from(with_0x)..];
        let mut least_digits = 0;
        if let Some(precision) = rest.strip_prefix('.') {
            rest = precision.trim_start_matches(|c: char| c.is_ascii_digit());
            least_digits = match precision[..precision.len() - rest.len()].parse() {
                Ok(digits) if digits <= DIGITS_LIMIT => digits,
                _ => return fault(precision, "invalid precision in format specifier"),
            };
        }
        let mut characters = rest.chars();
        let format = match characters.next() {
            None => None,
            Some(conversion @ ('u' | 'd' | 'x' | 'X')) => {
                Some(Self { conversion, least_digits, with_0x })
            }
            Some(_) => return fault(rest, "invalid format specifier in expression"),
        };
        if with_0x && format.is_none_or(|format| format.radix() != 16) {
            return fault(flags, "alternate form only supported for hex values");
        }
        match characters.as_str().trim_start_matches(BLANKS) {
            "" => Ok((format, least_digits)),
            surplus => fault(surplus, MALFORMED),
        }
    }

    fn radix(self) -> u32 {
        if matches!(self.conversion, 'x' | 'X') { 16 } else { 10 }
    }

    fn prefix(self) -> &'static str {
        if self.with_0x { "0x" } else { "" }
    }

    /// A regular expression for any number in this format.
    pub fn wildcard(self) -> String {
        let (lead, letters) = match self.conversion {
            'd' => ("-?", ""),
            'x' => (self.prefix(), "a-f"),
            'X' => (self.prefix(), "A-F"),
            _ => ("", ""),
        };
        match self.least_digits {
            0 => format!("{lead}[0-9{letters}]+"),
            count => format!("{lead}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{count}}}"),
        }
    }

    /// `None` for a negative number in a format without a sign.
    pub fn spell(self, value: i128) -> Option<String> {
        let (magnitude, width, prefix) = (value.unsigned_abs(), self.least_digits, self.prefix());
        Some(match self.conversion {
            'd' if value < 0 => format!("-{magnitude:0width$}"),
            _ if value < 0 => return None,
            'x' => format!("{prefix}{magnitude:0width$x}"),
            'X' => format!("{prefix}{magnitude:0width$X}"),
            _ => format!("{magnitude:0width$}"),
        })
    }

    /// The value of a text that matched this format. `None` if it does not fit.
    pub fn read(self, text: &[u8]) -> Option<i128> {
        i128::from_str_radix(str::from_utf8(text.get(self.prefix().len()..)?).ok()?, self.radix())
            .ok()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.conversion)
    }
}
