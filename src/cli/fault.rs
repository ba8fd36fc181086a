//! `fauxlet fault KIND`: a subcommand for each kind, with a flag for each of its fields.

use clap::builder::{
    BoolValueParser, PossibleValuesParser, StringValueParser, TypedValueParser, ValueParser,
};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{
    Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand, ValueEnum, value_parser,
};
use fauxlet_formats::schema::{types, words};
use fauxlet_formats::{Fault, FaultField, FaultKind, Tree};
use heck::ToKebabCase;
use http::Method;
use serde_json::{Value, json};

use super::CommandError;
use super::client::ServerArgs;
use super::faults::summary;
use super::output::{Format, print, print_json};
use super::wait::Timeout;
use crate::fleet::FaultState;

pub const EXAMPLES: &str = "\
Examples:
  fauxlet fault reboot node-0 --for 30s --wait
  fauxlet fault reboot --pool node --graceful --stagger 1m
  fauxlet fault partition --selector topology.kubernetes.io/zone=a
  fauxlet fault power-off --by topology.kubernetes.io/zone --for 20s..1m --every 5m
  fauxlet fault device-unhealthy node-1 --resource nvidia.com/gpu --devices 0,1
  fauxlet fault plugin-error --percent 10 --seed 7 --rpc Allocate --times 2
  fauxlet fault container-exit --pool node --labels app=train --oom-killed

`fauxlet fault KIND --help` shows a kind's flags.";

/// The ID of the node names that stand without a flag.
const BARE_NODES: &str = "NODE";

pub struct FaultArgs {
    /// The body for `POST /v1/faults`.
    request: Value,
    options: Options,
}

#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = "Waiting and printing")]
struct Options {
    /// Wait for a state [default: recovered if the fault ends by itself, else active]
    #[arg(long, value_name = "STATE", require_equals = true)]
    wait: Option<Option<Goal>>,
    #[command(flatten)]
    timeout: Timeout,
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Goal {
    Active,
    Recovered,
}

impl FaultArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        // Also checked here, so that a mistake is told as such when no fleet runs.
        let fault = Fault::of_request(&Tree::from(&self.request))
            .map_err(|problems| CommandError::Input(problems.to_string()))?;
        let client = self.options.server.client()?;
        let mut view = client
            .call(Method::POST, "/v1/faults", Some(&self.request))
            .await?;
        if let Some(goal) = self.options.wait {
            let goal = match goal {
                Some(Goal::Recovered) => FaultState::Recovered,
                None if fault.ends_by_itself() => FaultState::Recovered,
                None | Some(Goal::Active) => FaultState::Active,
            };
            view = self
                .options
                .timeout
                .start(&client)
                .fault(&view["id"], goal)
                .await?;
        } else if fault.action.is_one_shot() && fault.is_prompt() {
            view = self
                .options
                .timeout
                .start(&client)
                .strike(&view["id"])
                .await?;
        }
        match self.options.output {
            Format::Json => print_json(&view),
            Format::Text => print(summary(&view)),
        }
    }
}

impl Subcommand for FaultArgs {
    fn augment_subcommands(command: Command) -> Command {
        let command = command
            .subcommand_value_name("KIND")
            .subcommand_help_heading("Kinds");
        command.subcommands(FaultKind::all().iter().map(subcommand))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        FaultKind::all().iter().any(|kind| kind.name == name)
    }
}

impl FromArgMatches for FaultArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let chosen =
            |kind: &'static FaultKind| Some((kind, matches.subcommand_matches(kind.name)?));
        let chosen = FaultKind::all().iter().find_map(chosen);
        let (kind, matches) =
            chosen.ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))?;
        let given = |id: &str| matches.get_many::<Value>(id).into_iter().flatten().cloned();
        let mut request = json!({"kind": kind.name});
        let is_default = |id| matches.value_source(id) == Some(ValueSource::DefaultValue);
        for field in kind.fields().filter(|field| !is_default(field.name)) {
            let mut values: Vec<_> = given(field.name).collect();
            if field.name == "nodes" {
                values.splice(..0, given(BARE_NODES));
            }
            request[field.name] = match types(field.schema).contains(&"array") {
                _ if values.is_empty() => continue,
                true => values.into(),
                false => values.swap_remove(0),
            };
        }
        let options = Options::from_arg_matches(matches)?;
        Ok(Self { request, options })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn subcommand(kind: &FaultKind) -> Command {
    let mut command = Command::new(kind.name).args(kind.fields().map(flag));
    if kind.takes("nodes") {
        let nodes = Arg::new(BARE_NODES).num_args(1..).value_delimiter(',');
        command = command.arg(
            nodes
                .value_parser(StringValueParser::new().map(Value::from))
                .help("The same as --nodes."),
        );
    }
    Options::augment_args(command).about(kind.description)
}

