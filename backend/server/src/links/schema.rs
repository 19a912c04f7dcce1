//! The SQL that both databases share, and the list of migrations.

use anyhow::Context;

pub struct Migration {
    pub sqlite: &'static str,
    pub postgres: &'static str,
}

/// Version N of the schema is the first N of these. Add to the end; never edit one.
const MIGRATIONS: &[Migration] = &[Migration {
    sqlite: include_str!("../../migrations/sqlite/1_links.sql"),
    postgres: include_str!("../../migrations/postgres/1_links.sql"),
}];

pub const CREATE_VERSIONS: &str =
    "CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)";
pub const SELECT_VERSION: &str = "SELECT coalesce(max(version), 0) FROM schema_versions";
pub const INSERT_VERSION: &str = "INSERT INTO schema_versions VALUES ($1)";

pub const SELECT_LINK: &str = "SELECT id, fragment, view, title, preview FROM links WHERE id = $1";
/// Adds no row if the link is there already, or if it would go over the quota in `$7`.
pub const INSERT_LINK: &str = "
    INSERT INTO links (id, fragment, view, title, preview, bytes)
    SELECT $1, $2, $3, $4, $5, CAST($6 AS BIGINT) FROM link_usage WHERE bytes + $6 <= $7
    ON CONFLICT DO NOTHING";

/// The migrations that a database of `version` lacks, each with the version that it leads to.
pub fn pending(version: i64) -> anyhow::Result<impl Iterator<Item = (i64, &'static Migration)>> {
    let rest = usize::try_from(version).ok().and_then(|done| MIGRATIONS.get(done..));
    let rest = rest.with_context(|| {
        format!("its schema has version {version}, which needs a newer passlens than this one")
    })?;
    Ok((version + 1..).zip(rest))
}
