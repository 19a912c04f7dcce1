//! The page's files, built from `web/` and `wasm/page` and embedded in the binary.

mod standalone;

pub use standalone::{Needs, review_page, standalone_page};

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

#[derive(Clone, Copy, Debug)]
pub struct Asset {
    pub content_type: &'static str,
    pub bytes: &'static [u8],
    /// Only release builds compress ahead of time.
    pub gzip: Option<&'static [u8]>,
    pub brotli: Option<&'static [u8]>,
}

pub fn get(name: &str) -> Option<Asset> {
    let content_type = match name.rsplit_once('.')?.1 {
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        "tables" => "application/octet-stream",
        "wasm" => "application/wasm",
        _ => return None,
    };
    let (gzip, brotli) = (file(&format!("{name}.gz")), file(&format!("{name}.br")));
    Some(Asset { content_type, bytes: file(name)?, gzip, brotli })
}

/// What a site of static files needs, by name. Compressing is left to its server.
pub fn for_a_site() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let is_for_a_server = |name: &str| name.starts_with("viewer") || name.starts_with("standalone");
    FILES.iter().copied().filter(move |(name, _)| get(name).is_some() && !is_for_a_server(name))
}

fn file(name: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_core_is_embedded_as_webassembly() {
        let core = get("core.wasm").unwrap();
        assert_eq!(core.content_type, "application/wasm");
        assert!(core.bytes.starts_with(b"\0asm"));
    }

    #[test]
    fn only_the_pages_own_files_are_found() {
        for name in ["", "core", "core.wasm.gz", "../core.wasm", "missing.js"] {
            assert!(get(name).is_none(), "{name}");
        }
    }
}
