//! The one way in which a file that a person saved becomes text.

use std::borrow::Cow;

/// What Windows programs put at the start of UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// `bytes` as UTF-8, or as UTF-16 if a byte order mark says so. What is malformed becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The same, with Unix line ends.
pub fn decode_lines(bytes: &[u8]) -> String {
    decode(bytes).replace("\r\n", "\n")
}

/// Like [`decode`], but none if anything is malformed.
pub fn decode_strictly(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (!is_malformed).then_some(text)
}

/// Whether `bytes` start with the byte order mark of UTF-8 or UTF-16.
pub fn has_byte_order_mark(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some()
}
