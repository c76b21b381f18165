//! The definition of a seed's case.
//!
//! An action's input has a `name`, which it shares only with its twins in other methods of its task. Other keys tell
//! the workers and the checks what to expect of it, and so do the marks at the end of a step's id.

use serde_json::{Map, Value, json};

use super::dice::Dice;

/// A case has only some of these, so that each also occurs without the others in its way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Feature {
    Fans,
    JoinAny,
    Tasks,
    Loops,
    Conditions,
    Failures,
    Catch,
    Undo,
    Waits,
    Deadlines,
    Schemas,
    Policy,
    Humans,
    Routing,
    Companions,
    Memory,
    Abandonment,
    Turns,
    ModelPlans,
    Consensus,
}

use Feature::*;

impl Feature {
    /// Those with which a case ends in the same way whatever the timing.
    pub(super) const ORDERLY: &[Feature] = &[Fans, JoinAny, Tasks, Loops, Conditions, Failures, Catch, Undo, Waits];
    const OTHERS: &[Feature] =
        &[Deadlines, Schemas, Policy, Humans, Routing, Companions, Memory, Abandonment, Turns, ModelPlans, Consensus];

    pub(super) fn some(dice: &mut Dice) -> Vec<Feature> {
        let odds = Feature::ORDERLY.iter().map(|it| (it, 0.6)).chain(Feature::OTHERS.iter().map(|it| (it, 0.3)));
        odds.filter(|(_, odds)| dice.chance(*odds)).map(|(feature, _)| *feature).collect()
    }
}

pub(super) struct Script {
    pub(super) keys: Value,
    /// Signals that a step may come to wait for.
    pub(super) signals: Vec<String>,
}

struct Author<'a> {
    dice: &'a mut Dice,
    features: &'a [Feature],
    capabilities: Map<String, Value>,
    tasks: Map<String, Value>,
    signals: Vec<String>,
}

/// Where a list of steps stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    task: &'a str,
    depth: u32,
    /// A template that tells apart the passes of the loops around it.
    at: &'a str,
}

impl Script {
    pub(super) fn write(dice: &mut Dice, features: &[Feature]) -> Script {
        let mut author = Author { dice, features, capabilities: Map::new(), tasks: Map::new(), signals: Vec::new() };
        Script { keys: author.definition(), signals: author.signals }
    }
}

