//! Gives each student's page its address.

use std::collections::{BTreeMap, HashSet};

use super::records::StudentRecord;

/// The longest name of a page, in characters of up to four bytes.
const NAME_LENGTH: usize = 55;

/// Each page gets a name that is safe in a path and a URL, and unique where case is ignored.
/// `pages` has those of all earlier runs, by id: a link that was handed out stays its student's.
pub fn name_pages(students: &mut [StudentRecord], pages: &mut BTreeMap<String, String>) {
    let mut taken: HashSet<String> = pages.values().map(|it| it.to_lowercase()).collect();
    let mut served = HashSet::new();
    for student in students {
        let label = student.person.to_string();
        // A student on the roster can have the id that a download gives to another.
        let key = if served.insert(student.person.id.clone()) {
            student.person.id.clone()
        } else {
            label.clone()
        };
        let page = pages.entry(key).or_insert_with(|| {
            let words = label.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let words = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
            let name: String = words.chars().take(NAME_LENGTH).collect();
            let name = if name.is_empty() { "student" } else { &name };
            let mut page = format!("feedback/{name}.html");
            for count in 2.. {
                if taken.insert(page.to_lowercase()) {
                    break;
                }
                page = format!("feedback/{name}.{count}.html");
            }
            page
        });
        student.page.clone_from(page);
    }
}
