//! Reads the tests, in the groups that `problem.toml` lists.

use super::loader::Loader;
use super::manifest::{GroupTable, Manifest, Scoring};
use crate::problem::pairing::SAMPLE;
use crate::problem::place::{Place, is_plain_name};
use crate::problem::plain;
use crate::problem::{Aggregate, Group, Member, Problem, ProblemError, pairing};

impl Loader<'_> {
    pub(super) fn add_tests(
        &self,
        manifest: &Manifest,
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        let folder = match self.top.get("tests") {
            None if manifest.groups.is_empty() => self.top.clone(),
            _ => self.top.require("tests")?,
        };
        if manifest.groups.is_empty() {
            (problem.tests, problem.scoring) = plain::scored_tests(&folder)?;
            for test in &mut problem.tests {
                test.hidden &= manifest.hidden.unwrap_or(true);
            }
        } else {
            self.add_groups(&folder, manifest, problem)?;
        }
        let groups = problem.scoring.leaves();
        let mut drawn = manifest.jugs.iter().flat_map(|rules| rules.random_groups());
        match drawn.find(|name| !groups.iter().any(|group| group.name == *name)) {
            Some(name) if !manifest.groups.is_empty() => Err(self.text.mistake(
                &format!("jugs.random.{name}"),
                format!("there is no [[group]] called `{name}`"),
            )),
            _ => Ok(()),
        }
    }

    fn add_groups(
        &self,
        folder: &Place,
        manifest: &Manifest,
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        let is_listed = |name: &str| manifest.groups.iter().any(|group| group.name == name);
        let mut groups = Vec::new();
        let mut fill = |group: Group, place: &Place, hidden| {
            let start = problem.tests.len();
            let mut tests = pairing::tests_below(place, &format!("{}/", group.name))?;
            tests.iter_mut().for_each(|test| test.hidden = hidden);
            problem.tests.extend(tests);
            Ok::<_, ProblemError>(group.with_tests(start..problem.tests.len()))
        };
        if let Some(samples) = folder.get(SAMPLE).filter(|_| !is_listed(SAMPLE)) {
            groups.push(fill(
                Group::new(SAMPLE, 0.0, Aggregate::Sum),
                &samples,
                false,
            )?);
            groups.retain(|group| !group.members.is_empty());
        }
        for (number, table) in manifest.groups.iter().enumerate() {
            let group = self.group(number, table, &groups)?;
            let hidden = table.name != SAMPLE && manifest.hidden.unwrap_or(true);
            let place = folder.get(&table.name).filter(Place::is_folder);
            let filled = place.map(|place| fill(group, &place, table.hidden.unwrap_or(hidden)));
            let group = filled
                .transpose()?
                .filter(|group| !group.members.is_empty());
            groups.push(group.ok_or_else(|| {
                let message = format!("there are no tests in tests/{}/", table.name);
                self.text.mistake(&format!("group.{number}.name"), message)
            })?);
        }
        for child in folder.children()? {
            if child.is_folder() && child.name() != SAMPLE && !is_listed(child.name()) {
                return Err(child.invalid("problem.toml has no [[group]] for this folder"));
            }
            if pairing::is_input(child.name()) {
                return Err(child.invalid("this test must be in the folder of a [[group]]"));
            }
        }
        let points = groups.iter().map(|group| group.max_score).sum();
        problem.scoring = Group {
            members: groups.into_iter().map(Member::from).collect(),
            ..Group::new("", points, Aggregate::Sum)
        };
        Ok(())
    }

    fn group(
        &self,
        number: usize,
        table: &GroupTable,
        earlier: &[Group],
    ) -> Result<Group, ProblemError> {
        let mistake =
            |key, message: &str| self.text.mistake(&format!("group.{number}.{key}"), message);
        let is_earlier = |name: &String| earlier.iter().any(|group| group.name == *name);
        if is_earlier(&table.name) {
            return Err(mistake("name", "another group has this name"));
        }
        if !is_plain_name(&table.name) {
            return Err(mistake(
                "name",
                "this must be the name of a folder in tests/",
            ));
        }
        if let Some(name) = table.requires.iter().find(|name| !is_earlier(name)) {
            return Err(mistake(
                "requires",
                &format!("`{name}` is not an earlier group"),
            ));
        }
        let aggregate = match table.scoring.unwrap_or(Scoring::All) {
            Scoring::All => Aggregate::AllOrNothing,
            Scoring::Sum => Aggregate::Sum,
            Scoring::Min => Aggregate::Min,
        };
        Ok(Group {
            requires: table.requires.clone(),
            generator_args: table.generator_args.clone(),
            ..Group::new(&table.name, table.points.0, aggregate)
        })
    }
}
