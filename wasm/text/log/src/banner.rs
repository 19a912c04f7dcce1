//! The line that heads a dump, in the styles of both pass managers and of `-print-changed`.

use memchr::memmem;

use crate::body::MACHINE_START;

pub const STARS: &str = "*** IR ";
/// How `-print-after-isel` heads its dumps: `# After Instruction Selection:`.
const TITLE: &str = "# After ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The module, before any pass.
    Start,
    Before,
    After,
    /// The machine code that instruction selection made.
    Made,
    /// The pass changed nothing, so there is no dump.
    Unchanged,
    /// The pass removed the loop or function that it ran on, and there is no dump.
    Invalidated,
    Deleted,
    /// One function of a module's `-print-changed=diff`.
    Part,
    /// A pass manager, or a pass that the user filtered out.
    Skipped,
}

/// What a pass ran on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit<'a> {
    /// The legacy pass manager does not say.
    Unknown,
    Module,
    /// Functions that call each other, parted by commas.
    Cycle(&'a str),
    Function(&'a str),
    /// With its function, which LLVM 14 leaves out.
    Loop(Option<&'a str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Banner<'a> {
    pub event: Event,
    /// A class, as in `LICMPass`, or a title with its id, as in `Machine code sinking (machine-sink)`.
    pub pass: &'a str,
    pub unit: Unit<'a>,
    /// Whether `-print-changed` writes this style. So did `-print-after` in LLVM 14's `opt`.
    pub may_report_change: bool,
    /// The bytes of the line that it takes. A legacy call-graph pass starts its dump right after.
    pub length: usize,
}

impl<'a> Banner<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        if let Some(pass) = line.strip_prefix(TITLE).and_then(|it| it.strip_suffix(':')) {
            let (event, unit, length) = (Event::Made, Unit::Unknown, line.len());
            return Some(Self { event, pass, unit, may_report_change: false, length });
        }
        let (prefix, rest) = line.split_once(STARS)?;
        let (text, tail) =
            rest.rsplit_once(" ***").filter(|_| matches!(prefix, "" | "; " | "# "))?;
        let (event, subject) = split_event(text)?;
        let (pass, unit) = match event {
            Event::Start => ("", Unit::Module),
            Event::Part => ("", Unit::parse(subject)),
            _ if prefix.ends_with("# ") => (subject, Unit::Unknown),
            _ => split_subject(subject),
        };
        Some(Self {
            event,
            pass: without_number(pass),
            may_report_change: !prefix.ends_with(' ') && unit != Unit::Unknown,
            unit: Unit::in_tail(tail).unwrap_or(unit),
            length: line.len() - if tail.starts_with(['d', ';']) { tail.len() } else { 0 },
        })
    }
}

/// Where the banner, title or machine function starts that opens a section on this line.
pub fn start_of_opening(line: &[u8]) -> Option<usize> {
    let Some(stars) = memmem::find(line, STARS.as_bytes()) else {
        return start_of_title(line).or_else(|| memmem::find(line, MACHINE_START));
    };
    Some(if matches!(line[..stars], [.., b';' | b'#', b' ']) { stars - 2 } else { stars })
}

pub fn start_of_title(line: &[u8]) -> Option<usize> {
    memmem::find(line, TITLE.as_bytes())
}

fn split_event(text: &str) -> Option<(Event, &str)> {
    const FORMS: &[(&str, &str, Event)] = &[
        ("Dump After ", " omitted because no change", Event::Unchanged),
        ("Dump After ", " filtered out", Event::Skipped),
        ("Dump After ", " (invalidated)", Event::After),
        ("Dump After ", "", Event::After),
        ("Dump Before ", "", Event::Before),
        ("Dump At Start", "", Event::Start),
        ("Deleted After ", "", Event::Deleted),
        ("Pass ", " ignored", Event::Skipped),
        ("Pass ", " invalidated", Event::Invalidated),
        ("for function ", "", Event::Part),
    ];
    let read = |&(start, end, event)| Some((event, text.strip_prefix(start)?.strip_suffix(end)?));
    FORMS.iter().find_map(read)
}

/// Both a pass's title and a function's name may hold ` on `. A class's name does not.
fn split_subject(subject: &str) -> (&str, Unit<'_>) {
    let Some(first) = subject.find(" on ") else { return (subject, Unit::Unknown) };
    let is_class = !subject[..first].split('<').next().unwrap_or("").contains(' ');
    let after_id =
        subject.find(") on ").map(|at| at + 1).filter(|&at| id_of(&subject[..at]).is_some());
    let end = match after_id {
        _ if is_class => first,
        Some(end) => end,
        None if id_of(subject).is_some() => return (subject, Unit::Unknown),
        None => first,
    };
    (&subject[..end], Unit::parse(&subject[end + " on ".len()..]))
}

/// Splits `Machine code sinking (machine-sink)` into its title and its id.
pub fn id_of(pass: &str) -> Option<(&str, &str)> {
    let (title, id) = pass.strip_suffix(')')?.rsplit_once(" (")?;
    (!id.is_empty() && !id.contains(' ')).then_some((title, id))
}

/// `-print-before-pass-number` writes `12-DCEPass`.
fn without_number(pass: &str) -> &str {
    let rest = pass.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix('-').filter(|_| rest.len() < pass.len()).unwrap_or(pass)
}

impl<'a> Unit<'a> {
    fn parse(text: &'a str) -> Self {
        let looped = text.strip_prefix("loop %").and_then(|it| it.split_once(" in function "));
        if text == "[module]" {
            Self::Module
        } else if let Some((_, function)) = looped {
            Self::Loop(Some(function))
        } else if text.starts_with("Loop at depth ") || text.starts_with("Parallel Loop at depth ")
        {
            Self::Loop(None)
        } else if let Some(names) = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            Self::Cycle(names)
        } else {
            Self::Function(text)
        }
    }

    /// Under `-print-module-scope` the legacy pass manager adds ` (function: f)` to the banner.
    fn in_tail(tail: &'a str) -> Option<Self> {
        let note = tail.trim_end().strip_suffix(')')?;
        let function = note.strip_prefix(" (function: ").map(Self::Function);
        function.or(note.starts_with(" (loop: ").then_some(Self::Loop(None)))
    }

    /// The one function that it names.
    pub fn function(self) -> Option<&'a str> {
        match self {
            Self::Function(name) | Self::Loop(Some(name)) => Some(name),
            _ => None,
        }
    }
}
