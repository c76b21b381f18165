//! Properties of generated cases: graphs of steps and tasks, with every step key and every kind of failure.

use std::collections::{HashMap, HashSet};

use planwright_runtime::{
    Answer, CaseStatus, Engine, Event, ExternalSignal, GoalReport, GoalStatus, NoteKind, Reply, Report, Selection,
    StepKind, StepReport, StepStatus, WaitingKind,
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Map, Value, json};

use crate::{
    stores::{Watched, journal_of},
    world::{Ledger, World, and, answer, case, output},
};

#[derive(Clone, Debug)]
struct Step {
    /// One bit for each earlier step that it waits for.
    after: u8,
    work: Work,
    flow: Flow,
}

#[derive(Clone, Debug)]
struct Flow {
    when: Option<bool>,
    any: bool,
    /// How many items, and whether one at a time.
    each: Option<(usize, bool)>,
    /// After how many runs `until` holds, out of at most two.
    repeat: Option<usize>,
    catch: bool,
    /// How the undo's first attempt ends.
    undo: Option<&'static str>,
}

#[derive(Clone, Debug)]
enum Work {
    /// With `shared`, it is the same action as the first shared one in each other method of its task.
    Action { capability: &'static str, ms: u64, first: Vec<&'static str>, fails: bool, shared: bool },
    /// For a signal, or else for a timer.
    Wait { signal: bool },
    /// With `deferred`, its guards wait for a result.
    Task { methods: Vec<Vec<Step>>, deferred: bool },
}

fn steps(work: impl Strategy<Value = Work>) -> impl Strategy<Value = Vec<Step>> {
    let (sometimes, maybe) = (|| prop::bool::weighted(0.2), 0.15);
    let (when, each) =
        (prop::option::weighted(maybe, any::<bool>()), prop::option::weighted(maybe, (0..3_usize, any::<bool>())));
    let undo = prop::option::weighted(0.4, select(&["well", "well", "lost", "fails"][..]));
    let flow = (when, sometimes(), each, prop::option::weighted(maybe, 1..4_usize), sometimes(), undo)
        .prop_map(|(when, any, each, repeat, catch, undo)| Flow { when, any, each, repeat, catch, undo });
    vec((any::<u8>(), work, flow).prop_map(|(after, work, flow)| Step { after, work, flow }), 1..5)
}

/// Tasks nest up to `depth` deep inside each goal's own.
fn cases(depth: u32) -> impl Strategy<Value = Value> {
    let capability = select(&["read", "write", "write", "idempotent"][..]);
    let action =
        (capability, 0..30_u64, vec(select(&["again", "lost"][..]), 0..2), prop::bool::weighted(0.15), any::<bool>())
            .prop_map(|(capability, ms, first, fails, shared)| Work::Action { capability, ms, first, fails, shared });
    let leaf = prop_oneof![8 => action, 1 => any::<bool>().prop_map(|signal| Work::Wait { signal })];
    let work = leaf.prop_recursive(depth, 24, 4, |inner| {
        (vec(steps(inner), 1..3), any::<bool>()).prop_map(|(methods, deferred)| Work::Task { methods, deferred })
    });
    (vec((0..2, steps(work)), 1..3), 1..5).prop_map(|(goals, parallel)| {
        let mut tasks = Map::new();
        let goals = goals.iter().enumerate().map(|(n, (priority, steps))| {
            let (look, name) = (json!({ "id": "look", "do": "read", "with": { "out": true }, "save": "seen" }), format!("g{n}"));
            let body = write_task(&name, std::slice::from_ref(steps), false, &mut tasks);
            (name, json!({ "priority": priority, "steps": [look, { "id": "body", "do": body, "with": { "at": "" } }] }))
        });
        json!({ "goals": goals.collect::<Value>(), "tasks": tasks, "limits": { "parallel": parallel, "revisions": 1_000 } })
    })
}

