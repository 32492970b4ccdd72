//! Missing, broken, switched and user-defined toolchains.

use std::fs;

use super::{Desk, SUM_C, says};
use crate::support::installed;

#[test]
fn a_missing_toolchain_is_the_judges_fault() {
    let desk = Desk::new();
    desk.write("a.c", SUM_C);
    let (code, document) = crate::support::json(
        desk.pourjudge()
            .env("PATH", desk.path(""))
            .args(["run", "./sum", "a.c"]),
    );
    let result = &document["submissions"][0];
    assert_eq!((code, result["verdict"].as_str()), (2, Some("JE")));
    assert!(result["score"].is_null());
    says(result, "/message", "apt install gcc");
}

#[test]
fn a_toolchain_that_builds_nothing_is_the_judges_fault_and_is_tried_again() {
    let desk = Desk::with_own_host();
    let folder = desk.path("libraries");
    fs::create_dir(&folder).unwrap();
    desk.configure(&format!(
        "[c]\nflags = ['-L{0}', '-lneeded']\nreadable = ['{0}']",
        folder.display()
    ));
    says(&desk.judge("a.c", SUM_C, "JE"), "/message", "-lneeded");
    desk.write("libraries/libneeded.a", "!<arch>\n");
    desk.expect(&["a.c"], "AC");
}

#[test]
fn a_runtime_that_runs_nothing_is_the_judges_fault() {
    let desk = Desk::with_own_host();
    desk.judge("a.sh", "exit 1", "RE");
    desk.configure("[shell]\nrun = ['{tool}', '--no-such-option', '{entry}']");
    let result = desk.expect(&["a.sh"], "JE");
    says(&result, "/message", "--no-such-option");
    assert!(result["score"].is_null());
}

#[test]
fn a_runtime_that_fills_the_memory_by_itself_is_the_judges_fault() {
    if !installed("python3") {
        return;
    }
    let desk = Desk::with_own_host();
    desk.judge("a.py", "kept = b'x' * (90 << 20)", "MLE");
    desk.configure(
        "[python]\nwarm_start = 'none'\nrun = ['{tool}', '-c', 'kept = b\"x\" * (90 << 20)']",
    );
    says(
        &desk.expect(&["a.py"], "JE"),
        "/message",
        "even the smallest",
    );
}

#[test]
fn a_compiler_that_the_host_lets_down_is_the_judges_fault() {
    let desk = Desk::with_own_host();
    for (failure, expected) in [
        ("echo No space left on device; exit 1", "No space left"),
        ("kill -KILL $$", "killed"),
    ] {
        desk.configure(&format!(
            "[toy]\nextensions = ['toy']\ncommands = ['sh']\nrun = ['{{tool}}']\n\
             sample = ''\nprobe = 'tool \"$1\"; say version 1'\nbuild = [['{{tool}}', '-c', '{failure}']]"
        ));
        says(&desk.judge("a.toy", "", "JE"), "/message", expected);
    }
}

#[test]
fn a_compiler_is_granted_what_the_links_in_its_folders_lead_to() {
    let desk = Desk::with_own_host();
    desk.write("kit/elsewhere/part", "exit 0");
    desk.write("kit/elsewhere/secret", "exit 0");
    fs::create_dir(desk.path("kit/lib")).unwrap();
    std::os::unix::fs::symlink("../elsewhere/part", desk.path("kit/lib/part")).unwrap();
    for (file, verdict) in [("lib/part", "AC"), ("elsewhere/secret", "CE")] {
        desk.configure(&format!(
            "[toy]\nextensions = ['toy']\ncommands = ['sh']\nrun = ['{{tool}}', '-c', 'echo 5']\n\
             probe = 'tool \"$1\"; say version 1; folder {0}/lib'\nbuild = [['{{tool}}', '{0}/{file}']]",
            desk.path("kit").display()
        ));
        desk.judge("a.toy", "", verdict);
    }
}

