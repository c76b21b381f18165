//! Headless Chromium, through the few WebDriver commands that the tests need.

#![expect(missing_docs, reason = "it is for this workspace's tests alone")]

use std::{os::unix::fs::MetadataExt, time::Duration};

use reqwest::Client;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::unix::pipe::pipe,
    process::{Child, Command},
    time::{Instant, sleep, timeout},
};

/// The longest that anything is waited for.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub const LEFT: &str = "\u{e012}";
pub const END: &str = "\u{e010}";
pub const RIGHT: &str = "\u{e014}";
pub const HOME: &str = "\u{e011}";
pub const DOWN: &str = "\u{e015}";
pub const ENTER: &str = "\u{e007}";

const FLAGS: &[&str] = &[
    "--headless",
    "--window-size=1280,800",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    // Chromium ends when the pipe closes, so it does not outlive a driver that is killed.
    "--remote-debugging-pipe",
    // It reaches the page and nothing else.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

pub struct Browser {
    client: Client,
    /// The URL to which a command's name is added.
    session: String,
    _driver: Child,
    _profile: TempDir,
}

impl Browser {
    pub async fn visit(url: &str) -> Self {
        let profile = TempDir::new().unwrap();
        let mut driver = Command::new("chromedriver");
        driver.arg("--port=0").env("TMPDIR", profile.path());
        let (driver, port) = start(driver, |line| {
            Some(line.split_once("started successfully on port ")?.1.trim_end_matches('.').to_owned())
        })
        .await;

        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let flags = Vec::from_iter(FLAGS.iter().chain(is_root.then_some(&"--no-sandbox")));
        let wanted = json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "WARNING" } });
        let session = format!("http://127.0.0.1:{port}");
        let mut browser = Browser { client: client(), session, _driver: driver, _profile: profile };
        let opened = browser.ask("session", json!({ "capabilities": { "alwaysMatch": wanted } })).await;
        browser.session += &format!("/session/{}", opened["sessionId"].as_str().unwrap());
        browser.go_to(url).await;
        browser
    }

    pub async fn go_to(&self, url: &str) {
        self.ask("url", json!({ "url": url })).await;
    }

    pub async fn click(&self, selector: &str) {
        self.ask(&format!("element/{}/click", self.element(selector).await), json!({})).await;
    }

    pub async fn press(&self, selector: &str, key: &str) {
        self.ask(&format!("element/{}/value", self.element(selector).await), json!({ "text": key })).await;
    }

    pub async fn resize(&self, width: u32, height: u32) {
        self.ask("window/rect", json!({ "width": width, "height": height })).await;
    }

    pub async fn evaluate(&self, expression: &str) -> Value {
        self.ask("execute/sync", json!({ "script": format!("return {expression}"), "args": [] })).await
    }

    /// Waits until a JavaScript expression has the value expected.
    pub async fn finds(&self, expression: &str, expected: Value) {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let found = self.evaluate(expression).await;
            if found == expected {
                return;
            }
            assert!(Instant::now() < deadline, "`{expression}` is {found}, not {expected}");
            sleep(Duration::from_millis(50)).await;
        }
    }

    /// Waits until the visible elements that match a selector have these texts.
    pub async fn shows(&self, selector: &str, texts: &[&str]) {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        self.finds(&format!("{all}.filter(e => e.checkVisibility()).map(e => e.textContent)"), json!(texts)).await;
    }

    /// The errors and warnings in the console.
    pub async fn complaints(&self) -> Value {
        self.ask("se/log", json!({ "type": "browser" })).await
    }

    pub async fn close(self) {
        self.client.delete(&self.session).send().await.unwrap();
    }

    async fn element(&self, selector: &str) -> String {
        let found = self.ask("element", json!({ "using": "css selector", "value": selector })).await;
        found["element-6066-11e4-a52e-4f735466cecf"].as_str().unwrap().to_owned()
    }

    async fn ask(&self, command: &str, body: Value) -> Value {
        let response = self.client.post(format!("{}/{command}", self.session)).json(&body).send().await.unwrap();
        let succeeded = response.status().is_success();
        let value = response.json::<Value>().await.unwrap()["value"].take();
        assert!(succeeded, "`{command}` with {body} failed: {}", value["message"]);
        value
    }
}

/// A client that uses no proxy.
pub fn client() -> Client {
    // reqwest wants a provider even for plain HTTP. Another test may have installed it already.
    #[allow(deprecated, reason = "it is never used, and aws-lc takes minutes to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().timeout(PATIENCE * 2).build().unwrap()
}

/// Starts a server, and reads what it prints on either stream until `address` finds where it listens.
pub async fn start(mut command: Command, address: fn(&str) -> Option<String>) -> (Child, String) {
    let (writer, reader) = pipe().unwrap();
    let output = writer.into_blocking_fd().unwrap();
    let spawned = command.stdout(output.try_clone().unwrap()).stderr(output).kill_on_drop(true).spawn();
    let child = spawned.unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.as_std()));
    // It holds the pipe open, which would hide the end of the output.
    drop(command);
    let mut lines = BufReader::new(reader).lines();
    let search = async {
        loop {
            if let Some(found) = address(&lines.next_line().await.unwrap().expect("the server has ended")) {
                return found;
            }
        }
    };
    let found = timeout(PATIENCE, search).await.expect("the server has not said where it listens");
    // It would block if its pipe filled, and fail if it closed.
    tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
    (child, found)
}
