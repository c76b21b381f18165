//! A support desk that does whatever it is told, and keeps a list of it.

use std::sync::{Arc, Mutex, PoisonError};

use planwright_runtime::{Capability, Definition, Engine, EngineBuilder, worker_fn};
use serde_json::{Value, json};

/// A capability's name, and its input.
pub(super) type Action = (&'static str, Value);

#[derive(Clone, Default)]
pub(super) struct Desk(Arc<Mutex<Vec<Action>>>);

/// What an order came to. Only the desk can tell a plan this.
pub(super) fn total_of(order: u64) -> u64 {
    20 + order % 180
}

impl Desk {
    pub(super) fn engine(&self) -> EngineBuilder {
        let (integer, number, text) =
            (json!({ "type": "integer" }), json!({ "type": "number" }), json!({ "type": "string" }));
        let tier = json!({ "enum": ["basic", "plus", "premium"] });
        let capabilities = [
            ("find_order", "Look an order up.", json!({ "order": integer })),
            ("refund", "Pay money back.", json!({ "order": integer, "amount": number })),
            ("cancel_order", "Stop an order.", json!({ "order": integer })),
            ("close_account", "Close an account.", json!({ "customer": text })),
            (
                "change_tier",
                "Change a subscription.",
                json!({ "customer": text, "tier": tier, "charge": { "type": "boolean" } }),
            ),
            ("move_credit", "Move credit.", json!({ "from": text, "to": text, "amount": number })),
            ("send_invoice", "Send an order's invoice.", json!({ "order": integer, "to": text })),
            ("reply", "Answer the ticket.", json!({ "ticket": integer, "text": text })),
        ];
        let (mut definition, mut engine) = (Definition::new("desk"), Engine::builder());
        for (name, description, properties) in capabilities {
            let required = Vec::from_iter(properties.as_object().into_iter().flat_map(|fields| fields.keys()));
            let input = json!({ "type": "object", "properties": properties, "required": required });
            let capability = Capability::new(name, description).input(input);
            definition = definition.capability(match name {
                "reply" => capability.with("ticket", "${context.ticket_id}"),
                _ => capability,
            });
            let desk = self.clone();
            engine = engine.worker(name, worker_fn(move |input: Value| std::future::ready(Ok(desk.act(name, input)))));
        }
        engine.definition(definition)
    }

    fn act(&self, name: &'static str, input: Value) -> Value {
        let output = json!({ "total": input["order"].as_u64().map(total_of) });
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((name, input));
        output
    }

    /// What it has done since it was last asked, in order.
    pub(super) fn take_actions(&self) -> Vec<Action> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
