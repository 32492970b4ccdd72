//! What students may see of the results.
