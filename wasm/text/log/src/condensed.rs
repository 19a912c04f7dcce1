//! A log's trace as a text of its own, which holds each distinct line once.
//!
//! Links store it, so its form is fixed: the line [`MARK`], and then a [`Condensed`] as JSON. It is
//! read wherever a log is.

use passlens_base::source::Diagnostic;
use passlens_base::trace::{
    Engine, FunctionTrace, Language, PassName, Reason, Snapshot, SnapshotId, Step, StepStatus,
    Trace,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::store::MOST_MEGABYTES;

pub const MARK: &str = "passlens trace, version 1";

/// Numbers are indexes into its lists.
#[derive(Default, Serialize, Deserialize)]
struct Condensed {
    triple: Option<String>,
    diagnostics: Vec<Diagnostic>,
    /// The id and the title of each.
    passes: Vec<(String, String)>,
    /// With their line ends.
    lines: Vec<String>,
    /// Each is runs of lines: the first of a run, and their number.
    snapshots: Vec<(Language, Vec<(usize, usize)>)>,
    functions: Vec<Function>,
}

#[derive(Serialize, Deserialize)]
struct Function {
    name: String,
    initial: usize,
    /// The pass, and the snapshots before and after it.
    steps: Vec<[usize; 3]>,
    /// For the few steps that failed, or have a warning.
    notes: Vec<(usize, StepStatus, Vec<Reason>)>,
}

/// With `only`, the other functions are left out.
pub fn condense(trace: &Trace, only: Option<&str>, diagnostics: Vec<Diagnostic>) -> String {
    let start = Condensed { triple: trace.triple.clone(), diagnostics, ..Condensed::default() };
    let mut writer = Writer { trace, out: start, known: Known::default() };
    for function in trace.functions.iter().filter(|it| only.is_none_or(|name| it.name == name)) {
        writer.add(function);
    }
    format!("{MARK}\n{}\n", serde_json::to_string(&writer.out).expect("it has no maps"))
}

struct Writer<'a> {
    trace: &'a Trace,
    out: Condensed,
    known: Known<'a>,
}

#[derive(Default)]
struct Known<'a> {
    passes: FxHashMap<(&'a str, &'a str), usize>,
    lines: FxHashMap<&'a str, usize>,
    snapshots: FxHashMap<SnapshotId, usize>,
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

impl<'a> Writer<'a> {
    fn add(&mut self, function: &'a FunctionTrace) {
        let initial = self.snapshot(function.initial);
        let (mut steps, mut notes) = (vec![], vec![]);
        for (index, step) in function.steps.iter().enumerate() {
            let PassName { id, title } = &step.pass;
            let add = || push(&mut self.out.passes, (id.clone(), title.clone()));
            let pass = *self.known.passes.entry((id, title)).or_insert_with(add);
            steps.push([pass, self.snapshot(step.before), self.snapshot(step.after)]);
            if step.status != StepStatus::Ran || !step.reasons.is_empty() {
                notes.push((index, step.status.clone(), step.reasons.clone()));
            }
        }
        self.out.functions.push(Function { name: function.name.clone(), initial, steps, notes });
    }

    fn snapshot(&mut self, id: SnapshotId) -> usize {
        *self.known.snapshots.entry(id).or_insert_with(|| {
            let (snapshot, mut runs) = (&self.trace.snapshots[id], vec![]);
            for text in snapshot.text.split_inclusive('\n') {
                let add = || push(&mut self.out.lines, text.to_owned());
                let line = *self.known.lines.entry(text).or_insert_with(add);
                match runs.last_mut() {
                    Some((first, count)) if *first + *count == line => *count += 1,
                    _ => runs.push((line, 1)),
                }
            }
            push(&mut self.out.snapshots, (snapshot.language, runs))
        })
    }
}

/// `bytes` start with the mark.
pub fn expand(bytes: &[u8]) -> (Trace, Vec<Diagnostic>) {
    let read = serde_json::from_slice::<Condensed>(&bytes[MARK.len()..]);
    let expanded = read.map_err(|error| error.to_string()).and_then(|it| it.expand());
    expanded.unwrap_or_else(|cause| {
        let error = Diagnostic::error(format!("this shared trace cannot be read: {cause}"));
        (Trace::default(), vec![error])
    })
}

