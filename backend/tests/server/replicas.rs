//! Short links on a real PostgreSQL.

use std::thread;

use crate::links::{create, fill, source_of};
use crate::support::{Postgres, Site};

#[test]
fn replicas_share_links_through_an_outage_and_refuse_a_newer_schema() {
    let Some(postgres) = Postgres::start() else { return };
    let url = postgres.url();
    let flags = ["--database", &url, "--link-storage-mb", "1"];
    let sites = [Site::new(&[]), Site::new(&[])];
    // Both find the database empty, and migrate it at once.
    let [first, second] = thread::scope(|scope| {
        let starting = sites.each_ref().map(|site| scope.spawn(|| site.serve(&flags)));
        starting.map(|server| server.join().unwrap())
    });

    let source = "a NUL \0, a quote ' and ünïcode";
    let made = create(&first, source).json();
    assert_eq!(source_of(&second, &made), source);
    assert_eq!(create(&second, source).json(), made);
    assert_eq!(second.get("/api/v1/links/%00").refusal(), "404 not-found");
    assert!(!sites[0].data().join("links.sqlite").exists());

    postgres.stop();
    assert_eq!(create(&first, "lost").refusal(), "503 database-unavailable");
    assert_eq!(first.get("/tests").status, 200);
    postgres.resume();
    for replica in [&first, &second] {
        assert_eq!(source_of(replica, &made), source);
    }

    fill(&first);
    postgres.execute("DELETE FROM links");
    fill(&second);

    postgres.execute("INSERT INTO schema_versions VALUES (999)");
    let refused = sites[0].command(&flags).output().unwrap();
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(message.contains("version 999") && !message.contains(&url), "{message}");
}
