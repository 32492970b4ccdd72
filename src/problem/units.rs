//! Times and sizes as people write them.

use std::time::Duration;

/// Parses a time such as `1s`, `1.5s` or `250ms`.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(time) => checked_time(time.as_secs_f64()),
        Err(_) => Err("write a number with a unit, such as 1s, 250ms or 5min"),
    }
}

/// Parses a size such as `64MiB`. A bare number is refused: bytes or mebibytes could be meant.
pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    match text.parse::<bytesize::ByteSize>() {
        Ok(size) if text.ends_with(char::is_alphabetic) => checked_size(size.as_u64() as f64),
        _ => Err("write a number with a unit, such as 64MiB or 1GiB"),
    }
}

/// A number of seconds that can be a limit, to the millisecond.
pub(super) fn checked_time(seconds: f64) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    match (0.001..=YEAR).contains(&seconds) {
        true => Ok(Duration::from_millis((seconds * 1000.0).round() as u64)),
        false => Err("a time must be from 1ms to a year"),
    }
}

/// A number of bytes that can be a limit.
pub(super) fn checked_size(bytes: f64) -> Result<u64, &'static str> {
    match (1.0..=bytesize::TIB as f64).contains(&bytes) {
        true => Ok(bytes as u64),
        false => Err("a size must be from 1B to 1TiB"),
    }
}
