//! The teacher's overview of a class.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use askama::Template;

use super::common::{self, percent, quotations};
use super::grid::{self, Grid};
use crate::model::{Cause, Results, SubmissionResult, Verdict};
use crate::report::{finding, words};

#[derive(Template)]
#[template(path = "class.html")]
pub struct Page<'a> {
    results: &'a Results,
    students: &'a [SubmissionResult],
    /// Whether the students' pages stand beside this one.
    linked: bool,
    /// Whether any id says more than the name beside it.
    has_ids: bool,
    /// The problems of an assignment.
    parts: Vec<&'a str>,
    grids: Vec<Grid<'a>>,
}

/// A bar of a chart.
struct Bar {
    label: String,
    count: usize,
    /// Its length against the longest bar, in percent.
    length: u32,
}

impl<'a> Page<'a> {
    pub fn new(results: &'a Results, linked: bool) -> Self {
        let students = results.submissions.as_slice();
        let mut parts = Vec::new();
        for part in students.iter().flat_map(|student| &student.parts) {
            if !parts.contains(&part.name.as_str()) {
                parts.push(part.name.as_str());
            }
        }
        let grids = match parts.as_slice() {
            [] => vec![Grid::new(None, students)],
            parts => (parts.iter().map(|&part| Grid::new(Some(part), students))).collect(),
        };
        Self {
            results,
            students,
            linked,
            has_ids: students.iter().any(|one| words::full_name(one) != one.name),
            parts,
            grids,
        }
    }

    fn verdicts(&self) -> BTreeMap<Verdict, u64> {
        words::count(self.students.iter().map(|student| student.verdict()))
    }

    fn accepted(&self) -> u64 {
        *self.verdicts().get(&Verdict::Accepted).unwrap_or(&0)
    }

    fn max_score(&self) -> f64 {
        self.students
            .iter()
            .map(|one| one.max_score)
            .fold(0.0, f64::max)
    }

    fn noted(&self) -> usize {
        self.students.iter().filter(|one| is_noted(one)).count()
    }

    /// What the teacher has to decide about single students.
    fn decisions(&self) -> Vec<(&SubmissionResult, Cow<'_, str>)> {
        let waiting = self
            .students
            .iter()
            .filter(|one| finding::awaits_grade(one));
        let waiting = waiting.map(|one| {
            (
                one,
                format!("No grade yet. {}", words::headline(&one.ruling)).into(),
            )
        });
        let each = |notes: fn(&SubmissionResult) -> &[String]| {
            self.students
                .iter()
                .flat_map(move |one| notes(one).iter().map(move |it| (one, it.into())))
        };
        waiting.chain(each(concerns)).chain(each(flags)).collect()
    }

    fn notices(&self) -> Vec<String> {
        let suspects = self.grids.iter().filter_map(Grid::warning);
        let notices = self.results.class.iter().flat_map(|class| &class.notices);
        let about_students: HashSet<_> = self.students.iter().flat_map(concerns).collect();
        suspects
            .chain(notices.filter(|it| !about_students.contains(it)).cloned())
            .collect()
    }

    fn link(&self, submission: &SubmissionResult) -> Option<String> {
        let page = submission.student.as_ref()?.review_page();
        (self.linked && !page.is_empty()).then_some(page)
    }

    /// How many students scored in each tenth of the points. Full marks have their own bar.
    fn distribution(&self) -> Vec<Bar> {
        let mut counts = [0; 11];
        for student in self.students {
            if let Some(score) = student.score {
                let tenth = (score * 10.0 / student.max_score + 1e-9) as usize;
                counts[tenth.min(10)] += 1;
            }
        }
        let labels = (0..=10).map(|tenth| (tenth * 10).to_string());
        bars(labels.zip(counts).collect())
    }

    /// The causes behind the students' verdicts, the commonest first.
    fn causes(&self) -> Vec<(Cause, Bar)> {
        let mut counts = BTreeMap::<Cause, usize>::new();
        for cause in self.students.iter().flat_map(causes) {
            *counts.entry(cause).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let labelled = (counts.iter()).map(|(cause, count)| (cause.summary().to_owned(), *count));
        let bars = bars(labelled.collect());
        counts.iter().map(|(cause, _)| *cause).zip(bars).collect()
    }
}

fn bars(counts: Vec<(String, usize)>) -> Vec<Bar> {
    let longest = counts.iter().map(|(_, count)| *count).max().unwrap_or(0);
    let bar = |(label, count)| Bar {
        label,
        count,
        length: percent(count as f64, longest as f64),
    };
    counts.into_iter().map(bar).collect()
}

/// The distinct causes of a student's verdicts, one for each problem at most.
fn causes(student: &SubmissionResult) -> Vec<Cause> {
    let failed = (finding::judged(student).iter()).filter(|one| !one.verdict().is_accepted());
    let mut causes: Vec<_> = failed.filter_map(|one| one.ruling.cause).collect();
    causes.sort();
    causes.dedup();
    causes
}

fn flags(submission: &SubmissionResult) -> &[String] {
    (submission.student.as_ref()).map_or(&[], |student| &student.flags)
}

fn concerns(submission: &SubmissionResult) -> &[String] {
    (submission.student.as_ref()).map_or(&[], |student| &student.concerns)
}

fn is_noted(student: &SubmissionResult) -> bool {
    !flags(student).is_empty() || !words::adjustments(student).is_empty()
}

/// The words that the page's filters pick a student by.
fn tags(student: &SubmissionResult) -> String {
    let mut tags = vec![student.verdict().code().to_owned()];
    tags.extend(causes(student).iter().map(|cause| format!("{cause:?}")));
    tags.extend(is_noted(student).then(|| "noted".to_owned()));
    tags.join(" ")
}
