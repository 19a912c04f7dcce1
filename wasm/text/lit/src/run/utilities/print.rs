//! `echo` and `printf`.

use super::{Done, Job, Output, Stop, emit};

pub fn echo(job: Job) -> Done {
    let is_option = |arg: &&String| {
        arg.strip_prefix('-')
            .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = job.args.split_at(job.args.iter().take_while(is_option).count());
    let (options, text) = (options.concat(), words.join(" "));
    let mut bytes = if options.contains('e') { unescape(&text) } else { text.into() };
    bytes.extend((!options.contains('n')).then_some(b'\n'));
    Ok(Output::success(bytes))
}

/// The format is used again until the arguments are spent.
pub fn printf(job: Job) -> Done {
    let Some((format, mut values)) = job.args.split_first() else {
        return Err(Stop::Error("missing format".into()));
    };
    let (format, mut output) = (unescape(format), Vec::new());
    loop {
        let (mut rest, left_before) = (&format[..], values.len());
        while let Some(byte) = rest.split_off_first() {
            let piece = match (byte, (*byte == b'%').then(|| rest.split_off_first()).flatten()) {
                (_, Some(b's' | b'd')) => {
                    values.split_off_first().map_or(&[][..], |v| v.as_bytes())
                }
                (_, Some(b'%') | None) => std::slice::from_ref(byte),
                (_, Some(other)) => return Err(Stop::Lacks(format!("`%{}`", char::from(*other)))),
            };
            emit(&mut output, piece)?;
        }
        if values.is_empty() || values.len() == left_before {
            return Ok(Output::success(output));
        }
    }
}

/// Resolves C's escapes, and leaves other backslashes alone.
pub fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let Some(&byte) = rest.split_off_first() {
        let escape = if byte == b'\\' { escape_value(rest) } else { None };
        let (value, length) = escape.unwrap_or((byte, 0));
        bytes.push(value);
        rest = &rest[length..];
    }
    bytes
}

/// The byte that the text after a backslash stands for, and the length of that text.
fn escape_value(text: &[u8]) -> Option<(u8, usize)> {
    let (radix, skipped, most) = match text.first()? {
        b'0'..=b'7' => (8, 0, 3),
        b'x' => (16, 1, 2),
        letter => {
            let index = b"\\abefnrtv".iter().position(|known| known == letter)?;
            return Some((b"\\\x07\x08\x1b\x0c\n\r\t\x0b"[index], 1));
        }
    };
    let digits = text[skipped..].iter().take(most).map_while(|&b| char::from(b).to_digit(radix));
    let (value, count) =
        digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
    (count > 0).then_some((value as u8, skipped + count))
}
