//! Missing, broken, switched and user-defined toolchains.

use std::fs;

use super::{SUM_C, Workspace, says};
use crate::support::installed;

#[test]
fn a_missing_toolchain_is_the_judges_fault() {
    let workspace = Workspace::new();
    workspace.write("a.c", SUM_C);
    let (code, document) = crate::support::json(
        workspace
            .pourjudge()
            .env("PATH", workspace.join(""))
            .args(["run", "./sum", "a.c"]),
    );
    let result = &document["submissions"][0];
    assert_eq!((code, result["verdict"].as_str()), (2, Some("JE")));
    assert!(result["score"].is_null());
    says(result, "/message", "apt install gcc");
}

#[test]
fn a_toolchain_that_builds_nothing_is_the_judges_fault_and_is_tried_again() {
    let workspace = Workspace::with_own_host();
    let folder = workspace.join("libraries");
    fs::create_dir(&folder).unwrap();
    workspace.configure(&format!(
        "[c]\nflags = ['-L{0}', '-lneeded']\nreadable = ['{0}']",
        folder.display()
    ));
    says(&workspace.judge("a.c", SUM_C, "JE"), "/message", "-lneeded");
    workspace.write("libraries/libneeded.a", "!<arch>\n");
    workspace.expect(&["a.c"], "AC");
}

#[test]
fn a_runtime_that_runs_nothing_is_the_judges_fault() {
    let workspace = Workspace::with_own_host();
    workspace.judge("a.sh", "exit 1", "RE");
    workspace.configure("[shell]\nrun = ['{tool}', '--no-such-option', '{entry}']");
    let result = workspace.expect(&["a.sh"], "JE");
    says(&result, "/message", "--no-such-option");
    assert!(result["score"].is_null());
}

#[test]
fn a_runtime_that_fills_the_memory_by_itself_is_the_judges_fault() {
    if !installed("python3") {
        return;
    }
    let workspace = Workspace::with_own_host();
    workspace.judge("a.py", "kept = b'x' * (90 << 20)", "MLE");
    workspace.configure(
        "[python]\nwarm_start = 'none'\nrun = ['{tool}', '-c', 'kept = b\"x\" * (90 << 20)']",
    );
    says(
        &workspace.expect(&["a.py"], "JE"),
        "/message",
        "even the smallest",
    );
}

#[test]
fn a_compiler_that_the_host_lets_down_is_the_judges_fault() {
    let workspace = Workspace::with_own_host();
    for (failure, expected) in [
        ("echo No space left on device; exit 1", "No space left"),
        ("kill -KILL $$", "killed"),
    ] {
        workspace.configure(&format!(
            "[toy]\nextensions = ['toy']\ncommands = ['sh']\nrun = ['{{tool}}']\n\
             sample = ''\nprobe = 'tool \"$1\"; say version 1'\nbuild = [['{{tool}}', '-c', '{failure}']]"
        ));
        says(&workspace.judge("a.toy", "", "JE"), "/message", expected);
    }
}

#[test]
fn a_compiler_is_granted_what_the_links_in_its_folders_lead_to() {
    let workspace = Workspace::with_own_host();
    workspace.write("kit/elsewhere/part", "exit 0");
    workspace.write("kit/elsewhere/secret", "exit 0");
    fs::create_dir(workspace.join("kit/lib")).unwrap();
    std::os::unix::fs::symlink("../elsewhere/part", workspace.join("kit/lib/part")).unwrap();
    for (file, verdict) in [("lib/part", "AC"), ("elsewhere/secret", "CE")] {
        workspace.configure(&format!(
            "[toy]\nextensions = ['toy']\ncommands = ['sh']\nrun = ['{{tool}}', '-c', 'echo 5']\n\
             probe = 'tool \"$1\"; say version 1; folder {0}/lib'\nbuild = [['{{tool}}', '{0}/{file}']]",
            workspace.join("kit").display()
        ));
        workspace.judge("a.toy", "", verdict);
    }
}

