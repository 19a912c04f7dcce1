//! One function whose result differs: the pass that is the cause, its cost, and its check.

use passlens_base::trace::{
    FunctionTrace, Gap, Language, PassName, Snapshot, SnapshotId, Step, Trace,
};
use passlens_exec::{Counterexample, DifferenceKind, Effort, Verdict};
use passlens_view::{Counts, Diff, DiffOptions, FunctionComparison, Level, Parting, StepPair};

use crate::Comparer;
use crate::build::Examined;
use crate::cost;
use crate::output::{Version, snapshot};
use crate::report::{Change, Check, CheckKind, Concern, Edit, Shape};

/// A longer diff is cut, and two longer texts get none.
const MOST_DIFF_LINES: usize = 1500;
const MOST_TEXT_LINES: usize = 200_000;

pub struct Function<'a> {
    pub comparer: &'a Comparer<'a>,
    pub name: &'a str,
    /// In each side's output.
    pub versions: [Option<&'a Version>; 2],
    pub examined: &'a [Examined; 2],
    pub comparison: Option<&'a FunctionComparison>,
}

impl Function<'_> {
    /// `None` if two releases only spell it differently.
    pub fn change(&self) -> Option<Change> {
        let encoded = self.examined.each_ref().map(|it| it.encoded.get(self.name).copied());
        let triple = self.examined[1].trace.triple.as_deref().unwrap_or_default();
        let cost = cost::of(self.versions.map(|it| it.map(|it| &it.code)), encoded, triple);
        let mut change = Change {
            function: Some(self.name.into()),
            readable_name: Some(passlens_demangle::display(self.name).into()),
            concern: cost.concern(),
            cost,
            ..Change::default()
        };
        let [Some(old), Some(new)] = self.versions else { return Some(self.of_lone(change)) };
        let level = old.level_against(new)?;
        let is_encoded_alike = encoded[0].is_some() && encoded[0] == encoded[1];
        if !self.comparer.is_one_release() && self.is_respelled(is_encoded_alike) {
            return None;
        }
        let counts;
        (change.diff, counts) = match old.code == new.code {
            true => diff(
                [old, new].map(|it| snapshot(Language::Mir, &it.header)).each_ref(),
                Level::Exact,
            ),
            false => diff([&old.code, &new.code], level),
        };
        change.edit = cost::edit([&old.code, &new.code], level, counts);
        self.explain(&mut change);
        change.verify = self.comparer.effort.map(|effort| self.check(effort));
        if change.verify.as_ref().is_some_and(|check| check.kind == CheckKind::Differs) {
            change.concern = Concern::Counterexample;
        }
        Some(change)
    }

    /// Whether no pass but the printer differs, and that only in the numbers of its labels.
    pub fn is_only_renumbered(&self) -> bool {
        self.parting().is_some_and(|it| it.level == Level::Exact && self.is_printing(it))
    }

    /// The traces know more spellings than the outputs show. And where only the printer differs,
    /// the object code says whether it wrote the same instructions in other words.
    fn is_respelled(&self, is_encoded_alike: bool) -> bool {
        let data = |version: Option<&Version>| -> Vec<String> {
            let above = version.iter().flat_map(|it| it.code.text.lines());
            let above = above.take_while(|line| !line.starts_with(self.name));
            above.filter(|it| !it.contains("align")).map(String::from).collect()
        };
        let is_assembly = self.versions[0].is_some_and(|it| it.code.language == Language::Assembly);
        let has_same_constants = || {
            let [old, new] =
                self.versions.map(|it| snapshot(Language::Assembly, data(it).join("\n")));
            Level::between(&old, &new) != Some(Level::Code)
        };
        match is_assembly {
            true => {
                self.parting().is_some_and(|it| self.is_printing(it))
                    && is_encoded_alike
                    && has_same_constants()
            }
            false => self.traced().is_some() && self.parting().is_none(),
        }
    }

    fn of_lone(&self, change: Change) -> Change {
        let [old, new] = self.versions.map(|it| it.map_or("", |it| &*it.code.text));
        let side = if self.versions[0].is_some() { "old" } else { "new" };
        Change {
            note: Some(format!("Only the {side} side has this function.")),
            edit: Edit { shape: Shape::Lone, ..Edit::default() },
            diff: diff_text([old, new], || Diff::of_texts(old, new, DiffOptions::default())),
            ..change
        }
    }

    /// `None` unless both traces hold the function up to its end.
    fn traced(&self) -> Option<[(&Trace, &FunctionTrace); 2]> {
        let comparison = self.comparison.filter(|it| !it.steps.is_empty())?;
        let side = |side: usize, index: Option<u32>| {
            let Examined { trace, trouble, .. } = &self.examined[side];
            Some((trace, trace.functions.get(index? as usize)?)).filter(|_| trouble.is_none())
        };
        Some([side(0, comparison.left)?, side(1, comparison.right)?])
    }

    fn parting(&self) -> Option<Parting> {
        self.traced().and(self.comparison?.parting)
    }

    /// Of a pair of steps, the one that changed the function. That is the new side's, if both did.
    fn step_at(&self, index: u32) -> Option<(&FunctionTrace, usize, &Step)> {
        let StepPair { left, right, .. } = self.comparison?.steps[index as usize];
        let steps =
            self.traced()?.into_iter().zip([left, right]).filter_map(|((_, function), step)| {
                Some((function, step? as usize, &function.steps[step? as usize]))
            });
        steps.max_by_key(|(.., step)| step.changed())
    }

    fn snapshots_at(&self, index: u32) -> Option<[&Snapshot; 2]> {
        let (pair, [(old, _), (new, _)]) = (self.comparison?.steps[index as usize], self.traced()?);
        Some([&old.snapshots[pair.left_snapshot], &new.snapshots[pair.right_snapshot]])
    }

    fn is_printing(&self, parting: Parting) -> bool {
        let snapshots = parting.cause.and_then(|cause| self.snapshots_at(cause));
        snapshots.is_some_and(|both| both.iter().all(|it| it.language == Language::Assembly))
    }

    /// The name of the one side that runs a pass there.
    fn lone_side(&self, index: u32) -> Option<&'static str> {
        let pair = self.comparison?.steps.get(index as usize)?;
        (pair.left.is_none() != pair.right.is_none()).then_some(if pair.left.is_some() {
            "old"
        } else {
            "new"
        })
    }

    /// The first pass from there on that does more than prepare, while only one side runs any.
    fn pass_served_by(&self, index: u32) -> Option<(u32, usize, &Step)> {
        let side = self.lone_side(index)?;
        let alone = (index..).take_while(|&at| self.lone_side(at) == Some(side));
        let mut steps =
            alone.filter_map(|at| self.step_at(at).map(|(_, index, step)| (at, index, step)));
        steps.find(|(.., step)| !only_prepares(&step.pass))
    }

    /// Why the dumps cannot tell that the difference starts just there.
    fn gap_at(&self, index: u32) -> Option<&'static str> {
        let StepPair { left, right, .. } = self.comparison?.steps[index as usize];
        let steps = self.traced()?.into_iter().zip([left, right]);
        let mut gaps =
            steps.filter_map(|((_, function), step)| function.steps[step? as usize].gap());
        gaps.any(|gap| gap == Gap::EarlierChanges)
            .then_some("the dumps of that show only a loop, or nothing")
    }

    /// As the outliner's functions are. Their traces start late, and cannot show why they differ.
    fn is_made_by_a_pass(&self) -> bool {
        let module = self.examined[1].trace.module.as_deref().unwrap_or_default();
        self.parting().is_some_and(|parting| self.is_printing(parting))
            && module.contains("define ")
            && ![format!("@{}(", self.name), "@\"".into()].iter().any(|it| module.contains(it))
    }

    /// Whether a side has its first call of an outlined function there.
    fn is_outlined_at(&self, index: u32) -> bool {
        let has_calls = |index: u32| {
            Some(self.snapshots_at(index)?.map(|it| it.text.contains("OUTLINED_FUNCTION_")))
        };
        index.checked_sub(1).and_then(has_calls) == Some([false; 2])
            && has_calls(index).is_some_and(|sides| sides.contains(&true))
    }

    fn explain(&self, change: &mut Change) {
        if self.is_made_by_a_pass() {
            change.note = Some("The compiler made it from parts of other functions.".into());
            return;
        }
        let trouble = self.examined.iter().find_map(|side| side.trouble.as_ref());
        let cause = self.parting().and_then(|parting| {
            let at = parting.cause?;
            Some((parting, at, self.step_at(at)?, self.snapshots_at(at)?))
        });
        let Some((parting, at, (function, index, step), snapshots)) = cause else {
            change.note = Some(match (trouble, self.traced(), self.parting()) {
                (Some(trouble), ..) => format!("Its pass is not known: {trouble}."),
                (_, None, _) => "Its pass is not known: no trace shows the function.".into(),
                (.., None) => "Its pass is not known: the dumps do not show what differs.".into(),
                _ => "It differs as it is read, before any pass that prints.".into(),
            });
            return;
        };
        if let Some(gap) = self.gap_at(at) {
            let pass = &step.pass.id;
            change.note =
                Some(format!("It differs from `{pass}` on, or from an earlier pass: {gap}."));
            return;
        }
        if self.is_outlined_at(at) {
            change.pass = Some("machine-outliner".into());
            change.note =
                Some(format!("It prints no dump, so its work shows at `{}`.", step.pass.id));
            return;
        }
        let served = self.pass_served_by(at).filter(|_| only_prepares(&step.pass));
        let lone = self.lone_side(at).map(|side| match served {
            Some((.., served)) => format!(
                "Only the {side} side runs `{}` here, and `{}` to prepare for it.",
                served.pass.id, step.pass.id
            ),
            None => format!("Only the {side} side runs `{}` here.", step.pass.id),
        });
        let (at, index, step) = served.unwrap_or((at, index, step));
        let (pass, snapshots) = (&step.pass.id, self.snapshots_at(at).unwrap_or(snapshots));
        let earlier = function.steps[..index].iter().filter(|it| it.pass.id == *pass).count();
        change.step =
            Some(if earlier > 0 { format!("{pass}~{}", earlier + 1) } else { pass.clone() });
        change.pass = Some(pass.clone());
        if snapshots[0].language == snapshots[1].language {
            let (text, counts) = diff(snapshots, parting.level);
            change.edit = cost::edit(snapshots, parting.level, counts);
            change.pass_diff = Some(text).filter(|text| *text != change.diff && !text.is_empty());
        }
        let hidden = parting.shows_at.and_then(|it| self.step_at(it)).map(|(.., shown)| {
            format!(
                "Until `{}`, what is left of its difference is only in flags, memory operands or \
                 the order of numbers.",
                shown.pass.id
            )
        });
        let rewriter = (pass == "virtregrewriter").then(|| {
            "It is the first to show the registers that the allocator before it chose.".to_owned()
        });
        change.note = lone
            .into_iter()
            .chain(rewriter)
            .chain(hidden)
            .reduce(|all, more| format!("{all} {more}"));
    }

    /// Runs the last code of each side that is not assembly.
    fn check(&self, effort: Effort) -> Check {
        let unknown = |text: String| Check { kind: CheckKind::Unknown, text };
        let Some([old, new]) = self.traced() else {
            return unknown("could not execute: it has no whole trace".into());
        };
        let verdict = passlens_verify::between(last_code(old), last_code(new), effort);
        let text = passlens_verify::one_line(&verdict);
        match verdict {
            Verdict::NoDifference { .. } => Check { kind: CheckKind::NoDifference, text },
            Verdict::Differs(found) => judge(&found, new),
            _ => unknown(text),
        }
    }
}

