//! Reads and writes the input of a jug problem.

use std::fmt::Write;

use super::rules::Framing;
use super::{Case, Rules};

/// An input that is malformed or outside the problem's bounds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct InputError {
    /// The line at fault, counted from 1.
    pub line: usize,
    /// What is wrong with it.
    pub message: String,
}

impl Rules {
    /// The cases of `input`, each within the problem's bounds.
    pub fn parse(&self, input: &[u8]) -> Result<Vec<Case>, InputError> {
        let text = crate::archive::text::decode(input);
        let mut parser = Parser {
            rules: self,
            announced: None,
            numbers: [0; 3],
            filled: 0,
            cases: Vec::new(),
        };
        let mut last = 1;
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (line, text) in (1..).zip(lines) {
            if !text.trim_ascii().is_empty() {
                last = line;
                parser
                    .line(text)
                    .map_err(|message| InputError { line, message })?;
            }
        }
        parser.finish().map_err(|message| InputError {
            line: last,
            message,
        })
    }

    /// The input that holds `cases`.
    pub(crate) fn write_input(&self, cases: &[Case]) -> String {
        let mut text = match self.input.cases {
            Framing::Counted => format!("{}\n", cases.len()),
            Framing::One | Framing::UntilEnd => String::new(),
        };
        let gap = if self.input.number_per_line {
            '\n'
        } else {
            ' '
        };
        for case in cases {
            let [first, second] = case.capacities;
            // Writing to a `String` cannot fail.
            let _ = writeln!(text, "{first}{gap}{second}{gap}{}", case.target);
        }
        text
    }
}

struct Parser<'a> {
    rules: &'a Rules,
    /// The number of cases that the first line gives.
    announced: Option<usize>,
    /// The first `filled` numbers of the case being read.
    numbers: [u32; 3],
    filled: usize,
    cases: Vec<Case>,
}

impl Parser<'_> {
    fn line(&mut self, text: &str) -> Result<(), String> {
        if self.rules.input.cases == Framing::Counted && self.announced.is_none() {
            return self.count(text);
        }
        let words = text.split_ascii_whitespace();
        for word in words.clone() {
            self.push(number(word)?)?;
        }
        match words.count() {
            3 => Ok(()),
            _ if self.rules.input.number_per_line => Ok(()),
            count => Err(format!(
                "a case is three numbers on one line (two capacities and a target), not {count}"
            )),
        }
    }

    fn count(&mut self, text: &str) -> Result<(), String> {
        if text.split_ascii_whitespace().count() > 1 {
            return Err("the first line must hold the number of cases and nothing else".into());
        }
        let (count, most) = (number(text.trim_ascii())? as usize, self.rules.max_cases());
        match count {
            0 => return Err("the number of cases must be at least 1".into()),
            _ if count > most => return Err(format!("{count} cases are more than {most}")),
            _ => self.announced = Some(count),
        }
        Ok(())
    }

    fn push(&mut self, number: u32) -> Result<(), String> {
        match self.announced.unwrap_or(self.rules.max_cases()) {
            most if self.cases.len() < most => {}
            1 => return Err("the input goes on after its one case".into()),
            most => return Err(format!("the input goes on after its {most} cases")),
        }
        self.numbers[self.filled] = number;
        self.filled = (self.filled + 1) % 3;
        if self.filled == 0 {
            let [first, second, target] = self.numbers;
            let case = Case::new(first, second, target);
            if let Some(breach) = self.rules.breach(case) {
                return Err(format!("`{case}` is outside the bounds: {breach}"));
            }
            self.cases.push(case);
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<Case>, String> {
        let found = self.cases.len();
        match self.announced {
            _ if self.filled != 0 => Err("the input ends in the middle of a case".into()),
            Some(count) if found < count => Err(format!(
                "the input ends after {found} of the {count} cases that its first line announces"
            )),
            _ if found == 0 => Err("the input holds no case".into()),
            _ => Ok(self.cases),
        }
    }
}

fn number(word: &str) -> Result<u32, String> {
    word.parse().map_err(|_| {
        let shown: String = word.chars().take(30).flat_map(char::escape_debug).collect();
        if word
            .trim_start_matches('-')
            .bytes()
            .all(|byte| byte.is_ascii_digit())
        {
            format!("`{shown}` is outside the bounds")
        } else {
            format!("expected a whole number, but found `{shown}`")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::{jugs, pots, pour_count, rules_with};
    use super::*;

    #[test]
    fn the_way_a_file_was_saved_does_not_matter() {
        let cases = [Case::new(3, 5, 4), Case::new(5, 7, 3)];
        for input in [
            "3 5 4\n5 7 3\n",
            "\u{feff}3 5 4 \r\n\r\n5\t7\t3",
            "3 5 4\r5 7 3\r",
        ] {
            assert_eq!(jugs().parse(input.as_bytes()).unwrap(), cases);
        }
        for rules in [jugs(), pour_count()] {
            let input = rules.write_input(&cases);
            assert_eq!(rules.parse(input.as_bytes()).unwrap(), cases);
        }
    }

    #[test]
    fn a_bad_input_is_explained_with_its_line() {
        let any_factor = rules_with("jugs", "coprime = true", "").unwrap();
        for (rules, input, line, message) in [
            (pots(), "", 1, "no case"),
            (pots(), "\n101 5 4", 2, "capacity must be from 1 to 100"),
            (pots(), "0 0 0", 1, "capacity must be from 1 to 100"),
            (pots(), "3 5 6", 1, "target must be from 1 to 5"),
            (pots(), "3 5 -4", 1, "`-4` is outside the bounds"),
            (pots(), "3 5 99999999999", 1, "outside the bounds"),
            (pots(), "3 5 4\n3 5 4", 2, "after its one case"),
            (pots(), "3,5,4", 1, "found `3,5,4`"),
            (pots(), "3 5 \x1b[2J", 1, "found `\\u{1b}[2J`"),
            (jugs(), "3 5 4\r\n3 5\r\n4", 2, "three numbers"),
            (jugs(), "3 5 4\n5 3 4", 2, "must not exceed"),
            (jugs(), "4 6 2", 1, "multiples of 2"),
            (any_factor, "4 6 3", 1, "no solution"),
            (pour_count(), "3 5 4", 1, "number of cases"),
            (pour_count(), "101", 1, "more than 100"),
            (pour_count(), "2\n3\n5\n4\n", 4, "after 1 of the 2 cases"),
            (pour_count(), "1\n3\n5\n", 3, "middle of a case"),
        ] {
            let error = rules.parse(input.as_bytes()).unwrap_err();
            assert_eq!(error.line, line, "{input:?}");
            assert!(error.message.contains(message), "{error}");
        }
    }
}
