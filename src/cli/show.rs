//! `pourjudge show`.

use super::{Failure, Status};

/// Show a problem's statement, limits and samples
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge show pots")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`show` is not written yet"))
}
