//! The common kinds of attachment, and the module's flags.

use passlens_base::source::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Checked, Site, holds_floats, is_pointer, require};
use crate::{
    Attachment, Constant, Metadata, Module, Node, Op, Type, TypeId, Value, float, sign_extend,
};

const MALFORMED: &str = "the node does not have the form that its kind of metadata needs";

/// Every instruction may name the same node, so a larger one is left unchecked.
const MOST_OPERANDS: usize = 512;

/// Whether a node is too large to check; for `!tbaa`, with the types on its path.
pub fn is_too_large(module: &Module, kind: &str, node: &Node) -> bool {
    node.fields.len() > MOST_OPERANDS
        || kind == "tbaa" && access_tag(module, node) == Some(Path::TooLong)
}

#[derive(PartialEq, Eq)]
enum Path {
    Valid,
    TooLong,
}

/// The type and the bits of an integer.
fn integer(module: &Module, metadata: &Metadata) -> Option<(TypeId, u128)> {
    let Metadata::Value(Value::Const(id)) = *metadata else { return None };
    let Constant::Int(bits) = module.constants[id] else { return None };
    Some((module.constants.type_of(id), bits))
}

fn operands(node: &Node) -> Vec<&Metadata> {
    node.values().collect()
}

pub fn check(site: Site) -> Checked {
    let operands =
        site.inst.op.metadata_operands().into_iter().map(|id| &site.function.metadata[id]);
    let mut all = operands.chain(site.inst.metadata.iter().map(|it| &it.node));
    require(
        !all.any(|it| matches!(it, Metadata::Node(node) if node.kind.is_none() && node.has_local_value())),
        "a node cannot hold a value of a function",
    )?;
    site.inst.metadata.iter().try_for_each(|Attachment { kind, node }| {
        let node = site.module.node(node).ok_or("an attachment must be a node")?;
        if node.fields.len() > MOST_OPERANDS {
            return Ok(());
        }
        attachment(site, kind, node).map_err(|rule| format!("in `!{kind}`, {rule}"))
    })
}

fn attachment(site: Site, kind: &str, node: &Node) -> Checked {
    let (module, op, ty) = (site.module, &site.inst.op, site.inst.ty);
    let on =
        |fits: bool| require(fits, "the instruction is not of a kind or a type that can have it");
    let is_load = matches!(op, Op::Load { .. });
    let is_call = matches!(op, Op::Call(_) | Op::Invoke { .. });
    let one_i64 = || match operands(node)[..] {
        [only] => integer(module, only).filter(|it| it.0 == TypeId::I64).map(|it| it.1),
        _ => None,
    };
    match kind {
        "range" => {
            on(is_load || is_call).and_then(|()| ranges(module, node, site.types.scalar(ty)))
        }
        "nonnull" => on(is_load && is_pointer(site.types, ty))
            .and(require(node.fields.is_empty(), MALFORMED)),
        "align" => {
            let fits = one_i64().is_some_and(|align| align.is_power_of_two() && align <= 1 << 32);
            on(is_load && is_pointer(site.types, ty)).and(require(fits, MALFORMED))
        }
        "dereferenceable" | "dereferenceable_or_null" => {
            let makes_pointer = is_load || op.keyword() == "inttoptr";
            on(makes_pointer && is_pointer(site.types, ty))
                .and(require(one_i64().is_some(), MALFORMED))
        }
        "invariant.group" => on(is_load || matches!(op, Op::Store { .. })),
        "fpmath" => {
            let is_accuracy = matches!(operands(node)[..], [&Metadata::Value(value)]
                if site.ty(value) == TypeId::FLOAT && is_positive(module, value));
            on(holds_floats(site.types, ty)).and(require(is_accuracy, MALFORMED))
        }
        "prof" => profile(site, node),
        "alias.scope" | "noalias" => {
            require(node.values().all(|it| is_scope(module, it)), MALFORMED)
        }
        "llvm.access.group" => {
            let is_group = |node: &Node| node.distinct && node.fields.is_empty();
            let is_list = node.values().all(|it| module.node(it).is_some_and(is_group));
            require(is_group(node) || is_list, MALFORMED)
        }
        "tbaa" => {
            use Op::{AtomicRmw, Call, CmpXchg, Load, Store, VaArg};
            on(matches!(
                op,
                Load { .. } | Store { .. } | Call(_) | VaArg(_) | AtomicRmw { .. } | CmpXchg { .. }
            ))?;
            require(!is_plain_tag(module, node) || access_tag(module, node).is_some(), MALFORMED)
        }
        _ => Ok(()),
    }
}

fn is_positive(module: &Module, value: Value) -> bool {
    let real = module.as_number(value).and_then(|bits| float::widen(crate::FloatKind::Float, bits));
    real.is_some_and(|real| real.is_finite() && real > 0.0)
}

fn ranges(module: &Module, node: &Node, ty: TypeId) -> Checked {
    let Type::Int(bits) = module.types[ty] else {
        return Err("the value must be an integer".into());
    };
    if bits > 128 {
        return Ok(());
    }
    let bound = |it| integer(module, it).filter(|it| it.0 == ty).map(|it| sign_extend(it.1, bits));
    let bounds: Vec<_> = node.values().map(bound).collect::<Option<_>>().ok_or(MALFORMED)?;
    require(!bounds.is_empty() && bounds.len().is_multiple_of(2), MALFORMED)?;
    require(bounds.chunks(2).all(|range| range[0] != range[1]), "a range is empty")?;
    // Only the last range may wrap round, and then it has to end before the first.
    let (last, others) = (bounds[bounds.len() - 1], &bounds[..bounds.len() - 1]);
    let wraps = last < others[others.len() - 1];
    let rises = others.is_sorted_by(|a, b| a < b) && (!wraps || last < bounds[0]);
    require(rises, "the ranges must rise, with gaps between them")
}

