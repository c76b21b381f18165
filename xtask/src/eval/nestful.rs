//! NESTFUL's tools as capabilities, and its reference plans as a model would write them.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use planwright_runtime::{Capability, DagPlan, Definition};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{corpora::judge, read_json};

pub(super) struct Request {
    /// Its set, and its position there: `sgd-0`.
    pub(super) id: String,
    pub(super) words: String,
    /// Every tool of its set.
    pub(super) tools: Arc<Definition>,
    /// The reference plan, or why the checker refuses it.
    pub(super) reference: Result<DagPlan, String>,
}

#[derive(Deserialize)]
struct Tool {
    name: String,
    description: String,
    #[serde(alias = "query_parameters", alias = "arguments")]
    parameters: Map<String, Value>,
    output_parameters: Map<String, Value>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    arguments: Value,
    label: Option<String>,
}

pub(super) async fn load(folder: &Path) -> Result<Vec<Request>> {
    let mut requests = Vec::new();
    for set in ["glaive", "sgd"] {
        let mut tools = Definition::new(set);
        for tool in read_json::<Vec<Tool>>(&folder.join(format!("{set}-spec.json")))? {
            // A few tools are listed more than once.
            if tools.capabilities.get(&tool.name).is_none() {
                let capability = Capability::new(tool.name, tool.description).input(record(&tool.parameters));
                tools.capabilities.add(capability.output(record(&tool.output_parameters)));
            }
        }
        let problems = tools.check();
        ensure!(problems.is_empty(), "the tools of `{set}` have problems: {problems:?}");
        let tools = Arc::new(tools);
        let samples: Vec<Sample> = read_json(&folder.join(format!("{set}-data.json")))?;
        for (position, Sample { input, output }) in samples.into_iter().enumerate() {
            let reference = judge(&tools, &reply(&output)).await;
            requests.push(Request { id: format!("{set}-{position}"), words: input, tools: tools.clone(), reference });
        }
    }
    Ok(requests)
}

/// A tool takes and gives the fields that it lists, and no others.
fn record(fields: &Map<String, Value>) -> Value {
    let properties: Map<_, _> = fields.iter().map(|(name, field)| (name.clone(), schema(field))).collect();
    let required: Vec<_> = fields.iter().filter(|(_, field)| field["required"] == true).map(|(name, _)| name).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn schema(field: &Value) -> Value {
    let mut schema = match (field["type"].as_str(), field["properties"].as_object()) {
        (_, Some(fields)) => record(fields),
        (Some("array"), _) if field["items"].is_object() => {
            json!({ "type": "array", "items": schema(&field["items"]) })
        }
        (Some("file"), _) => json!({}),
        (Some(name), _) => json!({ "type": name }),
        // SGD gives no types, since each of its values is text.
        (None, _) => json!({ "type": "string" }),
    };
    for (theirs, ours) in
        [("description", "description"), ("format", "format"), ("enum", "enum"), ("allowed_values", "enum")]
    {
        if let Some(value) = field.get(theirs).filter(|value| **value != json!([])) {
            schema[ours] = value.clone();
        }
    }
    schema
}

/// The last call, `var_result`, only names what is to be shown.
fn reply(calls: &[Call]) -> Value {
    let steps = calls.iter().filter(|call| call.name != "var_result");
    let steps =
        steps.map(|call| json!({ "id": call.label, "do": call.name, "with": input(&call.arguments), "after": [] }));
    json!({ "steps": steps.collect::<Value>() })
}

fn input(value: &Value) -> Value {
    match value {
        Value::String(text) => references(text).into(),
        Value::Array(items) => items.iter().map(input).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key, input(field))).collect(),
        plain => plain.clone(),
    }
}

/// `$var1.rows[0]$` as `${steps.var1.rows[0]}`. A price keeps its `$`.
fn references(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once("$var")
        && let Some((path, after)) = after.split_once('$')
    {
        text.push_str(&format!("{before}${{steps.var{path}}}"));
        rest = after;
    }
    text + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn references_are_converted_and_prices_are_not() {
        let converted = super::references("$5-$9 for $var1.rows[0]$ and $var2$");
        assert_eq!(converted, "$5-$9 for ${steps.var1.rows[0]} and ${steps.var2}");
    }
}
