//! What the policy and the guards say of one action. The strictest verdict wins.

use std::sync::Arc;

use planwright_common_spi::{Action, Guard, Ruling};
use planwright_engine_api::{
    Capability, ErrorKind, EvalError, Expression, Lookup, Period, Prediction, Risk, Rule, Scope, StepError, Variable,
};
use serde_json::{Value, json};

use super::unless_it_panics;
use crate::kernel::{Foreseen, ForeseenVerdict, ItemId, State, state::Original};

pub(super) struct Hold {
    pub(super) reason: String,
    pub(super) expires: Option<Period>,
}

/// An error denies the action; otherwise this gives the reason to hold it, if there is one.
pub(super) fn judge(
    state: &State,
    item: ItemId,
    capability: &Capability,
    input: &Value,
    guards: &[Arc<dyn Guard>],
) -> Result<Option<Hold>, StepError> {
    let denied = |by: &str, reason: String| StepError::new(ErrorKind::Denied, format!("denied by {by}: {reason}"));
    let (rules, mut holds) = (&state.definition.policy, Vec::new());
    let hold = |reason| Hold { reason, expires: None };

    let action = if rules.is_empty() { Value::Null } else { action(state, item, capability, input) };
    let scope = state.facts_at(item).bind(Variable::Action, &action);
    if let Some((reason, _)) = rules.iter().find_map(|rule| applies(rule, rule.deny.as_ref()?, &scope)) {
        return Err(denied("policy", reason));
    }
    for rule in rules {
        let applying = rule.hold.as_ref().and_then(|condition| applies(rule, condition, &scope));
        holds.extend(applying.map(|(reason, _)| Hold { reason, expires: rule.expires }));
    }
    for guard in guards {
        let (step, goal) = (state.full_id(item), state.goal_of(item));
        let action = Action::new(capability, input, &step, &goal.goal.name, &goal.agent, state.facts_at(item));
        match unless_it_panics(|| guard.judge(&action)).unwrap_or_else(|| Err("it panicked".into())) {
            Ok(Ruling::Allow) => {}
            Ok(Ruling::Hold(reason)) => holds.push(hold(reason)),
            Ok(Ruling::Deny(reason)) => return Err(denied("a guard", reason)),
            Ok(unknown) => return Err(denied("a guard", format!("{unknown:?}"))),
            Err(error) => return Err(denied("a guard that failed", error.to_string())),
        }
    }
    holds.extend(state.originals.iter().find_map(|original| clash(state, original, item, input)).map(hold));
    if holds.is_empty() && capability.effective_risk() == Risk::Irreversible && allowed(rules, &scope) != Some(true) {
        holds.push(hold("irreversible".to_owned()));
    }
    Ok(holds.into_iter().reduce(|first, next| Hold {
        reason: format!("{}; {}", first.reason, next.reason),
        expires: first.expires.into_iter().chain(next.expires).min(),
    }))
}

/// What the policy will say of an action that has not started, on today's facts and as far as its input is known.
pub(in crate::kernel) fn foresee(state: &State, item: ItemId, input: &Prediction) -> Option<Foreseen> {
    let (rules, capability) = (&state.definition.policy, state[item].node().capability(&state.definition)?);
    let action = action(state, item, capability, &input.value);
    let scope = Ahead { state, action: &action, input_is_known: input.unknown.is_empty() };
    let of_rules = |verdict, condition: fn(&Rule) -> &Option<Expression>| {
        let applying = rules.iter().filter_map(|rule| applies(rule, condition(rule).as_ref()?, &scope));
        applying.map(move |(reason, certain)| Foreseen { verdict, certain, reason }).collect::<Vec<_>>()
    };
    let irreversible = (capability.effective_risk() == Risk::Irreversible).then(|| allowed(rules, &scope));
    let irreversible = irreversible.filter(|allowed| *allowed != Some(true)).map(|allowed| Foreseen {
        verdict: ForeseenVerdict::Held,
        certain: allowed.is_some(),
        reason: "irreversible".to_owned(),
    });
    let all = of_rules(ForeseenVerdict::Denied, |rule| &rule.deny).into_iter();
    all.chain(of_rules(ForeseenVerdict::Held, |rule| &rule.hold)).chain(irreversible).min_by_key(|it| !it.certain)
}

fn action(state: &State, item: ItemId, capability: &Capability, input: &Value) -> Value {
    let goal = state.goal_of(item);
    json!({
        "capability": capability.name, "input": input, "risk": capability.effective_risk(),
        "step": state.full_id(item), "goal": goal.goal.name, "agent": goal.agent,
    })
}

/// The reason to give if a rule that restricts applies, and whether that is certain. One that cannot be evaluated does.
fn applies(rule: &Rule, condition: &Expression, scope: &dyn Scope) -> Option<(String, bool)> {
    let reason = || rule.reason.clone().unwrap_or_else(|| format!("`{condition}`"));
    match condition.holds(scope) {
        Ok(matches) => matches.then(|| (reason(), true)),
        Err(EvalError::NotYetKnown(_)) => Some((reason(), false)),
        Err(error) => Some((format!("{} (the rule cannot be evaluated: {error})", reason()), true)),
    }
}

/// Whether an `allow` rule matches, unless that is not yet known.
fn allowed(rules: &[Rule], scope: &dyn Scope) -> Option<bool> {
    let outcomes: Vec<_> =
        rules.iter().filter_map(|rule| rule.allow.as_ref()).map(|allow| allow.holds(scope)).collect();
    let undecided = outcomes.iter().any(|outcome| matches!(outcome, Err(EvalError::NotYetKnown(_))));
    Some(outcomes.contains(&Ok(true))).filter(|&allowed| allowed || !undecided)
}

/// Why a write of a fork may not fit with what its original has done. It is the same write as one of the original's if
/// it is the same step, or has the same input.
fn clash(state: &State, original: &Original, item: ItemId, input: &Value) -> Option<String> {
    let capability = state.capability(item).filter(|_| state.is_write(item))?;
    let mut alike = original.made.iter().filter(|write| write.capability == capability.name);
    let what = match (state.undone_by(item).filter(|&step| state[step].inherited), original.undone.first()) {
        _ if alike.any(|write| *write.input == *input || write.step == state.full_id(item)) => {
            "has already made this write".to_owned()
        }
        (Some(step), _) => format!("did `{}`, and may still rely on it", state.full_id(step)),
        (None, Some(step)) => format!("has since undone `{step}`"),
        (None, None) => return None,
    };
    Some(format!("the case `{}`, from which this one was forked, {what}", original.case))
}

/// The policy's scope ahead of time, in which a fact that is not there may yet come to be.
struct Ahead<'a> {
    state: &'a State,
    action: &'a Value,
    input_is_known: bool,
}

impl Scope for Ahead<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        match (variable, key, self.state.context.lookup(variable, key)) {
            (Variable::Action, None | Some("input"), _) if !self.input_is_known => Lookup::Promised,
            (Variable::Action, ..) => Lookup::within(self.action, key),
            (.., Lookup::Missing) => Lookup::Unknown,
            (.., fact) => fact,
        }
    }
}
