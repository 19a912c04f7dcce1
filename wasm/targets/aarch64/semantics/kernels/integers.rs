//! Integers: lane by lane, in pairs, across a vector, and in dot products.

use passlens_exec::Bits;
use passlens_exec::lanes::Kind::{self, Signed, Unsigned};
use passlens_exec::lanes::{Lane, Operation, Source};

use super::super::integers::quotient;
use super::Widths::{self, Long, Narrow, Reduced, Same, Summed, Wide};
use super::{Kernel, Task, Vector};

pub fn named(mnemonic: &str) -> Option<Kernel> {
    let plain = |stem, widths| lanewise(stem, [Signed; 3], widths);
    let unsigned = |stem, widths| lanewise(stem, [Unsigned; 3], widths);
    let to_unsigned = |stem, widths| lanewise(stem, [Signed, Signed, Unsigned], widths);
    match mnemonic {
        "add" | "sub" | "mul" | "mla" | "mls" | "abs" | "neg" | "cls" | "clz" | "shl" => {
            plain(mnemonic, Same)
        }
        "cnt" | "pmul" | "sli" | "sri" => unsigned(mnemonic, Same),
        "addhn" | "subhn" | "raddhn" | "rsubhn" | "shrn" | "rshrn" => {
            plain(mnemonic.trim_end_matches('n'), Narrow)
        }
        "xtn" => plain("mov", Narrow),
        // A product of 128 bits is typed as bytes.
        "pmull" => {
            let kernel = unsigned("pmul", Long)?;
            let run = move |task: &Task| {
                let [a] = task.take()?;
                kernel.run(&Task { lane: 2 * a.lane, count: a.count, ..*task })
            };
            Some(Kernel::new(run).on(Unsigned, Unsigned, Long))
        }
        "shll" => Some(
            Kernel::new(|task| {
                let [a] = task.take()?;
                task.lanes(|index| a.at(index) << a.lane)
            })
            .on(Unsigned, Unsigned, Long),
        ),
        "cmeq" | "cmge" | "cmgt" | "cmle" | "cmlt" => plain(&mnemonic.replace('m', ""), Same),
        "cmtst" => plain("tst", Same),
        "cmhi" => lanewise("cgt", [Unsigned, Unsigned, Signed], Same),
        "cmhs" => lanewise("cge", [Unsigned, Unsigned, Signed], Same),
        "suqadd" => lanewise("qadd", [Signed, Unsigned, Signed], Same),
        "usqadd" => lanewise("qadd", [Unsigned, Signed, Unsigned], Same),
        "sqshlu" => to_unsigned("qshl", Same),
        "sqxtun" => to_unsigned("qmov", Narrow),
        "sqshrun" => to_unsigned("qshr", Narrow),
        "sqrshrun" => to_unsigned("qrshr", Narrow),
        "addp" => pairwise("add", Signed),
        "addv" => across("add", Signed),
        "usdot" | "usmmla" => products(&mnemonic[2..], [Unsigned, Signed]),
        "sudot" => products("dot", [Signed, Unsigned]),
        _ => with_sign(
            mnemonic.strip_prefix(['s', 'u'])?,
            if mnemonic.starts_with('s') { Signed } else { Unsigned },
        ),
    }
}

fn with_sign(rest: &str, kind: Kind) -> Option<Kernel> {
    let (short, kinds) = (rest.get(..rest.len().checked_sub(1)?)?, [kind; 3]);
    match rest {
        "hadd" | "rhadd" | "hsub" | "abd" | "aba" | "min" | "max" | "qadd" | "qsub" | "qabs"
        | "qneg" | "shl" | "rshl" | "qshl" | "qrshl" | "shr" | "rshr" | "sra" | "rsra"
        | "qdmulh" | "qrdmulh" | "qrdmlah" | "qrdmlsh" | "recpe" | "rsqrte" => {
            lanewise(rest, kinds, Same)
        }
        "addl" | "subl" | "abdl" | "abal" | "mull" | "mlal" | "mlsl" | "shll" | "qdmull"
        | "qdmlal" | "qdmlsl" => lanewise(short, kinds, Long),
        "addw" | "subw" => lanewise(short, kinds, Wide),
        "qshrn" | "qrshrn" => lanewise(short, kinds, Narrow),
        "qxtn" => lanewise("qmov", kinds, Narrow),
        "minp" | "maxp" => pairwise(short, kind),
        "minv" | "maxv" => across(short, kind),
        "addlv" => Some(
            Kernel::new(move |task| {
                let [a] = task.take()?;
                let lanes = a.lanes().map(|lane| lane.extended(a.lane, kind == Signed));
                Some(lanes.fold(Bits::ZERO, |sum, lane| sum + lane).low(2 * a.lane))
            })
            .on(kind, kind, Reduced),
        ),
        "addlp" | "adalp" => Some(
            Kernel::new(move |task| {
                let (a, sums) = task.inputs.split_last()?;
                let lane = |index| a.at(index).extended(a.lane, kind == Signed);
                let old = |index| sums.first().map_or(Bits::ZERO, |sum| sum.at(index));
                task.lanes(|index| old(index) + lane(2 * index) + lane(2 * index + 1))
            })
            .on(kind, kind, Summed(2)),
        ),
        "dot" | "mmla" => products(rest, [kind; 2]),
        "div" => Some(Kernel::new(move |task| {
            Some(quotient(task.take()?.map(|it| it.bits), Lane { bits: task.lane.min(64), kind }))
        })),
        _ => None,
    }
}

