//! Loads a Polygon package.

mod descriptor;
mod graders;

use std::path::Path;
use std::sync::Arc;

use self::descriptor::{Descriptor, Program, TestEntry, Testset};
use super::example::RUN_FAILURES;
use super::markers::DESCRIPTOR;
use super::place::{Place, is_header, is_plain_name};
use super::units::{checked_size, checked_time};
use super::{
    Aggregate, Checker, DEFAULT_POINTS, Example, Expectation, Group, Handling, Member, Problem,
    ProblemError, Protocol, Recipe, Test, TimeBound, Validator,
};
use crate::model::{Source, Verdict};

pub(super) fn load(top: &Place, problem: &mut Problem) -> Result<(), ProblemError> {
    let file = top.require(DESCRIPTOR)?;
    let descriptor: Descriptor =
        quick_xml::de::from_str(&file.text()?).map_err(|error| file.invalid(error.to_string()))?;
    if let Some(feature) = descriptor.unsupported_feature() {
        return Err(file.unsupported(feature));
    }
    let names = &descriptor.names.items;
    let title = names
        .iter()
        .find(|name| name.language == "english")
        .or(names.first());
    problem.title = title.map(|name| name.value.clone());
    if is_plain_name(&descriptor.short_name) {
        problem.name.clone_from(&descriptor.short_name);
    }
    let statement = top.get("statements/english/problem.tex");
    problem.statement = statement.map(|file| file.data()).transpose()?;

    let judging = &descriptor.judging;
    let file_name = |name: &str| match name {
        "" | "stdin" | "stdout" => Ok(None),
        name if is_plain_name(name) => Ok(Some(name.to_owned())),
        name => Err(file.invalid(format!("`{name}` is not a file's name"))),
    };
    problem.io.input_file = file_name(&judging.input_file)?;
    problem.io.output_file = file_name(&judging.output_file)?;
    let testset = judging.testsets.iter().find(|set| set.name == "tests");
    let testset = testset.ok_or_else(|| file.invalid("it has no testset called `tests`"))?;
    let time = checked_time(testset.time_limit / 1000.0).map_err(|it| file.invalid(it))?;
    problem.limits.time_ms = time.as_millis() as u64;
    problem.limits.memory_bytes =
        checked_size(testset.memory_limit).map_err(|it| file.invalid(it))?;
    problem.package.points_are_percent = judging.points_are_percent;
    add_tests(top, &file, testset, problem)?;
    graders::add(top, &descriptor, problem)?;

    let assets = &descriptor.assets;
    let validator = |program: &Program| {
        let (source, protocol) = (source(top, program)?, Protocol::Testlib);
        Ok::<_, ProblemError>(Validator { source, protocol })
    };
    problem.interactor = assets.interactor.as_ref().map(validator).transpose()?;
    problem.checker = match (&assets.checker, &problem.interactor) {
        (Some(checker), _) => Checker::Programs(vec![validator(checker)?]),
        (None, Some(_)) => Checker::Interactor,
        (None, None) => return Err(file.invalid("it names no checker")),
    };
    if checker_reads_its_group(&problem.checker) {
        for test in &mut problem.tests {
            let mut handling = (*test.handling).clone();
            handling.checker_args = handling.validator_args[""].clone();
            test.set_handling(handling);
        }
    }
    problem.input_validators = assets
        .validators
        .items
        .iter()
        .map(validator)
        .collect::<Result<_, _>>()?;
    for solution in assets
        .solutions
        .items
        .iter()
        .filter(|it| it.tag != "do-not-run")
    {
        let Some(expectation) = expectation(&solution.tag) else {
            problem.notes.push(format!(
                "{} has the unknown tag `{}`",
                solution.source.path, solution.tag
            ));
            continue;
        };
        let mut source = source(top, solution)?;
        source.name = format!("{}/{}", solution.tag, source.name);
        if solution.tag == "main" {
            problem.solution = Some(source.clone());
        }
        problem.examples.push(Example {
            source,
            expectations: vec![expectation],
        });
    }
    add_generators(top, &descriptor, problem)
}

