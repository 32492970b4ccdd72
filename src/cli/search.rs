//! What `exhaust` and `stress` share: their arguments, the progress bar, Ctrl-C and `--save`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use pourjudge::commands::search::{SearchResult, Watch, save};
use pourjudge::judge::Judge;
use pourjudge::model::Source;
use pourjudge::problem::Problem;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::flags::{JudgeFlags, LimitFlags, ProgramFlags};
use super::output::OutputFlags;
use super::{Failure, Status, terminal};

#[derive(clap::Args)]
#[command(next_help_heading = None::<&str>)]
pub struct SearchArgs {
    /// A path, a name in ./problems/, or a bundled problem
    problem: String,
    /// An executable, a source file, or a folder or archive of sources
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
        search: impl FnOnce(&Judge, Problem, &Source, Watch<'_>) -> Result<SearchResult, Failure>,
    ) -> Result<Status, Failure> {
        self.output.files = vec![self.submission.clone()];
        let work = || {
            let problem = self.limits.problem(&self.problem)?;
            let source = self
                .program
                .read(&self.submission, &problem, &self.output)?;
            let (judge, bar) = (self.judge.judge()?, terminal::Bar::new("inputs"));
            let watch = Watch {
                interrupted: &*interruption()?,
                on_progress: &|checked, total| bar.show(checked, total),
            };
            search(&judge, problem, &source, watch)
        };
        let result = work();
        let example = result
            .as_ref()
            .ok()
            .and_then(|it| it.outcome.counterexample.clone());
        let status = self
            .output
            .deliver_programs(&self.problem, result.map(Into::into))?;
        // After the results are out, so that a folder that cannot be written does not cost them.
        if let Some((example, folder)) = example.zip(self.save) {
            terminal::note(&format!("saved as {}", save(&example, &folder)?.display()));
        }
        Ok(status)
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
