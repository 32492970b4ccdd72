//! A test with a large input.

use std::fs::File;
use std::io::Write;

use zip::write::SimpleFileOptions;

use crate::bench::{Bench, Target, compare, medians, on_one_core, seconds, succeed};

const READER: &str = r#"#include <stdio.h>
#include <unistd.h>
int main(void) { static char block[1 << 16]; while (read(0, block, sizeof block) > 0); puts("done"); }"#;
const MORE_STUDENTS: usize = 20;

pub fn large(bench: &Bench) {
    let reader = bench.compile("reader.c", READER, "-static");
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["large/1.ans", "small/1.in", "small/1.ans"] {
        bench.write(name, "done\n");
    }
    for (saved, line_end) in [("CRLF", "\r\n"), ("LF", "\n")] {
        let lines = std::iter::repeat_with(|| {
            format!("{}{line_end}", random.u32(100_000_000..1_000_000_000))
        });
        let input = [bench.write("large/1.in", String::from_iter(lines.take(5_000_000)))];
        let [first, later, reading] = on_one_core(|| {
            medians(5, || {
                // What a student costs whatever the input is taken off.
                let [two, many] = [2, 2 + MORE_STUDENTS].map(|count| {
                    let [large, small] = ["large", "small"]
                        .map(|problem| format!("run {problem}{}", " reader".repeat(count)))
                        .map(|line| seconds(|| succeed(&mut bench.pourjudge(&line))));
                    large - small
                });
                let later = (many - two) / MORE_STUDENTS as f64;
                [
                    two - later,
                    later,
                    seconds(|| bench.bare_spawn(&[&reader], &input)),
                ]
            })
        });
        compare(
            &format!("50 MB with {saved}, the first student"),
            first,
            "reading it",
            reading,
            Target::None,
        );
        compare(
            "  each later one",
            later,
            "reading it",
            reading,
            Target::AtMost(3.0),
        );
    }

    let mut zip = zip::ZipWriter::new(File::create(bench.path("large.zip")).unwrap());
    for name in ["1.in", "1.ans"] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&std::fs::read(bench.path("large").join(name)).unwrap())
            .unwrap();
    }
    zip.finish().unwrap();
    let [zipped, folder] = medians(9, || {
        ["show large.zip", "show large"].map(|it| seconds(|| succeed(&mut bench.pourjudge(it))))
    });
    compare(
        "show, as a zip",
        zipped,
        "as a folder",
        folder,
        Target::None,
    );
}
