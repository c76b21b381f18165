//! The library's front door.

use planwright_runtime::{
    Capability, CaseStatus, Engine, EngineError, Goal, Job, Listing, NewCase, ProblemCode, Step, WorkError, worker_fn,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::world::{World, case, flow};

#[derive(Deserialize, JsonSchema)]
struct Order {
    count: u32,
}

#[derive(Serialize, JsonSchema)]
struct Bill {
    total: u32,
}

fn shop() -> Engine {
    let price = async |order: Order, job: Job| {
        Ok(Bill { total: order.count * job.context.get("price").map_or(0, |it| it.as_u64().unwrap() as u32) })
    };
    Engine::builder()
        .capability(Capability::new("price", "Price an order."), price)
        .capability(Capability::new("parse", "Read a number."), || async { Ok("many".parse::<u32>()?) })
        .capability(Capability::new("crash", "Panic."), || async {
            None::<u32>.map(Ok::<_, WorkError>).expect("oh no")
        })
        .build()
        .unwrap()
}

fn goal(steps: impl IntoIterator<Item = Step>) -> Goal {
    Goal::new("g", "").steps(steps)
}

#[tokio::test]
async fn a_closure_gets_typed_input_and_its_job() {
    let case = NewCase::new().input("price", 7).goal(goal([Step::new("price").with("count", 6)]));
    assert_eq!(*shop().run(case).await.unwrap().goals[0].output, json!({ "total": 42 }));
}

#[tokio::test]
async fn the_types_of_a_closure_check_the_plan_before_it_runs() {
    let steps = [
        Step::new("price"),
        Step::new("price").with("count", "${steps.price.totl}"),
        Step::new("price").with("count", "six"),
    ];
    let Err(EngineError::Invalid(problems)) = shop().run(goal(steps)).await else { panic!("it ran") };
    let codes: Vec<_> = problems.iter().map(|problem| problem.code).collect();
    assert_eq!(codes, [ProblemCode::MissingInput, ProblemCode::UnknownField, ProblemCode::InvalidInput]);
}

#[tokio::test]
async fn an_error_fails_only_its_step_and_a_write_that_panics_is_in_doubt() {
    let steps = [Step::new("parse"), Step::new("crash").at_once(), Step::new("price").with("count", 1).at_once()];
    let report = shop().run(goal(steps)).await.unwrap();
    let errors: Vec<_> =
        report.goals[0].steps.iter().map(|step| step.error.as_ref().map(|error| error.message.as_str())).collect();
    assert_eq!(errors, [Some("invalid digit found in string"), None, None]);
    assert_eq!(
        (report.waiting[0].step.as_str(), report.waiting[0].reason.as_str()),
        ("crash", "the worker panicked: oh no")
    );
}

#[tokio::test(start_paused = true)]
async fn starting_one_id_many_times_makes_one_case_which_outlives_its_handles() {
    let world = World::default();
    let engine = world.builder(flow(json!([{ "do": "write", "with": { "ms": 10 } }]))).build().unwrap();
    let (first, second) = tokio::join!(engine.start(case()), engine.start(case()));
    drop((first.unwrap(), second.unwrap()));
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;

    let listed = engine.cases(&Listing::all()).await.unwrap();
    assert_eq!((listed.len(), listed[0].status, listed[0].driven), (1, CaseStatus::Completed, false));
    assert!(engine.start(case()).await.unwrap().inherited() > 0);
    assert_eq!(world.called(), ["write"]);
}

#[tokio::test]
async fn mistakes_are_named() {
    assert_eq!(shop().resume("nope").await.unwrap_err(), EngineError::UnknownCase("nope".into()));
    assert_eq!(shop().run(NewCase::new().id("")).await.unwrap_err(), EngineError::InvalidId("".into()));
    let stray = Engine::builder().worker("stray", worker_fn(|| async { Ok(()) })).build();
    assert!(stray.unwrap_err().to_string().contains("there is no such capability"));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_tells_what_the_worker_said_as_it_was_dropped() {
    struct Parting(planwright_runtime::Job);
    impl Drop for Parting {
        fn drop(&mut self) {
            self.0.last_words.set("the line is busy");
        }
    }
    let hang = async |_: serde_json::Value, job| {
        let _parting = Parting(job);
        std::future::pending::<Result<(), WorkError>>().await
    };
    let engine = Engine::builder().capability(Capability::new("hang", ""), hang).build().unwrap();
    let report = engine.run(goal([Step::new("hang")])).await.unwrap();
    assert_eq!(report.waiting[0].reason, "it timed out after 1m: the line is busy");
}
