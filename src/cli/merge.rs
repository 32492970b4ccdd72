//! `pourjudge merge`.

use super::{Failure, Status};

/// Join the outputs of --shard runs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge merge part-1 part-2 --out results")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`merge` is not written yet"))
}
