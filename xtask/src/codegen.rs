//! The JSON Schemas of what Planwright reads and prints.

use planwright_adapters::CaseFile;
use planwright_runtime::{Entry, Report};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use crate::generated::Generated;

pub(crate) const COMMAND: &str = "cargo xtask codegen";

pub(crate) fn files() -> [Generated; 3] {
    [
        file("schemas/case.schema.json", "Planwright case file", CaseFile::schema()),
        file("schemas/report.schema.json", "Planwright report", printed::<Report>()),
        file("schemas/event.schema.json", "Planwright event", printed::<Entry>()),
    ]
}

/// A schema for serialisation requires every key that is always written, even one that has a default.
fn printed<T: JsonSchema>() -> Value {
    SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

fn file(path: &'static str, title: &str, mut schema: Value) -> Generated {
    schema["title"] = title.into();
    Generated { path, text: format!("{schema:#}\n") }
}
