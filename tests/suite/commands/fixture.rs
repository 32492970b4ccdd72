//! Results made by hand, for what is too slow or too rare to judge in a test.

use pourjudge::model::*;

pub const RIGHT: &str = "reference/pots/accepted/bfs.c";
pub const WRONG: &str = "reference/pots/wrong_answer/one_way.c";

/// Text that tries every way out of every format.
pub const HOSTILE: &str = "\x1b[2J\u{9b}1m\u{202e}\r::error::a\n  ::stop-commands::b ##[error]c \
    </script><img src=x onerror=document.title='run'>]]>\u{ffff}\0 | `` [a](https://example.com)";

/// What hidden tests hold.
pub const SECRET: &str = "PLANTED-8731";

fn steps(steps: &[(&str, u32, u32)]) -> Vec<PathStep> {
    let step = |(number, &(step, first, second)): (u64, &(&str, u32, u32))| PathStep {
        number,
        step: step.to_owned(),
        state: [first, second],
    };
    (1..).zip(steps).map(step).collect()
}

/// Eight steps for `3 5 4`, where six are enough.
pub fn detour() -> Ruling {
    let message = "Your 8 steps do reach 4 litres, but 6 are enough.";
    let mut ruling = Ruling::failed(Cause::NotShortest, message);
    let (fill, pour, drop) = ("FILL(1)", "POUR(1,2)", "DROP(2)");
    #[rustfmt::skip]
    let yours = steps(&[
        (fill, 3, 0), (pour, 0, 3), (fill, 3, 3), (pour, 1, 5),
        (drop, 1, 0), (pour, 0, 1), (fill, 3, 1), (pour, 0, 4),
    ]);
    let (fill, pour, drop) = ("FILL(2)", "POUR(2,1)", "DROP(1)");
    #[rustfmt::skip]
    let shortest = steps(&[
        (fill, 0, 5), (pour, 3, 2), (drop, 0, 2), (pour, 2, 0), (fill, 2, 5), (pour, 3, 4),
    ]);
    *ruling.detail_mut() = Detail {
        input: Some("3 5 4\n".to_owned()),
        paths: Some(PathComparison {
            case: 1,
            capacities: [3, 5],
            target: 4,
            vessels: "pots".to_owned(),
            yours,
            yours_length: 8,
            shortest,
            shortest_length: Some(6),
            diverges_at: Some(1),
        }),
        ..Detail::default()
    };
    ruling
}

/// A failure with `text` in every field.
pub fn quoting(text: &str) -> Ruling {
    let mut ruling = Ruling::failed(Cause::Mismatch, text);
    let text = Some(text.to_owned());
    *ruling.detail_mut() = Detail {
        input: text.clone(),
        output: text.clone(),
        stderr: text.clone(),
        hint: text,
        ..Detail::default()
    };
    ruling
}

pub fn test(name: &str, ruling: Ruling, hidden: bool) -> TestResult {
    let usage = Usage {
        output_bytes: 0,
        cpu_ms: 0.4,
        wall_ms: 0.5,
        memory_kib: 1300,
    };
    TestResult {
        name: name.into(),
        ruling,
        usage,
        hidden,
    }
}

/// A submission that earns an equal share of 100 points for each accepted test.
pub fn submission(name: &str, tests: Vec<TestResult>) -> SubmissionResult {
    let deciding = tests
        .iter()
        .find(|test| !matches!(test.verdict(), Verdict::Accepted | Verdict::Skipped));
    let ruling = deciding.map_or(Ruling::plain(Verdict::Accepted), |test| test.ruling.clone());
    let passed = tests.iter().filter(|test| test.verdict().is_accepted());
    SubmissionResult {
        language: Some("cpp".to_owned()),
        score: Some(100.0 * passed.count() as f64 / tests.len() as f64),
        deciding_test: deciding.map(|test| test.name.clone()),
        tests,
        ..SubmissionResult::untested(name, ruling, 100.0)
    }
}

pub fn results(submissions: Vec<SubmissionResult>) -> Results {
    Results {
        isolation: Some(Isolation::Both),
        submissions,
        ..Results::new("pots")
    }
}

/// A class on 50 hidden tests. Student `n` fails the first `n % 5` tens of them, and the last.
/// Every fifth passes them all.
pub fn class(size: usize) -> Results {
    let student = |number: usize| {
        let ruling = |index: usize| match number % 5 {
            tens if tens == 0 || (tens * 10..49).contains(&index) => {
                Ruling::plain(Verdict::Accepted)
            }
            4 => Ruling::failed(Cause::CpuTime, SECRET),
            _ => quoting(SECRET),
        };
        let tests = (0..50).map(|index| test(&format!("secret/{index:02}"), ruling(index), true));
        let mut result = submission(&format!("Student {number:03}"), tests.collect());
        result.student = Some(Student {
            id: (4000 + number).to_string(),
            page: format!("feedback/{number}.html"),
            flags: Vec::from_iter((number == 2).then(|| "Identical to Student 001".to_owned())),
            ..Student::default()
        });
        result.search = (!number.is_multiple_of(5)).then(|| SearchOutcome {
            checked: 40,
            counterexample: Some(Counterexample {
                answer: None,
                input: "3 5 4\n".to_owned(),
                ruling: detour(),
            }),
            ..SearchOutcome::default()
        });
        result
    };
    Results {
        seed: Some(987_654_321),
        class: Some(ClassSummary {
            notices: vec!["Student 003 is not on the roster.".to_owned()],
            ..ClassSummary::default()
        }),
        ..results((1..=size).map(student).collect())
    }
}

/// A class of one, with [`HOSTILE`] wherever text can be.
pub fn hostile() -> Results {
    let text = || HOSTILE.to_owned();
    let mut steps = detour();
    let paths = steps.detail_mut().paths.as_mut().unwrap();
    (paths.vessels, paths.yours[0].step) = (text(), text());
    steps.detail_mut().diff = vec![DiffLine {
        side: DiffSide::Output,
        number: 1,
        text: text(),
    }];
    let tests = vec![
        test(HOSTILE, quoting(HOSTILE), false),
        test("2", steps, false),
    ];
    let mut student = submission(HOSTILE, tests);
    student.student = Some(Student {
        id: text(),
        page: "javascript:document.title='run'".to_owned(),
        files: vec![text()],
        team: Some(text()),
        flags: vec![text()],
        overrides: vec![Override {
            problem: Some(text()),
            file: Some(text()),
            reason: text(),
            ..Override::default()
        }],
        ..Student::default()
    });
    Results {
        problem: text(),
        origin: Some(text()),
        error: Some(text()),
        class: Some(ClassSummary {
            notices: vec![text()],
            ..ClassSummary::default()
        }),
        ..results(vec![student])
    }
}

/// What `render` writes.
pub fn rendered(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    render(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
