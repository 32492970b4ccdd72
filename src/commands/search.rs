//! What `exhaust` and `stress` share: running a search, and its result.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::error::CommandError;
use crate::judge::{Detected, Session};
use crate::language::Profile;
use crate::model::{
    Counterexample, Isolation, Provenance, Results, Ruling, SearchOutcome, SubmissionResult,
    Verdict,
};
use crate::search::{self, Found, SearchState, Searcher, Stop};

/// How long a failure is repeated at most, to tell it from a flaky one.
const CONFIRM_FOR: Duration = Duration::from_millis(300);

const UNSET_VARIABLE: &str = "The program probably reads a local variable before setting it. \
    `run` starts those at 0 and passes this input, but other judges and compilers may not.";

/// A caller's hold on a running search.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Once this is set, the search ends and says how far it got.
    pub interrupted: &'a AtomicBool,
    /// Gets the number of cases tried so far, and of how many if that is known.
    pub on_progress: &'a (dyn Fn(u64, Option<u64>) + Sync),
}

/// Builds `program` so that unset variables show, lets `search` run it, and explains what that finds.
pub(super) fn run(
    session: Session<'_>,
    program: Detected,
    watch: Watch<'_>,
    state: &mut SearchState,
    search: impl FnOnce(Searcher<'_>, &mut SearchState) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (graded, session) = (program.plan?, session.with_profile(Profile::Search));
    let mut plan = graded.clone();
    plan.profile = Profile::Search;
    let program = &session.context.build_submission(&plan)?;
    let searcher = Searcher {
        session: &session,
        program,
        interrupted: watch.interrupted,
        budget: None,
        withheld: None,
        confirm_for: CONFIRM_FOR,
    };
    search(searcher, state)?;
    let Some(Found { example, .. }) = &mut state.confirmed else {
        return Ok(());
    };
    let session = session.with_profile(graded.profile);
    let test = search::test_of_example(session.problem(), example);
    session.explain_one(&graded, &test, &mut example.ruling);
    if program.has_filled_locals()
        && let Ok(graded) = session.context.build_submission(&graded)
        && session.runner(&graded).judge(&test).verdict().is_accepted()
    {
        example.ruling.advise(UNSET_VARIABLE);
    }
    Ok(())
}

/// The program and the problem of a search.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Heading {
    problem: String,
    origin: String,
    isolation: Isolation,
    name: String,
    language: Option<String>,
    max_score: f64,
    provenance: Option<Provenance>,
}

impl Heading {
    pub(super) fn new(session: &Session<'_>, program: &Detected) -> Self {
        let problem = session.problem();
        Self {
            problem: problem.name.clone(),
            origin: problem.origin.to_string(),
            isolation: session.context.judge.isolation(),
            name: program.name.clone(),
            language: program.language(),
            max_score: problem.scoring.max_score,
            provenance: program.provenance.clone(),
        }
    }
}

/// The result of `exhaust` or `stress`.
#[derive(Clone)]
pub struct SearchResult {
    pub(super) heading: Heading,
    pub(super) seed: Option<u64>,
    pub outcome: SearchOutcome,
    /// The ruling that ended the search and says nothing about any input, such as `CE` or `JE`.
    fault: Option<Ruling>,
}

impl SearchResult {
    /// The result of a search that got as far as `state`, with no claim that it is complete.
    pub(super) fn new(
        heading: Heading,
        up_to: Option<u32>,
        state: SearchState,
        stop: Option<Stop>,
    ) -> Self {
        let outcome = SearchOutcome {
            up_to,
            interrupted: matches!(stop, Some(Stop::Interrupted)),
            ..state.into()
        };
        let fault = match stop {
            Some(Stop::Fault(ruling)) => Some(ruling),
            _ => None,
        };
        Self {
            heading,
            seed: None,
            outcome,
            fault,
        }
    }

    pub(super) fn ruling(&self) -> Ruling {
        let outcome = &self.outcome;
        match (
            &self.fault,
            outcome.counterexample.as_ref().or(outcome.flaky.as_ref()),
        ) {
            (Some(fault), _) => fault.clone(),
            (None, Some(example)) => Ruling {
                detail: None,
                ..example.ruling.clone()
            },
            (None, None) if outcome.interrupted => Ruling::remark(
                Verdict::Skipped,
                "The search was interrupted. Nothing had failed by then.",
            ),
            (None, None) => Ruling::plain(Verdict::Accepted),
        }
    }
}

impl From<SearchResult> for Results {
    fn from(search: SearchResult) -> Self {
        let (ruling, heading) = (search.ruling(), search.heading);
        let mut entry = SubmissionResult::untested(heading.name, ruling, heading.max_score);
        if entry.verdict().is_accepted() {
            entry.score = Some(heading.max_score);
        }
        entry.language = heading.language;
        entry.provenance = heading.provenance;
        entry.search = Some(search.outcome);
        Self {
            origin: Some(heading.origin),
            isolation: Some(heading.isolation),
            seed: search.seed,
            submissions: vec![entry],
            ..Self::new(heading.problem)
        }
    }
}

/// Writes `example` into `folder` as a test named by its content, and returns the input's path.
pub fn save(example: &Counterexample, folder: &Path) -> Result<PathBuf, CommandError> {
    let hash = blake3::hash(example.input.as_bytes()).to_hex();
    let path = folder.join(format!("counterexample-{}.in", &hash[..8]));
    let write = || {
        fs::create_dir_all(folder)?;
        if let Some(answer) = &example.answer {
            fs::write(path.with_extension("ans"), answer)?;
        }
        fs::write(&path, &example.input)
    };
    write().map_err(CommandError::writing(&path))?;
    Ok(path)
}
