use std::io::BufReader;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::jugs::Step;
use crate::jugs::testing::{jugs, pots, pour_count, pour_water, rules_with, shortest_paths};

const STEPS: &str = "FILL(2)\nPOUR(2,1)\nDROP(1)\nPOUR(2,1)\nFILL(2)\nPOUR(2,1)\n";
const DETOUR: &str =
    "FILL(1)\nPOUR(1,2)\nFILL(1)\nPOUR(1,2)\nDROP(2)\nPOUR(1,2)\nFILL(1)\nPOUR(1,2)\n";

/// The ruling, which must not depend on where the reader's buffer ends.
fn judge(rules: &Rules, input: &str, text: impl AsRef<[u8]>) -> Ruling {
    let ruling = output(rules, input.as_bytes(), text.as_ref());
    for capacity in [1, 19] {
        let pieces = BufReader::with_capacity(capacity, text.as_ref());
        assert_eq!(output(rules, input.as_bytes(), pieces), ruling);
    }
    ruling
}

#[track_caller]
fn fails(rules: &Rules, input: &str, text: &str, cause: Cause, line: u64, words: &str) {
    let ruling = judge(rules, input, text);
    let detail = ruling.detail.unwrap();
    let said = format!("{} {}", ruling.message, detail.hint.unwrap_or_default());
    assert_eq!(
        (ruling.cause, detail.line),
        (Some(cause), Some(line)),
        "{said}"
    );
    assert!(said.contains(words), "{said}");
}

fn written(rules: &Rules, path: &[Step]) -> String {
    let count = (rules.answer != Answer::Steps).then(|| path.len().to_string());
    let steps = path.iter().map(|&step| rules.spelling(step).to_owned());
    let ending = rules.ending.as_ref().map(|word| word.as_str().to_owned());
    let lines = count.into_iter().chain(steps).chain(ending);
    lines.map(|line| line + "\n").collect()
}

#[test]
fn line_ends_trailing_spaces_blank_lines_and_a_bom_never_matter() {
    let right = format!("6\n{STEPS}");
    for text in [
        right.trim_end().into(),
        right.replace('\n', "\r\n"),
        right.replace('\n', "\r"),
        right.replace('\n', " \t\n\n  \n"),
        format!("\u{feff}{right}"),
        format!("\u{feff}\r\n{right}"),
        format!("6{}\n{STEPS}", " ".repeat(1 << 21)),
    ] {
        assert_eq!(judge(&pots(), "3 5 4\n", text).verdict, Verdict::Accepted);
    }
}

#[test]
fn only_a_right_answer_in_another_spelling_is_a_presentation_error() {
    let right = format!("6\n{STEPS}");
    for (text, line, words) in [
        (
            right.to_lowercase(),
            2,
            "`fill(2)`, must be written `FILL(2)`",
        ),
        (right.replace(',', ", "), 3, "must be written `POUR(2,1)`"),
        (
            right.replace("DROP", " DROP"),
            4,
            "must be written `DROP(1)`",
        ),
        (right.replace('\n', " "), 1, "a line of its own"),
        (right.replace('\n', ""), 1, "a line of its own"),
        (format!("0{right}"), 1, "must be written `6`"),
    ] {
        fails(&pots(), "3 5 4", &text, Cause::Presentation, line, words);
        assert_eq!(judge(&pots(), "3 5 1", &text).verdict, Verdict::WrongAnswer);
    }
    fails(
        &pots(),
        "2 4 3",
        "Impossible",
        Cause::Presentation,
        1,
        "`impossible`",
    );
    fails(
        &jugs(),
        "1 2 2",
        "Fill B\nSuccess",
        Cause::Presentation,
        1,
        "`fill B`",
    );
    fails(
        &pour_count(),
        "2\n5 2 3\n2 3 4",
        "2 -1",
        Cause::Presentation,
        1,
        "split",
    );
}

