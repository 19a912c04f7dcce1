//! The lists of global constructors and destructors, whose entries once had two fields.

use crate::{Constant, GlobalId, GlobalKind, Module, Type, TypeId};

pub fn add_third_field(module: &mut Module) {
    for name in ["llvm.global_ctors", "llvm.global_dtors"] {
        module.global(name).and_then(|id| extend(module, id));
    }
}

fn extend(module: &mut Module, id: GlobalId) -> Option<()> {
    let GlobalKind::Variable(mut variable) = module.globals[id].kind.clone() else { return None };
    let Type::Array { len, element } = module.types[module.globals[id].ty] else { return None };
    let [priority, function] = module.types.as_struct(element)?.fields[..] else { return None };
    let element = module.types.tuple(vec![priority, function, TypeId::PTR]);
    let no_data = module.constant(TypeId::PTR, Constant::Zero);
    let list = match module.constants[variable.initializer?].clone() {
        Constant::Aggregate(entries) => {
            let extended = entries.into_iter().map(|entry| {
                let fields = vec![module.member(entry, 0)?, module.member(entry, 1)?, no_data];
                Some(module.constant(element, Constant::Aggregate(fields)))
            });
            Constant::Aggregate(extended.collect::<Option<_>>()?)
        }
        uniform @ (Constant::Zero | Constant::Undef | Constant::Poison) => uniform,
        _ => return None,
    };
    let ty = module.types.intern(Type::Array { len, element });
    variable.initializer = Some(module.constant(ty, list));
    (module.globals[id].ty, module.globals[id].kind) = (ty, GlobalKind::Variable(variable));
    Some(())
}
