//! The state of one side's run, but for the values of its instructions.
//!
//! Where the semantics leave a choice, the two sides go opposite ways. The first side stands for
//! all that it may do: its open bits cover every choice, or it takes one from a tape, which a
//! later run varies. The second side is one thing that it really may do. So whatever the second
//! does and the first does not cover is a fault.

use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

use fastrand::Rng;

use super::calls::{History, Varargs};
use super::instruction::Slot;
use super::memory::{AccessLog, Guards, Objects, Place, Placement};
use super::poison::{POISON, is_poison};
use super::scene::{Scene, Setting};
use super::unit::Unit;
use crate::world::{End, World};
use crate::{Bits, Difference, Fill};

/// The most comparisons of one run that are kept for the search.
const MOST_COMPARISONS: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    First,
    Second,
    /// Against machine code: memory is the [`World`]'s, and calls are only recorded.
    Flat,
}

/// What the undefined behaviour that ended a run is due to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Function,
    /// The input breaks a promise.
    Input,
    /// The run is not undefined, but cannot be followed further.
    Limit,
}

/// Why a difference would prove nothing.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// A clause.
    Unsure(String),
    /// What has no semantics, and was taken for an unknown call.
    Lacking(String),
}

/// A difference, and where each side made it.
#[derive(Clone)]
pub struct Objection {
    pub difference: Difference,
    pub doubt: Option<Doubt>,
    /// The first side's step that made the call or access which differs.
    pub step: Option<u32>,
    /// On each side, the byte that differs.
    pub places: Option<[Place; 2]>,
}

/// What a first side is to choose.
#[derive(Clone, Default)]
pub struct Choices {
    /// Past its end, the first option is taken.
    pub tape: Vec<u32>,
    pub placement: Placement,
}

pub struct Frame {
    pub world: World,
    pub(crate) role: Role,
    pub(crate) setting: Rc<Setting>,
    pub(super) scene: Rc<RefCell<Scene>>,
    /// The finished run of the first side, whose calls answer those of the second.
    pub(super) guide: Option<Rc<Frame>>,
    pub(crate) objects: Objects,
    pub(super) guards: Guards,
    pub(crate) log: AccessLog,
    pub(crate) history: History,
    pub(super) varargs: Varargs,
    /// Memory and calls are copied to the world, to be looked at.
    pub(crate) is_watched: bool,

    pub(crate) choices: Choices,
    /// What the first side has chosen, each with the number of options.
    pub(crate) chosen: Vec<(u32, u32)>,
    /// Makes the second side's choices.
    pub(super) random: Rng,
    pub(crate) has_chosen: Cell<bool>,
    /// The second side takes the unusual option, such as the other zero under `nsz`.
    pub(super) is_contrary: bool,
    /// The second side has rounded where a fast-math flag lets the first be exact.
    pub(crate) has_rounded: Cell<bool>,
    pub(super) has_read_uninitialised: bool,
    pub(crate) doubt: Option<Doubt>,
    /// A doubt that only bears on poison or undefined behaviour of the second side.
    pub(crate) doubt_of_undefined: Option<&'static str>,
    pub(crate) objection: Option<Objection>,

    /// That of `llvm.set.loop.iterations`.
    pub(super) loop_counter: Bits,
    pub(crate) returned: Slot,
    pub(super) jump: Option<usize>,
    pub(crate) end: Option<End>,
    pub(crate) blame: Blame,
    pub(crate) fuel: u32,
    /// The instructions executed, with those of callees and a share for each byte moved.
    pub(crate) executed: u32,
    /// The instructions executed by the function itself.
    pub(crate) steps: u32,
    /// The operands of comparisons, and their width.
    pub(crate) compared: Vec<(u128, u128, u32)>,
}

impl Frame {
    pub(crate) fn new(role: Role, scene: &Rc<RefCell<Scene>>, fuel: u32) -> Self {
        let (setting, seed) = {
            let scene = scene.borrow();
            (scene.setting.clone(), scene.seed)
        };
        let mut random = Rng::with_seed(u64::from(seed) ^ 0x5ec0_17d5);
        Self {
            world: World::new(seed, Fill::Zeros, setting.is_big_endian),
            role,
            is_contrary: role == Role::Second && setting.is_strict && random.bool(),
            setting,
            scene: scene.clone(),
            guide: None,
            objects: Objects::default(),
            guards: Guards::default(),
            log: AccessLog::default(),
            history: History::default(),
            varargs: Varargs::default(),
            is_watched: false,
            choices: Choices::default(),
            chosen: vec![],
            random,
            has_chosen: Cell::new(false),
            has_rounded: Cell::new(false),
            has_read_uninitialised: false,
            doubt: None,
            doubt_of_undefined: None,
            objection: None,
            loop_counter: POISON,
            returned: Slot::default(),
            jump: None,
            end: None,
            blame: Blame::Function,
            fuel,
            executed: 0,
            steps: 0,
            compared: vec![],
        }
    }

