//! The steps that run programs: `run` and `start`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::arguments::script_index;
use fauxlet_formats::format_duration;
use futures::future::{join_all, select_all};
use tokio::task::yield_now;
use tokio::time::{sleep, timeout};

use super::lines::Lines;
use super::observe::POLL;
use super::stage::Stage;
use crate::gate::Gate;
use crate::process::{Process, log_tail};
use crate::scenario::Scenario;
use crate::scenario::file::{Action, EXPORTED, Program, Run, Step, Values};
use crate::scenario::outcome::{Cause, Failure};

/// How long a program has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
/// Before a program that has given up for lack of an API server is started again.
const RESTART_PAUSE: Duration = Duration::from_secs(1);
/// A kustomization may fetch its bases.
const KUSTOMIZING: Duration = Duration::from_secs(300);
/// The most output that `save` keeps. Linux allows 128 KiB in one environment variable.
const MAX_SAVED: u64 = 64 * 1024;

/// Ends what a failure says before it quotes a program.
pub const LAST_OUTPUT: &str = "; its last output:";

/// A program that is running.
pub struct Started {
    process: Process,
    log: PathBuf,
    /// The index of its step.
    pub step: usize,
    gated: Option<Gated>,
}

/// What it takes to start a program again.
struct Gated {
    gate: Arc<Gate>,
    command: Command,
    _kubeconfig: tempfile::TempPath,
}

fn copy(command: &Command) -> Command {
    let mut copy = Command::new(command.get_program());
    let variables = command
        .get_envs()
        .filter_map(|(name, it)| Some((name, it?)));
    copy.args(command.get_args()).envs(variables);
    command.get_current_dir().map(|it| copy.current_dir(it));
    copy
}

impl Started {
    pub fn log(&self) -> &Path {
        &self.log
    }

    fn failure(&self, cause: Cause, what: &str) -> Failure {
        match log_tail(&self.log) {
            tail if tail.is_empty() => cause.because(format!("{what}, and printed nothing")),
            tail => cause.because(format!(
                "{what}{LAST_OUTPUT}\n  {}",
                tail.replace('\n', "\n  ")
            )),
        }
    }

    /// Kills it and starts it again as faults ask, until it ends by itself with no fault to blame.
    /// It may be cancelled, and called again.
    async fn tend(&mut self, stage: &Stage<'_>) -> io::Result<ExitStatus> {
        let Some(Gated { gate, command, .. }) = &self.gated else {
            return self.process.wait().await;
        };
        loop {
            if !gate.is_dead() {
                let exit = tokio::select! {
                    biased;
                    () = gate.until_condemned_is(true) => None,
                    status = self.process.wait() => Some(status),
                };
                match exit {
                    Some(status) if !gate.is_cut_off() && !stage.lacks_api_server() => {
                        return status;
                    }
                    Some(_) => {
                        gate.set_dead(true);
                        sleep(RESTART_PAUSE).await;
                    }
                    None => {
                        self.process.stop(Duration::ZERO).await?;
                        gate.set_dead(true);
                    }
                }
            }
            gate.until_condemned_is(false).await;
            self.process = Process::spawn(copy(command), &self.log).map_err(io::Error::other)?;
            gate.set_dead(false);
        }
    }

    /// [`Self::finish`], while `echo` is told each line that it prints.
    pub async fn finish_aloud(
        self,
        run: &Run,
        echo: impl Fn(&str),
    ) -> Result<Option<String>, Failure> {
        let mut lines =
            Lines::open(&self.log).map_err(|error| Cause::Environment.because(error))?;
        let mut catch_up = async || {
            while let Ok(Some(line)) = lines.read() {
                echo(&line);
                yield_now().await;
            }
        };
        let follow = async {
            loop {
                catch_up().await;
                sleep(POLL).await;
            }
        };
        let finished = tokio::select! {
            finished = self.finish(run) => finished,
            never = follow => never,
        };
        catch_up().await;
        lines.rest().inspect(|line| echo(line));
        finished
    }

    /// Waits for its end, and gives its output if that is to be saved.
    pub async fn finish(mut self, run: &Run) -> Result<Option<String>, Failure> {
        let Ok(status) = timeout(run.within, self.process.wait()).await else {
            let what = format!(
                "the command did not end within {}",
                format_duration(run.within)
            );
            return Err(self.failure(Cause::Step, &what));
        };
        let status = status.map_err(|error| Cause::Environment.because(error))?;
        if status.code() != Some(run.exit_code) {
            let what = format!(
                "expected exit status: {}, but the command ended with {status}",
                run.exit_code
            );
            let otherwise = if status.code().is_some() {
                Cause::Check
            } else {
                Cause::Step
            };
            return Err(self.failure(cause_of(status.code(), otherwise), &what));
        }
        if run.save.is_none() {
            return Ok(None);
        }
        if self.log.metadata().is_ok_and(|log| log.len() > MAX_SAVED) {
            return Err(
                Cause::Step.because(format!("cannot save more than {MAX_SAVED} bytes of output"))
            );
        }
        let output = std::fs::read(&self.log).map_err(|error| Cause::Environment.because(error))?;
        Ok(Some(String::from_utf8_lossy(&output).trim().to_owned()))
    }
}

/// With 126 and 127, a shell says that it could not start a program.
fn cause_of(code: Option<i32>, otherwise: Cause) -> Cause {
    match code {
        Some(126 | 127) => Cause::Environment,
        _ => otherwise,
    }
}

