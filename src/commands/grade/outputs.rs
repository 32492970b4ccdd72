//! The files that one run writes into the output folder.

use std::collections::HashSet;
use std::io::{self, Write};

use crate::store::{Store, StoreError};

/// The files of one run. One that is in the way does not hold up the others.
pub struct Outputs<'a> {
    store: &'a Store,
    /// Whether the last run published the same results.
    is_repeat: bool,
    names: HashSet<String>,
    pub blocked: Vec<String>,
}

impl<'a> Outputs<'a> {
    pub fn new(store: &'a Store, is_repeat: bool) -> Self {
        Self {
            store,
            is_repeat,
            names: HashSet::new(),
            blocked: Vec::new(),
        }
    }

    /// Whether the file `name` is already as this run would write it.
    pub fn is_current(&self, name: &str) -> Result<bool, StoreError> {
        Ok(self.is_repeat && self.store.is_published(name)?)
    }

    pub fn write(
        &mut self,
        name: &str,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), StoreError> {
        self.names.insert(name.to_owned());
        if self.is_current(name)? {
            return Ok(());
        }
        match self.store.publish(name, render) {
            Err(error @ StoreError::NotOurs(_)) => self.blocked.push(error.to_string()),
            written => written?,
        }
        Ok(())
    }

    /// Keeps the file `name`, which is written later.
    pub fn announce(&mut self, name: &str) {
        self.names.insert(name.to_owned());
    }

    /// An old page or program must not be mistaken for a current one.
    pub fn withdraw_others(&self) -> Result<(), StoreError> {
        let published = self.store.published()?;
        let mut stale = published.iter().filter(|name| !self.names.contains(*name));
        stale.try_for_each(|name| self.store.withdraw(name))
    }
}
