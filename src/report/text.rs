//! The results for a terminal: quiet about what passed, and thorough about the first failures.

use anstyle::{AnsiColor, Style};

use super::explain::{self, BOLD, DIM, GREEN, RED, pad, paint, widest};
use super::{finding, words};
use crate::model::{Results, Ruling, SearchOutcome, SubmissionResult, TestResult, Verdict};

/// Up to this many tests are listed even when they pass.
const FEW_TESTS: usize = 10;
/// The most failures that get their evidence. Each is of another kind.
const EXPLAINED: usize = 3;
/// The most failures that get a line.
const LISTED: usize = 20;
/// Up to this many students are listed even when they need no attention.
const FEW_STUDENTS: usize = 40;

/// The results as text, with styles that `anstream` drops where there is no terminal.
pub fn text(results: &Results) -> String {
    let mut page = Page::default();
    let setting = words::setting(results).join(", ");
    let setting = (!setting.is_empty()).then(|| paint(DIM, &format!(" ({setting})")));
    page.line(paint(BOLD, &results.problem) + &setting.unwrap_or_default());
    if results.class.is_some() {
        page.class(results);
    } else {
        page.programs(results);
    }
    if let Some(error) = &results.error {
        page.gap();
        page.paragraph(RED, error);
    }
    page.0
}

/// The colour of a verdict.
pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GREEN.bold(),
        Verdict::Skipped | Verdict::Missing => DIM,
        Verdict::JudgeError | Verdict::Ungraded => AnsiColor::Magenta.on_default().bold(),
        Verdict::PresentationError => AnsiColor::Yellow.on_default().bold(),
        _ => RED.bold(),
    }
}