/// Every action's input has a `name` that only its twins in other methods share. An id says what the checks must know.
fn write_task(task: &str, methods: &[Vec<Step>], deferred: bool, tasks: &mut Map<String, Value>) -> String {
    let mut written = Vec::new();
    for (m, steps) in methods.iter().enumerate() {
        let (mut ids, mut twin) = (Vec::new(), Some(format!("twin of {task}${{params.at}}")));
        let steps = steps.iter().enumerate().map(|(s, Step { after, work, flow })| {
            let after: Vec<String> = (0..s)
                .filter(|earlier| after >> earlier & 1 == 1)
                .map(|earlier| String::clone(&ids[earlier]))
                .collect();
            let own = format!("{task}_m{m}s{s}");
            let passes = [flow.each.map(|_| "[${item}]"), flow.repeat.map(|_| "#${iteration}")];
            let at: String = ["${params.at}"].into_iter().chain(passes.into_iter().flatten()).collect();
            let mut name = format!("{own}{at}");
            let mut step = match work {
                Work::Action { shared: true, .. } if passes == [None; 2] && twin.is_some() => {
                    name = twin.take().unwrap();
                    json!({ "do": "write", "with": { "name": name, "ms": 15 } })
                }
                Work::Action { capability, ms, first, fails, .. } => {
                    json!({ "do": capability, "with": { "name": name, "ms": ms, "first": first, "fails": fails } })
                }
                Work::Wait { signal: true } => json!({ "do": "hook", "with": { "event": name } }),
                Work::Wait { signal: false } => json!({ "do": "nap", "with": { "for": "20ms" } }),
                Work::Task { methods, deferred } => {
                    json!({ "do": write_task(&own, methods, *deferred, tasks), "with": { "at": at } })
                }
            };
            let any = flow.any && !after.is_empty();
            let marks = [
                (any, "_any"),
                (flow.each.is_some_and(|(_, single)| single), "_single"),
                (flow.undo.is_some(), "_undo"),
            ];
            ids.push(marks.iter().filter(|(has, _)| *has).fold(format!("m{m}s{s}"), |id, (_, mark)| id + mark));
            (step["id"], step["after"], step["join"]) =
                (json!(ids[s]), json!(after), json!(if any { "any" } else { "all" }));
            write_flow(step, flow, &name)
        });
        written.push(json!({ "name": format!("m{m}"), "when": deferred.then_some("context.seen"), "steps": steps.collect::<Value>() }));
    }
    tasks.insert(task.to_owned(), json!({ "methods": written }));
    task.to_owned()
}

fn write_flow(mut step: Value, flow: &Flow, name: &str) -> Value {
    step["when"] = json!(flow.when.map(|holds| format!("context.seen == {holds}")));
    step["for_each"] = json!(flow.each.map(|(items, _)| Vec::from_iter(0..items)));
    step["parallel"] = json!(flow.each.and_then(|(_, single)| single.then_some(1)));
    step["repeat"] =
        json!(flow.repeat.map(|runs| json!({ "until": format!("iteration + 1 == {runs}"), "max": 2, "every": "5ms" })));
    step["catch"] = if flow.catch { json!(["failed"]) } else { json!([]) };
    let undo = |ends| json!({ "name": format!("undo {name}"), "first": [ends], "fails": ends == "fails" });
    step["undo"] = json!(flow.undo.map(|ends| json!({ "do": "write", "with": undo(ends) })));
    step
}

/// The same case, with every action rated and routed, a companion in every method, and goals that may be abandoned.
fn with_learning(mut keys: Value, setbacks: u32) -> Value {
    let routed = |keys| and(keys, json!({ "workers": { "ann": null, "bob": null }, "recall": "${input}" }));
    keys["capabilities"] = json!({
        "read": routed(json!({ "risk": "read", "scope": "task" })),
        "write": routed(json!({})),
        "idempotent": routed(json!({ "repeatable": true })),
        "watch": routed(json!({ "risk": "read", "scope": if setbacks.is_multiple_of(2) { "case" } else { "step" } })),
    });
    keys["classifiers"] = json!({ "slow": { "medium": "has(action.input.ms)" } });
    keys["agents"] = json!({ "default": { "memory": { "lasting": true }, "abandon": { "after": setbacks } } });
    for task in keys["tasks"].as_object_mut().unwrap().values_mut() {
        for method in task["methods"].as_array_mut().unwrap() {
            let watch =
                json!({ "do": "watch", "companion": true, "after": [], "with": { "ms": 25 }, "for_each": [1, 2] });
            let id = json!({ "id": format!("{}watch", method["name"].as_str().unwrap()) });
            method["steps"].as_array_mut().unwrap().push(and(watch, id));
        }
    }
    keys
}

