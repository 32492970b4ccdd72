//! Lays the submitted steps beside a shortest path.

use super::fault::Position;
use super::trail::{CONTEXT, SHORT_PATH, Taken};
use crate::jugs::{Distances, State, Step};
use crate::model::{PathComparison, PathStep};

/// The shortest path that keeps to the submitted steps for as long as any does.
pub(super) struct Reference {
    /// Empty if the case is impossible.
    pub(super) steps: Vec<Step>,
    /// The first submitted step that left every shortest path.
    pub(super) divergence: Option<Taken>,
}

impl Reference {
    pub(super) fn new(position: &Position) -> Self {
        let kept = &position.trail.kept;
        let distances = Distances::new(position.case.capacities);
        let Some(routes) = distances.routes(position.rules.goal, position.case.target) else {
            return Self {
                steps: Vec::new(),
                divergence: None,
            };
        };
        let on_route = |taken: &&Taken| routes.passes(taken.state, taken.number);
        let shared = &kept[..kept.iter().take_while(on_route).count()];
        let state = shared.last().map_or([0, 0], |taken| taken.state);
        let start = shared.iter().map(|taken| taken.step);
        Self {
            steps: start.chain(routes.steps_from(state)).collect(),
            divergence: kept.get(shared.len()).copied(),
        }
    }

    /// Both paths: whole if they are short, else around the divergence or the last submitted step.
    pub(super) fn compare(&self, position: &Position, at_divergence: bool) -> PathComparison {
        let (case, trail) = (position.case, position.trail);
        let fewest = self.steps.len() as u64;
        let divergence = self.divergence.filter(|_| at_divergence);
        let focus = divergence.map_or(trail.length, |taken| taken.number);
        let window = if trail.length.max(fewest) <= SHORT_PATH {
            1..=SHORT_PATH
        } else {
            focus.saturating_sub(CONTEXT)..=focus + CONTEXT
        };
        let row = |number, step, state| {
            window.contains(&number).then(|| PathStep {
                number,
                step: position.rules.spelling(step).into(),
                state,
            })
        };
        let states = replay(self.steps.iter().copied(), case.capacities);
        PathComparison {
            case: position.number as u64,
            capacities: case.capacities,
            target: case.target,
            vessels: position.rules.vessels.as_str().into(),
            yours: (trail.kept.iter())
                .filter_map(|taken| row(taken.number, taken.step, taken.state))
                .collect(),
            yours_length: trail.length,
            shortest: ((1..).zip(&self.steps).zip(states))
                .filter_map(|((number, &step), state)| row(number, step, state))
                .collect(),
            shortest_length: (fewest > 0).then_some(fewest),
            diverges_at: divergence.map(|taken| taken.number),
        }
    }
}

/// Names a familiar slip that turns a right path into these steps, which miss the target.
pub(super) fn slip(position: &Position) -> Option<String> {
    let (rules, case, trail) = (position.rules, position.case, position.trail);
    if trail.length < 2 || trail.kept.len() as u64 != trail.length {
        return None;
    }
    let steps = || trail.kept.iter().map(|taken| taken.step);
    let arrives = |end: Option<State>| end.is_some_and(|end| rules.goal.is_met(end, case.target));
    if arrives(replay(steps().rev(), case.capacities).last()) {
        return Some("Your steps would be right in reverse order.".into());
    }
    if arrives(replay(steps(), case.mirrored().capacities).last()) {
        let [first, second] = rules.names.each_ref().map(|name| name.as_str());
        return Some(format!(
            "Your steps would be right if {first} and {second} had each other's size."
        ));
    }
    let routes = Distances::new(case.capacities).routes(rules.goal, case.target)?;
    let lost = routes.choices([0, 0]).find_map(|first| {
        let rest = routes.steps_from(first.apply([0, 0], case.capacities));
        let path: Vec<_> = [first].into_iter().chain(rest).collect();
        let lost = path.len().checked_sub(trail.kept.len())?;
        steps().eq(path[lost..].iter().copied()).then_some(lost)
    })?;
    Some(match lost {
        1 => "Your steps are the end of a shortest path: its first step is missing.".into(),
        _ => format!("Your steps are the end of a shortest path: its first {lost} are missing."),
    })
}

/// What the jugs hold after each of `steps`.
fn replay(steps: impl Iterator<Item = Step>, capacities: [u32; 2]) -> impl Iterator<Item = State> {
    steps.scan([0, 0], move |state, step| {
        *state = step.apply(*state, capacities);
        Some(*state)
    })
}
