//! A loop's loads and stores: where each points, how it moves, and which two may meet.

use std::collections::BTreeSet;

use passlens_analysis::Expr;
use passlens_ir::{CastOp, Constant, InstId, Metadata, Op, Value};
use rustc_hash::FxHashSet;

use super::subject::{Subject, attachment};

/// A loop with more accesses has only its first ones compared, and gets no promise about them.
const MOST_ACCESSES: usize = 256;

/// What a pointer is derived from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Parameter(u32),
    /// A global or a local array, which no other one overlaps.
    Object(String),
    /// A pointer from memory or from a call, by the name of its field or variable, if any.
    Loaded(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Bytes(i64),
    /// The same in each iteration, but not known before the program runs.
    Variable,
    Irregular,
}

pub struct Access {
    pub inst: InstId,
    pub is_store: bool,
    pub bytes: i64,
    pub step: Step,
    pub roots: BTreeSet<Root>,
    address: Option<Expr>,
    align: i64,
}

/// How two accesses relate, of which at least one is a store. The first runs first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// They meet in one iteration, or never.
    Harmless,
    /// The first touches what the second touched this many iterations before; after, if negative.
    Distance(i64),
    /// They go to one object, at a distance that is not known.
    MayMeet,
    /// They go through different pointers.
    MayOverlap,
}

pub struct Accesses {
    pub all: Vec<Access>,
    /// Positions in `all`. Harmless pairs are left out.
    pairs: Vec<(usize, usize, Relation)>,
}

impl Accesses {
    pub fn new(subject: &mut Subject) -> Self {
        let insts = subject.insts.clone();
        let all: Vec<Access> =
            insts.into_iter().filter_map(|inst| Access::new(subject, inst)).collect();
        let mut pairs = vec![];
        for (second, later) in all.iter().enumerate().take(MOST_ACCESSES) {
            for (first, earlier) in all[..second].iter().enumerate() {
                if earlier.is_store || later.is_store {
                    pairs.push((first, second, relation(subject, earlier, later)));
                }
            }
        }
        pairs.retain(|pair| pair.2 != Relation::Harmless);
        Self { all, pairs }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Access, &Access, Relation)> {
        self.pairs.iter().map(|&(first, second, how)| (&self.all[first], &self.all[second], how))
    }

    /// The pairs that go through different pointers, the store first.
    pub fn overlapping(&self) -> impl Iterator<Item = [&Access; 2]> {
        let pairs = self.pairs().filter(|pair| pair.2 == Relation::MayOverlap);
        pairs.map(
            |(first, second, _)| if second.is_store { [second, first] } else { [first, second] },
        )
    }

    /// A load of what a later iteration overwrites, which could as well come first in its own.
    pub fn early_read(&self) -> Option<&Access> {
        let is_overwritten = |pair: &(&Access, &Access, Relation)| {
            pair.0.is_store && !pair.1.is_store && matches!(pair.2, Relation::Distance(1..))
        };
        let load = self.pairs().find(is_overwritten)?.1;
        let misses_it = |store: &Access| {
            let mut pairs =
                self.pairs().filter(|it| it.0.inst == store.inst && it.1.inst == load.inst);
            match pairs.next().map(|pair| pair.2) {
                None => store.roots.is_disjoint(&load.roots),
                Some(Relation::Distance(_)) => store.is_whole_steps_from(load),
                Some(_) => false,
            }
        };
        let mut before =
            self.all.iter().take_while(|it| it.inst != load.inst).filter(|it| it.is_store);
        (self.all.len() <= MOST_ACCESSES && before.all(misses_it)).then_some(load)
    }

    /// Whether no iteration depends on another, provided that different pointers never overlap.
    pub fn is_parallel_if_apart(&self) -> bool {
        let moves_on = |it: &Access| matches!(it.step, Step::Bytes(step) if step.abs() >= it.bytes);
        self.all.len() <= MOST_ACCESSES
            && self.all.iter().filter(|it| it.is_store).all(moves_on)
            && self.pairs().all(|pair| pair.2 == Relation::MayOverlap)
    }
}

