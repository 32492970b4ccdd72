//! Problems that bring a checker or an interactor.

use crate::bench::{Bench, Target, compare, medians, on_two_cores, seconds, succeed};

/// Prints each number that it reads, up to a 0.
pub const ECHO: &str = r#"#include <stdio.h>
int main(void) { for (int n; scanf("%d", &n) == 1 && n; fflush(stdout)) printf("%d\n", n); }"#;

/// A testlib checker for [`ECHO`].
pub const CHECKER: &str = r#"#include <stdio.h>
int main(int count, char **files) {
    int asked, echoed;
    return fscanf(fopen(files[1], "r"), "%d", &asked) != 1 ||
           fscanf(fopen(files[2], "r"), "%d", &echoed) != 1 || asked != echoed;
}"#;

const INTERACTOR: &str = r#"#include <stdio.h>
int main(void) {
    for (int n = 100000, echoed; printf("%d\n", n), fflush(stdout), n; n--)
        if (scanf("%d", &echoed) != 1 || echoed != n) return 43;
    return 42;
}"#;

pub fn checker_and_interactor(bench: &Bench) {
    const TESTS: usize = 2000;
    let echo = bench.compile("echo.c", ECHO, "-static");
    let checker = bench.compile("checked/checker.c", CHECKER, "-static");
    bench.write(
        "checked/problem.toml",
        "[checker]\nprogram = 'checker.c'\nprotocol = 'testlib'\n",
    );
    let test = |number| {
        ["ans", "in"].map(|kind| bench.write(&format!("checked/tests/{number}.{kind}"), "7\n"))[1]
            .clone()
    };
    let inputs: Vec<_> = (0..TESTS).map(test).collect();
    let [ours, bare] = medians(5, || {
        let ours = seconds(|| succeed(&mut bench.pourjudge("run checked echo --jobs=2")));
        let both = |inputs: &[_]| {
            bench.bare_spawn(&[&echo], inputs);
            bench.bare_spawn(&[&checker, &inputs[0], &inputs[0]], inputs);
        };
        [ours, seconds(|| on_two_cores(inputs.chunks(50), both))].map(|time| time / TESTS as f64)
    });
    compare(
        "a test with a checker program",
        ours,
        "spawning both",
        bare,
        Target::None,
    );

    let interactor = bench.compile("talk/interactor.c", INTERACTOR, "-static");
    bench.write(
        "talk/problem.toml",
        "[interactor]\nprogram = 'interactor.c'\nprotocol = 'icpc'\n",
    );
    bench.write("talk/tests/1.in", "\n");
    let [ours, piped] = medians(5, || {
        let ours = seconds(|| succeed(&mut bench.pourjudge("run talk echo --time-limit=10s")));
        let piped = seconds(|| {
            let [(questions, ask), (answers, answer)] = [(); 2].map(|()| std::io::pipe().unwrap());
            let mut echoing = bench
                .command(&echo, "")
                .stdin(questions)
                .stdout(answer)
                .spawn()
                .unwrap();
            let status = bench
                .command(&interactor, "")
                .stdin(answers)
                .stdout(ask)
                .status()
                .unwrap();
            assert!(status.code() == Some(42) && echoing.wait().unwrap().success());
        });
        [ours, piped]
    });
    compare(
        "100,000 exchanges",
        ours,
        "two plain pipes",
        piped,
        Target::None,
    );
}
