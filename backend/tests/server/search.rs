//! Filters, names, paging and limits of the search.

use serde_json::{Value, json};

use crate::support::{Client, Site, encode, items, passlens};

const SUM: &str = "; RUN: opt -mtriple=thumbv7 -passes=dce %s
; CHECK: %sum = add
define i32 @f(i32 %a) {
  %sum = add i32 %a, 1
  ret i32 %sum
}
";

/// The path and the number of every matching line, over all pages.
pub fn all_hits(server: &Client, query: &str) -> Vec<(String, u64)> {
    let (mut hits, mut after) = (Vec::new(), Some(String::new()));
    while let Some(path) = after {
        let page = server.get(&format!("/api/v1/search?{query}&lines=10000&after={path}")).json();
        for file in items(&page["folders"]).iter().flat_map(|folder| items(&folder["files"])) {
            let path = file["path"].as_str().unwrap();
            let number = |hit: &Value| (path.to_owned(), hit["line"].as_u64().unwrap());
            hits.extend(items(&file["lines"]).iter().map(number));
        }
        after = page["next"].as_str().map(encode);
    }
    hits
}

#[test]
fn filters_and_names_narrow_a_search() {
    let other = SUM.replace("thumbv7", "lanai").replace("dce", "gvn").replace('\n', "\r\n");
    let site = Site::new(&[("arm/a.ll", SUM), ("lanai/b.ll", &other)]);
    let server = site.serve(&[]);
    let found = |q: &str, more: &str| {
        let hits = all_hits(&server, &format!("path=suite/&q={}{more}", encode(q)));
        let short =
            |(path, line): &(String, u64)| format!("{}{line}", &path[path.len() - 4..][..1]);
        hits.iter().map(short).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(found("%sum = add", ""), "a2 a4 b2 b4");
    assert_eq!(found("%s.m", ""), "");
    assert_eq!(found("%s.m$", "&regex=true"), "a5 b5");
    assert_eq!(found("RET", "&ignoreCase=true"), "a5 b5");
    assert_eq!(found("def:%sum", ""), "a4 b4");
    assert_eq!(found("use:sum target:ARM", ""), "a5");
    assert_eq!(found("use:add", "&pass=gvn"), "b4");
    assert_eq!(found("def:@f path:suite/*b.ll", ""), "b3");
}

#[test]
fn a_function_is_found_and_shown_by_its_readable_name() {
    let text = "define void @_ZN3app3addEi(i32 %a) {\n  call void @_ZN3lib3addEf(float 0.0)\n}\n";
    let site = Site::new(&[("a.ll", text)]);
    let server = site.serve(&[]);
    let lines = |q: &str| {
        let hits = all_hits(&server, &format!("path=suite/&q={}", encode(q)));
        hits.into_iter().map(|(_, line)| line).collect::<Vec<_>>()
    };
    assert_eq!(lines("def:app::add(int)"), [1]);
    assert_eq!(lines("use:add"), [2]);
    assert!(lines("use:app::add").is_empty());
    let page = server.get("/search?path=suite/&q=def:add").text();
    assert!(page.contains("title=\"_ZN3app3addEi\">app::add(int)<"), "{page}");
}

#[test]
fn two_filters_of_one_kind_both_apply() {
    let both = SUM.replace("dce", "dce,gvn");
    let site = Site::new(&[("arm/low.ll", &both), ("arm/high.ll", SUM), ("x86/low.ll", SUM)]);
    let server = site.serve(&[]);
    for (kind, values, is_found) in [
        ("path", ["suite/arm", "low.ll"], true),
        ("path", ["suite/x86", "high.ll"], false),
        ("pass", ["gvn", "dce"], true),
        ("target", ["Lanai", "ARM"], false),
    ] {
        let expected = &["suite/arm/low.ll"][..is_found.into()];
        for [a, b] in [values, [values[1], values[0]]] {
            for query in [
                format!("q={kind}:{a}+{kind}:{b}+ret+path:suite"),
                format!("q={kind}:{a}+ret&{kind}={b}&path=suite"),
                format!("q=ret&{kind}={a}&{kind}={b}&path=suite"),
            ] {
                let paths: Vec<_> = all_hits(&server, &query).into_iter().map(|it| it.0).collect();
                assert_eq!(paths, expected, "{query}");
                let page = server.get(&format!("/search?{query}")).text();
                assert_eq!(page.matches("<mark>").count(), expected.len(), "{query}");
                assert!(page.contains(&format!("{a}\"")) || page.contains(&format!(":{a} ")));
            }
            for args in [
                vec![format!("{kind}:{a} ret {kind}:{b}")],
                vec![format!("--{kind}={a}"), format!("--{kind}={b}"), "ret".to_owned()],
            ] {
                let mut command = passlens();
                command.current_dir(site.root()).args(["search", "-l", "--corpus=suite"]);
                let listed = String::from_utf8(command.args(&args).output().unwrap().stdout);
                assert_eq!(listed.unwrap().lines().collect::<Vec<_>>(), expected, "{args:?}");
            }
        }
    }
}

#[test]
fn results_are_grouped_marked_and_paged() {
    let site = Site::new(&[("a/1.ll", SUM), ("a/2.ll", &"%sum\n".repeat(7)), ("b/3.ll", SUM)]);
    let server = site.serve(&[]);
    let first = server.get("/api/v1/search?q=%25sum&path=suite&files=2").json();
    assert_eq!(first["total"], json!({ "files": 3, "lines": 13 }));
    assert_eq!((items(&first["folders"]).len(), &first["next"]), (1, &json!("suite/a/2.ll")));
    let parts =
        json!([{ "text": "  ret i32 ", "marked": false }, { "text": "%sum", "marked": true }]);
    let expected = json!({ "line": 5, "function": "f", "parts": parts });
    assert_eq!(first["folders"][0]["files"][0]["lines"][2], expected);
    assert_eq!(all_hits(&server, "q=%25sum&path=suite&files=1").len(), 13);

    let page = server.get("/search?q=%25sum&path=suite").text();
    assert!(page.contains("/explore?test=suite/a/1.ll&#38;fn=f&#38;line=5"));
    assert!(page.contains("<mark>%sum</mark>") && page.contains("all 7 lines"));
    let whole = server.get("/search?q=%25sum&file=suite/a/2.ll").text();
    assert_eq!(whole.matches("<mark>").count(), 7);
}

#[test]
fn a_name_in_a_file_leads_to_its_definitions_and_uses() {
    let site = Site::new(&[("a.ll", SUM)]);
    let server = site.serve(&[]);
    assert!(server.get("/source/suite/a.ll").text().contains("href=\"?name=%25sum&#38;fn=f#L5\""));
    let page = server.get("/source/suite/a.ll?name=%25sum&fn=f").text();
    assert!(page.contains("1 definition<") && page.contains("1 use<"));
    let found = server.post("/api/v1/names", &json!({ "source": SUM, "name": "a" })).json();
    assert_eq!(
        (&found["definitions"][0]["line"], &found["uses"][0]["line"]),
        (&json!(3), &json!(4))
    );
}

#[test]
fn a_bad_query_is_refused_with_its_cause() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    for (q, cause) in [
        ("a(b", "unclosed group"),
        (r"(\w{100}){100}", "too large"),
        (&"a".repeat(1001), "at most 1000 bytes"),
        (&format!("{}a{}", "(".repeat(400), ")".repeat(400)), "nested"),
    ] {
        let query = format!("search?regex=true&q={}", encode(q));
        assert_eq!(server.get(&format!("/api/v1/{query}")).refusal(), "400 bad-query");
        let page = server.get(&format!("/{query}"));
        assert!(page.status == 400 && page.body.contains(cause), "{}", page.body);
    }
    let impatient = site.serve(&["--search-time-ms", "0"]);
    assert!(impatient.get("/api/v1/search?q=a").body.contains("takes too long"));
}

#[test]
fn the_command_prints_as_grep_does() {
    let site = Site::new(&[("arm/a.ll", SUM), ("b.ll", &SUM.replace("thumbv7", "lanai"))]);
    let search = |args: &[&str]| {
        let mut command = passlens();
        command.current_dir(site.root()).arg("search").args(args).args(["--corpus", "suite"]);
        let output = command.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(
        search(&["use:%sum", "--target", "ARM"]),
        (0, "suite/arm/a.ll:5:  ret i32 %sum\n".into())
    );
    assert_eq!(search(&["-l", "-passes=dce"]), (0, "suite/b.ll\nsuite/arm/a.ll\n".into()));
    assert_eq!(search(&["s.m"]), (1, String::new()));
    assert_eq!(search(&["--regex", "s(m"]), (2, String::new()));
}
