//! A compiler reads no more than a run does.

use super::hosts::{Site, on_every_host};

/// The verdicts of programs that have their compiler read the answer.
fn verdicts_of_peeking(site: &Site, flags: &[&str]) -> Vec<String> {
    site.problem(&[("1".into(), String::new())], "42");
    let answer = site.path("problem/1.ans").display().to_string();
    let include = format!(
        "#include <stdio.h>\nint main(void) {{ printf(\"%d\",\n#include \"{answer}\"\n); }}"
    );
    let incbin = format!(
        "#include <stdio.h>\nextern char text[];\nint main(void) {{ puts(text); }}\n\
         __asm__(\".data\\ntext: .incbin \\\"{answer}\\\"\\n.byte 0\\n.text\");"
    );
    let include_str = format!("fn main() {{ print!(\"{{}}\", include_str!({answer:?})); }}");
    let mut command = site.pourjudge();
    command.args(["run", "problem"]).args(flags);
    command
        .arg(site.write("include.c", include))
        .arg(site.write("incbin.c", incbin));
    if site.can_run("rustc") {
        command.arg(site.write("include_str.rs", include_str));
    }
    let verdict =
        |submission: serde_json::Value| submission["verdict"].as_str().unwrap().to_owned();
    site.results(&mut command)
        .into_iter()
        .map(verdict)
        .collect()
}

fn a_build_cannot_read_the_answer(site: &Site) {
    let verdicts = verdicts_of_peeking(site, &[]);
    assert!(
        verdicts.len() >= 2 && verdicts.iter().all(|verdict| verdict == "CE"),
        "{verdicts:?}"
    );
}
on_every_host!(a_build_cannot_read_the_answer);

fn a_build_without_the_sandbox_can_and_is_not_reused_with_it(site: &Site) {
    assert_eq!(verdicts_of_peeking(site, &["--no-sandbox"]), ["AC"; 3]);
    assert_eq!(verdicts_of_peeking(site, &[]), ["CE"; 3]);
}
on_every_host!(a_build_without_the_sandbox_can_and_is_not_reused_with_it: plain PLAIN);
