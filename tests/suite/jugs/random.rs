//! `run --random`.

use std::fs;

use pourjudge::judge::{Judge, RandomTests, Settings};
use pourjudge::problem;
use serde_json::json;

use super::stress::{GENERATOR, c_program, sum_below};
use super::{PROBLEMS, example, judged, text};
use crate::scratch::Scratch;
use crate::support::{json, pourjudge, repository, write};

#[test]
fn a_program_that_knows_the_stored_tests_by_heart_fails() {
    let mut body = String::from(r#"int a, b, c; scanf("%d %d %d", &a, &b, &c);"#);
    body += "\n#define IS(x, y, z) (a == x && b == y && c == z)";
    let pots = problem::find(text(&repository("problems/pots"))).unwrap();
    let rules = pots.jug_rules().unwrap();
    for test in &pots.tests {
        let case = rules.parse(&test.input.read().unwrap()).unwrap()[0];
        let mut answer = Vec::new();
        rules.write_answer(case, &mut answer).unwrap();
        let numbers = case.to_string().replace(' ', ", ");
        let answer = String::from_utf8(answer).unwrap();
        body += &format!("\nif (IS({numbers})) puts({answer:?});");
    }
    let folder = Scratch::new();
    let program = c_program(folder.path(), "by_heart.c", &body);
    assert_eq!(judged(["run", "pots"], &program, &[]).1["score"], 100.0);
    let (code, result) = judged(
        ["run", "pots"],
        &program,
        &["--random", "50", "--seed", "1"],
    );
    assert_eq!((code, &result["score"]), (1, &json!(0.0)));
}

#[test]
fn a_right_program_passes_and_the_seed_is_fresh_and_reported() {
    let run = || {
        let mut command = pourjudge();
        command.args(["run", "pour-count", "--random", "7"]);
        json(command.arg(example("pour-count/accepted/chains.c")))
    };
    let (code, results) = run();
    let result = &results["submissions"][0];
    assert_eq!((code, &result["score"]), (0, &json!(100.0)));
    let tests = result["tests"].as_array().unwrap().iter();
    let names = tests.map(|test| test["name"].as_str().unwrap());
    let random: Vec<_> = names.filter(|name| name.contains("random")).collect();
    assert_eq!(
        (random.len(), random[1], random[6]),
        (7, "small/random-002", "long/random-001")
    );
    assert_ne!(results["seed"].as_u64().unwrap(), run().1["seed"]);
}

/// Grades that were given with a seed can be checked only as long as this holds.
#[test]
fn a_seed_gives_the_same_tests_in_every_release() {
    let settings = Settings {
        sandbox: false,
        ..Settings::default()
    };
    let judge = Judge::new(settings).unwrap();
    let hashes = PROBLEMS.map(|name| {
        let mut problem = problem::find(text(&repository("problems").join(name))).unwrap();
        let random = RandomTests {
            seed: 2024,
            count: 200,
        };
        judge.prepare(&mut problem, Some(random)).unwrap();
        let mut hasher = blake3::Hasher::new();
        for test in problem
            .tests
            .iter()
            .filter(|test| test.name.contains("random"))
        {
            let input = test.input.read().unwrap();
            problem.jug_rules().unwrap().parse(&input).unwrap();
            hasher.update(test.name.as_bytes()).update(&input);
        }
        hasher.finalize().to_hex()[..12].to_owned()
    });
    assert_eq!(
        hashes,
        [
            "57b95b12b30d",
            "69bf74c27c74",
            "a52deb561b61",
            "eb2a1a040944"
        ]
    );
}

/// A problem that sums numbers, with a generator, a trusted solution and a validator.
fn sums(folder: &std::path::Path) -> &str {
    let manifest = "generator = \"generator.c\"\nsolution = \"right.c\"\n\
                    [validator]\nprogram = \"validator.c\"\nprotocol = \"testlib\"\n\
                    [[group]]\nname = \"main\"\npoints = 100\n";
    write(folder, "problem.toml", manifest);
    write(folder, "tests/main/1.in", "1\n5\n");
    write(folder, "tests/main/1.ans", "5\n");
    c_program(folder, "generator.c", GENERATOR);
    c_program(folder, "right.c", &sum_below(1000));
    let validator = r#"int n, x; if (scanf("%d", &n) != 1 || n < 1) return 3;
        for (; scanf("%d", &x) == 1; n--) if (x < 1 || x > 999) return 3; if (n) return 3;"#;
    c_program(folder, "validator.c", validator);
    text(folder)
}

#[test]
fn another_problem_uses_its_generator_and_its_validator() {
    let (folder, outside) = (Scratch::new(), Scratch::new());
    let problem = sums(folder.path());
    let wrong = c_program(outside.path(), "wrong.c", &sum_below(900));
    let flags = ["--random", "8", "--seed", "1"];
    assert_eq!(judged(["run", problem], &wrong, &[]).0, 0);
    assert_eq!(judged(["run", problem], &wrong, &flags).0, 1);
    assert_eq!(
        judged(["run", problem], &folder.path().join("right.c"), &flags).0,
        0
    );

    let (_, result) = judged(["stress", problem], &wrong, &["--seed", "1"]);
    assert_eq!(result["counterexample"]["input"], "1\n900\n");
    assert_eq!(result["counterexample"]["answer"], "900\n");
    pourjudge()
        .args(["solve", problem])
        .write_stdin("2\n3 4\n")
        .assert()
        .stdout("7\n");

    let generator = folder.path().join("generator.c");
    fs::write(
        &generator,
        fs::read_to_string(&generator)
            .unwrap()
            .replace("999", "9999"),
    )
    .unwrap();
    let (code, results) = json(pourjudge().args(["run", problem, text(&wrong)]).args(flags));
    assert_eq!(code, 2);
    assert!(
        results["error"].as_str().unwrap().contains("not legal"),
        "{results}"
    );
}
