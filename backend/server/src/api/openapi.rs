//! An operation of the API, and the OpenAPI 3.1 document that describes them all.

use std::sync::Arc;

use axum::extract::State;
use axum::handler::Handler;
use axum::routing::{MethodRouter, get, post};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::written;
use crate::app::{App, Shared};
use crate::http::{Body, Problem, ProblemBody, parse};
use crate::jobs::{Job, Output};

type Describe = fn(&mut SchemaGenerator) -> Schema;
type Work = Box<dyn FnOnce(Vec<u8>) -> Result<Output, Problem>>;

pub struct Operation {
    pub path: &'static str,
    pub handler: MethodRouter<Arc<App>>,
    /// What a worker makes of the body, if the handler only passes that on.
    pub work: Option<Work>,
    method: &'static str,
    summary: &'static str,
    query: Vec<Describe>,
    takes: Option<Describe>,
    /// `None` for plain text.
    gives: Option<Describe>,
}

impl Operation {
    pub fn get<T: 'static>(
        path: &'static str,
        handler: impl Handler<T, Arc<App>>,
        summary: &'static str,
    ) -> Self {
        Self::new("get", path, get(handler), summary)
    }

    pub fn post<T: 'static>(
        path: &'static str,
        handler: impl Handler<T, Arc<App>>,
        summary: &'static str,
    ) -> Self {
        Self::new("post", path, post(handler), summary)
    }

    /// A POST whose answer depends on its body alone.
    pub fn compute<In, Out>(
        path: &'static str,
        work: fn(In) -> Result<Out, Problem>,
        summary: &'static str,
    ) -> Self
    where
        In: DeserializeOwned + JsonSchema + 'static,
        Out: Serialize + JsonSchema + 'static,
    {
        let handler = move |State(app): Shared, Body(body): Body| async move {
            written(app.work(Job::Compute(path.into()), body).await?.bytes)
        };
        let work: Work = Box::new(move |body| Output::json(&work(parse(body)?)?));
        Self { work: Some(work), ..Self::post(path, handler, summary).takes::<In>().gives::<Out>() }
    }

    fn new(
        method: &'static str,
        path: &'static str,
        handler: MethodRouter<Arc<App>>,
        summary: &'static str,
    ) -> Self {
        Self {
            path,
            handler,
            work: None,
            method,
            summary,
            query: Vec::new(),
            takes: None,
            gives: None,
        }
    }

    /// The fields of `T` are parameters in the query string.
    pub fn query<T: JsonSchema>(mut self) -> Self {
        self.query.push(T::json_schema);
        self
    }

    pub fn takes<T: JsonSchema>(self) -> Self {
        Self { takes: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn gives<T: JsonSchema>(self) -> Self {
        Self { gives: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    fn parameters(&self, schemas: &mut SchemaGenerator) -> Vec<Value> {
        let in_path = self.path.split_once('{').map(|(_, name)| {
            let name = name.trim_matches(['*', '}']);
            json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } })
        });
        let objects: Vec<_> = self.query.iter().map(|describe| describe(schemas)).collect();
        let fields = objects.iter().filter_map(|object| object.get("properties")?.as_object());
        let in_query = fields
            .flatten()
            .map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema }));
        in_path.into_iter().chain(in_query).collect()
    }

    fn describe(&self, schemas: &mut SchemaGenerator) -> Value {
        let of_json = |schema: Schema| json!({ "application/json": { "schema": schema } });
        let text = json!({ "text/plain": { "schema": { "type": "string" } } });
        let words = self.path.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut operation = json!({
            "operationId": words.fold(self.method.to_owned(), |id, word| id + "_" + word),
            "summary": self.summary,
            "parameters": self.parameters(schemas),
            "responses": {
                "200": {
                    "description": "Success",
                    "content": self.gives.map_or(text, |describe| of_json(describe(schemas))),
                },
                "default": {
                    "description": "A refusal or a failure",
                    "content": of_json(schemas.subschema_for::<ProblemBody>()),
                },
            },
        });
        if let Some(describe) = self.takes {
            operation["requestBody"] =
                json!({ "required": true, "content": of_json(describe(schemas)) });
        }
        operation
    }
}

pub fn document(operations: &[Operation]) -> String {
    let mut settings = SchemaSettings::draft2020_12();
    settings.definitions_path = "/components/schemas".into();
    let mut schemas = settings.into_generator();
    let mut paths = Map::new();
    for operation in operations {
        let path = paths.entry(operation.path.replace('*', "")).or_insert(Value::Null);
        path[operation.method] = operation.describe(&mut schemas);
    }
    let document = json!({
        "openapi": "3.1.0",
        "info": { "title": "passlens", "version": env!("CARGO_PKG_VERSION") },
        // Relative to this document, so that it holds under any base path.
        "servers": [{ "url": "." }],
        "paths": paths,
        "components": { "schemas": schemas.take_definitions(true) },
    });
    format!("{document:#}\n")
}
