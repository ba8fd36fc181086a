//! The `fauxlet` binary under test, started and driven as a user would.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use http::{Method, Request};
use kube::config::{KubeConfigOptions, Kubeconfig};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

use crate::request::{Reply, json_request, send};
use crate::{PATIENCE, binary, eventually, eventually_within};

/// A first start may have to download a control plane.
const START_PATIENCE: Duration = Duration::from_secs(900);

/// How many lines of its log a fauxlet prints when its test fails.
const LOG_TAIL: usize = 60;

/// A temporary folder whose path leaves room for socket names.
pub fn short_temp_dir() -> TempDir {
    let mut builder = tempfile::Builder::new();
    builder
        .prefix("fx")
        .tempdir_in("/tmp")
        .expect("a folder in /tmp")
}

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    /// The exit code, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Runs a command to its end. One such as `test` starts control planes, and may install them.
    pub async fn of(command: Command) -> Self {
        let mut command = tokio::process::Command::from(command);
        let run = command.kill_on_drop(true).output();
        let output = tokio::time::timeout(START_PATIENCE, run).await;
        let output = output
            .expect("the command ends")
            .expect("the command starts");
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }
}

/// `fauxlet ARGS`, kept away from the clusters and fleets of whoever runs the tests.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(binary("fauxlet"));
    command.args(args).stdin(Stdio::null());
    command.env("KUBECONFIG", "/dev/null");
    command.env("XDG_STATE_HOME", binary("fauxlet").with_file_name("state"));
    for name in ["FAUXLET_SERVER", "FAUXLET_TOKEN", "KUBERNETES_SERVICE_HOST"] {
        command.env_remove(name);
    }
    command
}

/// How to start a fauxlet.
pub struct Builder {
    fleet: String,
    /// The cluster to `run` on. Without one, the command is `up`.
    kubeconfig: Option<PathBuf>,
    args: Vec<OsString>,
    env: Vec<(String, String)>,
    keeps_dir: bool,
    /// The folder that `--dir` starts as a copy of.
    sample: Option<PathBuf>,
}

impl Builder {
    /// Makes it `fauxlet run` on this cluster.
    pub fn on(mut self, kubeconfig: &Path) -> Self {
        self.kubeconfig = Some(kubeconfig.to_owned());
        self
    }

    /// Adds arguments, as `["--kubernetes", "1.29.4"]`.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(OsString::from));
        self
    }

    /// Sets a variable, for client commands too. The HTTP helpers send a `FAUXLET_TOKEN`.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Passes no `--dir`, so that fauxlet makes and removes a folder of its own.
    pub fn without_dir(mut self) -> Self {
        self.keeps_dir = false;
        self
    }

    /// Makes it resume from a copy of this folder.
    pub fn resuming(mut self, folder: &Path) -> Self {
        self.sample = Some(folder.to_owned());
        self
    }

    /// Starts the process and returns at once.
    pub async fn spawn(self) -> Fauxlet {
        let home = short_temp_dir();
        fs::write(home.path().join("fleet.yaml"), &self.fleet).expect("writing the fleet");
        if let Some(sample) = &self.sample {
            let mut copy = Command::new("cp");
            copy.arg("-R").arg(sample).arg(home.path().join("d"));
            Output::of(copy).await.success();
        }
        Fauxlet {
            process: Mutex::new(self.launch(home.path())),
            dir: home.path().join("d"),
            settings: self,
            address: String::new(),
            client: None,
            home,
        }
    }

    /// Starts it and waits until it is ready.
    pub async fn start(self) -> Fauxlet {
        let mut fauxlet = self.spawn().await;
        fauxlet.ready().await;
        fauxlet
    }

    fn launch(&self, home: &Path) -> Child {
        let verb = if self.kubeconfig.is_some() {
            "run"
        } else {
            "up"
        };
        let mut command = command(&[verb, "--listen", "127.0.0.1:0", "-f"]);
        command.arg(home.join("fleet.yaml"));
        if let Some(kubeconfig) = &self.kubeconfig {
            command.arg("--kubeconfig").arg(kubeconfig);
        }
        if self.keeps_dir {
            command.arg("--dir").arg(home.join("d"));
        }
        let log = fs::File::options()
            .create(true)
            .append(true)
            .open(home.join("log"));
        let log = log.expect("opening the log");
        command
            .args(&self.args)
            .env("TMPDIR", home)
            .envs(self.env.clone());
        command
            .stdout(log.try_clone().expect("a second handle"))
            .stderr(log);
        command.spawn().expect("starting fauxlet")
    }
}

