//! Promises that two accesses do not meet: `noalias`, scopes, `!tbaa` and `!invariant.load`.
//!
//! A run only logs its accesses. At its end, those that overlap are checked in pairs.

use std::ops::Range;
use std::rc::Rc;

use passlens_ir::{Inst, Metadata, Module};

use super::{Base, ObjectId, Provenance};
use crate::ir::frame::Frame;

/// An access is checked against this many of those that overlap it.
const MOST_NEIGHBOURS: usize = 256;
/// Type descriptors nest no deeper than this, unless they form a cycle.
const DEEPEST_TYPE: usize = 64;

/// A node of metadata, by its number.
type NodeId = u32;

/// What the metadata of one instruction says of its accesses.
#[derive(Default)]
pub struct AliasNote {
    ty: Option<AccessType>,
    /// Each scope with its domain.
    scopes: Vec<(NodeId, NodeId)>,
    excluded: Vec<(NodeId, NodeId)>,
    /// It has scopes whose nodes are not known.
    has_unknown_scopes: bool,
    is_invariant: bool,
}

enum AccessType {
    /// A tag whose node is not known.
    Unknown(NodeId),
    Known {
        /// The types that the access lies in, the outermost first, each with its offset there.
        path: Vec<(NodeId, u64)>,
        /// The type that is accessed, and its parents up to the root.
        ancestors: Vec<NodeId>,
    },
}

struct Access {
    object: ObjectId,
    range: Range<i64>,
    is_write: bool,
    /// `None` if the pointer came from a number.
    tag: Option<u16>,
    scope: u16,
    note: Option<(Rc<AliasNote>, u32)>,
    epoch: u32,
}

#[derive(Default)]
pub struct AccessLog {
    pub is_kept: bool,
    /// That of the running instruction, with the serial of the function that has it.
    pub note: Option<(Rc<AliasNote>, u32)>,
    /// Counts `llvm.experimental.noalias.scope.decl`, each of which starts its scope anew.
    pub epoch: u32,
    accesses: Vec<Access>,
}

fn id(metadata: &Metadata) -> Option<NodeId> {
    if let Metadata::Ref(number) = metadata { Some(*number) } else { None }
}

fn number(module: &Module, metadata: &Metadata) -> Option<u64> {
    let Metadata::Value(value) = metadata else { return None };
    module.as_number(*value).map(|it| it as u64)
}

impl AccessType {
    /// With whether the tag calls the memory constant.
    fn of(module: &Module, tag: &Metadata) -> Option<(Self, bool)> {
        let fields: Vec<_> = module.node(tag)?.values().collect();
        // The oldest tags are types themselves.
        let (base, access, offset) = match fields[..] {
            [Metadata::Text(_), ..] => (tag, tag, 0),
            [base, access, offset, ..] => (base, access, number(module, offset)?),
            _ => return None,
        };
        let member = |&(ty, offset): &(NodeId, u64)| {
            let fields: Vec<_> = module.metadata.get(&ty)?.values().skip(1).collect();
            let members = fields.chunks(2).filter_map(|it| {
                Some((id(it[0])?, it.get(1).map_or(Some(0), |at| number(module, at))?))
            });
            let (ty, start) = members.take_while(|it| it.1 <= offset).last()?;
            Some((ty, offset - start))
        };
        let walk = |from| std::iter::successors(Some(from), member).take(DEEPEST_TYPE);
        // In the format with sizes, a type starts with its parent. It is not read.
        let is_named = |it: &Metadata| {
            module.node(it).is_some_and(|it| matches!(it.values().next(), Some(Metadata::Text(_))))
        };
        is_named(access).then_some(())?;
        let path = walk((id(base)?, offset)).collect();
        let ancestors = walk((id(access)?, 0)).map(|it| it.0).collect();
        let is_constant = fields.get(3).and_then(|it| number(module, it)) == Some(1);
        Some((Self::Known { path, ancestors }, is_constant))
    }

    /// `None` where that is not known.
    fn excludes(&self, other: &Self) -> Option<bool> {
        let (a, b) = match (self, other) {
            (Self::Known { path, ancestors }, Self::Known { path: p, ancestors: a }) => {
                ((path, ancestors), (p, a))
            }
            (Self::Unknown(a), Self::Unknown(b)) if a == b => return Some(false),
            _ => return None,
        };
        let Some(common) = a.1.iter().find(|it| b.1.contains(it)) else { return Some(false) };
        let may_contain = |(outer, types): (&Vec<_>, &Vec<_>), inner: &(&Vec<_>, &Vec<_>)| {
            let ((base, _), (wanted, offset)): ((NodeId, u64), (NodeId, u64)) =
                (outer[0], inner.0[0]);
            if base == types[0] && base == *common {
                return Some(true);
            }
            let &(ty, at) = outer.iter().find(|it| it.0 == wanted)?;
            Some(at == offset || ty == types[0] || wanted == inner.1[0])
        };
        Some(!may_contain(a, &b).or_else(|| may_contain(b, &a)).unwrap_or(false))
    }
}

impl AliasNote {
    pub fn of(module: &Module, inst: &Inst) -> Option<Self> {
        let (mut note, mut says_something) = (Self::default(), false);
        for attachment in &inst.metadata {
            let mut scopes = || {
                let list = module.node(&attachment.node);
                note.has_unknown_scopes |= list.is_none();
                let with_domain = |it| Some((id(it)?, id(module.node(it)?.values().nth(1)?)?));
                list.map_or(vec![], |list| list.values().filter_map(with_domain).collect())
            };
            match &*attachment.kind {
                "alias.scope" => note.scopes = scopes(),
                "noalias" => note.excluded = scopes(),
                "invariant.load" => note.is_invariant = true,
                "tbaa" => {
                    let unknown = (AccessType::Unknown(id(&attachment.node).unwrap_or(0)), false);
                    let (ty, is_constant) =
                        AccessType::of(module, &attachment.node).unwrap_or(unknown);
                    note.ty = Some(ty);
                    note.is_invariant |= is_constant;
                }
                _ => continue,
            }
            says_something = true;
        }
        says_something.then_some(note)
    }

