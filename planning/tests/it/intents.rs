//! What the `intents` strategy tells its model of what the agent has learnt.

use std::sync::Arc;

use planwright_common_spi::{DecompositionStrategy, testing::ScriptedModel};
use planwright_engine_api::{AgentDescriptor, Memory, MentalFunction, Mind, Note, Personality, Timestamp};
use planwright_planning::IntentsStrategy;
use serde_json::json;

const MEMORY: &str = "The cellar is locked.";

async fn told(mind: Option<Mind>) -> String {
    let model = ScriptedModel::new().json(json!({ "steps": ["Find the key", "Fetch the wine"] }));
    let mut request =
        crate::request(json!({ "capabilities": { "walk": {} }, "goals": { "g": { "description": "Fetch wine." } } }));
    request.memories = [Note::memory("test", "default", MEMORY, Timestamp::default())].into();
    request.personality = Some(Personality::new([(MentalFunction::Ne, 1.0)]));
    request.mind = mind.map(Arc::new);
    request.model = Some(Arc::new(model.clone()));
    IntentsStrategy::default().decompose(&request).await;
    model.finish()[0].to_string()
}

#[tokio::test]
async fn memories_and_the_personality_of_today_are_told_once_with_a_mind_or_without() {
    let mut agent = AgentDescriptor::new("default");
    agent.personality = Some(Personality::new([(MentalFunction::Si, 1.0)]));
    let mut mind = Mind::new(agent.clone());
    mind.memories.add(Memory::new(MEMORY, 5, 0), &agent.memory);

    for told in [told(None).await, told(Some(mind)).await] {
        let counts = [MEMORY, "explore and try what is new", "tried and dutiful"].map(|it| told.matches(it).count());
        assert_eq!(counts, [1, 1, 0], "{told}");
    }
}