fn badge(verdict: Verdict, width: usize) -> String {
    paint(verdict_style(verdict), &format!("{verdict:width$}"))
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, line: impl AsRef<str>) {
        self.0.extend([line.as_ref().trim_end(), "\n"]);
    }

    fn gap(&mut self) {
        if !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    fn paragraph(&mut self, style: Style, text: &str) {
        text.lines().for_each(|line| self.line(paint(style, line)));
    }

    fn programs(&mut self, results: &Results) {
        let submissions = &results.submissions;
        let alone = submissions.len() == 1;
        for submission in submissions {
            let accepted = submission.verdict().is_accepted();
            if !alone && accepted {
                continue;
            }
            self.gap();
            if !alone {
                self.line(paint(BOLD.underline(), &submission.name));
            }
            self.evidence(submission, alone);
        }
        self.gap();
        self.table(&submissions.iter().collect::<Vec<_>>());
        if submissions.len() > 1 {
            self.gap();
            self.line(words::summary(results));
        }
    }

    /// Why a submission got its verdict.
    fn evidence(&mut self, submission: &SubmissionResult, in_full: bool) {
        for finding in finding::own(submission) {
            self.failure(finding.title, finding.ruling, finding.input);
        }
        self.tests(submission, in_full);
        if let Some(search) = &submission.search {
            self.failure_counts(search);
        }
        if in_full {
            self.groups(submission);
        }
        for part in &submission.parts {
            if !part.verdict().is_accepted() {
                self.gap();
                self.line(paint(BOLD, &part.name));
                self.evidence(part, false);
            }
        }
    }

    fn tests(&mut self, submission: &SubmissionResult, in_full: bool) {
        let list_all = in_full && submission.tests.len() <= FEW_TESTS;
        let (most_explained, most_listed) = if in_full { (EXPLAINED, LISTED) } else { (1, 3) };
        let examples = finding::examples(submission, most_explained);
        let is_example = |test: &TestResult| examples.iter().any(|&one| std::ptr::eq(one, test));
        let (mut shown, mut left_out) = (Vec::new(), Vec::new());
        for test in &submission.tests {
            match test.verdict() {
                Verdict::Skipped => {}
                Verdict::Accepted if !list_all => {}
                _ if shown.len() < most_listed || is_example(test) => shown.push(test),
                verdict => left_out.push(verdict),
            }
        }
        let width = widest(shown.iter().map(|test| &*test.name));
        for test in shown {
            let (ruling, verdict) = (&test.ruling, test.verdict());
            let has_evidence = ruling.detail.is_some() || ruling.message.contains('\n');
            if has_evidence && is_example(test) {
                self.failure(&test.name, ruling, explain::input_of(ruling));
            } else {
                let name = pad(&test.name, width);
                self.line(format!("{} {name}   {}", badge(verdict, 3), remark(test)));
            }
        }
        if !left_out.is_empty() {
            let tally = words::tally(left_out.into_iter());
            self.line(paint(DIM, &format!("... and more: {tally}")));
        }
    }

    fn failure(&mut self, title: &str, ruling: &Ruling, input: Option<&str>) {
        let inline = input.and_then(explain::inline);
        let beside = inline.map(|input| format!("   {} {}", paint(DIM, "input:"), pad(input, 0)));
        let (badge, title) = (badge(ruling.verdict, 3), paint(BOLD, title));
        self.line(format!("{badge} {title}{}", beside.unwrap_or_default()));
        for line in explain::lines(ruling, input.filter(|_| inline.is_none())) {
            self.line(format!("    {line}"));
        }
        self.gap();
    }

    fn failure_counts(&mut self, search: &SearchOutcome) {
        for (cause, &number) in &search.failures {
            let (badge, inputs) = (badge(cause.verdict(), 3), words::counted(number, "input"));
            self.line(format!("{badge} {inputs:>14}   {}", cause.summary()));
        }
    }

    /// Where the points went, if any were lost.
    fn groups(&mut self, submission: &SubmissionResult) {
        let groups = &submission.groups;
        let ran = (submission.tests.iter()).any(|test| test.verdict() != Verdict::Skipped);
        let scored = groups.iter().filter(|group| group.max_score != 0.0);
        if scored.count() < 2 || !ran || submission.score.is_none_or(|s| s >= submission.max_score)
        {
            return;
        }
        self.gap();
        let width = widest(groups.iter().map(|group| group.name.as_str()));
        for group in groups {
            if let Some(score) = words::score(group.score, group.max_score) {
                let (name, badge) = (pad(&group.name, width), badge(group.verdict, 0));
                self.line(format!("    {name}  {score:>9}  {badge}"));
            }
        }
    }

    /// A line for each submission.
    fn table(&mut self, submissions: &[&SubmissionResult]) {
        let scores: Vec<_> = submissions.iter().map(|one| words::score_of(one)).collect();
        let verdict_width = widest(submissions.iter().map(|one| one.verdict().code())).max(3);
        let name_width = widest(submissions.iter().map(|one| one.name.as_str())).min(48);
        let score_width = widest(scores.iter().flatten().map(String::as_str));
        for (submission, score) in submissions.iter().zip(&scores) {
            let badge = badge(submission.verdict(), verdict_width);
            let mut cells = vec![paint(BOLD, &pad(&submission.name, name_width))];
            cells.extend(score.iter().map(|score| format!("{score:>score_width$}")));
            cells.extend(summary(submission).map(|text| pad(&text, 0)));
            self.line(format!("{badge} {}", cells.join("   ")));
        }
    }

    fn class(&mut self, results: &Results) {
        let students = &results.submissions;
        let listed =
            |one: &&SubmissionResult| students.len() <= FEW_STUDENTS || one.score.is_none();
        self.gap();
        self.table(&students.iter().filter(listed).collect::<Vec<_>>());
        self.gap();
        self.line(paint(BOLD, &words::summary(results)));
        for notice in results.class.iter().flat_map(|class| &class.notices) {
            self.paragraph(Style::new(), notice);
        }
    }
}

/// What follows a test's name when it gets one line.
fn remark(test: &TestResult) -> String {
    let usage = &test.usage;
    if !test.verdict().is_accepted() || usage.memory_kib == 0 {
        return pad(words::first_line(&test.ruling.message), 0);
    }
    let (time, memory) = (words::time(usage.cpu_ms), words::memory(usage.memory_kib));
    paint(DIM, &format!("{time:>7}  {memory:>9}"))
}

/// What follows a submission's score.
fn summary(submission: &SubmissionResult) -> Option<String> {
    if submission.student.is_some() {
        return Some(words::first_line(&submission.ruling.message).to_owned());
    }
    Some(words::progress(submission)? + &words::peak(submission))
}
