//! IR against IR: does the second function refine the first?
//!
//! The second may be neither more poisonous nor less defined, and has to make the same calls and
//! leave the same memory. A difference counts only if no choice of the first side's explains it.

mod arguments;
mod explain;
mod mutate;
mod search;
mod shrink;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use crate::check::{Finding, ending};
use crate::input::Start;
use crate::ir::{
    Blame, Choices, Doubt, Draw, Frame, Interpreter, Objection, Placement, Program, Role, Scene,
    Setting, Trace,
};
use crate::program::Runner;
use crate::world::End;
use crate::{Difference, DifferenceKind, Effort, Fill, Parameter, Side};

/// The second side may execute this many times the instructions of the first.
const PATIENCE: u32 = 16;
/// The first side is run with no more ways of choosing, on one input.
const MOST_CHOICES: usize = 400;

/// The two sides of a pair that are both IR.
pub struct Rewrite<'a> {
    pub sides: [&'a Program; 2],
    pub parameters: &'a [Parameter],
    pub setting: Rc<Setting>,
    /// What memory holds in every run, where not all fills are to be tried.
    pub fill: Option<Fill>,
}

/// What one input showed.
#[derive(Clone)]
enum Ruling {
    Same,
    Differs(Objection),
    /// The sides differ, but that proves nothing.
    Doubtful(Doubt),
    /// The first side has undefined behaviour. The text completes "it …".
    Undefined(Blame, String),
    /// A side could not be followed to its end, for this reason.
    Unfinished(Side, String),
    Unsupported(String),
}

/// A run that has ended.
struct Finished {
    frame: Rc<Frame>,
    end: End,
    outcomes: Vec<u8>,
    blocks: Vec<bool>,
    trace: Option<Trace>,
}

struct Trial {
    ruling: Ruling,
    first: Finished,
    second: Option<Finished>,
    /// The instructions executed for it, under every choice.
    work: u64,
}

impl Trial {
    fn draws(&self) -> Vec<Draw> {
        self.first.frame.scene().draws.clone()
    }

    fn sides(&self) -> impl Iterator<Item = &Finished> {
        std::iter::once(&self.first).chain(&self.second)
    }
}

fn finish(mut run: Interpreter, is_traced: bool) -> Finished {
    if is_traced {
        run = run.traced();
    }
    let mut end = run.finish();
    let Interpreter { mut frame, outcomes, blocks, trace, .. } = run;
    let has_ended_well =
        matches!(end, End::Returned | End::Unwound | End::Halted(_) | End::Trapped);
    if let Some(act) = has_ended_well.then(|| frame.broken_alias_promise()).flatten() {
        (end, frame.blame) = (End::Undefined(act), Blame::Input);
    }
    frame.end = Some(end.clone());
    Finished { frame: frame.into(), end, outcomes, blocks, trace }
}

impl Finished {
    /// Why nothing can be compared with it, if it is a first side.
    fn obstacle(&self, side: Side) -> Option<Ruling> {
        Some(match &self.end {
            End::Unsupported(what) => Ruling::Unsupported(what.clone()),
            End::OutOfFuel => Ruling::Unfinished(side, ending(&self.end, self.frame.executed)),
            End::Undefined(act) if self.frame.blame == Blame::Limit => {
                Ruling::Unfinished(side, act.clone())
            }
            End::Undefined(act) if side == Side::Before => {
                Ruling::Undefined(self.frame.blame, act.clone())
            }
            _ => return None,
        })
    }
}

impl<'a> Rewrite<'a> {
    fn scene(&self, start: &Start) -> Rc<RefCell<Scene>> {
        Rc::new(RefCell::new(Scene::new(&self.setting, start.seed, start.memory, &start.pinned)))
    }

    fn run_first(
        &self,
        scene: &Rc<RefCell<Scene>>,
        start: &Start,
        (choices, fuel): (Choices, u32),
        is_traced: bool,
    ) -> Finished {
        let mut frame = Frame::new(Role::First, scene, fuel);
        frame.choices = choices;
        finish(self.sides[0].interpreter(frame, &start.arguments), is_traced)
    }

    /// Runs the second side on what the first has met.
    fn run_second(&self, first: &Finished, start: &Start, is_traced: bool) -> (Finished, Ruling) {
        let fuel = first.frame.executed.saturating_mul(PATIENCE).max(first.frame.fuel);
        let frame = Frame::following(&first.frame, fuel);
        let mut second = finish(self.sides[1].interpreter(frame, &start.arguments), is_traced);
        let ruling =
            second.obstacle(Side::After).unwrap_or_else(|| self.compare(first, &mut second));
        (second, ruling)
    }

