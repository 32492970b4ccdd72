//! Loads a problem that has a `problem.toml`.

mod manifest;
mod mistake;

use self::manifest::{CheckerKind, CheckerTable, GroupTable, Manifest, ProgramTable, Scoring};
use self::mistake::ManifestText;
use super::place::{Place, is_plain_name};
use super::plain::{self, SAMPLE};
use super::{
    Aggregate, Checker, Comparison, Group, Io, Member, Problem, ProblemError, Spacing, Tolerance,
    Validator, filing,
};
use crate::model::Source;

pub(super) const MANIFEST: &str = "problem.toml";
const ACCEPT_PE: &str = "accept_presentation_errors";
const FORMAT: u32 = 1;
const DEFAULT_TOLERANCE: f64 = 1e-6;

/// The JSON Schema of `problem.toml`.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(Manifest)
}

/// Fills `problem` from the folder `top`, with the further examples in `reference`.
pub(super) fn load(
    top: &Place,
    reference: Option<&Place>,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let file = top.require(MANIFEST)?;
    let text = ManifestText {
        path: file.shown().display().to_string(),
        text: file.text()?,
    };
    let manifest: Manifest = toml::from_str(&text.text)
        .map_err(|error| text.mistake_at(error.span(), error.message()))?;
    if manifest.format.is_some_and(|format| format != FORMAT) {
        return Err(text.mistake("format", format!("this pourjudge reads format {FORMAT}")));
    }
    for folder in top.get("solutions").iter().chain(reference) {
        filing::add_examples(folder, problem)?;
    }
    problem.statement = top.get("statement.md").map(|it| it.data()).transpose()?;
    let loader = Loader { top, text };
    loader.add_tests(&manifest, problem)?;
    loader.apply(manifest, problem)
}

struct Loader<'a> {
    top: &'a Place,
    text: ManifestText,
}

