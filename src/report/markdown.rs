//! GitHub-flavoured Markdown, for a step summary or a comment.

use super::harmless::{harmless, harmless_line};
use super::{finding, words};
use crate::model::{Results, SubmissionResult};

/// GitHub drops a whole step summary that is over 1 MiB, so the table and the failures each stop
/// at this many bytes.
const SECTION_BYTES: usize = 400 << 10;

/// The results as Markdown: a table, then the deciding failure of each submission.
pub fn markdown(results: &Results) -> String {
    let mut page = format!("## {}\n\n", escape(&results.problem));
    let setting = words::setting(results).join(", ");
    if !setting.is_empty() {
        page += &format!("{}\n\n", escape(&setting));
    }
    if let Some(error) = &results.error {
        page += &format!("**The judge failed.**\n\n{}\n", fenced(&harmless(error)));
    }
    let submissions = &results.submissions;
    if submissions.is_empty() {
        return page;
    }
    page += &format!("**{}**\n\n", words::summary(results));
    page += "| submission | verdict | score | tests | message |\n|---|---|--:|---|---|\n";
    page += &within_budget(submissions.iter().map(row));
    page += "\n";
    let notices = results.class.iter().flat_map(|class| &class.notices);
    let notices = notices.map(|notice| format!("- {}\n\n", escape(notice)));
    let open = submissions.len() <= 3;
    let failures = submissions.iter().filter_map(|one| failure(one, open));
    page + &within_budget(notices.chain(failures))
}

pub(super) fn within_budget(mut pieces: impl Iterator<Item = String>) -> String {
    let mut section = String::new();
    while let Some(piece) = pieces.next() {
        if section.len() + piece.len() > SECTION_BYTES {
            let more = words::grouped(pieces.count() as u64 + 1);
            return format!("{section}\n{more} more are left out.\n");
        }
        section += &piece;
    }
    section
}

fn row(submission: &SubmissionResult) -> String {
    let verdict = submission.verdict();
    let mark = match verdict {
        _ if verdict.is_accepted() => "✅",
        _ if verdict.is_failure() => "❌",
        _ => "⚠️",
    };
    let mut notes = words::adjustments(submission);
    notes.insert(0, words::headline(&submission.ruling).into_owned());
    format!(
        "| {} | {mark} {verdict} | {} | {} | {} |\n",
        escape(&words::full_name(submission)),
        words::score_of(submission).unwrap_or_default(),
        words::progress(submission).unwrap_or_default(),
        escape(&notes.join(" ")),
    )
}

fn failure(submission: &SubmissionResult, open: bool) -> Option<String> {
    let finding = finding::deciding(submission)?;
    let explanation = Some(finding.explanation()).filter(|text| !text.is_empty())?;
    let name = words::full_name(submission);
    let title = format!("{} {name}: {}", submission.verdict(), finding.title);
    Some(format!(
        "<details{}><summary>{}</summary>\n\n{}\n</details>\n\n",
        if open { " open" } else { "" },
        quick_xml::escape::escape(harmless_line(&title)),
        fenced(&explanation),
    ))
}

/// A code block that `text` cannot close.
pub(super) fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}\n")
}

/// `text` as itself, in a paragraph or a cell: no markup, link, mention or emoji.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in harmless_line(text).chars() {
        if "\\`*_[]<>&|~#!$@:".contains(c) || c == '.' && escaped.ends_with("www") {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
