//! `codeweft serve`: the flags of the MCP server.

use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::error::Result;
use crate::table::Set;
use crate::tools::TOOLS;

pub(super) fn command() -> Command {
    let sets = Arg::new("tools")
        .long("tools")
        .value_name("SET,...")
        .value_delimiter(',')
        .action(ArgAction::Append)
        .value_parser(PossibleValuesParser::new(Set::ALL.iter().map(|set| set.name())))
        .default_value(Set::Default.name())
        .help("The sets of tools to offer");
    let timeout = Arg::new("timeout")
        .long("timeout")
        .value_name("SECONDS")
        .value_parser(seconds)
        .default_value("25")
        .help("After this long a call replies with the progress of indexing instead");
    Command::new("serve").about("Speak MCP on standard input and output").args([sets, timeout])
}

pub(super) fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let sets: Vec<&String> = matches.get_many("tools").into_iter().flatten().collect();
    let tools = TOOLS.iter().copied().filter(|tool| sets.iter().any(|it| *it == tool.set.name()));
    let patience = matches.get_one("timeout").copied().unwrap_or_default();
    crate::mcp::serve(super::root(matches), tools.collect(), patience)?;
    Ok(ExitCode::SUCCESS)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.filter(|it| !it.is_zero()).ok_or("give a number of seconds above 0")
}
