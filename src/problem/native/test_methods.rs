//! Finds the tests in a unit-test file by reading it. Running it would take a submission.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::language::{Strings, python_statements, without_comments};

/// A class, or with no name the functions of a Python module.
#[derive(Debug, Default)]
pub(super) struct Class {
    /// With its package, and with `$` or `::` after each class around it.
    pub name: String,
    bases: Vec<String>,
    methods: Vec<Method>,
    /// Whether it is abstract or switched off.
    is_idle: bool,
    /// The value that it gives `__test__`, by which pytest leaves it and its heirs out.
    is_collected: Option<bool>,
}

/// What the statements under a line of Python belong to.
#[derive(Clone, Copy)]
enum Block {
    Class(usize),
    /// A function, or what runs only when the file is started.
    Unreached,
    /// An `if`, a loop or the like.
    Conditional,
}

#[derive(Debug)]
struct Method {
    name: String,
    /// Whether it has an annotation such as `@Test`.
    is_annotated: bool,
    /// Whether it is a fixture or switched off.
    is_idle: bool,
}

/// An import in a Python file.
pub(super) struct ImportLine {
    /// The name up to its first dot.
    pub module: String,
    pub line: usize,
    /// Whether it stands outside every function, `try` and `if`.
    pub is_certain: bool,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl Class {
    /// This class and those of `all` that it inherits from, the nearest first.
    fn lineage<'a>(&'a self, all: &[&'a Self]) -> Vec<&'a Self> {
        let mut found = vec![self];
        let mut next = 0;
        while let Some(class) = found.get(next).copied() {
            for base in &class.bases {
                let is_new = |it: &&&Self| {
                    it.name.rsplit(['.', '$', ':']).next() == Some(base)
                        && !found.iter().any(|known| std::ptr::eq(*known, **it))
                };
                found.extend(all.iter().find(is_new).copied());
            }
            next += 1;
        }
        found
    }

    /// Whether one of `all` inherits from it.
    pub fn is_base(&self, all: &[&Self]) -> bool {
        all.iter().any(|it| {
            it.lineage(all)[1..]
                .iter()
                .any(|base| std::ptr::eq(*base, self))
        })
    }

    /// Whether it is in the style of unittest and JUnit 3.
    pub fn is_test_case(&self, all: &[&Self]) -> bool {
        let mut bases = self.lineage(all).into_iter().flat_map(|it| &it.bases);
        bases.any(|name| name.ends_with("TestCase"))
    }

    /// Its test methods, inherited ones too. Those called `test...` count if they go `by_name`.
    pub fn tests<'a>(&'a self, all: &[&'a Self], by_name: bool) -> Vec<&'a str> {
        if self.is_idle || self.lineage(all).iter().find_map(|it| it.is_collected) == Some(false) {
            return Vec::new();
        }
        let mut seen = HashSet::new();
        let methods = self.lineage(all).into_iter().flat_map(|it| &it.methods);
        let tests = methods.filter(|it| it.is_annotated || by_name && it.name.starts_with("test"));
        let tests = tests.filter(|it| seen.insert(&it.name) && !it.is_idle);
        tests.map(|it| &*it.name).collect()
    }
}

/// The classes of a Python file, after its module; or the line of a test that may not be defined.
pub(super) fn python_classes(text: &str) -> Result<Vec<Class>, usize> {
    static DEFINITION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:async\s+)?(class|def)\s+([^\s(:\[]+)\s*(?:\(([^)]*))?"));
    static IDLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^@(?:\w+\.)*(?:skip|fixture)\b"));
    let mut classes = vec![Class::default()];
    let mut open: Vec<(usize, Block)> = Vec::new();
    let mut is_idle = false;
    for (number, line) in python_statements(text) {
        let code = line.trim_start();
        let indentation = line.len() - code.len();
        open.retain(|block| block.0 < indentation);
        let owner = open.last().map_or(Block::Class(0), |block| block.1);
        let opened = match (owner, DEFINITION.captures(code)) {
            (Block::Unreached, _) => Block::Unreached,
            (Block::Conditional, Some(found))
                if &found[1] == "def" && found[2].starts_with("test") =>
            {
                return Err(number);
            }
            (Block::Conditional, Some(found)) if &found[1] == "def" => Block::Unreached,
            (Block::Class(owner), Some(found)) if &found[1] == "def" => {
                // A later definition replaces an earlier one.
                classes[owner].methods.retain(|it| it.name != found[2]);
                classes[owner].methods.push(Method {
                    name: found[2].to_owned(),
                    is_annotated: false,
                    is_idle,
                });
                Block::Unreached
            }
            (Block::Class(owner), Some(found)) => {
                let name = format!("{}::{}", classes[owner].name, &found[2]);
                let name = name.trim_start_matches(':').to_owned();
                let bases = found.get(3).map_or("", |it| it.as_str()).split(',');
                let bases = bases.filter_map(|it| Some(it.rsplit('.').next()?.trim().to_owned()));
                let bases = bases.filter(|it| !it.is_empty()).collect();
                forget(&mut classes, &name);
                classes.push(Class {
                    name,
                    bases,
                    is_idle,
                    ..Class::default()
                });
                Block::Class(classes.len() - 1)
            }
            _ if code.starts_with("if __name__") => Block::Unreached,
            (Block::Class(owner), None) => {
                if code.starts_with("__test__") {
                    classes[owner].is_collected = Some(!code.contains("False"));
                }
                for name in code
                    .strip_prefix("del ")
                    .into_iter()
                    .flat_map(|it| it.split(','))
                {
                    forget(&mut classes, name.trim());
                }
                Block::Conditional
            }
            (Block::Conditional, _) => Block::Conditional,
        };
        is_idle = code.starts_with('@') && (is_idle || IDLE.is_match(code));
        open.push((indentation, opened));
    }
    Ok(classes)
}

/// A class that has lost its name is only a base from then on.
fn forget(classes: &mut [Class], name: &str) {
    for class in classes.iter_mut().filter(|it| it.name == name) {
        class.is_idle = true;
    }
}

pub(super) fn python_imports(text: &str) -> Vec<ImportLine> {
    let mut imports = Vec::new();
    for (line, code) in python_statements(text) {
        for statement in code.split(';').map(str::trim) {
            let names = match statement.split_once(char::is_whitespace) {
                Some(("import", names)) => Vec::from_iter(names.split(',')),
                Some(("from", rest)) => vec![rest],
                _ => continue,
            };
            let modules = names
                .into_iter()
                .filter_map(|it| it.trim().split([' ', '\t', '.']).next());
            imports.extend(
                modules
                    .filter(|it| !it.is_empty())
                    .map(|module| ImportLine {
                        module: module.to_owned(),
                        line,
                        is_certain: !code.starts_with([' ', '\t']),
                    }),
            );
        }
    }
    imports
}

pub(super) fn java_classes(text: &str) -> Vec<Class> {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:class|interface|enum|record)\s+([^\s<({]+)(?:[^{]*?\b(?:extends|implements)\b([^{]*))?[^{]*\{$",
        )
    });
    static METHOD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\s([^\s(@]+)\s*\(\)\s*(?:throws[^{]*)?\{$"));
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory)\b",
        )
    });
    static IDLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"@(?:\w+\.)*(?:Ignore|Disabled)\b|\b(?:abstract|interface|private)\b")
    });
    // An annotation's arguments may hold braces.
    let mut depth = 0usize;
    let mut code = without_comments(text, Strings::Drop);
    code.retain(|letter| {
        depth = depth.saturating_sub(usize::from(letter == ')'));
        let is_outside = depth == 0;
        depth += usize::from(letter == '(');
        is_outside
    });
    let (mut classes, mut package) = (Vec::<Class>::new(), String::new());
    // For each open brace, the class that it is the body of.
    let mut open: Vec<Option<usize>> = Vec::new();
    for piece in code.split_inclusive(['{', '}', ';']) {
        let owner = open.last().copied().flatten();
        if piece.ends_with('}') {
            open.pop();
        } else if let Some(name) = piece.trim().strip_prefix("package ") {
            package = name.replace([' ', ';'], "") + ".";
        } else if let Some(found) = TYPE
            .captures(piece)
            .filter(|_| owner.is_some() || open.is_empty())
        {
            let outer = owner.map(|it| &classes[it]);
            let prefix = outer.map_or(package.clone(), |it| format!("{}$", it.name));
            let bases = found.get(2).map_or("", |it| it.as_str());
            let bases = bases
                .split([' ', '\n', '\t', ',', '.', '<', '>'])
                .filter(|it| !it.is_empty());
            open.push(Some(classes.len()));
            classes.push(Class {
                name: prefix + &found[1],
                bases: bases.map(str::to_owned).collect(),
                methods: Vec::new(),
                is_idle: IDLE.is_match(piece) || outer.is_some_and(|it| it.is_idle),
                is_collected: None,
            });
        } else if piece.ends_with('{') {
            if let (Some(found), Some(owner)) = (METHOD.captures(piece), owner) {
                classes[owner].methods.push(Method {
                    name: found[1].to_owned(),
                    is_annotated: TEST.is_match(piece),
                    is_idle: IDLE.is_match(piece),
                });
            }
            open.push(None);
        }
    }
    classes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(classes: &[Class], by_name: bool) -> String {
        let all = Vec::from_iter(classes);
        let of = |class: &Class| {
            let tests = class.tests(&all, by_name || class.is_test_case(&all));
            Vec::from_iter(tests.iter().map(|it| format!("{}:{it}", class.name)))
        };
        Vec::from_iter(classes.iter().flat_map(of)).join(" ")
    }

    #[test]
    fn python_tests_are_found_by_their_statements() {
        let text = "'''\ndef test_quoted(): pass\n'''\nimport os.path as p, sys; from a.b import (c,\nd)\n\
            @pytest.fixture\ndef test_data(): return ')'\n\
            @mark.skipif(x)\nasync def test_é(a=[\n1]):  # (\n  import late\n  def test_inner(): pass\n\
            class Mixin:\n\tdef test_a(self): pass\n\tdef test_b(self): pass\n\
            class One(Mixin, unittest.TestCase):\n\t@skip('')\n\t@other\n\tdef test_b(self): pass\n\
            if __name__:\n\tdef test_guarded(): pass";
        assert_eq!(
            names(&python_classes(text).unwrap(), true),
            ":test_é Mixin:test_a Mixin:test_b One:test_a"
        );
        let hidden = "class A:\n __test__ = False\n def test_a(s): 0\nclass B(A): 0\nclass C(A):\n __test__ = True\nclass D(C): 0\ndel C";
        assert_eq!(names(&python_classes(hidden).unwrap(), true), "D:test_a");
        assert_eq!(
            python_classes("if new:\n class A:\n  def test_a(s): 0").unwrap_err(),
            3
        );
        let imports = python_imports(text)
            .into_iter()
            .map(|it| (it.module, it.line, it.is_certain));
        let expected = [
            ("os", 4, true),
            ("sys", 4, true),
            ("a", 4, true),
            ("late", 11, false),
        ];
        assert_eq!(
            Vec::from_iter(imports),
            expected.map(|it| (it.0.to_owned(), it.1, it.2))
        );
    }

    #[test]
    fn java_tests_are_found_by_their_annotations() {
        let text = "package a.b; abstract class Base { @Test void shared() {} }\n\
            public class T extends Base { int[] x = {1}; // @Test void quoted() {}\n\
            @ParameterizedTest @ValueSource(ints = {1, 2}) void each(int n) throws E { run(() -> { }); }\n\
            @Disabled @Test void off() {} void testHelper() {}\n\
            @Nested class In { @org.junit.Test(expected = E.class) void deep() {} } }\n\
            class Old extends junit.framework.TestCase { public void testOld() {} }";
        assert_eq!(
            names(&java_classes(text), false),
            "a.b.T:each a.b.T:shared a.b.T$In:deep a.b.Old:testOld"
        );
    }
}