impl Access {
    fn new(subject: &mut Subject, inst: InstId) -> Option<Self> {
        let (pointer, ty, is_store) = match *subject.op(inst) {
            Op::Load { ptr, .. } => (ptr, subject.function[inst].ty, false),
            Op::Store { ptr, value, .. } => (ptr, subject.type_of(value), true),
            _ => return None,
        };
        let address = subject.evolution.of(pointer);
        let stride = address.and_then(|address| subject.evolution.stride(address, subject.id));
        let constant =
            |stride| subject.evolution.as_constant(stride).map_or(Step::Variable, Step::Bytes);
        let step = stride.map_or(Step::Irregular, constant);
        let align =
            subject.module.alignment(subject.function, &subject.function[inst]).unwrap_or(1) as i64;
        let bytes = subject.module.store_size_of(ty).unwrap_or(1).max(1) as i64;
        Some(Self { inst, is_store, bytes, step, roots: roots(subject, pointer), address, align })
    }

    /// For two accesses that meet in different iterations: whether they cannot also meet in one.
    fn is_whole_steps_from(&self, other: &Self) -> bool {
        let is_aligned = |it: &Self| it.bytes == self.bytes && it.align >= it.bytes;
        is_aligned(self)
            && is_aligned(other)
            && matches!(self.step, Step::Bytes(step) if step.abs() >= self.bytes)
    }

    /// The pointer or the array, as the loop's own function calls it.
    pub fn pointer(&self, subject: &Subject) -> Option<String> {
        let by_root = match self.roots.first() {
            _ if self.roots.len() > 1 || !subject.site.calls.is_empty() => None,
            Some(&Root::Parameter(index)) => subject.function.params[index as usize].name.clone(),
            _ => None,
        };
        by_root.or_else(|| {
            let operand = subject.operand(self.inst)?;
            let name = operand
                .trim_start_matches(['*', '(', '+', '-', ' '])
                .split(['[', '+', ')', ' '])
                .next()?;
            Some(name.trim_end_matches('-').to_owned())
                .filter(|it| !it.is_empty() && !it.contains('('))
        })
    }
}

/// The named arrays and parameters that a load or a store may go to.
pub fn objects(subject: &Subject, inst: InstId) -> Vec<String> {
    let (Op::Load { ptr, .. } | Op::Store { ptr, .. }) = *subject.op(inst) else { return vec![] };
    let name = |root| match root {
        Root::Parameter(index) => subject.function.params[index as usize].name.clone(),
        Root::Object(name) => Some(name),
        Root::Loaded(_) => None,
    };
    roots(subject, ptr).into_iter().filter_map(name).collect()
}

fn roots(subject: &Subject, pointer: Value) -> BTreeSet<Root> {
    let (mut roots, mut seen, mut open) = (BTreeSet::new(), FxHashSet::default(), vec![pointer]);
    while let Some(value) = open.pop() {
        if !seen.insert(value) {
            continue;
        }
        let op = match (value, subject.module.as_constant(value)) {
            (Value::Inst(inst), _) => Some(subject.op(inst)),
            (_, Some(Constant::Expr(expr))) => Some(&expr.op),
            _ => None,
        };
        match op {
            Some(&(Op::Gep { base: from, .. } | Op::Freeze(from))) => open.push(from),
            Some(&Op::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value }) => {
                open.push(value)
            }
            Some(&Op::Select { if_true, if_false, .. }) => open.extend([if_true, if_false]),
            Some(Op::Phi(incoming)) => open.extend(incoming.iter().map(|it| it.0)),
            _ => _ = roots.insert(root(subject, value)),
        }
    }
    roots
}