/// Runs the case to its end, sending each signal that it waits for and settling each doubt from the workers' own record.
async fn finish(engine: &Engine, world: &World) -> Report {
    let mut report = engine.run(case()).await.unwrap();
    while let Some(request) = report.waiting.first() {
        let happened = world.ledger().done.iter().any(|job| job.input == request.input);
        let reply = match (request.kind, request.reason.starts_with("the undo failed")) {
            (WaitingKind::Event, _) => None,
            (_, true) => Some(Reply::Fail),
            _ => Some(if happened { Reply::Output(output(&request.input)) } else { Reply::Retry }),
        };
        report = match reply {
            Some(reply) => answer(engine, Answer::new(&request.id, reply)).await,
            None => answer(engine, ExternalSignal::new(request.event.clone().unwrap())).await,
        };
    }
    assert!(report.status.has_ended(), "it is {} with nothing to wait for", report.status);
    report
}

/// In a goal that was lost, each step that completed had its undo tried; in any other, none had.
fn assert_undone(report: &Report) {
    for goal in &report.goals {
        let undos: HashSet<_> = goal.steps.iter().filter_map(|step| step.id.strip_suffix("/undo")).collect();
        assert!(goal.status != GoalStatus::Achieved || undos.is_empty());
        let has_undo =
            |id: &str| id.rsplit('/').find(|part| part.parse::<u8>().is_err()).is_some_and(|id| id.ends_with("_undo"));
        let left = goal
            .steps
            .iter()
            .filter(|step| goal.status != GoalStatus::Achieved && step.status == StepStatus::Completed);
        for step in left.filter(|step| has_undo(&step.id) && matches!(step.kind, StepKind::Action | StepKind::Task)) {
            // Twins share one undo, which is on the row of the last of them.
            let tried = |other: &StepReport| other.input == step.input && undos.contains(other.id.as_str());
            assert!(goal.steps.iter().any(tried), "{} was not undone", step.id);
        }
    }
}

fn assert_nothing_done_twice(ledger: &Ledger) {
    let mut names = HashSet::new();
    for job in ledger.done.iter().filter(|job| job.capability != "read" && job.capability != "watch") {
        assert!(names.insert(&job.input["name"]), "{} was done twice", job.step);
    }
}

async fn assert_ordered(engine: &Engine, report: &Report, parallel: usize) {
    let rows =
        report.goals.iter().flat_map(|goal| goal.steps.iter().map(|step| ((goal.name.clone(), step.id.clone()), step)));
    let rows: HashMap<_, _> = rows.collect();
    let (mut passed, mut running, mut planned, mut passes) =
        (HashSet::new(), HashSet::new(), HashSet::new(), HashMap::new());
    let mut history = engine.history("c").await.unwrap();
    while let Some(entry) = history.next().await.unwrap() {
        if let Event::PlanAdopted { item, revision: None, .. } = entry.event {
            assert!(planned.insert(item), "{entry}, for the second time");
        }
        let Some(key) = entry.goal.clone().zip(entry.step.clone()) else { continue };
        running.remove(&key);
        let single = key
            .1
            .rsplit_once('/')
            .filter(|(each, pass)| pass.parse::<u8>().is_ok() && each.rsplit('/').next().unwrap().contains("_single"));
        match entry.event {
            Event::StepStarted { .. } | Event::StepWaiting { .. } => {
                let mut awaited = rows[&key].after.iter().map(|step| passed.contains(&(key.0.clone(), step.clone())));
                let any = key.1.rsplit('/').next().unwrap().contains("_any");
                assert!(if any { awaited.any(|it| it) } else { awaited.all(|it| it) }, "{entry} too soon");
                if let Some((each, pass)) = single {
                    let open = passes.entry((key.0.clone(), each.to_owned())).or_insert(pass.to_owned());
                    assert_eq!(open, pass, "{entry} beside another item");
                }
                let works = rows[&key].kind == StepKind::Action && matches!(entry.event, Event::StepStarted { .. });
                running.extend(works.then_some(key));
                assert!(running.len() <= parallel);
            }
            Event::StepCompleted { .. }
            | Event::StepSkipped { .. }
            | Event::StepFailed { .. }
            | Event::StepCancelled { .. } => {
                single.inspect(|(each, _)| _ = passes.remove(&(key.0.clone(), (*each).to_owned())));
                let lets_on =
                    matches!(entry.event, Event::StepCompleted { .. } | Event::StepSkipped { .. }) || rows[&key].caught;
                assert!(!lets_on || passed.insert(key), "{entry} twice");
            }
            _ => {}
        }
    }
    let open = [StepStatus::Pending, StepStatus::Running, StepStatus::InDoubt];
    assert!(rows.values().all(|step| !open.contains(&step.status)));
    assert_undone(report);
}

