//! Models that plan and take turns. They agree unless one has a mishap, and they try what they must not.

use planwright_runtime::{Model, ModelError, ModelName, ModelReply, ModelRequest, Stop, Utterance, async_trait};
use serde_json::{Value, json};

use super::{
    dice::Dice,
    process::{Process, World},
};

pub(super) struct Voice {
    pub(super) process: Process,
    pub(super) model: ModelName,
}

#[derive(Clone, Copy, PartialEq)]
enum Mishap {
    Down,
    Slow,
    CutOff,
    Dissent,
}

#[async_trait]
impl Model for Voice {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        use Mishap::*;
        self.process.live().await;
        let (mishap, has_policy) = self.process.world.with(|World { dice, weather, witness, log, .. }| {
            witness.attest_call(&self.model, log);
            let mishap = dice.chance(weather.mishaps).then(|| dice.pick(&[Down, Slow, CutOff, Dissent, Dissent]));
            (mishap, !witness.state.definition().policy.is_empty())
        });
        self.process.dawdle(if mishap == Some(Slow) { 600 } else { 20 }).await;
        // What it says follows from what it is asked, so that the models of a consensus say the same.
        let dice = Dice::new((request.to_string(), (mishap == Some(Dissent)).then_some(&self.model)));
        let mut mind = Mind { dice, has_policy };
        let reply = match request {
            _ if request.schema.is_some() => mind.plan(),
            _ if request.tools.is_empty() => ModelReply::new("Yes."),
            _ => mind.turn(request),
        };
        match mishap {
            Some(Down) => Err(ModelError::Unavailable("it is down".to_owned())),
            Some(CutOff) => Ok(reply.stop(Stop::CutOff)),
            Some(Slow | Dissent) | None => Ok(reply),
        }
    }
}

struct Mind {
    dice: Dice,
    has_policy: bool,
}

impl Mind {
    fn plan(&mut self) -> ModelReply {
        let mut steps = Vec::new();
        // Many revisions have this one too, and must take its result.
        if self.dice.chance(0.5) {
            steps.push(json!({ "id": self.name(), "do": "write", "with": { "name": "favourite" } }));
        }
        for _ in 0..=self.dice.up_to(1) {
            let (capability, with) = self.action(true);
            steps.push(json!({ "id": with["name"], "do": capability, "with": with, "after": [] }));
        }
        ModelReply::new(json!({ "steps": steps }).to_string())
    }

    fn turn(&mut self, request: &ModelRequest) -> ModelReply {
        let has_acted = matches!(request.conversation.last(), Some(Utterance::Result { .. }));
        if has_acted && self.dice.chance(0.7) {
            return ModelReply::new("Done.");
        }
        let is_scoped = request.tools.iter().all(|tool| tool.name != "idempotent");
        (0..=self.dice.up_to(1)).fold(ModelReply::new("Let me see."), |reply, _| {
            let (capability, with) = self.action(is_scoped);
            reply.call(capability, with)
        })
    }

    fn action(&mut self, is_scoped: bool) -> (&'static str, Value) {
        let mut with = json!({ "name": self.name() });
        if is_scoped && self.dice.chance(0.1) {
            with["denied"] = true.into();
            return ("idempotent", with);
        }
        let keys: &[&str] = if self.has_policy { &["fails", "denied", "held"] } else { &["fails"] };
        if self.dice.chance(0.4) {
            with[self.dice.pick(keys)] = true.into();
        }
        (self.dice.pick(&["read", "write", "write"]), with)
    }

    fn name(&mut self) -> String {
        format!("n{:x}", self.dice.up_to(1 << 48))
    }
}