fn root(subject: &Subject, value: Value) -> Root {
    let name = |value: Value| match (value, subject.module.as_constant(value)) {
        (_, Some(&Constant::Global(id))) => subject.module.globals[id].name.plain(),
        (Value::Inst(inst), _) if let Some(name) = &subject.function[inst].name => name.clone(),
        _ => format!("{value:?}"),
    };
    match (value, subject.function.op_of(value)) {
        (Value::Param(index), _) => Root::Parameter(index),
        (_, Some(Op::Alloca { .. })) => Root::Object(name(value)),
        (_, Some(&Op::Load { ptr, .. })) => Root::Loaded(name(ptr)),
        _ if matches!(subject.module.as_constant(value), Some(Constant::Global(_))) => {
            Root::Object(name(value))
        }
        // Addresses that were computed as numbers cannot be told apart.
        _ => Root::Loaded(String::new()),
    }
}

fn relation(subject: &mut Subject, first: &Access, second: &Access) -> Relation {
    if first.roots.is_disjoint(&second.roots) {
        let is_apart =
            first.roots.iter().all(|a| second.roots.iter().all(|b| are_apart(subject, a, b)))
                || is_scoped_apart(subject, first.inst, second.inst)
                || is_scoped_apart(subject, second.inst, first.inst)
                || have_other_types(subject, first.inst, second.inst);
        return if is_apart { Relation::Harmless } else { Relation::MayOverlap };
    }
    let gap = first.address.zip(second.address).and_then(|(a, b)| subject.evolution.minus(b, a));
    let (Some(gap), Step::Bytes(step), true) = (
        gap.and_then(|gap| subject.evolution.as_constant(gap)),
        first.step,
        first.step == second.step,
    ) else {
        return Relation::MayMeet;
    };
    let covers = |gap: i64| -second.bytes < gap && gap < first.bytes;
    let most = subject.evolution.trip_count(subject.id).most_backedges.unwrap_or(u64::MAX);
    match gap.checked_div(step) {
        None if covers(gap) => Relation::MayMeet,
        None => Relation::Harmless,
        Some(near) => {
            let meet = |&distance: &i64| {
                distance != 0
                    && distance.unsigned_abs() <= most
                    && covers(gap.wrapping_sub(distance.wrapping_mul(step)))
            };
            let distances = [near, near.saturating_add(1), near.saturating_sub(1)];
            distances.into_iter().find(meet).map_or(Relation::Harmless, Relation::Distance)
        }
    }
}

fn are_apart(subject: &Subject, a: &Root, b: &Root) -> bool {
    let is_restricted =
        |root: &Root| match (root, subject.module.globals[subject.function.global].signature()) {
            (&Root::Parameter(index), Some(signature)) => {
                subject.module.attributes[signature.param_attributes[index as usize]].has("noalias")
            }
            _ => false,
        };
    matches!((a, b), (Root::Object(_), Root::Object(_))) || is_restricted(a) || is_restricted(b)
}

/// Inlining turns `restrict` into scopes.
fn is_scoped_apart(subject: &Subject, inside: InstId, outside: InstId) -> bool {
    let scopes = |inst, kind| {
        let list = attachment(subject.function, inst, kind)
            .and_then(|id| subject.module.metadata.get(&id));
        list.into_iter().flat_map(|list| list.values())
    };
    scopes(inside, "alias.scope").any(|scope| scopes(outside, "noalias").any(|it| it == scope))
}

/// C lets only `char` reach an object of another type.
fn have_other_types(subject: &Subject, a: InstId, b: InstId) -> bool {
    let name = |inst| {
        let tag = subject.module.metadata.get(&attachment(subject.function, inst, "tbaa")?)?;
        match subject.module.node(tag.values().nth(1)?)?.values().next()? {
            Metadata::Text(name) if name != "omnipotent char" && !name.contains("pointer") => {
                Some(name)
            }
            _ => None,
        }
    };
    name(a).zip(name(b)).is_some_and(|(a, b)| a != b)
}
