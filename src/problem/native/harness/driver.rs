//! Adds the judge's own files to those that a problem includes.

use crate::model::NamedFile;
use crate::problem::Admission;

/// Has submissions in the language `id` start from `entry`, which is among `files`.
pub(super) fn add_driver(rules: &mut Admission, id: &str, entry: &str, files: Vec<NamedFile>) {
    let mut included = rules.included_for(Some(id)).to_vec();
    included.retain(|old| files.iter().all(|new| new.path != old.path));
    included.extend(files);
    rules.included.insert(id.to_owned(), included);
    rules.builds.entry(id.to_owned()).or_default().entry = Some(entry.to_owned());
}

pub(super) fn file(name: &str, text: &str) -> NamedFile {
    NamedFile {
        path: name.into(),
        data: text.into(),
    }
}
