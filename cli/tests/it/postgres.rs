//! The binary on a real PostgreSQL: `cargo xtask services -- cargo test --workspace --test it postgres -- --ignored`.

use std::{env, process::Command};

use serde_json::json;

use crate::{
    sandbox::{ORDER, Sandbox, eventually},
    serve::{post, reaches},
};

/// A new database.
struct Database {
    name: String,
    url: String,
}

impl Database {
    fn new(name: &str) -> Database {
        let name = format!("{name}_{}", std::process::id());
        sql(&format!("CREATE DATABASE {name}"));
        Database { url: format!("{}/{name}", server()), name }
    }

    /// To its clients this is a restart.
    fn set_open(&self, is_open: bool) {
        sql(&format!("ALTER DATABASE {} ALLOW_CONNECTIONS {is_open}", self.name));
        if !is_open {
            sql(&format!(
                "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{}'",
                self.name
            ));
        }
    }
}

fn server() -> String {
    env::var("TEST_POSTGRES").expect("set TEST_POSTGRES")
}

fn sql(statement: &str) {
    let output = Command::new("psql").args([&format!("{}/postgres", server()), "-Xqc", statement]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_rival_is_kept_out_until_a_kill_and_no_hint_shows_the_password() {
    let (sandbox, Database { url, .. }) = (Sandbox::new(ORDER), Database::new("rival"));
    let first = sandbox.start_until("pay", &format!("run case.yaml --id c --store {url}"));
    assert_eq!(sandbox.run(&format!("resume c --store {url}")).status.code(), Some(4));
    first.signal("KILL");
    first.finish();
    let waiting = sandbox.run(&format!("resume c --store {url}"));
    assert_eq!(waiting.status.code(), Some(3));
    let (bare, password) = (url.replace(":scratch-password", ""), "scratch-password");
    assert!(waiting.stderr.contains(&bare) && !waiting.stderr.contains(password), "{waiting}");

    let unverified =
        sandbox.start_with(&format!("list --store {url}"), |it| it.env("PGSSLMODE", "verify-full")).finish();
    assert!(unverified.stderr.contains("certificate"), "{unverified}");
    let keywords = sandbox.run(&format!("run case.yaml --store 'host=127.0.0.1 password={password}'"));
    assert!(keywords.status.code() == Some(2) && !keywords.stderr.contains(password), "{keywords}");

    let settle = format!("settle c r1 --output '\"paid\"' --store {bare}");
    assert_eq!(sandbox.start_with(&settle, |it| it.env("PGPASSWORD", password)).finish().status.code(), Some(0));
    assert_eq!(sandbox.lines("started"), ["quote", "pay", "ship"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn while_the_database_is_down_nothing_starts_and_a_server_goes_on_when_it_is_back() {
    let (sandbox, database) = (Sandbox::new(ORDER), Database::new("outage"));
    sandbox.write("quote.gate", "");
    let server = sandbox.start(&format!("serve case.yaml --port 0 --store {}", database.url));
    let start = |id| post(&server.url(), "/api/cases", json!({ "definition": "order", "id": id }));
    assert_eq!(start("c"), 201);
    eventually("quote starts", || sandbox.lines("started").len() == 1);

    database.set_open(false);
    sandbox.release("quote");
    server.wait_until_it_says("the last results could not be stored");
    assert_eq!(start("d"), 503);
    assert_eq!(sandbox.lines("started"), ["quote"]);

    database.set_open(true);
    reaches(&sandbox, &format!("c --store {}", database.url), r#""status": "achieved""#);
    assert_eq!(sandbox.lines("started"), ["quote", "quote", "pay", "ship"]);
    server.signal("TERM");
    let log = server.finish().stderr;
    assert!(
        log.contains("PostgreSQL at `postgres://planwright@127.0.0.1") && !log.contains("scratch-password"),
        "{log}"
    );
}
