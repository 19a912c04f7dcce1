//! The explorer and one trace in a single file, which needs no server and sends no request.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

const POLICY: &str = "default-src 'none'; script-src data: 'wasm-unsafe-eval'; worker-src blob:; \
                      style-src data: 'unsafe-inline'; img-src data: blob:; connect-src data:";

/// The parts that a module loads when it meets a target or a mangled name.
#[derive(Default)]
pub struct Needs<'a> {
    /// The targets' folders.
    pub tables: Vec<&'a str>,
    pub demangler: bool,
}

/// A page that shows `exploration`, the JSON of the Exploration of the file `name`.
/// `source` is that file's text; a dump log does without.
pub fn standalone_page(
    name: &str,
    source: Option<&str>,
    exploration: &str,
    needs: &Needs,
) -> String {
    let source = source.map_or(String::new(), |text| payload("source", text.as_bytes()));
    let tables = needs.tables.iter().map(|target| format!("{target}.tables"));
    let parts = tables.chain(needs.demangler.then(|| "demangler.wasm".into()));
    let parts: String = parts.map(|name| carried(&name, &name)).collect();
    let payloads = [
        payload("name", name.as_bytes()),
        source,
        payload("exploration", exploration.as_bytes()),
        carried("core", "core.wasm"),
        carried("worker", "core-worker.js"),
        carried("runner", "runner.wasm"),
        carried("runner-worker", "runner-worker.js"),
        parts,
    ];
    page("explorer.css", &payloads.concat(), "standalone.js")
}

/// A page that reviews a comparison, from the JSON of its report, its subject and its summary.
pub fn review_page(comparison: &str) -> String {
    page("reviewer.css", &payload("comparison", comparison.as_bytes()), "reviewer.js")
}

fn page(styles: &str, payloads: &str, script: &str) -> String {
    let [styles, theme, script] = [styles, "theme.js", script].map(|it| BASE64.encode(asset(it)));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <title>passlens</title>\n<link rel=\"stylesheet\" href=\"data:text/css;base64,{styles}\">\n\
         <script src=\"data:text/javascript;base64,{theme}\"></script>\n\
         <div id=\"app\"></div>\n{payloads}\
         <script src=\"data:text/javascript;base64,{script}\"></script>\n</html>\n",
    )
}

/// In base64, no text of the user's can be taken for markup.
fn payload(id: &str, bytes: &[u8]) -> String {
    format!("<script type=\"text/plain\" id=\"{id}\">{}</script>\n", BASE64.encode(bytes))
}

/// An asset, gzipped where the build has compressed it.
fn carried(id: &str, name: &str) -> String {
    payload(id, crate::file(&format!("{name}.gz")).unwrap_or_else(|| asset(name)))
}

fn asset(name: &str) -> &'static [u8] {
    crate::file(name).unwrap_or_else(|| panic!("the bundler wrote no {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_the_input_never_reaches_the_page() {
        let markup = "</script><img src=x>";
        let page = standalone_page(markup, Some(markup), markup, &Needs::default());
        assert!(!page.contains("<img"));
        assert_eq!(page.matches(&BASE64.encode(markup)).count(), 3);
    }
}
