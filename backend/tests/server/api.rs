//! The API does what the page can do, and its document says so.

use serde_json::{Value, json};

use crate::support::{Site, items};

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
    let source = server.get("/api/v1/files/fixtures/lanai/countdown.mir").text();
    let explored = post("explore", json!({ "name": "a.mir", "source": source })).json();
    assert_eq!(explored["test"]["status"]["kind"], "pass");

    let trace = &explored["trace"];
    let step = &trace["functions"][0]["steps"][0];
    let snapshot = |side: &str| &trace["snapshots"][step[side].as_u64().unwrap() as usize];
    let pair = json!({ "before": snapshot("before"), "after": snapshot("after") });
    let diff = post("diff", pair.clone()).json();
    let removed = items(&diff["rows"]).iter().find(|row| row["change"] == "removed").unwrap();
    assert!(removed["before"]["spans"].to_string().contains("SFSUB_F_RI_LO"));
    assert_eq!(items(&post("graph", pair).json()["blocks"]).len(), 3);

    let place = json!({ "step": 0, "side": "before", "line": removed["before"]["line"] });
    let lineage =
        post("lineage", json!({ "trace": trace, "function": "sum_to", "place": place })).json();
    assert_eq!(items(&lineage["events"]).last().unwrap()["kind"], "removed");
    let compared = post("compare", json!({ "left": trace, "right": trace })).json();
    assert_eq!(compared[0]["name"], "sum_to");

    let at = json!({ "triple": "lanai", "snapshot": snapshot("before"), "line": place["line"] });
    assert!(post("explain", at.clone()).json()["title"].as_str().unwrap().contains("SFSUB"));
    assert!(post("overlay", at).text().contains("$sr"));
    let old = json!({ "source": source.replace('$', "%") });
    assert!(post("upgrade", old).json()["text"].as_str().unwrap().contains("COPY $r6"));

    let mut broken = trace.clone();
    broken["snapshots"] = json!([]);
    assert_eq!(
        post("compare", json!({ "left": trace, "right": broken })).refusal(),
        "400 bad-request"
    );
    let nowhere = json!({ "step": 9, "side": "after", "line": 99 });
    assert!(
        post("lineage", json!({ "trace": trace, "function": "sum_to", "place": nowhere })).status
            < 500
    );
}
