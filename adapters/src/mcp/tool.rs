//! A tool as its server lists it, and the capability that stands for it.

use planwright_engine_api::{Capability, Definition, Risk, Schema, ServerSpec, WorkerSpec, nests_too_deep};
use serde_json::Value;

/// It is kept as plain JSON, so that one odd field costs only that field, and not the whole list.
pub(super) struct Tool {
    pub(super) name: String,
    listed: Value,
}

impl Tool {
    pub(super) fn new(listed: Value) -> Option<Tool> {
        Some(Tool { name: listed["name"].as_str()?.to_owned(), listed })
    }

    pub(super) fn capability_name(&self, server: &ServerSpec) -> String {
        format!("{}.{}", server.name, self.name.replace(|c: char| c == '/' || c.is_control(), "_"))
    }

    /// The entry that a definition has for this tool, with each key that it leaves open filled in.
    pub(super) fn complete(&self, mut entry: Capability, server: &ServerSpec) -> Capability {
        let hints = |hint: &str| server.trust_hints && self.listed["annotations"][hint] == true;
        if entry.description.is_empty() {
            let words = self.listed["description"].as_str().or(self.listed["title"].as_str());
            words.unwrap_or_default().trim().clone_into(&mut entry.description);
        }
        entry.input = entry.input.or_else(|| self.schema("inputSchema", Capability::input));
        entry.output = entry.output.or_else(|| self.schema("outputSchema", Capability::output));
        entry.risk.get_or_insert(match (hints("readOnlyHint"), hints("destructiveHint")) {
            (true, _) => Risk::Read,
            (false, true) => Risk::Irreversible,
            (false, false) => Risk::Write,
        });
        entry.repeatable = entry.repeatable.or(hints("idempotentHint").then_some(true));
        if entry.workers.is_empty() {
            entry.worker.get_or_insert_with(|| WorkerSpec::mcp(&server.name, &self.name));
        }
        entry
    }

    /// The user cannot mend a schema that the checker would refuse, and the server checks its own input anyway.
    fn schema(&self, key: &str, place: fn(Capability, Schema) -> Capability) -> Option<Schema> {
        let source = self.listed.get(key).filter(|source| !source.is_null())?;
        let schema = Schema::from(source.clone());
        let alone = Definition::new("").capability(place(Capability::new("tool", ""), schema.clone()));
        let usable = !nests_too_deep(source) && alone.check().is_empty();
        if !usable {
            tracing::warn!(tool = ?self.name, "its `{key}` cannot be used, and is left out");
        }
        usable.then_some(schema)
    }
}
