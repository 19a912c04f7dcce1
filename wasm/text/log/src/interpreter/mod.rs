//! Gives each section of a log to the functions that it is about.

mod faults;
mod functions;
mod patches;

use passlens_base::source::Diagnostic;
use passlens_base::trace::{Language, SnapshotId};
use rustc_hash::FxHashMap;

use crate::banner::{Banner, Event, STARS, Unit};
use crate::body::{self, Body, Dump, first_line};
use crate::crash::Crash;
use crate::history::{Claim, History, Seen};
use crate::patch::Patch;
use crate::record::{Caveat, PassId, Record, pass_name};
use crate::sections::Section;
use crate::store::Store;
use crate::tidy::{Opening, Tidier};
use functions::Directory;

const MOST_STEPS: usize = 5_000_000;
const UNNAMED_PASS: &str = "unknown passes";

pub struct Interpreter {
    tidier: Tidier,
    store: Store,
    record: Record,
    directory: Directory,
    pass_ids: FxHashMap<String, PassId>,
    /// The snapshot that stands for no text.
    nothing: SnapshotId,
    /// The pass of the latest banner, and that banner's line.
    pass: Option<PassId>,
    line: u32,
    /// An upper bound on the steps so far.
    steps: usize,
    /// Whether some pass has had a dump on both sides.
    has_pairs: bool,
    /// Whether a banner has shown that only changes are dumped.
    only_changes: bool,
    is_interleaved: bool,
    /// The pass of a title without a dump. PowerShell's error record parts the two.
    lone_title: Option<PassId>,
}

impl Interpreter {
    pub fn new(mut store: Store) -> Self {
        let nothing = store.intern(Dump { language: Language::Ir, is_loop: false, text: b"" });
        Self {
            tidier: Tidier::default(),
            store,
            record: Record::default(),
            directory: Directory::default(),
            pass_ids: FxHashMap::default(),
            nothing,
            pass: None,
            line: 1,
            steps: 0,
            has_pairs: false,
            only_changes: false,
            is_interleaved: false,
            lone_title: None,
        }
    }

    pub fn exceeded_limit(&self) -> Option<String> {
        let steps =
            (self.steps > MOST_STEPS).then(|| format!("the log has over {MOST_STEPS} steps"));
        steps.or_else(|| self.store.exceeded_limit())
    }

    pub fn read(&mut self, section: &Section) {
        let tidied = self.tidier.tidy(section);
        self.line = section.line;
        let crash = Crash::find(&tidied.text, section.is_last);
        let text = &tidied.text[..crash.as_ref().map_or(tidied.text.len(), |it| it.start)];
        let line = String::from_utf8_lossy(first_line(text));
        let may_be_cut = section.is_last || crash.is_some();
        match Banner::parse(&line) {
            _ if tidied.opening == Opening::Torn => self.report_interleaving(),
            _ if tidied.opening == Opening::Quoted => {}
            Some(banner) => {
                let start = if banner.length < line.len() {
                    banner.length
                } else {
                    first_line(text).len() + 1
                };
                self.read_banner(&banner, text.get(start..).unwrap_or_default(), may_be_cut);
            }
            None if line.contains(STARS) => self.report_unknown_banner(&line, may_be_cut),
            None if body::is_bare_machine_function(text) => self.read_bare_function(text),
            None => {}
        }
        if let Some(crash) = crash {
            self.line = tidied.line_at(crash.start);
            self.report_crash(&crash);
        }
    }

    /// No pass is named, so the first dump of a function is only shown, and each further one is a step.
    fn read_bare_function(&mut self, text: &[u8]) {
        let body = Body::parse(text);
        if let Some(name) = &body.unfinished {
            self.report_unfinished(name);
        }
        for &(ref name, dump) in &body.dumps {
            let (function, seen) =
                (self.function(name), Seen { id: self.store.intern(dump), dump });
            if let Some(pass) = self.lone_title.take() {
                self.history(function).after(pass, seen, Claim::ChangedIfNew);
            } else if self.record.functions[function].exists() {
                let pass = self.pass_id(UNNAMED_PASS);
                self.history(function).after(pass, seen, Claim::Nothing);
            } else {
                self.record.functions[function].learn(seen);
            }
        }
    }

    fn read_banner(&mut self, banner: &Banner, text: &[u8], may_be_cut: bool) {
        self.only_changes |= !matches!(banner.event, Event::Before | Event::After | Event::Made);
        if banner.event == Event::Skipped || banner.pass.starts_with("PassManager<") {
            return;
        }
        if banner.event != Event::Part {
            self.pass = Some(self.pass_id(banner.pass));
        }
        let Some(pass) = self.pass else { return };
        match banner.event {
            Event::Unchanged => {
                for function in self.functions_of(banner.unit) {
                    let history = self.history(function);
                    history.round.enter(pass, matches!(banner.unit, Unit::Loop(_)));
                    history.unchanged(pass, None);
                }
            }
            Event::Made if text.trim_ascii().is_empty() => self.lone_title = Some(pass),
            Event::Deleted => {
                for function in self.functions_of(banner.unit) {
                    self.history(function).deleted(pass);
                }
            }
            Event::Invalidated => {
                if let Some(function) =
                    self.directory.current.filter(|_| banner.pass.contains("Loop"))
                {
                    self.history(function).unseen(pass, true);
                }
            }
            _ => match Patch::parse(text) {
                Some(_) if !text.ends_with(b"\n") => self.report_cut(pass, banner.unit.function()),
                Some(patch) => self.read_patch(pass, banner, &patch),
                None => self.read_dumps(pass, banner, text, may_be_cut),
            },
        }
    }

