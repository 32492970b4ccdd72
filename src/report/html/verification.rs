//! The page of `verify`.

use askama::Template;

use super::common;
use crate::model::Verification;
use crate::report::{rows, words};

#[derive(Template)]
#[template(path = "verification.html")]
pub struct Page<'a> {
    pub results: &'a Verification,
}