    /// A second side, on the input of a first that has ended.
    pub(crate) fn following(first: &Rc<Self>, fuel: u32) -> Self {
        Self { guide: Some(first.clone()), ..Self::new(Role::Second, &first.scene, fuel) }
    }

    #[inline]
    pub(crate) fn is_second(&self) -> bool {
        self.role == Role::Second
    }

    pub fn is_flat(&self) -> bool {
        self.role == Role::Flat
    }

    pub(super) fn unit(&self) -> Rc<Unit> {
        self.setting.units[usize::from(self.is_second())].clone()
    }

    pub(crate) fn scene(&self) -> RefMut<'_, Scene> {
        self.scene.borrow_mut()
    }

    pub fn is_big_endian(&self) -> bool {
        self.setting.is_big_endian
    }

    /// Ends the run after this instruction.
    pub fn stop(&mut self, end: End) {
        self.end.get_or_insert(end);
    }

    /// The text completes "it …".
    #[inline]
    pub fn forbid(&mut self, is_done: bool, act: &str) {
        if is_done {
            self.fail(Blame::Function, act);
        }
    }

    /// As [`Self::forbid`], for what other values in the input may well avoid.
    #[inline]
    pub(super) fn reject(&mut self, is_done: bool, act: &str) {
        if is_done {
            self.fail(Blame::Input, act);
        }
    }

    #[cold]
    pub(crate) fn fail(&mut self, blame: Blame, act: &str) {
        if self.end.is_none() {
            (self.end, self.blame) = (Some(End::Undefined(act.into())), blame);
        }
    }

    pub(super) fn distrust(&mut self, reason: impl FnOnce() -> String) {
        self.doubt.get_or_insert_with(|| Doubt::Unsure(reason()));
    }

    /// Uses fuel, and tells whether the run goes on.
    #[inline]
    pub(super) fn spend(&mut self, amount: u64) -> bool {
        let total = u64::from(self.executed).saturating_add(amount);
        self.executed = total.min(self.fuel.into()) as u32;
        if total > self.fuel.into() {
            self.stop(End::OutOfFuel);
        }
        self.end.is_none()
    }

    /// One of `count` things that the semantics allow.
    pub(super) fn choose(&mut self, count: u32) -> u32 {
        self.has_chosen.set(true);
        match self.role {
            Role::First => {
                let option = self.choices.tape.get(self.chosen.len()).map_or(0, |it| it % count);
                self.chosen.push((option, count));
                option
            }
            Role::Second => self.random.u32(..count),
            Role::Flat => {
                self.world.guess.get_or_insert("branches on an undefined value");
                0
            }
        }
    }

    /// Whether a branch on the lowest bit is taken.
    #[inline]
    pub(super) fn decide(&mut self, condition: Bits, is_undef: bool) -> bool {
        let is_set = condition.value & 1 != 0;
        if condition.undefined & 1 == 0 {
            return is_set;
        }
        self.reject(is_poison(condition), "branches on poison");
        self.forbid(is_undef, "branches on an undefined value");
        self.end.is_none() && is_set != (self.choose(2) == 1)
    }

    /// A number that has to be known: a size, or an address. `what` is such as "an address".
    #[inline]
    pub(super) fn known(&mut self, lane: Bits, what: &str) -> u128 {
        if is_poison(lane) {
            self.fail(Blame::Input, &format!("uses poison as {what}"));
        } else if !lane.is_defined() {
            // With so many bits open, some choice is sure to be invalid.
            let is_invalid = self.is_second() || lane.undefined.count_ones() >= 30;
            let blame = if is_invalid { Blame::Function } else { Blame::Limit };
            self.fail(blame, &format!("uses an undefined value as {what}"));
        }
        lane.value
    }

    /// On the second side: a value for an `undef`, and as its mask the way to another one.
    pub(super) fn sample_undef(&mut self, width: u32) -> Bits {
        self.has_chosen.set(true);
        let mut sample = || {
            let sign = 1 << (width - 1);
            let options = [0, 1, u128::MAX, sign, sign - 1];
            let option = options.get(self.random.u32(..8) as usize).copied();
            Bits::of(option.unwrap_or_else(|| self.random.u128(..))).low(width).value
        };
        let (value, other) = (sample(), sample());
        // A mask of all 128 bits would mean poison.
        let undefined = if matches!(value ^ other, 0 | u128::MAX) { 1 } else { value ^ other };
        Bits { value, undefined }
    }

    pub(super) fn note_comparison(&mut self, a: u128, b: u128, width: u32) {
        if self.compared.len() < MOST_COMPARISONS {
            self.compared.push((a, b, width));
        }
    }
}
