//! The binary on a real Temporal and PostgreSQL:
//! `cargo xtask services -- cargo test --features temporal -p planwright --test it temporal:: -- --ignored`.

mod outages;
mod storm;

use std::{process::Command, thread, time::Duration};

use serde_json::Value;

use crate::{
    sandbox::{ORDER, Process, Sandbox, eventually, within},
    services::{Database, setting, succeed},
    transcript::Outcome,
};

/// A sandbox with a database and a namespace of its own.
struct Site {
    sandbox: Sandbox,
    address: String,
    namespace: String,
    database: Database,
}

impl Site {
    fn new(name: &str, case: &str) -> Site {
        let (database, namespace) = (Database::new(name), format!("{name}-{}", std::process::id()));
        let site = Site { sandbox: Sandbox::new(case), address: setting("TEST_TEMPORAL"), namespace, database };
        site.temporal("operator namespace create");
        site
    }

    /// Temporal's own command line.
    fn temporal(&self, arguments: &str) -> String {
        let mut command = Command::new("temporal");
        succeed(command.args(arguments.split(' ')).args(["--address", &self.address, "--namespace", &self.namespace]))
    }

    fn start(&self, arguments: &str) -> Process<'_> {
        let settings = [
            ("PLANWRIGHT_STORE", &self.database.url),
            ("PLANWRIGHT_TEMPORAL", &self.address),
            ("TEMPORAL_NAMESPACE", &self.namespace),
        ];
        self.sandbox.start_with(arguments, |command| command.envs(settings))
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.start(arguments).finish()
    }

    fn worker(&self, flags: &str) -> Process<'_> {
        let worker = self.start(&format!("worker {flags}"));
        worker.wait_until_it_says("working on");
        worker
    }

    /// Starts the case `c`, and returns once `worker` is at work, where it stays until it is released.
    fn start_until(&self, worker: &str) -> Process<'_> {
        self.sandbox.write(&format!("{worker}.gate"), "");
        let process = self.start("run case.yaml --id c");
        eventually(&format!("{worker} starts"), || self.sandbox.lines("started").iter().any(|name| name == worker));
        process
    }

    fn report(&self, id: &str) -> Value {
        serde_json::from_str(&self.run(&format!("status {id} --json")).stdout).unwrap()
    }

    fn reaches(&self, id: &str, status: &str) {
        eventually(&format!("{id} is {status}"), || self.report(id)["status"] == status);
    }
}

const FILM: &str = r#"
name: film
context: { script: a-private-value }
capabilities:
  nap: { worker: { wait: { for: 300ms } } }
  render: { queue: gpu, with: { script: "${context.script}" }, worker: { command: [sh, work.sh, render] } }
  publish: { risk: irreversible, worker: { command: [sh, work.sh, publish] } }
goals:
  film: { steps: [{ do: nap }, { do: render }, { do: publish }] }
"#;

#[test]
#[ignore = "needs Temporal"]
fn a_step_waits_for_a_worker_on_its_queue_and_no_value_reaches_temporal() {
    let site = Site::new("queues", FILM);
    let run = site.start("run case.yaml --id c");
    run.wait_until_it_says("It needs a `planwright worker`");
    let _worker = site.worker("");
    run.wait_until_it_says("put on the queue `gpu`");
    thread::sleep(Duration::from_secs(1));
    assert_eq!(site.sandbox.lines("started"), [""; 0]);
    let status = site.run("status c").stdout;
    assert!(status.contains("queue gpu") && status.contains("It is with Temporal"), "{status}");

    let _gpu = site.worker("--queue gpu");
    run.finish().exits(3);
    let history = site.temporal("workflow show --workflow-id c --detailed");
    assert!(history.contains("render") && history.contains("TimerFired"), "{history}");
    assert!(!history.contains("a-private-value") && !history.contains("render done"), "{history}");

    // With no way to Temporal, a command leaves the case alone, and the workers find its message.
    assert!(site.run("resume c --temporal ''").exits(4).stderr.contains("--here"));
    assert!(site.run("approve c r2 --temporal ''").exits(0).stderr.contains("is with Temporal"));
    site.reaches("c", "completed");
    assert_eq!(site.sandbox.lines("started"), ["render", "publish"]);
    assert!(site.run("why c render").stdout.contains("it was taken at"));
}

