//! What LLVM 22 knows about intrinsics: their names, signatures and attributes.

mod signature;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::modernize::current_intrinsic;
use crate::read::read_attributes;
use crate::{
    AttrsId, Call, Constant, FloatKind, Global, GlobalId, GlobalKind, Module, Name, Signature,
    Type, TypeId, Types, Value,
};

/// Written by `cargo xtask tables`.
const TABLE: &str = include_str!("../generated/intrinsics.txt");

/// An intrinsic of no target, of ARM or of Hexagon.
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic {
    /// Without `llvm.` and without types: `arm.neon.vld3`.
    pub name: &'static str,
    /// Where the types of its name are: `r` is the result, `r0` its first field, `1` a parameter.
    overloads: &'static str,
    /// See [`signature`].
    signature: &'static str,
    attributes: &'static str,
    /// Those of the result and of each parameter, with `;` between them.
    value_attributes: &'static str,
}

/// Where each row starts, and the line of its attributes. Every run that meets an intrinsic makes
/// this, so it reads no more than the names.
static BY_NAME: LazyLock<FxHashMap<&str, [u32; 2]>> = LazyLock::new(|| {
    let starts = || memchr::memchr_iter(b'\n', TABLE.as_bytes()).map(|end| end + 1);
    let mut all = FxHashMap::with_capacity_and_hasher(starts().count(), Default::default());
    let mut attributes = 0;
    for start in starts() {
        let rest = &TABLE[start..];
        if rest.starts_with('=') {
            attributes = start;
        } else if let Some(end) = memchr::memchr(b'|', rest.as_bytes()) {
            all.insert(&rest[..end], [start as u32, attributes as u32]);
        }
    }
    all
});

const LONGEST_NAME: usize = 100;

impl Intrinsic {
    /// Finds an intrinsic by a name without `llvm.`, which may end in types.
    pub fn find(name: &str) -> Option<Self> {
        let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
        let mut prefixes = start.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
        let longest = BY_NAME.get(name).or_else(|| prefixes.find_map(|prefix| BY_NAME.get(prefix)));
        let [row, attributes] = longest?.map(|start| TABLE[start as usize..].lines().next());
        let mut fields = row?.split('|');
        let found = Self {
            name: fields.next()?,
            overloads: fields.next()?,
            signature: fields.next()?,
            value_attributes: fields.next()?,
            attributes: attributes?.trim_start_matches(['=', ' ']),
        };
        (found.name == name || !found.overloads.is_empty()).then_some(found)
    }

    /// Like [`Self::find`], and also by a name that it had before.
    pub fn find_of_any_era(name: &str) -> Option<Self> {
        current_intrinsic(name, 0).map(|(intrinsic, _)| intrinsic)
    }

    /// Whether a name without `llvm.` belongs to a target that the table leaves out.
    pub fn is_of_another_target(name: &str) -> bool {
        let mut targets = TABLE.lines().next().unwrap_or("").split(' ');
        targets.any(|target| name.split('.').next() == Some(target))
    }

    /// Whether LLVM 22 is known to have no intrinsic of this name, given without `llvm.`.
    pub(crate) fn is_unknown(name: &str) -> bool {
        Self::find(name).is_none() && !Self::is_of_another_target(name)
    }

    pub(crate) fn returns_any_type(self) -> bool {
        self.overloads.split(',').any(|place| place == "r")
    }

    /// The name that it has with this function type: `llvm.arm.neon.vld3.v16i8.p0`.
    pub(crate) fn full_name(self, module: &Module, signature: TypeId) -> Option<String> {
        let (result, params, _) = module.types.as_function(signature)?;
        let mut name = format!("llvm.{}", self.name);
        for place in self.overloads.split(',').filter(|place| !place.is_empty()) {
            let ty = match place.strip_prefix('r') {
                Some("") => result,
                Some(field) => module.types.member(result, field.parse().ok()?)?,
                None => *params.get(place.parse::<usize>().ok()?)?,
            };
            name = format!("{name}.{}", mangled(module, ty)?);
        }
        Some(name)
    }

    /// The function attributes that LLVM gives it, whatever its declaration says.
    pub fn attributes(self, module: &mut Module) -> AttrsId {
        if let Some(&known) = module.attributes.of_intrinsics.get(self.attributes) {
            return known;
        }
        let set = module.attributes.intern(read_attributes(self.attributes, true));
        module.attributes.of_intrinsics.insert(self.attributes, set);
        set
    }

    /// Whether LLVM gives it a function attribute without details, such as `speculatable`.
    pub fn has_attribute(self, keyword: &str) -> bool {
        self.attributes.split(' ').any(|word| word == keyword)
    }

