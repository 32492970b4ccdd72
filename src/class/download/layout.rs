//! Sorts the top-level entries of a download into students and their attempts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::files::{Upload, UploadSet};
use super::names::{self, Label, Layout, Receipt};
use crate::archive::{self, Node};
use crate::language::Catalog;

/// How many names are looked at to tell the layout.
const SAMPLE: usize = 32;
/// Extensions that are no part of a student's name, besides those of sources and documents.
const OTHER_EXTENSIONS: &[&str] = &[
    "7z", "bin", "class", "exe", "gz", "h", "hpp", "html", "ipynb", "jar", "md", "out", "rar",
    "tar", "tgz", "txt", "xz", "zip",
];

/// All that one student or team handed in.
#[derive(Default)]
pub(crate) struct Uploader {
    pub id: String,
    pub name: String,
    /// Other ids that a roster may know them by.
    pub logins: Vec<String>,
    /// What the course system calls the work that they share with others.
    pub team: Option<String>,
    pub feedback_name: Option<String>,
    /// Oldest first, and never empty.
    pub attempts: Vec<UploadSet>,
}

type LabelledNode = (Label, Node);

/// The system that named at least half of the entries.
pub(super) fn detect(entries: &[Node]) -> Layout {
    let sample = entries.iter().step_by(entries.len() / SAMPLE + 1);
    let labels: Vec<Label> = sample
        .clone()
        .filter_map(|node| names::parse(&node.name))
        .collect();
    let votes = |layout: &Layout| {
        labels
            .iter()
            .filter(|label| label.layout == *layout)
            .count()
    };
    match labels.iter().map(|label| label.layout).max_by_key(votes) {
        Some(layout) if 2 * votes(&layout) >= sample.count() => layout,
        _ => Layout::Plain,
    }
}

/// The layout, and the students in the order of their ids.
pub(super) fn sort(nodes: Vec<Node>, catalog: &Catalog) -> (Layout, Vec<Uploader>) {
    let mut layout = detect(&nodes);
    let mut labels: Vec<_> = nodes
        .iter()
        .map(|node| names::parse_as(&node.name, layout))
        .collect();
    if layout == Layout::Canvas && !could_be_canvas(labels.iter().flatten()) {
        layout = Layout::Plain;
        labels.fill(None);
    }
    let mut by_key: BTreeMap<String, Vec<LabelledNode>> = BTreeMap::new();
    for (label, node) in labels.into_iter().zip(nodes) {
        let label = label.unwrap_or_else(|| plain_label(&node, catalog));
        let key = label.key.nfc().collect();
        by_key.entry(key).or_default().push((label, node));
    }
    let mut uploaders: Vec<Uploader> = by_key.into_iter().map(uploader).collect();
    match layout {
        Layout::Blackboard => shorten_blackboard_ids(&mut uploaders),
        Layout::Brightspace => shorten_brightspace_ids(&mut uploaders),
        Layout::Plain => add_logins(&mut uploaders),
        Layout::Canvas | Layout::Moodle | Layout::Gradescope => {}
    }
    uploaders.sort_by(|left, right| left.id.cmp(&right.id));
    (layout, uploaders)
}

/// Names such as `hw_2025_1_ada.c` look like Canvas's, and would make one student of a class.
fn could_be_canvas<'a>(mut labels: impl Iterator<Item = &'a Label>) -> bool {
    let mut names = HashMap::new();
    let mut uploads = HashSet::new();
    let mut repeats_upload = false;
    let one_name_each = labels.all(|label| {
        repeats_upload |= !uploads.insert(label.upload);
        *names.entry(&label.key).or_insert(&label.name) == &label.name
    });
    one_name_each && !(names.len() == 1 && repeats_upload)
}

fn plain_label(node: &Node, catalog: &Catalog) -> Label {
    let mut name = node.name.as_str();
    while let Some((stem, _)) = name.rsplit_once('.')
        && !node.is_folder()
        && (catalog.is_source(Path::new(name))
            || archive::is_document(name)
            || OTHER_EXTENSIONS.contains(&archive::extension(name).as_str()))
    {
        let is_packed_twice = matches!(archive::extension(name).as_str(), "gz" | "xz" | "txt");
        name = stem;
        if !is_packed_twice {
            break;
        }
    }
    Label {
        key: name.to_owned(),
        name: name.to_owned(),
        original: node.name.clone(),
        ..Label::default()
    }
}

