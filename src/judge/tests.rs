//! The pool, the order of tests and the scoring, with no program run.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::pool::Pool;
use super::queue::{Queue, Schedule};
use super::runner::skipped;
use super::schedule::{Listener, StoredTests, Streamed};
use super::score::Tally;
use crate::model::{Cause, Credit, Ruling, TestResult, Verdict};
use crate::problem::{Aggregate, Group, Origin, Problem, Test};

/// A problem of two groups of two tests, worth 40 and 60. Only test 2 is visible.
fn problem(first: Aggregate, second_needs_first: bool) -> Problem {
    let test = |index: usize| Test {
        hidden: index != 2,
        ..Test::new(index.to_string(), "")
    };
    let mut problem = Problem::new("p", Origin::Bundled, (0..4).map(test).collect());
    let mut second = Group::new("b", 60.0, Aggregate::Sum).with_tests(2..4);
    second
        .requires
        .extend(second_needs_first.then(|| "a".into()));
    problem.scoring.members = vec![
        Group::new("a", 40.0, first).with_tests(0..2).into(),
        second.into(),
    ];
    problem
}

/// A result that is accepted (`A`), accepted for half (`h`), wrong (`W`) or a judge error (`J`).
fn result(test: &Test, letter: u8) -> TestResult {
    let mut ruling = match letter {
        b'W' => Ruling::failed(Cause::Mismatch, ""),
        b'J' => Ruling::failed(Cause::Host, ""),
        _ => Ruling::plain(Verdict::Accepted),
    };
    ruling.credit = (letter == b'h').then_some(Credit::Fraction(0.5));
    TestResult {
        ruling,
        ..skipped(test)
    }
}

#[test]
fn groups_add_up_by_their_rules() {
    use Aggregate::*;
    for (aggregate, is_required, letters, grade, skipped) in [
        (Sum, false, b"AAAA", "AC Some(100.0)", 0),
        (Sum, false, b"WAAW", "WA Some(50.0)", 0),
        (Sum, true, b"WAAA", "WA Some(20.0)", 2),
        (Sum, false, b"WAAJ", "JE None", 0),
        (AllOrNothing, false, b"WAAA", "WA Some(60.0)", 1),
        (AllOrNothing, false, b"hAAA", "AC Some(60.0)", 0),
        (Min, false, b"hAAh", "AC Some(65.0)", 0),
        (Average, false, b"hWAA", "WA Some(70.0)", 0),
        (Max, false, b"WAAA", "WA Some(100.0)", 0),
    ] {
        let problem = problem(aggregate, is_required);
        let mut tally = Tally::new(&problem, false);
        (problem.tests.iter().zip(letters)).for_each(|(test, &it)| tally.record(result(test, it)));
        let whole = tally.finish("");
        let found = whole
            .tests
            .iter()
            .filter(|it| it.verdict() == Verdict::Skipped);
        let found = (
            format!("{} {:?}", whole.verdict(), whole.score),
            found.count(),
        );
        assert_eq!(found, (grade.to_owned(), skipped), "{aggregate:?}");
    }
}

#[test]
fn a_tally_that_lacks_results_has_no_score() {
    let problem = problem(Aggregate::Sum, false);
    let mut tally = Tally::new(&problem, false);
    tally.record(result(&problem.tests[0], b'A'));
    assert_eq!(tally.finish("").score, None);
}

#[test]
fn visible_tests_run_first_and_known_or_needless_ones_never() {
    let problem = problem(Aggregate::AllOrNothing, false);
    for (known, letters, order) in [
        ("", b"AAAA", "2013"),
        ("", b"WAAA", "203"),
        ("AA", b"AAAA", "23"),
    ] {
        let known = problem.tests.iter().zip(known.bytes());
        let known = known.map(|(test, it)| Some(result(test, it))).collect();
        let listener = Listener::new(|_| ControlFlow::Continue(()));
        let mut schedule = StoredTests::new(&problem, 0, known, false, &listener);
        let mut ran = String::new();
        while let Some((index, test)) = schedule.next() {
            assert_eq!(schedule.is_held(), !test.hidden);
            ran += &test.name;
            schedule.record((index, test), result(test, letters[index]));
        }
        assert_eq!(ran, order);
    }
}

#[test]
fn workers_share_a_job_and_its_results_stay_in_order() {
    let (mut seen, workers) = (Vec::new(), AtomicUsize::new(0));
    let schedule = Streamed::new(0..u64::MAX, |number, _| {
        seen.push(number);
        if number < 99 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    let work = |queue: &Queue<_>, _| {
        workers.fetch_add(1, Ordering::Relaxed);
        while let Some((place, number)) = queue.take(true) {
            std::thread::sleep(Duration::from_millis(number * 7 % 5));
            queue.give_back(place, number, skipped(&Test::new("", "")));
        }
    };
    Pool::new(4).run([schedule].into_iter(), |it| Some(Queue::new(it)), work);
    assert_eq!(seen, Vec::from_iter(0..100));
    assert!(workers.into_inner() > 1);
}

#[test]
fn a_map_keeps_the_order_and_ends_at_the_first_error_or_panic() {
    let (pool, numbers) = (Pool::new(4), Vec::from_iter(0..500));
    assert_eq!(pool.map(&numbers, |&it| it), numbers);
    let below = |&it: &i32| if it < 70 { Ok(it) } else { Err(it) };
    assert_eq!(pool.try_map(&numbers, below), Err(70));
    let panics = || pool.map(&numbers, |&it| assert_ne!(it, 70));
    assert!(std::panic::catch_unwind(panics).is_err());
}
