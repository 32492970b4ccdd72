//! Turns the end of a search into results.

use serde::{Deserialize, Serialize};

use crate::judge::{Judge, Session};
use crate::model::{
    Isolation, Provenance, Results, Ruling, SearchOutcome, Source, SubmissionResult, Verdict,
};
use crate::search::{Halt, Progress};

/// What the results say whatever the search finds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Heading {
    problem: String,
    origin: String,
    isolation: Isolation,
    name: String,
    language: Option<String>,
    max_score: f64,
    pub(super) provenance: Option<Provenance>,
}

impl Heading {
    pub(super) fn new(judge: &Judge, session: &Session<'_>, source: &Source) -> Self {
        let problem = session.problem();
        // A program that cannot be identified cannot be built either, which says why.
        let (language, provenance) = session.provenance(source);
        Self {
            problem: problem.name.clone(),
            origin: problem.origin.to_string(),
            isolation: judge.isolation(),
            name: source.name.clone(),
            language,
            max_score: problem.scoring.max_score,
            provenance,
        }
    }

    /// The results of a search that found `outcome`, and ended early if there is a `halt`.
    pub(super) fn results(&self, mut outcome: SearchOutcome, halt: Option<Halt>) -> Results {
        outcome.interrupted = matches!(halt, Some(Halt::Stopped));
        outcome.complete &= halt.is_none();
        let ruling = match (halt, &outcome.counterexample, &outcome.flaky) {
            (Some(Halt::Fault(ruling)), ..) => ruling,
            (_, Some(example), _) | (_, None, Some(example)) => Ruling {
                detail: None,
                ..example.ruling.clone()
            },
            (Some(Halt::Stopped), None, None) => Ruling::remark(
                Verdict::Skipped,
                "The search was interrupted. Nothing had failed by then.",
            ),
            (None, None, None) => Ruling::plain(Verdict::Accepted),
        };
        let mut submission = SubmissionResult::untested(&self.name, ruling, self.max_score);
        if submission.verdict().is_accepted() {
            submission.score = Some(self.max_score);
        }
        submission.language = self.language.clone();
        submission.provenance = self.provenance.clone();
        submission.search = Some(outcome);
        Results {
            origin: Some(self.origin.clone()),
            isolation: Some(self.isolation),
            submissions: vec![submission],
            ..Results::new(&self.problem)
        }
    }
}

/// What `progress` found, with no claim that it is complete.
pub(super) fn outcome(progress: Progress) -> SearchOutcome {
    SearchOutcome {
        checked: progress.checked,
        counterexample: progress.confirmed.map(|found| found.example),
        flaky: progress.flaky.map(|mut found| {
            let ruling = &mut found.example.ruling;
            ruling.message = format!("Flaky: a fresh run passed this input. {}", ruling.message);
            let hint =
                "Look for uninitialised memory, random numbers, threads, or a time near the limit.";
            ruling.detail_mut().hint = Some(hint.into());
            found.example
        }),
        failures: progress.failures,
        ..SearchOutcome::default()
    }
}
