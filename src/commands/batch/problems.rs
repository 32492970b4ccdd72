//! Keeps the problems of recent requests ready, with their checkers running.

use std::num::NonZero;
use std::sync::{Arc, Mutex};

use lru::LruCache;
use serde_json::Value;
use serde_json::value::RawValue;

use super::request::RequestError;
use crate::judge::{Helpers, Judge, lock};
use crate::model::MIB;
use crate::problem::{self, Problem};

/// How many are kept beyond one for each worker, and how much of requests' text they may come from.
const SPARE_PROBLEMS: NonZero<usize> = NonZero::new(16).expect("it is not 0");
const MAX_BYTES: usize = 256 * MIB as usize;

pub struct Prepared {
    pub problem: Problem,
    pub helpers: Helpers,
}

/// The place of one problem. Whoever finds it empty prepares the problem, and the others wait.
struct Entry {
    bytes: usize,
    prepared: Mutex<Option<Arc<Prepared>>>,
}

pub struct Problems<'a> {
    judge: &'a Judge,
    recent: Mutex<LruCache<blake3::Hash, Arc<Entry>>>,
}

impl<'a> Problems<'a> {
    pub fn new(judge: &'a Judge) -> Self {
        let recent = Mutex::new(LruCache::new(SPARE_PROBLEMS.saturating_add(judge.jobs())));
        Self { judge, recent }
    }

    /// The problem that `json` names or describes. One on disk is read again once it has changed.
    pub fn get(&self, json: &RawValue) -> Result<Arc<Prepared>, RequestError> {
        let json = json.get();
        let key = match serde_json::from_str::<String>(json) {
            Ok(spec) => problem::stamp(&spec),
            Err(_) => blake3::hash(json.as_bytes()),
        };
        let entry = self.entry(key, json.len());
        let mut place = lock(&entry.prepared);
        let prepared = match place.take() {
            Some(prepared) => prepared,
            None => Arc::new(self.prepare(json)?),
        };
        Ok(Arc::clone(place.insert(prepared)))
    }

    fn entry(&self, key: blake3::Hash, bytes: usize) -> Arc<Entry> {
        // Declared first, so that their checkers are ended after the lock is given back.
        let mut evicted = Vec::new();
        let mut recent = lock(&self.recent);
        if let Some(entry) = recent.get(&key) {
            return Arc::clone(entry);
        }
        while !recent.is_empty()
            && bytes + recent.iter().map(|it| it.1.bytes).sum::<usize>() > MAX_BYTES
        {
            evicted.push(recent.pop_lru());
        }
        let entry = Arc::new(Entry {
            bytes,
            prepared: Mutex::default(),
        });
        evicted.push(recent.push(key, Arc::clone(&entry)));
        entry
    }

    fn prepare(&self, json: &str) -> Result<Prepared, RequestError> {
        let mistake = |words| RequestError::Key(format!("problem: {words}"));
        let mut problem = match serde_json::from_str(json) {
            Ok(Value::String(spec)) => problem::find(&spec)?,
            Ok(Value::Object(keys)) => problem::inline(keys, self.judge.builder().catalog())?,
            Ok(_) => {
                return Err(mistake(
                    "this must be a name, a path or an object".to_owned(),
                ));
            }
            Err(error) => return Err(mistake(RequestError::words_of(&error))),
        };
        self.judge.prepare(&mut problem, None)?;
        Ok(Prepared {
            problem,
            helpers: Helpers::default(),
        })
    }
}
