//! The students-by-tests grid of one problem.

use std::collections::HashMap;

use super::common::percent;
use crate::model::{SubmissionResult, Verdict, excerpt};
use crate::report::{finding, words};

/// With more tests than this, the grid keeps those that most students fail.
const MOST_COLUMNS: usize = 300;

pub struct Grid<'a> {
    /// The problem, within an assignment.
    pub part: Option<&'a str>,
    pub columns: Vec<Column<'a>>,
    /// How many tests have no column.
    pub left_out: usize,
}

/// How the class did on one test.
pub struct Column<'a> {
    pub name: &'a str,
    pub ran: u64,
    pub failed: u64,
}

impl Column<'_> {
    pub fn failure_rate(&self) -> u32 {
        percent(self.failed as f64, self.ran as f64)
    }

    /// Whether nearly everyone fails it, which hints at a fault in the test or the statement.
    pub fn is_suspect(&self) -> bool {
        self.ran >= 3 && self.failure_rate() >= 80
    }
}

/// The result of `student` on the problem `part`, or on the only problem.
pub fn result_on<'s>(
    student: &'s SubmissionResult,
    part: Option<&str>,
) -> Option<&'s SubmissionResult> {
    part.map_or(Some(student), |name| {
        student.parts.iter().find(|part| part.name == name)
    })
}

impl<'a> Grid<'a> {
    pub fn new(part: Option<&'a str>, students: &'a [SubmissionResult]) -> Self {
        let (mut columns, mut places) = (Vec::new(), HashMap::new());
        let results = students.iter().filter_map(|one| result_on(one, part));
        for test in results.flat_map(|result| &result.tests) {
            let name = &*test.name;
            let place = *places.entry(name).or_insert_with(|| {
                columns.push(Column {
                    name,
                    ran: 0,
                    failed: 0,
                });
                columns.len() - 1
            });
            columns[place].ran += u64::from(test.verdict() != Verdict::Skipped);
            columns[place].failed += u64::from(finding::failed(test));
        }
        columns.sort_by_key(|column| std::cmp::Reverse(column.failed));
        columns.truncate(MOST_COLUMNS);
        columns.sort_by_key(|column| places[column.name]);
        Self {
            part,
            left_out: places.len() - columns.len(),
            columns,
        }
    }

    /// A student's row, as runs of one verdict. Only tests that passed or were not run share an
    /// element, which keeps the page of a large class light.
    pub fn row(&self, student: &SubmissionResult) -> Vec<(Verdict, usize)> {
        let tests = result_on(student, self.part)
            .into_iter()
            .flat_map(|one| &one.tests);
        let verdicts: HashMap<_, _> = tests.map(|test| (&*test.name, test.verdict())).collect();
        let mut runs = Vec::new();
        for column in &self.columns {
            let verdict = *verdicts.get(column.name).unwrap_or(&Verdict::Skipped);
            match runs.last_mut() {
                Some((last @ (Verdict::Accepted | Verdict::Skipped), length))
                    if *last == verdict =>
                {
                    *length += 1;
                }
                _ => runs.push((verdict, 1)),
            }
        }
        runs
    }

    /// What a screen reader says in place of a student's row.
    pub fn describe(&self, student: &SubmissionResult) -> String {
        let progress = result_on(student, self.part).and_then(words::progress);
        progress.unwrap_or_else(|| "no tests were run".to_owned())
    }

    /// Names the tests that nearly everyone fails.
    pub fn warning(&self) -> Option<String> {
        let suspects = self.columns.iter().filter(|one| one.is_suspect());
        let name = |one: &Column<'_>| format!("{} ({} of {})", one.name, one.failed, one.ran);
        let names = excerpt::listed(suspects.map(name));
        let within = self
            .part
            .map(|part| format!(" in {part}"))
            .unwrap_or_default();
        (!names.is_empty()).then(|| {
            format!("Nearly everyone fails {names}{within}. Check the test and the statement.")
        })
    }
}