/// Resolves when one of these programs ends, which none should, with the index of its step.
pub async fn first_to_end(programs: &mut [Started], stage: &Stage<'_>) -> (usize, Failure) {
    if programs.is_empty() {
        return std::future::pending().await;
    }
    let ends = programs.iter_mut().map(|started| {
        Box::pin(async move {
            let status = started.tend(stage).await;
            let cause = cause_of(
                status.as_ref().ok().and_then(|status| status.code()),
                Cause::Step,
            );
            let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
            (
                started.step,
                started.failure(cause, &format!("the program ended early, with {status}")),
            )
        })
    });
    select_all(ends).await.0
}

pub async fn stop_all(programs: &mut [Started]) {
    join_all(
        programs
            .iter_mut()
            .map(|started| started.process.stop(GRACE)),
    )
    .await;
}

impl Stage<'_> {
    /// Has the history take its output.
    pub fn transcribe(&self, program: &Started) -> Result<(), Failure> {
        self.transcript
            .add(program.step, &program.log)
            .map_err(|error| Cause::Environment.because(error))
    }

    /// Has kubectl build a kustomization, and gives the file with its objects.
    pub async fn kustomize(&self, step: &Step, folder: &Path) -> Result<PathBuf, Failure> {
        let built = self.scratch.join(format!("step-{}.yaml", step.index + 1));
        // Its warnings must not get among the objects, and an old kubectl has no `--output`.
        let script = r#"exec kubectl kustomize . > "$BUILT""#;
        let program = Program {
            command: ["sh", "-c", script].map(str::to_owned).into(),
            env: [("BUILT".to_owned(), built.to_string_lossy().into_owned())].into(),
        };
        let mut started = self.spawn(step, &program, folder, &Values::default())?;
        let status = timeout(KUSTOMIZING, started.process.wait()).await;
        match status.ok().and_then(|status| status.ok()?.code()) {
            Some(0) => Ok(built),
            code => {
                let cause = code.map_or(Cause::Environment, |_| cause_of(code, Cause::File));
                let what = format!("`kubectl kustomize` could not build {}", folder.display());
                Err(started.failure(cause, &what))
            }
        }
    }

    /// Starts a program in `folder`, set up for the case's cluster.
    pub fn spawn(
        &self,
        step: &Step,
        program: &Program,
        folder: &Path,
        values: &Values,
    ) -> Result<Started, Failure> {
        self.launch(
            step,
            self.command(program, folder, values, &self.kubeconfig)?,
        )
    }

    /// The same for the program of a `start`, whose kubeconfig then leads through a gate.
    pub async fn spawn_gated(
        &self,
        step: &Step,
        scenario: &Scenario,
        values: &Values,
    ) -> Result<Started, Failure> {
        let name = step.program();
        let gate = self
            .fleet
            .add_program(&name, &self.isolation.namespace)
            .await;
        let gate = gate.map_err(|it| failed(&it))?;
        let mut file = tempfile::NamedTempFile::new_in(self.scratch).map_err(|it| failed(&it))?;
        file.write_all(gate.kubeconfig.as_bytes())
            .map_err(|it| failed(&it))?;
        let (kubeconfig, mut values) = (file.into_temp_path(), values.clone());
        if values
            .texts()
            .any(|it| it == ("kubeconfig", &self.kubeconfig.to_string_lossy()))
        {
            values.set_json("kubeconfig", kubeconfig.to_string_lossy());
        }
        let Ok(Action::Start(program)) = step.action(scenario.folder(), &values) else {
            return Err(Cause::File.because("it starts no program"));
        };
        let command = self.command(&program, scenario.folder(), &values, &kubeconfig)?;
        let started = self.launch(step, copy(&command))?;
        Ok(Started {
            gated: Some(Gated {
                gate,
                command,
                _kubeconfig: kubeconfig,
            }),
            ..started
        })
    }

    fn command(
        &self,
        program: &Program,
        folder: &Path,
        values: &Values,
        kubeconfig: &Path,
    ) -> Result<Command, Failure> {
        let (name, args) = program
            .command
            .split_first()
            .ok_or_else(|| failed(&"no program"))?;
        let mut command = match name.contains('/') {
            true => Command::new(
                std::path::absolute(folder.join(name)).map_err(|error| failed(&error))?,
            ),
            false => Command::new(name),
        };
        let words = program.command.iter();
        let script = script_index(words.map(String::as_str));
        command.args(
            args.iter()
                .zip(1..)
                .map(|(word, index)| match script == Some(index) {
                    true => self.isolation.script(word),
                    false => self.isolation.argument(word),
                }),
        );
        command.current_dir(folder).env("KUBECONFIG", kubeconfig);
        if self.fleet.kubectl().is_some() {
            // The fleet's folder has a link to the kubectl that fits its control plane.
            let inherited = std::env::var_os("PATH").unwrap_or_default();
            let folders = std::iter::once(self.fleet.dir().to_owned())
                .chain(std::env::split_paths(&inherited));
            command.env(
                "PATH",
                std::env::join_paths(folders).map_err(|error| failed(&error))?,
            );
        }
        let is_used = |variable: &String| args.iter().any(|word| word.contains(variable));
        let exported = values
            .texts()
            .map(|(name, text)| (format!("{EXPORTED}{name}"), self.isolation.argument(text)));
        command
            .envs(exported.filter(|(variable, _)| is_used(variable)))
            .envs(&program.env);
        Ok(command)
    }

    fn launch(&self, step: &Step, command: Command) -> Result<Started, Failure> {
        let log = self.scratch.join(format!("step-{}.log", step.index + 1));
        // An earlier round of a `repeat` may have left one.
        let _ = std::fs::remove_file(&log);
        let process = Process::spawn(command, &log).map_err(|error| failed(&error))?;
        Ok(Started {
            process,
            log,
            step: step.index,
            gated: None,
        })
    }
}

fn failed(error: &dyn ToString) -> Failure {
    Cause::Environment.because(error.to_string())
}
