//! The rules of judging that only another judge's package can ask for.

use serde::Serialize;

/// How a package's format departs from the usual way to run and check a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct PackageRules {
    /// How often a submission may be run on one test, if the validator can ask for another pass.
    pub passes: Option<u32>,
    /// Whether students see only `teammessage.txt` of a validator, and no input that only it reads.
    pub has_staff_view: bool,
    /// Whether an output validator finds the submitted files in its working folder.
    pub shows_source: bool,
    /// Whether standard output and standard error count together towards the output limit.
    pub sums_output: bool,
    /// Whether a validator may give a score to an output that it rejects.
    pub scores_rejections: bool,
    /// Whether a checker's points are a percentage of the test's.
    pub points_are_percent: bool,
}
