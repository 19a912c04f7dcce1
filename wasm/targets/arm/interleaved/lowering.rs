//! Makes the calls of `vldN` and `vstN`.

use passlens_ir::{Builder, CastOp, Constant, Expr, Flags, InstId, Op, TypeId, Value};

use super::Editor;
use super::legality::Plan;

/// `fields` has each shuffle with the field that it takes.
pub fn load(editor: &mut Editor, load: InstId, fields: &[(InstId, u32)], plan: Plan) {
    let is_neon = editor.unit.neon;
    let results = editor.build(load, |builder| {
        let mut address = builder.function[load].op.operands()[0];
        let register = builder.module.types.vector(plan.lanes, plan.moved_element);
        let mut pieces = vec![vec![]; fields.len()];
        let sources: Vec<_> =
            [load].into_iter().chain(fields.iter().map(|field| field.0)).collect();
        for part in 0..plan.parts {
            builder.derive_from(&sources);
            address = address_of_part(builder, address, part, plan);
            let all = builder.module.types.tuple(vec![register; plan.factor as usize]);
            let (name, mut args) = intrinsic(builder, "vld", is_neon, address, plan);
            args.extend(is_neon.then(|| builder.number(TypeId::I32, plan.align.into())));
            let loaded = builder.intrinsic(&name, all, &args);
            builder.name(loaded, "vldN");
            for (&(shuffle, field), pieces) in fields.iter().zip(&mut pieces) {
                builder.derive_from(&[shuffle]);
                let piece = builder
                    .add(Op::ExtractValue { aggregate: loaded, indices: vec![field] }, register);
                pieces.push(converted(builder, CastOp::IntToPtr, piece, plan.element));
            }
        }
        let whole = |(&(shuffle, _), pieces): (&(InstId, u32), _)| {
            builder.derive_from(&[shuffle]);
            concatenate(builder, pieces)
        };
        fields.iter().zip(pieces).map(whole).collect::<Vec<_>>()
    });
    for (&(shuffle, _), result) in fields.iter().zip(results) {
        editor.replace(shuffle, result);
        editor.dead.push(shuffle);
    }
    editor.dead.push(load);
}

/// `starts` has, for each part and each field, the first of its lanes in the shuffle's operands.
pub fn store(editor: &mut Editor, store: InstId, shuffle: InstId, starts: &[Vec<u32>], plan: Plan) {
    let is_neon = editor.unit.neon;
    editor.build(store, |builder| {
        builder.derive_from(&[store, shuffle]);
        let mut address = builder.function[store].op.operands()[1];
        let sources = builder.function[shuffle].op.operands();
        let sources =
            [0, 1].map(|at| converted(builder, CastOp::PtrToInt, sources[at], plan.moved_element));
        for (part, starts) in (0..).zip(starts) {
            address = address_of_part(builder, address, part, plan);
            let runs = starts.iter().map(|&start| {
                shuffled(builder, sources, (start..start + plan.lanes).map(Some).collect())
            });
            let runs: Vec<_> = runs.collect();
            let (name, start) = intrinsic(builder, "vst", is_neon, address, plan);
            // NEON's last argument is the alignment. MVE stores in stages, one call for each.
            let lasts = if is_neon { plan.align..plan.align + 1 } else { 0..plan.factor.into() };
            for last in lasts {
                let last = builder.number(TypeId::I32, last.into());
                builder.intrinsic(&name, TypeId::VOID, &[&start[..], &runs, &[last]].concat());
            }
        }
    });
    editor.dead.extend([store, shuffle]);
}

/// The name of the intrinsic, and its first argument.
fn intrinsic(
    builder: &mut Builder,
    stem: &str,
    is_neon: bool,
    address: Value,
    plan: Plan,
) -> (String, Vec<Value>) {
    let (unit, suffix, pointee) =
        if is_neon { ("neon", "", TypeId::I8) } else { ("mve", "q", plan.moved_element) };
    (
        format!("arm.{unit}.{stem}{}{suffix}", plan.factor),
        vec![builder.pointing_to(address, pointee)],
    )
}

fn address_of_part(builder: &mut Builder, previous: Value, part: u32, plan: Plan) -> Value {
    if plan.parts == 1 {
        return previous;
    }
    let base = builder.pointing_to(previous, plan.moved_element);
    if part == 0 {
        return base;
    }
    let indices = vec![builder.number(TypeId::I32, (plan.lanes * plan.factor).into())];
    let (op, ty) = (Op::Gep { source: plan.moved_element, base, indices }, builder.type_of(base));
    if builder.module.is_undefined(base) {
        base
    } else if base.as_const().is_some() {
        let expr = Expr { op, flags: Flags::empty(), in_range: None };
        builder.module.constant(ty, Constant::Expr(Box::new(expr))).into()
    } else {
        builder.add(op, ty)
    }
}

/// A vector with elements of another type, if they are not of that type already.
fn converted(builder: &mut Builder, op: CastOp, value: Value, element: TypeId) -> Value {
    let ty = builder.module.types.shaped_like(builder.type_of(value), element);
    if ty == builder.type_of(value) {
        value
    } else {
        builder.add_or_fold(Op::Cast { op, value }, ty)
    }
}

fn shuffled(builder: &mut Builder, [lhs, rhs]: [Value; 2], mask: Vec<Option<u32>>) -> Value {
    let element = builder.module.types.scalar(builder.type_of(lhs));
    let ty = builder.module.types.vector(mask.len() as u32, element);
    builder.add_or_fold(Op::Shuffle { lhs, rhs, mask }, ty)
}

/// Joins neighbours, again and again. A shorter last piece is first padded.
fn concatenate(builder: &mut Builder, mut pieces: Vec<Value>) -> Value {
    while pieces.len() > 1 {
        let join = |pair: &[Value]| {
            let &[first, mut second] = pair else { return pair[0] };
            let [long, short] = [first, second].map(|piece| {
                builder.module.types.as_vector(builder.type_of(piece)).map_or(0, |(len, _)| len)
            });
            if short < long {
                let sources = [second, builder.poison(builder.type_of(second))];
                second = shuffled(
                    builder,
                    sources,
                    (0..long).map(|lane| Some(lane).filter(|_| lane < short)).collect(),
                );
            }
            shuffled(builder, [first, second], (0..long + short).map(Some).collect())
        };
        pieces = pieces.chunks(2).map(join).collect();
    }
    pieces[0]
}
