//! Decides which student on a roster handed a submission in. In doubt, nobody did.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::table::fold;

const MAX_NAME_WORDS: usize = 8;

/// What a student is known by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Person {
    /// Their main id, which is their name if they have no other.
    pub id: String,
    /// Their name, which is their id if they have no other.
    pub name: String,
    /// Their other ids, such as a login.
    pub aliases: Vec<String>,
}

impl Person {
    pub fn new(name: &str, ids: &[&str]) -> Self {
        let id = ids.first().copied().unwrap_or(name);
        Self {
            id: id.to_owned(),
            name: if name.is_empty() { id } else { name }.to_owned(),
            aliases: ids.iter().skip(1).map(|&id| id.to_owned()).collect(),
        }
    }

    /// Whether the name and the id are two different things.
    pub fn has_name(&self) -> bool {
        self.id != self.name
    }

    /// How well the name of `other`, who has the same id, fits this one. Systems differ in the
    /// order of names, in accents and in middle names, and Canvas runs the words together.
    pub fn agreement(&self, other: &Self) -> Agreement {
        if !self.has_name() || !other.has_name() {
            return Agreement::Full;
        }
        let words = |person: &Self| {
            let plain: String = person
                .name
                .nfd()
                .filter(|it| !is_combining_mark(*it))
                .collect();
            let words = plain.split([' ', ',', '_', '.', '-']).map(fold);
            Vec::from_iter(words.filter(|it| !it.is_empty()))
        };
        let one_way = |words: &[String], whole: String| {
            let found = Vec::from_iter(words.iter().filter(|it| whole.contains(*it)));
            match found.len() >= words.len().min(2) {
                true => Agreement::Full,
                false if found.iter().any(|it| it.len() > 2) => Agreement::Partial,
                false => Agreement::None,
            }
        };
        let (own, others) = (words(self), words(other));
        one_way(&own, others.concat()).max(one_way(&others, own.concat()))
    }

    fn id_keys(&self) -> Vec<String> {
        let ids = std::iter::once(&self.id).chain(&self.aliases);
        let logins = ids.clone().filter_map(|id| Some(id.split_once('@')?.0));
        ids.map(String::as_str).chain(logins).map(id_key).collect()
    }

    /// The name in each order in which course systems write it, run together as Canvas does.
    fn name_keys(&self) -> Vec<String> {
        let name: String = self.name.nfc().collect();
        let mut words: Vec<String> = name.split([' ', ',', '_', '.']).map(fold).collect();
        words.retain(|word| !word.is_empty());
        let starting_at = |first| words[first..].concat() + &words[..first].concat();
        (0..words.len().min(MAX_NAME_WORDS))
            .map(starting_at)
            .collect()
    }
}

/// Whether two names can be one person's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Agreement {
    None,
    /// They have one word in common, as with a nickname.
    Partial,
    Full,
}

impl fmt::Display for Person {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.has_name() {
            write!(formatter, "{} ({})", self.name, self.id)
        } else {
            formatter.write_str(&self.id)
        }
    }
}

/// Spreadsheets drop leading zeros, and logins ignore case.
fn id_key(id: &str) -> String {
    let id = id.trim().trim_start_matches('#');
    let is_number = id.bytes().all(|digit| digit.is_ascii_digit());
    let id = if is_number {
        id.trim_start_matches('0')
    } else {
        id
    };
    id.nfc().flat_map(char::to_lowercase).collect()
}

/// Why a name or id does not pick one person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unmatched {
    Unknown,
    Ambiguous,
}

impl Unmatched {
    /// The reason in words, for the `text` that was looked up.
    pub fn of(self, text: &str) -> String {
        match self {
            Self::Unknown => format!("no student has the id or name {text}"),
            Self::Ambiguous => format!("several students are called {text}; give the id"),
        }
    }
}

#[derive(Default)]
struct Index(HashMap<String, Vec<usize>>);

impl Index {
    fn add(&mut self, keys: Vec<String>, person: usize) {
        for key in keys {
            self.0.entry(key).or_default().push(person);
        }
    }

    fn find(&self, keys: &[String]) -> Result<usize, Unmatched> {
        let mut found = keys.iter().filter_map(|key| self.0.get(key)).flatten();
        let first = *found.next().ok_or(Unmatched::Unknown)?;
        if found.all(|&other| other == first) {
            Ok(first)
        } else {
            Err(Unmatched::Ambiguous)
        }
    }
}

/// People, to be looked up by id or name.
#[derive(Default)]
pub(crate) struct Directory {
    exact_ids: Index,
    main_ids: Index,
    ids: Index,
    names: Index,
}

impl Directory {
    pub fn new<'a>(people: impl IntoIterator<Item = &'a Person>) -> Self {
        let mut directory = Self::default();
        for (index, person) in people.into_iter().enumerate() {
            directory.exact_ids.add(vec![person.id.clone()], index);
            directory.main_ids.add(vec![id_key(&person.id)], index);
            directory.ids.add(person.id_keys(), index);
            directory.names.add(person.name_keys(), index);
        }
        directory
    }

    /// The one person with this id or, failing that, this name.
    pub fn find(&self, text: &str) -> Result<usize, Unmatched> {
        let person = Person::new(text, &[]);
        match self.by_id(&person) {
            Err(Unmatched::Unknown) => self.by_name(&person),
            found => found,
        }
    }

    fn by_id(&self, person: &Person) -> Result<usize, Unmatched> {
        (self.exact_ids.find(std::slice::from_ref(&person.id)))
            .or_else(|_| self.main_ids.find(&[id_key(&person.id)]))
            .or_else(|_| self.ids.find(&person.id_keys()))
    }

    fn by_name(&self, person: &Person) -> Result<usize, Unmatched> {
        self.names.find(&person.name_keys())
    }
}

/// For each of `handed_in`, their place in `enrolled`. No place is given twice.
///
/// `same_ids` says that both lists come from one course system, whose ids then decide alone.
pub(crate) fn pair_up(
    handed_in: &[&Person],
    enrolled: &[&Person],
    same_ids: bool,
) -> Vec<Result<usize, Unmatched>> {
    let directory = Directory::new(enrolled.iter().copied());
    let found: Vec<_> = handed_in
        .iter()
        .map(|person| (directory.by_id(person), directory.by_name(person)))
        .collect();
    // Numbers from two systems can be equal by chance, and then the names disagree with them.
    let count = |agree: bool| {
        let votes = found.iter();
        votes
            .filter(|pair| matches!(pair, (Ok(id), Ok(name)) if (id == name) == agree))
            .count()
    };
    let trust_ids = same_ids || count(false) <= count(true);
    let with_both = handed_in.iter().zip(&found);
    let ids_are_shared = same_ids
        || trust_ids
            && with_both
                .clone()
                .any(|(person, (id, _))| person.has_name() && id.is_ok());
    let mut pairs: Vec<_> = with_both
        .map(|(person, &(by_id, by_name))| match (by_id, by_name) {
            (Ok(id), Ok(name)) if trust_ids && !same_ids && id != name => Err(Unmatched::Ambiguous),
            (Ok(_), _) if trust_ids => by_id,
            // Where ids are shared, the same name under another id is a namesake.
            _ if ids_are_shared && person.has_name() => by_id,
            _ => by_name,
        })
        .collect();
    let mut claims = vec![0; enrolled.len()];
    for &place in pairs.iter().flatten() {
        claims[place] += 1;
    }
    for pair in &mut pairs {
        if pair.is_ok_and(|place| claims[place] > 1) {
            *pair = Err(Unmatched::Ambiguous);
        }
    }
    pairs
}
