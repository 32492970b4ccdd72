//! Reads Gradescope's export: a folder for each submission, and one file that says whose each is.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde_json::Value;

use super::files::{Upload, UploadSet};
use super::layout::Uploader;
use crate::archive::{Node, text};
use crate::class::error::ClassError;

pub(super) const METADATA: &str = "submission_metadata.yml";

#[derive(Deserialize)]
struct Entry {
    #[serde(default, rename = ":submitters")]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at")]
    created_at: Option<String>,
}

#[derive(Deserialize)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(default, rename = ":sid")]
    number: Value,
    #[serde(rename = ":email")]
    email: Option<String>,
}

/// An uploader for each submitter of `folders`. One that the metadata does not name keeps its own name.
pub(super) fn uploaders(
    metadata: &Node,
    folders: Vec<Node>,
    notices: &mut Vec<String>,
) -> Result<Vec<Uploader>, ClassError> {
    let fail = |reason: String| ClassError::Invalid(format!("{METADATA}: {reason}"));
    let file = metadata
        .as_file()
        .ok_or_else(|| fail("it is over 64 MiB, or cannot be read".into()))?;
    let bytes = file.data.read().map_err(|error| fail(error.to_string()))?;
    // The results of every earlier submission are in it, so a class has millions of values.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_events: usize::MAX, max_nodes: usize::MAX },
    };
    let entries = serde_saphyr::from_str_with_options(&text::decode(&bytes), options);
    let mut entries: HashMap<String, Entry> =
        entries.map_err(|error| fail(error.without_snippet().to_string()))?;
    let mut uploaders = BTreeMap::<String, Uploader>::new();
    for node in folders {
        let Entry {
            mut submitters,
            created_at,
        } = entries.remove(&node.name).unwrap_or(Entry {
            submitters: Vec::new(),
            created_at: None,
        });
        if submitters.is_empty() {
            notices.push(format!("{METADATA} does not say whose {} is.", node.name));
            submitters.push(Submitter {
                name: None,
                number: Value::Null,
                email: None,
            });
        }
        let read =
            |text: String| local_time(&text).ok_or_else(|| fail(format!("{text} is not a time")));
        let time = created_at.map(read).transpose()?;
        let team = (submitters.len() > 1).then(|| node.name.clone());
        for Submitter {
            name,
            number,
            email,
        } in submitters
        {
            let number = number
                .as_str()
                .map(str::to_owned)
                .or(number.as_u64().map(|it| it.to_string()));
            let mut ids = number
                .into_iter()
                .chain(email)
                .filter(|it| !it.trim().is_empty());
            let id = ids.next().or(name.clone()).unwrap_or(node.name.clone());
            let uploads = vec![Upload {
                node: node.clone(),
                unmarked: None,
            }];
            let uploader = Uploader {
                name: name.unwrap_or(id.clone()),
                id: id.clone(),
                logins: ids.collect(),
                team: team.clone(),
                feedback_name: None,
                attempts: vec![UploadSet {
                    time,
                    late: false,
                    uploads,
                }],
            };
            if uploaders.insert(id.clone(), uploader).is_some() {
                return Err(fail(format!("two submissions are by {id}")));
            }
        }
    }
    Ok(uploaders.into_values().collect())
}

/// A time such as `2025-10-10 17:34:00.8616 Z`, on this machine's clock. Its own zone is the server's.
fn local_time(text: &str) -> Option<DateTime> {
    let moment = text
        .replace(" Z", "Z")
        .replace(" -", "-")
        .replace(" +", "+")
        .parse::<Timestamp>();
    let time = moment
        .map(|it| TimeZone::system().to_datetime(it))
        .or_else(|_| text.parse::<DateTime>());
    time.ok()?.with().subsec_nanosecond(0).build().ok()
}
