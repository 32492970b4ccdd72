//! `pourjudge solve`.

use super::{Failure, Status};

/// Print the reference answer to a jug problem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge solve pots case.in")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`solve` is not written yet"))
}
