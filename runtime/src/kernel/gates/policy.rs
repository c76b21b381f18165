//! What its ratings, the policy and the guards say of one action. The strictest verdict wins.

use std::sync::Arc;

use planwright_common_spi::{Guard, Ruling};
use planwright_engine_api::{
    ErrorKind, EvalError, Expression, Lookup, Period, Prediction, Quorum, Rating, Risk, Rule, Scope, StepError,
    Variable,
};
use serde_json::Value;

use super::{subject::Subject, unless_it_panics};
use crate::kernel::{Foreseen, ForeseenVerdict, ItemId, State, state::Original};

#[derive(Debug, PartialEq)]
pub(super) struct Hold {
    pub(super) reason: String,
    pub(super) expires: Option<Period>,
    /// Each must be met. With none, one approval by anyone will do.
    pub(super) quorums: Vec<Quorum>,
}

impl Hold {
    pub(super) fn new(reason: impl ToString) -> Self {
        Hold { reason: reason.to_string(), expires: None, quorums: Vec::new() }
    }

    fn and(mut self, other: Hold) -> Self {
        self.quorums.extend(other.quorums);
        self.quorums.dedup();
        let expires = self.expires.into_iter().chain(other.expires).min();
        Hold { reason: format!("{}; {}", self.reason, other.reason), expires, ..self }
    }
}

/// An error denies the action; otherwise this gives the reason to hold it, if there is one.
pub(super) fn judge(subject: Subject<'_>, guards: &[Arc<dyn Guard>]) -> Result<Option<Hold>, StepError> {
    let Subject { state, item, capability, input } = subject;
    let denied = |by: &str, reason: String| StepError::new(ErrorKind::Denied, format!("denied by {by}: {reason}"));
    let rules = &state.definition.policy;

    let action = if rules.is_empty() { Value::Null } else { subject.as_value() };
    let scope = state.facts_at(item).bind(Variable::Action, &action);
    if let Some((reason, _)) = rules.iter().find_map(|rule| applies(rule, rule.deny.as_ref()?, &scope)) {
        return Err(denied("policy", reason));
    }
    let grave = state[item].clearance().ratings.iter().filter(|it| it.rating.is_none_or(|it| it >= Rating::High));
    let mut holds: Vec<Hold> = grave.map(Hold::new).collect();
    holds.extend(rules.iter().filter_map(|rule| {
        let condition = rule.hold.as_ref()?;
        let (reason, _) = applies(rule, condition, &scope).or_else(|| could_apply(rule, condition, subject))?;
        Some(Hold { reason, expires: rule.expires, quorums: Vec::from_iter(rule.effective_quorum()) })
    }));
    let denials = rules.iter().filter_map(|rule| could_apply(rule, rule.deny.as_ref()?, subject));
    holds.extend(denials.map(|(reason, _)| Hold::new(format_args!("with a rating, it might be denied: {reason}"))));
    for guard in guards {
        let ruling = unless_it_panics(|| subject.as_action(|action| guard.judge(action)));
        match ruling.unwrap_or_else(|| Err("it panicked".into())) {
            Ok(Ruling::Allow) => {}
            Ok(Ruling::Hold(reason)) => holds.push(Hold::new(reason)),
            Ok(Ruling::Deny(reason)) => return Err(denied("a guard", reason)),
            Ok(unknown) => return Err(denied("a guard", format!("{unknown:?}"))),
            Err(error) => return Err(denied("a guard that failed", error.to_string())),
        }
    }
    holds.extend(state.originals.iter().find_map(|original| clash(state, original, item, input)).map(Hold::new));
    if holds.is_empty() && capability.effective_risk() == Risk::Irreversible && allowed(rules, &scope) != Some(true) {
        holds.push(Hold::new("irreversible"));
    }
    Ok(holds.into_iter().reduce(Hold::and))
}

/// A classifier that failed could have given any rating, and its failure must not be a way round a rule's approvers.
fn could_apply(rule: &Rule, condition: &Expression, subject: Subject<'_>) -> Option<(String, bool)> {
    subject.state[subject.item].clearance().ratings.iter().find(|rated| rated.rating.is_none())?;
    let mut action = subject.as_value();
    Rating::ALL.into_iter().filter(|rating| *rating > subject.rating()).find_map(|rating| {
        action["rating"] = rating.as_str().into();
        applies(rule, condition, &subject.state.facts_at(subject.item).bind(Variable::Action, &action))
    })
}

/// What the policy will say of an action that has not started, on today's facts and as far as its input is known.
pub(in crate::kernel) fn foresee(state: &State, item: ItemId, input: &Prediction) -> Option<Foreseen> {
    let (rules, capability) = (&state.definition.policy, state[item].node().capability(&state.definition)?);
    let action = Subject { state, item, capability, input: &input.value }.as_value();
    let scope = Ahead { state, action: &action, input_is_known: input.unknown.is_empty() };
    let of_rules = |verdict, condition: fn(&Rule) -> &Option<Expression>| {
        let applying = rules.iter().filter_map(|rule| applies(rule, condition(rule).as_ref()?, &scope));
        applying.map(move |(reason, certain)| Foreseen { verdict, certain, reason }).collect::<Vec<_>>()
    };
    let held = |reason, certain| Foreseen { verdict: ForeseenVerdict::Held, certain, reason };
    let classifiers = state.definition.classifiers.iter().filter(|it| it.rates(&capability.name));
    let rated = classifiers.filter_map(|classifier| {
        let mut grave = classifier.conditions().filter(|(rating, _)| *rating >= Rating::High);
        grave.find_map(|(rating, condition)| {
            let certain = match condition.holds(&scope) {
                Ok(false) => return None,
                outcome => outcome.is_ok(),
            };
            Some(held(format!("rated {rating} by `{}`", classifier.name), certain))
        })
    });
    let irreversible = (capability.effective_risk() == Risk::Irreversible).then(|| allowed(rules, &scope));
    let irreversible = irreversible.filter(|allowed| *allowed != Some(true));
    let irreversible = irreversible.map(|allowed| held("irreversible".to_owned(), allowed.is_some()));
    let all = of_rules(ForeseenVerdict::Denied, |rule| &rule.deny).into_iter().chain(rated);
    all.chain(of_rules(ForeseenVerdict::Held, |rule| &rule.hold)).chain(irreversible).min_by_key(|it| !it.certain)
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
            "has already made or tried this write".to_owned()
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
            (Variable::Action, Some("rating"), _) => Lookup::Promised,
            (Variable::Action, ..) => Lookup::within(self.action, key),
            (.., Lookup::Missing) => Lookup::Unknown,
            (.., fact) => fact,
        }
    }
}
