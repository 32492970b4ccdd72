//! What a Java file must be called, and which of its classes can be started.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::text::{Strings, without_comments};

/// The declarations of one file that matter outside it.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Outline {
    /// The package, with a dot at its end.
    pub package: String,
    /// The public top-level type, which `javac` wants the file to be named after.
    pub public_type: Option<String>,
    /// The classes that have a `main` method, as `java` names them: `course.Outer$Inner`.
    pub main_classes: Vec<String>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let code = without_comments(text, Strings::Drop);
        let mut outline = Self::default();
        // For each open brace, the type that it is the body of.
        let mut open: Vec<Option<&str>> = Vec::new();
        for piece in code.split_inclusive(['{', '}', ';']) {
            let words: Vec<&str> = (piece.split(|letter| !is_in_name(letter)))
                .filter(|word| !word.is_empty())
                .collect();
            if piece.ends_with('}') {
                open.pop();
            } else if piece.ends_with('{') {
                let declared = declared_type(&words);
                if open.is_empty() && declared.is_some() && words.contains(&"public") {
                    outline.public_type = declared.map(str::to_owned);
                }
                if declares_main(&words) && (1..=MAX_NESTING).contains(&open.len()) {
                    let types: Option<Vec<&str>> = open.iter().copied().collect();
                    let class = types.map(|types| outline.package.clone() + &types.join("$"));
                    outline.main_classes.extend(class);
                }
                open.push(declared);
            } else if let ([], ["package", parts @ ..]) = (&open[..], &words[..]) {
                outline.package = parts.concat() + ".";
            }
        }
        outline.main_classes.dedup();
        outline
    }

    /// The class to start: the one asked for, the only one, the public one or `Main`.
    pub fn main_class(&self, asked: Option<&str>) -> Option<&str> {
        let called = |name: &str| {
            (self.main_classes.iter())
                .find(|class| *class == name || class.rsplit(['.', '$']).next() == Some(name))
        };
        let only = self
            .main_classes
            .first()
            .filter(|_| self.main_classes.len() == 1);
        (asked.and_then(called).or(only))
            .or_else(|| called(self.public_type.as_deref()?))
            .or_else(|| called("Main"))
            .map(String::as_str)
    }
}

const MAX_NESTING: usize = 16;

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_$.".contains(letter)
}

fn declared_type<'a>(words: &[&'a str]) -> Option<&'a str> {
    let keywords = ["class", "interface", "enum", "record"];
    let pair = words.windows(2).find(|pair| keywords.contains(&pair[0]))?;
    Some(pair[1])
}

/// Since Java 25, `main` needs neither `static` nor arguments.
fn declares_main(words: &[&str]) -> bool {
    let Some(at) = words.windows(2).position(|pair| pair == ["void", "main"]) else {
        return false;
    };
    let after = &words[at + 2..];
    after.first().is_none_or(|word| *word == "throws")
        || after.iter().any(|it| it.contains("String"))
}

/// Whether `code` may have a hash table of objects with no hash of their own, such as an enum's
/// constants. Its order is the same in every plain run, but another in a fork or with a class-data archive.
pub(super) fn orders_by_identity(code: &str) -> bool {
    const VALUES: [&str; 9] = [
        "BigInteger",
        "Boolean",
        "Byte",
        "Character",
        "Double",
        "Float",
        "Integer",
        "Long",
        "String",
    ];
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"\b(?:(?:Concurrent|Identity|Weak)?Hash(?:Map|Set|table)|groupingBy|toMap|toSet)\b",
            r"(?:Map|Set|Hashtable)\s*<\s*(?:\w*(?:List|Set)\s*<\s*)*([\w\[]+)",
            r"\benum\s+\w+",
            r"\bhashCode\s*\(\s*\)\s*\{|\brecord\s+\w+\s*\(",
        ]
        .map(|it| Regex::new(it).expect("the pattern is valid"))
    });
    let [table, key, enumeration, own_hash] = &*PATTERNS;
    let has_other_keys = || key.captures_iter(code).any(|it| !VALUES.contains(&&it[1]));
    table.is_match(code)
        && (enumeration.is_match(code) || has_other_keys() && !own_hash.is_match(code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_class_that_holds_main() {
        let outline = Outline::of(
            "// public class Old {\npackage course . week1;\nimport java.util.*;\n\
             class Helper { String s = \"}\"; Object o = Helper.class; void main(int n) {} }\n\
             @SuppressWarnings({\"a\"}) public final class Pots<T> {\n\
                 static class Inner { public static void main(String... a) throws Exception {} }\n}",
        );
        assert_eq!(outline.public_type.as_deref(), Some("Pots"));
        assert_eq!(outline.main_class(None), Some("course.week1.Pots$Inner"));
    }

    #[test]
    fn does_not_guess_between_two_classes() {
        let main = "{ public static void main(String[] a) {} }";
        let outline = Outline::of(&format!("class A {main} class B {main}"));
        assert_eq!(outline.main_class(None), None);
        assert_eq!(outline.main_class(Some("B")), Some("B"));
        let outline = Outline::of(&format!("class A {main} public class B {main}"));
        assert_eq!(outline.main_class(None), Some("B"));
    }
}
