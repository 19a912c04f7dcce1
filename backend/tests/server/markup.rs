//! Users' text stays text in every page.

use serde_json::json;

use crate::support::{Server, Site, encode};

/// Would leave an element, an attribute in either quotes, or the title.
const MARKUP: &str = "<xss>'xss='\"xss=\"";

#[test]
fn markup_in_any_input_shows_as_text() {
    let source = format!(
        "# TITLE: {MARKUP} `{MARKUP}`\n# ABOUT: {MARKUP}\n\
         # RUN: llc -mtriple='<xss>' -run-pass='a<xss>,>xss\"xss=\"' %s\n\
         ---\nname: f{MARKUP}f\nbody: |\n  bb.0:\n    $r0 = COPY @\"<xss>\" ; {MARKUP}\n...\n"
    );
    let site = Site::new(&[(&format!("{MARKUP}/{MARKUP}.mir"), &source)]);
    let server = Server::start(&mut site.command(&[]));
    server.wait_until_done();
    let link = |title| {
        let link = json!({ "name": MARKUP, "source": source, "view": format!("fn={MARKUP}"), "title": title });
        format!("/{}", server.post("/api/v1/links", &link).json()["path"].as_str().unwrap())
    };

    let m = encode(MARKUP);
    let test = format!("suite/{m}/{m}.mir");
    for path in [
        "/tests/suite".to_owned(),
        format!("/tests/suite/{m}"),
        format!("/tests?target={m}&pass={m}"),
        format!("/tests?status={m}"),
        format!("/tests/{m}"),
        "/passes".to_owned(),
        format!("/passes/{m}"),
        format!("/search?q={m}"),
        format!("/search?q=({m}&regex=true"),
        format!("/search?q=x&path={m}&target={m}&pass={m}&after={m}&file={m}"),
        format!("/source/{test}"),
        format!("/source/{test}?name={m}&fn={m}"),
        format!("/explore?test={test}"),
        link(""),
        link(MARKUP),
    ] {
        let page = server.get(&path).body;
        assert!(page.contains("&#62;xss") || page.contains("&#60;xss"), "{path} does not show it");
        for live in ["<xss", "'xss=", "\"xss="] {
            assert!(!page.contains(live), "{path} holds {live}");
        }
    }
    let raw = server.get(&format!("/api/v1/files/{test}"));
    assert_eq!(raw.header("content-type"), Some("text/plain; charset=utf-8"));
}
