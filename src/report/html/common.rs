//! What all pages use.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

pub const STYLE: &str = include_str!("../../../templates/page.css");
pub const SCRIPT: &str = include_str!("../../../templates/page.js");

/// Lets the pages' security policy allow this script and no other.
pub fn script_hash() -> &'static str {
    static HASH: LazyLock<String> =
        LazyLock::new(|| BASE64_STANDARD.encode(Sha256::digest(SCRIPT)));
    &HASH
}

/// `part` as a whole percentage of `whole`, for the length of a bar.
pub fn percent(part: f64, whole: f64) -> u32 {
    (part / whole * 100.0).round().clamp(0.0, 100.0) as u32
}

/// The pieces of `text`, each with whether it stands between backticks.
pub fn quotations(text: &str) -> Vec<(String, bool)> {
    let pieces: Vec<_> = text.split('`').map(str::to_owned).collect();
    if pieces.len().is_multiple_of(2) {
        return vec![(text.to_owned(), false)];
    }
    pieces
        .into_iter()
        .zip([false, true].into_iter().cycle())
        .collect()
}
