//! What `arm-low-overhead-loops` did in LLVM 12, and does no more.

const LAST_OLD_RELEASE: u8 = 12;

/// The change in LLVM that explains why `expected`, a line of MIR, is not in the result for `input`.
pub fn changed_since(release: u8, expected: &str, input: &str) -> Option<&'static str> {
    let input_has = |opcode: &str, register: &str| {
        let mut code = input.lines().filter(|line| !line.trim_start().starts_with([';', '#']));
        code.any(|line| operands(line, opcode).first() == Some(&register))
    };
    if release > LAST_OLD_RELEASE {
        return None;
    }
    if operands(expected, "t2DLS").first() == Some(&"$lr") && input_has("t2DoLoopStart", "$lr") {
        return Some("Since LLVM 13, a `t2DLS` that would only copy `$lr` to itself is left out.");
    }
    match operands(expected, "t2CMPri")[..] {
        [count, "0", ..] if input_has("t2WhileLoopStart", count) => {
            Some("Since LLVM 13, a reverted `t2WhileLoopStart` is a subtraction, not a compare.")
        }
        _ => None,
    }
}

/// Without their flags. Empty if the line is not an instruction with this opcode.
fn operands<'a>(line: &'a str, opcode: &str) -> Vec<&'a str> {
    let rest = line.split_once(opcode).and_then(|(_, rest)| rest.strip_prefix(' '));
    let operands = rest.into_iter().flat_map(|rest| rest.split(','));
    operands.filter_map(|operand| operand.split("/*").next()?.split_whitespace().last()).collect()
}
