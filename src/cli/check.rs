//! `pourjudge check`.

use super::{Failure, Status};

/// Judge a saved output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge check pots case.in case.out")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`check` is not written yet"))
}