    fn compare(&self, first: &Finished, second: &mut Finished) -> Ruling {
        let frame = Rc::get_mut(&mut second.frame).expect("no run follows a second side");
        let other_ending = |kind| {
            let [before, after] = [&first.end, &second.end].map(|it| ending(it, 0));
            let difference =
                Difference { kind, subject: "the way it ends".into(), before, after, hint: None };

            Objection { difference, doubt: None, step: None, places: None }
        };
        let objection = match &second.end {
            End::Parted => frame.objection.take(),
            End::Undefined(_) => Some(other_ending(DifferenceKind::Undefined)),
            end if *end != first.end => frame.missing_event().or_else(|| {
                Some(Objection {
                    doubt: frame.doubt_of_ending(),
                    ..other_ending(DifferenceKind::Ending)
                })
            }),
            End::Returned | End::Unwound => {
                frame.missing_event().or_else(|| frame.unlike_outcome(&self.sides[0].body.result))
            }
            _ => frame.missing_event(),
        };
        let Some(objection) = objection else { return Ruling::Same };
        if frame.has_rounded.get() {
            return Ruling::Unfinished(
                Side::Before,
                "is exact where its flags let the second side round".into(),
            );
        }
        let is_undefined =
            matches!(objection.difference.kind, DifferenceKind::Undefined | DifferenceKind::Poison);
        let reason = first.frame.doubt_of_undefined.filter(|_| is_undefined);
        let reason = reason.or(self.sides[0].foreknowledge(self.setting.is_of_module));
        let doubts = [&first.frame.doubt, &frame.doubt, &objection.doubt].into_iter().flatten();
        let lacking = doubts.clone().find(|it| matches!(it, Doubt::Lacking(_)));
        lacking
            .or(doubts.last())
            .cloned()
            .or_else(|| reason.map(|it| Doubt::Unsure(it.into())))
            .map_or(Ruling::Differs(objection), Ruling::Doubtful)
    }

    fn try_input(&self, start: &Start, fuel: u32, is_traced: bool) -> Trial {
        let scene = self.scene(start);
        let first = self.run_first(&scene, start, (Choices::default(), fuel), is_traced);
        let work = first.frame.executed.into();
        if let Some(ruling) = first.obstacle(Side::Before) {
            return Trial { ruling, first, second: None, work };
        }
        let (second, ruling) = self.run_second(&first, start, is_traced);
        let mut trial = Trial {
            ruling,
            work: work + u64::from(second.frame.executed),
            first,
            second: Some(second),
        };
        let has_choices =
            !trial.first.frame.chosen.is_empty() || !trial.first.frame.objects.observed.is_empty();
        if has_choices && matches!(trial.ruling, Ruling::Differs(_) | Ruling::Doubtful(_)) {
            trial.ruling =
                self.under_other_choices(&scene, start, &mut trial).unwrap_or(trial.ruling);
        }
        trial
    }

