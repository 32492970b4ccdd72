//! The `[jugs]` table of problem.toml: all that tells one jug problem from another.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Case, Distances, Goal, Step};

/// Keeps a search within 50 MB, and every sum of amounts within `u32`.
const LARGEST_AMOUNT: u32 = 1_000_000;

/// How one jug problem differs from the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
// `remote` turns the derived code into plain functions, so that `deserialize` can add its checks.
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Jugs")]
pub struct Rules {
    /// What messages call the two jugs together.
    #[serde(default = "default_vessels")]
    pub(crate) vessels: Word,
    /// What messages call each jug.
    #[serde(default = "default_names")]
    pub(crate) names: [Word; 2],
    /// Which jug must hold the target after the last step.
    #[serde(default)]
    pub(crate) goal: Goal,
    /// Whether only a shortest path is accepted.
    pub(crate) shortest: bool,
    /// What is printed for a case that has a solution.
    pub(crate) answer: Answer,
    /// The line that follows each such answer.
    pub(crate) ending: Option<Word>,
    /// The line that answers a case with no solution. Without it, no such case is legal.
    pub(crate) impossible: Option<Word>,
    /// How the steps are written.
    #[serde(default)]
    steps: Spellings,
    /// The layout and bounds of an input.
    pub(super) input: Bounds,
    /// The kind of input that each group covers, by its name. Random tests are drawn from these.
    #[serde(default)]
    pub(crate) random: BTreeMap<String, Cover>,
}

fn default_vessels() -> Word {
    Word("jugs".into())
}

fn default_names() -> [Word; 2] {
    Word::pair("jug A", "jug B")
}

/// What is printed for a case that has a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Answer {
    /// The steps, one on each line.
    Steps,
    /// The number of steps, then the steps.
    CountAndSteps,
    /// The number of steps alone.
    Count,
}

/// How the steps are written: for the first jug, then for the second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Spellings {
    /// Filling the jug from the tap.
    fill: [Word; 2],
    /// Emptying the jug into the drain.
    empty: [Word; 2],
    /// Pouring the jug into the other.
    pour: [Word; 2],
}

impl Default for Spellings {
    fn default() -> Self {
        Self {
            fill: Word::pair("fill A", "fill B"),
            empty: Word::pair("empty A", "empty B"),
            pour: Word::pair("pour A B", "pour B A"),
        }
    }
}

/// The layout and bounds of an input. Every number is at least 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Bounds {
    /// How many cases an input holds.
    pub(super) cases: Framing,
    /// The most cases in one input.
    pub(super) max_cases: Option<Amount>,
    /// Whether each number stands on a line of its own, not each case.
    #[serde(default)]
    pub(super) number_per_line: bool,
    /// The largest capacity.
    pub(super) max_capacity: Amount,
    /// The largest target. Without it, the target is at most the larger capacity of its case.
    pub(super) max_target: Option<Amount>,
    /// Whether the first jug is never larger than the second.
    #[serde(default)]
    pub(super) ordered: bool,
    /// Whether the capacities have no common factor.
    #[serde(default)]
    pub(super) coprime: bool,
}

/// How many cases an input holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Framing {
    /// Exactly one.
    One,
    /// As many as come before its end.
    UntilEnd,
    /// As many as its first line says.
    Counted,
}

/// The kind of input that a group of tests covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cover {
    /// Each case is of one of these kinds.
    pub(crate) kinds: Vec<Kind>,
    /// The largest capacity; by default, the problem's.
    pub(crate) up_to: Option<Amount>,
    /// The number of cases in a test; by default, 1.
    pub(crate) cases: Option<Amount>,
}

/// A whole number from 1 to 1,000,000.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "i64")]
pub(crate) struct Amount(pub(crate) u32);

impl TryFrom<i64> for Amount {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        match u32::try_from(number) {
            Ok(amount @ 1..=LARGEST_AMOUNT) => Ok(Self(amount)),
            _ => Err(format!("expected a number from 1 to {LARGEST_AMOUNT}")),
        }
    }
}

/// One line of text, with no space at either end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct Word(String);

