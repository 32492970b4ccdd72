//! A program acts the same forked from a loaded runtime as started afresh.

mod python;

use regex_lite::Regex;
use serde_json::Value;

use super::Workspace;
use crate::support::{ONLY_WARM_PYTHON, installed};

const TOSSES: usize = 1000;

/// Runs a program that prints 0 or 1, and fails unless it is forked, with four jobs on each core.
fn toss_coins(tool: &str, name: &str, code: &str, flags: &[&str]) {
    if !installed(tool) {
        return;
    }
    let workspace = Workspace::new();
    for number in 1..=TOSSES {
        workspace.write(&format!("sum/{number}.in"), "");
        workspace.write(&format!("sum/{number}.out"), "1");
    }
    workspace.write(name, code);
    let jobs = format!(
        "--jobs={}",
        4 * std::thread::available_parallelism().unwrap().get().min(2)
    );
    let result = workspace
        .run_all(&[&[name, &jobs, "--memory-limit=256MiB"], flags].concat())
        .remove(0);
    let tests = result["tests"].as_array().unwrap();
    let [heads, tails] =
        ["AC", "WA"].map(|verdict| tests.iter().filter(|it| it["verdict"] == verdict).count());
    assert_eq!(
        heads + tails,
        TOSSES,
        "{:#?}",
        tests.iter().find(|it| it["verdict"] == "RE")
    );
    // With one generator state for a server's forks, each worker's runs would come out alike.
    let changes = tests
        .array_windows()
        .filter(|[a, b]| a["verdict"] != b["verdict"])
        .count();
    assert!(
        [heads, changes].iter().all(|it| (400..=600).contains(it)),
        "{heads} {changes}"
    );
}

/// Runs each habit that `pattern` finds in `source`. A crash is repeated cold, as are the last few.
fn compare_habits(tool: &str, name: &str, source: &str, pattern: &str) {
    if !installed(tool) {
        return;
    }
    let workspace = Workspace::new();
    let pattern = Regex::new(pattern).unwrap();
    let habits = Vec::from_iter(pattern.captures_iter(source).map(|it| it[1].to_owned()));
    for (number, habit) in (1..).zip(&habits) {
        workspace.write(&format!("sum/{number}.in"), format!("{habit}\n"));
        workspace.write(&format!("sum/{number}.out"), "never printed");
    }
    workspace.write(name, source);
    let [warm, cold] = [&[][..], &["--cold"]].map(|flags| {
        workspace
            .run_all(
                &[
                    &[name, "--jobs=1", "--memory-limit=256MiB", "--time-limit=3s"],
                    flags,
                ]
                .concat(),
            )
            .remove(0)
    });
    let seen = |test: &Value| {
        let (start, rest) = test["detail"]["output"].as_str().unwrap().split_at(4);
        let said = [&test["verdict"], &test["cause"], &test["detail"]["stderr"]].map(Value::clone);
        (start == "warm", (rest.to_owned(), said))
    };
    for (index, habit) in habits.iter().enumerate() {
        let [(is_forked, warm), (_, cold)] = [&warm, &cold].map(|it| seen(&it["tests"][index]));
        assert_eq!(warm, cold, "{habit}");
        assert!(
            is_forked || habit.starts_with("crash") || habit.starts_with("cold_"),
            "{habit}"
        );
    }
}

#[test]
fn java_habits_are_the_same() {
    compare_habits(
        "javac",
        "Habits.java",
        include_str!("Habits.java"),
        r#"case "(\w+)""#,
    );
}

#[test]
fn node_habits_are_the_same() {
    compare_habits(
        "node",
        "habits.js",
        include_str!("habits.js"),
        r"(?m)^  (\w+): ",
    );
}

#[test]
fn java_forks_toss_their_own_coins() {
    let code = r#"class Coin { public static void main(String[] args) throws Exception {
        Class.forName("PourjudgeTour");
        System.out.println(new java.util.Random().nextInt(2));
    } }"#;
    toss_coins("javac", "Coin.java", code, &[]);
}

#[test]
fn node_forks_toss_their_own_coins() {
    let code = "require('assert')(!String(Math.random).includes('native')); console.log(Math.floor(Math.random() * 2))";
    toss_coins("node", "coin.js", code, &[]);
}

#[test]
fn java_starts_cold_if_it_may_print_the_order_of_identity_hashes() {
    if !installed("javac") {
        return;
    }
    let workspace = Workspace::new();
    for (types, is_forked) in [
        (
            "enum Key { A } class All { Set<Key> keys = new HashSet<>(); }",
            false,
        ),
        (
            "class Key {} class All { Map<String, HashSet<Key>> keys; }",
            false,
        ),
        (
            "class Key { public int hashCode() { return 1; } HashSet<Key> keys; }",
            true,
        ),
        ("enum Key { A } class All { TreeSet<Key> keys; }", true),
        ("class All { HashMap<List<Integer>, All> keys; }", true),
    ] {
        let main =
            "System.out.print(ClassLoader.getSystemResource(\"PourjudgeTour.class\") != null);";
        let code = format!(
            "import java.util.*; {types} class Main {{ public static void main(String[] a) {{ {main} }} }}"
        );
        let result = workspace.judge("Main.java", code, "WA");
        assert_eq!(result["detail"]["output"], is_forked.to_string(), "{types}");
    }
}

#[test]
fn java_builds_are_forked_and_act_as_cold_ones() {
    if !installed("javac") {
        return;
    }
    let workspace = Workspace::with_own_host();
    let main =
        |body: &str| format!("class Main {{ public static void main(String[] a) {{ {body} }} }}");
    let programs = [
        (
            main("System.out.println(Other.SUM);") + "class Other { static int SUM = 5; }",
            "AC",
        ),
        (main("System.out.println(Other.SUM);"), "CE"),
        (main("System.out.println(\"é\".length() + 4);"), "AC"),
        (main("int é = \"\";"), "CE"),
        (main("PourjudgeTour.main(a);"), "CE"),
    ];
    let warm = workspace.run_in_turn("java", &programs, &[]);
    // Each cold build notes that it has missed the class-data archives. The self-test's is one.
    assert_eq!(
        workspace
            .cached("misses")
            .iter()
            .flat_map(std::fs::read)
            .flatten()
            .count(),
        1
    );
    std::fs::remove_dir_all(workspace.join("cache")).unwrap();
    let cold = workspace.run_in_turn("java", &programs, &["--cold"]);
    for ((warm, cold), (_, verdict)) in warm.iter().zip(&cold).zip(programs) {
        assert_eq!(warm["verdict"], verdict, "{warm:#}");
        assert_eq!(
            [&warm["verdict"], &warm["detail"]],
            [&cold["verdict"], &cold["detail"]]
        );
    }
}

#[test]
fn a_runtime_that_fails_its_self_test_starts_cold() {
    if !installed("python3") {
        return;
    }
    let workspace = Workspace::with_own_host();
    workspace.configure("[python.warm_start.server]\nargs = ['{python_driver}', '{fork_server_library}', '{folder}', '']\nself_test = 'print(42); print(0.5)'");
    let doctor = workspace
        .pourjudge()
        .args(["doctor", "python"])
        .assert()
        .success();
    let said = String::from_utf8_lossy(&doctor.get_output().stdout);
    assert!(said.contains("draw the same random numbers"), "{said}");
    workspace.judge("a.py", super::SUM_PY, "AC");
    workspace.judge("a.py", ONLY_WARM_PYTHON.to_owned() + super::SUM_PY, "RE");
}
