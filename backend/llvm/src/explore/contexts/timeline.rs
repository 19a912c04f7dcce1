//! The whole modules that runs have printed, and which of them stand around each step.

use std::borrow::Cow;
use std::cell::OnceCell;

use passlens_base::trace::{
    Context, FunctionTrace, Gap, Language, Snapshot, SnapshotId, Snapshots, Step, StepStatus,
};
use passlens_engine::ModuleText;

use crate::Finished;

const BANNER: &str = "*** IR ";
const MODULE: &str = "; ModuleID = ";

/// In the order in which they were printed.
#[derive(Default)]
pub struct Timeline<'a>(Vec<Moment<'a>>);

struct Moment<'a> {
    /// Empty for a program's output.
    banner: &'a str,
    text: &'a str,
    module: OnceCell<ModuleText<'a>>,
}

/// The moments before and after a step.
pub type Span = [usize; 2];

impl<'a> Moment<'a> {
    fn module(&self) -> &ModuleText<'a> {
        self.module.get_or_init(|| ModuleText::new(self.text))
    }

    /// The old pass manager names no unit, but adds the function after the banner of a pass on one.
    fn is_of_module(&self) -> bool {
        self.banner.contains(" on [module]")
            || self.banner.ends_with(") ***") && !self.banner.contains(" on ")
    }

    /// `side` is ` Before ` or ` After `.
    fn is_at(&self, side: &str, step: &Step, function: &str) -> bool {
        self.banner.contains(side)
            && self.banner.contains(&step.pass.title)
            && (self.banner.contains(function) || self.is_of_module())
    }
}

/// What a run printed into files, by the numbers of the passes, and then to standard error.
pub fn dumps_of(run: &Finished) -> Vec<Cow<'_, str>> {
    let numbered = run.files.iter().filter_map(|(path, bytes)| {
        let number: usize = path.strip_suffix(".ll")?.split('-').next()?.parse().ok()?;
        Some(((number, !path.ends_with("-before.ll")), bytes))
    });
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_by_key(|(place, _)| *place);
    let dumps = numbered.into_iter().map(|(_, bytes)| bytes).chain([&run.output.stderr[..]]);
    dumps.map(String::from_utf8_lossy).collect()
}

