//! A renderer per format, each reading the same results.
