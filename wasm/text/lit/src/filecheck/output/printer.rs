//! Prints messages as LLVM's tools do: the place, the text, the line and a caret.

use std::ops::Range;

use crate::filecheck::source::Source;

/// Each message quotes a line, which may be long.
const SIZE_LIMIT: usize = 16 << 20;
const TAB_STOP: usize = 8;
const RESET: &str = "\x1b[0m";
const BOLD: &str = "\x1b[1m";

#[derive(Clone, Copy)]
pub enum Level {
    Error,
    Remark,
    Note,
}

#[derive(Clone, Copy)]
pub enum Color {
    Grey = 30,
    Red = 31,
    Green = 32,
    Blue = 34,
    Magenta = 35,
    Cyan = 36,
    OnCyan = 46,
}

#[derive(Default)]
pub struct Printer {
    pub bytes: Vec<u8>,
    pub colored: bool,
}

impl Printer {
    pub fn write(&mut self, text: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(text.as_ref());
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes.len() > SIZE_LIMIT
    }

    pub(super) fn paint(&mut self, color: Color, text: impl AsRef<[u8]>) {
        self.styled(&format!("\x1b[0;1;{}m", color as u8), text);
    }

    fn styled(&mut self, escape: &str, text: impl AsRef<[u8]>) {
        let (on, off) = if self.colored { (escape, RESET) } else { ("", "") };
        self.bytes.extend([on.as_bytes(), text.as_ref(), off.as_bytes()].concat());
    }

    /// The caret is at the start of `range`, and the rest of it is underlined.
    pub fn message(&mut self, source: &Source, range: Range<usize>, level: Level, text: &str) {
        if self.is_full() {
            return;
        }
        let (before, after) = source.text.split_at(range.start);
        let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1);
        let end = range.start + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let (line, column) = (source.locate(range.start).0, range.start - start);
        self.styled(BOLD, format!("{}:{line}:{}: ", source.name, column + 1));
        match level {
            Level::Error => self.paint(Color::Red, "error: "),
            Level::Remark => self.paint(Color::Blue, "remark: "),
            Level::Note => self.paint(Color::Grey, "note: "),
        }
        self.styled(BOLD, format!("{text}\n"));
        self.excerpt(&source.text[start..end], column..range.end.min(end) - start);
    }

    fn excerpt(&mut self, line: &[u8], marked: Range<usize>) {
        let (mut shown, mut marks) = (Vec::new(), Vec::new());
        for at in 0..=line.len() {
            let width = match line.get(at) {
                Some(b'\t') => TAB_STOP - shown.len() % TAB_STOP,
                _ => 1,
            };
            let byte = line.get(at).map_or(b'\n', |&byte| if byte == b'\t' { b' ' } else { byte });
            shown.resize(shown.len() + width, byte);
            if at <= marked.start || at < marked.end {
                marks.resize(shown.len(), b" ^~"[(at.cmp(&marked.start) as i8 + 1) as usize]);
            }
        }
        self.write(shown);
        // Bytes are not columns once there are wider characters.
        if line.is_ascii() {
            marks.push(b'\n');
            self.paint(Color::Green, marks);
        }
    }
}
