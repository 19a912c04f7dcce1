//! Writes the protocol as TypeScript, by way of its JSON Schema.

use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::Value;

pub struct Declarations {
    written: SchemaGenerator,
    read: SchemaGenerator,
    header: String,
    methods: String,
}

impl Declarations {
    pub fn new(file: &str, package: &str) -> Self {
        let written = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let read = SchemaSettings::draft2020_12().for_deserialize().into_generator();
        let header = format!(
            "// Generated from {file}. To bring it up to date:\n\
             // UPDATE_EXPECT=1 cargo test -p {package}\n"
        );
        Self { written, read, header, methods: String::new() }
    }

    pub fn type_of<T: JsonSchema>(&mut self) -> String {
        type_of(self.written.subschema_for::<T>().as_value())
    }

    /// For what the page sends, where a field with a default may be left out.
    pub fn type_of_request<T: JsonSchema>(&mut self) -> String {
        type_of(self.read.subschema_for::<T>().as_value())
    }

    pub fn method(&mut self, name: &str, params: &[(&str, String)], result: &str) {
        let mark = |kind: &str| if kind.ends_with("| null") { "?" } else { "" };
        let params = params.iter().map(|(name, kind)| format!("{name}{}: {kind}", mark(kind)));
        let params = object(params);
        writeln!(self.methods, "  {name}: {{ params: {params}; result: {result} }};").unwrap();
    }

    pub fn text(&self) -> String {
        let mut text =
            format!("{}\nexport interface Methods {{\n{}}}\n", self.header, self.methods);
        // A type that goes both ways is declared as it is written, which is the stricter form.
        let mut definitions: BTreeMap<_, _> = self.read.definitions().iter().collect();
        definitions.extend(self.written.definitions());
        for (name, schema) in definitions {
            writeln!(text, "\nexport type {name} = {};", type_of(schema)).unwrap();
        }
        text
    }
}

fn type_of(schema: &Value) -> String {
    let union = |members: &Value, spell: &dyn Fn(&Value) -> String| {
        members.as_array().map(|all| all.iter().map(spell).collect::<Vec<_>>().join(" | "))
    };
    let named = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next());
    let own = (schema.get("const").map(Value::to_string))
        .or_else(|| union(&schema["enum"], &Value::to_string))
        .or_else(|| union(&schema["oneOf"], &type_of))
        .or_else(|| union(&schema["anyOf"], &type_of))
        .or_else(|| union(&schema["type"], &|kind| of_kind(kind, schema)))
        .or_else(|| schema.get("type").map(|kind| of_kind(kind, schema)));
    match (named, own) {
        (Some(name), Some(own)) => format!("({name} & {own})"),
        (Some(name), None) => name.to_owned(),
        (None, own) => own.unwrap_or_else(|| panic!("no TypeScript for {schema}")),
    }
}

fn of_kind(kind: &Value, schema: &Value) -> String {
    match kind.as_str().unwrap() {
        "integer" => "number".into(),
        "array" => array(schema),
        "object" if schema.get("properties").is_none() => {
            format!("Record<string, {}>", type_of(&schema["additionalProperties"]))
        }
        "object" => {
            let mut fields: Vec<_> = schema["properties"].as_object().unwrap().iter().collect();
            fields.sort_by_key(|(name, _)| *name);
            let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
            object(fields.into_iter().map(|(name, field)| {
                let mark = if required.iter().any(|known| known == name) { "" } else { "?" };
                format!("{name}{mark}: {}", type_of(field))
            }))
        }
        primitive => primitive.into(),
    }
}

fn array(schema: &Value) -> String {
    let members = match (schema["prefixItems"].as_array(), schema["maxItems"].as_u64()) {
        (Some(members), _) => members.iter().map(type_of).collect(),
        (None, Some(length)) => vec![type_of(&schema["items"]); length as usize],
        (None, None) => return format!("Array<{}>", type_of(&schema["items"])),
    };
    format!("[{}]", members.join(", "))
}

fn object(fields: impl Iterator<Item = String>) -> String {
    match fields.collect::<Vec<_>>().join("; ") {
        none if none.is_empty() => "object".into(),
        fields => format!("{{ {fields} }}"),
    }
}
