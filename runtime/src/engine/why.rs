//! Why a step ran, or did not.

use std::fmt;

use planwright_engine_api::{CaseId, StepId, nearest, suggestion};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, EngineError};
use crate::{
    Chain, Report,
    kernel::{Event, State},
    record,
};

/// How a step came to be, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Why {
    /// The case.
    pub case: CaseId,
    /// One for each goal or message that has a step of this id, oldest first.
    pub chains: Vec<Chain>,
}

impl Engine {
    /// Tells of a step, by the id that a report gives it: `pay`, `ship/van`, `ping/0`, `pay/undo` or `search-1`.
    ///
    /// It reads only what the case has stored, so it needs no workers, and works while another process drives.
    ///
    /// # Errors
    ///
    /// [`EngineError::UnknownStep`], with the nearest id.
    pub async fn why(&self, id: impl Into<CaseId>, step: impl Into<StepId>) -> Result<Why, EngineError> {
        let (case, step) = (id.into(), step.into());
        let mut state = State::new(case.clone());
        let mut events: Vec<(Event, _)> = Vec::new();
        for text in self.stored(&case).await? {
            events.push((record::replay(&mut state, &text)?, state.latest()));
        }
        let chains = state.why(&step, &events).map_err(|fault| EngineError::Internal(fault.to_string()))?;
        match chains.is_empty() {
            true => Err(EngineError::UnknownStep { case, hint: hint(&step, &state.report()), step }),
            false => Ok(Why { case, chains }),
        }
    }
}

/// Besides a misspelling, the likely slip is to leave out the tasks around a step.
fn hint(step: &str, report: &Report) -> String {
    let lists = report.goals.iter().map(|it| &it.steps).chain(report.messages.iter().map(|it| &it.steps));
    let ids: indexmap::IndexSet<&str> = lists.flatten().map(|row| row.id.as_str()).collect();
    let ends_alike = |id: &&str| nearest(step, id.rsplit('/').next()).is_some();
    let exact = ids.iter().copied().find(|id| id.rsplit('/').next() == Some(step));
    let meant = exact.or_else(|| nearest(step, ids.iter().copied())).or_else(|| ids.iter().copied().find(ends_alike));
    suggestion(meant.unwrap_or(step), ids)
}

/// A paragraph for each chain, with a line for each link. Nothing that a model or a tool wrote can begin a line.
impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_line = |text: &str| text.replace(char::is_control, " ");
        for (index, Chain { step, links, .. }) in self.chains.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n\n" };
            write!(f, "{gap}step `{}`", one_line(&step.id))?;
            if step.id != step.target.as_str() {
                write!(f, " ({})", one_line(&step.target))?;
            }
            links.iter().try_for_each(|link| write!(f, "\n  {:<9} {}", link.kind, one_line(&link.text)))?;
        }
        Ok(())
    }
}
