//! Agents on a game's clock, with written plans.

use planwright_runtime::{
    Answer, CaseStatus, Fact, Fate, GoalStatus, Observation, Percept, Reply, StepStatus, WaitingKind,
};
use serde_json::{Value, json};

use crate::{
    game::{Game, saying},
    world::{World, and, case},
};

#[tokio::test(start_paused = true)]
async fn one_action_a_tick_goes_to_the_most_urgent_goal_that_has_a_ready_step() {
    let alarm = and(saying(&["fire"]), json!({ "priority": 1, "standing": true, "achieved": "!context.burning" }));
    let chat = json!({ "steps": [
        { "do": "say", "with": { "word": "a" } }, { "do": "say", "with": { "word": "b" }, "after": [] }, { "do": "nod" },
    ] });
    let mut game = Game::new(json!({ "goals": { "chat": chat, "alarm": alarm } })).await;
    assert_eq!(game.settle().await, "-", "nothing happens before the first tick");

    assert_eq!(game.see(|seen| seen.fact("burning", false)).await, "say a");
    assert_eq!(game.see(|seen| seen.fact("burning", true)).await, "say fire");
    assert_eq!(game.tick().await, "say fire", "a goal that stands is planned afresh, and loses no tick");
    assert_eq!(game.see(|seen| seen.fact("burning", false)).await, "say b");
    assert_eq!(game.mind().await.plans[1].to_string(), "Plan: chat → [DONE] say, [PENDING] say-2, [PENDING] nod");
    assert_eq!(game.ticks(2).await, ["nod", "-"]);
    assert_eq!(game.goals().await, ["alarm"]);
    insta::assert_snapshot!(game.trace().await);
    assert_eq!(game.scene.close().await.unwrap().status, CaseStatus::Waiting);
}

#[tokio::test(start_paused = true)]
async fn an_agent_waits_for_the_outcome_of_its_act() {
    let mut game = Game::new(json!({ "goals": { "one": saying(&["a"]), "two": saying(&["b"]) } })).await;
    assert_eq!(game.tick().await, "say a");
    let slow = game.act.take();
    assert_eq!(game.ticks(2).await, ["-", "-"]);
    let waiting = game.engine.report("c").await.unwrap().waiting;
    assert_eq!(Vec::from_iter(waiting.iter().map(|it| it.kind)), [WaitingKind::Tick]);
    game.act = slow;
    assert_eq!(game.tick().await, "say b");
}

#[tokio::test(start_paused = true)]
async fn a_goal_that_comes_true_ends_whatever_is_left_of_its_plan() {
    let goal = and(saying(&["a", "b", "c"]), json!({ "achieved": "has(context.heard)" }));
    let mut game = Game::new(json!({ "goals": { "tell": goal } })).await;
    assert_eq!(game.tick().await, "say a");
    assert_eq!(game.see(|seen| seen.fact("heard", true)).await, "-");
    assert_eq!(game.status_of("say-2").await, StepStatus::Obsolete);
    assert_eq!(game.mind().await.fate("tell"), Some(Fate::Achieved));
}

#[tokio::test(start_paused = true)]
async fn patience_bounds_how_long_a_failure_is_avoided_and_a_goal_kept() {
    for (patience, standing, acts, status) in [
        (1, true, "- a - a - a", GoalStatus::Active),
        (2, true, "- - a - - a", GoalStatus::Active),
        (2, false, "- - a - - -", GoalStatus::Failed),
    ] {
        let goal = and(saying(&["a"]), json!({ "standing": standing }));
        let mut game = Game::new(json!({ "patience": patience, "goals": { "tell": goal } })).await;
        game.tick().await;
        let mut seen = Vec::new();
        for _ in 0..6 {
            seen.push(if game.act.is_some() { game.fail("nobody is there").await } else { game.tick().await });
        }
        assert_eq!(seen.join(" ").replace("say ", ""), acts, "patience {patience}");
        assert_eq!(game.scene.close().await.unwrap().goals[0].status, status);
    }
}

