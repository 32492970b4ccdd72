//! Joins the shards of one class.

use super::records::{CLASS, Class, FINISHED, Filed, JUDGED, Judged, PUBLISHED, Part, STATE};
use super::{GradeError, parts, publish};
use crate::model::{Isolation, Results, RunSummary, SubmissionResult};
use crate::store::Store;

/// Copies every student's results from their shard into `target`, and writes its reports.
pub(crate) fn join(shards: &[Store], target: &Store) -> Result<Results, GradeError> {
    let invalid = |store: &Store, trouble: &str| {
        let (shard, folder) = (store.job().shard, store.folder().display());
        GradeError::Invalid(format!("shard {shard} in {folder} {trouble}"))
    };
    let class_of = |store: &Store| -> Result<Class, GradeError> {
        let class = store
            .get::<()>(STATE, FINISHED)?
            .and(store.get(STATE, CLASS)?);
        class.ok_or_else(|| invalid(store, "did not finish; run its command again"))
    };
    let Some(first) = shards.first() else {
        return Err(GradeError::Invalid("there are no shards to merge".into()));
    };
    let mut class = class_of(first)?;
    for store in &shards[1..] {
        let other = class_of(store)?;
        if let Some(what) = difference(&class, &other) {
            let first = first.folder().display();
            return Err(invalid(
                store,
                &format!("does not match {first}: it has {what}"),
            ));
        }
        if other.isolation != class.isolation {
            let (shard, isolation) = (store.job().shard, other.isolation.name());
            class
                .notices
                .push(format!("Shard {shard} was judged with {isolation}."));
        }
    }
    if let Some(old) = target.get::<Class>(STATE, CLASS)? {
        parts::require_same_problem(&old, &class.parts, target)?;
    }
    target.remove(STATE, PUBLISHED)?;
    for store in shards {
        let seats = class
            .seats
            .iter()
            .filter(|seat| seat.is_in(store.job().shard));
        for slot in seats.flat_map(|seat| &seat.slots) {
            if let Filed::Program(_) = slot.filed {
                let judged: Option<Judged<SubmissionResult>> = store.get(JUDGED, &slot.key)?;
                let judged = judged.ok_or_else(|| invalid(store, "has lost a result"))?;
                target.put(JUDGED, &slot.key, &judged)?;
            }
        }
    }
    // With the programs in it, the merged folder can be the --out of a regrade.
    for filed in class
        .entrants
        .iter()
        .flat_map(|entrant| entrant.work.values())
    {
        if let Filed::Program(manifest) = filed {
            for (_, hash) in &manifest.files {
                target.put_content(&first.content(hash)?)?;
            }
        }
    }
    target.put(STATE, CLASS, &class)?;
    target.put(STATE, FINISHED, &())?;
    Ok(publish::publish(&class, target, RunSummary::default())?)
}

/// The first thing that `other` must have in common with `class` and does not. Paths may differ.
fn difference(class: &Class, other: &Class) -> Option<&'static str> {
    let parts_differ = |differs: fn(&Part, &Part) -> bool| {
        class
            .parts
            .iter()
            .zip(&other.parts)
            .any(|(left, right)| differs(left, right))
    };
    let is_confined = |class: &Class| class.isolation != Isolation::None;
    let rosters_differ = match (&class.gradebook, &other.gradebook) {
        (Some(left), Some(right)) => !left.is_same_sheet(right),
        (left, right) => left.is_some() != right.is_some(),
    };
    let differences = [
        (class.parts.len() != other.parts.len(), "other problems"),
        (
            parts_differ(|left, right| left.tests != right.tests),
            "other tests",
        ),
        (
            parts_differ(|left, right| left.checker != right.checker),
            "another checker",
        ),
        (
            parts_differ(|left, right| left.limits != right.limits),
            "other limits",
        ),
        (
            parts_differ(|left, right| {
                (&left.scoring, left.points) != (&right.scoring, right.points)
            }),
            "other scoring",
        ),
        (class.entrants != other.entrants, "other submissions"),
        (class.seed != other.seed, "another seed"),
        (
            is_confined(class) != is_confined(other),
            "another setting of --no-sandbox",
        ),
        (rosters_differ, "another roster"),
        (
            class.seats != other.seats,
            "other overrides, teams or deadlines",
        ),
    ];
    differences
        .into_iter()
        .find_map(|(differs, what)| differs.then_some(what))
}
