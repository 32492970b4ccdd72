//! Building programs in each language.