/// The old code need not be the only right one: it may read less than its input does, or have a
/// value where that has none. So the new code is also run against the input.
fn judge(found: &Counterexample, new @ (trace, function): (&Trace, &FunctionTrace)) -> Check {
    let Counterexample { parameters, input, difference, .. } = found;
    let arguments = parameters.iter().zip(&input.arguments);
    let given: String = arguments.map(|(name, value)| format!(", `{name} = {value}`")).collect();
    let example = format!(
        "{} (old: {}; new: {}), with seed {}{given}",
        difference.subject, difference.before, difference.after, input.seed
    );
    let code = last_code(new);
    let of_input =
        passlens_verify::between((trace, function, function.initial), code, Effort::default());
    let is_less_defined = matches!(
        difference.kind,
        DifferenceKind::Undefined | DifferenceKind::Undef | DifferenceKind::Poison
    );
    // IR is held against IR by LLVM's own rules. Against machine code the check sees less.
    let may_be_right = is_less_defined
        || trace.snapshots[code.2].language == Language::Ir
        || passlens_verify::is_undefined_on((trace, function, function.initial), code, input);
    let said = passlens_verify::one_line(&of_input);
    let (kind, lead) = match of_input {
        Verdict::Differs(_) => (CheckKind::Differs, "counterexample, in"),
        _ if may_be_right => {
            (CheckKind::Unknown, "could not decide: the input may allow a difference in")
        }
        _ => (CheckKind::Differs, "counterexample, in"),
    };
    Check { kind, text: format!("{lead} {example}. Against its input: {said}") }
}