impl<'a> Timeline<'a> {
    /// Each text is a log, or a module alone.
    pub fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut moments = vec![];
        for text in texts {
            let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
            let banners = text.match_indices(BANNER).map(|(at, _)| (line_start(at), at));
            let banners =
                banners.filter(|&(start, at)| matches!(&text[start..at], "" | "; " | "# "));
            let starts: Vec<_> = banners.map(|(start, _)| start).chain([text.len()]).collect();
            for (&start, &end) in [0].iter().chain(&starts).zip(&starts) {
                let section = &text[start..end];
                let mut head = section.split_inclusive('\n').take(3);
                if head.any(|line| line.contains(MODULE))
                    && let Some(at) = section.find(MODULE)
                {
                    let (banner, text) = (section[..at].trim_end(), &section[at..]);
                    moments.push(Moment { banner, text, module: OnceCell::new() });
                }
            }
        }
        Self(moments)
    }

    pub fn largest(&self) -> usize {
        self.0.iter().map(|moment| moment.text.len()).max().unwrap_or(0)
    }

    /// For each step of a function that needs a context, its index and its moments.
    pub fn spans(&self, function: &FunctionTrace, store: &Snapshots) -> Vec<(usize, Option<Span>)> {
        let steps = function.steps.iter().enumerate().filter(|(_, it)| needs_context(it, store));
        let mut sides = steps.clone().map(|(_, step)| &store[step.before].text);
        let name = sides.find_map(|text| ModuleText::name_in(text)).unwrap_or_default();
        let versions: Vec<OnceCell<Option<String>>> = vec![OnceCell::new(); self.0.len()];
        let is = |at: usize, wanted: &str| {
            let read = || Some(gist(&self.0[at].module().function(name)?.concat()));
            versions[at].get_or_init(read).as_deref() == Some(wanted)
        };
        let mut now = 0;
        let mut span = |step: &Step| {
            let [before, after] = [step.before, step.after].map(|id| gist(&store[id].text));
            let first = (now..self.0.len()).find(|&at| is(at, &before))?;
            if store[step.after].language != Language::Ir {
                let last = (first..self.0.len()).rfind(|&at| is(at, &before))?;
                return Some([last; 2]);
            }
            // Only the banner tells which dump has a change to the numbers alone.
            let is_result = |at: usize| {
                before != after
                    || self.0[at].banner.is_empty()
                    || self.0[at].is_at(" After ", step, &function.name)
                    || self.0[at - 1].is_at(" Before ", step, &function.name)
            };
            let end = (first + 1..self.0.len()).find(|&at| is(at, &after) && is_result(at))?;
            now = end;
            Some([(first..end).rfind(|&at| is(at, &before))?, end])
        };
        steps.map(|(index, step)| (index, span(step))).collect()
    }

    pub fn context(&self, step: &Step, span: Span, store: &mut Snapshots) -> Option<Context> {
        let mut side = |at: usize, id: SnapshotId| {
            let snapshot = store[id].text.clone();
            self.0[at].module().context_of(&snapshot, store)
        };
        let is_selection = span[0] == span[1];
        let after = if is_selection { step.before } else { step.after };
        let sides = [side(span[0], step.before)?, side(span[1], after)?];
        let mut moments = span.iter().map(|&at| &self.0[at]);
        let is_of_module =
            moments.any(|it| it.banner.contains(&step.pass.title) && it.is_of_module());
        Some(Context { sides, is_of_module })
    }

    /// A pass that deletes its loop prints no function, but it does print the module.
    pub fn show_deleted_loops(&self, function: &mut FunctionTrace, store: &mut Snapshots) {
        let unit = format!(" in function {} (invalidated)", function.name);
        let mut moments = self.0.iter().filter(|moment| moment.banner.contains(&unit));
        for index in 0..function.steps.len() {
            let step = &function.steps[index];
            if !hides_its_result(step) {
                continue;
            }
            let moment = moments.find(|moment| moment.banner.contains(&step.pass.title));
            let name = ModuleText::name_in(&store[step.before].text);
            let Some(text) = moment.zip(name).and_then(|(it, name)| it.module().function(name))
            else {
                return;
            };
            let result =
                Snapshot { language: Language::Ir, text: text.concat(), instructions: vec![] };
            let (old, result) = (step.before, store.intern(result));
            let is_gap = |rule: &str| {
                [Gap::Result, Gap::LaterDump, Gap::EarlierChanges]
                    .iter()
                    .any(|it| it.rule().id == rule)
            };
            let (step, later) =
                function.steps[index..].split_first_mut().expect("it was just read");
            step.after = result;
            step.reasons.retain(|reason| !is_gap(&reason.rule));
            // The steps up to the next dump start from this result.
            for step in later.iter_mut().take_while(|step| step.before == old) {
                let (has_dump, hides) = (step.changed(), hides_its_result(step));
                step.before = result;
                if !hides {
                    step.reasons.retain(|reason| !is_gap(&reason.rule));
                }
                if has_dump && !hides {
                    break;
                } else if !has_dump {
                    step.after = result;
                }
            }
        }
    }
}

pub fn hides_its_result(step: &Step) -> bool {
    step.pass.id.contains("Loop") && matches!(step.gap(), Some(Gap::Result | Gap::LaterDump))
}

/// It changed a function's IR, or selected instructions for it.
pub fn needs_context(step: &Step, store: &Snapshots) -> bool {
    let [before, after] = [step.before, step.after].map(|id| &store[id]);
    let exists = !before.text.is_empty() && !after.text.is_empty();
    step.changed() && step.status == StepStatus::Ran && before.language == Language::Ir && exists
}

/// A function without what differs between a dump of it and one of its module: comments, and the
/// numbers of metadata and of attribute groups.
fn gist(function: &str) -> String {
    let mut gist = String::with_capacity(function.len());
    for line in function.lines() {
        let is_header = line.starts_with("; Function Attrs:");
        let code = if is_header { line } else { line.split(';').next().unwrap_or_default() };
        for part in code.trim_end().split_inclusive(['!', '#']) {
            let is_number = gist.ends_with(['!', '#']);
            gist += part.trim_start_matches(|c: char| is_number && c.is_ascii_digit());
        }
        gist.push('\n');
    }
    gist
}
