//! Finds the functions in what follows a banner.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use memchr::{memchr, memrchr};
use passlens_base::trace::Language;
use passlens_syntax::lexer::is_name_byte;

pub const MACHINE_START: &[u8] = b"# Machine code for function ";
static DEFINE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\ndefine "));
static CLOSING_BRACE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n}\n"));
static MACHINE_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n# End machine code for "));

/// One function, or one loop of it, as a pass printed it.
#[derive(Clone, Copy)]
pub struct Dump<'a> {
    pub language: Language,
    pub is_loop: bool,
    pub text: &'a [u8],
}

#[derive(Default)]
pub struct Body<'a> {
    /// With their names. A loop has none.
    pub dumps: Vec<(Cow<'a, str>, Dump<'a>)>,
    /// For a whole module, its `; ModuleID` line.
    pub module: Option<&'a [u8]>,
    /// The name of a last function that has no end.
    pub unfinished: Option<Cow<'a, str>>,
}

impl<'a> Body<'a> {
    pub fn parse(text: &'a [u8]) -> Self {
        let mut text = text.trim_ascii_start();
        // `-print-loop-func-scope` names the loop on a line of its own.
        if text.starts_with(b"(loop: ") {
            text = text[first_line(text).len()..].trim_ascii_start();
        }
        if text.starts_with(MACHINE_START) {
            Self::of_machine_code(text)
        } else if text.starts_with(b"; Preheader:") || is_label(first_line(text)) {
            Self::of_loop(text)
        } else {
            Self::of_ir(text)
        }
    }

    fn of_machine_code(text: &'a [u8]) -> Self {
        let name = machine_function_name(text);
        let end =
            MACHINE_END.find(text).and_then(|at| Some(at + 2 + memchr(b'\n', &text[at + 1..])?));
        let Some(end) = end else { return Self { unfinished: Some(name), ..Self::default() } };
        let dump = Dump { language: Language::MachineDump, is_loop: false, text: &text[..end] };
        Self { dumps: vec![(name, dump)], ..Self::default() }
    }

    /// Nothing closes a loop's dump, so it ends where the lines stop looking like IR.
    fn of_loop(text: &'a [u8]) -> Self {
        let is_ir =
            |line: &&[u8]| matches!(line, [b'\n' | b';', ..] | [b' ', b' ', ..]) || is_label(line);
        let length: usize = lines(text).take_while(is_ir).map(<[u8]>::len).sum();
        if !text[..length].ends_with(b"\n") {
            return Self { unfinished: Some("".into()), ..Self::default() };
        }
        let text = &text[..=text[..length].trim_ascii_end().len()];
        let dump = Dump { language: Language::Ir, is_loop: true, text };
        Self { dumps: vec![("".into(), dump)], ..Self::default() }
    }

    fn of_ir(mut text: &'a [u8]) -> Self {
        let module = text.starts_with(b"; ModuleID").then(|| first_line(text));
        let mut body = Self { module, ..Self::default() };
        loop {
            let at_start = text.starts_with(b"define ").then_some(0);
            let Some(define) = at_start.or_else(|| Some(DEFINE.find(text)? + 1)) else {
                return body;
            };
            let name = ir_function_name(first_line(&text[define..]));
            let Some(brace) = CLOSING_BRACE.find(&text[define..]) else {
                return Self { unfinished: Some(name), ..body };
            };
            let end = define + brace + CLOSING_BRACE.needle().len();
            let dump = &text[with_attributes(text, define)..end];
            body.dumps.push((name, Dump { language: Language::Ir, is_loop: false, text: dump }));
            text = &text[end..];
        }
    }
}

impl Dump<'_> {
    /// Before instruction selection, a machine function is only its header.
    pub fn is_hollow(&self) -> bool {
        self.language == Language::MachineDump && memmem::find(self.text, b"bb.").is_none()
    }
}

/// Whether a section is a dump under no banner, as a debugger prints one. The verifier's report
/// quotes a function too, but is about its errors.
pub fn is_bare_machine_function(text: &[u8]) -> bool {
    text.starts_with(MACHINE_START) && memmem::find(text, b"*** Bad machine code").is_none()
}

/// With their endings.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line;
        (line, text) = text.split_at(memchr(b'\n', text).map_or(text.len(), |at| at + 1));
        (!line.is_empty()).then_some(line)
    })
}

pub fn first_line(text: &[u8]) -> &[u8] {
    &text[..memchr(b'\n', text).unwrap_or(text.len())]
}

pub fn is_label(line: &[u8]) -> bool {
    let length = match line {
        [b'"', rest @ ..] => memchr(b'"', rest).map_or(0, |at| at + 2),
        _ => line.iter().take_while(|&&byte| is_name_byte(byte)).count(),
    };
    let rest = line[length..].strip_prefix(b":").filter(|_| length > 0);
    rest.is_some_and(|rest| matches!(rest.trim_ascii_start(), [] | [b';', ..]))
}

/// The comment above `define` is the only place where a function's dump shows its attributes.
fn with_attributes(text: &[u8], define: usize) -> usize {
    let above = memrchr(b'\n', &text[..define.saturating_sub(1)]).map_or(0, |newline| newline + 1);
    if text[above..].starts_with(b"; Function Attrs:") { above } else { define }
}

pub fn machine_function_name(text: &[u8]) -> Cow<'_, str> {
    let header = first_line(text).strip_prefix(MACHINE_START).unwrap_or_default();
    String::from_utf8_lossy(&header[..memrchr(b':', header).unwrap_or(header.len())])
}

/// The name in a `define` line, as banners spell it: without quotes or escapes.
pub fn ir_function_name(header: &[u8]) -> Cow<'_, str> {
    let mut in_quotes = false;
    let sigil = header.iter().position(|&byte| {
        in_quotes ^= byte == b'"';
        byte == b'@' && !in_quotes
    });
    let rest = sigil.map_or(&[][..], |at| &header[at + 1..]);
    let Some(quoted) = rest.strip_prefix(b"\"") else {
        return String::from_utf8_lossy(&rest[..memchr(b'(', rest).unwrap_or(rest.len())]);
    };
    let name = unescape(&quoted[..memchr(b'"', quoted).unwrap_or(quoted.len())]);
    String::from_utf8_lossy(&name).into_owned().into()
}

/// The bytes that a string of IR stands for.
pub fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = vec![];
    while let [first, rest @ ..] = text {
        let code = || u8::from_str_radix(str::from_utf8(rest.get(..2)?).ok()?, 16).ok();
        let (byte, length) = match first {
            b'\\' if rest.first() == Some(&b'\\') => (b'\\', 2),
            b'\\' => code().map_or((b'\\', 1), |byte| (byte, 3)),
            _ => (*first, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
    bytes
}

pub fn triple(module: &[u8]) -> Option<String> {
    let line = lines(module).take(8).find_map(|line| line.strip_prefix(b"target triple = \""))?;
    Some(String::from_utf8_lossy(&line[..memchr(b'"', line)?]).into_owned())
}
