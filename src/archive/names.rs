//! File names that are not UTF-8.

use std::ffi::OsStr;
use std::sync::LazyLock;

use encoding_rs::Encoding;

/// Windows writes names in its own code page and does not say which. The user's locale stands in
/// for it; where that names none, the format's default applies.
pub(super) static LOCAL_ENCODING: LazyLock<Option<&'static Encoding>> = LazyLock::new(|| {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))?;
    let pages = [
        ("zh_TW", encoding_rs::BIG5),
        ("zh_HK", encoding_rs::BIG5),
        ("zh_", encoding_rs::GBK),
        ("ja_", encoding_rs::SHIFT_JIS),
        ("ko_", encoding_rs::EUC_KR),
        ("ru_", encoding_rs::IBM866),
        ("uk_", encoding_rs::IBM866),
    ];
    let (_, encoding) = pages.iter().find(|(start, _)| locale.starts_with(start))?;
    Some(encoding)
});

/// A name on disk as text. Replacement characters would give two students one name.
pub(super) fn decode(name: &OsStr) -> String {
    let encoding = match name.to_str() {
        Some(_) => encoding_rs::UTF_8,
        None => LOCAL_ENCODING.unwrap_or(encoding_rs::WINDOWS_1252),
    };
    let (text, _) = encoding.decode_without_bom_handling(name.as_encoded_bytes());
    text.into_owned()
}
