//! Self-contained links.
//!
//! A link's fragment is a list of URL parameters. In version 1, `v=1`, and `src` is the file's
//! name, a newline and its text, compressed with zlib and written in unpadded URL-safe base64.
//! `src2`, if there is one, holds in the same way a second file, which the first is compared with.
//! `inputs`, if there is one, holds likewise an empty name and the JSON of a test's inputs.
//! All other parameters describe the view, and are the page's business.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

/// The most that a link's name and text may inflate to.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub name: String,
    pub text: String,
    /// The name and the text of the file to compare with.
    pub second: Option<(String, String)>,
    /// The JSON of the files that the test reads.
    pub inputs: Option<String>,
    pub view: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This is not a passlens link: it lacks `v` or `src`.")]
    NotALink,
    #[error("This link is of version {0}, which needs a newer passlens.")]
    UnknownVersion(u32),
    #[error("This link is damaged. It may have been cut short when it was copied.")]
    Damaged,
    #[error("A link can hold at most {} MB of text.", MAX_TEXT_BYTES >> 20)]
    TooLarge,
}

/// The fragment of a link to `text`, without `#` and without a view.
pub fn encode(name: &str, text: &str) -> Result<String, LinkError> {
    Ok(format!("v=1&src={}", pack(name, text)?))
}

/// What to append to a fragment, so that it also holds a file to compare with.
pub fn encode_second(name: &str, text: &str) -> Result<String, LinkError> {
    Ok(format!("&src2={}", pack(name, text)?))
}

/// What to append to a fragment, so that it also holds the test's inputs.
pub fn encode_inputs(json: &str) -> Result<String, LinkError> {
    Ok(format!("&inputs={}", pack("", json)?))
}

fn pack(name: &str, text: &str) -> Result<String, LinkError> {
    let payload = format!("{}\n{text}", name.replace('\n', " "));
    if payload.len() > MAX_TEXT_BYTES {
        return Err(LinkError::TooLarge);
    }
    Ok(BASE64.encode(compress_to_vec_zlib(payload.as_bytes(), 7)))
}

pub fn decode(fragment: &str) -> Result<Link, LinkError> {
    let mut view: Vec<_> = form_urlencoded::parse(fragment.as_bytes()).into_owned().collect();
    let mut take = |key: &str| {
        let position = view.iter().position(|(name, _)| name == key).ok_or(LinkError::NotALink)?;
        Ok(view.remove(position).1)
    };
    match take("v")?.parse().map_err(|_| LinkError::NotALink)? {
        1 => {}
        version => return Err(LinkError::UnknownVersion(version)),
    }
    let (name, text) = unpack(&take("src")?)?;
    let second = take("src2").ok().as_deref().map(unpack).transpose()?;
    let inputs = take("inputs").ok().as_deref().map(unpack).transpose()?.map(|(_, json)| json);
    Ok(Link { name, text, second, inputs, view })
}

/// The spelling of a binary file among a test's inputs.
pub fn bytes_as_text(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

pub fn bytes_from_text(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text).ok()
}

fn unpack(packed: &str) -> Result<(String, String), LinkError> {
    let payload = inflate(packed)?;
    let (name, text) = payload.split_once('\n').ok_or(LinkError::Damaged)?;
    Ok((name.to_owned(), text.to_owned()))
}

fn inflate(source: &str) -> Result<String, LinkError> {
    let compressed = BASE64.decode(source).map_err(|_| LinkError::Damaged)?;
    match decompress_to_vec_zlib_with_limit(&compressed, MAX_TEXT_BYTES) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| LinkError::Damaged),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(LinkError::TooLarge),
        Err(_) => Err(LinkError::Damaged),
    }
}

#[cfg(test)]
mod tests;
