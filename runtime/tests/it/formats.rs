//! Journals that the first release wrote must come to the same reports in every later one.
//!
//! They are exports of simulated cases, a game and a scheduled case, and have between them nearly every sort of event.

use std::{collections::BTreeSet, fs, path::Path};

use planwright_runtime::Engine;
use serde_json::{Value, json};

#[tokio::test]
async fn every_journal_of_format_1_replays_to_the_report_that_it_had() {
    let (folder, mut sorts) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1"), BTreeSet::new());
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl")) {
        let (engine, export) = (Engine::builder().build().unwrap(), fs::read_to_string(&path).unwrap());
        let id = engine.import(&export, None).await.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let then: Value = serde_json::from_str(&fs::read_to_string(path.with_extension("json")).unwrap()).unwrap();
        let now = json!(engine.report(id).await.unwrap());
        assert!(is_within(&then, &now), "{}: {now}", path.display());
        let sort = |line| serde_json::from_str::<Value>(line).unwrap()["type"].as_str().map(str::to_owned);
        sorts.extend(export.lines().filter_map(sort));
    }
    assert!(sorts.len() == 58, "a fixture is missing: {sorts:?}");
}

/// A later report may have more fields, and other words.
fn is_within(then: &Value, now: &Value) -> bool {
    let is_prose = |key: &str| ["reason", "message", "warnings"].contains(&key);
    match (then, now) {
        (Value::Object(then), now) => then.iter().all(|(key, then)| is_prose(key) || is_within(then, &now[key])),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(then, now)| is_within(then, now))
        }
        _ => then == now,
    }
}
