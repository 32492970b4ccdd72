//! Reads the tests, in the groups that `problem.toml` lists.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::loader::Loader;
use super::manifest::{GroupTable, Manifest, Scoring};
use crate::problem::pairing::SAMPLE;
use crate::problem::place::{Place, is_plain_name};
use crate::problem::plain_scoring;
use crate::problem::{Aggregate, Group, Member, Problem, ProblemError, Test, pairing};

/// The number of each `[[test]]`, by its name.
pub(super) type InlineTests = HashMap<Arc<str>, usize>;

impl Loader<'_> {
    pub(super) fn add_tests(
        &self,
        manifest: &Manifest,
        unit_tests: Vec<Test>,
        problem: &mut Problem,
    ) -> Result<InlineTests, ProblemError> {
        let folder = self.top.get("tests");
        let mut inline = self.inline_tests(manifest)?;
        let names = inline
            .iter()
            .enumerate()
            .map(|(number, it)| (it.1.name.clone(), number));
        let names: InlineTests = names.collect();
        if let Some(table) = &manifest.unit_tests {
            let group = self.group_of("unit_tests", &table.group, manifest)?;
            inline.extend(unit_tests.into_iter().map(|test| (group, test)));
        }
        if manifest.groups.is_empty() {
            let place = folder.as_ref().unwrap_or(self.top);
            let mut tests = pairing::tests_below(place, "", folder.is_some())?;
            tests.extend(inline.into_iter().map(|(_, test)| test));
            (problem.tests, problem.scoring) = plain_scoring::score(place, tests);
            for test in &mut problem.tests {
                test.hidden &= manifest.hidden.unwrap_or(true);
            }
        } else {
            self.add_groups(folder.as_ref(), &mut inline, manifest, problem)?;
        }
        let mut seen = HashSet::new();
        let mut inline = problem
            .tests
            .iter()
            .filter(|it| names.contains_key(&it.name) || manifest.unit_tests.is_some());
        if let Some(Test { name, .. }) = inline.find(|test| !seen.insert(&test.name)) {
            return Err(match names.get(name) {
                Some(number) => self
                    .text
                    .mistake(&format!("test.{number}.name"), "another test has this name"),
                None => self
                    .text
                    .mistake("unit_tests.files", format!("two tests are called {name}")),
            });
        }
        let groups = problem.scoring.leaves();
        let mut drawn = manifest.jugs.iter().flat_map(|rules| rules.random_groups());
        match drawn.find(|name| !groups.iter().any(|group| group.name == *name)) {
            Some(name) if !manifest.groups.is_empty() => Err(self.text.mistake(
                &format!("jugs.random.{name}"),
                format!("there is no [[group]] called `{name}`"),
            )),
            _ => Ok(names),
        }
    }

    /// Each `[[test]]`, with the name of its group.
    fn inline_tests<'m>(
        &self,
        manifest: &'m Manifest,
    ) -> Result<Vec<(&'m str, Test)>, ProblemError> {
        let mut tests = Vec::new();
        for (number, table) in manifest.tests.iter().enumerate() {
            let at = format!("test.{number}");
            let group = self.group_of(&at, &table.group, manifest)?;
            let name = table.name.clone().unwrap_or((number + 1).to_string());
            let mut test = Test::new(format!("{group}/{name}").trim_start_matches('/'), "");
            table.apply(&mut test, false, &self.text, &at)?;
            tests.push((group, test));
        }
        Ok(tests)
    }

    /// The group that the table `at` names, which must exist.
    fn group_of<'m>(
        &self,
        at: &str,
        group: &'m Option<String>,
        manifest: &Manifest,
    ) -> Result<&'m str, ProblemError> {
        let group = group.as_deref().unwrap_or("");
        let is_listed = manifest.groups.iter().any(|listed| listed.name == group);
        if is_listed || group == SAMPLE || group.is_empty() && manifest.groups.is_empty() {
            return Ok(group);
        }
        let message = match group {
            "" => "this needs the `group` that it is scored with".to_owned(),
            _ => format!("there is no [[group]] called `{group}`"),
        };
        Err(self.text.mistake(&format!("{at}.group"), message))
    }

    fn add_groups(
        &self,
        folder: Option<&Place>,
        inline: &mut Vec<(&str, Test)>,
        manifest: &Manifest,
        problem: &mut Problem,
    ) -> Result<(), ProblemError> {
        let is_listed = |name: &str| manifest.groups.iter().any(|group| group.name == name);
        let mut groups = Vec::new();
        let mut fill = |group: Group, hidden| {
            let (start, name) = (problem.tests.len(), &group.name);
            if let Some(place) = folder.and_then(|it| it.get(name)).filter(Place::is_folder) {
                problem
                    .tests
                    .extend(pairing::tests_below(&place, &format!("{name}/"), true)?);
            }
            problem
                .tests
                .extend(inline.extract_if(.., |it| it.0 == name).map(|it| it.1));
            problem.tests[start..]
                .iter_mut()
                .for_each(|test| test.hidden = hidden);
            let group = group.with_tests(start..problem.tests.len());
            Ok::<_, ProblemError>(Some(group).filter(|group| !group.members.is_empty()))
        };
        if !is_listed(SAMPLE) {
            groups.extend(fill(Group::new(SAMPLE, 0.0, Aggregate::Sum), false)?);
        }
        for (number, table) in manifest.groups.iter().enumerate() {
            let group = self.group(number, table, &groups)?;
            let hidden = table.name != SAMPLE && manifest.hidden.unwrap_or(true);
            groups.push(fill(group, table.hidden.unwrap_or(hidden))?.ok_or_else(|| {
                let message = format!(
                    "there are no tests in tests/{}/, and no [[test]] is in this group",
                    table.name
                );
                self.text.mistake(&format!("group.{number}.name"), message)
            })?);
        }
        for child in folder.map_or(Ok(Vec::new()), Place::children)? {
            if child.is_folder() && child.name() != SAMPLE && !is_listed(child.name()) {
                return Err(child.invalid("problem.toml has no [[group]] for this folder"));
            }
            if pairing::is_input(child.name()) || child.name().ends_with(".toml") {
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