#[test]
fn each_fault_of_a_counted_path_is_told_apart() {
    let reversed: String = STEPS
        .lines()
        .rev()
        .map(|line| format!("{line}\n"))
        .collect();
    let check =
        |input, text: &str, cause, line, words| fails(&pots(), input, text, cause, line, words);
    check(
        "3 5 4",
        "6\r\nFILL(2)\r\n\r\nFILL(3)",
        Cause::UnknownStep,
        4,
        "hold 0 and 5",
    );
    check(
        "3 5 4",
        &format!("Enter A B C: 6\n{STEPS}"),
        Cause::UnknownStep,
        1,
        "standard error",
    );
    check(
        "3 5 4",
        STEPS,
        Cause::WrongCount,
        1,
        "must be the number of steps",
    );
    check(
        "3 5 4",
        &format!("7\n{STEPS}"),
        Cause::WrongCount,
        1,
        "announces 7 steps, but the answer has 6",
    );
    check(
        "3 5 4",
        &format!("5\n{STEPS}"),
        Cause::WrongCount,
        1,
        "announces 5",
    );
    check(
        "3 5 4",
        "6\nFILL(2)\n",
        Cause::MissingOutput,
        1,
        "the answer has 1",
    );
    check(
        "3 5 4",
        &format!("6\n{STEPS}DROP(1)"),
        Cause::ExtraOutput,
        8,
        "holds another",
    );
    check(
        "3 5 4",
        &format!("6\n{STEPS}done"),
        Cause::ExtraOutput,
        8,
        "`done`",
    );
    check(
        "2 4 3",
        "impossible\nimpossible",
        Cause::ExtraOutput,
        2,
        "must end",
    );
    check(
        "3 5 4",
        &format!("6\n{reversed}"),
        Cause::MissedTarget,
        7,
        "reverse order",
    );
    check(
        "5 3 4",
        &format!("6\n{STEPS}"),
        Cause::MissedTarget,
        7,
        "each other's size",
    );
    check(
        "3 5 4",
        &format!("7\n{STEPS}DROP(2)"),
        Cause::MissedTarget,
        8,
        "after step 6",
    );
    check("3 5 4", "0", Cause::MissedTarget, 1, "hold 0 and 0");
    check(
        "3 5 4",
        &format!("8\n{DETOUR}"),
        Cause::NotShortest,
        2,
        "but 6 are enough",
    );
    check(
        "3 5 4",
        "impossible",
        Cause::FalseImpossible,
        1,
        "in 6 steps",
    );
    check(
        "2 4 3",
        "1\nFILL(1)",
        Cause::SolvedImpossible,
        1,
        "multiples of 2",
    );
    assert_eq!(judge(&pots(), "3 5 4", " \n").cause, Some(Cause::NoOutput));
}

#[test]
fn each_fault_of_several_answers_names_its_case() {
    let check =
        |text: &str, cause, line, words| fails(&jugs(), "1 2 2\n3 5 3", text, cause, line, words);
    check("fill B\nsuccess\n", Cause::MissingOutput, 2, "Case 2 of 2");
    check(
        "fill B\nsuccess\nfill A\npour A B\n",
        Cause::MissingOutput,
        4,
        "without `success`",
    );
    check(
        "fill B\nsuccess\nfill A\nsuccess\n",
        Cause::MissedTarget,
        3,
        "in jug B, not in jug A",
    );
    check("fill B\n1\nsuccess\n", Cause::UnknownStep, 2, "Case 1 of 2");
    check(
        "fill B\nsuccess\nfill A\npour A B\nsuccess\nsuccess",
        Cause::ExtraOutput,
        6,
        "last answer",
    );

    let check = |text, cause, line, words| {
        fails(&pour_count(), "2\n5 2 3\n2 3 4", text, cause, line, words)
    };
    check(
        "3\n-1\n",
        Cause::WrongCount,
        1,
        "the fewest for 3 litres is 2",
    );
    check("-1\n-1\n", Cause::FalseImpossible, 1, "in 2 steps");
    check("2\n0\n", Cause::SolvedImpossible, 2, "holds that much");
    check("2\n-12\n", Cause::UnknownStep, 2, "`-12`");
    check(
        "2\n99999999999999999999\n",
        Cause::UnknownStep,
        2,
        "number of steps",
    );
}

