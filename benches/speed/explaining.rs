//! What it costs to explain a failure, as the difference from the same program when it is right.

use crate::bench::{Bench, Target, compare, medians, seconds, submission, succeed};

const BODY: &str = "int main() {
    static int table[100];
    int n;
    if (scanf(\"%d\", &n) == 1) table[n * STEP] = n;
    printf(\"%d\\n\", table[n] + EXTRA);
}";
const CPP: &str = "int sorted(int n) {
    std::map<int, std::vector<int>> lists;
    lists[n] = {n, 0};
    std::sort(lists[n].begin(), lists[n].end());
    return lists[n][0];
}
#define EXTRA sorted(n)";

pub fn each_language(bench: &Bench) {
    bench.write("echo/1.in", "60\n");
    bench.write("echo/1.ans", "60\n");
    succeed(&mut bench.pourjudge("doctor c cpp --prepare"));
    let usual = "#include <algorithm>\n#include <cstdio>\n#include <map>\n#include <vector>";
    for (work, file, head, most) in [
        (
            "C",
            "a.c",
            "#include <stdio.h>\n#define EXTRA 0".to_owned(),
            0.3,
        ),
        ("C++", "a.cpp", format!("{usual}\n{CPP}"), 1.0),
        (
            "C++ with bits/stdc++.h",
            "a.cpp",
            format!("#include <bits/stdc++.h>\n{CPP}"),
            1.0,
        ),
    ] {
        let mut edits = 0;
        let [cost] = medians(5, || {
            edits += 1;
            let [right, wrong] = [1, 2].map(|step| {
                bench.write(
                    file,
                    format!("{head}\n#define STEP {step}\n{BODY}\n// {edits}\n"),
                );
                seconds(|| {
                    let result = submission(&mut bench.pourjudge(&format!("run echo {file}")));
                    assert_eq!(result["detail"]["fault"]["place"].is_object(), step == 2);
                })
            });
            [wrong - right]
        });
        compare(
            &format!("explaining {work}"),
            cost,
            "the aim",
            most,
            Target::AtMost(1.0),
        );
    }
}