impl Loader<'_> {
    fn apply(&self, manifest: Manifest, problem: &mut Problem) -> Result<(), ProblemError> {
        problem.title = manifest.title;
        let (given, limits) = (manifest.limits.unwrap_or_default(), &mut problem.limits);
        limits.time_ms = given.time.map_or(limits.time_ms, |time| time.0);
        limits.memory_bytes = given.memory.map_or(limits.memory_bytes, |size| size.0);
        limits.output_bytes = given.output.map_or(limits.output_bytes, |size| size.0);
        let tools = &mut problem.tool_limits;
        tools.time_ms = given.checker_time.map_or(tools.time_ms, |time| time.0);

        let files = manifest.files.unwrap_or_default();
        let interactive = manifest.interactor.is_some();
        if files.input.is_some() && files.input == files.output {
            return Err(self
                .text
                .mistake("files.output", "this is the input's name too"));
        }
        problem.io = Io {
            input_file: self.file_name("files.input", files.input, interactive)?,
            output_file: self.file_name("files.output", files.output, interactive)?,
            may_write_files: files.scratch.unwrap_or(false),
            binary: files.binary.unwrap_or(false),
        };

        let source = |key, path: Option<String>| path.map(|it| self.source(key, &it)).transpose();
        let accepted = problem
            .examples
            .iter()
            .find(|example| example.is_accepted());
        problem.solution = source("solution", manifest.solution)?
            .or_else(|| accepted.map(|example| example.source.clone()));
        problem.generator = source("generator", manifest.generator)?;
        problem.interactor = self.validator("interactor.program", manifest.interactor)?;
        problem.input_validators =
            Vec::from_iter(self.validator("validator.program", manifest.validator)?);

        let table = manifest.checker.as_ref();
        problem.accept_presentation_errors =
            table.and_then(|table| table.accept_presentation_errors) == Some(true);
        problem.checker = match (manifest.jugs, manifest.checker) {
            (Some(_), _) if interactive => {
                return Err(self
                    .text
                    .mistake("interactor", "a jug problem is not interactive"));
            }
            (Some(rules), table) => {
                self.refuse_keys(&table.unwrap_or_default(), &[ACCEPT_PE], "a jug problem")?;
                Checker::Jugs(rules)
            }
            (None, None) if interactive => Checker::Interactor,
            (None, table) => self.checker(table.unwrap_or_default())?,
        };
        let interactor = problem.interactor.as_ref();
        if interactor.is_some_and(|it| it.protocol == super::Protocol::Icpc)
            && !matches!(problem.checker, Checker::Interactor)
        {
            let message = "an icpc interactor gives the verdict, so there is nothing to check";
            return Err(self.text.mistake("checker", message));
        }
        Ok(())
    }

    fn checker(&self, table: CheckerTable) -> Result<Checker, ProblemError> {
        let tolerances = [
            table.tolerance,
            table.absolute_tolerance,
            table.relative_tolerance,
        ];
        let [both, absolute, relative] = tolerances.map(|amount| amount.map(|it| it.0));
        let has_tolerance = both.or(absolute).or(relative).is_some();
        let kind = table.kind.unwrap_or(match table.program {
            Some(_) => CheckerKind::Program,
            None if has_tolerance => CheckerKind::Numbers,
            None => CheckerKind::Tokens,
        });
        if kind == CheckerKind::Program {
            self.refuse_keys(
                &table,
                &["kind", "program", "protocol"],
                "a checker program",
            )?;
            let (Some(program), Some(protocol)) = (table.program, table.protocol) else {
                let message =
                    "a checker needs `program`, and `protocol` as \"testlib\" or \"icpc\"";
                return Err(self.text.mistake("checker", message));
            };
            let source = self.source("checker.program", &program)?;
            return Ok(Checker::Programs(vec![Validator { source, protocol }]));
        }
        let mut allowed = vec!["kind", "ignore_case", ACCEPT_PE];
        if kind == CheckerKind::Numbers {
            allowed.extend(["tolerance", "absolute_tolerance", "relative_tolerance"]);
        }
        self.refuse_keys(&table, &allowed, "this kind of checker")?;
        let both = both.or((!has_tolerance).then_some(DEFAULT_TOLERANCE));
        Ok(Checker::Compare(Comparison {
            spacing: match kind {
                CheckerKind::Lines => Spacing::Lines,
                CheckerKind::Exact => Spacing::Exact,
                _ => Spacing::Tokens,
            },
            ignore_case: table.ignore_case.unwrap_or(false),
            tolerance: (kind == CheckerKind::Numbers).then(|| Tolerance {
                absolute: absolute.or(both).unwrap_or(0.0),
                relative: relative.or(both).unwrap_or(0.0),
            }),
            spacing_is_wrong_answer: false,
        }))
    }

    /// Refuses a key of `[checker]` that would have no effect on `subject`.
    fn refuse_keys(
        &self,
        table: &CheckerTable,
        allowed: &[&str],
        subject: &str,
    ) -> Result<(), ProblemError> {
        let keys = [
            ("kind", table.kind.is_some()),
            ("ignore_case", table.ignore_case.is_some()),
            ("tolerance", table.tolerance.is_some()),
            ("absolute_tolerance", table.absolute_tolerance.is_some()),
            ("relative_tolerance", table.relative_tolerance.is_some()),
            ("program", table.program.is_some()),
            ("protocol", table.protocol.is_some()),
            (ACCEPT_PE, table.accept_presentation_errors.is_some()),
        ];
        match keys
            .iter()
            .find(|(key, given)| *given && !allowed.contains(key))
        {
            Some((key, _)) => Err(self.text.mistake(
                &format!("checker.{key}"),
                format!("`{key}` does not apply to {subject}"),
            )),
            None => Ok(()),
        }
    }

    fn add_tests(&self, manifest: &Manifest, problem: &mut Problem) -> Result<(), ProblemError> {
        let Some(folder) = self.top.get("tests") else {
            return Ok(());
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
            let mut tests = plain::tests_below(place, &format!("{}/", group.name))?;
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
            if plain::is_input(child.name()) {
                return Err(child.invalid("this test must be in the folder of a [[group]]"));
            }
        }
        let points = groups.iter().map(|group| group.max_score).sum();
        problem.scoring = Group {
            members: groups.into_iter().map(Member::Group).collect(),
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

    fn file_name(
        &self,
        key: &str,
        name: Option<String>,
        interactive: bool,
    ) -> Result<Option<String>, ProblemError> {
        let message = match &name {
            Some(_) if interactive => "an interactive problem uses the standard streams",
            Some(name) if !is_plain_name(name) => "this must be a file's name, with no folder",
            _ => return Ok(name),
        };
        Err(self.text.mistake(key, message))
    }

    fn validator(
        &self,
        key: &str,
        table: Option<ProgramTable>,
    ) -> Result<Option<Validator>, ProblemError> {
        let validator = |table: ProgramTable| {
            Ok(Validator {
                source: self.source(key, &table.program)?,
                protocol: table.protocol,
            })
        };
        table.map(validator).transpose()
    }

    fn source(&self, key: &str, path: &str) -> Result<Source, ProblemError> {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        match (self.top.get(path), self.top.get(folder)) {
            (Some(place), Some(folder)) if !place.name().is_empty() => {
                place.program_with_headers(&folder)
            }
            _ => Err(self
                .text
                .mistake(key, "there is no such file inside the problem's folder")),
        }
    }
}
