//! The results of `verify`, in each format but JSON and HTML.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus};

use super::explain::{BOLD, pad, paint, widest};
use super::harmless::{harmless, harmless_line};
use super::junit::{suite, write};
use super::markdown::{escape, fenced, within_budget};
use super::rows::{Row, rows, summary};
use super::text::verdict_style;
use super::{github, words};
use crate::model::excerpt::shortened;
use crate::model::{CheckStatus, Results, SubmissionResult, Verification, VerifiedSolution};

pub fn text(found: &Verification) -> String {
    let mut page = String::new();
    for problem in &found.problems {
        let rows = rows(problem);
        let width = widest(rows.iter().map(|row| row.name)).min(48);
        page += &format!("{}\n", paint(BOLD, &problem.name));
        for row in rows {
            let (word, like) = row.label();
            let label = paint(verdict_style(like), &format!("{word:4}"));
            let peak = row
                .solution
                .map(|it| words::peak(&it.result))
                .unwrap_or_default();
            let (name, headline) = (pad(row.name, width), harmless_line(&row.headline));
            page += &format!("  {label}  {name}  {headline}{peak}\n");
            page.extend(
                row.lines
                    .iter()
                    .map(|line| format!("        {}\n", harmless_line(line))),
            );
        }
        page.push('\n');
    }
    page + &paint(BOLD, &summary(found)) + "\n"
}

/// Every row, with the name of its problem.
fn all_rows(found: &Verification) -> impl Iterator<Item = (&str, Row<'_>)> {
    (found.problems.iter())
        .flat_map(|problem| rows(problem).into_iter().map(|row| (&*problem.name, row)))
}

pub fn annotations(found: &Verification) -> String {
    let failed = all_rows(found).filter(|(_, row)| row.has_failed());
    let errors =
        failed.map(|(problem, row)| (format!("{problem}: {}", row.name), None, row.message()));
    let notice = (!found.problems.is_empty()).then(|| summary(found));
    github::commands(&found.name, found.error.as_deref(), errors, notice)
}

pub fn markdown(found: &Verification) -> String {
    let page = format!("## {}\n\n", escape(&found.name));
    if let Some(error) = &found.error {
        return page + &format!("**The judge failed.**\n\n{}\n", fenced(&harmless(error)));
    }
    let header = "| problem | check | status | should get | found |\n|---|---|---|---|---|\n";
    let table = all_rows(found).map(|(problem, row)| {
        let expected = row.solution.map_or("", |it| &it.expected);
        let cells = [
            problem,
            row.name,
            row.label().0,
            expected,
            &row.message().replace('\n', " "),
        ];
        let cells = cells.map(|cell| escape(&shortened(cell, 1000)));
        format!("| {} |\n", cells.join(" | "))
    });
    page + &format!("**{}**\n\n{header}{}", summary(found), within_budget(table))
}

/// A suite for each problem, and a case for each check or solution.
pub fn junit(found: &Verification, out: &mut dyn Write) -> io::Result<()> {
    let case = |row: Row<'_>| {
        let mut status = match row.status {
            CheckStatus::Passed => TestCaseStatus::success(),
            CheckStatus::Skipped => TestCaseStatus::skipped(),
            CheckStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            CheckStatus::Broken => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        status
            .set_message(harmless_line(&row.headline))
            .set_description(harmless(&row.message()));
        TestCase::new(harmless_line(row.name), status)
    };
    let suites = found.problems.iter().map(|problem| {
        let name = harmless_line(&problem.name);
        suite(
            &name,
            &name.replace('.', "_"),
            rows(problem).into_iter().map(case).collect(),
        )
    });
    write(&found.name, found.error.as_deref(), suites, out)
}

/// The verdicts of the solutions, as `run` would report them. Their scores add up to nothing.
pub fn solutions(found: &Verification) -> Results {
    let solutions = found.problems.iter().flat_map(|it| &it.solutions);
    let unscored = |it: &VerifiedSolution| {
        SubmissionResult::untested(&it.result.name, it.result.ruling.clone(), 0.0)
    };
    Results {
        error: found.error.clone(),
        submissions: solutions.map(unscored).collect(),
        ..Results::new(&found.name)
    }
}
