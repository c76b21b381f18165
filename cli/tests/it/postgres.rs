//! The binary on a real PostgreSQL: `cargo xtask services -- cargo test --test it postgres -- --ignored`.

use serde_json::json;

use crate::{
    sandbox::{ORDER, Sandbox, eventually},
    serve::{post, reaches},
    services::{Database, Outage},
};

#[test]
#[ignore = "needs PostgreSQL"]
fn a_rival_is_kept_out_until_a_kill_and_no_hint_shows_the_password() {
    let (sandbox, database) = (Sandbox::new(ORDER), Database::new("rival"));
    let url = &database.url;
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

    let outage = Outage::of("postgres");
    sandbox.release("quote");
    server.wait_until_it_says("the last results could not be stored");
    assert_eq!(start("d"), 503);
    assert_eq!(sandbox.lines("started"), ["quote"]);

    drop(outage);
    reaches(&sandbox, &format!("c --store {}", database.url), r#""status": "achieved""#);
    assert_eq!(sandbox.lines("started"), ["quote", "quote", "pay", "ship"]);
    server.signal("TERM");
    let log = server.finish().stderr;
    assert!(
        log.contains("PostgreSQL at `postgres://planwright@127.0.0.1") && !log.contains("scratch-password"),
        "{log}"
    );
}
