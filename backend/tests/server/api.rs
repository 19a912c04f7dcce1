//! The API does what the page can do, and its document says so.

use serde_json::{Value, json};

use crate::support::{Site, items};

const DEAD_ADD: &str = "; RUN: opt -S -passes=dce %s | FileCheck %s
; CHECK-NOT: add
define i32 @f(i32 %a) {
  %dead = add i32 %a, 1
  ret i32 %a
}
";

#[test]
fn the_document_is_whole_and_each_operation_is_served() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let text = server.get("/api/v1/openapi.json").text();
    let document: Value = serde_json::from_str(&text).unwrap();
    for reference in text.split("\"$ref\": \"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
    let paths = document["paths"].as_object().unwrap();
    assert!(paths["/search"]["get"]["parameters"].to_string().contains("ignoreCase"));
    for (path, methods) in paths {
        for method in methods.as_object().unwrap().keys() {
            let path = format!("/api/v1{}", path.replace(['{', '}'], ""));
            let answer = server.send(&method.to_uppercase(), &path, &[], "").unwrap();
            let is_served = answer.status < 405 && !answer.body.contains("nothing at this address");
            assert!(is_served, "{method} {path}: {}", answer.body);
        }
    }
}

#[test]
fn a_trace_can_be_diffed_drawn_and_followed() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let post = |route: &str, body| server.post(&format!("/api/v1/{route}"), &body);
    let explored = post("explore", json!({ "name": "a.ll", "source": DEAD_ADD })).json();
    assert_eq!(explored["test"]["status"]["kind"], "pass");

    let trace = &explored["trace"];
    let step = &trace["functions"][0]["steps"][0];
    let snapshot = |side: &str| &trace["snapshots"][step[side].as_u64().unwrap() as usize];
    let pair = json!({ "before": snapshot("before"), "after": snapshot("after") });
    let diff = post("diff", pair.clone()).json();
    assert_eq!(
        (&diff["counts"]["removed"], &diff["rows"][1]["change"]),
        (&json!(1), &json!("removed"))
    );
    assert_eq!(items(&post("graph", pair).json()["blocks"]).len(), 1);

    let place = json!({ "step": 0, "side": "before", "line": 1 });
    let lineage =
        post("lineage", json!({ "trace": trace, "function": "f", "place": place })).json();
    assert_eq!(items(&lineage["events"]).last().unwrap()["kind"], "removed");
    let compared = post("compare", json!({ "left": trace, "right": trace })).json();
    assert_eq!(compared[0]["name"], "f");

    let mut broken = trace.clone();
    broken["snapshots"] = json!([]);
    assert_eq!(
        post("compare", json!({ "left": trace, "right": broken })).refusal(),
        "400 bad-request"
    );
    let nowhere = json!({ "step": 9, "side": "after", "line": 99 });
    assert!(
        post("lineage", json!({ "trace": trace, "function": "f", "place": nowhere })).status < 500
    );
}