fn flag(
    &FaultField {
        name,
        schema,
        required,
    }: &FaultField,
) -> Arg {
    let mut help = schema["description"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    if let Some(default) = schema.get("default").filter(|_| !help.contains("Default")) {
        help += &format!(" Default: {}.", default.to_string().trim_matches('"'));
    }
    let long = name.to_kebab_case();
    let flag = Arg::new(name)
        .help(help)
        .required(required)
        .short((name == "selector").then_some('l'));
    let flag = flag.aliases((long != name).then_some(name)).long(long);
    let (flag, value_name) = with_parser(flag, schema);
    let flag = flag.value_name(schema["x-takes"].as_str().unwrap_or(value_name));
    match types(schema)[..] {
        ["boolean", ..] => flag
            .num_args(0)
            .default_missing_value("true")
            .value_name(None),
        ref all if all.contains(&"array") => flag.action(ArgAction::Append).value_delimiter(','),
        _ => flag,
    }
}

/// Gives a flag's value its JSON type, and a name. The rest is checked as in any other fault.
fn with_parser(flag: Arg, schema: &'static Value) -> (Arg, &'static str) {
    let bound = |keyword| schema[keyword].as_u64().unwrap_or_default();
    let (parser, name): (ValueParser, _) = match (&types(schema)[..], words(schema)) {
        (["boolean", ..], _) => (BoolValueParser::new().map(Value::from).into(), ""),
        (["integer", ..], _) => {
            let parser = value_parser!(u64).range(bound("minimum")..=bound("maximum"));
            (parser.map(Value::from).into(), "N")
        }
        (["number", ..], _) => (ValueParser::new(percentage), "N"),
        (["string", "integer", ..], _) => {
            let typed = |text: String| text.parse::<u64>().map_or(Value::from(text), Value::from);
            (StringValueParser::new().map(typed).into(), "TEXT")
        }
        (_, words) if words.is_empty() => {
            (StringValueParser::new().map(Value::from).into(), "TEXT")
        }
        (_, words) => (
            PossibleValuesParser::new(words).map(Value::from).into(),
            "NAME",
        ),
    };
    (flag.value_parser(parser), name)
}

fn percentage(text: &str) -> Result<Value, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    number
        .filter(|it| it.is_finite())
        .map(Value::from)
        .ok_or("it is not a number")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(line: &str) -> Value {
        let command = FaultArgs::augment_subcommands(Command::new("fault"));
        let matches = command.try_get_matches_from(line.split(' ')).unwrap();
        FaultArgs::from_arg_matches(&matches).unwrap().request
    }

    #[test]
    fn flags_become_the_fields_of_a_request() {
        assert_eq!(
            request("fault reboot --graceful a-0 a-1 --nodes a-2,a-3 --for 3s --wait"),
            json!({"kind": "reboot", "graceful": true, "nodes": ["a-0", "a-1", "a-2", "a-3"], "for": "3s"})
        );
        assert_eq!(
            request("fault device-removed --percent 2.5% --devices 0,gpu-1"),
            json!({"kind": "device-removed", "percent": 2.5, "devices": [0, "gpu-1"]})
        );
        assert_eq!(
            request("fault container-exit --pool 7 --exit-code 3"),
            json!({"kind": "container-exit", "pool": "7", "exitCode": 3})
        );
    }

    #[test]
    fn a_control_character_is_judged_by_its_field() {
        let problems = Fault::of_request(&Tree::from(&request("fault reboot --selector a\u{9b}")))
            .unwrap_err();
        let text = problems.to_string();
        assert!(
            text.starts_with(r#"selector: "a\u{9b}" is not a valid key"#),
            "{text}"
        );
    }

    #[test]
    fn no_flag_is_in_camel_case() {
        for field in FaultKind::all().iter().flat_map(FaultKind::fields) {
            let long = flag(field).get_long().unwrap().to_owned();
            assert_eq!(long, long.to_lowercase());
        }
    }
}
