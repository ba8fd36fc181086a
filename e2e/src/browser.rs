//! Headless Chromium, driven over WebDriver.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use http::Method;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, geteuid};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{eventually, json_request, send, short_temp_dir};

/// The last five keep Chromium from calling anybody of its own accord.
const FLAGS: [&str; 9] = [
    "--headless",
    "--window-size=1280,900",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// WebDriver's name for the ID of an element.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// A browser with one tab. Elements are named by CSS selectors, and waited for.
pub struct Browser {
    driver: Child,
    address: String,
    /// The path of the WebDriver session.
    session: String,
    home: TempDir,
}

impl Browser {
    /// Starts the driver in `CHROMEDRIVER`, or `chromedriver`, which finds Chromium.
    pub async fn start() -> Self {
        let home = short_temp_dir();
        let log = home.path().join("log");
        let program = std::env::var_os("CHROMEDRIVER").unwrap_or("chromedriver".into());
        let driver = Command::new(program)
            .arg("--port=0")
            .envs(["HOME", "TMPDIR"].map(|name| (name, home.path())))
            .stdin(Stdio::null())
            .stdout(fs::File::create(&log).expect("creating the log"))
            .process_group(0)
            .spawn()
            .expect("this test needs chromium and chromedriver on the PATH");
        let mut browser = Self {
            driver,
            address: String::new(),
            session: "/session".to_owned(),
            home,
        };
        browser.address = eventually("chromedriver to listen", || async {
            let said = fs::read_to_string(&log)?;
            let port = said.split_once("successfully on port ");
            let port = port.and_then(|(_, rest)| rest.split_once('.'));
            Ok(format!("127.0.0.1:{}", port.context(said.clone())?.0))
        })
        .await;
        let profile = format!("--user-data-dir={}/profile", browser.home.path().display());
        let mut flags = [&FLAGS[..], &[&profile]].concat();
        // Chromium refuses to run as root in its sandbox.
        flags.extend(geteuid().is_root().then_some("--no-sandbox"));
        let wanted = json!({"capabilities": {"alwaysMatch": {
            "goog:chromeOptions": {"args": flags},
            "goog:loggingPrefs": {"browser": "WARNING"},
        }}});
        let session = browser.post("", wanted).await.expect("starting Chromium");
        browser.session = format!("/session/{}", session["sessionId"].as_str().expect("an ID"));
        browser
    }

    async fn post(&self, path: &str, body: Value) -> Result<Value> {
        let path = format!("{}{path}", self.session);
        let request = json_request(Method::POST, &path, Some(&body));
        let mut reply = send(&self.address, request).await?;
        ensure!(reply.status == 200, "{}", reply.json["value"]["message"]);
        Ok(reply.json["value"].take())
    }

    async fn act(&self, selector: &str, action: &str, body: Value) {
        eventually(&format!("{selector} to take a {action}"), || async {
            let query = json!({"using": "css selector", "value": selector});
            let found = self.post("/element", query).await?;
            let id = found[ELEMENT].as_str().context("it has no ID")?;
            let path = format!("/element/{id}/{action}");
            self.post(&path, body.clone()).await
        })
        .await;
    }

    /// Goes to an address.
    pub async fn open(&self, url: &str) {
        let opened = self.post("/url", json!({"url": url})).await;
        opened.expect("opening a page");
    }

    /// Clicks an element.
    pub async fn click(&self, selector: &str) {
        self.act(selector, "click", json!({})).await;
    }

    /// Replaces the text of a field.
    pub async fn fill(&self, selector: &str, text: &str) {
        self.act(selector, "clear", json!({})).await;
        self.act(selector, "value", json!({"text": text})).await;
    }

    /// Puts text that no key gives into a field.
    pub async fn paste(&self, selector: &str, text: &str) {
        self.click(selector).await;
        let insert = json!({"cmd": "Input.insertText", "params": {"text": text}});
        let pasted = self.post("/goog/cdp/execute", insert).await;
        pasted.expect("pasting");
    }

    /// Presses keys, wherever the focus is. WebDriver has a character for each special one.
    pub async fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        let strokes: Vec<_> = keys.chars().flat_map(stroke).collect();
        let body = json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]});
        self.post("/actions", body).await.expect("pressing keys");
    }

    /// Opens another window, which is used from now on.
    pub async fn open_window(&self, url: &str) {
        let window = self.post("/window/new", json!({"type": "window"})).await;
        let chosen = self
            .post(
                "/window",
                json!({"handle": window.expect("a window")["handle"]}),
            )
            .await;
        chosen.expect("choosing a window");
        self.open(url).await;
    }

    /// Runs the body of a function in the page, and gives what it returns or resolves to.
    pub async fn run(&self, script: &str) -> Value {
        let answer = self
            .post("/execute/sync", json!({"script": script, "args": []}))
            .await;
        answer.expect("running a script")
    }

    /// Waits until an expression is true in the page.
    pub async fn until(&self, expression: &str) {
        eventually(expression, || async {
            ensure!(self.run(&format!("return {expression}")).await == true);
            Ok(())
        })
        .await;
    }

    /// The text of each element that matches, now.
    pub async fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map(it => it.innerText)";
        let call = json!({"script": script, "args": [selector]});
        let texts = self.post("/execute/sync", call).await;
        serde_json::from_value(texts.expect("reading the page")).expect("texts")
    }

    /// Waits until an element that matches holds this text, and returns all of its text.
    pub async fn shows(&self, selector: &str, text: &str) -> String {
        eventually(&format!("{selector} to show {text:?}"), || async {
            let mut texts = self.texts(selector).await.into_iter();
            match texts.find(|it| it.contains(text)) {
                Some(found) => Ok(found),
                None => anyhow::bail!("{}", self.texts("body").await.concat()),
            }
        })
        .await
    }

    /// Waits until so many elements match.
    pub async fn counts(&self, selector: &str, count: usize) {
        eventually(&format!("{count} of {selector}"), || async {
            let texts = self.texts(selector).await;
            ensure!(texts.len() == count, "{texts:?}");
            Ok(())
        })
        .await;
    }

    /// The console's warnings and errors since the last call.
    pub async fn console(&self) -> Vec<String> {
        let entries = self.post("/se/log", json!({"type": "browser"})).await;
        let entries = entries.expect("reading the console");
        let entries = entries.as_array().expect("a list").iter();
        entries.map(|entry| entry["message"].to_string()).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let group = Pid::from_raw(self.driver.id().cast_signed());
        let _gone = killpg(group, Signal::SIGKILL);
        let _reaped = self.driver.wait();
    }
}