#[test]
#[ignore = "needs Temporal"]
fn a_case_moves_to_temporal_and_back() {
    let site = Site::new("moves", &FILM.replace("{ do: nap }", "{ do: publish }"));
    site.run("run case.yaml --id c --temporal ''").exits(3);
    let worker = site.worker("");
    let approving = site.start("approve c r1");
    approving.wait_until_it_says("put on the queue `gpu`");
    approving.signal("INT");
    assert!(approving.finish().exits(130).stderr.contains("goes on with Temporal's workers"));
    worker.signal("TERM");
    worker.finish().exits(0);

    assert_eq!(site.run("resume c --here --json").exits(3).json()["waiting"][0]["kind"], "approval");
    site.run("approve c r2 --temporal ''").exits(0);
    assert_eq!(site.sandbox.lines("finished"), ["publish", "render", "publish"]);
}

#[test]
#[ignore = "needs Temporal"]
fn a_long_case_continues_as_new_around_a_step_that_is_still_running() {
    let case = r#"
name: long
capabilities:
  slow: { timeout: 10m, worker: { command: [sh, work.sh, slow] } }
  tick: { worker: { command: [sh, work.sh, tick] } }
goals:
  long: { steps: [{ do: slow }, { do: tick, after: [], repeat: { until: iteration == 399, max: 400 } }] }
"#;
    let site = Site::new("long", case);
    let (_worker, run) = (site.worker(""), site.start_until("slow"));
    let ticks = || site.sandbox.lines("finished").len();
    within(Duration::from_secs(300), "the ticks are done", || ticks() == 400);
    site.sandbox.release("slow");
    run.finish().exits(0);
    assert_eq!(site.sandbox.lines("started").len(), 401);
    assert!(site.temporal("workflow list").contains("ContinuedAsNew"));
}

#[test]
#[ignore = "needs Temporal"]
fn a_case_with_more_steps_ready_than_a_workflow_may_queue_has_the_rest_queued_later() {
    let case = format!(
        r#"
name: wide
context: {{ items: {:?} }}
limits: {{ parallel: 2000 }}
capabilities:
  tick: {{ queue: gpu, worker: {{ command: [sh, -c, echo >> ticks] }} }}
goals:
  wide: {{ steps: [{{ do: tick, for_each: "${{context.items}}" }}] }}
"#,
        [0; 1_010]
    );
    let site = Site::new("wide", &case);
    let _worker = site.worker("");
    let run = site.start("run case.yaml --id c --json");
    let pending = || site.temporal("workflow describe --workflow-id c").contains("Pending Activities: 1000");
    eventually("the workflow runs", || site.temporal("workflow list").contains("Running"));
    within(Duration::from_secs(120), "as many as may be are queued", pending);

    let _gpu = site.worker("--queue gpu");
    within(Duration::from_secs(400), "the ticks are done", || site.sandbox.lines("ticks").len() >= 1_010);
    run.finish().exits(0);
    assert_eq!(site.sandbox.lines("ticks").len(), 1_010);
}

#[test]
#[ignore = "needs Temporal"]
fn wrong_settings_are_named_and_nothing_is_stored() {
    let site = Site::new("settings", ORDER);
    let refusal = |arguments| site.run(arguments).exits(2).stderr;
    assert!(refusal("run case.yaml --store :memory:").contains("cannot share `:memory:`"));
    assert!(refusal("worker --queue ''").contains("a value is required"));
    assert!(!refusal("run case.yaml --temporal ada:secret@127.0.0.1:1").contains("secret"));
    let elsewhere = format!("run case.yaml --temporal {}", site.address);
    let elsewhere = site.sandbox.start_with(&elsewhere, |it| it.env("TEMPORAL_NAMESPACE", "nowhere")).finish();
    assert!(elsewhere.exits(2).stderr.contains("has no namespace `nowhere`"));
    assert_eq!(site.run("list --json").stdout.trim(), "[]");
}
