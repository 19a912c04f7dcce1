//! What intrinsics do.

use super::look_up;
use crate::Intrinsic;
use crate::modernize::is_retired;

const GENERIC: &str = "\
abs: The absolute value of an integer.
smin smax: The smaller or the larger of two signed integers, as its name says.
umin umax: The smaller or the larger of two unsigned integers, as its name says.
sadd.sat uadd.sat: Adds, and stops at the end of the range instead of wrapping.
ssub.sat usub.sat: Subtracts, and stops at the end of the range instead of wrapping.
sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow: Gives the wrapped result, and whether it overflowed.
ctlz: Counts the zeros above the highest set bit. With `true`, 0 gives poison.
cttz: Counts the zeros below the lowest set bit. With `true`, 0 gives poison.
ctpop: Counts the set bits.
bswap: Reverses the bytes.
bitreverse: Reverses the bits.
fshl fshr: Shifts two joined values. With the same value twice, it rotates.
fabs: Clears the sign of a float.
copysign: The first float with the sign of the second.
sqrt: The square root.
fma: `a * b + c`, rounded once.
fmuladd: `a * b + c`, fused only if that is faster.
minnum maxnum: The smaller or the larger float. A NaN loses to a number.
minimum maximum: The smaller or the larger float. A NaN wins.
floor: Rounds down.
ceil: Rounds up.
trunc: Rounds towards 0.
round: Rounds to the nearest whole number, ties away from 0.
roundeven rint nearbyint: Rounds to the nearest whole number, ties to even.
memcpy: Copies bytes between blocks that do not overlap.
memmove: Copies bytes between blocks that may overlap.
memset: Fills memory with one byte.
masked.load: Loads the lanes whose mask bit is set. The others come from the last operand.
masked.store: Stores the lanes whose mask bit is set.
masked.gather: Loads each active lane from its own address.
masked.scatter: Stores each active lane to its own address.
get.active.lane.mask: A mask whose lane `i` is set while `base + i < n`.
set.loop.iterations start.loop.iterations: Gives a hardware loop its count.
test.set.loop.iterations test.start.loop.iterations: Gives a hardware loop its count, and tells whether that is more than 0.
loop.decrement loop.decrement.reg: Counts a hardware loop down.
lifetime.start: The contents of this stack memory matter from here on.
lifetime.end: The contents of this stack memory no longer matter.
assume: Promises that the condition is true.
expect: Gives its first operand, which is likely to equal the second.
prefetch: Hints that memory will soon be needed.
trap: Stops the program.
dbg.value dbg.declare: Tells the debugger about a variable. It generates no code.";

/// A name may add `s` or `u` to a key, for signed or unsigned lanes.
const NEON: &str = "\
vld1: Loads one vector. The last operand is the alignment.
vld2 vld3 vld4: Loads records of that many fields, and gives one vector for each field.
vld1x2 vld1x3 vld1x4: Loads that many vectors, one after the other.
vld2lane vld3lane vld4lane: Loads one record into one lane of each vector.
vld2dup vld3dup vld4dup: Loads one record, and repeats each field in all lanes of a vector.
vst1: Stores one vector. The last operand is the alignment.
vst2 vst3 vst4: Stores that many vectors interleaved, as records with a field from each.
vst1x2 vst1x3 vst1x4: Stores that many vectors, one after the other.
vst2lane vst3lane vst4lane: Stores one lane of each vector, as one record.
vtbl1 vtbl2 vtbl3 vtbl4: Looks bytes up in a table of that many vectors. An index beyond it gives 0.
vtbx1 vtbx2 vtbx3 vtbx4: Looks bytes up in a table. An index beyond it keeps the first operand's byte.
vabs: The absolute value of each lane.
vqabs: The absolute value, saturating.
vqneg: Negates, saturating.
vabd: The absolute difference of each pair of lanes.
vmax vmaxnm: The larger of each pair of lanes.
vmin vminnm: The smaller of each pair of lanes.
vpmax: The larger of each two neighbouring lanes.
vpmin: The smaller of each two neighbouring lanes.
vpadd: Adds each two neighbouring lanes.
vpaddl: Adds each two neighbouring lanes into a lane twice as wide.
vpadal: Adds each two neighbouring lanes to an accumulator twice as wide.
vhadd: Adds and halves, without overflow.
vrhadd: Adds and halves, rounding up.
vhsub: Subtracts and halves, without overflow.
vqadd: Adds, saturating.
vqsub: Subtracts, saturating.
vaddhn vsubhn: Adds or subtracts, and keeps the high half of each lane.
vraddhn vrsubhn: Adds or subtracts, and keeps the rounded high half of each lane.
vmull: Multiplies into lanes twice as wide.
vmulp vmullp: Multiplies polynomials, with no carries.
vqdmull: Multiplies into lanes twice as wide and doubles, saturating.
vqdmulh: The high half of the doubled product, saturating.
vqrdmulh: The rounded high half of the doubled product, saturating.
vshift: Shifts left by each lane of the second operand, or right where that is negative.
vrshift: Shifts left, or right with rounding where the amount is negative.
vqshift vqrshift: Shifts left, saturating, or right where the amount is negative.
vshiftn: Shifts right by the negated second operand, and keeps the low half of each lane.
vrshiftn: Shifts right by the negated second operand with rounding, and narrows.
vqshiftn: Shifts right by the negated second operand, and narrows, saturating.
vqrshiftn: Shifts right by the negated second operand with rounding, and narrows, saturating.
vshiftins: Shifts the second operand and inserts it into the first, whose other bits stay.
vqmovn: Narrows each lane, saturating.
vbsl: Takes each bit from the second operand where the first has a 1, and else from the third.
vcls: Counts the bits after the sign bit that equal it.
vacge vacgt: Compares absolute values.
vrecpe: Estimates the reciprocal.
vrecps: `2 - a * b`: one step that refines a reciprocal.
vrsqrte: Estimates the reciprocal square root.
vrsqrts: `(3 - a * b) / 2`: one step that refines a reciprocal square root.
sdot udot: Adds the dot product of each four bytes to a 32-bit lane.";

