//! `pourjudge batch`: requests of every kind, bad ones, and what stays between them.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::manual::save_files_of;
use super::shell::bash;
use crate::scratch::Scratch;
use crate::support::{ONLY_WARM_PYTHON, installed, own_homes, repository};

/// A running `batch`, which is asked one thing at a time.
struct Stream {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Stream {
    fn start(folder: &Scratch, flags: &[&str]) -> Self {
        Self::of(Self::command(folder).args(flags))
    }

    fn command(folder: &Scratch) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pourjudge"));
        command
            .arg("batch")
            .envs(own_homes())
            .current_dir(folder.path());
        command
    }

    fn of(command: &mut Command) -> Self {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, output) = (
            process.stdin.take().unwrap(),
            process.stdout.take().unwrap(),
        );
        Self {
            process,
            input,
            output: BufReader::new(output),
        }
    }

    fn send(&mut self, line: impl AsRef<[u8]>) {
        self.input
            .write_all(&[line.as_ref(), b"\n"].concat())
            .unwrap();
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    fn result(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    #[track_caller]
    fn expect(&mut self, request: &Value, verdict: &str) -> Value {
        self.send(request.to_string());
        let result = self.result();
        assert_eq!(result["verdict"], verdict, "{request}\n{result:#}");
        result
    }

    fn exit_code(mut self) -> i32 {
        drop(self.input);
        assert_eq!(self.output.read_to_end(&mut Vec::new()).unwrap(), 0);
        self.process.wait().unwrap().code().unwrap()
    }
}

fn python(source: &str, problem: Value) -> Value {
    json!({"language": "python", "source": source, "problem": problem})
}

fn prints(output: &str) -> Value {
    json!({"test": [{"output": output}]})
}

fn verdicts(result: &Value) -> Vec<&str> {
    let tests = result["tests"].as_array().unwrap().iter();
    tests
        .map(|test| test["verdict"].as_str().unwrap())
        .collect()
}

#[test]
fn an_inline_problem_has_every_kind_of_test_and_checker() {
    if !installed("python3") {
        return;
    }
    let folder = Scratch::new();
    let mut stream = Stream::start(&folder, &[]);
    let checker = "import sys\nsys.exit(42 if int(input()) % 2 == 0 else 43)";
    let interactor = "import sys\nprint(4, flush=True)\nsys.exit(42 if input() == '8' else 43)";
    let unit = "import unittest, twice\nclass T(unittest.TestCase):\n def test(self): self.assertEqual(twice.f(4), 8)";
    let function = "def f(n): return n * FACTOR";
    let cases = [
        (
            "print(int(input()) * FACTOR)",
            json!({"test": [{"input": "4\r\n", "output": "8"}]}),
        ),
        (
            "import sys\nprint(open(sys.argv[1]).read() * FACTOR)\nsys.exit(3)",
            json!({"test": [{"args": ["a/b"], "files": {"a/b": "x"}, "output": "xx", "exit_code": 3}]}),
        ),
        (
            function,
            json!({"test": [{"call": "f(0.5)", "expected": "1.01"}], "checker": {"tolerance": 0.1}}),
        ),
        (function, json!({"test": [{"code": "assert f(4) == 8"}]})),
        (
            function,
            json!({"unit_tests": {"files": ["test_twice.py"]}, "sources": {"test_twice.py": unit}}),
        ),
        (
            "print(FACTOR)",
            json!({"test": [{}], "checker": {"program": "even.py", "protocol": "icpc"}, "sources": {"even.py": checker}}),
        ),
        (
            "print(int(input()) * FACTOR)",
            json!({"test": [{}], "interactor": {"program": "i.py", "protocol": "icpc"}, "sources": {"i.py": interactor}}),
        ),
        (
            "import four\nprint(four.N * FACTOR)",
            json!({"test": [{"output": "8"}], "sources": {"include/python/four.py": "N = 4"}}),
        ),
        (
            "print('ab' * FACTOR)",
            json!({"test": [{"output": "(..){2}"}], "checker": {"kind": "regex"}}),
        ),
    ];
    for (source, problem) in cases {
        for (factor, verdict) in [("2", "AC"), ("3", "WA")] {
            stream.expect(
                &python(&source.replace("FACTOR", factor), problem.clone()),
                verdict,
            );
        }
    }
    stream.expect(&python("print(", prints("1")), "CE");
    let path = repository("reference/pots/accepted/bfs.c");
    stream.expect(&json!({"path": path, "problem": "pots"}), "AC");
    assert_eq!(stream.exit_code(), 0);
}

#[test]
fn with_no_groups_a_problem_is_all_or_nothing() {
    let folder = Scratch::new();
    let mut stream = Stream::start(&folder, &[]);
    let source = "#include <stdio.h>\nint main(void) { puts(\"1\"); }";
    let tests = ["1", "2", "1"].map(|it| json!({"output": it}));
    let mut request = json!({"language": "c", "source": source, "problem": {"test": tests}});
    let result = stream.expect(&request, "WA");
    assert_eq!(
        (verdicts(&result), &result["score"]),
        (vec!["AC", "WA", "SKIPPED"], &json!(0.0))
    );
    request["all_tests"] = true.into();
    let result = stream.expect(&request, "WA");
    assert_eq!(
        (verdicts(&result), &result["score"]),
        (vec!["AC", "WA", "AC"], &json!(0.0))
    );

    let tests = ["1", "2", "1"].map(|it| json!({"output": it, "group": "g"}));
    request["problem"] =
        json!({"test": tests, "group": [{"name": "g", "points": 3, "scoring": "sum"}]});
    assert_eq!(stream.expect(&request, "WA")["score"], 2.0);

    request["source"] = "int main(void) {\n int *volatile p = 0; return *p; }".into();
    assert!(stream.expect(&request, "RE")["detail"]["fault"].is_null());
    request["explain"] = true.into();
    assert_eq!(
        stream.expect(&request, "RE")["detail"]["fault"]["place"]["line"],
        2
    );
}

#[test]
fn a_bad_line_gets_one_judge_error_and_the_stream_goes_on() {
    let folder = Scratch::new();
    let mut stream = Stream::start(&folder, &["--jobs=1"]);
    let with =
        |problem: &str| format!(r#"{{"id":7,"language":"c","source":"","problem":{problem}}}"#);
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let named = [
        (
            r#"{"id":7,"sorce":"","problem":"pots"}"#.to_owned(),
            "unknown field `sorce`",
        ),
        (
            r#"{"id":7,"source":"","language":"cobol","problem":"pots"}"#.into(),
            "no language `cobol`",
        ),
        (
            r#"{"id":7,"source":"","problem":"pots"}"#.into(),
            "`source` with `language`",
        ),
        (
            r#"{"id":7,"source":"\ud800","language":"c","problem":"pots"}"#.into(),
            "source: ",
        ),
        (
            r#"{"id":7,"path":"absent.c","problem":"pots"}"#.into(),
            "absent.c",
        ),
        (r#"{"id":7,"path":"a.c"}"#.into(), "missing field `problem`"),
        (with("\"pot\""), "did you mean `pots`"),
        (with("{}"), "problem: it has no tests"),
        (with("3"), "a name, a path or an object"),
        (with(&deep), "recursion limit"),
        (
            with(r#"{"test":[{"output":""},{"call":"f()"}]}"#),
            "problem.test[1].call: this needs `expected`",
        ),
        (
            with(r#"{"test":[{"input":"1"}]}"#),
            "problem.test[0].output: ",
        ),
        (
            with(r#"{"limits":{"time":2}}"#),
            "problem.limits.time: write a unit",
        ),
        (with(r#"{"sources":{"../a":""}}"#), "leads outside"),
        (
            with(r#"{"sources":{"a":"","a/b":""}}"#),
            "problem.sources: ",
        ),
        (
            with(r#"{"checker":{"program":"/etc/passwd","protocol":"icpc"}}"#),
            "no such file",
        ),
    ];
    let unnamed = [
        (&b"{\"id\": 7"[..], "not JSON"),
        (b"[7]", "JSON object"),
        (b"\xff\xfe{\0", "not UTF-8"),
    ];
    let named = named
        .iter()
        .map(|(line, cause)| (line.as_bytes(), *cause, json!(7)));
    for (number, (line, cause, id)) in
        (1..).zip(named.chain(unnamed.map(|it| (it.0, it.1, Value::Null))))
    {
        stream.send(line);
        let result = stream.result();
        let message = result["message"].as_str().unwrap();
        assert!(
            message.starts_with(&format!("Line {number}: ")) && message.contains(cause),
            "{message}"
        );
        assert_eq!(
            (&result["verdict"], &result["id"], &result["score"]),
            (&json!("JE"), &id, &Value::Null)
        );
    }

    let block = vec![b' '; 1 << 20];
    (0..512).for_each(|_| stream.input.write_all(&block).unwrap());
    stream.send("{}");
    assert!(stream.line().contains("longer than 512 MiB"));

    // As saved on Windows, with an id that no float holds and one that a terminal would obey.
    let source =
        r#""language":"c","source":"int main(void) {}","problem":{"test":[{"output":""}]}"#;
    stream.send(format!(
        "\r\n\u{feff}{{\"id\":[12345678901234567890123,\r\"\u{202e}\"],{source}}}\r"
    ));
    let line = stream.line();
    assert!(
        line.starts_with(r#"{"id":[12345678901234567890123, "\u202e"],"#)
            && line.contains("\"AC\""),
        "{line}"
    );
    assert_eq!(stream.exit_code(), 2);
}

#[test]
fn no_submission_can_read_or_affect_another() {
    if !installed("python3") {
        return;
    }
    let folder = Scratch::new();
    let mut stream = Stream::start(&folder, &["--jobs=1"]);
    let mut problem = prints("[]");
    problem["files"] = json!({"scratch": true});
    problem["language"] = json!({"python": {"prelude": "import math\nfrom heapq import *"}});
    let leave = "import builtins, os\nbuiltins.kept = math.kept = 'hidden treasure'\nos.environ['KEPT'] = kept\n\
        open('kept', 'w').write(kept)\nheappush = None\nprint([])";
    // It searches its folders and all of its memory, which was the server's too.
    let seek = "import builtins, ctypes, os, re\nwanted = re.compile(b'hidden [t]reasure')\n\
        found = [it for it in (vars(builtins), vars(math)) if 'kept' in it] + os.listdir('.') + [heappush] * (not heappush)\n\
        found += [it for it in os.scandir(os.path.dirname(__file__)) if wanted.search(open(it, 'rb').read())]\n\
        for line in open('/pr' + 'oc/%d/maps' % os.getpgid(0)) if os.getpgid(0) != os.getpid() else []:\n\
        \x20start, end = (int(it, 16) for it in line.split()[0].split('-'))\n\
        \x20if ' rw' in line and wanted.search(ctypes.string_at(start, end - start)): found.append(line)\n\
        print(found)";
    for _ in 0..3 {
        stream.expect(&python(leave, problem.clone()), "AC");
        let seek = format!("{ONLY_WARM_PYTHON}{seek}");
        stream.expect(&python(&seek, problem.clone()), "AC");
    }
    let control = format!("planted = 'hidden treasure'\n{seek}");
    stream.expect(&python(&control, problem), "WA");
}

#[test]
fn each_prelude_applies_to_its_own_problem() {
    if !installed("python3") {
        return;
    }
    let folder = Scratch::new();
    let mut stream = Stream::start(&folder, &["--jobs=1"]);
    let with = |prelude: &str| json!({"test": [{"input": "5", "output": "5"}], "language": {"python": {"prelude": prelude}}});
    stream.expect(&python("print(first)", with("first = input()")), "AC");
    stream.expect(
        &python(
            "def f(n): return n and f(n - 1)\nprint(isqrt(25 + f(3000)))",
            with("import sys\nfrom math import *\nsys.setrecursionlimit(4000)"),
        ),
        "AC",
    );
    stream.expect(&python("print(isqrt(25))", with("import math")), "RE");
    stream.expect(&python("print(5)", with("import (")), "JE");
}

/// The descriptors of the process, and the files in its cache.
fn footprint(stream: &Stream, folder: &Scratch) -> [usize; 2] {
    let descriptors = fs::read_dir(format!("/proc/{}/fd", stream.process.id())).unwrap();
    let files = walkdir::WalkDir::new(folder.join("cache")).into_iter();
    [descriptors.count(), files.count()]
}

#[test]
fn descriptors_and_the_cache_stay_flat() {
    if !installed("python3") {
        return;
    }
    let folder = Scratch::in_target();
    let mut stream = Stream::of(
        Stream::command(&folder)
            .arg("--jobs=1")
            .env("XDG_CACHE_HOME", folder.join("cache")),
    );
    let mut footprints = Vec::new();
    for round in 0..3 {
        for number in round * 60..(round + 1) * 60 {
            let problem = json!({"test": [{"call": "f()", "expected": number.to_string()}]});
            stream.expect(&python(&format!("def f(): return {number}"), problem), "AC");
        }
        footprints.push(footprint(&stream, &folder));
    }
    assert_eq!(footprints[1], footprints[2]);
    assert_eq!(stream.exit_code(), 0);
    let files = walkdir::WalkDir::new(folder.join("cache"))
        .into_iter()
        .flatten();
    assert_eq!(
        files.filter(|it| it.file_name() == "submission.py").count(),
        0
    );
}

#[test]
fn a_problem_on_disk_is_read_again_once_it_changes() {
    let folder = Scratch::with(&[
        ("p/problem.toml", "[[test]]\noutput = '1'"),
        (
            "a.c",
            "int puts(const char *); int main(void) { puts(\"1\"); }",
        ),
    ]);
    let mut stream = Stream::start(&folder, &["--student-view"]);
    let request = json!({"path": "a.c", "problem": "p"});
    stream.expect(&request, "AC");
    folder.write("p/problem.toml", "[[test]]\noutput = 'the hidden answer'");
    assert!(
        !stream
            .expect(&request, "WA")
            .to_string()
            .contains("hidden answer")
    );
    std::os::unix::fs::symlink("a.c", folder.join("link.c")).unwrap();
    stream.expect(&json!({"path": "link.c", "problem": "p"}), "UNGRADED");
    let shown = Stream::start(&folder, &[]).expect(&request, "WA");
    assert!(shown.to_string().contains("hidden answer"));
}

#[test]
fn four_jobs_on_each_core_cause_no_time_out() {
    if !installed("python3") {
        return;
    }
    let jobs = 4 * std::thread::available_parallelism().unwrap().get().min(4);
    let folder = Scratch::new();
    let mut stream = Stream::start(&folder, &[&format!("--jobs={jobs}")]);
    let source = "import time\nwhile time.process_time() < 0.4: pass\nprint(1)";
    let request = python(
        source,
        json!({"test": [{"output": "1"}], "limits": {"time": "1s"}}),
    );
    (0..jobs).for_each(|_| stream.send(request.to_string()));
    (0..jobs).for_each(|_| assert_eq!(stream.result()["verdict"], "AC"));
}

#[test]
fn the_documented_mappings_accept_right_programs_and_no_cheats() {
    if !installed("python3") || !installed("check-jsonschema") {
        return;
    }
    let folder = Scratch::new();
    save_files_of("docs/batch.md", folder.path());
    folder.write("rows.py", include_str!("batch_rows.py"));
    bash(folder.path(), "python3 rows.py").assert().success();
    let schema = repository("schemas/request.schema.json");
    let validate = |files| {
        bash(
            folder.path(),
            &format!(
                "check-jsonschema --schemafile '{}' {files}",
                schema.display()
            ),
        )
        .assert()
    };
    validate("request-*.json").success();
    folder.write("wrong.json", python("", json!({"tests": []})).to_string());
    validate("wrong.json").code(1);
}
