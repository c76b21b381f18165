//! What a task's earlier plans mean for its next one.

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{
    AdaptationCause, AdaptationContext, Capability, FinishedStep, Lookup, Prediction, Risk, StepError, StepId,
};
use serde_json::Value;

/// A call that went wrong.
pub(crate) struct Failure<'a> {
    pub(crate) step: Option<&'a StepId>,
    pub(crate) capability: &'a str,
    pub(crate) input: &'a Value,
    error: &'a StepError,
}

impl Failure<'_> {
    /// A step that lacked what it `needs` never ran, so it may be planned again.
    pub(crate) fn is_to_blame(&self) -> bool {
        self.error.unmet.is_none()
    }
}

/// The cause counts too, for a caller who revises with nothing but an [`AdaptationContext`].
pub(crate) fn failures<'a>(
    request: &'a DecompositionRequest,
    adaptation: Option<&'a AdaptationContext>,
) -> Vec<Failure<'a>> {
    let (step, action) = match adaptation.map(|adaptation| &adaptation.cause) {
        Some(AdaptationCause::StepFailed(failure)) if !request.failures.contains(failure) => (Some(failure), None),
        Some(AdaptationCause::ActionFailed(failure)) => (None, Some(failure)),
        _ => (None, None),
    };
    let steps = request.failures.iter().chain(step);
    steps
        .map(|it| Failure { step: Some(&it.step), capability: &it.target, input: &it.input, error: &it.error })
        .chain(action.map(|it| Failure { step: None, capability: &it.capability, input: &it.input, error: &it.error }))
        .collect()
}

/// Whether a write may turn out to be one of those that are `done`: its input agrees as far as it is known.
pub(crate) fn may_have_done(done: &[FinishedStep], capability: &Capability, input: &Prediction) -> bool {
    let agrees = |earlier: &Value, key: &str| match input.lookup(Some(key)) {
        Lookup::Found(value) => earlier.get(key) == Some(&*value),
        _ => earlier.get(key).is_some(),
    };
    let same = |earlier: &Value| match input.unknown.is_empty() {
        true => *earlier == input.value,
        false => input.value.as_object().into_iter().flatten().all(|(key, _)| agrees(earlier, key)),
    };
    capability.effective_risk() != Risk::Read
        && done.iter().any(|done| done.target == *capability.name && same(&done.input))
}