fn profile(site: Site, node: &Node) -> Checked {
    let all = operands(node);
    let [Metadata::Text(name), weights @ ..] = &all[..] else { return Err(MALFORMED.into()) };
    require(!weights.is_empty(), MALFORMED)?;
    if name != "branch_weights" {
        return Ok(());
    }
    let origin = Metadata::Text("expected".into());
    let weights = weights.strip_prefix(&[&origin]).unwrap_or(weights);
    let fits = match &site.inst.op {
        Op::Call(_) => weights.len() == 1,
        Op::Invoke { .. } => matches!(weights.len(), 1 | 2),
        Op::Select { .. } => weights.len() == 2,
        op => op.successors().is_some_and(|all| all.len() == weights.len()),
    };
    require(fits, "there must be a weight for each way that the instruction can go")?;
    require(weights.iter().all(|it| integer(site.module, it).is_some()), MALFORMED)
}

/// A scope and its domain are each known by themselves or by a name, and may have a description.
fn is_scope(module: &Module, scope: &Metadata) -> bool {
    let is_text = |it: &&Metadata| matches!(it, Metadata::Text(_));
    let is_valid = |this: &Metadata, required: usize| {
        module.node(this).map(operands).is_some_and(|all| {
            (required..=required + 1).contains(&all.len())
                && (all[0] == this || is_text(&all[0]))
                && all[required..].iter().all(is_text)
        })
    };
    is_valid(scope, 2) && module.node(scope).is_some_and(|it| is_valid(&it.fields[1].value, 1))
}

/// Whether a `!tbaa` tag has the form that clang writes by default: neither the one before paths
/// through structs, nor the one with sizes.
pub fn is_plain_tag(module: &Module, tag: &Node) -> bool {
    let first = |node: &Node| node.values().next().and_then(|it| module.node(it)).is_some();
    let access = tag.values().nth(1).and_then(|it| module.node(it));
    first(tag) && tag.fields.len() >= 3 && !access.is_some_and(first)
}

/// The path from the base type, at the offset, has to lead to the accessed type.
fn access_tag(module: &Module, tag: &Node) -> Option<Path> {
    let (base, access, offset, flags) = match operands(tag)[..] {
        [base, access, offset] => (base, access, offset, 0),
        [base, access, offset, flags] => (base, access, offset, integer(module, flags)?.1),
        _ => return None,
    };
    let (access, (width, mut offset)) =
        (module.node(access).filter(|_| flags < 2)?, integer(module, offset)?);
    let mut ty = module.node(base)?;
    let (mut room, mut has_met) = (MOST_OPERANDS, false);
    let mut seen = FxHashSet::default();
    loop {
        let Some(left) = room.checked_sub(ty.fields.len()) else { return Some(Path::TooLong) };
        room = left;
        seen.insert(std::ptr::from_ref(ty)).then_some(())?;
        if ty.fields.len() < 2 {
            return has_met.then_some(Path::Valid);
        }
        let all = operands(ty);
        let [Metadata::Text(_), fields @ ..] = &all[..] else { return None };
        let start = |field: &[&Metadata]| match field.get(1) {
            Some(start) => integer(module, start).filter(|it| it.0 == width).map(|it| it.1),
            None => Some(0),
        };
        let starts: Vec<_> = fields.chunks(2).map(start).collect::<Option<_>>()?;
        // From the accessed type up to the root, all are scalars.
        has_met |= ty == access;
        if has_met && (offset != 0 || fields.len() > 2 || starts != [0]) {
            return None;
        }
        let at =
            starts.iter().rposition(|&start| start <= offset).filter(|_| starts.is_sorted())?;
        (ty, offset) = (module.node(fields[2 * at])?, offset - starts[at]);
    }
}

pub fn module_faults(module: &Module) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let mut flag = |node: &Node| {
        let [behaviour, Metadata::Text(name), value] = operands(node)[..] else {
            return Err("a module flag has a behaviour, a name and a value".into());
        };
        let is_integer = integer(module, value).is_some();
        let fits = match integer(module, behaviour).map(|it| it.1) {
            Some(3) => return Ok(()),
            Some(1 | 2 | 4) => is_integer || name != "wchar_size",
            Some(5 | 6) => module.node(value).is_some(),
            Some(7 | 8) => is_integer,
            _ => false,
        };
        require(
            fits,
            &format!("the behaviour of the module flag `{name}` does not fit its value"),
        )?;
        require(seen.insert(name.clone()), &format!("the module flag `{name}` is given twice"))
    };
    let nodes = |name| module.named_nodes(name).filter_map(|it| module.node(it));
    let mut checked: Vec<Checked> = nodes("llvm.module.flags").map(&mut flag).collect();
    for name in ["llvm.ident", "llvm.commandline"] {
        let fits = nodes(name).all(|node| matches!(operands(node)[..], [Metadata::Text(_)]));
        checked.push(require(fits, &format!("each entry of `!{name}` must be one string")));
    }
    checked.into_iter().filter_map(Result::err).map(Diagnostic::error).collect()
}
