//! Schedules runs and turns their facts into verdicts and scores.

pub mod score;
