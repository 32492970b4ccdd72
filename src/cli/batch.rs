//! `pourjudge batch`.

use std::io::{self, BufReader, IsTerminal, Write};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};

use pourjudge::commands::batch::{self, Reply};
use pourjudge::model::Verdict;
use pourjudge::report;

use super::flags::JudgeFlags;
use super::{Failure, Status, terminal};

/// Judge a stream of programs: JSON Lines in, and a line of JSON out for each as soon as it is judged
#[derive(clap::Args)]
#[command(after_help = "\
Requests:
  {\"id\": 1, \"path\": \"solutions/bfs.cpp\", \"problem\": \"pots\"}
  {\"id\": 2, \"language\": \"python\", \"source\": \"print(4)\", \"problem\": {\"test\": [{\"output\": \"4\"}]}}

Examples:
  pourjudge batch < requests.jsonl > results.jsonl

The exit code is 0 if every request was judged, whatever the verdicts, and 2 if not.")]
pub struct Args {
    /// Leave out what students may not see of hidden tests
    #[arg(long)]
    student_view: bool,
    #[command(flatten)]
    judge: JudgeFlags,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let judge = args.judge.judge()?;
    if io::stdin().is_terminal() {
        terminal::note(
            "reading requests from the terminal, one JSON object on each line; Ctrl-D ends them",
        );
    }
    let has_errors = AtomicBool::new(false);
    let input = BufReader::with_capacity(64 << 10, io::stdin());
    batch::run(&judge, input, args.student_view, |reply| {
        has_errors.fetch_or(
            reply.result.verdict() == Verdict::JudgeError,
            Ordering::Relaxed,
        );
        if let Err(error) = write(&reply) {
            terminal::error(&format!("cannot write a result: {error}"));
            // The other workers may be waiting for a line. The sandboxes end with this process.
            process::exit(2);
        }
    });
    Ok(if has_errors.into_inner() {
        Status::Broken
    } else {
        Status::Success
    })
}

fn write(reply: &Reply<'_>) -> io::Result<()> {
    let mut line = Vec::new();
    report::json_line(reply, &mut line)?;
    io::stdout().write_all(&line)
}