#[tokio::test(start_paused = true)]
async fn the_policy_rules_an_agent_that_ticks() {
    let policy = json!({ "policy": [
        { "deny": "action.input.word == 'rude' && context.polite", "reason": "manners" },
        { "hold": "action.input.word == 'secret'" },
    ] });
    let goals = json!({ "insult": saying(&["rude"]), "blab": saying(&["secret"]), "greet": saying(&["hello"]) });
    let mut game = Game::with(json!({ "goals": goals }), policy, |builder| builder).await;
    assert_eq!(game.see(|seen| seen.fact("polite", true)).await, "-", "a denied action costs the tick");
    assert_eq!(game.ticks(2).await, ["-", "say hello"], "a held one holds up no other goal");

    let request = game.engine.report("c").await.unwrap().waiting.remove(0).id;
    game.scene.case().send(Answer::new(request, Reply::Approve)).await.unwrap();
    assert_eq!(game.tick().await, "say secret");
    let remembered = game.mind().await.memories.iter().next().unwrap().text.clone();
    assert_eq!(remembered, r#"You tried say {"word":"rude"}, which failed: denied by policy: manners"#);
}

#[tokio::test(start_paused = true)]
async fn workers_serve_an_agent_that_ticks_with_its_own_facts() {
    let world = World::default();
    let steps = json!([{ "do": "write", "with": { "out": "${context.name}" }, "save": "got" }, { "do": "write" }]);
    let agent = json!({ "ticks": true, "goals": { "work": { "steps": steps } } });
    let keys = json!({ "context": { "name": "nobody" }, "agents": { "ann": agent, "bob": agent } });
    let scene = world.builder(keys).build().unwrap().scene(case()).await.unwrap();

    scene.tick_all([("ann", Observation::new(0).fact("name", "Ann")), ("bob", Observation::new(0))]).unwrap();
    scene.idle().await.unwrap();
    assert_eq!(world.called(), ["write", "write"]);
    let got: Vec<_> = scene.minds().await.unwrap().iter().map(|mind| mind.context.get("got").cloned()).collect();
    assert_eq!(got, [Some(json!("Ann")), Some(json!("nobody"))]);
    assert_eq!(Value::from(scene.close().await.unwrap().context), json!({ "name": "nobody" }));
}

#[tokio::test(start_paused = true)]
async fn a_personality_orders_goals_of_one_priority() {
    let goals = json!({
        "comfort": and(saying(&["there"]), json!({ "demands": { "fe": 1 } })),
        "deduce": and(saying(&["aha"]), json!({ "demands": { "ti": 1, "ni": 0.5 } })),
    });
    for (personality, first) in [(json!({ "fe": 0.9, "ti": 0.2 }), "say there"), (json!({ "ni": 0.7 }), "say aha")] {
        assert_eq!(Game::new(json!({ "personality": personality, "goals": goals })).await.tick().await, first);
    }
}

#[tokio::test(start_paused = true)]
async fn conduct_moves_trust_and_the_distrusted_are_not_believed() {
    let rumour = |of: &str, by: &str| {
        Percept::new(format!("{by} blames {of}.")).told_by(by).about(of, -1.0).claiming(Fact::new("guilty", [of]))
    };
    let play = async |ann: Value| {
        let mut game = Game::new(ann).await;
        game.see(|seen| seen.percept(Percept::new("Bob stole.").about("bob", -1.0))).await;
        game.see(|seen| seen.percept(rumour("cy", "bob")).percept(rumour("dee", "cy"))).await;
        game.mind().await
    };

    let wary = play(json!({ "trust": { "of": { "cy": 0.8 } } })).await;
    assert_eq!(json!(wary.trust), json!({ "bob": 0.25, "cy": 0.8, "dee": 0.3 }));
    let facts = json!({ "distrusts": ["bob", "dee"], "guilty": ["dee"], "trusts": ["cy"] });
    assert_eq!(Value::from(wary.context.to_map()), facts);
    assert!(wary.memories.iter().any(|memory| memory.text == "bob blames cy. (You do not believe it.)"));

    for lenient in [json!({ "trust": { "rate": 0.1 } }), json!({})] {
        assert_eq!(play(lenient).await.context.get("guilty"), Some(&json!(["cy", "dee"])));
    }
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn an_agent_that_is_always_busy_still_sees_to_an_urgent_goal() {
    let world = World::default();
    let chore = json!({ "standing": true, "steps": [{ "do": "write", "with": { "ms": 1_370 } }] });
    let method = json!({ "name": "ring", "when": "context.fire", "steps": [{ "do": "read" }] });
    let alarm = json!({ "standing": true, "priority": 9, "task": "alarm" });
    let keys = json!({
        "tasks": { "alarm": { "methods": [method] } },
        "agents": { "ann": { "ticks": true, "goals": { "chore": chore, "alarm": alarm } } },
    });
    let scene = world.builder(keys).build().unwrap().scene(case()).await.unwrap();
    for tick in 0..5 {
        scene.tick("ann", Observation::new(tick).fact("fire", tick >= 3)).unwrap();
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    assert_eq!(world.called().last().map(String::as_str), Some("read"));
}

#[tokio::test(start_paused = true)]
async fn a_write_in_doubt_is_settled_even_if_its_goal_comes_true() {
    let goal = json!({ "achieved": "has(context.paid)", "steps": [{ "do": "write", "with": { "first": ["lost"] } }] });
    let keys = json!({ "agents": { "ann": { "ticks": true, "goals": { "pay": goal } } } });
    let scene = World::default().builder(keys).build().unwrap().scene(case()).await.unwrap();
    for seen in [Observation::new(0), Observation::new(1).believing(Fact::new("paid", ["bill"]))] {
        scene.tick("ann", seen).unwrap();
        scene.idle().await.unwrap();
    }
    assert_eq!(scene.mind("ann").await.unwrap().context.get("paid"), Some(&json!(["bill"])));
    assert_eq!(scene.close().await.unwrap().waiting[0].kind, WaitingKind::InDoubt);
}

#[cfg(feature = "planning")]
mod hddl {
    use super::*;

    const HOUSE: &str = "(define (domain house)
      (:predicates (at ?room) (door ?from ?to) (lies ?thing ?room) (has ?thing))
      (:task fetch :parameters (?thing)) (:task reach :parameters (?room)) (:task get-hold :parameters (?thing))
      (:method fetch :parameters (?thing ?room) :task (fetch ?thing) :precondition (lies ?thing ?room)
        :ordered-subtasks (and (reach ?room) (get-hold ?thing) (nod)))
      (:method grab :parameters (?thing ?room) :task (get-hold ?thing) :ordered-subtasks (take ?thing ?room))
      (:method there :parameters (?room) :task (reach ?room) :precondition (at ?room))
      (:method onward :parameters (?from ?to ?room) :task (reach ?room)
        :ordered-subtasks (and (go ?from ?to) (reach ?room)))
      (:action go :parameters (?from ?to) :precondition (and (at ?from) (door ?from ?to))
        :effect (and (not (at ?from)) (at ?to)))
      (:action take :parameters (?thing ?room) :precondition (and (at ?room) (lies ?thing ?room))
        :effect (and (has ?thing) (not (lies ?thing ?room))))
      (:action nod))";

    #[tokio::test(start_paused = true)]
    async fn plans_follow_beliefs_and_show_the_subtasks_of_the_top_method() {
        let more = json!({
            "domains": { "house": { "text": HOUSE, "words": { "reach": "Go to the ${params.room}" } } },
            "context": {
                "at": ["hall"], "lies": [["key", "loft"]],
                "door": [["hall", "loft"], ["hall", "yard"], ["yard", "loft"], ["loft", "yard"]],
            },
        });
        let ann = json!({ "goals": { "get-key": { "hddl": { "tasks": [["fetch", "key"]] } } } });
        let mut game = Game::with(ann, more, |builder| builder).await;
        let plan = async |game: &Game| game.mind().await.plans[0].to_string();

        assert_eq!(game.tick().await, "go hall loft");
        assert_eq!(game.fail("the door is bolted").await, "go hall yard");
        assert_eq!(game.tick().await, "go yard loft");
        assert_eq!(
            plan(&game).await,
            "Plan: get-key → [PENDING] Go to the loft, [PENDING] Get hold key, [PENDING] Nod"
        );
        let moved = game.see(|seen| seen.fact("lies", json!([["key", "yard"]]))).await;
        assert_eq!(moved, "go loft yard", "a plan whose facts are gone is mended at no cost");
        assert_eq!(game.tick().await, "take key yard");
        assert_eq!(plan(&game).await, "Plan: get-key → [DONE] Go to the yard, [PENDING] Get hold key, [PENDING] Nod");
        assert_eq!(game.ticks(2).await, ["nod", "-"]);
        insta::assert_snapshot!(game.trace().await);
    }

    #[tokio::test(start_paused = true)]
    async fn revisions_are_counted_by_the_tick_and_old_steps_are_let_go() {
        let more = json!({
            "domains": { "house": { "text": HOUSE } }, "limits": { "revisions": 1 },
            "context": { "at": ["a"], "door": [["a", "b"], ["b", "a"]] },
        });
        let ann = json!({ "goals": { "chase": { "standing": true, "hddl": { "tasks": [["fetch", "cat"]] } } } });
        let mut game = Game::with(ann, more, |builder| builder).await;
        for room in ["b", "a"].repeat(10) {
            assert!(game.see(|seen| seen.fact("lies", json!([["cat", room]]))).await.ends_with(room));
        }
        assert_eq!(game.ticks(3).await, ["take cat a", "nod", "-"]);
        assert_eq!(game.scene.close().await.unwrap().goals[0].steps, []);
    }
}
