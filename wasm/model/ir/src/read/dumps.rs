//! Reads one function's text, with what it needs of its module.
//!
//! Only the layout and the named types are read again. Globals stay undefined, as their names are
//! enough to find them in the module; the numbers of attribute groups and of metadata are not to
//! be trusted, since a dump counts them anew.

use passlens_syntax::lexer;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Module, type_text};

pub struct DumpReader {
    /// The module's triple and layout.
    target: String,
    /// The text of each named type's definition.
    types: FxHashMap<String, String>,
}

impl DumpReader {
    pub fn new(module: &Module) -> Self {
        let types = module.types.structs.values().map(|named| {
            let body = named.body.as_ref().map_or("opaque".into(), |body| {
                let fields: Vec<_> = body.fields.iter().map(|&ty| type_text(module, ty)).collect();
                let (open, close) = if body.packed { ("<{", "}>") } else { ("{", "}") };
                format!("{open} {} {close}", fields.join(", "))
            });
            (named.name.to_string(), body)
        });
        let stated = [("triple", module.triple()), ("datalayout", module.written_layout())];
        let stated = stated.into_iter().filter_map(|(key, value)| {
            value.filter(|it| !it.is_empty()).map(|value| format!("target {key} = \"{value}\"\n"))
        });
        Self { target: stated.collect(), types: types.collect() }
    }

    /// A module that has at least one function. An error names what could not be read.
    pub fn read(&self, snapshot: &str) -> Result<Module, String> {
        // All that is added comes last, so that lines keep their numbers.
        let mut text = format!("{snapshot}\n{}", self.target);
        let (mut wanted, mut seen): (Vec<_>, _) =
            (local_names(snapshot).collect(), FxHashSet::default());
        while let Some(name) = wanted.pop() {
            if let Some(body) = self.types.get(name).filter(|_| seen.insert(name)) {
                text += &format!("%{name} = type {body}\n");
                wanted.extend(local_names(body));
            }
        }
        let (module, faults) = super::read(&text);
        match faults.first() {
            _ if !module.functions.is_empty() => Ok(module),
            Some(fault) => Err(format!("a line that cannot be read ({})", fault.message)),
            None => Err("a function without a body".into()),
        }
    }
}

/// What follows each `%`: the names of values, blocks and types.
pub fn local_names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('%').map(|(at, _)| {
        let text = &text[at + 1..];
        let end = match text.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map(|end| end + 2),
            None => Some(lexer::name_end(text, 0)),
        };
        &text[..end.unwrap_or(text.len())]
    })
}
