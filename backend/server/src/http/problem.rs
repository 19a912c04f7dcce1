//! The one form of every refusal and failure.

use std::borrow::Cow;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use passlens_base::link::LinkError;
use schemars::JsonSchema;
use serde::Serialize;

use crate::corpus::ReadError;
use crate::search::SearchError;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Problem {
    #[serde(skip)]
    pub status: StatusCode,
    /// A stable id, such as `not-found`.
    pub code: Cow<'static, str>,
    /// Fit to show to a user.
    pub message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ProblemBody {
    error: Problem,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad-request", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", message)
    }

    pub fn too_costly(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "too-costly", message)
    }

    pub fn busy() -> Self {
        let message = "The server has too much to do. Try again in a few seconds.";
        Self::new(StatusCode::TOO_MANY_REQUESTS, "busy", message)
    }

    /// The cause goes to the log, and not to the client.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        let message = "passlens failed on this request. The server's log has the cause.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", message)
    }

    pub fn unreadable(path: &str, error: &ReadError) -> Self {
        if matches!(error, ReadError::Missing) {
            return Self::not_found(format!("This server has no test `{path}`."));
        }
        let message = format!("`{path}` cannot be shown: {error}.");
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "unreadable", message)
    }
}

impl From<askama::Error> for Problem {
    fn from(error: askama::Error) -> Self {
        Self::internal(error)
    }
}

impl From<SearchError> for Problem {
    fn from(error: SearchError) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad-query", error.to_string())
    }
}

impl From<passlens_view::TooLarge> for Problem {
    fn from(error: passlens_view::TooLarge) -> Self {
        Self::too_costly(error.to_string())
    }
}

impl From<LinkError> for Problem {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::TooLarge => Self::too_large(error.to_string()),
            _ => Self::bad_request(error.to_string()),
        }
    }
}

impl IntoResponse for Problem {
    /// JSON. Outside the API, the front finds the problem in the extensions and draws a page.
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(ProblemBody { error: self.clone() })).into_response();
        if self.status == StatusCode::TOO_MANY_REQUESTS {
            response.headers_mut().insert(header::RETRY_AFTER, 5.into());
        }
        response.extensions_mut().insert(self);
        response
    }
}
