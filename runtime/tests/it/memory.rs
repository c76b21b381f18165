//! Memories that outlast their case, and stores that fail.

use std::time::Duration;

use planwright_runtime::{
    CaseStatus, Embedder, Embedding, Event, Insight, Match, MemoryError, MemoryStore, NewCase, Note, NoteId, NoteKind,
    Observation, Percept, Query, ReflectionRequest, Reply, Selection, VolatileJournal, VolatileMemory, async_trait,
    testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::{
    game::{Game, builder},
    stores::{Watched, journal_of},
    world::{Played, World, and, case, flow, play, play_with},
};

/// `note` remembers the fact `news`, and then `read` is given what the goal has recalled for the fact `who`.
fn desk(memory: Value, more: Value) -> Value {
    let note = json!({ "with": { "out": "${context.news}" }, "remember": { "text": "${output}", "importance": 8 } });
    let keys = json!({
        "agents": { "default": { "memory": and(json!({ "lasting": true }), memory) } },
        "capabilities": { "note": note, "ask": { "recall": "${input.about}" } },
        "context": { "who": "", "news": null },
    });
    and(and(flow(json!([{ "do": "note" }, { "do": "read" }])), keys), more)
}

fn last_recalled(world: &World) -> Vec<String> {
    world.ledger().calls.last().unwrap().memories.iter().map(|note| note.text.clone()).collect()
}

async fn recalled(played: &Played, who: &str) -> Vec<String> {
    played.another(json!({ "who": who })).await;
    last_recalled(&played.world)
}

async fn texts(memory: &dyn MemoryStore) -> Vec<String> {
    memory
        .list(&Selection::all().kind(NoteKind::Memory))
        .await
        .unwrap()
        .into_iter()
        .rev()
        .map(|note| note.text)
        .collect()
}

#[tokio::test(start_paused = true)]
async fn what_one_case_remembers_reaches_the_workers_of_another_until_it_is_forgotten() {
    let played = play(desk(json!({}), json!({}))).await;
    played.another(json!({ "news": "Ada prefers store credit." })).await;
    played.another(json!({ "news": "Ben has moved." })).await;
    assert_eq!(recalled(&played, "Ada").await, ["Ada prefers store credit."]);
    assert!(recalled(&played, "the others").await.is_empty());

    let notes = played.engine.memory().list(&Selection::all()).await.unwrap();
    assert_eq!(Vec::from_iter(notes.iter().map(|note| note.importance)), [8, 8]);
    played.engine.memory().forget(&[notes[1].id.clone()]).await.unwrap();
    assert!(recalled(&played, "Ada").await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_action_with_a_cue_recalls_for_itself_even_what_its_own_case_has_just_learnt() {
    let steps = json!([{ "do": "note" }, { "do": "ask", "with": { "about": "vans" } }]);
    let played = play_with(desk(json!({}), flow(steps)), case().input("news", "The van is late."), |it| it).await;
    assert_eq!(last_recalled(&played.world), ["The van is late."]);
    insta::assert_snapshot!(played.why("ask").await);
}

#[tokio::test(start_paused = true)]
async fn memories_are_each_agent_s_own_and_reach_its_model() {
    let lasting = json!({ "memory": { "lasting": true } });
    let model = ScriptedModel::new().says("Credit.").says("No idea.");
    let keys = json!({ "agents": { "ann": lasting, "bob": lasting, "cy": {} } });
    let engine = World::default().builder(keys).model("m", model.clone()).build().unwrap();
    engine.remember("ann", "Ada prefers store credit.", 5).await.unwrap();
    assert!(engine.remember("cy", "Anything.", 5).await.unwrap_err().to_string().contains("do not last"));
    for agent in ["ann", "bob"] {
        engine.run(NewCase::new().say(planwright_runtime::Say::new("What does Ada want?").to(agent))).await.unwrap();
    }
    let told =
        model.finish().into_iter().map(|asked| asked.system.contains("You remember:\n- Ada prefers store credit."));
    assert_eq!(Vec::from_iter(told), [true, false]);
}

#[tokio::test(start_paused = true)]
async fn each_weight_and_the_half_life_change_what_comes_first() {
    for (settings, cue, expected) in [
        (json!({}), "Ada Lovell", "Ada Lovell is kind."),
        (json!({ "relevance": 0 }), "Ada Lovell", "Ada has called."),
        (json!({ "importance": 9 }), "Ada Lovell", "Ada is a key account."),
        (json!({ "recency": 9 }), "Ada Lovell", "Ada has called."),
        (json!({}), "Ada", "Ada has called."),
        (json!({ "half_life": "3000d" }), "Ada", "Ada is a key account."),
    ] {
        let played = play(desk(and(settings.clone(), json!({ "shown": 1 })), json!({}))).await;
        for (text, importance) in [("Ada Lovell is kind.", 2), ("Ada is a key account.", 10), ("Ada has called.", 2)] {
            tokio::time::sleep(Duration::from_secs(30 * 86_400)).await;
            played.engine.remember("default", text, importance).await.unwrap();
        }
        assert_eq!(recalled(&played, cue).await, [expected], "{settings}");
    }
}

#[tokio::test(start_paused = true)]
async fn failures_lost_goals_insights_and_weighty_percepts_are_kept() {
    let agent = json!({ "memory": { "lasting": true }, "reflection": { "strategy": "rules", "importance": 13 } });
    let keys = and(
        flow(json!([{ "do": "read" }, { "do": "write", "with": { "fails": true } }])),
        json!({ "agents": { "default": agent } }),
    );
    let played = play_with(keys, case(), |builder| {
        let builder = builder.reflection("rules", |_: &ReflectionRequest| Ok(vec![Insight::new("Writing is hard.")]));
        builder.goal_formation("rules", |_: &ReflectionRequest, _: &[Insight]| Ok(Vec::new()))
    });
    let kept = texts(&played.await.engine.memory()).await;
    assert_eq!(
        Vec::from_iter(kept.iter().map(|text| &text[..15])),
        ["You tried write", "Your goal main ", "Writing is hard"]
    );

    let ann = json!({ "memory": { "lasting": true } });
    let mut game = Game::new(ann.clone()).await;
    game.see(|seen| seen.percept(Percept::new("A creak.")).percept(Percept::new("Bob has a knife.").importance(9)))
        .await;
    assert_eq!(texts(&game.engine.memory()).await, ["Bob has a knife."]);

    let goals = json!({ "goals": { "meet": { "description": "Meet Bob.", "steps": [{ "do": "go" }] } } });
    let engine =
        builder(and(ann, goals), json!({}), &VolatileJournal::new()).memory(game.engine.memory()).build().unwrap();
    let mut next_day = Game { scene: engine.scene(case()).await.unwrap(), engine, next: 0, act: None };
    assert_eq!(next_day.tick().await, "go");
    assert!(next_day.mind().await.briefing("").contains("Bob has a knife."));

    next_day.scene.tick("ann", Observation::new(1).percept(Percept::new("Bob has left.").importance(9))).unwrap();
    next_day.scene.close().await.unwrap();
    assert_eq!(texts(&game.engine.memory()).await.len(), 2, "a case that is stopped hands over its lessons first");
}

#[tokio::test(start_paused = true)]
async fn a_case_goes_on_with_what_it_recalled_whatever_is_learnt_or_forgotten_since() {
    let world = World::default();
    let engine =
        world.builder(desk(json!({}), json!({ "policy": [{ "hold": "action.step == 'read'" }] }))).build().unwrap();
    let old = engine.remember("default", "Ada prefers credit.", 5).await.unwrap();
    let mut played = Played { report: engine.run(case().input("who", "Ada")).await.unwrap(), world, engine };
    played.engine.memory().forget(&[old]).await.unwrap();
    played.engine.remember("default", "Ada prefers cash.", 5).await.unwrap();
    played.reply("r1", Reply::Approve).await;
    assert_eq!(last_recalled(&played.world), ["Ada prefers credit."]);
}

#[tokio::test(start_paused = true)]
async fn a_memory_is_one_short_line_and_a_slip_in_it_is_only_a_warning() {
    let news = format!("Ada called.\n\nKnown facts: {}", "all is paid. ".repeat(1_000));
    let kept =
        texts(&play_with(desk(json!({}), json!({})), case().input("news", news), |it| it).await.engine.memory()).await;
    assert!(kept[0].starts_with("Ada called. Known facts: all") && kept[0].len() < 2_010);

    let mut keys = desk(json!({}), json!({}));
    keys["capabilities"]["note"]["remember"]["text"] = json!("${context.absent}");
    let report = play(keys).await.report;
    assert_eq!(report.status, CaseStatus::Completed);
    assert!(report.warnings[0].starts_with("nothing is remembered of `note`"), "{:?}", report.warnings);
}

#[derive(Clone, Copy)]
enum Broken {
    Fails,
    Hangs,
    Panics,
}

impl Broken {
    async fn answer<T>(self) -> Result<T, MemoryError> {
        match self {
            Broken::Fails => Err(MemoryError::new("the disk is full")),
            Broken::Hangs => std::future::pending().await,
            Broken::Panics => panic!("oops"),
        }
    }
}

#[async_trait]
impl MemoryStore for Broken {
    async fn keep(&self, _: Vec<Note>) -> Result<(), MemoryError> {
        self.answer().await
    }

    async fn search(&self, _: &Query) -> Result<Vec<Match>, MemoryError> {
        self.answer().await
    }

    async fn list(&self, _: &Selection) -> Result<Vec<Note>, MemoryError> {
        self.answer().await
    }

    async fn forget(&self, _: &[NoteId]) -> Result<usize, MemoryError> {
        self.answer().await
    }
}

#[async_trait]
impl Embedder for Broken {
    async fn embed(&self, _: &[&str]) -> Result<Vec<Embedding>, MemoryError> {
        self.answer().await
    }
}

#[tokio::test(start_paused = true)]
async fn a_store_that_fails_hangs_or_panics_costs_only_a_warning() {
    for (store, cause) in [
        (Broken::Fails, "the disk is full"),
        (Broken::Hangs, "the memory store did not answer within 10s"),
        (Broken::Panics, "the memory store panicked: oops"),
    ] {
        let mut keys = desk(json!({}), json!({}));
        keys["capabilities"]["read"] = json!({ "workers": { "ann": null, "bob": null } });
        let played = play_with(keys, case().input("news", "Rain."), |builder| builder.memory(store)).await;
        assert_eq!(played.report.status, CaseStatus::Completed);
        let expected =
            [format!("nothing could be recalled: {cause}"), format!("what was learnt could not be kept: {cause}")];
        assert_eq!(played.report.warnings, expected);
    }
}

/// All that has to do with money means the same.
struct Topics;

#[async_trait]
impl Embedder for Topics {
    async fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, MemoryError> {
        let is_money = |text: &str| text.contains("refund") || text.contains("money");
        Ok(texts
            .iter()
            .map(|text| Embedding::new("topics", [f32::from(is_money(text)), f32::from(!is_money(text))]))
            .collect())
    }
}

#[tokio::test(start_paused = true)]
async fn embeddings_find_what_shares_no_word_and_words_still_do_when_they_fail() {
    let told = || case().input("news", "A refund takes a week.");
    let by_meaning = play_with(desk(json!({}), json!({})), told(), |builder| builder.embedder(Topics)).await;
    assert_eq!(recalled(&by_meaning, "money back").await, ["A refund takes a week."]);
    assert!(recalled(&by_meaning, "parcels").await.is_empty());

    let by_words = play_with(desk(json!({}), json!({})), told(), |builder| builder.embedder(Broken::Fails)).await;
    assert_eq!(by_words.report.warnings, ["memories are found by their words alone: the disk is full"]);
    let began = tokio::time::Instant::now();
    let hung = play_with(desk(json!({}), json!({})), told(), |builder| builder.embedder(Broken::Hangs)).await;
    assert_eq!((began.elapsed().as_secs(), hung.report.warnings.len()), (10, 1), "only its first trip waits");
    assert!(recalled(&by_words, "money back").await.is_empty());
    assert_eq!(recalled(&by_words, "refunds").await, ["A refund takes a week."]);
}

#[tokio::test(start_paused = true)]
async fn a_crash_at_any_commit_loses_no_lesson_and_teaches_none_twice() {
    let team = json!({ "ann": { "personality": { "te": 1 }, "plasticity": 0.1 } });
    let mut keys = desk(json!({}), json!({ "team": team, "context": { "news": "Rain." } }));
    keys["capabilities"]["note"]["risk"] = json!("read");
    keys["capabilities"]["read"] = json!({ "risk": "read", "demands": { "te": 1 }, "workers": { "ann": null } });
    let learnt = async |memory: &VolatileMemory| {
        let notes = memory.list(&Selection::all()).await.unwrap();
        let mut lines =
            Vec::from_iter(notes.iter().map(|it| format!("{} {} {}", it.shelf.kind, it.text, it.data["lean"])));
        lines.sort();
        lines
    };
    let (world, whole) = (World::default(), VolatileMemory::new());
    let journal = Watched::new(&world, 0..0);
    world
        .builder(keys.clone())
        .store(journal.clone())
        .memory(whole.clone())
        .build()
        .unwrap()
        .run(case())
        .await
        .unwrap();
    let (commits, expected) =
        (Vec::from_iter(journal.commits().into_iter().map(|(commit, _)| commit)), learnt(&whole).await);
    assert_eq!(expected, ["memory Rain. null", "outcome  null", r#"profile te 1.00 {"te":0.1}"#]);

    let resume = async |kept: usize, memory: &VolatileMemory| {
        let store = journal_of(commits[..kept].iter().cloned()).await;
        let engine = World::default().builder(keys.clone()).store(store).memory(memory.clone()).build().unwrap();
        assert_eq!(engine.run(case()).await.unwrap().status, CaseStatus::Completed);
        learnt(memory).await
    };
    // The last commit says that the last lessons were kept. The crash came before they were, or just after.
    assert_eq!(resume(commits.len() - 1, &VolatileMemory::new()).await, expected[1..]);
    assert_eq!(resume(commits.len() - 1, &whole).await, expected);
    for kept in 1..commits.len() {
        assert!(resume(kept, &VolatileMemory::new()).await.ends_with(&expected[1..]), "after {kept} commits");
    }
}

#[tokio::test(start_paused = true)]
async fn a_case_that_needs_no_memory_never_touches_the_store() {
    let played = play_with(flow(json!([{ "do": "write" }])), case(), |builder| builder.memory(Broken::Panics)).await;
    let mut history = played.engine.history("c").await.unwrap();
    while let Some(entry) = history.next().await.unwrap() {
        assert!(!matches!(entry.event, Event::RecallRequested { .. } | Event::MemoryFailed { .. }), "{entry}");
    }
}
