//! Short and self-contained links.

use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json};
use crate::app::Shared;
use crate::http::{Body, Segment};
use crate::links::{NewLink, SecondFile};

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
    view: String,
}

pub async fn create(State(app): Shared, Body(link): Body<NewLink>) -> Answer {
    let record = app.heavy(|_| link.into_record()).await?;
    let id = record.id.clone();
    app.links.save(record).await?;
    json(&ShortLink { path: format!("s/{id}"), id })
}

pub async fn read(State(app): Shared, Segment(id): Segment) -> Answer {
    let record = app.links.find(&id).await?;
    app.light(|_| json(&record.into_link()?)).await
}

pub async fn encode(State(app): Shared, Body(link): Body<NewLink>) -> Answer {
    app.heavy(move |_| {
        let path = format!("explore#{}&{}", link.fragment()?, link.view);
        json(&LongLink { path: path.trim_end_matches('&').to_owned() })
    })
    .await
}

pub async fn decode(State(app): Shared, Body(LongLink { path }): Body<LongLink>) -> Answer {
    app.heavy(move |_| {
        let link = passlens_link::decode(path.split_once('#').map_or(&path, |(_, after)| after))?;
        let view = form_urlencoded::Serializer::new(String::new()).extend_pairs(link.view).finish();
        let second = link.second.map(SecondFile::from);
        json(&Decoded { name: link.name, source: link.text, second, view })
    })
    .await
}