    /// The ruling, if the other choices of the first side change it. Few changes are tried first.
    fn under_other_choices(
        &self,
        scene: &Rc<RefCell<Scene>>,
        start: &Start,
        trial: &mut Trial,
    ) -> Option<Ruling> {
        let fuel = trial.first.frame.fuel;
        let mut queue =
            VecDeque::from_iter(placements(&trial.first.frame, &trial.second.as_ref()?.frame));
        queue.extend(variations(&trial.first.frame));
        let (mut tried, mut depends_on_placement, mut doubt) = (vec![], false, None);
        while let Some(choices) = queue.pop_front() {
            if tried.len() >= MOST_CHOICES || trial.work > u64::from(fuel) * 4 {
                return Some(Ruling::Doubtful(Doubt::Unsure(TOO_MANY_CHOICES.into())));
            }
            let is_moved = choices.placement != Placement::default();
            let first = self.run_first(scene, start, (choices, fuel), false);
            trial.work += u64::from(first.frame.executed);
            match first.obstacle(Side::Before) {
                // There was no room for its objects there.
                Some(Ruling::Unfinished(..)) if is_moved => continue,
                Some(Ruling::Unfinished(..)) => {
                    return Some(Ruling::Doubtful(Doubt::Unsure(TOO_MANY_CHOICES.into())));
                }
                Some(ruling) => return Some(ruling),
                None => {}
            }
            let (second, ruling) = self.run_second(&first, start, false);
            trial.work += u64::from(second.frame.executed);
            match (ruling, &trial.ruling) {
                (Ruling::Differs(now), Ruling::Differs(then)) => {
                    depends_on_placement |= is_moved
                        && first.frame.choices.tape.is_empty()
                        && now.difference != then.difference;
                }
                (Ruling::Differs(_), _) => {}
                (ruling @ Ruling::Doubtful(_), _) => doubt = Some(ruling),
                (ruling, _) => return Some(ruling),
            }
            queue.extend(
                variations(&first.frame).take(MOST_CHOICES + 1 - queue.len().min(MOST_CHOICES)),
            );
            tried.push(first);
        }
        // A later choice may have needed more memory, which the second side then has too.
        let mut earlier = tried.iter().rev().skip(1).take(32).chain([&trial.first]);
        if earlier.any(|first| matches!(self.run_second(first, start, false).1, Ruling::Same)) {
            return Some(Ruling::Same);
        }
        let reason = "the result depends on the addresses of the function's own objects";
        doubt.or_else(|| {
            depends_on_placement.then(|| Ruling::Doubtful(Doubt::Unsure(reason.into())))
        })
    }

    /// For one input that a user has given.
    pub fn judge(&self, start: &Start, fuel: u32) -> Finding {
        match self.try_input(start, fuel, false).ruling {
            Ruling::Same => Finding::Same,
            Ruling::Differs(objection) => Finding::Differs(objection.difference),
            Ruling::Doubtful(Doubt::Unsure(reason)) => {
                Finding::Void(format!("the sides differ, but {reason}"))
            }
            Ruling::Undefined(_, act) | Ruling::Unfinished(Side::Before, act) => {
                Finding::Void(format!("the first side {act}"))
            }
            Ruling::Unfinished(Side::After, act) => Finding::Void(format!("the second side {act}")),
            Ruling::Unsupported(what) | Ruling::Doubtful(Doubt::Lacking(what)) => {
                Finding::Unsupported(what)
            }
        }
    }

    /// One side, to be stepped through.
    pub fn watched(&self, side: Side, start: &Start) -> Box<dyn Runner + 'a> {
        let (scene, fuel) = (self.scene(start), Effort::default().fuel);
        let first = self.run_first(&scene, start, (Choices::default(), fuel), false);
        let mut frame = match side {
            Side::Before => Frame::new(Role::First, &scene, fuel),
            Side::After => Frame::following(&first.frame, fuel * PATIENCE),
        };
        frame.is_watched = true;
        Box::new(self.sides[side as usize].interpreter(frame, &start.arguments))
    }
}

const TOO_MANY_CHOICES: &str = "the first side has more choices than can be tried";

/// The ways to choose that agree with this run up to a point past its tape, and part there.
fn variations(run: &Frame) -> impl Iterator<Item = Choices> {
    let points = run.chosen.iter().enumerate().skip(run.choices.tape.len());
    points.flat_map(move |(index, &(_, count))| {
        (1..count).map(move |option| Choices {
            tape: run.chosen[..index].iter().map(|it| it.0).chain([option]).collect(),
            placement: run.choices.placement.clone(),
        })
    })
}

/// Other places for a first side's objects, if their addresses became numbers. The likeliest to
/// explain a difference are those of the second side's.
fn placements(first: &Frame, second: &Frame) -> Vec<Choices> {
    if first.objects.observed.is_empty() {
        return vec![];
    }
    let address = |id: &u16| second.objects.get(*id).map(|it| it.address);
    let name =
        |frame: &Frame, id: &u16| frame.objects.get(*id).map(|it| (it.name.clone(), it.size));
    let by_order = first
        .objects
        .observed
        .iter()
        .copied()
        .zip(second.objects.observed.iter().filter_map(address));
    let by_name = first.objects.observed.iter().filter_map(|id| {
        Some((
            *id,
            address(
                second.objects.observed.iter().find(|it| name(second, it) == name(first, id))?,
            )?,
        ))
    });
    let copied = [Placement::At(by_order.collect()), Placement::At(by_name.collect())];
    let own = [Placement::Packed, Placement::Downwards, Placement::Aligned];
    copied.into_iter().chain(own).map(|placement| Choices { tape: vec![], placement }).collect()
}