fn uploader((id, entries): (String, Vec<LabelledNode>)) -> Uploader {
    let mut uploader = Uploader {
        id,
        ..Uploader::default()
    };
    let mut by_time: BTreeMap<_, Vec<LabelledNode>> = BTreeMap::new();
    for entry in entries {
        uploader.name = entry.0.name.nfc().collect();
        by_time.entry(entry.0.time).or_default().push(entry);
    }
    for (time, mut entries) in by_time {
        if let Some(receipt) = apply_receipt(&mut entries) {
            uploader.name = receipt.name;
            uploader.logins = vec![receipt.username];
        }
        entries.sort_by_key(|(label, _)| label.upload);
        let late = entries.last().is_some_and(|(label, _)| label.late);
        uploader.feedback_name = entries
            .iter()
            .rev()
            .find_map(|(label, _)| label.feedback_name.clone());
        let upload = |(label, mut node): LabelledNode| {
            if !label.original.is_empty() {
                node.name = label.original;
            }
            let is_canvas = label.layout == Layout::Canvas;
            let unmarked = names::without_repeat_mark(&node.name).filter(|_| is_canvas);
            Upload { node, unmarked }
        };
        let uploads = entries.into_iter().map(upload).collect();
        uploader.attempts.push(UploadSet {
            time,
            late,
            uploads,
        });
    }
    if uploader.name.is_empty() {
        uploader.name = uploader.id.clone();
    }
    uploader
}

/// Takes Blackboard's receipt out of an attempt, and restores the file names that it lists.
fn apply_receipt(entries: &mut Vec<LabelledNode>) -> Option<Receipt> {
    let is_receipt =
        |(label, _): &LabelledNode| label.layout == Layout::Blackboard && label.original.is_empty();
    let (_, node) = entries.remove(entries.iter().position(is_receipt)?);
    let receipt = Receipt::parse(&node.head()?)?;
    for (label, node) in entries {
        let listed = receipt
            .files
            .iter()
            .rfind(|(_, stored)| *stored == node.name);
        let original = listed.and_then(|(original, _)| Path::new(original).file_name());
        if let Some(original) = original {
            label.original = original.to_string_lossy().into_owned();
        }
    }
    Some(receipt)
}

/// An entry starts `ASSIGNMENT_USERNAME`, and either may have underscores. A receipt tells where
/// they meet; without one, the assignment is what all entries share.
fn shorten_blackboard_ids(uploaders: &mut [Uploader]) {
    let from_receipt = |uploader: &Uploader| {
        let assignment = uploader.id.strip_suffix(uploader.logins.first()?)?;
        Some(assignment.to_owned()).filter(|start| start.ends_with('_'))
    };
    let assignment = uploaders.iter().find_map(from_receipt);
    let assignment = assignment.unwrap_or_else(|| shared_start(uploaders, '_'));
    rename(uploaders, |id| id.strip_prefix(&assignment));
}

/// Of the two numbers in `ID1-ID2`, the one that all entries share is the assignment's.
fn shorten_brightspace_ids(uploaders: &mut [Uploader]) {
    let start = shared_start(uploaders, '-');
    if uploaders.len() > 1 && !start.is_empty() {
        rename(uploaders, |id| id.strip_prefix(&start));
    } else {
        rename(uploaders, |id| {
            let (student, assignment) = id.split_once('-')?;
            student.parse::<u64>().and(assignment.parse::<u64>()).ok()?;
            Some(student)
        });
    }
}

/// Clones from a classroom on GitHub are called `ASSIGNMENT-LOGIN`.
fn add_logins(uploaders: &mut [Uploader]) {
    let start = shared_start(uploaders, '-');
    for uploader in uploaders.iter_mut().filter(|_| !start.is_empty()) {
        uploader.logins = Vec::from_iter(uploader.id.strip_prefix(&start).map(str::to_owned));
    }
}

/// Shortens the ids, unless two students would then have the same.
fn rename(uploaders: &mut [Uploader], shorten: impl Fn(&str) -> Option<&str>) {
    let short = |uploader: &Uploader| shorten(&uploader.id).unwrap_or(&uploader.id).to_owned();
    let ids: Vec<String> = uploaders.iter().map(short).collect();
    if ids.iter().collect::<HashSet<_>>().len() < ids.len() {
        return;
    }
    for (uploader, id) in uploaders.iter_mut().zip(ids) {
        if uploader.name == uploader.id {
            uploader.name = id.clone();
        }
        uploader.id = id;
    }
}

/// The longest start of all ids that ends in `separator`.
fn shared_start(uploaders: &[Uploader], separator: char) -> String {
    let first = uploaders.first().map_or("", |uploader| &uploader.id);
    let mut starts = first.rmatch_indices(separator).map(|(at, _)| &first[..=at]);
    let is_shared = |start: &&str| {
        uploaders
            .iter()
            .all(|uploader| uploader.id.starts_with(start))
    };
    starts.find(is_shared).unwrap_or_default().to_owned()
}
