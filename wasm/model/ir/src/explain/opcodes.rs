//! Instructions, their flags and their predicates.

use super::look_up;
use crate::{FloatPredicate, IntPredicate};

const OPCODES: &str = "\
add: Adds integers, lane by lane for vectors. The sum wraps.
sub: Subtracts the second integer from the first. The difference wraps.
mul: Multiplies integers, and keeps the low half of the product.
udiv: Divides unsigned integers. Dividing by 0 is undefined behaviour.
sdiv: Divides signed integers, rounding towards 0. Dividing by 0, or overflow, is undefined behaviour.
urem: The remainder of an unsigned division.
srem: The remainder of a signed division. It has the sign of the first operand.
shl: Shifts left. Shifting by the width or more gives poison.
lshr: Shifts right, filling with zeros. Shifting by the width or more gives poison.
ashr: Shifts right, filling with the sign bit. Shifting by the width or more gives poison.
and: Bitwise and.
or: Bitwise or.
xor: Bitwise exclusive or. With -1 it inverts every bit.
fadd: Adds floats.
fsub: Subtracts the second float from the first.
fmul: Multiplies floats.
fdiv: Divides floats.
frem: The remainder of a float division, as C's `fmod` gives it.
fneg: Flips the sign bit of a float.
freeze: Turns undef or poison into some fixed value, and passes any other value on.
trunc: Keeps the low bits of an integer.
zext: Widens an integer with zeros.
sext: Widens an integer with copies of its sign bit.
fptrunc: Rounds a float to a narrower format.
fpext: Widens a float, exactly.
fptoui: Converts a float to an unsigned integer, rounding towards 0. Out of range gives poison.
fptosi: Converts a float to a signed integer, rounding towards 0. Out of range gives poison.
uitofp: Converts an unsigned integer to the nearest float.
sitofp: Converts a signed integer to the nearest float.
ptrtoint ptrtoaddr: The address in a pointer, as an integer.
inttoptr: Makes a pointer of an integer.
bitcast: Reads the same bits as another type, as if stored and loaded again.
addrspacecast: Converts a pointer to another address space.
icmp: Compares integers or pointers, and gives an `i1` for each lane.
fcmp: Compares floats, and gives an `i1` for each lane.
select: Gives the second operand where the condition is true, and else the third. It does not branch.
phi: Gives the value that is listed for the block that control came from.
extractelement: Reads one lane of a vector.
insertelement: Gives the vector with one lane replaced.
shufflevector: Picks lanes from two vectors. The mask counts through the first, then the second.
extractvalue: Reads one field of a struct or an array.
insertvalue: Gives the struct or array with one field replaced.
alloca: Reserves memory in the function's stack frame, and gives its address.
load: Reads a value from memory.
store: Writes its first operand to the address that is its second.
getelementptr: Computes an address. The first index steps over whole objects of the type, later ones go into it. It reads no memory.
fence: Orders the memory accesses around it.
cmpxchg: Atomically stores the new value if memory holds the expected one. It gives the old value, and whether it stored.
atomicrmw: Atomically changes memory, and gives the value that was there.
call: Calls a function.
va_arg: Takes the next argument of a variadic function.
ret: Returns from the function.
br: Goes to a block. With a condition: to the first if it is true, and else to the second.
switch: Goes to the block of the case that equals the value, or else to the default.
indirectbr: Goes to the block whose address is given, which is one of those listed.
invoke: Calls a function, then goes to the first block, or to the `unwind` block if it throws.
callbr: Runs inline assembly that may jump to one of the listed blocks.
unreachable: Promises that control never gets here.
landingpad: Where an `invoke` lands when it throws. It gives the exception and its selector.
resume: Goes on unwinding with an exception.
catchswitch: Offers an exception to each of the listed handlers.
catchpad: Starts a handler of exceptions.
cleanuppad: Starts code that runs during unwinding.
catchret: Ends a handler, and goes on normally.
cleanupret: Ends a clean-up, and goes on unwinding.
#dbg_value: Tells the debugger that a variable has this value from here on. It generates no code.
#dbg_declare #dbg_declare_value: Tells the debugger where a variable lives. It generates no code.
#dbg_assign: Links an assignment in the source to a store. It generates no code.
#dbg_label: Marks a label of the source. It generates no code.";

const FLAGS: &str = "\
nuw: the result is poison if it does not fit as an unsigned number
nsw: the result is poison if it does not fit as a signed number
exact: the result is poison if any set bit is lost
disjoint: no bit is set in both operands, so this is also an `add`
nneg: the operand is not negative
samesign: both operands have the same sign
inbounds: the address stays within the object that the base points into
nusw: adding the signed offset does not wrap
fast: every floating-point shortcut is allowed
reassoc: the operation may be regrouped
nnan: NaNs may be taken for poison
ninf: infinities may be taken for poison
nsz: the sign of a zero does not matter
arcp: a division may become a multiplication by the reciprocal
contract: it may be fused, as into a multiply-add
afn: the function may be approximated
volatile: the access must happen just as written
atomic: no other thread sees it half done
tail: the callee uses nothing in this function's frame
musttail: this has to be compiled as a jump";

const RELATIONS: &str = "\
eq: equal
ne: not equal
gt: greater
ge: greater or equal
lt: less
le: less or equal";

pub fn describe(opcode: &str) -> Option<&'static str> {
    look_up(OPCODES, opcode)
}

pub fn describe_modifier(opcode: &str, word: &str) -> Option<String> {
    let relation = || look_up(RELATIONS, word.get(word.len().checked_sub(2)?..)?);
    let meaning = match (opcode, IntPredicate::parse(word), FloatPredicate::parse(word)) {
        ("icmp", Some(IntPredicate::Eq | IntPredicate::Ne), _) => relation()?.to_owned(),
        ("icmp", Some(predicate), _) => {
            format!(
                "{}, as {} numbers",
                relation()?,
                if predicate.is_signed() { "signed" } else { "unsigned" }
            )
        }
        ("fcmp", _, Some(FloatPredicate::Ord)) => "neither operand is a NaN".into(),
        ("fcmp", _, Some(FloatPredicate::Uno)) => "an operand is a NaN".into(),
        ("fcmp", _, Some(predicate)) => {
            format!("{}; {} if an operand is a NaN", relation()?, predicate.accepts(None))
        }
        _ => look_up(FLAGS, word)?.to_owned(),
    };
    Some(format!("`{word}`: {meaning}."))
}