/// Which bits of a result an undefined bit of an input can reach.
#[derive(Clone, Copy)]
enum Reach {
    All,
    /// Its own place and those above.
    Upwards,
    /// The place that the operation moves it to.
    Moved,
}

/// `kinds` are those of the first operand, the second, and the result.
fn lanewise(stem: &str, kinds: [Kind; 3], widths: Widths) -> Option<Kernel> {
    let operation = Lane::signed(64).operation(stem)?;
    let reach = match stem {
        "add" | "sub" | "mul" | "mla" | "mls" | "neg" => Reach::Upwards,
        "mov" | "shl" | "shr" | "sli" | "sri" => Reach::Moved,
        _ => Reach::All,
    };
    let is_short = stem.contains("ml")
        || stem.contains("dmul")
        || stem.ends_with('e') && stem.starts_with('r');
    let run = move |task: &Task| {
        let (sums, operands) = task.inputs.split_at_checked(usize::from(task.inputs.len() > 2))?;
        (operands.first()?.lane <= if is_short { 32 } else { 64 }).then_some(())?;
        let (to, zero) = (Lane { bits: task.lane, kind: kinds[2] }, Vector::number(0));
        let inputs =
            [operands.first(), operands.get(1), sums.first()].map(|it| *it.unwrap_or(&zero));
        (inputs[1].lane <= if is_short { 32 } else { 64 }).then_some(())?;
        task.lanes(|index| {
            apply(to, operation, reach, [0, 1, 2].map(|it| inputs[it].source(index, kinds[it])))
        })
    };
    Some(Kernel::new(run).on(kinds[0], kinds[2], widths))
}

/// Promoted lanes have undefined upper bits, which must not spoil the lower ones.
fn apply(to: Lane, operation: Operation, reach: Reach, sources: [Source; 3]) -> Bits {
    let result = to.apply(operation, &sources);
    let masks = sources.map(|(bits, lane)| (Bits::of(bits.undefined), lane));
    let undefined = match reach {
        _ if result.is_defined() => 0,
        Reach::Upwards => {
            let all = masks.iter().fold(0, |all, mask| all | mask.0.value);
            all | all.wrapping_neg()
        }
        Reach::Moved if sources[1].0.is_defined() => {
            to.apply(operation, &[masks[0], sources[1], masks[2]]).value
        }
        _ => result.undefined,
    };
    Bits { undefined, ..result }.low(to.bits)
}

fn of_two(stem: &str, kind: Kind) -> Option<impl Fn(u32, [Bits; 2]) -> Bits + use<>> {
    let operation = Lane::signed(64).operation(stem)?;
    Some(move |bits: u32, pair: [Bits; 2]| {
        let lane = Lane { bits: bits.min(64), kind };
        lane.apply(operation, &pair.map(|it| (it, lane)))
    })
}

fn pairwise(stem: &str, kind: Kind) -> Option<Kernel> {
    let of = of_two(stem, kind)?;
    Some(Kernel::new(move |task| task.in_pairs(|pair| of(task.lane, pair))).on(kind, kind, Same))
}

fn across(stem: &str, kind: Kind) -> Option<Kernel> {
    let of = of_two(stem, kind)?;
    let run = move |task: &Task| {
        let bits = task.inputs.first()?.lane;
        task.reduced(|pair| of(bits, pair))
    };
    Some(Kernel::new(run).on(kind, kind, Reduced))
}

/// `dot` adds four products of bytes to each word. `mmla` adds eight, of a row and a column.
fn products(stem: &str, kinds: [Kind; 2]) -> Option<Kernel> {
    let is_matrix = stem == "mmla";
    let run = move |task: &Task| {
        let [sum, a, b] = task.take()?;
        let byte = |of: Vector, index, kind| of.bits.lane(index, 8).extended(8, kind == Signed);
        task.lanes(|index| {
            let (row, column, count) =
                if is_matrix { (index / 2, index % 2, 8) } else { (index, index, 4) };
            let product =
                |at| byte(a, row * count + at, kinds[0]) * byte(b, column * count + at, kinds[1]);
            (0..count).map(product).fold(sum.at(index), |sum, product| sum + product)
        })
    };
    let result = if kinds == [Unsigned; 2] { Unsigned } else { Signed };
    Some(Kernel { lane: Some(8), group: 4, ..Kernel::new(run).on(kinds[1], result, Summed(4)) })
}