#[test]
fn a_gold_that_does_not_work_is_not_used() {
    let desk = Desk::with_own_host();
    desk.script("manager/shims/ld.gold", "echo unknown option >&2; exit 1");
    desk.judge("a.c", SUM_C, "AC");

    // Now it stands beside the linker that the compiler finds.
    let desk = Desk::with_own_host();
    desk.script("manager/shims/ld.gold", "exit 1");
    std::os::unix::fs::symlink(which::which("ld").unwrap(), desk.path("manager/shims/ld")).unwrap();
    desk.judge("a.c", SUM_C, "AC");
}

#[test]
fn a_user_adds_a_language() {
    if !installed("perl") {
        return;
    }
    let desk = Desk::with_own_host();
    let perl = "\u{feff}[perl]\r\nextensions = ['pl']\r\ncommands = ['perl']\r\n\
                build = [['{tool}', '-c', '{entry}']]\r\nrun = ['{tool}', '{entry}']\r\n";
    desk.configure(perl);
    let result = desk.judge(
        "a.pl",
        "($a, $b) = split ' ', <STDIN>; print $a + $b;",
        "AC",
    );
    assert_eq!(result["language"], "perl");
    says(&result, "/provenance/compiler", "perl");
    desk.judge("b.pl", "print (;", "CE");

    desk.configure(&perl.replace("'{tool}', '{entry}'", "'{tool}', '{entyr}'"));
    says(&desk.expect(&["a.pl"], "JE"), "/message", "{entyr}");
    desk.configure(&perl.replace("run =", "rum ="));
    let failed = desk
        .pourjudge()
        .args(["run", "./sum", "a.pl"])
        .assert()
        .code(2);
    let said = String::from_utf8_lossy(&failed.get_output().stderr);
    assert!(
        said.contains("languages.toml") && said.contains("line 5"),
        "{said}"
    );
}

/// A version manager like pyenv, for a language whose interpreters print a fixed number.
fn desk_with_manager() -> Desk {
    let desk = Desk::with_own_host();
    let root = desk.path("manager");
    let root = root.display();
    desk.script("manager/versions/right/toy", "echo 5");
    desk.script("manager/versions/wrong/toy", "echo 6");
    desk.script(
        "manager/shims/toy",
        &format!(
            "echo >> {root}/asked\nread version < {root}/version\n\
             [ -f .toy-version ] && read version < .toy-version\n\
             echo {root}/versions/${{TOY_VERSION:-$version}}/toy"
        ),
    );
    desk.configure(
        "[toy]\nextensions = ['toy']\ncommands = ['toy']\nrun = ['/bin/sh', '{tool}']\n\
         probe = 'tool \"$(\"$1\")\"; program /bin/sh; say version 1'",
    );
    desk.write("manager/version", "right\n");
    desk.write("a.toy", "");
    desk
}

#[test]
fn a_shim_is_asked_once_and_again_whenever_its_answer_may_change() {
    let desk = desk_with_manager();
    desk.write(".toy-version", "wrong\n");
    desk.expect(&["a.toy"], "AC");
    desk.expect(&["a.toy"], "AC");
    assert_eq!(fs::read(desk.path("manager/asked")).unwrap().len(), 1);

    desk.pourjudge()
        .env("TOY_VERSION", "wrong")
        .args(["run", "./sum", "a.toy"])
        .assert()
        .code(1);
    desk.write("manager/version", "wrong\n");
    desk.expect(&["a.toy"], "WA");
}

#[test]
fn a_shim_of_an_unknown_kind_is_asked_every_time() {
    let desk = desk_with_manager();
    fs::rename(desk.path("manager/versions"), desk.path("manager/installs")).unwrap();
    let root = desk.path("manager");
    let root = root.display();
    desk.script(
        "manager/shims/toy",
        &format!("echo {root}/installs/$(cat {root}/choice)/toy"),
    );
    for (choice, verdict) in [("right", "AC"), ("wrong", "WA")] {
        desk.write("manager/choice", choice);
        desk.expect(&["a.toy"], verdict);
    }
}