    /// Whether it can be declared with this function type.
    pub(crate) fn fits(self, types: &Types, ty: TypeId) -> bool {
        signature::fits(types, self.signature, ty)
    }

    /// The text of each parameter's attributes, without end.
    pub(crate) fn parameter_attributes(self) -> impl Iterator<Item = &'static str> {
        self.value_attributes.split(';').skip(1).chain(std::iter::repeat(""))
    }

    /// The attributes that LLVM gives the result and the parameters of a declaration that fits.
    pub(crate) fn value_attributes(self, module: &mut Module, ty: TypeId) -> Vec<AttrsId> {
        let texts = self.value_attributes.split(';').take(1).chain(self.parameter_attributes());
        let values: Vec<_> = module.types[ty].parts().collect();
        let set = |(value, text): (TypeId, &str)| {
            let bits = module.types.scalar_bits(value).unwrap_or(32);
            let text = text.replace("range(i32 ", &format!("range(i{bits} "));
            module.attributes.intern(read_attributes(&text, false))
        };
        values.into_iter().zip(texts).map(set).collect()
    }
}

/// A type as a name spells it. `None` for the few that need a module-wide count.
fn mangled(module: &Module, ty: TypeId) -> Option<String> {
    let types: &Types = &module.types;
    let parts = || types[ty].parts().map(|part| mangled(module, part)).collect::<Option<String>>();
    Some(match &types[ty] {
        Type::Void => "isVoid".into(),
        Type::Metadata => "Metadata".into(),
        Type::Int(bits) => format!("i{bits}"),
        Type::Byte(bits) => format!("b{bits}"),
        Type::Float(FloatKind::BFloat) => "bf16".into(),
        Type::Float(FloatKind::PpcFp128) => "ppcf128".into(),
        Type::Float(kind) => format!("f{}", kind.bits()),
        Type::Ptr { space } => match types.written_pointee(ty) {
            Some(pointee) if module.dialect.has_typed_pointers() => {
                format!("p{space}{}", mangled(module, pointee)?)
            }
            _ => format!("p{space}"),
        },
        Type::Vector { len, scalable: false, .. } => format!("v{len}{}", parts()?),
        Type::Vector { len, .. } => format!("nxv{len}{}", parts()?),
        Type::Array { len, .. } => format!("a{len}{}", parts()?),
        Type::Struct(_) => format!("sl_{}s", parts()?),
        Type::Named(id) => format!("s_{}s", types.structs[*id].name.text()?),
        _ => return None,
    })
}

/// A name without the types at its end, judged by their look.
pub(crate) fn without_types(name: &str) -> &str {
    let is_type = |part: &str| {
        let sized =
            ["nxv", "bf", "v", "p", "i", "f"].iter().find_map(|kind| part.strip_prefix(kind));
        sized.is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
    };
    let mut name = name;
    while let Some((start, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = start;
    }
    name
}

impl Module {
    /// What follows `llvm.` in a global's name.
    pub fn reserved_name(&self, id: GlobalId) -> Option<&str> {
        self.globals[id].name.text()?.strip_prefix("llvm.")
    }

    /// The intrinsic that a call is to, without `llvm.` and without types: `arm.neon.vld3`.
    /// It may be one that LLVM 22 does not have.
    pub fn intrinsic(&self, call: &Call) -> Option<&str> {
        let name = self.reserved_name(self.callee(call)?)?;
        Some(Intrinsic::find(name).map_or_else(|| without_types(name), |known| known.name))
    }

    /// A call of an intrinsic, named as by [`Self::intrinsic`]. It is declared if it was not.
    pub fn intrinsic_call(&mut self, name: &str, result: TypeId, args: &[(Value, TypeId)]) -> Call {
        let params = args.iter().map(|&(_, ty)| ty).collect();
        let signature = self.types.intern(Type::Function { result, params, variadic: false });
        let known = Intrinsic::find(name);
        let full_name = known.and_then(|known| known.full_name(self, signature));
        let name = Name::Text(full_name.unwrap_or_else(|| format!("llvm.{name}")));
        let id = self.by_name.get(&name).copied().unwrap_or_else(|| {
            let attributes = known.map_or(AttrsId::NONE, |known| known.attributes(self));
            let kind = GlobalKind::Function(Signature::plain(args.len()));
            self.add_global(Global { attributes, ..Global::new(name, signature, kind) })
        });
        let callee = self.constant(TypeId::PTR, Constant::Global(id));
        Call::new(callee.into(), signature, args.iter().map(|&(value, _)| value))
    }
}
