//! The languages whose toolchains `scripts/try-hosts more-languages` installs.

use super::hosts::{DOCKER_USER, OLD_KERNEL_USER, PLAIN, Site};
use crate::scratch::Scratch;

/// Has `program`, which does what its input says, try each thing on hosts with each isolation.
fn is_confined_and_limited(toolchain: &str, program: &str) {
    let sites = [PLAIN, DOCKER_USER, OLD_KERNEL_USER]
        .into_iter()
        .filter_map(Site::on);
    for site in sites.filter(|site| site.can_run(toolchain)) {
        site.program(program);
        let target = site.write("home/secret", "secret");
        let test = |verb: &str| (verb.to_owned(), format!("{verb} {}", target.display()));
        let judge = |flags: &[&str], expected: &[(&str, &str)]| {
            let mut command = site.pourjudge();
            command.args(["run", "problem", program]).args(flags);
            let tests = site.tests(&mut command);
            for (name, verdict) in expected {
                assert_eq!(
                    tests[*name]["verdict"], *verdict,
                    "{:?} {:#}",
                    site.host, tests[*name]
                );
            }
        };
        let escapes = ["read", "write", "spawn"];
        site.problem(&escapes.map(test), "blocked");
        judge(&["--no-sandbox"], &escapes.map(|verb| (verb, "WA")));
        site.problem(&["thread", "crash", "spin", "grow"].map(test), "done");
        let limited = [
            ("thread", "AC"),
            ("crash", "RE"),
            ("spin", "TLE"),
            ("grow", "MLE"),
        ];
        judge(
            &[],
            &[&escapes.map(|verb| (verb, "AC"))[..], &limited].concat(),
        );
    }
}

macro_rules! languages {
    ($($id:ident $toolchain:literal $program:literal),*) => {
        $(#[test]
        #[ignore = "needs a toolchain that CI leaves out"]
        fn $id() {
            is_confined_and_limited($toolchain, $program);
        })*
    };
}
languages!(csharp "mono" "act.cs", haskell "ghc" "act.hs", kotlin "kotlinc" "act.kt", pascal "fpc" "act.pas", ruby "ruby" "act.rb");

#[test]
#[ignore = "needs toolchains that CI leaves out"]
fn ruby_recurses_deeply_and_delphi_has_its_dialect() {
    let ruby = "def f(n) = n.zero? ? 0 : f(n - 1) + 1\nputs f(gets.to_i)";
    let delphi = "function f: integer; begin readln(Result) end;\nbegin writeln(f) end.";
    let files = [
        ("p/1.in", "100000"),
        ("p/1.ans", "100000"),
        ("a.rb", ruby),
        ("a.dpr", delphi),
    ];
    Scratch::with(&files).says("run p a.rb a.dpr", 0, &["100/100"]);
}