/// Older versions of testlib would take `--group` for the name of a report.
fn checker_reads_its_group(checker: &Checker) -> bool {
    let Checker::Programs(programs) = checker else {
        return false;
    };
    let mut sources = programs
        .iter()
        .flat_map(|it| &it.source.files)
        .filter(|it| !is_header(&it.path));
    sources.any(|file| file.has_text("checker.group(") || file.has_text("checker.testset("))
}

/// Finds the programs that make the tests which a standard package leaves out.
fn add_generators(
    top: &Place,
    descriptor: &Descriptor,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let Some(recipes) = &mut problem.recipes else {
        return Ok(());
    };
    for (test, recipe) in &recipes.tests {
        if recipe.needs_answer && problem.solution.is_none() {
            return Err(top.invalid(format!(
                "{test} has no answer, and there is no main solution to write it"
            )));
        }
        let Some(name) = recipe
            .command
            .first()
            .filter(|it| !recipes.generators.contains_key(*it))
        else {
            continue;
        };
        let is_named = |it: &&Program| {
            Path::new(&it.source.path)
                .file_stem()
                .is_some_and(|stem| *stem == **name)
        };
        let generator = descriptor.files.executables.items.iter().find(is_named);
        let generator = generator.ok_or_else(|| {
            top.invalid(format!(
                "{test} is made by `{name}`, which it does not have"
            ))
        })?;
        recipes
            .generators
            .insert(name.clone(), source(top, generator)?);
    }
    Ok(())
}

fn source(top: &Place, program: &Program) -> Result<Source, ProblemError> {
    let headers = top.get("files").unwrap_or(top.clone());
    let mut source = top
        .require(&program.source.path)?
        .program_with_headers(&headers)?;
    source.language = match program.source.kind.as_str() {
        "python.2" | "python.pypy2" => Some("python2".into()),
        kind if kind.starts_with("python.pypy3") => Some("pypy".into()),
        _ => None,
    };
    Ok(source)
}

fn add_tests(
    top: &Place,
    file: &Place,
    set: &Testset,
    problem: &mut Problem,
) -> Result<(), ProblemError> {
    let entries = &set.tests.items;
    if entries.len() != set.test_count {
        return Err(file.invalid("test-count differs from the number of tests listed"));
    }
    let has_points = entries.iter().any(|test| test.points > 0.0)
        || set
            .groups
            .items
            .iter()
            .any(|group| group.points.is_some_and(|it| it > 0.0));
    // Polygon lets groups interleave. Here each is judged whole, where its first test stands.
    let mut groups: Vec<(&str, Vec<(usize, &TestEntry)>)> = Vec::new();
    for (number, entry) in (1..).zip(entries) {
        let name = if has_points { entry.group.as_str() } else { "" };
        match groups.iter_mut().rfind(|(known, _)| *known == name) {
            Some((_, members)) => members.push((number, entry)),
            None => groups.push((name, vec![(number, entry)])),
        }
    }
    problem.scoring = Group::new("", 0.0, Aggregate::Sum);
    for (index, (name, members)) in groups.iter().enumerate() {
        let declared = set.groups.items.iter().find(|group| group.name == *name);
        let test_points = members.iter().map(|(_, entry)| entry.points).sum();
        let shown = if name.is_empty() { "tests" } else { name };
        let whole = match problem.package.points_are_percent {
            true => Aggregate::Min,
            false => Aggregate::AllOrNothing,
        };
        let mut group = match declared {
            _ if !has_points => Group::new(shown, DEFAULT_POINTS, Aggregate::AllOrNothing),
            Some(it) if it.points_policy == "complete-group" => {
                Group::new(shown, it.points.unwrap_or(test_points), whole)
            }
            _ => Group::new(shown, test_points, Aggregate::Sum),
        };
        if !(0.0..=1e9).contains(&group.max_score) {
            return Err(file.invalid("points must be from 0 to 1e9"));
        }
        for dependency in declared.iter().flat_map(|it| &it.dependencies.items) {
            if !groups[..index]
                .iter()
                .any(|(name, _)| *name == dependency.group)
            {
                return Err(file.unsupported("a group that depends on a later or empty one"));
            }
            group.requires.push(dependency.group.clone());
        }
        for (number, entry) in members {
            group.members.push(Member::Test {
                index: problem.tests.len(),
                points: (has_points && group.aggregate != Aggregate::Min).then_some(entry.points),
            });
            let (test, recipe) = test(top, set, *number, entry)?;
            if recipe.needs_answer || !recipe.command.is_empty() {
                let recipes = problem.recipes.get_or_insert_default();
                recipes.tests.insert(Arc::clone(&test.name), recipe);
            }
            problem.tests.push(test);
        }
        problem.scoring.max_score += group.max_score;
        problem.scoring.members.push(group.into());
    }
    Ok(())
}

