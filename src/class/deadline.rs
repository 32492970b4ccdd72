//! When an assignment is due, and what lateness costs.

use std::fmt;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};
use serde::Deserialize;

use super::dates;

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// The last moment that is on time, on the clock of the course system.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Due(pub(super) DateTime);

/// Text that is not a deadline.
#[derive(Debug, thiserror::Error)]
#[error("write a deadline as 2025-10-10 or \"2025-10-10 23:59\", with no time zone")]
pub struct InvalidDue;

impl FromStr for Due {
    type Err = InvalidDue;

    /// A day or a minute is on time until its end.
    fn from_str(text: &str) -> Result<Self, InvalidDue> {
        let text = text.trim().replace('T', " ");
        let complete = ["", ":59", " 23:59:59"].map(|end| format!("{text}{end}"));
        let parse = |text| DateTime::strptime("%Y-%m-%d %H:%M:%S", text).ok();
        let due = complete
            .iter()
            .find_map(parse)
            .filter(|due| due.year() >= 1970);
        due.map(Self).ok_or(InvalidDue)
    }
}

impl Due {
    /// A deadline that lasts until the end of the minute of `time`.
    pub(super) fn ending(time: DateTime) -> Self {
        Self(time.date().at(time.hour(), time.minute(), 59, 0))
    }

    /// A spreadsheet saves a date in its own way, whatever was typed.
    pub(super) fn from_sheet(text: &str) -> Result<Self, InvalidDue> {
        text.parse().or_else(|error| {
            let has_zone = text.ends_with('Z') || text.contains(['+', 'T']) && text.contains('-');
            let (date, time) = dates::read(text).filter(|_| !has_zone).ok_or(error)?;
            Ok(Self::ending(date.to_datetime(time.unwrap_or(Time::MAX))))
        })
    }
}

impl TryFrom<toml::Value> for Due {
    type Error = InvalidDue;

    fn try_from(value: toml::Value) -> Result<Self, InvalidDue> {
        match value {
            toml::Value::String(text) => text.parse(),
            toml::Value::Datetime(time) => time.to_string().parse(),
            _ => Err(InvalidDue),
        }
    }
}

/// The share of the earned score that a late submission loses.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct LatePenalty {
    percent: f64,
    pub per_day: bool,
}

impl TryFrom<toml::Value> for LatePenalty {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let parse = || {
            let (percent, period) = value.as_str()?.split_once('%')?;
            let percent = percent
                .trim()
                .parse()
                .ok()
                .filter(|it| (0.0..=100.0).contains(it))?;
            let per_day = period.trim().eq_ignore_ascii_case("per day");
            (per_day || period.trim().is_empty()).then_some(Self { percent, per_day })
        };
        parse().ok_or("write a late penalty as \"10%\" or \"10% per day\"")
    }
}

impl fmt::Display for LatePenalty {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}%{}",
            self.percent,
            if self.per_day { " per day" } else { "" }
        )
    }
}

impl LatePenalty {
    /// The share lost, from 0 to 1, after `days` days.
    pub fn share(self, days: u32) -> f64 {
        let times = if self.per_day { days } else { 1 };
        (self.percent * f64::from(times) / 100.0).min(1.0)
    }
}

/// Orders attempts so that the greatest counts: the latest by `due`, else the latest.
pub(super) fn rank(time: Option<DateTime>, due: Option<Due>) -> impl Ord {
    (days_late(time, due).is_none(), time)
}

/// How many days were begun between `due` and `time`; none unless `time` is known to be later.
pub(super) fn days_late(time: Option<DateTime>, due: Option<Due>) -> Option<u32> {
    let delay = time?.duration_since(due?.0);
    delay
        .is_positive()
        .then(|| delay.div_duration_f64(DAY).ceil() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_or_minute_is_on_time_until_its_end() {
        for (due, time, days) in [
            ("2025-10-10", "2025-10-10T23:59:59", None),
            ("2025-10-10", "2025-10-11T00:00:00", Some(1)),
            ("2025-10-10 12:00", "2025-10-10T12:00:30", None),
            ("2025-10-10T12:00:00", "2025-10-10T12:00:30", Some(1)),
            ("2025-10-10 12:00", "2025-10-11T12:00:59", Some(1)),
            ("2025-10-10 12:00", "2025-10-11T12:01:00", Some(2)),
        ] {
            let late = days_late(time.parse().ok(), Some(due.parse().unwrap()));
            assert_eq!(late, days, "{due} {time}");
        }
        for unclear in ["10/11/2025", "10-11-25", "2025-10-10T12:00:00Z", "friday"] {
            assert!(unclear.parse::<Due>().is_err(), "{unclear}");
        }
    }
}