#[test]
fn a_gold_that_does_not_work_is_not_used() {
    let workspace = Workspace::with_own_host();
    workspace.script("manager/shims/ld.gold", "echo unknown option >&2; exit 1");
    workspace.judge("a.c", SUM_C, "AC");

    // Now it stands beside the linker that the compiler finds.
    let workspace = Workspace::with_own_host();
    workspace.script("manager/shims/ld.gold", "exit 1");
    std::os::unix::fs::symlink(
        which::which("ld").unwrap(),
        workspace.join("manager/shims/ld"),
    )
    .unwrap();
    workspace.judge("a.c", SUM_C, "AC");
}

#[test]
fn a_user_adds_a_language() {
    if !installed("perl") {
        return;
    }
    let workspace = Workspace::with_own_host();
    let perl = "\u{feff}[perl]\r\nextensions = ['pl']\r\ncommands = ['perl']\r\n\
                build = [['{tool}', '-c', '{entry}']]\r\nrun = ['{tool}', '{entry}']\r\n";
    workspace.configure(perl);
    let result = workspace.judge(
        "a.pl",
        "($a, $b) = split ' ', <STDIN>; print $a + $b;",
        "AC",
    );
    assert_eq!(result["language"], "perl");
    says(&result, "/provenance/compiler", "perl");
    workspace.judge("b.pl", "print (;", "CE");

    workspace.configure(&perl.replace("'{tool}', '{entry}'", "'{tool}', '{entyr}'"));
    says(&workspace.expect(&["a.pl"], "JE"), "/message", "{entyr}");
    workspace.configure(&perl.replace("run =", "rum ="));
    let failed = workspace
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
fn desk_with_manager() -> Workspace {
    let workspace = Workspace::with_own_host();
    let root = workspace.join("manager");
    let root = root.display();
    workspace.script("manager/versions/right/toy", "echo 5");
    workspace.script("manager/versions/wrong/toy", "echo 6");
    workspace.script(
        "manager/shims/toy",
        &format!(
            "echo >> {root}/asked\nread version < {root}/version\n\
             [ -f .toy-version ] && read version < .toy-version\n\
             echo {root}/versions/${{TOY_VERSION:-$version}}/toy"
        ),
    );
    workspace.configure(
        "[toy]\nextensions = ['toy']\ncommands = ['toy']\nrun = ['/bin/sh', '{tool}']\n\
         probe = 'tool \"$(\"$1\")\"; program /bin/sh; say version 1'",
    );
    workspace.write("manager/version", "right\n");
    workspace.write("a.toy", "");
    workspace
}

#[test]
fn a_shim_is_asked_once_and_again_whenever_its_answer_may_change() {
    let workspace = desk_with_manager();
    workspace.write(".toy-version", "wrong\n");
    workspace.expect(&["a.toy"], "AC");
    workspace.expect(&["a.toy"], "AC");
    assert_eq!(fs::read(workspace.join("manager/asked")).unwrap().len(), 1);

    workspace
        .pourjudge()
        .env("TOY_VERSION", "wrong")
        .args(["run", "./sum", "a.toy"])
        .assert()
        .code(1);
    workspace.write("manager/version", "wrong\n");
    workspace.expect(&["a.toy"], "WA");
}

#[test]
fn a_shim_of_an_unknown_kind_is_asked_every_time() {
    let workspace = desk_with_manager();
    fs::rename(
        workspace.join("manager/versions"),
        workspace.join("manager/installs"),
    )
    .unwrap();
    let root = workspace.join("manager");
    let root = root.display();
    workspace.script(
        "manager/shims/toy",
        &format!("echo {root}/installs/$(cat {root}/choice)/toy"),
    );
    for (choice, verdict) in [("right", "AC"), ("wrong", "WA")] {
        workspace.write("manager/choice", choice);
        workspace.expect(&["a.toy"], verdict);
    }
}
