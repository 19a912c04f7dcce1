//! The traces that the page has open, under numbers of its own choosing.
//!
//! Traces stay in here, and the page asks for the little of them that it shows. `protocol.rs` lists
//! the calls. Columns count characters, not UTF-16 units.

mod names;
mod pairs;
mod protocol;
mod steps;
mod summary;

use std::collections::BTreeMap;

use passlens_base::link;
use passlens_base::source::Diagnostic;
use passlens_base::trace::{FunctionTrace, Language, Snapshot, SnapshotId, Trace};
use passlens_engine::{BUILT_IN, Catalog, Exploration, Inputs, LineFacts, Request, Upgrade};
use passlens_log::LogReader;
use passlens_rpc::{Outcome, from_json};
use passlens_syntax::names::Occurrences;
use passlens_view::Diff;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use pairs::Pair;
pub use protocol::dispatch;
pub use steps::FunctionRef;

use crate::summary::{Addition, FunctionSummary, Overview};

const CLOSED: &str = "This trace is no longer open.";
const NO_SUCH_FUNCTION: &str = "The trace has no such function.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct SnapshotRef {
    trace: u32,
    id: SnapshotId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LinkedFile {
    name: String,
    text: String,
    /// The JSON of a test's inputs.
    inputs: Option<String>,
}

#[derive(Default)]
pub struct Session {
    traces: BTreeMap<u32, Trace>,
    log: LogReader,
    diffs: Recent<Pair, Diff>,
    overlays: Recent<SnapshotRef, Vec<Option<LineFacts>>>,
    evolutions: Recent<SnapshotRef, Vec<Option<String>>>,
}

impl Session {
    pub fn catalog(&self) -> Outcome<Catalog> {
        Ok(passlens_engine::catalog())
    }

    pub fn looks_like_log(&self, head: String) -> Outcome<bool> {
        Ok(passlens_log::looks_like_log(head.as_bytes()))
    }

    /// `inputs` is their JSON.
    pub fn encode_link(
        &self,
        name: String,
        text: String,
        inputs: Option<String>,
    ) -> Outcome<String> {
        let inputs = inputs.as_deref().map_or(Ok(String::new()), link::encode_inputs);
        let fragment = link::encode(&name, &text).and_then(|file| Ok(file + &inputs?));
        fragment.map_err(|error| error.to_string())
    }

    pub fn decode_link(&self, fragment: String) -> Outcome<LinkedFile> {
        let link = link::decode(&fragment).map_err(|error| error.to_string())?;
        Ok(LinkedFile { name: link.name, text: link.text, inputs: link.inputs })
    }

    /// `scope` names the one function to look in.
    pub fn occurrences(
        &self,
        source: String,
        name: String,
        scope: Option<String>,
    ) -> Outcome<Occurrences> {
        Ok(passlens_syntax::names::occurrences(&source, &name, scope.as_deref()))
    }

    pub fn explore(
        &mut self,
        trace: u32,
        request: Request,
        inputs: Option<Inputs>,
    ) -> Outcome<Overview> {
        let inputs = inputs.unwrap_or_default();
        Ok(self.open(trace, BUILT_IN.explore(&request, &|path| inputs.look_up(path, &|_| None))))
    }

    /// Opens an Exploration that was made elsewhere.
    pub fn adopt(&mut self, trace: u32, json: String) -> Outcome<Overview> {
        Ok(self.open(trace, from_json(&json)?))
    }

    /// Fills in a function that was only listed, from an Exploration of that function.
    pub fn extend(&mut self, of: FunctionRef, json: String) -> Outcome<Addition> {
        let Exploration { trace: part, diagnostics, notices, .. } = from_json(&json)?;
        let whole = self.traces.get_mut(&of.trace).ok_or(CLOSED)?;
        let function = whole.functions.get_mut(of.function).ok_or(NO_SUCH_FUNCTION)?;
        let Some(mut traced) = part.functions.into_iter().find(|it| it.name == function.name)
        else {
            let cause = diagnostics.iter().find(|it| it.is_error());
            return Err(cause.map_or("The compile did not show it.", |it| &it.message).into());
        };
        traced.move_snapshots(&part.snapshots, &mut whole.snapshots);
        let (source_line, definition) = (function.source_line, function.definition.take());
        *function = FunctionTrace { source_line, definition, ..traced };
        whole.module = whole.module.take().or(part.module);
        Ok(Addition { diagnostics, notices, function: FunctionSummary::of(function) })
    }

    pub fn feed_log(&mut self, bytes: &[u8]) {
        self.log.feed(bytes);
    }

    pub fn finish_log(&mut self, trace: u32) -> Overview {
        let log = std::mem::take(&mut self.log).finish();
        self.open(trace, Exploration { trace: log.trace, ..Exploration::blank(log.diagnostics) })
    }

    /// Also opens a trace to diff: its first snapshot is the old text, and its second the new.
    pub fn upgrade(&mut self, trace: u32, source: String) -> Outcome<Upgrade> {
        let upgrade = passlens_engine::upgrade(&source);
        let mut texts = Trace::default();
        for text in [source, upgrade.text.clone()] {
            texts.snapshots.intern(Snapshot { language: Language::Ir, text, instructions: vec![] });
        }
        self.traces.insert(trace, texts);
        Ok(upgrade)
    }

    /// As `passlens trace --json` prints it.
    pub fn whole_trace(&self, number: u32) -> Outcome<Trace> {
        trace(&self.traces, number).cloned()
    }

    /// A log's trace as a text that is small enough for a link: one function of it, or all.
    pub fn condense(
        &self,
        number: u32,
        function: Option<String>,
        diagnostics: Vec<Diagnostic>,
    ) -> Outcome<String> {
        Ok(passlens_log::condense(trace(&self.traces, number)?, function.as_deref(), diagnostics))
    }

    pub fn close(&mut self, trace: u32) -> Outcome<()> {
        self.traces.remove(&trace);
        Ok(())
    }

    fn open(&mut self, number: u32, exploration: Exploration) -> Overview {
        let (overview, trace) = Overview::split(exploration);
        self.traces.insert(number, trace);
        overview
    }
}

fn trace(traces: &BTreeMap<u32, Trace>, number: u32) -> Outcome<&Trace> {
    traces.get(&number).ok_or_else(|| CLOSED.into())
}

impl SnapshotRef {
    /// The snapshot, with its target's triple.
    fn resolve(self, traces: &BTreeMap<u32, Trace>) -> Outcome<(&Snapshot, Option<&str>)> {
        let trace = trace(traces, self.trace)?;
        let snapshot = trace.snapshots.get(self.id).ok_or("The trace has no such snapshot.")?;
        Ok((snapshot, trace.triple.as_deref()))
    }
}

/// The last few values of a costly function, the most recently used one last.
struct Recent<K, V>(Vec<(K, V)>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V> Recent<K, V> {
    const KEPT: usize = 4;

    fn get_or_make(&mut self, key: K, make: impl FnOnce() -> Outcome<V>) -> Outcome<&V> {
        let entry = match self.0.iter().position(|(known, _)| *known == key) {
            Some(index) => self.0.remove(index),
            None => (key, make()?),
        };
        if self.0.len() == Self::KEPT {
            self.0.remove(0);
        }
        self.0.push(entry);
        Ok(&self.0[self.0.len() - 1].1)
    }
}
