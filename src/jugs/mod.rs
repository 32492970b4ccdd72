//! The water-jug puzzle: moves, the reference search, replay, spellings and the input domain.

/// How one jug problem differs from the others.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Rules {}
