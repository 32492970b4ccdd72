//! Reads a date as a translated site writes it. One that can be read in two ways is not read.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use regex_lite::Regex;

/// The months in the languages that are read. A word is a month if it is the start of just one's names.
const MONTHS: [&str; 12] = [
    "january januar januari jänner janvier enero janeiro gennaio gener tammikuuta stycznia ledna января січня ocak",
    "february februar februari février febrero fevereiro febbraio febrer helmikuuta lutego února февраля лютого şubat",
    "march märz mars marzo março maart marts maaliskuuta marca března марта березня mart mrt",
    "april avril abril aprile huhtikuuta kwietnia dubna апреля квітня nisan",
    "may mai mayo maio maggio maig mei maja toukokuuta května мая травня mayıs",
    "june juni juin junio junho giugno juny kesäkuuta czerwca června июня червня haziran",
    "july juli juillet julio julho luglio juliol heinäkuuta lipca července июля липня temmuz",
    "august augustus augusti août agosto elokuuta sierpnia srpna августа серпня ağustos",
    "september septembre septiembre setembro settembre setembre syyskuuta września září сентября вересня eylül",
    "october oktober octobre octubre outubro ottobre lokakuuta października října октября жовтня ekim",
    "november novembre noviembre novembro marraskuuta listopada listopadu ноября листопада kasım",
    "december dezember décembre diciembre dezembro dicembre desember desembre joulukuuta grudnia prosince декабря грудня aralık",
];
const MORNING: [&str; 4] = ["am", "上午", "午前", "오전"];
const AFTERNOON: [&str; 4] = ["pm", "下午", "午後", "오후"];

/// `time` as pages show it.
pub(super) fn to_minute(time: DateTime) -> String {
    time.strftime("%Y-%m-%d %H:%M").to_string()
}

/// The day and the minute in `text`.
pub(super) fn read_time(text: &str) -> Option<DateTime> {
    let (date, time) = read(text)?;
    Some(date.to_datetime(time?))
}

/// The day in `text`, and the time if it has one.
pub(super) fn read(text: &str) -> Option<(Date, Option<Time>)> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\d+").expect("the pattern is valid"));
    let text = text.to_lowercase().replace(". m.", "m").replace(".m.", "m");
    let words = Vec::from_iter(
        text.split(|it: char| !it.is_alphabetic())
            .filter(|it| !it.is_empty()),
    );
    let digits = Vec::from_iter(NUMBER.find_iter(&text).map(|it| it.as_str()));
    let number = |at: usize| digits.get(at)?.parse::<i16>().ok();
    let is_year = |at: usize| number(at).is_some_and(|it| it > 1970);
    // A weekday comes before the month, and may look like one: `mar` is Tuesday in Spanish.
    let ([year, month, day], used) = match words.iter().rev().find_map(|it| month_of(it)) {
        Some(month) if is_year(1) => ([number(1)?, month, number(0)?], 2),
        Some(month) if is_year(0) => ([number(0)?, month, number(1)?], 2),
        None if is_year(0) => ([number(0)?, number(1)?, number(2)?], 3),
        None if is_year(2) => {
            let (first, second) = (number(0)?, number(1)?);
            let has_points = text.contains(&format!("{}.{}.", digits[0], digits[1]));
            match (first > 12 || first == second || has_points, second > 12) {
                (true, _) => ([number(2)?, second, first], 3),
                (false, true) => ([number(2)?, first, second], 3),
                (false, false) => return None,
            }
        }
        _ => return None,
    };
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    let (hour, minute) = match digits.len() - used {
        0 => return Some((date, None)),
        // A file's name cannot hold a colon.
        1 if digits[used].len() > 2 => (number(used)? / 100, number(used)? % 100),
        2 | 3 => (number(used)?, number(used + 1)?),
        _ => return None,
    };
    let has = |marks: [&str; 4]| {
        words.iter().any(|word| {
            marks
                .iter()
                .any(|it| word == it || !it.is_ascii() && word.contains(it))
        })
    };
    let hour = match (has(MORNING), has(AFTERNOON)) {
        (_, true) => hour % 12 + 12,
        (true, _) if hour == 12 => 0,
        _ => hour,
    };
    Some((
        date,
        Some(Time::new(hour.try_into().ok()?, minute.try_into().ok()?, 0, 0).ok()?),
    ))
}

fn month_of(word: &str) -> Option<i16> {
    let fits =
        |names: &str| word.chars().count() >= 3 && names.split(' ').any(|it| it.starts_with(word));
    let is_whole = |names: &str| names.split(' ').any(|it| it == word);
    let months = || (1..).zip(MONTHS);
    let whole = months().find(|it| is_whole(it.1));
    let started = Vec::from_iter(months().filter(|it| fits(it.1)));
    match (whole, &started[..]) {
        (Some((month, _)), _) | (None, &[(month, _)]) => Some(month),
        // It is also the start of November in Finnish.
        _ => (word == "mar").then_some(3),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_in_any_order_unless_that_takes_a_guess() {
        for text in [
            "Friday, 3 October 2025, 9:05 PM",
            "Oct 3, 2025 905 PM",
            "3 October 2025 9_05\u{202f}p.m.",
            "Freitag, 3. Oktober 2025, 21:05",
            "mar, 3 de octubre de 2025, 9:05 p. m.",
            "3 oct. 2025 2105",
            "пятница, 3 октября 2025, 21:05",
            "2025年10月3日 星期五 下午9:05",
            "2025-10-03 21:05:59",
            "03.10.2025 21:05",
        ] {
            assert_eq!(read_time(text), "2025-10-03T21:05".parse().ok(), "{text}");
        }
        assert_eq!(
            read_time("Mar 3, 2025 1202 AM"),
            "2025-03-03T00:02".parse().ok()
        );
        assert_eq!(
            read_time("10/14/2025 12:00"),
            read_time("14/10/2025 12:00 PM")
        );
        for unclear in [
            "03/10/2025 21:05",
            "3 Foo 2025 21:05",
            "2 days 3 hours late",
            "30 February 2025 9:00",
            "-",
        ] {
            assert_eq!(read_time(unclear), None, "{unclear}");
        }
    }
}
