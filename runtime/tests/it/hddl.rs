//! Goals that the `hddl` strategy plans, from the builder to the last fact.

use std::time::Duration;

use planwright_runtime::{
    Capability, CaseStatus, Definition, DomainSpec, Engine, EngineError, Goal, HddlGoal, Revise, Step,
};
use serde_json::json;

use crate::world::case;

const TOWN: &str = "(define (domain town)
  (:predicates (at ?p) (road ?from ?to))
  (:task reach :parameters (?to))
  (:method there :parameters (?to) :task (reach ?to) :ordered-subtasks (stay ?to))
  (:method onward :parameters (?from ?next ?to) :task (reach ?to)
    :ordered-subtasks (and (walk ?from ?next) (reach ?to)))
  (:action stay :parameters (?p) :precondition (at ?p))
  (:action walk :parameters (?from ?to)
    :precondition (and (at ?from) (road ?from ?to))
    :effect (and (not (at ?from)) (at ?to))))";

fn errand(domain: DomainSpec, goal: impl FnOnce(Goal) -> Goal) -> Definition {
    let hddl = HddlGoal::new([["reach", "${params.to}"]]).domain("town").goal([["at", "mill"]]);
    Definition::new("errand")
        .fact("at", ["home"])
        .fact("road", [["home", "bridge"], ["bridge", "mill"]])
        .domain(domain.action("walk", "go").bookkeeping("stay"))
        .goal(goal(Goal::new("flour", "Get to the mill.").with("to", "mill").hddl(hddl)))
}

fn engine(definition: Definition) -> Result<Engine, EngineError> {
    let go = || async {
        tokio::time::sleep(Duration::from_millis(10)).await;
        Ok(())
    };
    let news = || async { Ok([["bridge", "ford"], ["ford", "mill"]]) };
    let builder = Engine::builder().definition(definition).capability(Capability::new("go", "Walk."), go);
    builder.capability(Capability::new("news", "Learn which roads are open.").read_only(), news).build()
}

#[tokio::test(start_paused = true)]
async fn a_road_that_another_goal_closes_fails_the_step_and_the_plan_goes_round() {
    let listen = Goal::new("listen", "").steps([Step::new("news").save("road")]).priority(-1);
    let engine = engine(errand(DomainSpec::new("town", TOWN), |goal| goal).goal(listen)).unwrap();
    let report = engine.run(case()).await.unwrap();
    let refused = report.step("walk-bridge-mill").unwrap();
    assert_eq!(refused.error.as_ref().unwrap().message, "it needs `road(bridge, mill)`, which is no longer so");
    assert_eq!((refused.attempts, report.goals[0].revision), (0, 1));
    assert_eq!((report.status, &report.context["at"]), (CaseStatus::Completed, &json!(["mill"])));
}

#[tokio::test(start_paused = true)]
async fn a_look_after_each_step_keeps_a_plan_that_is_going_well() {
    let engine = engine(errand(DomainSpec::new("town", TOWN), |goal| goal.revise(Revise::AfterEachStep))).unwrap();
    let report = engine.run(case()).await.unwrap();
    assert_eq!((report.status, report.goals[0].revision), (CaseStatus::Completed, 0));
}

#[test]
fn an_engine_is_not_built_on_a_faulty_domain() {
    let faulty = DomainSpec::new("town", TOWN.replace("(at ?p))", "(at ?p ?p))"));
    let error = engine(errand(faulty, |goal| goal)).err().unwrap().to_string();
    assert!(error.starts_with("domains.town.text: line 7, column "), "{error}");
}
