//! Reads the Python literals in which function tests state and report values.

use std::cmp::Ordering;

/// How deep containers may be nested. `call.py` has the same limit.
const MAX_DEPTH: usize = 100;

/// Plain data. Sets and dicts are sorted, so that equal values have their parts in one order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Literal {
    None,
    Number(Number),
    /// Code points, since a Python string may hold lone surrogates.
    Text(Vec<u32>),
    Bytes(Vec<u32>),
    List(Vec<Literal>),
    Tuple(Vec<Literal>),
    Set(Vec<Literal>),
    /// Each item is the tuple of a key and its value.
    Dict(Vec<Literal>),
}

/// A boolean, an integer or a float. As in Python, `True`, `1` and `1.0` are equal.
#[derive(Clone, Debug)]
pub(crate) struct Number {
    /// In decimal, with every digit of a whole number.
    pub text: String,
    pub is_float: bool,
    nearest: f64,
}

impl Number {
    fn float(value: f64) -> Self {
        // Adding zero turns -0.0 into 0.0.
        let nearest = if value.is_nan() {
            f64::NAN
        } else {
            value + 0.0
        };
        let text = match nearest.fract() == 0.0 {
            true => format!("{nearest:.0}"),
            false => nearest.to_string(),
        };
        Self {
            text,
            is_float: true,
            nearest,
        }
    }

    fn read(word: &str) -> Option<Self> {
        let word = match word {
            "True" => "1",
            "False" | "-0" => "0",
            _ => &word.strip_prefix('+').unwrap_or(word).replace('_', ""),
        };
        let nearest = word.parse().ok()?;
        let digits = word.strip_prefix('-').unwrap_or(word);
        if !digits.bytes().all(|it| it.is_ascii_digit()) {
            return Some(Self::float(nearest));
        }
        let text = word.to_owned();
        (digits == "0" || !digits.starts_with('0')).then_some(Self {
            text,
            is_float: false,
            nearest,
        })
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.nearest.total_cmp(&other.nearest)).then_with(|| self.text.cmp(&other.text))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Number {}

impl Literal {
    /// The value that all of `text` spells, or the rest of `text` from where it stops making sense.
    pub fn read(text: &str) -> Result<Self, &str> {
        let mut reader = Reader(text);
        let value = reader.value(0).filter(|_| reader.0.trim().is_empty());
        value.ok_or(reader.0.trim())
    }
}

/// What is still to be read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn take_at_once(&mut self, start: &str) -> bool {
        self.0
            .strip_prefix(start)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn take(&mut self, start: &str) -> bool {
        self.0 = self.0.trim_start();
        self.take_at_once(start)
    }

    fn value(&mut self, depth: usize) -> Option<Literal> {
        if depth > MAX_DEPTH {
            None
        } else if self.take("[") {
            self.items("]", |it| it.value(depth + 1)).map(Literal::List)
        } else if self.take("(") {
            self.parenthesized(depth + 1)
        } else if self.take("{") {
            self.braced(depth + 1)
        } else if self.take("set()") {
            Some(Literal::Set(Vec::new()))
        } else {
            self.scalar()
        }
    }

