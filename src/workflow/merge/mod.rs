//! Joins the outputs of shards.
