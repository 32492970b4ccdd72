//! No student can work out the seed of the random tests.

use serde_json::Value;

use super::fixture::{Course, RIGHT};
use crate::support::repository;

fn trial_class() -> Course {
    let example = std::fs::read_to_string(repository("reference/pots/accepted/bfs.c")).unwrap();
    Course::with_class(&[("ada.c", &example)])
}

fn seed(course: &Course, flags: &str) -> Value {
    let seed = course.run(&format!("grade pots class {flags}")).document["seed"].take();
    assert!(seed.is_u64());
    seed
}

#[test]
fn each_folder_gets_a_random_seed_and_keeps_it() {
    let course = trial_class();
    let first = seed(&course, "--out first");
    assert_ne!(seed(&course, "--out second"), first);
    course.write("class/bo.c", RIGHT);
    assert_eq!(seed(&course, "--out first"), first);
}

#[test]
fn shards_agree_on_a_seed_and_drop_that_of_a_trial() {
    let course = trial_class();
    let seeds = || [1, 2].map(|part| seed(&course, &format!("--shard {part}/2 --out {part}")));
    let trial = seeds();
    course.write("class/bo.c", RIGHT);
    let real = seeds();
    assert!(trial[0] == trial[1] && real[0] == real[1] && real != trial);
    course.write("class/cy.c", RIGHT);
    assert_eq!(seeds(), real);
}
