//! `pourjudge doctor`.

use super::{Failure, Status};

/// Show what this host can isolate and which languages work
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge doctor")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`doctor` is not written yet"))
}