/// A test, and how to make what the package lacks of it.
fn test(
    top: &Place,
    set: &Testset,
    number: usize,
    entry: &TestEntry,
) -> Result<(Test, Recipe), ProblemError> {
    let name = numbered(&set.input_path_pattern, number);
    let data = |path: &str| top.get(path).map(|file| file.data()).transpose();
    let (input, answer) = (
        data(&name)?,
        data(&numbered(&set.answer_path_pattern, number))?,
    );
    let words = entry.command.split_whitespace().filter(|_| input.is_none());
    let recipe = Recipe {
        command: words.map(String::from).collect(),
        file: entry.from_file.clone(),
        needs_answer: answer.is_none(),
    };
    if input.is_none() && recipe.command.is_empty() {
        return Err(top.invalid(format!("it has no {name}")));
    }
    if let Some(file) = recipe.file.as_deref().filter(|it| !is_plain_name(it)) {
        return Err(top.invalid(format!("`{file}` is not a file's name")));
    }
    let mut arguments = vec!["--testset".to_owned(), set.name.clone()];
    if !entry.group.is_empty() {
        arguments.extend(["--group".to_owned(), entry.group.clone()]);
    }
    let test = Test {
        answer: Some(answer.unwrap_or("".into())),
        hidden: !entry.sample,
        handling: Arc::new(Handling {
            validator_args: [(String::new(), arguments)].into(),
            ..Handling::default()
        }),
        ..Test::new(&*name, input.unwrap_or("".into()))
    };
    Ok((test, recipe))
}

/// Fills a pattern such as `tests/%02d.a`.
fn numbered(pattern: &str, number: usize) -> String {
    let parts = pattern
        .split_once('%')
        .and_then(|(start, rest)| Some((start, rest.split_once('d')?)));
    let Some((start, (width, end))) = parts else {
        return pattern.to_owned();
    };
    let width = usize::from(width.parse::<u8>().unwrap_or(0));
    format!("{start}{number:0width$}{end}")
}

/// What a solution with this tag must get.
fn expectation(tag: &str) -> Option<Expectation> {
    use Verdict::*;
    let (failures, timing) = match tag {
        "main" | "accepted" => (vec![], Some(TimeBound::Lower)),
        "wrong-answer" => (vec![WrongAnswer], None),
        "presentation-error" => (vec![PresentationError], None),
        "time-limit-exceeded" => (vec![TimeLimit], Some(TimeBound::Upper)),
        "time-limit-exceeded-or-accepted" => (vec![TimeLimit], None),
        "time-limit-exceeded-or-memory-limit-exceeded" => (vec![TimeLimit, MemoryLimit], None),
        "memory-limit-exceeded" => (vec![MemoryLimit], None),
        "rejected" => (RUN_FAILURES.to_vec(), None),
        "failed" => (vec![JudgeError], None),
        _ => return None,
    };
    Some(Expectation {
        permitted: [&[Accepted], &failures[..]].concat(),
        required: if tag.ends_with("or-accepted") {
            Vec::new()
        } else {
            failures
        },
        timing,
        ..Expectation::default()
    })
}
