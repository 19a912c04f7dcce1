//! Debug information: calls become records, and nodes get today's fields.

use rustc_hash::FxHashSet;

use crate::{
    Attachment, Constant, DebugKind, Field, Function, InstId, Metadata, Module, Node, Op, Value,
};

/// By kind of node: a field that is gone, and what it is called now if it was only renamed.
const FIELDS: [(&str, &str, Option<&str>); 7] = [
    ("DISubprogram", "variables", Some("retainedNodes")),
    ("DISubprogram", "function", None),
    ("DICompileUnit", "subprograms", None),
    ("DINamespace", "file", None),
    ("DINamespace", "line", None),
    ("DIModule", "isysroot", None),
    ("DIModule", "sysroot", None),
];

/// The record that stands for an intrinsic such as `dbg.value`.
pub fn kind_of(intrinsic: &str) -> Option<DebugKind> {
    DebugKind::parse(intrinsic.strip_prefix("dbg.")?)
}

/// Records and calls cannot be mixed, so all are converted or, if one is malformed, none.
pub fn calls_to_records(module: &mut Module) -> bool {
    let mut calls = vec![];
    for (index, function) in module.functions.iter().enumerate() {
        for id in function.insts() {
            let Op::Call(call) = &function[id].op else { continue };
            let Some(kind) = module.intrinsic(call).and_then(kind_of) else { continue };
            let Some(location) = location(function, id) else { return false };
            let has_offset = kind == DebugKind::Value && call.args.len() == 4;
            let is_void = has_offset && module.as_number(call.args[1].value) != Some(0);
            calls.push((index, id, kind, location, is_void));
        }
    }
    for (index, id, kind, location, is_void) in calls {
        let function = &mut module.functions[index];
        let mut args = function[id].op.metadata_operands();
        args.push(function.metadata.push(location));
        function[id].op = Op::Debug { kind, args };
        function[id].metadata.clear();
        // LLVM drops the old form's value if it has an offset.
        if is_void {
            function.remove(id);
        }
    }
    true
}

fn location(function: &Function, id: InstId) -> Option<Metadata> {
    Some(function[id].metadata.iter().find(|one| one.kind == "dbg")?.node.clone())
}

pub fn update_nodes(module: &mut Module) {
    wrap_global_variables(module);
    let operands = module.functions.iter_mut().flat_map(|function| function.metadata.values_mut());
    let inline = operands.filter_map(|metadata| match metadata {
        Metadata::Node(node) => Some(&mut **node),
        _ => None,
    });
    for node in module.metadata.values_mut().chain(inline) {
        if node.is("DIExpression") {
            update_expression(node);
        }
        update_flags(node);
        let kind = node.kind.clone();
        node.fields.retain_mut(|field| {
            let is_it = |(of, old, _): &&(&str, &str, _)| {
                kind.as_deref() == Some(of) && field.label.as_deref() == Some(old)
            };
            let Some((.., new)) = FIELDS.iter().find(is_it) else { return true };
            field.label = new.map(str::to_owned);
            new.is_some()
        });
    }
}

fn update_flags(node: &mut Node) {
    fn current(flag: &str) -> &str {
        match flag {
            "DIFlagBlockByrefStruct"
            | "DIFlagTrivial"
            | "DIFlagMainSubprogram"
            | "DIFlagArgumentNotModified" => "DIFlagZero",
            "DIFlagFixedEnum" => "DIFlagEnumClass",
            _ => flag,
        }
    }
    for Field { label, value } in &mut node.fields {
        if let (Some("flags"), Metadata::Literal(text)) = (label.as_deref(), &*value)
            && !text.starts_with('"')
        {
            *value =
                Metadata::Literal(text.split(" | ").map(current).collect::<Vec<_>>().join(" | "));
        }
    }
}

/// `DW_OP_plus` and `DW_OP_minus` once had an operand.
fn update_expression(node: &mut Node) {
    let literal = |value: &Metadata| match value {
        Metadata::Literal(text) => Some(text.clone()),
        _ => None,
    };
    let Some(old) = node.values().map(literal).collect::<Option<Vec<_>>>() else { return };
    let (mut words, mut new) = (old.iter().map(String::as_str).peekable(), vec![]);
    while let Some(word) = words.next() {
        let has_operand = matches!(word, "DW_OP_plus" | "DW_OP_minus");
        match (word, words.next_if(|next| has_operand && next.parse::<u64>().is_ok())) {
            ("DW_OP_plus", Some(number)) => new.extend(["DW_OP_plus_uconst", number]),
            (_, Some(number)) => new.extend(["DW_OP_constu", number, word]),
            ("DW_OP_bit_piece", _) => new.push("DW_OP_LLVM_fragment"),
            _ => new.push(word),
        }
    }
    node.fields =
        Node::unlabelled(None, new.into_iter().map(|word| Metadata::Literal(word.into()))).fields;
}

/// Until LLVM 4 a variable's node named its global. Now the global names the node.
fn wrap_global_variables(module: &mut Module) {
    let (mut variables, mut lists, mut owners) = (FxHashSet::default(), vec![], vec![]);
    for (&number, node) in &mut module.metadata {
        if let (true, Some(&Metadata::Ref(list))) =
            (node.is("DICompileUnit"), node.field("globals"))
        {
            lists.push(list);
        } else if node.is("DIGlobalVariable") {
            variables.insert(number);
            if let Some(&Metadata::Value(Value::Const(owner))) = node.field("variable") {
                owners.push((owner, number));
            }
            node.fields.retain(|field| field.label.as_deref() != Some("variable"));
        }
    }
    for (owner, number) in owners {
        if let Constant::Global(id) = module.constants[owner] {
            module.globals[id]
                .metadata
                .push(Attachment { kind: "dbg".into(), node: wrapped(number) });
        }
    }
    for list in lists {
        for field in module.metadata.get_mut(&list).into_iter().flat_map(|node| &mut node.fields) {
            match field.value {
                Metadata::Ref(number) if variables.contains(&number) => {
                    field.value = wrapped(number)
                }
                _ => {}
            }
        }
    }
}

fn wrapped(variable: u32) -> Metadata {
    let expression = Metadata::Node(Box::new(Node::unlabelled(Some("DIExpression"), [])));
    let fields = [("var", Metadata::Ref(variable)), ("expr", expression)]
        .map(|(label, value)| Field { label: Some(label.into()), value });
    let kind = Some("DIGlobalVariableExpression".into());
    Metadata::Node(Box::new(Node { distinct: false, kind, fields: fields.into() }))
}
