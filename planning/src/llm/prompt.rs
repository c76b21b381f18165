//! What the model is told: first what every plan shares, so that servers can cache it, and last what has just happened.

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{
    AdaptationCause, AdaptationContext, Capability, Note, PlanNode, Segment, StepFailure, Template,
};
use serde_json::{Value, json};

use super::{Job, abridge, schema::InputForm, shape::Shape};

const MAX_DESCRIPTION_BYTES: usize = 1_000;
/// How many earlier failures are told, the latest ones.
const MAX_FAILURES: usize = 8;
const MAX_MEMORIES: usize = 20;

pub(super) fn system(job: Job<'_>, capabilities: &[&Capability], input: InputForm) -> String {
    let rules = [
        include_str!("prompts/plan.txt"),
        match input {
            InputForm::Object => include_str!("prompts/with-object.txt"),
            InputForm::String => include_str!("prompts/with-string.txt"),
        },
        include_str!("prompts/for-each.txt"),
        if job.is_chain() { include_str!("prompts/chain.txt") } else { include_str!("prompts/graph.txt") },
        include_str!("prompts/references.txt"),
        &format!("The form of an answer: {}", example(job, input)),
    ];
    paragraphs([
        rules.concat(),
        job.request.definition.instructions_of(&job.request.agent).to_owned(),
        section("Capabilities:", capabilities.iter().map(|capability| describe(capability))),
        // Experience may change it, so it comes after all that cannot change.
        job.request.personality.as_ref().map(ToString::to_string).unwrap_or_default(),
    ])
}

pub(super) fn question(job: Job<'_>, budget: usize) -> String {
    let DecompositionRequest { context, params, .. } = job.request;
    let params = params.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    let facts = context.iter().map(|(key, value)| (label("context", key), value));
    let params = params.map(|(key, value)| (label("params", key), value));
    let known = [abridge::entries(facts, budget), abridge::entries(params, budget)].concat();
    paragraphs([
        section("Known values, which an input may refer to:", known),
        memories(&job.request.memories, budget),
        goal(job),
        section("Earlier failures:", earlier_failures(job, budget)),
        job.adaptation.map(|adaptation| revision(job, adaptation, budget)).unwrap_or_default(),
    ])
}

/// The best of an agent's memories, in about `budget` bytes. Each is quoted, since it may hold anybody's words.
pub(crate) fn memories(notes: &[Note], budget: usize) -> String {
    let best = &notes[..notes.len().min(MAX_MEMORIES)];
    let quoted = best.iter().map(|note| format!("- {}", Value::from(abridge::text(&note.text, budget / best.len()))));
    section(include_str!("prompts/memories.txt").trim_end(), quoted)
}

/// Small models follow an example more closely than a rule, so it is in exactly the form that is asked for.
fn example(job: Job<'_>, input: InputForm) -> Value {
    let step = |id: &str, value: &str, after: Value| {
        let with = match (input, json!({ "<input>": value })) {
            (InputForm::Object, with) => with,
            (InputForm::String, with) => with.to_string().into(),
        };
        written(job, id, "<capability>", with, after, None)
    };
    json!({ "steps": [step("s1", "<value>", json!(null)), step("s2", "${steps.s1.<field>}", json!(["s1"]))] })
}

fn describe(capability: &Capability) -> String {
    let Capability { name, description, input, output, requires, effects, save, .. } = capability;
    let effects = effects.iter().map(|(key, value)| format!("context{} = {value:?}", Segment::from(key)));
    let save = save.iter().map(|key| format!("context{} = what it gives", Segment::from(key.as_str())));
    let sets = effects.chain(save).collect::<Vec<_>>().join(", ");
    let details = [
        ("with", input.as_ref().map(|_| Shape::of(&capability.open_input()).to_string())),
        ("gives", output.as_ref().map(|output| Shape::of(output.as_value()).to_string())),
        ("requires", requires.as_ref().map(ToString::to_string)),
        ("sets", (!sets.is_empty()).then_some(sets)),
    ];
    let details: String = details.into_iter().filter_map(|(key, text)| Some(format!("\n  {key} {}", text?))).collect();
    let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    let colon = if description.is_empty() { "" } else { ": " };
    format!("- {name}{colon}{}{details}", abridge::text(&description, MAX_DESCRIPTION_BYTES))
}

