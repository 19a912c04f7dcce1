//! What the input spells and LLVM 22 does not have. It is kept and printed back, and whatever
//! would have to understand it asks here.

use passlens_base::source::Location;

use super::{
    AtomicOp, Attribute, AttrsId, Call, Constant, Flags, Function, GlobalId, Inst, Module, Op,
    Property, Type, TypeId, Value, convention_name,
};

/// The first place of one such spelling.
#[derive(Clone, Debug)]
pub struct Unknown {
    /// Such as "the attribute `dead_on_return(8)`".
    pub name: String,
    pub location: Location,
}

/// Each query names the first thing whose meaning is not known: "the flag `elementwise`".
impl Module {
    pub fn unknown_attribute(&self, set: AttrsId) -> Option<String> {
        self.attributes[set].0.iter().find_map(|attribute| match attribute {
            Attribute::Unknown(text) => Some(format!("the attribute `{text}`")),
            _ => None,
        })
    }

    /// In the attributes of a function, of its result and of its parameters, or in its convention.
    pub fn unknown_in_header(&self, id: GlobalId) -> Option<String> {
        let signature = self.globals[id].signature().filter(|_| !self.unknown.is_empty())?;
        let own = [self.globals[id].attributes, signature.result_attributes];
        let mut sets = own.iter().chain(&signature.param_attributes);
        sets.find_map(|&set| self.unknown_attribute(set))
            .or_else(|| unknown_convention(signature.convention.as_deref()))
    }

    /// In the attributes and the convention of a call, and of its callee.
    pub fn unknown_in_call(&self, call: &Call) -> Option<String> {
        if self.unknown.is_empty() {
            return None;
        }
        let of_arguments = call.args.iter().map(|argument| argument.attributes);
        let mut sets = [call.attributes, call.result_attributes].into_iter().chain(of_arguments);
        sets.find_map(|set| self.unknown_attribute(set))
            .or_else(|| unknown_convention(call.convention.as_deref()))
            .or_else(|| self.unknown_in_header(self.callee(call)?))
    }

    /// In an instruction's operation, flags, types and constants.
    pub fn unknown_in_operation(&self, function: &Function, inst: &Inst) -> Option<String> {
        if self.unknown.is_empty() {
            return None;
        }
        if let Op::AtomicRmw { op: op @ (AtomicOp::FMaximumNum | AtomicOp::FMinimumNum), .. } =
            inst.op
        {
            return Some(format!("the operation `{op}`"));
        }
        let in_operands =
            || inst.op.operands().iter().find_map(|&value| self.unknown_in_value(function, value));
        self.unknown_flag(inst.flags).or_else(|| self.byte_type(inst.ty)).or_else(in_operands)
    }

    pub fn unknown_in_inst(&self, function: &Function, inst: &Inst) -> Option<String> {
        self.unknown_in_operation(function, inst)
            .or_else(|| self.unknown_in_call(inst.op.as_call()?))
    }

    /// Anywhere in a function.
    pub fn unknown_in(&self, function: &Function) -> Option<String> {
        let property = self.globals[function.global].properties.iter().find_map(|it| match it {
            Property::Unknown(text) => Some(format!("the property `{text}`")),
            _ => None,
        });
        property.or_else(|| self.unknown_in_header(function.global)).or_else(|| {
            function.insts().find_map(|id| self.unknown_in_inst(function, &function[id]))
        })
    }

    fn unknown_in_value(&self, function: &Function, value: Value) -> Option<String> {
        let in_constant = || {
            let constant = self.as_constant(value)?;
            let flags =
                if let Constant::Expr(expr) = constant { expr.flags } else { Flags::empty() };
            let mut parts = constant.parts().into_iter();
            self.unknown_flag(flags)
                .or_else(|| parts.find_map(|part| self.unknown_in_value(function, part.into())))
        };
        self.byte_type(self.type_of(function, value)).or_else(in_constant)
    }

    fn byte_type(&self, ty: TypeId) -> Option<String> {
        let Type::Byte(bits) = self.types[self.types.scalar(ty)] else { return None };
        Some(format!("the type `b{bits}`"))
    }

    fn unknown_flag(&self, flags: Flags) -> Option<String> {
        self.unknown_flags_in(flags).next().map(|word| format!("the flag `{word}`"))
    }

    pub(crate) fn unknown_flags_in(&self, flags: Flags) -> impl Iterator<Item = &str> {
        let is_set = move |index| Flags::unknown(index).is_some_and(|flag| flags.contains(flag));
        let words = self.unknown_flags.iter().enumerate();
        words.filter(move |&(index, _)| is_set(index)).map(|(_, word)| word.as_str())
    }
}

fn unknown_convention(name: Option<&str>) -> Option<String> {
    let name = name.filter(|name| convention_name(name).is_none())?;
    Some(format!("the calling convention `{name}`"))
}
