//! The picture of the jugs, which steps through the submitted path beside a shortest one.

use std::collections::BTreeSet;

use askama::Template;

use crate::model::{PathComparison, PathStep};
use crate::report::{explain, words};

/// The height of the larger jug, in the units of the drawing.
const TALLEST: f64 = 120.0;
/// A far smaller jug is drawn this high, so that its water can be seen.
const SHORTEST: f64 = 26.0;

#[derive(Template)]
#[template(path = "picture.html")]
pub struct Picture<'a> {
    paths: &'a PathComparison,
    frames: Vec<Frame<'a>>,
    /// The frame that is drawn first, and in print.
    focus: usize,
}

/// The moment after a step.
struct Frame<'a> {
    number: u64,
    /// The submitted path, then the shortest.
    sides: [Side<'a>; 2],
    diverges: bool,
}

struct Side<'a> {
    /// The step just taken; none if the path has ended or is not known this far.
    step: Option<&'a str>,
    caption: String,
    state: [u32; 2],
}

/// One jug in the drawing.
struct Jug {
    left: u32,
    height: f64,
    capacity: u32,
    amount: u32,
    /// How full it is, from 0 to 1.
    level: f64,
    /// How high the target stands in it, if it fits.
    mark: Option<f64>,
}

impl<'a> Picture<'a> {
    pub fn new(paths: &'a PathComparison) -> Option<Self> {
        let steps = paths.yours.iter().chain(&paths.shortest);
        let mut numbers: BTreeSet<_> = steps.map(|step| step.number).collect();
        if *numbers.first()? == 1 {
            numbers.insert(0);
        }
        let frame = |number| Frame {
            number,
            sides: [
                Side::at(number, &paths.yours, Some(paths.yours_length)),
                Side::at(number, &paths.shortest, paths.shortest_length),
            ],
            diverges: paths.diverges_at == Some(number),
        };
        let frames: Vec<_> = numbers.into_iter().map(frame).collect();
        let focus = frames.iter().position(|frame| frame.diverges);
        Some(Self {
            paths,
            focus: focus.unwrap_or(frames.len() - 1),
            frames,
        })
    }

    fn jugs(&self, side: &Side<'_>) -> [Jug; 2] {
        let [first, second] = self.paths.capacities;
        let target = self.paths.target;
        [(24, first, side.state[0]), (126, second, side.state[1])].map(
            |(left, capacity, amount)| {
                let height = (TALLEST * share(capacity, first.max(second))).max(SHORTEST);
                Jug {
                    left,
                    height: height.round(),
                    capacity,
                    amount,
                    level: share(amount, capacity),
                    mark: (target <= capacity).then(|| (height * share(target, capacity)).round()),
                }
            },
        )
    }

    fn window(&self) -> Option<String> {
        let (first, last) = (self.frames.first()?.number, self.frames.last()?.number);
        explain::window(self.paths, first.max(1), last)
    }

    fn titles(&self) -> [(&'static str, String); 2] {
        let steps = |length| words::counted(length, "step");
        let shortest = (self.paths.shortest_length).map_or_else(|| "none exists".to_owned(), steps);
        [
            ("Your path", steps(self.paths.yours_length)),
            ("A shortest path", shortest),
        ]
    }
}

impl<'a> Side<'a> {
    fn at(number: u64, steps: &'a [PathStep], length: Option<u64>) -> Self {
        let latest = steps.iter().rfind(|step| step.number <= number);
        let step = latest.filter(|step| step.number == number);
        let caption = match (step, length) {
            (Some(step), _) => step.step.clone(),
            (_, None) => "impossible".to_owned(),
            _ if number == 0 => "both empty".to_owned(),
            (_, Some(length)) if number > length => {
                format!("ended after {}", words::counted(length, "step"))
            }
            _ => "not shown".to_owned(),
        };
        Self {
            step: step.map(|step| step.step.as_str()),
            caption,
            state: latest.map_or([0, 0], |step| step.state),
        }
    }
}

fn share(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}
