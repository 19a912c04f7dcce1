//! Short and self-contained links.

use axum::body::Bytes;
use axum::extract::State;
use passlens_engine::Inputs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json, written};
use crate::app::Shared;
use crate::http::{Body, Problem, Segment, parse};
use crate::jobs::Job;
use crate::links::{NewLink, Record, SecondFile, inputs_in};

#[derive(Serialize, JsonSchema)]
pub struct ShortLink {
    id: String,
    /// Relative to the server's home page.
    path: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LongLink {
    /// Relative to the home page of any server. To decode it, only the part after `#` counts.
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Decoded {
    name: String,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    second: Option<SecondFile>,
    #[serde(default, skip_serializing_if = "Inputs::is_empty")]
    inputs: Inputs,
    view: String,
}

pub async fn create(State(app): Shared, Body(link): Body) -> Answer {
    let record: Record = parse(app.work(Job::MakeRecord, link).await?.bytes)?;
    let id = record.id.clone();
    app.links.save(record).await?;
    json(&ShortLink { path: format!("s/{id}"), id })
}

pub async fn read(State(app): Shared, Segment(id): Segment) -> Answer {
    let record = app.links.find(&id).await?;
    written(app.work(Job::OpenRecord(record), Bytes::new()).await?.bytes)
}

pub fn encode(link: NewLink) -> Result<LongLink, Problem> {
    let path = format!("explore#{}&{}", link.fragment()?, link.view);
    Ok(LongLink { path: path.trim_end_matches('&').to_owned() })
}

pub fn decode(LongLink { path }: LongLink) -> Result<Decoded, Problem> {
    let link = passlens_base::link::decode(path.split_once('#').map_or(&path, |(_, after)| after))?;
    let view = form_urlencoded::Serializer::new(String::new()).extend_pairs(link.view).finish();
    let second = link.second.map(SecondFile::from);
    Ok(Decoded {
        name: link.name,
        source: link.text,
        second,
        inputs: inputs_in(link.inputs)?,
        view,
    })
}
