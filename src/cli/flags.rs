//! The flags that several commands share. Those for output are in `output`.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use pourjudge::model::Limits;

/// How programs are run.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct JudgeFlags {
    /// How many programs to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Run programs with limits but no isolation; only for code that you trust
    #[arg(long)]
    pub no_sandbox: bool,
}

impl JudgeFlags {
    /// How many programs to run at once.
    pub fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.jobs.map_or_else(cores, usize::from)
    }
}

/// Limits in place of the problem's.
#[derive(clap::Args)]
#[command(next_help_heading = "Tests and limits")]
pub struct LimitFlags {
    /// CPU time for each test, such as 1s or 250ms
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Memory for each test, such as 64MiB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
    /// Output for each test, such as 8MiB
    #[arg(long, value_name = "SIZE", value_parser = size)]
    output_limit: Option<u64>,
}

impl LimitFlags {
    /// Replaces the limits that were given.
    pub fn apply(&self, limits: &mut Limits) {
        if let Some(time) = self.time_limit {
            limits.time_ms = time.as_millis() as u64;
        }
        limits.memory_bytes = self.memory_limit.unwrap_or(limits.memory_bytes);
        limits.output_bytes = self.output_limit.unwrap_or(limits.output_bytes);
    }
}

/// Tests and limits in place of the problem's.
#[derive(clap::Args)]
#[command(next_help_heading = "Tests and limits")]
pub struct TestFlags {
    /// Use the tests in this folder in place of the problem's
    #[arg(long, value_name = "DIR")]
    pub tests: Option<PathBuf>,
    /// Also run the tests that can no longer change the verdict or score
    #[arg(long)]
    pub all_tests: bool,
    #[command(flatten)]
    pub limits: LimitFlags,
}

/// The seed of generated inputs.
#[derive(clap::Args)]
#[command(next_help_heading = "Tests and limits")]
pub struct SeedFlag {
    /// Generate the same inputs as an earlier run [default: a fresh seed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

/// Parses a time such as `1s`, `1.5s` or `250ms`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const RANGE: std::ops::RangeInclusive<Duration> =
        Duration::from_millis(1)..=Duration::from_hours(24 * 365);
    match humantime::parse_duration(text) {
        Ok(time) if RANGE.contains(&time) => Ok(time),
        Ok(_) => Err("a time must be from 1ms to a year"),
        Err(_) => Err("write a number with a unit, such as 1s, 250ms or 5min"),
    }
}

/// Parses a size such as `64MiB`. A bare number is refused: bytes or mebibytes could be meant.
fn size(text: &str) -> Result<u64, &'static str> {
    match text.parse::<bytesize::ByteSize>() {
        Ok(size) if text.ends_with(char::is_alphabetic) => Some(size.as_u64())
            .filter(|bytes| (1..=bytesize::TIB).contains(bytes))
            .ok_or("a size must be from 1B to 1TiB"),
        _ => Err("write a number with a unit, such as 64MiB or 1GiB"),
    }
}