fn goal(job: Job<'_>) -> String {
    let DecompositionRequest { goal, depth, task, .. } = job.request;
    let words = Some(goal.description.trim()).filter(|words| !words.is_empty());
    let part = job.task().map(|task| task.description.trim());
    let lines = match depth {
        0 => [
            words.or(part).map(|words| format!("Goal: {words}")),
            goal.achieved.as_ref().map(|condition| format!("The goal is achieved when: {condition}")),
        ],
        _ => [
            words.map(|words| format!("Other steps see to the rest of this: {words}")),
            Some(format!("Goal: {}", part.unwrap_or(&task.name))),
        ],
    };
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn earlier_failures(job: Job<'_>, budget: usize) -> Vec<String> {
    let mut failures = job.request.failures.as_slice();
    if let Some(AdaptationCause::StepFailed(cause)) = job.adaptation.map(|adaptation| &adaptation.cause) {
        failures = failures.strip_suffix(std::slice::from_ref(cause)).unwrap_or(failures);
    }
    let latest = &failures[failures.len().saturating_sub(MAX_FAILURES)..];
    let told = latest.iter().map(|StepFailure { target, input, error, .. }| {
        let each = budget / latest.len() / 2;
        format!("- {}: {}", call(job, target, input, each), abridge::text(&error.message, each))
    });
    told.collect()
}

fn revision(job: Job<'_>, adaptation: &AdaptationContext, budget: usize) -> String {
    let each = budget / job.completed().len().max(1) / 4;
    let completed = job.completed().iter().map(|done| {
        (format!("- {} gave {}", call(job, &done.target, &done.input, each), label("steps", &done.step)), &*done.output)
    });
    // The items of a loop that failed, say.
    let done_inside = job.request.reusable.iter().filter(|done| job.finished(&done.step).is_none());
    let done_inside: Vec<_> = done_inside
        .map(|done| (format!("- {} gave ", call(job, &done.target, &done.input, each)), &*done.output))
        .collect();
    let tried = match &adaptation.cause {
        AdaptationCause::StepFailed(failure) => Some(call(job, &failure.target, &failure.input, budget / 2)),
        AdaptationCause::ActionFailed(failure) => Some(call(job, &failure.capability, &failure.input, budget / 2)),
        _ => None,
    };
    let cause = abridge::text(&adaptation.cause.to_string(), budget);
    paragraphs([
        section("Completed steps:", abridge::entries(completed, budget)),
        section("Steps of the plan that have not completed:", job.remaining().map(|node| remaining_step(job, node))),
        section(include_str!("prompts/done-inside.txt").trim_end(), abridge::entries(done_inside, budget)),
        section(include_str!("prompts/running.txt").trim_end(), adaptation.running.iter().map(|id| format!("- {id}"))),
        format!("What happened: {cause}{}", tried.map(|call| format!("\nThat was {call}")).unwrap_or_default()),
        match adaptation.cause.is_setback() {
            true => include_str!("prompts/mend.txt").to_owned(),
            false => include_str!("prompts/review.txt").to_owned(),
        },
    ])
}

/// It is never cut, since the model may have to write it again.
fn remaining_step(job: Job<'_>, node: &PlanNode) -> String {
    let with = unbound(job, node.target(), &json!(node.with));
    written(job, &node.id, node.target(), with, json!(node.after), node.flow().for_each.as_ref()).to_string()
}

/// A step as the model would write it.
fn written(job: Job<'_>, id: &str, target: &str, with: Value, after: Value, for_each: Option<&Template>) -> Value {
    match job.is_chain() {
        true => json!({ "id": id, "for_each": for_each, "do": target, "with": with }),
        false => json!({ "id": id, "after": after, "for_each": for_each, "do": target, "with": with }),
    }
}

fn call(job: Job<'_>, target: &str, input: &Value, budget: usize) -> String {
    match input {
        Value::Null => target.to_owned(),
        // Only a loop has a list for its input.
        Value::Array(_) => format!("{target} for each of {}", abridge::value(input, budget)),
        input => format!("{target} with {}", abridge::value(&unbound(job, target, input), budget)),
    }
}

/// An input without its bound keys, which the model can neither see nor change.
fn unbound(job: Job<'_>, target: &str, input: &Value) -> Value {
    let mut input = input.clone();
    if let (Some(fields), Some(capability)) = (input.as_object_mut(), job.request.definition.capabilities.get(target)) {
        fields.retain(|key, _| capability.with.get(key).is_none());
    }
    input
}

/// A value is introduced by the very reference that would fetch it.
fn label(variable: &str, key: &str) -> String {
    format!("${{{variable}{}}} = ", Segment::from(key))
}

/// A heading and its lines, or nothing if there are none.
fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| format!("\n{line}")).collect();
    if body.is_empty() { body } else { format!("{heading}{body}") }
}

fn paragraphs<const N: usize>(parts: [String; N]) -> String {
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
