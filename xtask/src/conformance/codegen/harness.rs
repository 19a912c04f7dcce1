//! The IR around the functions under test: callers for `main.c`, and variants without `undef`.

use std::fmt::Write;

use passlens_ir::{Flags, Function, Module, Op, TypeId, Value, type_text};

/// As in `main.c`.
const ARGUMENT_BYTES: usize = 256;
const MOST_ARGUMENTS: usize = 16;

/// To branch on `undef`, or to use it as an address, gives a function no defined result at all.
pub fn is_callable(module: &Module, function: &Function) -> bool {
    let is_undefined = function.insts().any(|id| {
        let op = &function[id].op;
        let steers = |value| op.is_terminator() || module.type_of(function, value) == TypeId::PTR;
        op.operands().into_iter().any(|value| module.is_undefined(value) && steers(value))
    });
    !is_undefined
        && !module.globals[function.global].is_local()
        && function.params.len() <= MOST_ARGUMENTS
}

/// A module that defines `@cases`: for each function a caller, and what inputs suit it.
pub fn callers(source: &str, module: &Module, functions: &[&Function]) -> String {
    let types = source.lines().filter(|line| line.starts_with('%') && line.contains(" = type "));
    let mut text: String = types.flat_map(|line| [line, "\n"]).collect();
    let mut cases = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        text += &caller(module, function, index);
        let kinds = input_kinds(module, function);
        let _ =
            writeln!(text, "@kinds.{index} = constant [{} x i8] c\"{kinds}\\00\"", kinds.len() + 1);
        cases.push(format!("ptr @call.{index}, ptr @kinds.{index}, "));
    }
    text + &format!(
        "@cases = constant [{} x ptr] [{}ptr null]\n",
        2 * cases.len() + 1,
        cases.concat()
    )
}

fn caller(module: &Module, function: &Function, index: usize) -> String {
    let signature = module.globals[function.global].signature();
    let convention = signature.and_then(|it| it.convention.as_deref()).unwrap_or("");
    let (mut body, mut types, mut arguments) = (String::new(), Vec::new(), Vec::new());
    for (position, param) in function.params.iter().enumerate() {
        let ty = type_text(module, param.ty);
        let attributes = signature.map(|it| &module.attributes[it.param_attributes[position]]);
        let extension = ["signext", "zeroext"]
            .into_iter()
            .find(|name| attributes.is_some_and(|all| all.has(name)));
        let _ = writeln!(
            body,
            "%p{position} = getelementptr i8, ptr %in, i32 {}",
            position * ARGUMENT_BYTES
        );
        let _ = writeln!(body, "%a{position} = load {ty}, ptr %p{position}");
        arguments.push(format!("{ty} {} %a{position}", extension.unwrap_or("")));
        types.push(ty);
    }
    let result = type_text(module, module.result_type(function));
    let callee = format!("{convention} {result} @\"{}\"", function.name);
    let call = format!("call {callee}({})", arguments.join(", "));
    body +=
        &if result == "void" { call } else { format!("%r = {call}\nstore {result} %r, ptr %out") };
    format!(
        "declare {callee}({})\ndefine void @call.{index}(ptr %in, ptr %out) {{\n{body}\nret void\n}}\n",
        types.join(", ")
    )
}

/// A letter for the function (`f`: finite floats only), another (`p`: it loads pointers), and one
/// for each argument: `p`ointer, small `n`umber, `i`nteger, or `x` for any bytes.
fn input_kinds(module: &Module, function: &Function) -> String {
    let insts = || function.insts().map(|id| &function[id]);
    let is_fast = insts().any(|inst| inst.flags.contains(Flags::NNAN));
    let loads_pointers =
        insts().any(|inst| matches!(inst.op, Op::Load { .. }) && inst.ty == TypeId::PTR);
    let has_loop =
        function.blocks.keys().any(|from| function.successors(from).iter().any(|&to| to <= from));
    let kind = |ty: TypeId| match ty {
        _ if module.types.address_space(ty).is_some() => 'p',
        _ if ty != TypeId::I32 => 'x',
        _ if has_loop => 'n',
        _ => 'i',
    };
    let letters = [if is_fast { 'f' } else { '-' }, if loads_pointers { 'p' } else { '-' }];
    letters.into_iter().chain(function.params.iter().map(|param| kind(param.ty))).collect()
}

/// The module with one of two choices made for each undefined value. A byte of the result that
/// depends on the choice is not defined.
pub fn with_choice(module: &Module, second: bool) -> String {
    let mut module = module.clone();
    for index in 0..module.functions.len() {
        module.edit(index, |module, function| {
            for id in function.insts().collect::<Vec<_>>() {
                if let Op::Shuffle { mask, .. } = &mut function[id].op {
                    mask.iter_mut().for_each(|lane| _ = lane.get_or_insert(second.into()));
                }
                for operand in function[id].op.operands_mut() {
                    let Value::Const(constant) = *operand else { continue };
                    let ty = module.constants.type_of(constant);
                    if module.is_undefined(*operand)
                        && let Some(bits) = module.types.scalar_bits(ty)
                    {
                        *operand = module
                            .number(ty, if second { u128::MAX >> (128 - bits.min(128)) } else { 0 })
                            .into();
                    }
                }
            }
        });
    }
    passlens_ir::print(&module)
}
