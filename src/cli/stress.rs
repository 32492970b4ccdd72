//! `pourjudge stress`.

use super::{Failure, Status};

/// Try a program on generated inputs and shrink the failure
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge stress pour-water solution.cpp --for 30s")]
pub struct Args {}

pub fn run(_args: Args) -> Result<Status, Failure> {
    Err(Failure::new("`stress` is not written yet"))
}