/// A running `fauxlet up` or `fauxlet run`. Dropping it stops it, and prints its log if the test
/// has failed.
pub struct Fauxlet {
    settings: Builder,
    process: Mutex<Child>,
    dir: PathBuf,
    address: String,
    client: Option<kube::Client>,
    /// Holds the fleet file, the log and `dir`.
    home: TempDir,
}

impl Fauxlet {
    /// Starts `fauxlet up` with a fleet given as YAML, and waits until it is ready.
    pub async fn up(fleet: &str) -> Self {
        Self::with(fleet).start().await
    }

    /// Starts `fauxlet run` on a cluster, and waits until it is ready.
    pub async fn run(kubeconfig: &Path, fleet: &str) -> Self {
        Self::with(fleet).on(kubeconfig).start().await
    }

    /// Begins a start that needs more than a fleet.
    pub fn with(fleet: &str) -> Builder {
        Builder {
            fleet: fleet.to_owned(),
            kubeconfig: None,
            args: Vec::new(),
            env: Vec::new(),
            keeps_dir: true,
            sample: None,
        }
    }

    /// Waits for `/readyz`, after [`Builder::spawn`].
    pub async fn ready(&mut self) {
        let found = eventually_within(START_PATIENCE, "fauxlet to be ready", || async {
            if let Some(status) = self.exit_status() {
                panic!("fauxlet ended before it was ready, with {status}");
            }
            let (dir, address) = self.announced().context("it has not written its URL")?;
            let request = self.authorized(json_request(Method::GET, "/readyz", None));
            let reply = send(&address, request).await?;
            ensure!(reply.status == 200, "{}", reply.text);
            Ok((dir, address))
        });
        (self.dir, self.address) = found.await;
        let kubeconfig = Kubeconfig::read_from(self.kubeconfig()).expect("reading the kubeconfig");
        let options = KubeConfigOptions::default();
        let config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await;
        let mut config = config.expect("a usable kubeconfig");
        config.proxy_url = None;
        self.client = Some(config.try_into().expect("a client"));
    }

    /// The folder that is in use and holds a `url` file, and the address in it.
    fn announced(&self) -> Option<(PathBuf, String)> {
        let mut entries = fs::read_dir(self.home.path()).ok()?.flatten();
        entries.find_map(|entry| {
            fs::File::open(entry.path()).ok()?.try_lock_shared().err()?;
            let url = fs::read_to_string(entry.path().join("url")).ok()?;
            Some((entry.path(), url.trim().strip_prefix("http://")?.to_owned()))
        })
    }

    /// A client of the cluster, with an administrator's rights under `up`.
    pub fn client(&self) -> kube::Client {
        self.client.clone().expect("fauxlet has been ready")
    }

    /// The fleet's folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The cluster's kubeconfig.
    pub fn kubeconfig(&self) -> PathBuf {
        let given = self.settings.kubeconfig.clone();
        given.unwrap_or_else(|| self.dir.join("kubeconfig"))
    }

    /// The API's `HOST:PORT`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The API's URL, with no slash at its end.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// All that it has printed, over all its starts.
    pub fn log(&self) -> String {
        let log = fs::read(self.home.path().join("log")).unwrap_or_default();
        String::from_utf8_lossy(&log).into_owned()
    }

    /// Waits until it has printed this text.
    pub async fn says(&self, text: &str) {
        eventually(text, || async {
            ensure!(self.log().contains(text), "{}", self.log());
            Ok(())
        })
        .await;
    }

    fn authorized(&self, mut request: Request<String>) -> Request<String> {
        let mut env = self.settings.env.iter();
        if let Some((_, token)) = env.find(|(name, _)| name == "FAUXLET_TOKEN") {
            let value = format!("Bearer {token}")
                .parse()
                .expect("a printable token");
            request
                .headers_mut()
                .insert(http::header::AUTHORIZATION, value);
        }
        request
    }

