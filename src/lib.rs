//! Grades programs the way an online judge does.

pub mod archive;
pub mod check;
pub mod intake;
pub mod judge;
pub mod jugs;
pub mod language;
pub mod model;
pub mod problem;
pub mod report;
pub mod roster;
pub mod sandbox;
pub mod search;
pub mod store;
pub mod workflow;
