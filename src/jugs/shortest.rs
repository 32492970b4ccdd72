//! The reference breadth-first search, in O(A + B) time and memory.
//!
//! Every step leaves a jug full or empty, so only the border of the A × B grid can be reached.

use super::{Goal, State, Step};

const UNREACHED: u32 = u32::MAX;

/// How many steps it takes to get to each state from two empty jugs.
pub(crate) struct Distances {
    capacities: [u32; 2],
    /// By [`Self::slot`].
    steps: Vec<u32>,
    /// The states that can be reached, nearest first.
    reached: Vec<State>,
}

impl Distances {
    pub(crate) fn new(capacities: [u32; 2]) -> Self {
        let border = 2 * (capacities[0] + capacities[1] + 2) as usize;
        let mut search = Self {
            capacities,
            steps: vec![UNREACHED; border],
            reached: Vec::with_capacity(border),
        };
        search.reach([0, 0], 0);
        let mut next = 0;
        while let Some(&state) = search.reached.get(next) {
            let steps = search.to(state) + 1;
            for step in Step::ALL {
                search.reach(step.apply(state, capacities), steps);
            }
            next += 1;
        }
        search
    }

    fn reach(&mut self, state: State, steps: u32) {
        let slot = self.slot(state);
        if self.steps[slot] == UNREACHED {
            self.steps[slot] = steps;
            self.reached.push(state);
        }
    }

    /// Numbers the states of the border, one side after another.
    fn slot(&self, [first, second]: State) -> usize {
        let [width, height] = [self.capacities[0] + 1, self.capacities[1] + 1];
        let slot = match (first, second) {
            (0, _) => second,
            (_, 0) => height + first,
            _ if first + 1 == width => height + width + second,
            _ => 2 * height + width + first,
        };
        slot as usize
    }

    fn to(&self, state: State) -> u32 {
        self.steps[self.slot(state)]
    }

    /// The length of a shortest path to `target`, if there is a path.
    pub(crate) fn fewest_steps(&self, goal: Goal, target: u32) -> Option<u32> {
        let [first, second] = self.capacities;
        [[0, target], [first, target], [target, 0], [target, second]]
            .into_iter()
            .filter(|&state| state[0] <= first && state[1] <= second && goal.is_met(state, target))
            .map(|state| self.to(state))
            .min()
            .filter(|&steps| steps != UNREACHED)
    }

    /// All shortest paths to `target`, if there is a path.
    pub(crate) fn routes(self, goal: Goal, target: u32) -> Option<Routes> {
        let length = self.fewest_steps(goal, target)?;
        let within = self
            .reached
            .partition_point(|&state| self.to(state) <= length);
        let mut routes = Routes {
            used: vec![false; self.steps.len()],
            distances: self,
        };
        for index in (0..within).rev() {
            let state = routes.distances.reached[index];
            let slot = routes.distances.slot(state);
            routes.used[slot] = goal.is_met(state, target) || routes.next_step(state).is_some();
        }
        Some(routes)
    }
}

/// The shortest paths of one case.
pub(crate) struct Routes {
    distances: Distances,
    /// Whether each state lies on one of them, by [`Distances::slot`].
    used: Vec<bool>,
}

impl Routes {
    /// Whether some shortest path is at `state` after `steps` steps.
    pub(crate) fn passes(&self, state: State, steps: u64) -> bool {
        self.used[self.distances.slot(state)] && u64::from(self.distances.to(state)) == steps
    }

    /// The steps from `state` that keep to a shortest path.
    pub(crate) fn choices(&self, state: State) -> impl Iterator<Item = Step> {
        let steps = u64::from(self.distances.to(state)) + 1;
        Step::ALL
            .into_iter()
            .filter(move |step| self.passes(step.apply(state, self.distances.capacities), steps))
    }

    fn next_step(&self, state: State) -> Option<Step> {
        self.choices(state).next()
    }

    /// The rest of a shortest path that passes `state`.
    pub(crate) fn steps_from(&self, mut state: State) -> impl Iterator<Item = Step> {
        std::iter::from_fn(move || {
            let step = self.next_step(state)?;
            state = step.apply(state, self.distances.capacities);
            Some(step)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{jugs, pots, shortest_paths};
    use super::super::{Case, Random};
    use super::*;

    #[test]
    fn the_search_agrees_with_number_theory_on_every_pots_input() {
        let (either, second) = (pots(), jugs());
        let mut distances = Distances::new([1, 1]);
        let (mut inputs, mut impossible, mut total, mut ties) = (0, 0, 0, 0);
        let mut longest = (0, Case::new(1, 1, 1));
        for case in either.domain(100) {
            if distances.capacities != case.capacities {
                distances = Distances::new(case.capacities);
            }
            let fewest = distances.fewest_steps(Goal::Either, case.target);
            assert_eq!(fewest, either.fewest_steps(case), "{case}");
            let in_second = distances.fewest_steps(Goal::Second, case.target);
            assert_eq!(in_second, second.fewest_steps(case), "{case}");
            inputs += 1;
            ties += u32::from(either.is_tie(case));
            match fewest {
                None => impossible += 1,
                Some(steps) => total += steps,
            }
            if fewest > Some(longest.0) {
                longest = (fewest.unwrap(), case);
            }
        }
        assert_eq!((inputs, impossible), (671_650, 181_046));
        assert_eq!((total, ties), (24_100_460, 1756));
        assert_eq!(longest, (196, Case::new(99, 100, 50)));
    }

    #[test]
    fn the_search_agrees_with_number_theory_on_large_jugs() {
        let mut random = Random::new(1, 0);
        for _ in 0..10 {
            let [first, second] = [(); 2].map(|()| random.between(1, 40_000));
            let distances = Distances::new([first, second]);
            for rules in [pots(), jugs()] {
                for target in (1..=40_000).step_by(37) {
                    let case = Case::new(first, second, target);
                    let fewest = distances.fewest_steps(rules.goal, target);
                    assert_eq!(fewest, rules.fewest_steps(case), "{case}");
                }
            }
        }
    }

    #[test]
    fn the_routes_are_exactly_the_shortest_paths() {
        for rules in [pots(), jugs()] {
            for case in pots().domain(12) {
                let paths = shortest_paths(rules.goal, case);
                assert_eq!(paths.len() > 1, rules.is_tie(case), "{case}");
                let routes = Distances::new(case.capacities).routes(rules.goal, case.target);
                let found = routes.iter().flat_map(|routes| {
                    routes.choices([0, 0]).map(|first| {
                        let rest = routes.steps_from(first.apply([0, 0], case.capacities));
                        [first].into_iter().chain(rest).collect::<Vec<_>>()
                    })
                });
                assert_eq!(found.collect::<Vec<_>>(), paths, "{case}");
            }
        }
    }
}
