//! Metadata. Specialised nodes keep their fields by label, so the fields of every era fit.

use cranelift_entity::entity_impl;

use super::Value;

/// A piece of metadata that an instruction has as an operand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MetadataId(u32);
entity_impl!(MetadataId, "metadata");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    /// `!7`, in [`Module::metadata`](super::Module::metadata).
    Ref(u32),
    /// `!"text"`.
    Text(String),
    Value(Value),
    Node(Box<Node>),
    /// A field that is no metadata, as written: `12`, `"a.c"`, `DIFlagPublic | DIFlagVector`.
    Literal(String),
    /// The `{…}` of a `GenericDINode`.
    List(Vec<Metadata>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub distinct: bool,
    /// Such as `DILocation`. `None` for a tuple.
    pub kind: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub label: Option<String>,
    pub value: Metadata,
}

/// `!dbg !7`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: String,
    pub node: Metadata,
}

impl Node {
    pub fn unlabelled(kind: Option<&str>, values: impl IntoIterator<Item = Metadata>) -> Self {
        let fields = values.into_iter().map(|value| Field { label: None, value }).collect();
        Self { distinct: false, kind: kind.map(str::to_owned), fields }
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind.as_deref() == Some(kind)
    }

    pub fn field(&self, label: &str) -> Option<&Metadata> {
        let field = self.fields.iter().find(|field| field.label.as_deref() == Some(label))?;
        Some(&field.value)
    }

    /// Whether it names a value of a function, at any depth of the nodes written inside it.
    pub(crate) fn has_local_value(&self) -> bool {
        self.values().any(|metadata| match metadata {
            Metadata::Value(value) => value.as_const().is_none(),
            Metadata::Node(node) => node.has_local_value(),
            _ => false,
        })
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Metadata> {
        self.fields.iter().map(|field| &field.value)
    }
}

impl Metadata {
    /// The values that are written inside this metadata.
    pub fn values_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Value(value) => vec![value],
            Self::Node(node) => node.fields.iter_mut().flat_map(|f| f.value.values_mut()).collect(),
            _ => vec![],
        }
    }
}
