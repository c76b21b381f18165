//! The JSON Schemas of what Planwright reads and prints.

use planwright_runtime::{Definition, Entry, Report};
use schemars::{JsonSchema, generate::SchemaSettings, schema_for};
use serde_json::{Value, json};

use crate::generated::Generated;

pub(crate) const COMMAND: &str = "cargo xtask codegen";

pub(crate) fn files() -> [Generated; 3] {
    [
        file("schemas/case.schema.json", "Planwright case file", case_file()),
        file("schemas/report.schema.json", "Planwright report", printed::<Report>()),
        file("schemas/event.schema.json", "Planwright event", printed::<Entry>()),
    ]
}

/// A definition, and the one key that the loader drops before it reads one.
pub(crate) fn case_file() -> Value {
    let mut schema = schema_for!(Definition).to_value();
    schema["properties"]["$schema"] =
        json!({ "description": "Where an editor finds the file's schema. Planwright ignores it.", "type": "string" });
    schema
}

/// A schema for serialisation requires every key that is always written, even one that has a default.
fn printed<T: JsonSchema>() -> Value {
    SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

fn file(path: &'static str, title: &str, mut schema: Value) -> Generated {
    schema["title"] = title.into();
    Generated { path, text: format!("{schema:#}\n") }
}
