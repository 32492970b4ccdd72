//! Chooses the checker from the tables `[checker]`, `[interactor]` and `[jugs]`.

use super::loader::Loader;
use super::manifest::{CheckerKind, CheckerTable};
use crate::jugs::Rules;
use crate::problem::{
    Checker, Comparison, Problem, ProblemError, Protocol, Spacing, Tolerance, Validator,
};

const ACCEPT_PE: &str = "accept_presentation_errors";
const DEFAULT_TOLERANCE: f64 = 1e-6;

impl Loader<'_> {
    /// Sets the checker of `problem`, whose interactor is already set.
    pub(super) fn set_checker(
        &self,
        jugs: Option<Rules>,
        checker: Option<CheckerTable>,
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        let interactive = problem.interactor.is_some();
        let table = checker.as_ref();
        problem.accept_presentation_errors =
            table.and_then(|table| table.accept_presentation_errors) == Some(true);
        problem.checker = match (jugs, checker) {
            (Some(_), _) if interactive => {
                return Err(self
                    .text
                    .mistake("interactor", "a jug problem is not interactive"));
            }
            (Some(rules), table) => {
                self.refuse_keys(&table.unwrap_or_default(), &[ACCEPT_PE], "a jug problem")?;
                Checker::Jugs(rules)
            }
            (None, None) if interactive => Checker::Interactor,
            (None, table) => self.checker(table.unwrap_or_default())?,
        };
        let interactor = problem.interactor.as_ref();
        if interactor.is_some_and(|it| it.protocol == Protocol::Icpc)
            && !matches!(problem.checker, Checker::Interactor)
        {
            let message = "an icpc interactor gives the verdict, so there is nothing to check";
            return Err(self.text.mistake("checker", message));
        }
        Ok(())
    }

    fn checker(&self, table: CheckerTable) -> Result<Checker, ProblemError> {
        let tolerances = [
            table.tolerance,
            table.absolute_tolerance,
            table.relative_tolerance,
        ];
        let [both, absolute, relative] = tolerances.map(|amount| amount.map(|it| it.0));
        let has_tolerance = both.or(absolute).or(relative).is_some();
        let kind = table.kind.unwrap_or(match table.program {
            Some(_) => CheckerKind::Program,
            None if has_tolerance => CheckerKind::Numbers,
            None => CheckerKind::Tokens,
        });
        if kind == CheckerKind::Program {
            self.refuse_keys(
                &table,
                &["kind", "program", "protocol"],
                "a checker program",
            )?;
            let (Some(program), Some(protocol)) = (table.program, table.protocol) else {
                let message =
                    "a checker needs `program`, and `protocol` as \"testlib\" or \"icpc\"";
                return Err(self.text.mistake("checker", message));
            };
            let source = self.source("checker.program", &program)?;
            return Ok(Checker::Programs(vec![Validator { source, protocol }]));
        }
        let mut allowed = vec!["kind", "ignore_case", ACCEPT_PE];
        if kind == CheckerKind::Numbers {
            allowed.extend(["tolerance", "absolute_tolerance", "relative_tolerance"]);
        }
        self.refuse_keys(&table, &allowed, "this kind of checker")?;
        let both = both.or((!has_tolerance).then_some(DEFAULT_TOLERANCE));
        Ok(Checker::Compare(Comparison {
            spacing: match kind {
                CheckerKind::Lines => Spacing::Lines,
                CheckerKind::Exact => Spacing::Exact,
                _ => Spacing::Tokens,
            },
            ignore_case: table.ignore_case.unwrap_or(false),
            tolerance: (kind == CheckerKind::Numbers).then(|| Tolerance {
                absolute: absolute.or(both).unwrap_or(0.0),
                relative: relative.or(both).unwrap_or(0.0),
            }),
            spacing_is_wrong_answer: false,
        }))
    }

    /// Refuses a key of `[checker]` that would have no effect on `subject`.
    fn refuse_keys(
        &self,
        table: &CheckerTable,
        allowed: &[&str],
        subject: &str,
    ) -> Result<(), ProblemError> {
        let keys = [
            ("kind", table.kind.is_some()),
            ("ignore_case", table.ignore_case.is_some()),
            ("tolerance", table.tolerance.is_some()),
            ("absolute_tolerance", table.absolute_tolerance.is_some()),
            ("relative_tolerance", table.relative_tolerance.is_some()),
            ("program", table.program.is_some()),
            ("protocol", table.protocol.is_some()),
            (ACCEPT_PE, table.accept_presentation_errors.is_some()),
        ];
        match keys
            .iter()
            .find(|(key, given)| *given && !allowed.contains(key))
        {
            Some((key, _)) => Err(self.text.mistake(
                &format!("checker.{key}"),
                format!("`{key}` does not apply to {subject}"),
            )),
            None => Ok(()),
        }
    }
}
