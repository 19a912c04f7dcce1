//! Connects as a URL says, with libpq's meaning of `sslmode` and `sslrootcert`.

use anyhow::{bail, ensure};
use percent_encoding::percent_decode_str;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::ANSWER_TIME;
use super::certificates::{Checks, SYSTEM_ROOTS};

pub struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
    first_try: SslMode,
    second_try: Option<SslMode>,
}

impl Connector {
    pub fn new(url: &str) -> anyhow::Result<Self> {
        let (url, mode) = take_parameter(url, "sslmode");
        let (url, roots) = take_parameter(&url, "sslrootcert");
        let mut config: Config = url.parse()?;
        config.application_name("passlens").connect_timeout(ANSWER_TIME);

        // Anyone can get a certificate from the system's roots, so there only the name tells.
        let has_system_roots = roots.as_deref() == Some(SYSTEM_ROOTS);
        let mode =
            mode.as_deref().unwrap_or(if has_system_roots { "verify-full" } else { "prefer" });
        let checks_name = mode == "verify-full";
        ensure!(checks_name || !has_system_roots, "sslrootcert=system needs sslmode=verify-full");
        ensure!(mode != "verify-ca" || roots.is_some(), "sslmode=verify-ca needs sslrootcert=FILE");
        let tries = match mode {
            "disable" => (SslMode::Disable, None),
            "allow" => (SslMode::Disable, Some(SslMode::Require)),
            "prefer" => (SslMode::Prefer, Some(SslMode::Disable)),
            "require" | "verify-ca" | "verify-full" => (SslMode::Require, None),
            _ => bail!("sslmode takes disable, allow, prefer, require, verify-ca or verify-full"),
        };
        let is_socket = config.get_hostaddrs().is_empty()
            && config.get_hosts().iter().all(|host| matches!(host, Host::Unix(_)));
        let (first_try, second_try) = if is_socket { (SslMode::Disable, None) } else { tries };
        let roots = roots.as_deref().or(checks_name.then_some(SYSTEM_ROOTS));
        let tls = MakeRustlsConnect::new(Checks::new(roots, checks_name)?.into_config()?);
        Ok(Self { config, tls, first_try, second_try })
    }

    pub async fn connect(&self) -> Result<Client, tokio_postgres::Error> {
        match (self.connect_with(self.first_try).await, self.second_try) {
            (Err(error), Some(mode)) => self.connect_with(mode).await.map_err(|_| error),
            (outcome, _) => outcome,
        }
    }

    async fn connect_with(&self, mode: SslMode) -> Result<Client, tokio_postgres::Error> {
        let (client, connection) =
            self.config.clone().ssl_mode(mode).connect(self.tls.clone()).await?;
        tokio::spawn(connection);
        Ok(client)
    }
}

/// The URL without a parameter that tokio-postgres would refuse, and that parameter's last value.
fn take_parameter(url: &str, key: &str) -> (String, Option<String>) {
    let Some((address, query)) = url.rsplit_once('?') else { return (url.to_owned(), None) };
    let value_of = |pair: &str| {
        let value = pair.strip_prefix(key)?.strip_prefix('=')?;
        Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
    };
    let others: Vec<_> = query.split('&').filter(|pair| value_of(pair).is_none()).collect();
    (format!("{address}?{}", others.join("&")), query.rsplit('&').find_map(value_of))
}
