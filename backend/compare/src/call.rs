//! What one run of a program gave, without what differs only by where that program lies.

use std::path::Path;

use passlens_engine::{Invocation, Tool};
use passlens_lit::{Exit, Output};
use passlens_llvm::{Compilation, Finished, ToolCall, digest};
use serde::{Deserialize, Serialize};

/// What follows these has addresses, and the command's own flags.
const CRASH_REPORTS: [&str; 2] = ["PLEASE submit a bug report", "Stack dump:"];
const EARLY_STOPS: [&str; 4] = ["run-pass", "passes", "stop-before", "stop-after"];

#[derive(Serialize, Deserialize)]
pub struct Call {
    /// The index of its RUN line, if the input is a test.
    pub run: Option<usize>,
    pub program: String,
    /// Without its files.
    pub command: String,
    pub ending: Ending,
    /// Its standard output and the files that it wrote. `None` if that is binary.
    pub text: Option<String>,
    pub digest: u64,
    pub messages: String,
    /// The function that a crash names.
    pub crashed_in: Option<String>,
    pub is_traceable: bool,
    /// Whether it goes all the way to assembly or an object file.
    pub is_machine_code: bool,
    /// The earlier call whose output is its input.
    pub producer: Option<usize>,
    /// A later `llc` or `opt` of its line reads its output, and may undo a difference in that.
    pub is_consumed: bool,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Success,
    Error,
    Crash,
    /// By a limit, which this names.
    Stopped(String),
}

impl Call {
    /// `programs` is the folder that they lie in.
    pub fn all_of(calls: &[ToolCall], is_test: bool, programs: &Path) -> Vec<Self> {
        let mut all: Vec<Self> = vec![];
        for call in calls {
            let files = call.written.iter().map(|(_, bytes)| &bytes[..]);
            let bytes = files.chain([&call.output.stdout[..]]).collect::<Vec<_>>().concat();
            let invocation = call.invocation();
            let input = Some(call.input()).filter(|it| !it.is_empty()).map(digest);
            let producer = all.iter().rposition(|it| it.is_traceable && Some(it.digest) == input);
            let run = is_test.then_some(call.run);
            if let Some(producer) = producer.map(|at| &mut all[at]) {
                producer.is_consumed |= producer.run == run;
            }
            let stops_early = |it: &Invocation| EARLY_STOPS.iter().any(|flag| it.has(flag));
            all.push(Self {
                run,
                command: invocation.map_or(call.program.clone(), Invocation::without_files),
                is_traceable: invocation.is_some(),
                is_machine_code: invocation
                    .is_some_and(|it| it.tool == Tool::Llc && !stops_early(it)),
                producer,
                ..Self::new(&call.program, &call.output, bytes, call.stopped.clone(), programs)
            });
        }
        all
    }

    pub fn of_clang(unit: &Compilation, Finished { mut output, stopped, .. }: Finished) -> Self {
        let bytes = std::mem::take(&mut output.stdout);
        let mut call = Self::new("clang", &output, bytes, stopped, Path::new("/nowhere"));
        // Warnings are no part of the code.
        if call.ending == Ending::Success {
            call.messages.clear();
        }
        Self { command: unit.command(), is_traceable: true, is_machine_code: true, ..call }
    }

    fn new(
        program: &str,
        output: &Output,
        bytes: Vec<u8>,
        stopped: Option<String>,
        programs: &Path,
    ) -> Self {
        let ending = stopped.map(Ending::Stopped).unwrap_or(match output.exit {
            Exit::SUCCESS => Ending::Success,
            Exit::Code(_) => Ending::Error,
            Exit::Crash => Ending::Crash,
        });
        let path = programs.join(program).display().to_string();
        let cleaned = |text: &str| {
            let text = text.replace(&path, program);
            if ending == Ending::Success { text } else { without_addresses(&text) }
        };
        let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0'));
        let said = String::from_utf8_lossy(&output.stderr);
        let crashed_in = [&said, text.unwrap_or_default()].into_iter().find_map(function_of_crash);
        let text = text.map(cleaned);
        Self {
            run: None,
            program: program.into(),
            command: String::new(),
            digest: text.as_ref().map_or_else(|| digest(&bytes), digest),
            text,
            messages: cleaned(&said),
            crashed_in: crashed_in.filter(|_| ending == Ending::Crash),
            ending,
            is_traceable: false,
            is_machine_code: false,
            producer: None,
            is_consumed: false,
        }
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.ending, Ending::Stopped(_))
    }

    pub fn writes_as(&self, other: &Self) -> bool {
        (self.digest, &self.messages) == (other.digest, &other.messages)
    }

    /// What it said, if it failed. After `2>&1` that is in its output.
    pub fn complaint(&self) -> &str {
        match (&self.ending, &self.text) {
            (Ending::Error | Ending::Crash, Some(text)) if self.messages.is_empty() => text,
            _ => &self.messages,
        }
    }

    /// The rest of a sentence that starts with the program.
    pub fn failure(&self) -> String {
        let is_error =
            |line: &&str| ["error:", "ERROR:", "Assertion"].iter().any(|it| line.contains(it));
        let lines = || self.complaint().lines().filter(|line| !line.trim().is_empty());
        let line = lines()
            .find(is_error)
            .or_else(|| lines().next())
            .map(|line| line.trim().replace('`', "'"));
        let said = line.map(|line| format!(": `{}`", &line[..line.floor_char_boundary(300)]));
        match &self.ending {
            Ending::Stopped(cause) => format!("does not finish: {cause}."),
            Ending::Crash => format!("crashes{}.", said.unwrap_or_default()),
            Ending::Error | Ending::Success => format!("fails{}.", said.unwrap_or_default()),
        }
    }
}

/// They are others in each run.
fn without_addresses(report: &str) -> String {
    let end = CRASH_REPORTS.iter().filter_map(|start| report.find(start)).min();
    let mut pieces = report[..end.unwrap_or(report.len())].split("0x");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let rest = piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit());
        let is_address = (9..=12).contains(&(piece.len() - rest.len()));
        if is_address { text + "0x…" + rest } else { text + "0x" + piece }
    })
}

/// From `Running pass 'Greedy' on function '@f'`, or `… "instcombine" on function "f"`.
fn function_of_crash(report: &str) -> Option<String> {
    let line = report.lines().rfind(|line| line.contains("Running pass "))?;
    let name = line.rsplit_once(" on function ")?.1;
    Some(name.trim().trim_matches(['\'', '"', '@']).into())
}
