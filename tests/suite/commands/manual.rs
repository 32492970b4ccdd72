//! Runs the commands that the README and the docs show.
//!
//! Each page gets a scratch folder with the repository's examples, where its `console` blocks run
//! in order. A line that starts with `$ ` is a command, and the lines after it must appear in its
//! output, with `...` for anything. After `console` may stand `fails` (exit code 1), `errors`
//! (exit code 2) and `needs=PROGRAM,...`. A block with `file=PATH` is saved there. Of other
//! blocks, such as `sh`, only the flags are checked.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::shell::{bash, copy};
use crate::scratch::Scratch;
use crate::support::{installed, pourjudge, repository, write};

struct Block {
    tags: Vec<String>,
    text: String,
}

impl Block {
    fn has(&self, tag: &str) -> bool {
        self.tags.iter().any(|one| one == tag)
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.tags.iter().find_map(|tag| tag.strip_prefix(key))
    }
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository("docs")).unwrap();
    let mut pages: Vec<_> = docs.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.push(repository("README.md"));
    pages
}

fn blocks(page: &Path) -> Vec<Block> {
    let fence = Regex::new(r"(?ms)^ *```([^\n]*)\n(.*?)^ *```$").unwrap();
    let text = fs::read_to_string(page).unwrap();
    let block = |found: regex_lite::Captures<'_>| Block {
        tags: found[1].split_whitespace().map(str::to_owned).collect(),
        text: found[2].to_owned(),
    };
    fence.captures_iter(&text).map(block).collect()
}

/// `text` without what differs between runs and hosts.
fn normalise(text: &str) -> String {
    let rules = [
        (r"\d[\d.]* (ms|s|MiB)\b", "MEASURED"),
        (r"namespaces\+landlock|namespaces|landlock", "ISOLATION"),
        (r"seed:? \d+", "SEED"),
        (r"\s+", " "),
    ];
    let apply = |text: String, (pattern, name): (&str, &str)| {
        Regex::new(pattern).unwrap().replace_all(&text, name).into()
    };
    rules.into_iter().fold(text.to_owned(), apply)
}

fn run_block(folder: &Path, block: &Block) -> Result<(), String> {
    let allowed = match () {
        () if block.has("errors") => 2,
        () if block.has("fails") => 1,
        () => 0,
    };
    let mut worst = 0;
    let text = format!("\n{}", block.text.replace("\\\n", " "));
    for step in Regex::new(r"\n *\$ ").unwrap().split(&text).skip(1) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let output = bash(folder, &format!("exec 2>&1; {command}"))
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let code = output.status.code().unwrap_or(-1);
        if code != 0 && code != allowed {
            return Err(format!("$ {command}\nexited with {code}:\n{printed}"));
        }
        worst = worst.max(code);
        let normal = normalise(&printed);
        let mut rest = normal.as_str();
        for piece in shown.lines().flat_map(|line| line.split("...")) {
            let Some((_, after)) = rest.split_once(normalise(piece).trim()) else {
                return Err(format!("$ {command}\ndid not print {piece:?}:\n{printed}"));
            };
            rest = after;
        }
    }
    match worst == allowed {
        true => Ok(()),
        false => Err(format!("{}\nnever exited with {allowed}", block.text)),
    }
}

/// Saves the blocks of `page` that have `file=PATH` in `folder`.
pub fn save_files_of(page: &str, folder: &Path) {
    for block in blocks(&repository(page)) {
        if let Some(path) = block.value("file=") {
            write(folder, path, &block.text);
        }
    }
}

fn run_page(page: &Path) -> Result<(), String> {
    let folder = Scratch::new();
    for name in ["problems", "reference", "examples", "recipes"] {
        copy(name, &folder.path().join(name));
    }
    for block in blocks(page) {
        if let Some(path) = block.value("file=") {
            write(folder.path(), path, &block.text);
        }
        if block.has("console") {
            // The blocks that follow may build on this one.
            if !block
                .value("needs=")
                .is_none_or(|all| all.split(',').all(installed))
            {
                return Ok(());
            }
            run_block(folder.path(), &block).map_err(|why| format!("{}: {why}", page.display()))?;
        }
    }
    Ok(())
}

#[test]
fn the_commands_in_the_manual_work() {
    let faults: Vec<_> = pages()
        .iter()
        .filter_map(|page| run_page(page).err())
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn help(command: &[&str]) -> String {
    let assert = pourjudge().args(command).arg("--help").assert().success();
    String::from_utf8_lossy(&assert.get_output().stdout).into_owned()
}

fn commands() -> Vec<String> {
    let help = help(&[]);
    let list = help
        .split("\n\n")
        .find(|part| part.starts_with("Commands:"))
        .unwrap();
    let names = Regex::new(r"(?m)^  ([a-z]+)").unwrap();
    let names = names.captures_iter(list).map(|found| found[1].to_owned());
    names.filter(|name| name != "help").collect()
}

fn flags(text: &str) -> Vec<String> {
    let flag = Regex::new(r"--[a-z][a-z-]+").unwrap();
    flag.find_iter(text)
        .map(|found| found.as_str().to_owned())
        .collect()
}

/// The flags that `command` declares.
fn declared(command: &str) -> Vec<String> {
    flags(help(&[command]).split("\nExamples:").next().unwrap())
}

#[test]
fn every_help_has_an_example_and_every_flag_shown_exists() {
    let mut shown: String = pages()
        .iter()
        .flat_map(|page| blocks(page))
        .map(|one| one.text)
        .collect();
    for command in commands() {
        let help = help(&[&command]);
        let (_, examples) = help.split_once("\nExamples:").expect(&command);
        assert!(examples.contains(&format!("pourjudge {command}")), "{help}");
        shown += examples;
    }
    let shown = shown.replace("\\\n", " ");
    for command in commands() {
        let declared = declared(&command);
        let usage = Regex::new(&format!(r"pourjudge {command} [^\n|;&#]*")).unwrap();
        for line in usage.find_iter(&shown).map(|found| found.as_str()) {
            assert!(
                flags(line).iter().all(|flag| declared.contains(flag)),
                "{line}"
            );
        }
    }
}

#[test]
fn the_reference_names_every_command_and_flag() {
    let reference = fs::read_to_string(repository("docs/reference.md")).unwrap();
    let known = flags(&reference);
    let mut missing = Vec::new();
    for command in commands() {
        assert!(reference.contains(&format!("`{command}")), "{command}");
        let absent = declared(&command)
            .into_iter()
            .filter(|flag| !known.contains(flag));
        missing.extend(absent.map(|flag| format!("{command} {flag}")));
    }
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn the_links_in_the_manual_lead_to_files() {
    let link = Regex::new(r"\]\(([^):#]+)(#[^)]*)?\)").unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = link
            .captures_iter(&text)
            .map(|found| page.with_file_name(&found[1]));
        broken.extend(targets.filter(|target| !target.exists()));
    }
    assert!(broken.is_empty(), "{broken:?}");
}

#[test]
fn the_completions_and_man_pages_cover_the_commands() {
    let folder = Scratch::new();
    let script = "source <(pourjudge completions bash)
        COMP_WORDS=(pourjudge run --stud) COMP_CWORD=2
        _pourjudge pourjudge --stud run
        echo \"${COMPREPLY[@]}\"
        pourjudge man --out man";
    bash(folder.path(), script)
        .assert()
        .success()
        .stdout("--student-view\n");
    for command in commands() {
        let page = folder.path().join(format!("man/pourjudge-{command}.1"));
        assert!(fs::read_to_string(page).unwrap().contains("Examples:"));
    }
}
