//! Reads how a unit test went, from what its driver printed.

use crate::model::excerpt::shortened;
use crate::model::{Cause, Ruling, Verdict};

/// How many characters of an assertion's message are kept.
const MESSAGE_LENGTH: usize = 1000;

/// More of an output would never be shown.
pub(super) const LONGEST_OUTPUT: u64 = 8 * MESSAGE_LENGTH as u64;

pub(super) fn check(output: &str) -> Ruling {
    if output == "passed" {
        return Ruling::plain(Verdict::Accepted);
    }
    match output.strip_prefix("failed\n").map(str::trim) {
        None => Ruling::failed(Cause::NoOutput, "The program ended before the test did."),
        Some("") => Ruling::failed(Cause::Assertion, Cause::Assertion.summary()),
        Some(message) => Ruling::failed(
            Cause::Assertion,
            format!("The test failed: {}", shortened(message, MESSAGE_LENGTH)),
        ),
    }
}
