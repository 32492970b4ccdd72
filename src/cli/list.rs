//! `pourjudge list`.

use super::{Failure, Status};

/// List the problems at hand
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge list")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`list` is not written yet"))
}
