//! Chooses the checker from the tables `[checker]`, `[interactor]` and `[jugs]`.

use super::groups::InlineTests;
use super::loader::Loader;
use super::manifest::{CheckerKind, CheckerTable};
use crate::archive::text;
use crate::jugs::Rules;
use crate::model::Data;
use crate::problem::{
    Checker, Comparison, Extent, Problem, ProblemError, Protocol, Spacing, TestKind, Tolerance,
    Validator,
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
            extent: match kind {
                CheckerKind::Ending => Extent::Ending,
                CheckerKind::Regex => Extent::Pattern,
                _ => Extent::Whole,
            },
        }))
    }

    /// Refuses a `[[test]]` that its checker could not judge, and an answer that is no pattern.
    pub(super) fn check_answers(
        &self,
        inline: &InlineTests,
        problem: &Problem,
    ) -> Result<(), ProblemError> {
        let Checker::Compare(comparison) = problem.checker else {
            return Ok(());
        };
        for test in &problem.tests {
            let reason = match &test.answer {
                None if test.lacks_answer() && inline.contains_key(&test.name) => {
                    "this test needs an `output`, or an `exit_code` that is a number".to_owned()
                }
                Some(answer)
                    if comparison.extent == Extent::Pattern && test.kind() == TestKind::Program =>
                {
                    let bytes = answer.read().map_err(|cause| self.top.unreadable(cause))?;
                    match comparison.pattern(&text::decode_lines(&bytes)) {
                        Ok(_) => continue,
                        Err(error) => {
                            format!("the answer of {} is not a pattern: {error}", test.name)
                        }
                    }
                }
                _ => continue,
            };
            return Err(match (inline.get(&test.name), &test.answer) {
                (Some(number), _) => self.text.mistake(&format!("test.{number}.output"), reason),
                (None, Some(Data::File(path))) => ProblemError::Invalid {
                    path: path.clone(),
                    reason,
                },
                _ => self.top.invalid(reason),
            });
        }
        Ok(())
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
