//! `grade` and `merge`, on classes that the tests make up.

mod archives;
mod assignments;
mod bad_input;
mod deadlines;
mod fixture;
mod gradebook;
mod layouts;
mod regrades;
mod seeds;
mod shards;
mod systems;
mod week;
