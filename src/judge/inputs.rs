//! Keeps large inputs in memory, so that each is read and cleaned once for a whole class.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use super::pool::lock;
use crate::check;
use crate::model::{Data, MIB};
use crate::problem::{Problem, Test};
use crate::sandbox::input_file;

/// A smaller input is copied in a fraction of a millisecond. This also bounds the open files.
const LARGE: u64 = 4 * MIB;
const MOST_BYTES: u64 = 512 * MIB;

/// None if the input could not be read.
type Sealed = Arc<OnceLock<Option<File>>>;

/// The inputs of one problem's runs.
#[derive(Default)]
pub struct Inputs(OnceLock<Mutex<Kept>>);

/// Every program goes through the tests in turn, so the first that fit stay.
#[derive(Default)]
struct Kept {
    bytes: u64,
    /// By path, and by whether the test has an answer, which decides how the last line ends.
    copies: HashMap<(PathBuf, bool), Sealed>,
}

impl Inputs {
    /// Keeps inputs from now on, since several programs will read them.
    pub fn keep(&self) {
        self.0.get_or_init(Mutex::default);
    }

    /// The standard input for a run of `test`. No run can change it.
    pub fn open(&self, problem: &Problem, test: &Test) -> io::Result<File> {
        let copy = || input_file(check::input(problem, test)?);
        // Opening it again gives this run a position of its own.
        let reopen = |it: &File| File::open(format!("/proc/self/fd/{}", it.as_raw_fd())).ok();
        let kept = self.place_for(test);
        let shared = kept.and_then(|it| reopen(it.get_or_init(|| copy().ok()).as_ref()?));
        shared.map_or_else(copy, Ok)
    }

    /// None unless the input of `test` is large, and there is room for it.
    fn place_for(&self, test: &Test) -> Option<Sealed> {
        let (Some(kept), Data::File(path)) = (self.0.get(), &test.input) else {
            return None;
        };
        let size = Some(path.metadata().ok()?.len()).filter(|&it| it >= LARGE)?;
        let (mut kept, key) = (lock(kept), (path.clone(), test.answer.is_some()));
        if !kept.copies.contains_key(&key) {
            kept.bytes = Some(kept.bytes + size).filter(|&it| it <= MOST_BYTES)?;
        }
        Some(Arc::clone(kept.copies.entry(key).or_default()))
    }
}