    fn read_dumps(&mut self, pass: PassId, banner: &Banner, text: &[u8], may_be_cut: bool) {
        let body = Body::parse(text);
        if body.unfinished.is_some() && !may_be_cut {
            return self.report_interleaving();
        }
        let is_of_module =
            matches!(banner.unit, Unit::Module | Unit::Unknown) && body.module.is_some();
        let knew_module = body.module.is_some_and(|module| self.directory.enter_module(module));
        if body.module.is_some() && self.record.triple.is_none() {
            self.record.triple = body::triple(text.trim_ascii_start());
        }
        let subjects =
            (body.module.is_some() && !is_of_module).then(|| self.subjects_in(&body, banner.unit));
        let mut shown = Vec::with_capacity(body.dumps.len());
        for (name, dump) in &body.dumps {
            let function = if dump.is_loop {
                self.function_of_loop(banner.unit, dump)
            } else {
                self.function(name)
            };
            let is_subject = subjects.as_ref().is_none_or(|subjects| subjects.contains(&function));
            let claim = self.claim(banner, is_of_module && knew_module);
            self.read_dump(pass, banner, function, *dump, is_subject.then_some(claim));
            shown.push(function);
        }
        self.directory.current = match subjects {
            Some(subjects) => subjects.last().copied(),
            None if is_of_module => None,
            None => shown.last().copied().or(self.directory.current),
        };
        let is_cut = may_be_cut && (body.unfinished.is_some() || !text.ends_with(b"\n"));
        if is_cut {
            self.report_cut(pass, body.unfinished.as_deref().filter(|it| !it.is_empty()));
        } else if body.module.is_some() {
            for function in self.directory.set_members(shown) {
                if banner.event == Event::After && self.history(function).exists() {
                    self.history(function).deleted(pass);
                }
            }
        }
    }

    /// Without a claim, the function is only there because the whole module is.
    fn read_dump(
        &mut self,
        pass: PassId,
        banner: &Banner,
        function: usize,
        dump: Dump,
        claim: Option<Claim>,
    ) {
        let is_new_compilation =
            banner.event == Event::Start || self.directory.is_of_another_module(function);
        // A module pass over machine code, such as the outliner, prints the IR that it left behind.
        if dump.language == Language::Ir
            && self.record.functions[function].is_machine_code()
            && !is_new_compilation
        {
            if banner.event == Event::After && claim.is_some() {
                self.history(function).unseen(pass, false);
            }
            return;
        }
        let seen = Seen { id: self.store.intern(dump), dump };
        self.has_pairs |=
            banner.event == Event::After && self.record.functions[function].running == Some(pass);
        let may_touch_others = matches!(banner.unit, Unit::Cycle(_));
        let history = &mut self.record.functions[function];
        if claim.is_some() {
            history.round.enter(pass, dump.is_loop || matches!(banner.unit, Unit::Loop(_)));
        }
        match (banner.event, claim) {
            (Event::Made, _) => self.history(function).after(pass, seen, Claim::ChangedIfNew),
            (Event::Before, Some(_)) => self.history(function).before(pass, seen),
            (Event::After, Some(claim)) => self.history(function).after(pass, seen, claim),
            (Event::After, None)
                if may_touch_others && history.exists() && !history.shows_nothing_new(seen) =>
            {
                self.history(function).after(pass, seen, Claim::Nothing);
            }
            _ if history.running.is_none() => history.learn(seen),
            _ => {}
        }
    }

    fn claim(&self, banner: &Banner, would_have_been_seen: bool) -> Claim {
        let is_of_one = match banner.unit {
            Unit::Function(_) | Unit::Loop(_) => true,
            Unit::Cycle(names) => !names.contains(", "),
            Unit::Module | Unit::Unknown => false,
        };
        match is_of_one && banner.may_report_change {
            true if self.only_changes => Claim::Changed,
            true => Claim::ChangedIfNew,
            false if would_have_been_seen => Claim::ChangedIfNew,
            false => Claim::Nothing,
        }
    }

    fn pass_id(&mut self, text: &str) -> PassId {
        if let Some(&id) = self.pass_ids.get(text) {
            return id;
        }
        let id = PassId(self.record.passes.len() as u32);
        self.record.passes.push(pass_name(text));
        self.pass_ids.insert(text.to_owned(), id);
        id
    }

    /// `was_stopped` says that the log goes on beyond what was read.
    pub fn finish(&mut self, was_stopped: bool) -> Record {
        let running = |(function, history): (usize, &History)| Some((function, history.running?));
        let running: Vec<_> =
            self.record.functions.iter().enumerate().filter_map(running).collect();
        let mut is_cut = self.has_pairs && !was_stopped;
        for (function, pass) in running.into_iter().rev() {
            if Some(pass) == self.pass && std::mem::take(&mut is_cut) {
                self.report_missing_after(pass, function);
            } else {
                self.history(function).unchanged(pass, Some(Caveat::ResultUnseen));
            }
        }
        if !was_stopped && self.record.functions.is_empty() && self.record.diagnostics.is_empty() {
            self.record.diagnostics.push(Diagnostic::error(
                "the log holds no dump of a function; LLVM writes them to standard error when given `-print-after-all` or `-print-changed`",
            ));
        }
        self.record.snapshots = self.store.take_snapshots();
        std::mem::take(&mut self.record)
    }
}
