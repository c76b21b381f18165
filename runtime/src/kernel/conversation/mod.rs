//! What a model is shown in a turn. It is made afresh from the state, newest part first, until the budget is spent.

mod tick;

use std::sync::Arc;

use planwright_common_spi::{ModelRequest, Tool, ToolCall, Utterance};
use planwright_engine_api::{Capability, CapabilityName, Intent};
use serde_json::Value;

use super::{
    ItemId, State,
    state::{Phase, Role, Round},
};

impl State {
    /// Whether an item's goal, and the intent that it is or serves, may use a capability.
    pub(super) fn may_use(&self, item: ItemId, capability: &CapabilityName) -> bool {
        let mut intents =
            [Some(item), self[item].parent].into_iter().flatten().filter_map(|it| self[it].node().intent());
        let own = self[item].role == Role::Undo || intents.all(|intent| intent.may_use(capability));
        own && self.goal_of(item).goal.may_use(capability)
    }

    /// The capabilities that an intent or a message may call.
    pub(super) fn offered(&self, item: ItemId) -> impl Iterator<Item = &Arc<Capability>> {
        self.definition.capabilities.iter().filter(move |capability| self.may_use(item, &capability.name))
    }

    pub(super) fn conversation(&self, item: ItemId) -> ModelRequest {
        let mut request = if self.takes_ticks(item) { self.tick_turn(item) } else { self.dialogue(item) };
        let tool = |it: &Arc<Capability>| Tool::new(it.name.as_tool(), &it.description, it.open_input());
        request.tools = self.offered(item).map(tool).collect();
        request
    }

    fn dialogue(&self, item: ItemId) -> ModelRequest {
        let mut room = Room(self.definition.limits.history_bytes);
        let mut exchanges = vec![self.exchange(item, &mut room)];
        let mut earlier = self.goal_of(item).message().and_then(|message| message.previous);
        while let Some(goal) = earlier.map(|index| &self.goals[index]) {
            let answer = Utterance::assistant(self.result(goal.root).0, Vec::new());
            if !room.take(goal.goal.description.len() + size(&answer)) {
                break;
            }
            exchanges.push(self.exchange(goal.root, &mut room).into_iter().chain([answer]).collect());
            earlier = goal.message().and_then(|message| message.previous);
        }

        let mut request = ModelRequest::default();
        request.system = self.system(item);
        request.conversation = exchanges.into_iter().rev().flatten().collect();
        if let (Some(_), Some(Utterance::User(first))) = (earlier, request.conversation.first_mut()) {
            first.insert_str(0, "[earlier messages are left out]\n");
        }
        request
    }

    /// What never changes comes first, so that providers can cache it.
    fn system(&self, item: ItemId) -> String {
        let goal = self.goal_of(item);
        let mut parts = vec![include_str!("turn.txt").trim_end().to_owned()];
        let agent = &self[goal.owner].descriptor;
        parts.push(agent.instructions.clone());
        parts.extend(agent.personality.map(|personality| personality.to_string()));
        if goal.message().is_none() && !goal.goal.description.is_empty() {
            parts.push(format!("What you are asked is one step towards this goal: {}", goal.goal.description));
        }
        let facts = self.facts_at(item);
        if goal.message().is_some() && self[goal.owner].has_mind() {
            parts.push(self.cut(self.mind_of(goal.owner).briefing(&goal.goal.description)));
        } else {
            let memories: String = self.memories_at(item).iter().map(|note| format!("\n- {}", note.text)).collect();
            parts.extend((!memories.is_empty()).then(|| format!("You remember:{}", self.cut(memories))));
            let known = facts.iter().next().map(|_| Value::Object(facts.to_map()).to_string());
            parts.extend(known.map(|known| format!("Known facts: {}", self.cut(known))));
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    /// A question, and as many of its latest rounds as fit. One that is still open always gets its very last.
    fn exchange(&self, item: ItemId, room: &mut Room) -> Vec<Utterance> {
        let rounds = self[item].task.as_ref().map_or(&[][..], |task| &task.turns.rounds);
        let mut needed = !self[item].phase.has_ended();
        let fitting = rounds
            .iter()
            .rev()
            .map(|round| self.round(round))
            .take_while(|round| room.take(round.iter().map(size).sum()) | std::mem::take(&mut needed));
        let shown: Vec<_> = fitting.collect();
        let mut question = self.question(item);
        if shown.len() < rounds.len() {
            question += &format!("\n[your first {} turns on this are left out]", rounds.len() - shown.len());
        }
        [Utterance::User(question)].into_iter().chain(shown.into_iter().rev().flatten()).collect()
    }

    fn question(&self, item: ItemId) -> String {
        let mut given = self[item].input.as_deref().and_then(Value::as_object).cloned().unwrap_or_default();
        match given.shift_remove(Intent::LABEL) {
            None => self.goal_of(item).goal.description.clone(),
            Some(words) if given.is_empty() => text(&words),
            Some(words) => format!("{}\n\nGiven: {}", text(&words), self.cut(Value::Object(given).to_string())),
        }
    }

    /// Calls get the ids of their items, since a server's own may repeat from turn to turn, or from model to model.
    fn round(&self, Round { thinking, calls, first }: &Round) -> Vec<Utterance> {
        let steps = || (first.0..).map(ItemId).zip(calls.iter());
        let id = |step: ItemId| format!("call{:05}", step.0);
        let made = steps().map(|(step, call)| ToolCall::new(id(step), call.capability.as_tool(), text(&call.input)));
        let results = steps().map(|(step, _)| {
            let (text, failed) = self.result(step);
            Utterance::result(id(step), text, failed)
        });
        [Utterance::assistant(self.cut(thinking.clone()), made.collect())].into_iter().chain(results).collect()
    }

    /// What came of an item, and whether that is an error.
    fn result(&self, item: ItemId) -> (String, bool) {
        match (&self[item].phase, &self[item].error) {
            (Phase::Completed, _) => (self.cut(text(self.seen_output(item))), false),
            (_, Some(error)) => (self.cut(format!("[failed: {error}]")), true),
            (_, None) => ("[cancelled]".to_owned(), true),
        }
    }

    fn cut(&self, mut text: String) -> String {
        let (whole, kept) = (text.len(), text.floor_char_boundary(self.definition.limits.result_bytes));
        if kept < whole {
            text.replace_range(kept.., &format!("… [cut: {} of {whole} bytes are left out]", whole - kept));
        }
        text
    }
}

/// How many more bytes may be shown.
struct Room(usize);

impl Room {
    fn take(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }
}

fn size(utterance: &Utterance) -> usize {
    /// About what the wire adds to each entry.
    const FRAME: usize = 32;
    let calls = utterance.calls().iter().map(|call| FRAME + call.name.len() + call.arguments.len());
    FRAME + utterance.text().len() + calls.sum::<usize>()
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
