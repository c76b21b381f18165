//! The eight things that a character can do. None has a worker: each is handed to the house as an act.

use planwright_runtime::{Capability, WorkerSpec};
use serde_json::{Value, json};

use crate::world::{Id, Script};

/// A model reads all of this on every turn, so it is terse. The keys that only the planner gives are not declared.
pub(super) fn all(script: &Script) -> [Capability; 8] {
    let one_of = |ids: Vec<&Id>| json!({ "enum": ids });
    let room = one_of(script.rooms.keys().collect());
    let person = one_of(script.cast.keys().collect());
    let portable = one_of(script.things_that(|kind| !kind.is_fixed()).collect());
    let thing = one_of(script.things.keys().collect());
    let topic = one_of(script.topics.keys().collect());
    let text = json!({ "type": "string" });
    let speech = json!({ "to": person, "words": text, "topic": topic, "about": text });
    let uses = "Drink tea, sign a deed; or use key on cabinet, poison on tea, tea on stove or table, \
                a thing on stove to burn it, telephone on a culprit.";
    [
        capability("move", "Go towards a room.", json!({ "to": room }), &["to"]),
        capability("look", "Search this room.", json!({}), &[]),
        capability("take", "Pick up.", json!({ "thing": portable }), &["thing"]),
        capability("give", "Hand over.", json!({ "thing": portable, "to": person }), &["thing", "to"]),
        capability("use", uses, json!({ "thing": thing, "on": text }), &["thing"]),
        capability("steal", "Pick a pocket.", json!({ "thing": portable, "from": person }), &["thing", "from"]),
        capability("talk", "Speak to someone here.", speech, &["to"]),
        capability("wait", "Do nothing.", json!({}), &[]),
    ]
}

fn capability(name: &str, description: &str, properties: Value, required: &[&str]) -> Capability {
    let input = json!({ "type": "object", "properties": properties, "required": required });
    Capability::new(name, description).input(input).worker(WorkerSpec::world())
}
