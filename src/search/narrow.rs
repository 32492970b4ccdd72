//! Narrows a failed run of many cases down to the cases at fault.

use super::searcher::{SerialRunner, Stop};
use crate::jugs::{Case, Rules};
use crate::model::{Limits, Ruling, TestResult, Usage, Verdict};
use crate::problem::Test;

/// One case that failed, or several that failed only together.
pub(super) struct Suspect {
    pub(super) cases: Vec<Case>,
    /// The place of the last of them in the run, counted from 1.
    pub(super) place: usize,
    pub(super) ruling: Ruling,
}

pub(super) fn test_of(rules: &Rules, cases: &[Case]) -> Test {
    Test::new("search", rules.write_input(cases).into_bytes())
}

pub(super) struct Narrower<'a> {
    pub(super) rules: &'a Rules,
    pub(super) cold: SerialRunner<'a>,
    /// Whether to look on after the first suspect.
    pub(super) finds_all: bool,
}

impl Narrower<'_> {
    /// The suspects among `cases`, which failed with `ruling` and follow `before` others.
    ///
    /// There are none if the run only broke a limit because it held so many cases.
    pub(super) fn narrow(
        &mut self,
        cases: &[Case],
        before: usize,
        ruling: Ruling,
    ) -> Result<Vec<Suspect>, Stop> {
        let whole = Suspect {
            cases: cases.to_vec(),
            place: before + cases.len(),
            ruling,
        };
        if cases.len() == 1 {
            return Ok(vec![whole]);
        }
        let (left, right) = cases.split_at(cases.len() / 2);
        let (mut suspects, mut usages) = (Vec::new(), Vec::new());
        for (half, before) in [(left, before), (right, before + left.len())] {
            let result = self.judge(half)?;
            usages.push(result.usage);
            if !result.verdict().is_accepted() {
                suspects.extend(self.narrow(half, before, result.ruling)?);
            }
            if !suspects.is_empty() && !self.finds_all {
                break;
            }
        }
        let limits = &self.cold.searcher.session.problem().limits;
        if suspects.is_empty() && !add_up_to(whole.ruling.verdict, &usages, limits) {
            suspects.push(self.thin_out(whole)?);
        }
        Ok(suspects)
    }

    /// Drops cases from a failing sequence, in ever smaller chunks, until each one is needed.
    fn thin_out(&mut self, mut suspect: Suspect) -> Result<Suspect, Stop> {
        let mut placed: Vec<_> = (suspect.place + 1 - suspect.cases.len()..)
            .zip(suspect.cases.clone())
            .collect();
        let mut chunk = placed.len() / 2;
        while chunk > 0 {
            let length = placed.len();
            for start in (0..length).step_by(chunk).rev() {
                let mut rest = placed.clone();
                rest.drain(start..placed.len().min(start + chunk));
                let Some(&(place, _)) = rest.last() else {
                    continue;
                };
                let cases: Vec<_> = rest.iter().map(|&(_, case)| case).collect();
                let ruling = self.judge(&cases)?.ruling;
                if ruling.verdict == suspect.ruling.verdict {
                    suspect = Suspect {
                        cases,
                        place,
                        ruling,
                    };
                    placed = rest;
                }
            }
            if placed.len() == length {
                chunk /= 2;
            }
        }
        Ok(suspect)
    }

    fn judge(&mut self, cases: &[Case]) -> Result<TestResult, Stop> {
        self.cold.judge(&test_of(self.rules, cases))
    }
}

/// Whether what the `halves` of a run used explains why the whole broke a limit. If it does not,
/// one case left something behind that made another run away.
fn add_up_to(verdict: Verdict, halves: &[Usage], limits: &Limits) -> bool {
    let (used, limit): (fn(&Usage) -> f64, _) = match verdict {
        Verdict::TimeLimit => (|usage| usage.cpu_ms.max(usage.wall_ms), limits.time_ms),
        Verdict::MemoryLimit => (|usage| usage.memory_kib as f64, limits.memory_bytes >> 10),
        Verdict::OutputLimit => (|usage| usage.output_bytes as f64, limits.output_bytes),
        _ => return false,
    };
    // Half of the limit leaves room for noise, and for a cost that grows faster than the cases.
    halves.iter().map(used).sum::<f64>() * 2.0 >= limit as f64
}
