//! The titles that Blackboard and Brightspace give their columns of marks.

use std::sync::LazyLock;

use regex_lite::Regex;

/// `HW 1 [Total Pts: 10 Score] |1234`. A total has words before its number, and takes no marks.
pub(super) static BLACKBOARD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?<name>.*?) ?\[[^\]:]*: ?(?<points>\d[\d.,]*) ?(?<display>[^\]]*)\] ?\|(?<id>\d+)$",
    )
    .expect("the pattern is valid")
});
/// `HW 1 Points Grade <Numeric MaxPoints:10 Weight:5>`.
pub(super) static BRIGHTSPACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<name>.*?)(?: Points Grade)? ?<[^>]*?MaxPoints: ?(?<points>\d[\d.,]*)[^>]*>$")
        .expect("the pattern is valid")
});

pub(super) fn is_blackboards(title: &str) -> bool {
    title.contains('|') && BLACKBOARD.is_match(title.trim())
}

pub(super) fn is_brightspaces(title: &str) -> bool {
    title.contains('<') && BRIGHTSPACE.is_match(title.trim())
}