    async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Reply {
        let request = self.authorized(json_request(method, path, body));
        let reply = tokio::time::timeout(PATIENCE, send(&self.address, request)).await;
        reply.expect("an answer in time").expect("an answer")
    }

    /// Sends a GET to the API.
    pub async fn get(&self, path: &str) -> Reply {
        self.call(Method::GET, path, None).await
    }

    /// Sends a POST to the API.
    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.call(Method::POST, path, Some(&body)).await
    }

    /// Sends a PUT to the API.
    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.call(Method::PUT, path, Some(&body)).await
    }

    /// Sends a DELETE to the API.
    pub async fn delete(&self, path: &str) -> Reply {
        self.call(Method::DELETE, path, None).await
    }

    /// Adds a fault, which must be accepted, and returns its ID.
    pub async fn inject(&self, fault: Value) -> u64 {
        let fault = self.post("/v1/faults", fault).await.expect(201);
        fault["id"].as_u64().expect("a fault has an ID")
    }

    /// Ends a fault. Its nodes may still be recovering.
    pub async fn heal(&self, id: u64) {
        self.delete(&format!("/v1/faults/{id}")).await.expect(204);
    }

    /// Waits until a fault is `active`, `recovering` or `recovered`, or past that, and returns it.
    pub async fn fault_reaches(&self, id: u64, state: &str) -> Value {
        eventually(&format!("fault {id} to be {state}"), || async {
            let fault = self.get(&format!("/v1/faults/{id}")).await.json;
            let states = ["pending", "active", "recovering", "recovered"];
            let mut from_then_on = states.into_iter().skip_while(|each| *each != state);
            ensure!(from_then_on.any(|each| fault["state"] == each), "{fault}");
            Ok(fault)
        })
        .await
    }

    /// A client command, such as `["nodes", "-o", "json"]`, that talks to this fauxlet.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = command(args);
        command
            .env("FAUXLET_SERVER", self.url())
            .envs(self.settings.env.clone());
        command
    }

    /// Runs a client command against this fauxlet.
    pub async fn cli(&self, args: &[&str]) -> Output {
        Output::of(self.command(args)).await
    }

    /// The process's ID.
    pub fn pid(&self) -> Pid {
        let id = self.process.lock().expect("not poisoned").id();
        Pid::from_raw(id.try_into().expect("a process ID"))
    }

    fn exit_status(&self) -> Option<ExitStatus> {
        let mut process = self.process.lock().expect("not poisoned");
        process.try_wait().expect("it is a child of this process")
    }

    /// Sends a signal, unless the process has ended.
    pub fn signal(&self, signal: Signal) {
        if self.exit_status().is_none() {
            kill(self.pid(), signal).expect("it is a child of this process");
        }
    }

    /// Waits for the process to end.
    pub async fn exited(&self) -> ExitStatus {
        let check = || async { self.exit_status().context("it is running") };
        eventually_within(START_PATIENCE, "fauxlet to end", check).await
    }

    /// Sends a signal and waits for the process to end.
    pub async fn stop(&self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.exited().await
    }

    /// Replaces the fleet file, for the next start.
    pub fn set_fleet(&self, fleet: &str) {
        fs::write(self.home.path().join("fleet.yaml"), fleet).expect("writing the fleet");
    }

    /// Stops it with a signal if it runs, and starts it again on the same folder without waiting.
    pub async fn respawn(&mut self, signal: Signal) {
        self.stop(signal).await;
        self.process = Mutex::new(self.settings.launch(self.home.path()));
    }

    /// [`Self::respawn`], then [`Self::ready`]. The URL and the client are new afterwards.
    pub async fn restart(&mut self, signal: Signal) {
        self.respawn(signal).await;
        self.ready().await;
    }
}

impl Drop for Fauxlet {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(LOG_TAIL)..].join("\n");
            eprintln!("--- the end of fauxlet's log ---\n{tail}");
        }
        self.signal(Signal::SIGTERM);
        let deadline = Instant::now() + PATIENCE;
        while self.exit_status().is_none() {
            if Instant::now() > deadline {
                self.signal(Signal::SIGKILL);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
