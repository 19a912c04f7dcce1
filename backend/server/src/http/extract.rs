//! axum's extractors, with a [`Problem`] for a rejection.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use super::Problem;
use crate::limits;

/// The query string.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let query = Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|error| Problem::bad_request(error.body_text()))
    }
}

/// A form sends an empty value for a choice that was not made.
pub fn empty_as_none<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let text = String::deserialize(deserializer)?;
    (!text.is_empty()).then(|| T::deserialize(text.into_deserializer())).transpose()
}

/// A boolean as a form, a script or a person spells it.
pub fn is_on(switch: &str) -> bool {
    !matches!(switch, "" | "0" | "false" | "off")
}

/// The one variable part of a route's path.
pub struct Segment(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Segment {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|error| Problem::bad_request(error.body_text()))
    }
}

/// A JSON body. It is left for a worker to [`parse`], since that can take many times its size.
pub struct Body(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self, Problem> {
        let kind = request.headers().get(header::CONTENT_TYPE);
        if !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json")) {
            let message = "Send the body as JSON, with `Content-Type: application/json`.";
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "not-json", message));
        }
        let bytes = tokio::time::timeout(limits::BODY_TIME, Bytes::from_request(request, state));
        let bytes = bytes.await.map_err(|_| too_slow())?.map_err(|error| match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => body_too_large(),
            _ => Problem::bad_request(error.body_text()),
        })?;
        Ok(Self(bytes))
    }
}

pub fn parse<T: DeserializeOwned>(body: impl AsRef<[u8]>) -> Result<T, Problem> {
    let invalid = |error| Problem::bad_request(format!("The body is not valid: {error}."));
    serde_json::from_slice(body.as_ref()).map_err(invalid)
}

pub fn body_too_large() -> Problem {
    Problem::too_large(format!("A request can hold at most {} MB.", limits::BODY_BYTES >> 20))
}

fn too_slow() -> Problem {
    let message = format!("The body did not arrive within {} s.", limits::BODY_TIME.as_secs());
    Problem::new(StatusCode::REQUEST_TIMEOUT, "too-slow", message)
}
