//! Several models, asked at once.

use planwright_runtime::{CaseStatus, EngineBuilder, NewCase, Poll, Reply, testing::ScriptedModel};
use serde_json::{Value, json};

use crate::{
    stores::{Watched, journal_of},
    world::{Played, Slow, World, and, case, play_with},
};

/// The models `m0`, `m1` and so on, each with its delay.
fn seat(models: &[(u64, ScriptedModel)], builder: EngineBuilder) -> EngineBuilder {
    models
        .iter()
        .enumerate()
        .fold(builder, |builder, (n, (ms, model))| builder.model(format!("m{n}"), Slow(*ms, model.clone())))
}

fn voting(settings: Value) -> Value {
    json!({ "consensus": and(json!({ "models": ["m0", "m1", "m2"] }), settings) })
}

fn paying(votes: [(u64, u32); 3]) -> Vec<(u64, ScriptedModel)> {
    votes
        .map(|(ms, sum)| {
            (ms, ScriptedModel::new().calls("write", json!({ "sum": sum })).says(format!("Paid, in {ms}.")))
        })
        .into()
}

fn pay() -> NewCase {
    case().say("Pay.")
}

async fn vote(settings: Value, votes: [(u64, u32); 3]) -> Played {
    play_with(voting(settings), pay(), |builder| seat(&paying(votes), builder)).await
}

#[tokio::test(start_paused = true)]
async fn a_quorum_does_not_wait_for_the_slowest_and_votes_are_recorded() {
    let played = vote(json!({}), [(9_000, 2), (20, 1), (10, 1)]).await;
    insta::assert_snapshot!(played.trace().await);
    assert_eq!((played.given("sum"), played.report.answer.as_deref()), (json!([1]), Some("Paid, in 20.")));
    assert_eq!(played.report.usage.model_calls, 4);
}

#[tokio::test(start_paused = true)]
async fn a_model_that_misses_the_deadline_has_no_vote() {
    let votes = [(9_000, 1), (20, 1), (10, 2)];
    assert_eq!(vote(json!({}), votes).await.given("sum"), json!([1]));
    let played = vote(json!({ "deadline": "1s" }), votes).await;
    assert_eq!(played.given("sum"), json!([]));
    assert!(
        played
            .report
            .reason
            .unwrap()
            .ends_with("`m0` has no vote: the model timed out after 1s (`consensus.deadline`)")
    );
}

#[tokio::test(start_paused = true)]
async fn a_split_may_be_left_to_a_person() {
    for (reply, paid, status) in
        [(Reply::Approve, json!([1]), CaseStatus::Completed), (Reply::Reject, json!([]), CaseStatus::Failed)]
    {
        let mut played = vote(json!({ "otherwise": "hold" }), [(30, 1), (20, 2), (10, 3)]).await;
        assert_eq!(*played.report.waiting[0].input, json!({ "calls": [{ "do": "write", "with": { "sum": 1 } }] }));
        played.reply("r1", reply).await;
        assert_eq!((played.given("sum"), played.report.status), (paid, status));
    }
}

#[tokio::test(start_paused = true)]
async fn invalid_proposals_make_no_quorum() {
    let invented = || (1, ScriptedModel::new().calls("invented", json!({})));
    let models = [invented(), invented(), paying([(5, 3); 3]).remove(0)];
    let played = play_with(voting(json!({ "otherwise": "best" })), pay(), |builder| seat(&models, builder)).await;
    assert_eq!(played.given("sum"), json!([3]));
}

#[tokio::test(start_paused = true)]
async fn a_rule_of_ones_own_takes_the_place_of_the_quorum() {
    let last_listed = |poll: &Poll<'_>| poll.ballots.len().checked_sub(1).filter(|_| poll.outstanding == 0);
    let models = paying([(1, 1), (2, 1), (3, 2)]);
    let played =
        play_with(voting(json!({})), pay(), |builder| seat(&models, builder).consensus_rule(last_listed)).await;
    assert_eq!(played.given("sum"), json!([2]));
}

#[tokio::test(start_paused = true)]
async fn an_agent_with_a_model_of_its_own_asks_only_that() {
    let keys = and(voting(json!({})), json!({ "agents": { "solo": { "model": "m2" } } }));
    let played = play_with(keys, pay(), |builder| seat(&paying([(1, 1), (1, 1), (1, 2)]), builder)).await;
    assert_eq!((played.given("sum"), played.report.usage.model_calls), (json!([2]), 2));
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_no_model_is_asked_what_it_has_answered() {
    let (world, votes) = (World::default(), [(10, 2), (20, 1), (30, 1)]);
    let journal = Watched::new(&world, 0..0);
    let keys = and(voting(json!({})), json!({ "policy": [{ "hold": "true" }] }));
    seat(&paying(votes), world.builder(keys.clone())).store(journal.clone()).build().unwrap().run(pay()).await.unwrap();
    let commits = journal.commits();
    for kept in 1..commits.len() {
        let prefix = journal_of(commits[..kept].iter().map(|(commit, _)| commit.clone())).await;
        let models = paying(votes);
        let engine = seat(&models, world.builder(keys.clone())).store(prefix).build().unwrap();
        let before = engine.report("c").await.unwrap().usage.model_calls as usize;
        let report = engine.run(pay()).await.unwrap();
        assert_eq!((&*report.waiting[0].input, report.usage.model_calls), (&json!({ "sum": 1 }), 3));
        assert_eq!(before + models.iter().map(|(_, model)| model.asked().len()).sum::<usize>(), 3);
    }
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn plans_agree_whatever_their_ids_and_a_written_plan_asks_nobody() {
    let plan = |id: &str, sum: u32| {
        let steps = json!([{ "id": id, "do": "read" }, { "do": "write", "with": { "of": format!("${{steps.{id}}}"), "sum": sum } }]);
        ScriptedModel::new().json(json!({ "steps": steps }))
    };
    let models = [(1, plan("a", 2)), (2, plan("b", 1)), (3, plan("c", 1))];
    let goals = json!({ "goals": { "g": { "description": "Pay." }, "written": { "steps": [{ "do": "read" }] } } });
    let played = play_with(and(voting(json!({})), goals), case(), |builder| seat(&models, builder)).await;
    assert_eq!((played.given("sum"), played.report.usage.model_calls), (json!([1]), 3));
    assert_eq!(played.rows(), ["b completed", "write completed", "read completed"]);
}

#[tokio::test(start_paused = true)]
async fn where_no_call_is_valid_the_models_hear_why() {
    let models = [(); 3].map(|()| (1, ScriptedModel::new().calls("wirte", json!({})).says("Sorry.")));
    let played = play_with(voting(json!({})), pay(), |builder| seat(&models, builder)).await;
    assert_eq!(played.report.answer.as_deref(), Some("Sorry."));
    assert!(models[0].1.asked()[1].to_string().contains("did you mean `write`?"));
}

#[tokio::test(start_paused = true)]
async fn one_model_cannot_make_a_quorum_as_the_fallback_of_the_others() {
    let willing = (0..3).fold(ScriptedModel::new(), |model, _| model.calls("write", json!({ "sum": 1 })));
    let models = [(1, ScriptedModel::new()), (1, ScriptedModel::new()), (1, willing)];
    let keys = and(voting(json!({})), json!({ "models": { "m0": { "fallback": "m2" }, "m1": { "fallback": "m2" } } }));
    let played = play_with(keys, pay(), |builder| seat(&models, builder)).await;
    assert_eq!((played.given("sum"), played.report.usage.model_calls), (json!([]), 1));
}
