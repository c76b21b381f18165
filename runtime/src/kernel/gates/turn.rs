//! Reads a model's turn: an answer, or calls, of which those that cannot run carry the reason to tell it.

use std::collections::HashSet;

use planwright_common_spi::{Call, ModelReply, Stop, Suggestion, ToolCall};
use planwright_engine_api::{
    Capability, Context, MAX_VALUE_DEPTH, Path, Problem, ProblemCode, Risk, StepError, Template, TemplateMap,
    nests_too_deep,
};
use serde_json::{Map, Value};

use crate::kernel::{ItemId, State};

/// More than any model means to make.
const MAX_CALLS: usize = 128;

pub(super) fn read(state: &State, item: ItemId, reply: &ModelReply) -> Result<Suggestion, String> {
    let (words, counted) = (reply.words(), if state.takes_ticks(item) { 1 } else { MAX_CALLS });
    match (reply.stop, reply.calls.len()) {
        (Stop::CutOff, _) => Err("the model's reply was cut off at the limit of `max_tokens`".to_owned()),
        (Stop::Refused, _) => Err(format!("the model refused: {}", reply.refusal())),
        (Stop::Finished, 0) if words.is_empty() => Err("the model's reply is empty".to_owned()),
        (Stop::Finished, 0) => Ok(Suggestion::Answer(words.to_owned())),
        (Stop::Finished, 1..=MAX_CALLS) => Ok(Suggestion::calls(
            if words.is_empty() { &reply.reasoning } else { words },
            reply.calls.iter().take(counted).map(|made| call(state, item, made)).collect(),
        )),
        (Stop::Finished, calls) => {
            Err(format!("the model made {calls} calls in one turn, and the most is {MAX_CALLS}"))
        }
        (stop, _) => Err(format!("the model did not finish its reply: {stop:?}")),
    }
}

fn call(state: &State, item: ItemId, made: &ToolCall) -> Call {
    let mut call = Call::new(&made.id, made.name.as_str(), made.arguments.as_str().into());
    let capability = state.definition.capability_called(&made.name).filter(|it| state.may_use(item, &it.name));
    call.fault = match (capability, arguments(&made.arguments)) {
        (None, _) if made.name.is_empty() => Some("the reply is not in the form that was asked for".to_owned()),
        (None, input) => {
            call.input = input.map_or(call.input, Value::Object);
            let offered: Vec<String> = state.offered(item).map(|capability| capability.name.as_tool()).collect();
            let problem =
                Problem::new(ProblemCode::UnknownCapability, Path::ROOT, format!("there is no tool `{}`", made.name));
            Some(problem.suggest(&made.name, offered.iter().map(String::as_str)).to_string())
        }
        (Some(capability), Err(fault)) => {
            call.capability = capability.name.clone();
            Some(fault)
        }
        (Some(capability), Ok(mut input)) => {
            input.retain(|key, _| capability.with.get(key).is_none());
            let fault =
                misfit(state.facts_at(item), capability, &input).or_else(|| after_rejection(state, item, capability));
            (call.capability, call.input) = (capability.name.clone(), Value::Object(input));
            fault
        }
    };
    call
}

/// Some models send nothing for a tool that takes nothing.
fn arguments(text: &str) -> Result<Map<String, Value>, String> {
    match serde_json::from_str(if text.trim().is_empty() { "null" } else { text }) {
        Ok(deep) if nests_too_deep(&deep) => Err(format!("the arguments nest more than {MAX_VALUE_DEPTH} levels deep")),
        Ok(Value::Object(input)) => Ok(input),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err("the arguments must be a JSON object".to_owned()),
        Err(error) => Err(format!("the arguments are not valid JSON: {error}")),
    }
}

fn misfit(facts: &Context, capability: &Capability, input: &Map<String, Value>) -> Option<String> {
    let given: TemplateMap = input.iter().map(|(key, value)| (key, Template::literal(value))).collect();
    let whole = capability.with.overridden_by(&given).predict(facts);
    let violations: Vec<_> =
        capability.input.as_ref()?.certain_violations(&whole).iter().map(ToString::to_string).collect();
    (!violations.is_empty()).then(|| format!("the input breaks its schema: {}", violations.join("; ")))
}

/// A rejection is never worked around, but the model may still look things up, and answer.
fn after_rejection(state: &State, item: ItemId, capability: &Capability) -> Option<String> {
    let rejected = state[item].task.as_ref()?.turns.rejected && !state.takes_ticks(item);
    (rejected && capability.effective_risk() != Risk::Read).then(|| {
        "a person has rejected an action, so nothing more may be changed for this message; answer them".to_owned()
    })
}

/// Refuses each call that was made before, if nothing has changed since. To make it yet again ends the turns.
pub(super) fn refuse_repeats(state: &State, item: ItemId, calls: &mut [Call]) -> Result<(), StepError> {
    let Some(task) = &state[item].task else { return Ok(()) };
    let mut writes = HashSet::new();
    for call in calls {
        let is_write =
            state.definition.capabilities.get(&call.capability).is_some_and(|it| it.effective_risk() != Risk::Read);
        if is_write && !writes.insert(call.action()) {
            call.fault.get_or_insert_with(|| {
                "you made this same call twice in one turn, and only the first counts".to_owned()
            });
            continue;
        }
        let waits = state.definition.capabilities.get(&call.capability).is_some_and(|it| it.wait().is_some());
        match task.turns.seen.get(&call.action()).filter(|(earlier, _)| !waits && state[*earlier].epoch == state.epoch)
        {
            None => {}
            Some((_, 0)) => {
                let earlier = call.fault.take().map(|fault| format!(": {fault}")).unwrap_or_default();
                call.fault = Some(format!(
                    "you have already made this same call, and nothing has changed since, so a repeat would end the \
                     same way{earlier}. Do something else, or answer."
                ));
            }
            Some(_) => {
                let name = &call.capability;
                return Err(StepError::failed(format_args!(
                    "the model kept repeating one call of `{name}`, with nothing changed"
                )));
            }
        }
    }
    Ok(())
}
