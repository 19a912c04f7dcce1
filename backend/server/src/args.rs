//! The flags of `passlens serve`. Each has an environment variable.

use std::env;
use std::path::PathBuf;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use clap::value_parser;

#[derive(Clone, Debug, clap::Args)]
pub struct ServeArgs {
    /// The address to listen on. Port 0 takes any free port.
    #[arg(long, env = "PASSLENS_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: String,

    /// A folder of tests to serve beside the built-in ones. May be repeated.
    #[arg(long, env = "PASSLENS_CORPUS", value_name = "DIR", value_delimiter = ':')]
    pub corpus: Vec<PathBuf>,

    /// A C or C++ project to serve. Each source opens with its flags from compile_commands.json.
    #[arg(long, env = "PASSLENS_PROJECT", value_name = "DIR")]
    pub project: Option<PathBuf>,

    /// The folder of the project's compile_commands.json [default: the project, or a folder in it]
    #[arg(short = 'p', long, env = "PASSLENS_BUILD_DIR", value_name = "DIR", requires = "project")]
    pub build_dir: Option<PathBuf>,

    /// The llvm-project whose update_*_test_checks.py make the patch of a comparison.
    #[arg(long, env = "PASSLENS_CHECKOUT", value_name = "DIR")]
    pub checkout: Option<PathBuf>,

    /// The folder for short links and the search index [default: ~/.local/share/passlens]
    #[arg(long, env = "PASSLENS_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,

    /// Where to keep short links: postgres://USER:PASSWORD@HOST/NAME, or sqlite:FILE
    /// [default: links.sqlite in the data folder]
    #[arg(long, env = "PASSLENS_DATABASE", value_name = "URL", hide_env_values = true)]
    pub database: Option<String>,

    /// The path that a proxy serves passlens under, such as /passlens.
    #[arg(long, env = "PASSLENS_BASE_PATH", value_name = "PATH", default_value = "/")]
    #[arg(value_parser = base_path, help_heading = "Behind a proxy")]
    pub base_path: String,

    /// A host name that users reach this server by. May be repeated.
    #[arg(long, env = "PASSLENS_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    #[arg(help_heading = "Behind a proxy")]
    pub allow_host: Vec<String>,

    /// Take the client's address from the last entry of X-Forwarded-For.
    #[arg(long, env = "PASSLENS_TRUST_PROXY", value_parser = BoolishValueParser::new())]
    #[arg(help_heading = "Behind a proxy")]
    pub trust_proxy: bool,

    /// Searches, parts of traces and POST requests that one client may make in a minute. 0 is no limit.
    #[arg(long, env = "PASSLENS_RATE_LIMIT", value_name = "COUNT", default_value_t = 1200)]
    #[arg(help_heading = "Limits")]
    pub rate_limit: u32,

    /// The space that all short links may take together.
    #[arg(long, env = "PASSLENS_LINK_STORAGE_MB", value_name = "MB", default_value_t = 2048)]
    #[arg(help_heading = "Limits")]
    pub link_storage_mb: u32,

    /// The time that one page of search results may take.
    #[arg(long, env = "PASSLENS_SEARCH_TIME_MS", value_name = "MS", default_value_t = 5000)]
    #[arg(help_heading = "Limits")]
    pub search_time_ms: u32,

    /// The time that built-in work may take for one request, or for one test of a corpus.
    #[arg(long, env = "PASSLENS_JOB_SECONDS", value_name = "SECONDS", default_value_t = 20)]
    #[arg(value_parser = value_parser!(u32).range(1..), help_heading = "Limits")]
    pub job_seconds: u32,

    /// The memory that all jobs may take together, those of the LLVM engine included.
    #[arg(long, env = "PASSLENS_JOB_MEMORY_MB", value_name = "MB", default_value_t = 1024)]
    #[arg(value_parser = value_parser!(u32).range(64..), help_heading = "Limits")]
    pub job_memory_mb: u32,

    /// The least time between two looks for changed files.
    #[arg(long, env = "PASSLENS_RESCAN_MS", value_name = "MS", default_value_t = 2000)]
    #[arg(help_heading = "Limits")]
    pub rescan_ms: u32,

    /// Index the tests, but do not run them to find their status.
    #[arg(long, env = "PASSLENS_SKIP_RUNS", value_parser = BoolishValueParser::new())]
    #[arg(help_heading = "Limits")]
    pub skip_runs: bool,

    /// The form of the log, which goes to standard error.
    #[arg(long, env = "PASSLENS_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    #[arg(help_heading = "Log")]
    pub log_format: LogFormat,

    /// off, error, warn, info (every request) or debug (also assets and health checks).
    #[arg(long, env = "PASSLENS_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    #[arg(help_heading = "Log")]
    pub log_level: tracing::level_filters::LevelFilter,

    /// The pages are drawn for `passlens export`, and so offer nothing that needs a server.
    #[arg(skip)]
    pub is_export: bool,

    #[command(flatten)]
    pub llvm: passlens_llvm::LlvmArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl ServeArgs {
    pub(crate) fn data_folder(&self) -> anyhow::Result<PathBuf> {
        let shared = env::var_os("XDG_DATA_HOME").filter(|path| !path.is_empty());
        let shared =
            shared.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/share")));
        let folder = self.data.clone().or_else(|| Some(shared?.join("passlens")));
        folder.context("there is no home folder to keep data in; name a folder with --data")
    }
}

/// With a slash at each end.
fn base_path(text: &str) -> Result<String, &'static str> {
    let names = text.split('/').filter(|name| !name.is_empty());
    let is_plain = |name: &str| {
        !name.starts_with('.')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c))
    };
    if !names.clone().all(is_plain) {
        return Err("give a path such as /tools/passlens, of letters, digits and - . _ ~");
    }
    Ok(names.fold("/".to_owned(), |path, name| path + name + "/"))
}

#[cfg(test)]
mod tests {
    use clap::Args;

    use super::*;

    #[test]
    fn every_flag_has_a_variable_of_its_name() {
        for flag in ServeArgs::augment_args(clap::Command::new("serve")).get_arguments() {
            let expected = format!("PASSLENS_{}", flag.get_id().as_str().to_uppercase());
            assert_eq!(flag.get_env(), Some(expected.as_ref()));
        }
    }

    #[test]
    fn a_base_path_gets_its_slashes_and_holds_no_host() {
        assert_eq!(base_path("tools/passlens").as_deref(), Ok("/tools/passlens/"));
        assert_eq!(base_path("").as_deref(), Ok("/"));
        assert!(base_path("https://example.com/passlens").is_err());
    }
}
