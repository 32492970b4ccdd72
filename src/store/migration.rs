//! Upgrades a store of format 1, in which each command kept its results in its own way.
//!
//! It works on JSON, so that it does not change with today's types. No key of that format can be
//! trusted: its results are kept for reports and for `merge`, and none is current.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::json::Json;
use crate::model::digest;

/// The records of format 1, by their kind and name.
type Records = BTreeMap<String, BTreeMap<String, Value>>;

#[derive(Default)]
struct Upgraded {
    records: Vec<(&'static str, &'static str, Value)>,
    results: Vec<(String, Value)>,
    /// The isolation and the inputs of a job that had finished.
    finished: Option<(Value, Vec<(String, Value)>)>,
    subjects: Vec<(usize, String)>,
}

pub(super) fn from_format_1(connection: &Connection) -> rusqlite::Result<()> {
    // The hashes of the published files, the marks and the programs' files stay as they are.
    let sql =
        "DELETE FROM records WHERE shelf NOT IN ('files', 'marks') RETURNING shelf, key, value";
    let mut old = Records::new();
    for row in connection
        .prepare(sql)?
        .query_map([], |row| row.try_into())?
    {
        let (kind, name, Json(value)) = row?;
        old.entry(kind).or_default().insert(name, value);
    }
    let old = json!(old);
    let Json::<Value>(job) = connection.query_one("SELECT value FROM job", [], |row| row.get(0))?;
    let mut new = Upgraded::default();
    match job["kind"].as_str() {
        Some("grade") => grade(&old, &job["shard"], &mut new),
        Some("verify") => verify(&old, &mut new),
        _ => exhaust(&old["exhaust"]["search"], &mut new),
    }
    if let Some((isolation, inputs)) = new.finished {
        let inputs = Vec::from_iter(inputs.iter().map(|(what, value)| (what, digest(value))));
        let manifest = json!({"version": "0.1.0", "isolation": isolation, "inputs": inputs, "subjects": new.subjects, "changes": []});
        new.records.push(("manifest", "", manifest));
    }
    for (kind, name, value) in new.records.iter().filter(|record| !record.2.is_null()) {
        connection.execute(
            "INSERT INTO records VALUES (?, ?, ?)",
            (kind, name, Json(value)),
        )?;
    }
    for (subject, value) in &new.results {
        connection.execute(
            "INSERT OR REPLACE INTO results VALUES (NULL, ?, NULL, ?)",
            (subject, Json(value)),
        )?;
    }
    Ok(())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `object` with some keys renamed.
fn renamed(object: &Value, names: &[(&str, &str)]) -> Value {
    let new_name = |key: &String| {
        names
            .iter()
            .find(|name| name.0 == key)
            .map_or(key.clone(), |name| name.1.into())
    };
    entries(object)
        .map(|(key, value)| (new_name(key), value.clone()))
        .collect()
}

fn grade(old: &Value, shard: &Value, new: &mut Upgraded) {
    let class = &old["state"]["class"];
    let Some(entrants) = class["entrants"].as_array() else {
        return;
    };
    let submission = |entrant: &Value| {
        let mut attempt = entrant.clone();
        attempt["files_hash"] = "".into();
        // The flags about other attempts are now worked out from those.
        let flags = items(&entrant["flags"]).iter().cloned();
        attempt["flags"] = flags.filter(|it| !text(it).contains(" attempt ")).collect();
        json!({"person": entrant["person"], "layout": entrant["layout"], "attempts": [attempt], "in_last_download": 1})
    };
    let mut students = Vec::new();
    for seat in items(&class["seats"]) {
        let place = seat["entrant"].as_u64();
        let work = items(&seat["slots"])
            .iter()
            .map(|slot| json!({"subject": slot["key"], "work": slot["filed"]}));
        let mut student = renamed(
            seat,
            &[("entrant", "submission"), ("enrolled", "roster_row")],
        );
        student["submitted_at"] = place.map_or(Value::Null, |at| {
            class["entrants"][at as usize]["submitted_at"].clone()
        });
        student["problems"] = work.collect();
        students.push(student);
        if shard["number"] == place.unwrap_or(0) % shard["count"].as_u64().unwrap_or(1) + 1 {
            let keys = items(&seat["slots"]).iter().map(|slot| text(&slot["key"]));
            new.subjects.extend(keys.map(|key| (0, key.to_owned())));
        }
    }
    // The seed was a hash of the first download, which is no secret if that held only examples.
    let is_example =
        |(_, work): (_, &Value)| work["Program"].is_null() || !work["Program"]["copy_of"].is_null();
    let trial = entrants
        .iter()
        .take(100)
        .take_while(|entrant| entries(&entrant["work"]).all(is_example));
    let is_seed = |count| {
        u64::from_str_radix(&digest(&&entrants[..count])[..12], 16).ok() == class["seed"].as_u64()
    };
    let mut upgraded = renamed(
        class,
        &[("has_parts", "is_assignment"), ("parts", "problems")],
    );
    upgraded["seed_is_public"] = (1..=trial.count()).any(is_seed).into();
    upgraded["submissions"] = entrants.iter().map(submission).collect();
    upgraded["students"] = students.into();
    new.records.push(("class", "", upgraded));
    new.records
        .push(("grades", "", old["state"]["reported grades"].clone()));
    for (subject, judged) in entries(&old["judged"]) {
        // What the search found stood among the result's own keys.
        let result = &judged["result"];
        let small_failure = result.get("counterexample").map(|_| result);
        new.results.push((
            subject.clone(),
            json!({"result": result, "small_failure": small_failure}),
        ));
    }

    let of_each = |keys: &[&str]| -> Value {
        let values = |part: &Value| Value::from_iter(keys.iter().map(|key| part[key].clone()));
        items(&class["parts"]).iter().map(values).collect()
    };
    let (gradebook, table) = (&class["gradebook"], &class["gradebook"]["roster"]["table"]);
    let inputs = [
        (
            "other tests, limits or scoring",
            of_each(&["tests", "checker", "limits", "scoring", "points"]),
        ),
        (
            "other submissions or options",
            json!([entrants, class["seed"], class["seats"]]),
        ),
        (
            "another roster",
            json!([gradebook["title"], table["header"], table["rows"]]),
        ),
    ];
    let inputs = inputs.map(|(what, value)| (what.to_owned(), value));
    new.finished = old["state"]
        .get("finished")
        .map(|_| (class["isolation"].clone(), inputs.into()));
}

/// A grade that was stored as `WA 75`.
fn parsed_grade(words: &Value) -> Option<Value> {
    let (verdict, score) = words.as_str()?.split_once(' ')?;
    Some(json!({"verdict": verdict, "score": score.parse::<f64>().ok()}))
}

fn verify(old: &Value, new: &mut Upgraded) {
    let grades =
        entries(&old["grades"]).filter_map(|(id, grade)| Some((id.clone(), parsed_grade(grade)?)));
    new.records
        .push(("grades", "", Value::Object(grades.collect())));
    let summary = &old["summary"][""];
    let (mut inputs, mut outline, mut first) = (Vec::new(), Vec::new(), 0);
    for part in items(&summary["parts"]) {
        let label = text(&part["label"]);
        outline.push(json!([label, part["solutions"]]));
        if part["fingerprint"] != "" {
            inputs.push((
                format!("other tests, limits or checker for {label}"),
                part["fingerprint"].clone(),
            ));
        }
        // That format kept only a line about each solution, so they become checks like the others.
        for (number, result) in entries(&part["pieces"]) {
            let checks = items(&result["checks"]).iter().map(|check| {
                let status = match text(&check["verdict"]) {
                    "AC" => "passed",
                    "SKIPPED" => "skipped",
                    "JE" => "broken",
                    _ => "failed",
                };
                json!({"name": check["name"], "status": status, "message": check["message"]})
            });
            let subject = format!("{label}\n\n{number}");
            new.subjects
                .push((first + number.parse().unwrap_or(0), subject.clone()));
            new.results.push((
                subject,
                json!({"name": label, "checks": Value::from_iter(checks), "solutions": []}),
            ));
        }
        first += 1 + items(&part["solutions"]).len();
    }
    inputs.insert(0, ("other problems or solutions".into(), outline.into()));
    new.finished = summary
        .get("isolation")
        .map(|isolation| (isolation.clone(), inputs));
}

fn exhaust(old: &Value, new: &mut Upgraded) {
    let (heading, terms, shard) = (&old["heading"], &old["terms"], &old["share"]["shard"]);
    if old["finished"] != true {
        return;
    }
    let mut search = renamed(old, &[("progress", "state")]);
    search["keep_going"] = terms["keep_going"].clone();
    search["total"] = terms["total"].clone();
    search["up_to"] = terms["up_to"].clone();
    let subject = format!("{}/{}", shard["number"], shard["count"]);
    new.subjects.push((
        shard["number"].as_u64().unwrap_or(0) as usize,
        subject.clone(),
    ));
    new.results.push((subject, search));
    let provenance = &heading["provenance"];
    let search = json!([provenance["source_hash"], provenance["limits"], terms]);
    new.finished = Some((
        heading["isolation"].clone(),
        vec![("another program, problem or option".into(), search)],
    ));
}
