//! The hash by which stored work is known to be current.

use serde::Serialize;

/// A short hash of any value, in hexadecimal.
pub(crate) fn digest(value: &impl Serialize) -> String {
    let mut hasher = blake3::Hasher::new();
    serde_json::to_writer(std::io::BufWriter::new(&mut hasher), value)
        .expect("hashed values have only text as keys");
    hasher.finalize().to_hex()[..32].to_owned()
}