#[test]
fn one_line_of_the_rules_lets_any_path_pass() {
    let text = "fill A\nempty A\nfill B\nsuccess\n";
    let relaxed = rules_with("pour-water", "\nshortest = true", "\nshortest = false").unwrap();
    assert_eq!(
        judge(&pour_water(), "1 2 2", text).cause,
        Some(Cause::NotShortest)
    );
    assert_eq!(judge(&relaxed, "1 2 2", text).verdict, Verdict::Accepted);
}

#[test]
fn a_long_path_is_shown_around_its_first_wasted_step() {
    let mut right = Vec::new();
    pour_water()
        .write_answer(Case::new(999, 1000, 500), &mut right)
        .unwrap();
    let mut lines: Vec<_> = str::from_utf8(&right).unwrap().lines().collect();
    let end = lines[996..].join("\n");
    fails(
        &pour_water(),
        "999 1000 500",
        &end,
        Cause::MissedTarget,
        1000,
        "first 996 are missing",
    );

    lines.splice(1500..1500, vec![lines[1499]; 5000]);
    let ruling = judge(&pour_water(), "999 1000 500", lines.join("\n"));
    let paths = ruling.detail.unwrap().paths.unwrap();
    assert_eq!(
        (paths.yours_length, paths.shortest_length),
        (6996, Some(1996))
    );
    assert_eq!(paths.diverges_at, Some(1501));
    assert_eq!((paths.yours.len(), paths.yours[0].number), (13, 1495));
    assert_eq!(paths.yours[..6], paths.shortest[..6]);
}

#[test]
fn an_illegal_input_is_a_fault_of_the_problem() {
    assert_eq!(
        judge(&pots(), "3 5 9", "impossible").cause,
        Some(Cause::Problem)
    );
}

#[test]
fn every_shortest_path_passes() {
    for rules in [pots(), pour_water(), jugs()] {
        for case in rules.domain(16) {
            for path in shortest_paths(rules.goal, case) {
                let ruling = judge(&rules, &case.to_string(), written(&rules, &path));
                assert_eq!(ruling.verdict, Verdict::Accepted, "{case}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(3414),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_path_passes_only_if_it_is_itself_right(
        (first, second, target) in (1..9_u32, 1..9_u32, 1..9_u32),
        edits in prop::collection::vec((0..50_usize, 0..3_usize, 0..7_usize), 1..3),
    ) {
        let case = Case::new(first, second, target);
        for rules in [pots(), jugs()].into_iter().filter(|rules| rules.allows(case)) {
            let right = shortest_paths(rules.goal, case);
            let mut path = right.last().cloned().unwrap_or_default();
            for &(place, removed, inserted) in &edits {
                let start = place % (path.len() + 1);
                path.splice(start..path.len().min(start + removed), Step::ALL.get(inserted).copied());
            }
            let end = path.iter().fold([0, 0], |state, step| step.apply(state, case.capacities));
            let is_right = if rules.shortest { right.contains(&path) } else { end[1] == target };
            let ruling = judge(&rules, &case.to_string(), written(&rules, &path));
            let expected = if is_right { Verdict::Accepted } else { Verdict::WrongAnswer };
            prop_assert_eq!(ruling.verdict, expected);
        }
    }

    #[test]
    fn noise_is_a_wrong_answer(
        lines in prop::collection::vec("(?s)FILL\\([12]\\)|fill [AB]|success|-?[0-9]{1,21}|.{0,20}", 0..5),
        bytes in prop::collection::vec(any::<u8>(), 0..4),
    ) {
        let text = [lines.join("\n").as_bytes(), &bytes].concat();
        for (rules, input) in [(pots(), "3 5 4"), (jugs(), "3 5 4"), (pour_count(), "2\n400 399 200\n3 5 4")] {
            prop_assert_eq!(judge(&rules, input, &text).verdict, Verdict::WrongAnswer);
        }
    }
}
