//! Many cases on three workers, which are killed again and again, with a restart of the database in the middle.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use planwright_browser::client;
use serde_json::{Value, json};

use super::Site;
use crate::{
    sandbox::within,
    serve::{block_on, post},
    services::Outage,
};

const CASES: usize = 200;
const WRITES: [&str; 4] = ["pack", "bill", "label", "ship"];
const KILLS: usize = 4;
const CASE: &str = r#"
name: order
capabilities:
  write: &write { worker: { command: [sh, write.sh, "${input.case}", "${input.what}"] }, with: { case: "${context.case}" } }
  final: { <<: *write, risk: irreversible }
  cool: { worker: { wait: { for: 2s } } }
goals:
  order:
    steps:
      - { id: pack, do: write, with: { what: pack } }
      - { id: bill, do: write, with: { what: bill }, after: [] }
      - { id: label, do: write, with: { what: label }, after: [] }
      - { id: cool, do: cool, after: [pack, bill, label] }
      - { id: ship, do: final, with: { what: ship } }
"#;
/// Each line of the ledger has a case, a write and the worker's process.
const WRITE: &str = r#"echo "$1 $2 $PPID" >>ledger; sleep 0.2"#;

fn get(url: &str, path: &str) -> Value {
    block_on(async { client().get(format!("{url}{path}")).send().await.unwrap().json().await.unwrap() })
}

#[test]
#[ignore = "needs Temporal"]
fn every_case_ends_and_no_write_is_repeated() {
    let site = Site::new("storm", CASE);
    site.sandbox.write("write.sh", WRITE);
    let mut workers = Vec::from_iter((0..3).map(|_| site.worker("--slots 8")));
    let server = site.start("serve case.yaml --port 0");
    let url = server.url();
    for id in (0..CASES).map(|number| format!("c{number}")) {
        assert_eq!(post(&url, "/api/cases", json!({ "definition": "order", "id": id, "input": { "case": id } })), 201);
    }

    let ledger = || site.sandbox.lines("ledger");
    let (first, mut faults, mut doubts) = (ledger().len(), 0, HashSet::new());
    let between_faults = (CASES * WRITES.len() - first) / (KILLS + 3);
    within(Duration::from_secs(600), "every case has completed", || {
        if faults <= KILLS && ledger().len() >= first + faults * between_faults {
            if faults == KILLS / 2 {
                drop(Outage::of("postgres"));
            } else {
                workers[faults % 3].signal("KILL");
                workers[faults % 3] = site.worker("--slots 8");
            }
            faults += 1;
        }
        // Each fault frees a share of the cases to ship, so that the work cannot end before the faults do.
        let may_ship = |case: &str| case[1..].parse::<usize>().unwrap() < (faults + 1) * CASES / (KILLS + 2);
        // As a person would: approvals are given, and a doubt is settled by the ledger.
        for request in get(&url, "/api/inbox?limit=200")["entries"].as_array().into_iter().flatten() {
            let [case, id, step] = ["case", "id", "step"].map(|key| request[key].as_str().unwrap());
            let is_made = || ledger().iter().any(|line| line.starts_with(&format!("{case} {step} ")));
            let (verb, body) = match request["kind"].as_str().unwrap() {
                "approval" if may_ship(case) => ("approve", json!({})),
                "in_doubt" if is_made() => ("settle", json!({ "output": "" })),
                "in_doubt" => ("settle", json!({ "retry": true })),
                _ => continue,
            };
            doubts.extend((verb == "settle").then(|| format!("{case} {id}")));
            post(&url, &format!("/api/cases/{case}/requests/{id}/{verb}"), body);
        }
        std::thread::sleep(Duration::from_millis(500));
        get(&url, "/api/cases?status=completed&limit=500")["cases"].as_array().is_some_and(|all| all.len() == CASES)
    });
    assert_eq!(faults, KILLS + 1);

    let (mut writes, mut by_process) = (HashSet::new(), HashMap::<_, usize>::new());
    let ledger = ledger();
    for (write, process) in ledger.iter().map(|line| line.rsplit_once(' ').unwrap()) {
        assert!(writes.insert(write), "`{write}` was made twice");
        *by_process.entry(process).or_default() += 1;
    }
    assert_eq!(writes.len(), CASES * WRITES.len());
    assert!(by_process.values().filter(|&&made| made >= CASES / 10).count() >= 3, "{by_process:?}");
    println!("{} writes by {:?}; {} doubts", writes.len(), by_process.values(), doubts.len());
}
