//! The one list of the grades that differ from those of the last run.

use std::collections::BTreeMap;

use super::database::Store;
use super::error::StoreError;
use crate::model::{Grade, GradeChange};

/// The kind of the record that holds the last grade of everything that was ever reported, by id.
const GRADES: &str = "grades";

impl Store {
    /// Those of `grades`, each with an id and a name, that are new or changed. A first run has none.
    pub(crate) fn changes<'a>(
        &self,
        grades: impl Iterator<Item = (&'a str, &'a str, Grade)>,
    ) -> Result<Changes, StoreError> {
        let earlier: Option<BTreeMap<String, Grade>> = self.get(GRADES, "")?;
        let is_first = earlier.is_none();
        let (mut latest, mut list) = (earlier.unwrap_or_default(), Vec::new());
        for (id, name, after) in grades {
            let before = latest.insert(id.to_owned(), after);
            list.extend((!is_first && before != Some(after)).then(|| GradeChange {
                name: name.to_owned(),
                id: id.to_owned(),
                before,
                after,
            }));
        }
        Ok(Changes { list, latest })
    }
}

pub struct Changes {
    pub list: Vec<GradeChange>,
    latest: BTreeMap<String, Grade>,
}

impl Changes {
    /// Makes these the last run's grades. It comes after the reports, so a killed run loses no change.
    pub fn commit(&self, store: &Store) -> Result<(), StoreError> {
        store.put(GRADES, "", &self.latest)
    }
}
