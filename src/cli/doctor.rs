//! `pourjudge doctor`.

use pourjudge::commands::doctor::{self, Checkup, Condition, Health, Request};
use pourjudge::model::Verdict;
use pourjudge::report::{self, harmless, harmless_line, verdict_style};

use super::flags::Format;
use super::{Failure, Status, terminal};

/// Show what this host can isolate and which languages work
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pourjudge doctor
  pourjudge doctor cpp python --prepare")]
pub struct Args {
    /// Try only these languages, and fail if one of them is not installed
    #[arg(value_name = "LANGUAGE")]
    languages: Vec<String>,
    /// Also build the precompiled header and the like now, which speeds up every later build
    #[arg(long)]
    prepare: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Status, Failure> {
    let checkup = doctor::examine(&Request {
        languages: args.languages,
        prepare: args.prepare,
    })?;
    match args.format {
        Format::Text => terminal::print(&text(&checkup))?,
        Format::Json => terminal::stream(|out| report::json(&checkup, out))?,
    }
    Ok(if checkup.healthy {
        Status::Success
    } else {
        Status::Broken
    })
}

fn text(checkup: &Checkup) -> String {
    let mut text = match checkup.isolation {
        Some(isolation) => format!("Isolation: {}\n", isolation.name()),
        None => "Isolation: none. Until one of these works, only --no-sandbox runs anything, and \
                 that is for code that you trust.\n"
            .to_owned(),
    };
    for (name, health) in [
        ("namespaces", &checkup.namespaces),
        ("landlock", &checkup.landlock),
    ] {
        let mut health = health.clone();
        if checkup.isolation.is_some() && health.fix.is_some() {
            health.fix = Some("Nothing to do: the other is enough on its own.".to_owned());
        }
        text += &row(name, &health);
    }
    text += &row("limits", &checkup.limits);
    text += "\nLanguages\n";
    for language in &checkup.languages {
        let mut health = language.health.clone();
        if let (Some(path), Condition::Ok | Condition::Untested) = (&language.path, health.status) {
            health.message += &format!(", at {path}");
        }
        if let Some(warm) = language
            .warm_starts
            .as_ref()
            .filter(|it| it.status == Condition::Ok)
        {
            health.message += &format!("; {}", warm.message);
        }
        text += &row(&language.id, &health);
        let extras = language.sanitizer.iter().chain(&language.warm_starts);
        for health in extras.filter(|it| it.status != Condition::Ok) {
            text += &row("", health);
        }
    }
    text += "\nFiles\n";
    text += &row("cache", &checkup.cache);
    if let Some(config) = &checkup.config {
        text += &format!(
            "\nTo add or change a language, write {}\n",
            harmless_line(config)
        );
    }
    text
}

fn row(name: &str, health: &Health) -> String {
    let (word, like) = match health.status {
        Condition::Ok => ("ok", Verdict::Accepted),
        Condition::Untested => ("untested", Verdict::Skipped),
        Condition::Missing => ("missing", Verdict::PresentationError),
        Condition::Broken => ("broken", Verdict::RuntimeError),
    };
    let style = verdict_style(like);
    let lines = [Some(&*health.message), health.fix.as_deref()];
    let said = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let said = harmless(&said).replace('\n', &format!("\n{:23}", ""));
    format!(
        "  {style}{word:8}{style:#} {:11} {said}\n",
        harmless_line(name)
    )
}
