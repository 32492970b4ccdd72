//! The water-jug puzzle: moves, the reference search, replay, spellings and the input domain.

mod chains;
mod domain;
mod draw;
mod input;
mod puzzle;
mod rules;
mod shortest;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use draw::Random;
pub use input::InputError;
pub use puzzle::Case;
pub(crate) use puzzle::{Goal, State, Step};
pub(crate) use rules::Answer;
pub use rules::Rules;
pub(crate) use shortest::Distances;
