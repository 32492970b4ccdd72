//! Grades programs the way an online judge does, in a sandbox that needs no root.
//!
//! Load a problem with [`problem::find`], read a program with [`problem::Problem::read_submission`]
//! or [`archive::read_program`], and give both to a [`judge::Judge`]. The results are the types of
//! [`model`], and [`report`] renders them.
//!
//! ```no_run
//! use pourjudge::judge::{Judge, Settings};
//! use pourjudge::problem;
//!
//! let problem = problem::find("pots")?;
//! let source = problem.read_submission("solution.cpp")?;
//! let judge = Judge::new(Settings::default())?;
//! for result in judge.open(&problem).judge_all(vec![source], false) {
//!     println!("{} {:?}", result.verdict(), result.score);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A sandbox starts the current executable again and diverts it before `main`. That works from any
//! program that links this crate, but not from a shared library that another program loads.

pub mod archive;
pub mod judge;
pub mod model;
pub mod problem;
pub mod report;

// The command, the tests and the fuzzers use these too. They may change in any release.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod class;
#[doc(hidden)]
pub mod commands;
#[doc(hidden)]
pub mod jugs;
#[doc(hidden)]
pub mod language;
#[doc(hidden)]
pub mod sandbox;
#[doc(hidden)]
pub mod store;

mod search;
