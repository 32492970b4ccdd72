//! The teacher's spreadsheets: rosters, gradebooks and overrides.

mod columns;
mod gradebook;
mod matching;
mod overrides;
mod roster;
mod table;
#[cfg(test)]
mod tests;
mod titles;
mod worksheet;

pub(crate) use gradebook::{Gradebook, History};
pub(crate) use matching::{Agreement, Directory, Person, Unmatched, pair_up};
pub(crate) use overrides::{OverrideRow, read_overrides};
pub(crate) use roster::{Roster, RosterKind};
pub use table::SheetError;
pub(crate) use table::{fold, text_cell, write_csv};
