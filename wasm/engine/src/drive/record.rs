//! Builds the Trace while passes run. When nobody wants one, it takes no snapshots.

use passlens_base::trace::{
    Engine, FunctionTrace, Origin, PassName, Snapshot, Step, StepStatus, Storage, Trace,
};
use passlens_pass::{Pass, Report};

pub(super) struct Recorder(Option<Trace>);

impl Recorder {
    pub fn new(with_trace: bool) -> Self {
        Self(with_trace.then(Trace::default))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// What a pass's context starts with.
    pub fn report(&self) -> Option<Report> {
        self.is_on().then(Report::default)
    }

    pub fn set_triple(&mut self, triple: Option<&str>) {
        if let Some(trace) = &mut self.0 {
            trace.triple = triple.map(str::to_owned);
        }
    }

    /// The steps that follow belong to this function.
    pub fn begin(&mut self, name: &str, line: Option<u32>, snapshot: impl FnOnce() -> Snapshot) {
        let Some(trace) = &mut self.0 else { return };
        let initial = trace.snapshots.intern(snapshot());
        let function = FunctionTrace::new(name, initial, vec![]);
        trace.functions.push(FunctionTrace { source_line: line, ..function });
    }

    pub fn set_module(&mut self, text: &str) {
        if let Some(trace) = &mut self.0 {
            trace.module = crate::module_of(text);
        }
    }

    /// Notes what goes with the latest snapshot, which is of `machine`.
    pub fn keep_storage(&mut self, machine: &passlens_mir::Function) {
        let Some(function) = self.0.as_mut().and_then(|it| it.functions.last_mut()) else { return };
        let latest = function.steps.last().map_or(function.initial, |step| step.after);
        let storage = passlens_mir::storage(machine);
        if storage != Storage::default() && function.storage.iter().all(|kept| kept.0 != latest) {
            function.storage.push((latest, storage));
        }
    }

    pub fn step(
        &mut self,
        pass: &Pass,
        status: StepStatus,
        report: Option<Report>,
        result: impl FnOnce() -> (Snapshot, Vec<Origin>),
    ) {
        let Some(trace) = &mut self.0 else { return };
        let Some(function) = trace.functions.last_mut() else { return };
        let before = function.steps.last().map_or(function.initial, |step| step.after);
        let name = PassName { id: pass.id.into(), title: pass.title.into() };
        let mut step = Step::new(name, Engine::Builtin, before, before);
        if !matches!(status, StepStatus::Refused { .. }) {
            let (snapshot, origins) = result();
            let Report { reasons, solver, allocation } = report.unwrap_or_default();
            step =
                Step { after: trace.snapshots.intern(snapshot), origins, reasons, solver, ..step };
            step.allocation = allocation.map(Box::new);
        }
        function.steps.push(Step { status, ..step });
    }

    pub fn finish(self) -> Trace {
        self.0.unwrap_or_default()
    }
}