const MVE: &str = "\
vctp8 vctp16 vctp32 vctp64: A mask of the first `n` lanes, for the tail of a loop.
vld2q vld4q: Loads records of that many fields, and gives one vector for each field.
vst2q vst4q: One stage, named by the last operand, of storing that many vectors interleaved.
pred.i2v: Reads 16 predicate bits as a vector of `i1`.
pred.v2i: Reads a vector of `i1` as 16 predicate bits.
addv addlv: Adds all lanes together.
vmldava vmlldava: Multiplies lanes, and adds all the products to an accumulator.
vidup vddup: A vector that counts up or down from a scalar, and the next scalar.
add: Adds lanes.
sub: Subtracts lanes.
mul: Multiplies lanes.
fma: `a * b + c`, rounded once.";

pub fn describe(name: &str) -> Vec<String> {
    let mut details = if let Some(name) = name.strip_prefix("arm.neon.") {
        neon(name)
    } else if let Some(name) = name.strip_prefix("arm.mve.") {
        mve(name)
    } else if let Some(operation) = name.strip_prefix("vector.reduce.") {
        vec![format!("Combines all lanes of a vector with `{operation}`.")]
    } else {
        look_up(GENERIC, name).map(str::to_owned).into_iter().collect()
    };
    details.extend(status(name));
    if details.is_empty() {
        details.push("An intrinsic: a function that the compiler itself implements.".into());
    }
    details
}

fn neon(name: &str) -> Vec<String> {
    let signs = [
        ("", None),
        ("su", Some("The lanes are signed, and the result is unsigned.")),
        ("s", Some("Integer lanes are signed.")),
        ("u", Some("The lanes are unsigned.")),
    ];
    let found = signs
        .into_iter()
        .find_map(|(suffix, sign)| Some([Some(look_up(NEON, name.strip_suffix(suffix)?)?), sign]));
    found.into_iter().flatten().flatten().map(str::to_owned).collect()
}

fn mve(name: &str) -> Vec<String> {
    let plain = name.strip_suffix(".predicated");
    let masked = plain.map(|_| "Only the lanes whose predicate bit is set take part.");
    look_up(MVE, plain.unwrap_or(name)).into_iter().chain(masked).map(str::to_owned).collect()
}

fn status(name: &str) -> Option<String> {
    match Intrinsic::find_of_any_era(name) {
        Some(today) => (today.name != name).then(|| format!("LLVM 22 calls it `llvm.{}`.", today.name)),
        None if Intrinsic::is_of_another_target(name) => None,
        None if is_retired(name) => Some(
            "It is retired: LLVM 22 compiles it to a call of an undefined function. Upgrade spells it out.".into(),
        ),
        None => Some("LLVM 22 has no such intrinsic.".into()),
    }
}
