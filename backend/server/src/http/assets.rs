//! The page's files. Their address holds their version, so browsers keep them for good.

use axum::extract::Path;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};

use super::Problem;

pub async fn asset(
    Path((version, name)): Path<(String, String)>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let asset = passlens_assets::get(&name).filter(|_| version == passlens_assets::VERSION);
    let asset = asset.ok_or_else(|| {
        Problem::not_found("This file is not part of this version of passlens. Reload the page.")
    })?;
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    let compressed = [("br", asset.brotli), ("gzip", asset.gzip)]
        .into_iter()
        .filter(|(encoding, _)| accepts(accepted.unwrap_or_default(), encoding))
        .find_map(|(encoding, bytes)| Some((encoding, bytes?)));
    let encoding = compressed.map(|(encoding, _)| [(header::CONTENT_ENCODING, encoding)]);
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    Ok((headers, encoding, compressed.map_or(asset.bytes, |(_, bytes)| bytes)).into_response())
}

fn accepts(list: &str, encoding: &str) -> bool {
    list.split(',').any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, "q=1"));
        name.trim() == encoding && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_encoding_of_no_weight_is_not_accepted() {
        let list = "gzip;q=0.5, br; q=0";
        assert_eq!(["gzip", "br", "zstd"].map(|name| accepts(list, name)), [true, false, false]);
    }
}