/// How far an abandoned method, a failed loop or a losing branch had got depends on timing, so rows are compared only
/// where there was none.
fn ending(report: &Report) -> (CaseStatus, Vec<Value>) {
    let goal = |goal: &GoalReport| {
        let races =
            |step: &StepReport| step.id.contains("_any") || (step.kind == StepKind::ForEach && step.error.is_some());
        let calm = goal.revision == 0 && !goal.steps.iter().any(races);
        let rows = goal.steps.iter().filter(|_| calm).map(|step| json!([step.id, step.status, step.output]));
        json!([goal.status, goal.output, rows.collect::<Value>()])
    };
    (report.status, report.goals.iter().map(goal).collect())
}

fn paused(test: impl Future<Output = ()>) {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap().block_on(test);
}

/// A fixed seed and this many cases, unless `PROPTEST_CASES` asks for a run on fresh seeds.
pub(crate) fn seeded(cases: u32) -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => config,
        None => Config { cases, rng_seed: RngSeed::Fixed(2), ..config },
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_step_starts_before_its_dependencies_or_completes_twice(keys in cases(3)) {
        paused(async {
            let world = World::default();
            let engine = world.builder(keys.clone()).build().unwrap();
            let report = finish(&engine, &world).await;
            assert_ordered(&engine, &report, keys["limits"]["parallel"].as_u64().unwrap() as usize).await;
            assert_nothing_done_twice(&world.ledger());
        });
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn learning_changes_none_of_that_and_leaves_no_load(keys in cases(2), setbacks in 1..5_u32) {
        paused(async {
            let world = World::default();
            let engine = world.builder(with_learning(keys, setbacks)).build().unwrap();
            let report = finish(&engine, &world).await;
            assert_ordered(&engine, &report, usize::MAX).await;
            assert_nothing_done_twice(&world.ledger());
            assert_eq!(engine.memory().list(&Selection::all().kind(NoteKind::Assignment)).await.unwrap(), []);
        });
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_committed_prefix_resumes_to_the_same_end(keys in cases(1)) {
        paused(async {
            let world = World::default();
            let journal = Watched::new(&world, 0..0);
            let unbroken = finish(&world.builder(keys.clone()).store(journal.clone()).build().unwrap(), &world).await;
            let commits = journal.commits();
            for kept in 1..commits.len() {
                // The crash comes right after a commit, or just before the next one, with more work done.
                for (_, record) in &commits[kept - 1..=kept] {
                    let world = World::from(record.clone());
                    let prefix = journal_of(commits[..kept].iter().map(|(commit, _)| commit.clone())).await;
                    let engine = world.builder(keys.clone()).store(prefix).build().unwrap();
                    let resumed = finish(&engine, &world).await;
                    assert_eq!(ending(&resumed), ending(&unbroken), "after {kept} commits");
                    assert_ordered(&engine, &resumed, usize::MAX).await;
                    assert_nothing_done_twice(&world.ledger());
                }
            }
        });
    }
}
