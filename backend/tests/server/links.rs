//! Short links on SQLite.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::{Client, Response, Server, Site};

pub fn create(server: &Client, source: &str) -> Response {
    server.post("/api/v1/links", &json!({ "name": "a.ll", "source": source }))
}

#[track_caller]
fn stored(server: &Client, made: &Value) -> Value {
    server.get(&format!("/api/v1/links/{}", made["id"].as_str().unwrap())).json()
}

#[track_caller]
pub fn source_of(server: &Client, made: &Value) -> Value {
    stored(server, made)["source"].take()
}

/// Text that does not compress.
pub fn noise(seed: u64, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..bytes).map(|_| random.alphanumeric()).collect()
}

#[test]
fn a_link_is_named_by_its_content_and_outlives_the_corpus() {
    let source = "; ABOUT: Nothing\0much.\r\ndefine void @f() {\n  ret void\n}\n";
    let link = json!({ "name": "suite/a.ll", "source": source, "view": "fn=f&pass=dce" });
    let site = Site::new(&[("a.ll", source)]);
    let made = site.serve(&[]).post("/api/v1/links", &link).json();
    // Links are shared for years: this id may never change.
    assert_eq!(made, json!({ "id": "9dne5938684a615g", "path": "s/9dne5938684a615g" }));

    site.write("a.ll", "changed");
    let server = site.serve(&[]);
    assert_eq!(server.post("/api/v1/links", &link).json(), made);
    assert_ne!(create(&server, source).json(), made);
    assert_eq!(source_of(&server, &made), source);
    let page = server.get("/s/9dne5938684a615g").text();
    assert!(page.contains(r#"property="og:title" content="a.ll · f · dce""#), "{page}");
    assert!(page.contains(r#"property="og:description" content="Nothing much.""#));
    assert_eq!(server.get("/s/0000000000000000").status, 404);
}

#[test]
fn a_self_contained_link_decodes_to_what_was_encoded() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let link = json!({ "name": "a.ll", "source": "text", "view": "fn=f" });
    let encoded = server.post("/api/v1/encode", &link).json();
    assert_eq!(server.post("/api/v1/decode", &encoded).json(), link);
    let cut = json!({ "path": encoded["path"].as_str().unwrap()[..24] });
    assert_eq!(server.post("/api/v1/decode", &cut).refusal(), "400 bad-request");
}

#[test]
fn both_kinds_of_link_hold_a_second_file() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let second = json!({ "name": "b.ll", "source": "two" });
    let link = json!({ "name": "a.ll", "source": "one", "second": second, "view": "" });
    let encoded = server.post("/api/v1/encode", &link).json();
    assert_eq!(server.post("/api/v1/decode", &encoded).json(), link);

    let made = server.post("/api/v1/links", &link).json();
    assert_ne!(made, create(&server, "one").json());
    assert_eq!(stored(&server, &made)["second"], second);
}

#[test]
fn the_links_and_the_database_of_every_release_open_whole() {
    let releases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    for release in fs::read_dir(releases).unwrap().map(|entry| entry.unwrap().path()) {
        let site = Site::new(&[]);
        fs::create_dir(site.data()).unwrap();
        fs::copy(release.join("links.sqlite"), site.data().join("links.sqlite")).unwrap();
        let server = site.serve(&[]);
        let links = fs::read(release.join("links.json")).unwrap();
        for link in serde_json::from_slice::<Vec<Value>>(&links).unwrap() {
            let decoded = server.post("/api/v1/decode", &json!({ "path": link["link"] })).json();
            for opened in [decoded, stored(&server, &link)] {
                for field in ["name", "source", "view"] {
                    assert_eq!(opened[field], link[field], "{field} of {}", link["id"]);
                }
            }
            assert_eq!(server.post("/api/v1/links", &link).json()["id"], link["id"]);
        }
    }
}

#[test]
fn a_hundred_kills_lose_no_acknowledged_link() {
    const WRITERS: usize = 4;
    let site = Site::new(&[]);
    let (mut random, mut acknowledged) = (fastrand::Rng::with_seed(1), Vec::new());
    for round in 0..100 {
        let server = Server::start(&mut site.command(&["--skip-runs"]));
        let (sender, answers) = mpsc::channel();
        for writer in 0..WRITERS {
            let (client, sender) = (Client::clone(&server), sender.clone());
            thread::spawn(move || {
                for count in 0.. {
                    let source = format!("{round} {writer} {count}");
                    let link = json!({ "name": "a.ll", "source": source });
                    let Ok(answer) = client.try_post("/api/v1/links", &link) else { break };
                    sender.send((answer, source)).unwrap();
                }
            });
        }
        drop(sender);
        acknowledged.extend(answers.iter().take(random.usize(1..2 * WRITERS)));
        thread::sleep(std::time::Duration::from_micros(random.u64(..5000)));
        drop(server);
        acknowledged.extend(answers);
    }
    let server = site.serve(&[]);
    assert!(acknowledged.len() >= 100);
    for (answer, source) in acknowledged {
        assert_eq!(source_of(&server, &answer.json()), source);
    }
}

/// Writes links until one is refused, and checks that those before it are kept.
pub fn fill(server: &Client) {
    let mut stored = Vec::new();
    let refusal = loop {
        assert!(stored.len() < 20, "the storage never filled up");
        let source = noise(stored.len() as u64, 200_000);
        match create(server, &source) {
            made if made.status == 200 => stored.push((made.json(), source)),
            refusal => break refusal,
        }
    };
    assert_eq!(refusal.refusal(), "507 storage-full");
    for (made, source) in &stored {
        assert_eq!(source_of(server, made), *source);
    }
    assert_eq!(create(server, &stored[0].1).json(), stored[0].0);
}

#[test]
fn the_quota_refuses_new_links_and_keeps_the_old() {
    fill(&Site::new(&[]).serve(&["--link-storage-mb", "1"]));
}

#[test]
fn a_full_disk_refuses_new_links_and_keeps_the_old() {
    let site = Site::new(&[]);
    let serve = site.command(&["--skip-runs"]);
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 1000; exec "$@""#, "sh"]);
    limited.arg(serve.get_program()).args(serve.get_args()).env_clear();
    limited.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    fill(&Server::start(&mut limited));
    assert_eq!(create(&site.serve(&[]), &noise(99, 200_000)).status, 200);
}

#[test]
fn a_copy_of_the_one_file_is_a_backup() {
    let (site, restored) = (Site::new(&[]), Site::new(&[]));
    let made = create(&site.serve(&[]), "kept").json();
    let copy = restored.root().join("copy.sqlite");
    fs::copy(site.data().join("links.sqlite"), &copy).unwrap();
    let server = restored.serve(&["--database", &format!("sqlite:{}", copy.display())]);
    assert_eq!(source_of(&server, &made), "kept");
}

#[test]
fn the_fields_of_a_link_have_limits() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let with = |field: &str, value: String| {
        server.post("/api/v1/links", &json!({ "name": "a", "source": "", field: value })).refusal()
    };
    assert_eq!(with("view", "v".repeat(9000)), "413 too-large");
    assert_eq!(with("title", "line\nbreak".into()), "400 bad-request");
    assert_eq!(with("source", noise(1, 2_200_000)), "413 too-large");
}
