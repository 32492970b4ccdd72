//! `pourjudge merge`.

use std::path::PathBuf;

use pourjudge::commands::merge::merge;
use pourjudge::model::Results;
use pourjudge::report::Report;

use super::output::OutputFlags;
use super::{Failure, Status, grade};

/// Join the outputs of --shard K/N runs of grade, verify or exhaust
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge grade pots submissions.zip --shard 1/2 --out part-1
  pourjudge grade pots submissions.zip --shard 2/2 --out part-2
  pourjudge merge part-1 part-2 --out results")]
pub struct Args {
    /// The --out folder of each shard, in any order
    #[arg(required = true, value_name = "SHARD_DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the joined results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let merged = merge(&args.shards, &args.out).map_err(Failure::from);
    let empty = Report::Programs(Results::new("merge"));
    (args.output).deliver(merged, empty, |report| grade::epilogue(report, &args.out))
}