impl Word {
    fn pair(first: &str, second: &str) -> [Self; 2] {
        [Self(first.into()), Self(second.into())]
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Word {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.is_empty() || text.trim() != text || text.contains(char::is_control) {
            return Err("expected one line of text, with no space at either end");
        }
        Ok(Self(text))
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rules = Self::deserialize(deserializer)?;
        rules
            .check_answer()
            .and_then(|()| rules.check_words())
            .and_then(|()| rules.check_covers())
            .map_err(D::Error::custom)?;
        Ok(rules)
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl Rules {
    /// The groups that `[jugs.random]` names, each of which the problem must have.
    pub fn random_groups(&self) -> impl Iterator<Item = &str> {
        self.random.keys().map(String::as_str)
    }

    /// Writes the reference answer to `case`: a shortest path, in the problem's form.
    pub fn write_answer(&self, case: Case, output: &mut impl Write) -> io::Result<()> {
        let Some(count) = self.fewest_steps(case) else {
            let word = self.impossible.as_ref().ok_or_else(|| {
                io::Error::other(format!("`{case}` is not a case of this problem"))
            })?;
            return writeln!(output, "{}", word.0);
        };
        if self.answer != Answer::Steps {
            writeln!(output, "{count}")?;
        }
        if self.answer != Answer::Count {
            let routes = Distances::new(case.capacities).routes(self.goal, case.target);
            for step in routes.iter().flat_map(|routes| routes.steps_from([0, 0])) {
                output.write_all(self.spelling(step).as_bytes())?;
                output.write_all(b"\n")?;
            }
        }
        match &self.ending {
            Some(ending) => writeln!(output, "{}", ending.0),
            None => Ok(()),
        }
    }

    pub(crate) fn spelling(&self, step: Step) -> &str {
        let Spellings { fill, empty, pour } = &self.steps;
        [fill, empty, pour][step as usize / 2][step as usize % 2].as_str()
    }

    pub(crate) fn max_capacity(&self) -> u32 {
        self.input.max_capacity.0
    }

    /// The most cases that one input may hold.
    pub(crate) fn max_cases(&self) -> usize {
        match (self.input.cases, self.input.max_cases) {
            (Framing::One, _) => 1,
            (_, Some(Amount(most))) => most as usize,
            (_, None) => usize::MAX,
        }
    }

    fn check_answer(&self) -> Result<(), String> {
        let one_case = self.input.cases == Framing::One;
        let mistake = if self.answer == Answer::Count && !self.shortest {
            "`answer = \"count\"` needs `shortest = true`, as there are no steps to replay"
        } else if self.answer == Answer::Steps && self.ending.is_none() && !one_case {
            "`ending` is needed to tell where the steps of one case stop"
        } else if one_case && self.input.max_cases.is_some() {
            "`max_cases` has no meaning with `cases = \"one\"`"
        } else {
            return Ok(());
        };
        Err(mistake.into())
    }

    /// The verifier must be able to tell all lines apart, even in another letter case or spacing.
    fn check_words(&self) -> Result<(), String> {
        let others = self.ending.iter().chain(&self.impossible);
        let steps = Step::ALL.map(|step| self.spelling(step));
        let mut seen = BTreeSet::new();
        for word in steps.into_iter().chain(others.map(Word::as_str)) {
            if self.answer != Answer::Steps && word.parse().is_ok_and(|count: u64| count > 0) {
                return Err(format!("`{word}` could be taken for a number of steps"));
            }
            if !seen.insert(word.replace(' ', "").to_ascii_lowercase()) {
                return Err(format!(
                    "`{word}` has two meanings; the steps, `ending` and `impossible` must differ \
                     in more than letter case and spacing"
                ));
            }
        }
        Ok(())
    }

    fn check_covers(&self) -> Result<(), String> {
        for (group, cover) in &self.random {
            let up_to = cover.up_to.unwrap_or(self.input.max_capacity).0;
            let cases = cover.cases.map_or(1, |cases| cases.0 as usize);
            let mistake = if cover.kinds.is_empty() {
                "lists no kinds".into()
            } else if up_to > self.max_capacity() {
                "has an `up_to` above `max_capacity`".into()
            } else if cases > self.max_cases() {
                "has more `cases` than an input may hold".into()
            } else if let Some(kind) = cover.kinds.iter().find(|kind| !self.has(**kind, up_to)) {
                format!("asks for {kind} cases, and the bounds allow none")
            } else {
                continue;
            };
            return Err(format!("`random.{group}` {mistake}"));
        }
        Ok(())
    }
}

/// A class of cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// Any case with a solution.
    Solvable,
    /// Large jugs, and a target that takes about as many steps as any.
    Long,
    /// More than one shortest path.
    Tie,
    /// No solution, although the target fits in a jug.
    Impossible,
    /// A target that fits in neither jug.
    Overflowing,
    /// A solution, although the capacities have a common factor.
    CommonFactor,
    /// Two jugs of one size.
    EqualJugs,
    /// A target equal to a capacity.
    FullJug,
    /// One jug far smaller than the other.
    Lopsided,
    /// Numbers at or next to their bounds.
    Extreme,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{jugs, pots, pour_count, rules_with};
    use super::*;

    fn answer(rules: &Rules, first: u32, second: u32, target: u32) -> String {
        let mut output = Vec::new();
        let case = Case::new(first, second, target);
        rules.write_answer(case, &mut output).unwrap();
        String::from_utf8(output).unwrap()
    }

    #[test]
    fn answers_have_the_form_of_their_problem() {
        assert_eq!(answer(&pots(), 5, 2, 3), "2\nFILL(1)\nPOUR(1,2)\n");
        assert_eq!(answer(&pots(), 2, 4, 3), "impossible\n");
        assert_eq!(answer(&jugs(), 3, 5, 3), "fill A\npour A B\nsuccess\n");
        assert_eq!(answer(&pour_count(), 999, 1000, 500), "1996\n");
        assert_eq!(answer(&pour_count(), 2, 3, 4), "-1\n");
    }

    #[test]
    fn mistakes_in_the_table_are_named() {
        for (problem, right, wrong, message) in [
            ("pots", "shortest =", "shortst =", "unknown field `shortst`"),
            (
                "pots",
                "capacity = 100",
                "capacity = 0",
                "from 1 to 1000000",
            ),
            ("pots", "\"DROP(1)\"", "\"fill (1)\"", "two meanings"),
            (
                "pots",
                "\"DROP(1)\"",
                "\"DROP(1) \"",
                "no space at either end",
            ),
            ("pots", "\"DROP(1)\"", "\"7\"", "taken for a number"),
            ("pots", "[\"long\"]", "[]", "`random.long` lists no kinds"),
            (
                "pots",
                "up_to = 10,",
                "up_to = 101,",
                "above `max_capacity`",
            ),
            ("pots", "up_to = 10,", "cases = 2,", "more `cases`"),
            ("jugs", "ending = \"success\"", "", "`ending` is needed"),
            ("jugs", "[\"long\"]", "[\"impossible\"]", "allow none"),
            (
                "pour-count",
                "shortest = true",
                "shortest = false",
                "no steps",
            ),
        ] {
            let error = rules_with(problem, right, wrong).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }
}
