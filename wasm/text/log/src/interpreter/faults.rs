//! Crashes, logs that are cut short, and logs that threads have mixed up.

use passlens_base::source::{Diagnostic, Location};

use super::Interpreter;
use crate::body::Body;
use crate::crash::Crash;
use crate::history::Seen;
use crate::record::{Caveat, PassId};

/// A damaged log could otherwise have one for each line.
const MOST_DIAGNOSTICS: usize = 20;

impl Interpreter {
    pub(super) fn report_interleaving(&mut self) {
        if !std::mem::replace(&mut self.is_interleaved, true) {
            self.report(Diagnostic::error(
                "dumps from several threads are mixed here, so steps may be missing or wrong; \
                 write the log on one thread: `-Ccodegen-units=1` for rustc, \
                 `--thinlto-jobs=1` for a link, `-j1` for a build",
            ));
        }
    }

    pub(super) fn report_unknown_banner(&mut self, line: &str, may_be_cut: bool) {
        if line.trim_end_matches(':').ends_with(" ***") {
            self.report(Diagnostic::warning(
                "this kind of banner is unknown, so its dump is left out",
            ));
        } else if may_be_cut {
            self.report(Diagnostic::warning("the log ends inside this banner"));
        } else {
            self.report_interleaving();
        }
    }

    pub(super) fn report_cut(&mut self, pass: PassId, function: Option<&str>) {
        let function = function.map(|name| self.function(name)).or(self.directory.current);
        let cause = format!("the log ends inside the dump for {}", self.describe(pass, function));
        self.fail(pass, function, cause);
    }

    pub(super) fn report_unfinished(&mut self, function: &str) {
        self.report(Diagnostic::error(format!("the dump of `{function}` has no end")));
    }

    pub(super) fn report_missing_after(&mut self, pass: PassId, function: usize) {
        let cause =
            format!("the log ends while {} is running", self.describe(pass, Some(function)));
        self.fail(pass, Some(function), cause);
    }

    /// The stack names the pass only as its manager does, so a banner's name for it is preferred.
    pub(super) fn report_crash(&mut self, crash: &Crash) {
        let function =
            crash.function.as_ref().map(|name| self.function(name)).or(self.directory.current);
        let is_running =
            |pass: &PassId| self.record.functions.iter().any(|it| it.running == Some(*pass));
        let started = self.pass.filter(is_running);
        let named = || crash.pass.as_deref().filter(|it| !it.ends_with("Pass Manager"));
        let pass = started.or_else(|| Some(self.pass_id(named()?)));
        if let Some((function, text)) = function.zip(crash.last_ir).filter(|_| started.is_none()) {
            self.learn_last_ir(function, text);
        }
        let culprit = match (pass, self.pass) {
            (Some(pass), _) => format!(" in {}", self.describe(pass, function)),
            (None, Some(last)) => format!(" after {}", self.describe(last, function)),
            (None, None) => String::new(),
        };
        let detail = crash.message.as_ref().map_or(String::new(), |message| format!(": {message}"));
        let cause = format!("the compiler crashed{culprit}{detail}");
        match pass {
            Some(pass) => self.fail(pass, function, cause),
            None => self.report(Diagnostic::error(cause)),
        }
    }

    fn learn_last_ir(&mut self, function: usize, text: &[u8]) {
        let history = &mut self.record.functions[function];
        if let Some(&(_, dump)) =
            Body::parse(text).dumps.iter().find(|(name, _)| *name == history.name)
        {
            history.learn(Seen { id: self.store.intern(dump), dump });
        }
    }

    /// Without a function, the pass fails for all that it had started on.
    fn fail(&mut self, pass: PassId, function: Option<usize>, cause: String) {
        let caveat = Caveat::Failed(self.record.failures.len() as u32);
        for (index, history) in self.record.functions.iter_mut().enumerate() {
            if Some(index) == function || history.running == Some(pass) {
                history.unchanged(pass, Some(caveat));
            }
        }
        self.report(Diagnostic::error(&cause));
        self.record.failures.push(cause);
    }

    fn describe(&self, pass: PassId, function: Option<usize>) -> String {
        let on = function.map(|it| format!(" on `{}`", self.record.functions[it].name));
        format!("`{}`{}", self.record.pass(pass).id, on.unwrap_or_default())
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.record.diagnostics.len() < MOST_DIAGNOSTICS {
            self.record.diagnostics.push(diagnostic.at(Location {
                line: self.line,
                column: 1,
                length: 0,
            }));
        }
    }
}