/// The back end runs these only to prepare for another pass, or to check it.
pub fn only_prepares(pass: &PassName) -> bool {
    const PREPARING: [&str; 6] = [
        "machineverifier",
        "loop-simplify",
        "lcssa",
        "lcssa-verification",
        "canon-freeze",
        "break-crit-edges",
    ];
    PREPARING.contains(&pass.id.as_str()) || passlens_llvm::only_looks(pass)
}

fn last_code<'t>(
    (trace, function): (&'t Trace, &'t FunctionTrace),
) -> (&'t Trace, &'t FunctionTrace, SnapshotId) {
    let mut results = function.steps.iter().rev().map(|step| step.after);
    let last = results.find(|&id| trace.snapshots[id].language != Language::Assembly);
    (trace, function, last.unwrap_or(function.initial))
}

/// It hides what Compact does, unless that is all that differs.
fn diff([old, new]: [&Snapshot; 2], level: Level) -> (String, Counts) {
    let is_hidden = level > Level::Shown;
    let options = DiffOptions { compact: !is_hidden, strict: is_hidden, ..DiffOptions::default() };
    let mut counts = Counts::default();
    let text = diff_text([&old.text, &new.text], || {
        let diff = match level {
            Level::Exact => Diff::of_texts(&old.text, &new.text, options),
            _ => Diff::across_traces(old, new, options),
        };
        counts = diff.counts();
        diff
    });
    (text, counts)
}

/// What is left out still counts towards a change's id.
pub fn diff_text(texts: [&str; 2], diff: impl FnOnce() -> Diff) -> String {
    let digest = || passlens_llvm::digest(texts.concat());
    if texts.iter().any(|text| text.lines().count() > MOST_TEXT_LINES) {
        return format!(
            "  ... over {MOST_TEXT_LINES} lines are not compared ({:016x})\n",
            digest()
        );
    }
    let text = diff().to_text();
    let mut lines = text.split_inclusive('\n');
    let kept: String = lines.by_ref().take(MOST_DIFF_LINES).collect();
    match lines.count() {
        0 => kept,
        left => format!("{kept}  ... {left} further lines are left out ({:016x})\n", digest()),
    }
}
