//! Makes tests with a problem's own generator and trusted solution.

use std::io::Read;

use crate::check::program::input_is_valid;
use crate::judge::{Session, Tool};
use crate::jugs::Random;
use crate::model::{Cause, Data, Ruling, Source};
use crate::problem::{Group, Problem, Test, Validator};
use crate::sandbox::Exit;

/// The problem's programs, built. Any failure of theirs is `JE`.
pub(crate) struct Generator<'a> {
    problem: &'a Problem,
    generator: Tool,
    solution: Option<Tool>,
    validators: Vec<(Tool, &'a Validator)>,
}

impl<'a> Generator<'a> {
    /// Whether the problem's checker needs an answer beside each input.
    pub(crate) fn needs_solution(problem: &Problem) -> bool {
        problem.interactor.is_none() && problem.needs_answers()
    }

    pub(crate) fn new(session: &Session<'a>, generator: &Source) -> Result<Self, Ruling> {
        let problem = session.problem();
        let solution = problem.solution.as_ref();
        let validators = problem.input_validators.iter();
        Ok(Self {
            problem,
            generator: session.tool(generator)?,
            solution: (solution.filter(|_| Self::needs_solution(problem)))
                .map(|source| session.tool(source))
                .transpose()?,
            validators: validators
                .map(|validator| Ok((session.tool(&validator.source)?, validator)))
                .collect::<Result<_, Ruling>>()?,
        })
    }

    /// The test numbered `index` of those that `seed` stands for, made for `group`.
    pub(crate) fn test(&mut self, group: &Group, seed: u64, index: u64) -> Result<Test, Ruling> {
        // 31 bits, since generators read it with `atoi`.
        let number = Random::new(seed, index).next() >> 33;
        let args = [&[number.to_string()], &group.generator_args[..]].concat();
        let title = format!("The generator, given `{}`,", args.join(" "));
        let input = printed(&mut self.generator, &title, &args, &"".into())?;
        let mut test = Test::new("search", input);
        if let Some(model) = group.tests().next().map(|index| &self.problem.tests[index]) {
            test.handle_like(model);
        }
        if let Some(objection) = self.objection(&test)? {
            let message = format!("{title} printed an input that is not legal: {objection}");
            return Err(Ruling::failed(Cause::Problem, message));
        }
        self.answered(test)
    }

    /// Whether the problem can tell a legal input from another.
    pub(super) fn can_validate(&self) -> bool {
        !self.validators.is_empty()
    }

    /// Why the input of `test` is not legal, if it is not.
    pub(super) fn objection(&mut self, test: &Test) -> Result<Option<String>, Ruling> {
        if let Some(rules) = self.problem.jug_rules()
            && let Err(error) = rules.parse(&test.input.read().map_err(host_fault)?)
        {
            return Ok(Some(error.to_string()));
        }
        for (tool, validator) in &mut self.validators {
            let name = &validator.source.name;
            let run = tool.run(test.arguments_for(validator), &test.input)?;
            if !input_is_valid(validator.protocol, run.exit) {
                return Ok(Some(format!("{name} refuses it. {}", run.stderr.trim())));
            }
        }
        Ok(None)
    }

    /// `test` with the trusted solution's answer to its input.
    pub(super) fn answered(&mut self, test: Test) -> Result<Test, Ruling> {
        let solve = |tool| {
            printed(
                tool,
                "The trusted solution",
                &test.handling.args,
                &test.input,
            )
        };
        let answer = self
            .solution
            .as_mut()
            .map(solve)
            .transpose()?
            .map(Data::from);
        Ok(Test { answer, ..test })
    }
}

/// What `tool` prints. It must exit with code 0.
pub(crate) fn printed(
    tool: &mut Tool,
    title: &str,
    args: &[String],
    input: &Data,
) -> Result<Vec<u8>, Ruling> {
    let mut run = tool.run(args, input)?;
    if run.exit != Exit::Code(0) {
        let mut ruling =
            Ruling::failed(Cause::Problem, format!("{title} did not exit with code 0."));
        ruling.detail_mut().stderr = Some(run.stderr).filter(|text| !text.is_empty());
        return Err(ruling);
    }
    let mut bytes = Vec::new();
    run.stdout.read_to_end(&mut bytes).map_err(host_fault)?;
    Ok(bytes)
}

fn host_fault(error: std::io::Error) -> Ruling {
    Ruling::failed(
        Cause::Host,
        format!("Cannot read a generated test: {error}"),
    )
}
