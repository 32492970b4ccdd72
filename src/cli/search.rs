//! What `exhaust` and `stress` share: their arguments, the progress bar, Ctrl-C and `--save`.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use pourjudge::judge::Judge;
use pourjudge::model::{Results, Source};
use pourjudge::problem::Problem;
use pourjudge::workflow::counterexample::{Watch, save};
use pourjudge::workflow::verify::settle_time_limit;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::flags::{JudgeFlags, LimitFlags, ProgramFlags};
use super::output::OutputFlags;
use super::{Failure, Status, terminal};

#[derive(clap::Args)]
#[command(next_help_heading = None::<&str>)]
pub struct SearchArgs {
    /// A path, a name in ./problems/, or a bundled problem
    problem: String,
    /// An executable, a source file, or a folder or zip of sources
    submission: PathBuf,
    /// Write the counterexample into this folder as a test
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl SearchArgs {
    /// Prepares and runs `search`, and delivers its results.
    pub fn run(
        mut self,
        search: impl FnOnce(&Judge, &mut Problem, &Source, Watch<'_>) -> Result<Results, Failure>,
    ) -> Result<Status, Failure> {
        self.output.files = vec![self.submission.clone()];
        let results = self.output.deliver(&self.problem, || {
            let mut problem = self.limits.problem(&self.problem)?;
            let source = self
                .program
                .read(&self.submission, &problem, &self.output)?;
            let judge = self.judge.judge()?;
            settle_time_limit(&judge, &mut problem)?;
            let bar = OnceLock::new();
            let watch = Watch {
                interrupted: &*interruption()?,
                on_progress: &|checked, total| {
                    let start = || {
                        // What an earlier run did says nothing about the time left.
                        let bar = terminal::progress(total, "inputs").with_position(checked);
                        bar.reset_eta();
                        bar
                    };
                    bar.get_or_init(start).set_position(checked);
                },
            };
            search(&judge, &mut problem, &source, watch)
        })?;
        // After the results are out, so that a folder that cannot be written does not cost them.
        let searches = results.submissions.iter().flat_map(|one| &one.search);
        for (example, folder) in searches.flat_map(|one| &one.counterexample).zip(&self.save) {
            terminal::note(&format!("saved as {}", save(example, folder)?.display()));
        }
        Ok(Status::of(&results))
    }
}

/// A flag that the first SIGINT or SIGTERM sets. A second Ctrl-C ends the process at once.
fn interruption() -> std::io::Result<Arc<AtomicBool>> {
    let flag = Arc::default();
    signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&flag))?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}
