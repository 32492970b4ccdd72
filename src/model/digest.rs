//! The hash by which stored work is known to be current.

use serde::Serialize;

/// A hash of any value. Give a path that may not be UTF-8 as an `OsStr`.
pub(crate) fn hash(value: &impl Serialize) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    serde_json::to_writer(std::io::BufWriter::new(&mut hasher), value)
        .expect("hashed values have only text as keys");
    hasher.finalize()
}

/// The first half of the [`hash`], in hexadecimal.
pub(crate) fn digest(value: &impl Serialize) -> String {
    hash(value).to_hex()[..32].to_owned()
}
