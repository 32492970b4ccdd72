//! Reads class lists and fills in gradebooks.