    fn items(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Option<Literal>,
    ) -> Option<Vec<Literal>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
            if !self.take(",") {
                return self.take(end).then_some(items);
            }
        }
        Some(items)
    }

    fn parenthesized(&mut self, depth: usize) -> Option<Literal> {
        if self.take(")") {
            return Some(Literal::Tuple(Vec::new()));
        }
        let first = self.value(depth)?;
        if !self.take(",") {
            return self.take(")").then_some(first);
        }
        let mut items = self.items(")", |it| it.value(depth))?;
        items.insert(0, first);
        Some(Literal::Tuple(items))
    }

    fn braced(&mut self, depth: usize) -> Option<Literal> {
        let mut has_keys = None;
        let mut items = self.items("}", |it| {
            let first = it.value(depth)?;
            let is_key = it.take(":");
            match (*has_keys.get_or_insert(is_key), is_key) {
                (true, true) => Some(Literal::Tuple(vec![first, it.value(depth)?])),
                (false, false) => Some(first),
                _ => None,
            }
        })?;
        items.sort();
        items.dedup();
        Some(if has_keys == Some(false) {
            Literal::Set(items)
        } else {
            Literal::Dict(items)
        })
    }

    fn scalar(&mut self) -> Option<Literal> {
        let rest = self
            .0
            .trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "+-._".contains(it));
        let word = &self.0[..self.0.len() - rest.len()];
        if rest.starts_with(['\'', '"']) && ["", "b", "r", "rb", "br"].contains(&word) {
            self.0 = rest;
            let (is_raw, is_bytes) = (word.contains('r'), word.contains('b'));
            let units = self.string(is_raw, is_bytes)?;
            return Some(if is_bytes {
                Literal::Bytes(units)
            } else {
                Literal::Text(units)
            });
        }
        let value = match word {
            "None" => Literal::None,
            _ => Literal::Number(Number::read(word)?),
        };
        self.0 = rest;
        Some(value)
    }

    fn string(&mut self, is_raw: bool, is_bytes: bool) -> Option<Vec<u32>> {
        let quote = ["'''", "\"\"\"", "'", "\""]
            .into_iter()
            .find(|it| self.take_at_once(it))?;
        let mut units = Vec::new();
        while !self.take_at_once(quote) {
            match self.character()? {
                '\\' if is_raw => units.extend(['\\', self.character()?].map(u32::from)),
                '\\' => self.escape(is_bytes, &mut units)?,
                other if is_bytes && !other.is_ascii() => return None,
                other => units.push(other.into()),
            }
        }
        Some(units)
    }

    fn character(&mut self) -> Option<char> {
        let first = self.0.chars().next()?;
        self.0 = &self.0[first.len_utf8()..];
        Some(first)
    }

    fn escape(&mut self, is_bytes: bool, units: &mut Vec<u32>) -> Option<()> {
        let octal = self
            .0
            .bytes()
            .take(3)
            .take_while(|it| matches!(it, b'0'..=b'7'))
            .count();
        if octal > 0 {
            units.push(self.code(octal, 8)?);
            return Some(());
        }
        match self.character()? {
            '\n' => {}
            'x' => units.push(self.code(2, 16)?),
            'u' if !is_bytes => units.push(self.code(4, 16)?),
            'U' if !is_bytes => units.push(self.code(8, 16)?),
            'N' if !is_bytes => return None,
            other => match "abfnrtv\\'\"".find(other) {
                Some(at) => units.push(b"\x07\x08\x0c\n\r\t\x0b\\'\""[at].into()),
                None => units.extend(['\\', other].map(u32::from)),
            },
        }
        Some(())
    }

    fn code(&mut self, digits: usize, radix: u32) -> Option<u32> {
        let (code, rest) = self.0.split_at_checked(digits)?;
        self.0 = rest;
        u32::from_str_radix(code, radix).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_equal_where_python_finds_them_so() {
        for (a, b, equal) in [
            ("True", "1.0", true),
            ("-0.0", "0", true),
            ("1e22", "10_000_000_000_000_000_000_000", true),
            ("9007199254740993", "9007199254740992.0", false),
            ("0.30000000000000004", ".3", false),
            ("(1)", "1", true),
            ("(1,)", "[1]", false),
            ("{2: 'b', 1: [],}", "{1:[],2.0:\"b\"}", true),
            ("{3, 1, 1}", "{1, 3}", true),
            ("{}", "set()", false),
            ("{(1, 2)}", "{1: 2}", false),
            (r"'\xe9\101\n\d'", "'''éA\n\\\\d'''", true),
            (r"r'\n'", r"'\\n'", true),
            ("b'a'", "'a'", false),
            ("''", "None", false),
        ] {
            assert_eq!(
                Literal::read(a).unwrap() == Literal::read(b).unwrap(),
                equal,
                "{a} and {b}"
            );
        }
    }

    #[test]
    fn anything_else_is_refused_where_it_goes_wrong() {
        for (text, rest) in [
            ("", ""),
            ("[1, two]", "two]"),
            ("1 2", "2"),
            ("'a", ""),
            ("007", "007"),
            ("{1: 2, 3}", "}"),
        ] {
            assert_eq!(Literal::read(text), Err(rest));
        }
        assert!(Literal::read(&"[".repeat(1_000_000)).is_err());
    }
}