impl Author<'_> {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn uses(&mut self, feature: Feature, odds: f64) -> bool {
        self.has(feature) && self.dice.chance(odds)
    }

    fn definition(&mut self) -> Value {
        let mut goals = json!({ "g0": self.goal("g0") });
        if self.has(ModelPlans) {
            let revise = self.dice.chance(0.2).then_some("after_each_step");
            let goal = json!({ "description": "Improvise.", "capabilities": ["read", "write"], "revise": revise });
            goals["g1"] = without_nulls(goal);
        } else if self.dice.chance(0.3) {
            goals["g1"] = self.goal("g1");
        }
        let agent = json!({
            "memory": self.has(Memory).then(|| json!({ "lasting": true })),
            "abandon": self.has(Abandonment).then(|| json!({ "after": 1 + self.dice.up_to(2) })),
        });
        let revisions = if self.has(ModelPlans) { 3 } else { 1_000 };
        without_nulls(json!({
            "name": "simulation",
            "goals": goals,
            "agents": { "default": without_nulls(agent) },
            "policy": self.has(Policy).then(|| self.policy()),
            "classifiers": self.uses(Policy, 0.3).then(|| json!({ "stakes": { "medium": "action.risk == 'write'" } })),
            "team": self.has(Humans).then(|| {
                json!({ "ada": { "groups": ["desk"] }, "ben": { "groups": ["desk"] }, "cy": { "groups": ["leads"] } })
            }),
            "models": self.models(),
            "consensus": self.consensus(),
            "limits": {
                "parallel": self.dice.pick(&[1, 2, 3, 64]),
                "revisions": revisions,
                "model_calls": self.dice.pick(&[4, 200, 200, 200]),
                "depth": self.dice.pick(&[1, 10, 10, 10]),
            },
            "tasks": self.tasks,
            "capabilities": self.capabilities,
        }))
    }

    fn policy(&mut self) -> Value {
        let held = "has(action.input.held) || has(action.input.watched) && has(context.closed)";
        let hold = json!({ "hold": held, "expires": self.deadline() });
        json!([
            { "deny": "has(action.input.denied) || has(action.input.until_closed) && has(context.closed)" },
            without_nulls(hold),
            { "hold": "has(action.input.quorum)", "approvers": ["ada", "ben", "cy"], "quorum": 2 },
        ])
    }

    fn has_models(&self) -> bool {
        self.has(Turns) || self.has(ModelPlans)
    }

    fn models(&mut self) -> Option<Value> {
        self.has_models().then(|| {
            // The last is for the model to call in spite of its scope.
            ["read", "write", "idempotent"].into_iter().for_each(|name| _ = self.capability(name));
            json!({ "m0": { "fallback": "m1" }, "m1": {}, "m2": {} })
        })
    }

    fn consensus(&mut self) -> Option<Value> {
        (self.has_models() && self.has(Consensus)).then(|| {
            let otherwise = self.dice.pick(&[None, Some("best"), Some("hold"), Some("hold")]);
            let quorum = self.dice.pick(&[2, 2, 3]);
            let models = ["m0", "m1", "m2"];
            without_nulls(json!({ "models": models, "quorum": quorum, "deadline": "300ms", "otherwise": otherwise }))
        })
    }

    /// One that a driver sleeps through, or one for which it lets the case go.
    fn deadline(&mut self) -> Option<&'static str> {
        self.uses(Deadlines, 0.8).then(|| self.dice.pick(&["40ms", "2h"]))
    }

    /// Declares a capability when it is first used.
    fn capability(&mut self, name: &'static str) -> &'static str {
        if !self.capabilities.contains_key(name) {
            let keys = match name {
                "nap" => json!({ "worker": { "wait": { "for": self.dice.pick(&["20ms", "20ms", "1h"]) } } }),
                "hook" => json!({ "worker": { "wait": { "event": "${input.name}" } }, "timeout": self.deadline() }),
                "review" => json!({ "worker": { "human": self.human() } }),
                _ => self.worked(name),
            };
            self.capabilities.insert(name.to_owned(), without_nulls(keys));
        }
        name
    }

    fn human(&mut self) -> Value {
        let deadline = self.deadline();
        let escalate = deadline.map(|deadline| json!([{ "groups": ["leads"], "deadline": deadline }]));
        without_nulls(
            json!({ "ask": "Is it in order?", "groups": ["desk"], "deadline": deadline, "escalate": escalate }),
        )
    }

    fn worked(&mut self, name: &str) -> Value {
        let risk = match name {
            "read" | "watch" => "read",
            "pay" => "irreversible",
            _ => "write",
        };
        json!({
            "description": "Does as its input says.",
            "risk": risk,
            "repeatable": (name == "idempotent").then_some(true),
            "timeout": "200ms",
            "attempts": self.dice.pick(&[2, 3]),
            "output": self.has(Schemas).then(|| json!({ "type": "object" })),
            "workers": self.uses(Routing, 0.8).then(|| json!({ "left": null, "right": null })),
            "scope": self.has(Companions).then(|| self.dice.pick(&["step", "task", "case"])),
            "keeps": self.uses(Companions, 0.3).then_some("${output}"),
            "recall": self.uses(Memory, 0.5).then_some("earlier work"),
            "remember": self.uses(Memory, 0.5).then(|| json!({ "text": "the work was done" })),
        })
    }

    fn goal(&mut self, name: &str) -> Value {
        let body = self.task(Place { task: name, depth: 0, at: "" });
        let mut steps = vec![json!({ "id": "body", "do": body })];
        if self.has(Conditions) {
            let with = json!({ "name": format!("{name}_look") });
            steps.insert(0, json!({ "id": "look", "do": self.capability("read"), "with": with, "save": "seen" }));
        }
        if self.uses(Policy, 0.7) {
            // The policy changes its mind about some actions while they wait for approval, or for another attempt.
            let (read, with) = (self.capability("read"), json!({ "name": "close" }));
            steps.push(json!({ "id": "close", "do": read, "with": with, "save": "closed", "after": [] }));
        }
        json!({ "priority": self.dice.up_to(1), "steps": steps })
    }

    fn task(&mut self, place: Place<'_>) -> String {
        let twin = self.action(&format!("{}_twin{}", place.task, place.at));
        let guard = self.uses(Conditions, 0.4).then_some("context.seen != null");
        let methods = (0..1 + u64::from(self.uses(Tasks, 0.6))).map(|method| {
            without_nulls(
                json!({ "name": format!("m{method}"), "when": guard, "steps": self.steps(place, method, &twin) }),
            )
        });
        let task = json!({ "methods": methods.collect::<Value>() });
        self.tasks.insert(place.task.to_owned(), task);
        place.task.to_owned()
    }

    fn steps(&mut self, place: Place<'_>, method: u64, twin: &Value) -> Vec<Value> {
        let (mut steps, mut twin) = (Vec::<Value>::new(), Some(twin));
        for position in 0..=self.dice.up_to(if place.depth == 0 { 3 } else { 2 }) {
            let id = format!("m{method}s{position}");
            let mut step = match twin.take_if(|_| self.dice.chance(0.3)) {
                Some(twin) => twin.clone(),
                None => self.step(place, &format!("{}_{id}", place.task)),
            };
            let earlier = steps.iter().map(|step| step["id"].clone());
            let after = (self.has(Fans) || self.has(JoinAny))
                .then(|| earlier.filter(|_| self.dice.chance(0.6)).collect::<Vec<_>>());
            let any = after.as_ref().is_some_and(|after| after.len() > 1) && self.uses(JoinAny, 0.8);
            let marks = [(any, "_any"), (step["parallel"] == 1, "_single"), (!step["undo"].is_null(), "_undo")];
            step["id"] = marks.iter().filter(|(has, _)| *has).fold(id, |id, (_, mark)| id + mark).into();
            (step["after"], step["join"]) = (json!(after), json!(any.then_some("any")));
            step["when"] = json!(self.uses(Conditions, 0.1).then_some("context.seen == null"));
            step["catch"] = json!(self.uses(Catch, 0.3).then_some(["failed", "timeout", "denied", "rejected"]));
            steps.push(without_nulls(step));
        }
        if self.uses(Companions, 0.6) {
            let (id, with) = (format!("m{method}watch"), json!({ "name": "watch" }));
            let mut step =
                json!({ "id": id, "do": self.capability("watch"), "with": with, "companion": true, "after": [] });
            step["for_each"] = json!(self.dice.chance(0.3).then_some([1, 2]));
            step["repeat"] =
                json!(self.dice.chance(0.3).then(|| json!({ "until": "false", "max": 3, "every": "9ms" })));
            steps.push(without_nulls(step));
        }
        steps
    }

    fn step(&mut self, place: Place<'_>, own: &str) -> Value {
        let (each, repeat) = (self.uses(Loops, 0.15), self.uses(Loops, 0.1));
        let passes = [(each, "[${item}]"), (repeat, "#${iteration}")];
        let at = passes.iter().filter(|(has, _)| *has).fold(place.at.to_owned(), |at, (_, pass)| at + pass);
        let name = format!("{own}{at}");
        let mut step = if place.depth < 2 && self.uses(Tasks, 0.2) {
            let inside = if at.is_empty() { "" } else { "${params.at}" };
            let task = self.task(Place { task: own, depth: place.depth + 1, at: inside });
            json!({ "do": task, "with": { "at": at }, "undo": self.undo(&name) })
        } else if self.uses(Waits, 0.2) {
            self.signals.extend(at.is_empty().then(|| name.clone()));
            let wait = self.dice.pick(&["hook", "nap"]);
            json!({ "do": self.capability(wait), "with": { "name": name } })
        } else if self.uses(Humans, 0.25) {
            json!({ "do": self.capability("review"), "with": { "name": name } })
        } else if at.is_empty() && self.uses(Turns, 0.25) {
            json!({ "intent": format!("See to {name}."), "capabilities": ["read", "write"], "max_turns": 3 })
        } else {
            self.action(&name)
        };
        if each {
            step["for_each"] = Value::from_iter(0..self.dice.up_to(3));
            step["parallel"] = json!(self.dice.chance(0.4).then_some(1));
        }
        if repeat {
            let until = format!("iteration == {}", self.dice.pick(&[0, 1, 1, 1, 2]));
            let every = self.dice.chance(0.5).then_some("5ms");
            step["repeat"] = without_nulls(json!({ "until": until, "max": 2, "every": every }));
        }
        step
    }

    fn action(&mut self, name: &str) -> Value {
        let capability = match self.uses(Policy, 0.1) {
            true => "pay",
            false => self.dice.pick(&["read", "write", "write", "idempotent", "idempotent"]),
        };
        let (mut with, undo) = (self.input(name), self.undo(name).filter(|_| capability != "read"));
        with["undoable"] = json!(undo.as_ref().map(|_| true));
        with["asks"] = json!((capability == "read" && self.uses(Turns, 0.5)).then_some(true));
        json!({ "do": self.capability(capability), "with": without_nulls(with), "undo": undo })
    }

    fn undo(&mut self, name: &str) -> Option<Value> {
        self.uses(Undo, 0.5).then(|| {
            let capability = self.dice.pick(&["write", "idempotent"]);
            json!({ "do": self.capability(capability), "with": self.input(&format!("undo {name}")) })
        })
    }

    fn input(&mut self, name: &str) -> Value {
        let mut input = json!({ "name": name });
        let keys = [
            ("fails", Failures, 0.2),
            ("denied", Policy, 0.08),
            ("until_closed", Policy, 0.25),
            ("held", Policy, 0.35),
            ("watched", Policy, 0.2),
            ("quorum", Policy, 0.08),
        ];
        for (key, feature, odds) in keys {
            if self.uses(feature, odds) {
                input[key] = true.into();
            }
        }
        input
    }
}

fn without_nulls(mut keys: Value) -> Value {
    keys.as_object_mut().expect("keys are an object").retain(|_, value| !value.is_null());
    keys
}
