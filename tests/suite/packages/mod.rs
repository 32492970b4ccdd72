//! Problem formats, checkers and scoring.