impl Condensed {
    fn expand(self) -> Result<(Trace, Vec<Diagnostic>), String> {
        const DAMAGED: &str = "it names a line, a pass or a snapshot that it lacks";
        let mut trace = Trace { triple: self.triple, ..Trace::default() };
        // A few bytes can name a long text many times over.
        let mut room = MOST_MEGABYTES << 20;
        let mut spend = |bytes: usize| {
            room =
                room.checked_sub(bytes.max(1)).ok_or(format!("it is over {MOST_MEGABYTES} MB"))?;
            Ok::<_, String>(())
        };
        let mut ids = vec![];
        for (language, runs) in self.snapshots {
            let mut text = String::new();
            for (first, count) in runs {
                for line in self.lines.get(first..).and_then(|it| it.get(..count)).ok_or(DAMAGED)? {
                    spend(line.len())?;
                    text += line;
                }
            }
            ids.push(trace.snapshots.intern(Snapshot { language, text, instructions: vec![] }));
        }
        let id = |index: usize| ids.get(index).copied().ok_or(DAMAGED);
        for function in self.functions {
            let mut steps = vec![];
            for [pass, before, after] in function.steps {
                let (name, title) = self.passes.get(pass).ok_or(DAMAGED)?;
                spend(size_of::<Step>() + name.len() + title.len())?;
                let pass = PassName { id: name.clone(), title: title.clone() };
                steps.push(Step::new(pass, Engine::Log, id(before)?, id(after)?));
            }
            for (index, status, reasons) in function.notes {
                let step = steps.get_mut(index).ok_or(DAMAGED)?;
                (step.status, step.reasons) = (status, reasons);
            }
            trace.functions.push(FunctionTrace::new(function.name, id(function.initial)?, steps));
        }
        Ok((trace, self.diagnostics))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LogReader, StepLister, looks_like_log, read_log};

    const LOG: &str = "; *** IR Dump After APass on f ***\ndefine void @f() {\n  call void @x()\n  ret void\n}\n\
        ; *** IR Dump After APass on g ***\ndefine void @g() {\n  ret void\n}\n\
        ; *** IR Dump After BPass on f ***\ndefine void @f() {\n  ret void\n}\n";

    /// As a release stored it in a link.
    const STORED: &str = r#"passlens trace, version 1
{"triple":null,"diagnostics":[],"passes":[["dce","Dead"]],"lines":["a\n","b\n"],"snapshots":[["ir",[[0,2]]],["ir",[[1,1]]]],
"functions":[{"name":"f","initial":0,"steps":[[0,0,1]],"notes":[[0,{"kind":"failed","cause":"crash"},[]]]}]}"#;

    fn shown(trace: &Trace, function: usize) -> Vec<String> {
        let text = |id| &trace.snapshots[id].text;
        let step = |it: &Step| {
            format!("{:?}", (&it.pass, text(it.before), text(it.after), &it.status, &it.reasons))
        };
        trace.functions[function].steps.iter().map(step).collect()
    }

    #[test]
    fn it_reads_back_as_the_log_did_in_pieces_of_any_size() {
        let whole = read_log(LOG.as_bytes()).trace;
        let text = condense(&whole, None, vec![Diagnostic::error("cut")]);
        assert!(looks_like_log(text.as_bytes()));
        assert_eq!(text.matches("ret void").count(), 1);
        for piece in [1, 7, text.len()] {
            let mut reader = LogReader::new();
            text.as_bytes().chunks(piece).for_each(|bytes| reader.feed(bytes));
            let log = reader.finish();
            assert_eq!(
                [shown(&log.trace, 0), shown(&log.trace, 1)],
                [shown(&whole, 0), shown(&whole, 1)]
            );
            assert_eq!(log.diagnostics, [Diagnostic::error("cut")]);
        }
    }

    #[test]
    fn one_function_takes_nothing_of_the_others_along() {
        let text = condense(&read_log(LOG.as_bytes()).trace, Some("g"), vec![]);
        assert!(!text.contains("@f") && !text.contains("BPass"), "{text}");
        let mut lister = StepLister::new();
        lister.feed(text.as_bytes());
        assert_eq!(lister.finish().steps().map(|it| it.function).collect::<Vec<_>>(), ["g"]);
    }

    #[test]
    fn a_stored_one_opens_and_a_damaged_one_is_an_error() {
        let trace = read_log(STORED.as_bytes()).trace;
        let step = &trace.functions[0].steps[0];
        assert_eq!(
            [step.before, step.after].map(|id| &*trace.snapshots[id].text),
            ["a\nb\n", "b\n"]
        );
        assert_eq!(step.status, StepStatus::Failed { cause: "crash".into() });
        for (old, new) in [
            ("[1,1]", "[1,2]"),
            ("[0,0,1]", "[0,0,2]"),
            ("[0,0,1]", "[1,0,1]"),
            ("[[0,{", "[[1,{"),
            ("]}]}", ""),
        ] {
            let log = read_log(STORED.replace(old, new).as_bytes());
            assert!(
                log.diagnostics[0].message.starts_with("this shared trace cannot be read"),
                "{new}"
            );
        }
    }
}