    /// In some domain, all scopes of this one are excluded by the other.
    fn is_excluded_by(&self, other: &Self) -> bool {
        other.excluded.iter().any(|&(_, domain)| {
            let mut own = self.scopes.iter().filter(|it| it.1 == domain).peekable();
            own.peek().is_some() && own.all(|it| other.excluded.contains(it))
        })
    }
}

impl Frame {
    #[inline]
    pub(in crate::ir) fn log_access(
        &mut self,
        (pointer, object): (Provenance, ObjectId),
        range: Range<i64>,
        is_write: bool,
    ) {
        if self.log.is_kept && !self.is_flat() {
            let scope = self.guards.stack.last().map_or(0, |it| it.scope);
            let tag = pointer.is_known().then_some(pointer.tag);
            let (note, epoch) = (self.log.note.clone(), self.log.epoch);
            self.log.accesses.push(Access { object, range, is_write, tag, scope, note, epoch });
        }
    }

    /// The promise that the run has broken, as a text that completes "it …".
    ///
    /// A first side is suspected of all that it may have done. A second side is only blamed for
    /// what is certain, and for no load that may have been speculated.
    pub(crate) fn broken_alias_promise(&mut self) -> Option<String> {
        let mut accesses = std::mem::take(&mut self.log.accesses);
        let key = |it: &Access| {
            let note = it.note.as_ref().map(|(note, serial)| (Rc::as_ptr(note), *serial));
            (it.object, it.range.start, it.range.end, it.is_write, it.tag, it.scope, note, it.epoch)
        };
        accesses.sort_unstable_by_key(key);
        accesses.dedup_by_key(|it| key(it));
        let mut broken = None;
        for (index, first) in accesses.iter().enumerate() {
            let overlaps =
                |it: &&Access| it.object == first.object && it.range.start < first.range.end;
            let mut later = accesses[index + 1..].iter().take_while(overlaps).take(MOST_NEIGHBOURS);
            let found = self.changed_invariant(first).map(|promise| (promise, first));
            let found =
                found.or_else(|| later.find_map(|it| Some((self.conflict(first, it)?, it))));
            if let Some((promise, access)) = found {
                let place = self.objects.get(access.object)?.describe(access.range.start);
                broken = Some(format!("breaks its {promise} at `{place}`"));
                break;
            }
        }
        self.log.accesses = accesses;
        broken
    }

    /// A call has written to what a first side loads as invariant.
    fn changed_invariant(&self, access: &Access) -> Option<&'static str> {
        access.note.as_ref().filter(|it| it.0.is_invariant && !self.is_second())?;
        let Base::Stream(stream) = self.objects.get(access.object)?.contents.base else {
            return None;
        };
        let is_initial = access.object < Provenance::FIRST_LOCAL
            && self.scene().outer(access.object).stream(0) == stream;
        (!is_initial).then_some("`!invariant.load`")
    }

    fn conflict(&self, a: &Access, b: &Access) -> Option<&'static str> {
        if !a.is_write && !b.is_write {
            return None;
        }
        let is_sure = self.is_second();
        let promise = self.noalias_conflict(a, b).or_else(|| {
            let is_invariant = |it: &Access| it.note.as_ref().is_some_and(|it| it.0.is_invariant);
            let may_blame_types = !is_sure || self.setting.is_strict;
            if (is_invariant(a) || is_invariant(b)) && may_blame_types {
                return Some("`!invariant.load`");
            }
            let ((first, call), (second, other_call)) = a.note.as_ref().zip(b.note.as_ref())?;
            let are_unknown = first.has_unknown_scopes && second.has_unknown_scopes;
            let are_apart = first.is_excluded_by(second)
                || second.is_excluded_by(first)
                || are_unknown && !is_sure && !Rc::ptr_eq(first, second);
            if are_apart && call == other_call && (!is_sure || a.epoch == b.epoch) {
                return Some("`!noalias`");
            }
            let are_apart = first.ty.as_ref()?.excludes(second.ty.as_ref()?).unwrap_or(!is_sure);
            (are_apart && may_blame_types).then_some("`!tbaa`")
        })?;
        [a, b].iter().all(|it| it.is_write || self.is_needed(it)).then_some(promise)
    }

    fn noalias_conflict(&self, a: &Access, b: &Access) -> Option<&'static str> {
        let (first, second) = a.tag.zip(b.tag)?;
        let shared = self.guards.noalias_tags(a.scope).iter();
        let mut shared = shared.filter(|it| self.guards.noalias_tags(b.scope).contains(it));
        let is_based = |tag, ancestor| self.guards.is_based_on(tag, ancestor);
        shared.any(|&it| is_based(first, it) != is_based(second, it)).then_some("`noalias`")
    }

    /// Whether a load is no speculation, because the first side has it too.
    fn is_needed(&self, load: &Access) -> bool {
        let Some(first) = &self.guide else { return true };
        let is_same =
            |it: &Access| !it.is_write && it.object == load.object && it.range == load.range;
        load.object < Provenance::FIRST_LOCAL
            && (!first.log.is_kept || first.log.accesses.iter().any(is_same))
    }
}
