//! Short links on a real PostgreSQL.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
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

/// Whether a server starts on this database, or else its message.
fn connect(url: &str) -> Result<(), String> {
    let site = Site::new(&[]);
    let mut command = site.command(&["--database", url, "--skip-runs"]);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_started = BufReader::new(server.stdout.take().unwrap()).lines().next().is_some();
    server.kill().unwrap();
    let message = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();
    if has_started { Ok(()) } else { Err(message) }
}

#[track_caller]
fn assert_refused(url: &str, cause: &str) {
    let message = connect(url).expect_err(url);
    assert!(message.contains(cause) && !message.contains("not-for-the-log"), "{url}: {message}");
}

#[test]
fn sslmode_is_honoured() {
    let Some(postgres) = Postgres::start() else { return };
    let Some(authority) = postgres.make_certificate("authority", None) else { return };
    let stranger = postgres.make_certificate("stranger", None).unwrap();
    let own = postgres.make_certificate("server", Some("authority")).unwrap();
    let [authority, stranger, own] = [authority, stranger, own].map(|it| it.display().to_string());
    let (named, numbered) = ("host=localhost&hostaddr=127.0.0.1", "host=127.0.0.1");
    connect(&format!("{}&sslmode=require", postgres.url())).expect("a socket needs no TLS");

    let url = postgres.listen(false);
    connect(&format!("{url}&{named}")).unwrap();
    for mode in ["require", "verify-ca", "verify-full"] {
        let url = format!("{url}&{named}&sslmode={mode}&sslrootcert={authority}");
        assert_refused(&url, "server does not support TLS");
    }

    postgres.admit_only("hostssl");
    let url = postgres.listen(true);
    let with = |host: &str, mode: &str, root: &str| {
        format!("{url}&{host}&sslmode={mode}&sslrootcert={root}")
    };
    for mode in ["", "&sslmode=allow", "&sslmode=prefer", "&sslmode=require"] {
        connect(&format!("{url}&{numbered}{mode}")).unwrap();
    }
    assert_refused(&format!("{url}&{named}&sslmode=disable"), "pg_hba.conf");
    connect(&with(numbered, "verify-ca", &authority)).unwrap();
    assert_refused(&with(numbered, "verify-full", &authority), "not valid for name");
    for mode in ["require", "verify-ca", "verify-full"] {
        assert_refused(&with(named, mode, &stranger), "UnknownIssuer");
    }
    assert_refused(&format!("{url}&{named}&sslmode=verify-full"), "certificate");
    assert_refused(&with(named, "verify-full", "missing.crt"), "missing.crt");
    assert_refused(&with(named, "verify", &authority), "sslmode");
    let site = Site::new(&[]);
    let server = site.serve(&["--database", &with(named, "verify-full", &authority)]);
    assert_eq!(source_of(&server, &create(&server, "private").json()), "private");

    // A certificate that signs itself is its own root.
    postgres.make_certificate("server", None);
    let url = format!("{}&{named}&sslmode=verify-full", postgres.listen(true));
    connect(&format!("{url}&sslrootcert={own}")).unwrap();
    assert_refused(&format!("{url}&sslrootcert={stranger}"), "certificate");

    postgres.admit_only("hostnossl");
    let url = postgres.listen(true);
    connect(&format!("{url}&{named}")).unwrap();
    assert_refused(&format!("{url}&{named}&sslmode=require"), "pg_hba.conf");
}
