//! `pourjudge exhaust`.

use std::path::PathBuf;

use pourjudge::commands::exhaust::{Exhaust, exhaust};
use pourjudge::model::Shard;

use super::search::SearchArgs;
use super::{Failure, Status, terminal};

/// Try a program on every legal input of a jug problem, smallest first
///
/// It reports the first input that fails, or that all passed. Ctrl-C stops it and says how far it
/// got.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge exhaust pots solution.cpp
  pourjudge exhaust pour-water solution.py --up-to 60 --keep-going
  pourjudge exhaust pour-water solution.cpp --shard 2/8 --out part-2")]
pub struct Args {
    /// Try only the inputs with no capacity or target above N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    up_to: Option<u32>,
    /// Go on after a failure, and count the failures by kind
    #[arg(long)]
    keep_going: bool,
    /// Keep the progress and results.json in this folder, and resume from it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Try only part K of N; `merge` joins the parts' --out folders
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let options = Exhaust {
        up_to: args.up_to,
        keep_going: args.keep_going,
        shard: args.shard.unwrap_or(Shard::WHOLE),
        out: args.out,
    };
    args.search.run(|judge, problem, source, watch| {
        let result = exhaust(judge, &problem, source, &options, watch)?;
        if options.out.is_some() && result.outcome.interrupted {
            terminal::note("the same command resumes the search");
        }
        Ok(result)
    })
}
