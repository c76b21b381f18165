//! What each routing signal says of each candidate: those that are built in, those in CEL, and a program's own.

use planwright_common_spi::{Assessment, Candidate, WorkerRecord};
use planwright_engine_api::{Expression, Risk, Routing, Scope, SignalSpec, StepError, Trust, Variable};
use serde_json::{Value, json};

use crate::kernel::{
    Opinion,
    gates::{Gates, subject::Subject, unless_it_panics},
};

/// For each signal that has any weight, its opinion of each candidate.
pub(super) fn assess(subject: Subject<'_>, all: &[Candidate], gates: &Gates) -> Result<Vec<Vec<Opinion>>, StepError> {
    let (routing, skills) = (subject.state.definition.routing_of(subject.capability), skills_needed(subject)?);
    let mut verdicts = Vec::new();
    let mut ask = |name: &str, signal: &dyn Fn(&Candidate) -> Assessment| {
        let weight = routing.effective_weight(name);
        let opinion = |candidate| Opinion { signal: name.to_owned(), weight, assessment: sound(signal(candidate)) };
        verdicts.extend((weight > 0.0).then(|| all.iter().map(opinion).collect()));
    };
    for name in Routing::BUILT_IN.into_iter().filter(|name| !gates.signals.contains_key(*name)) {
        ask(name, &|candidate| built_in(name, subject, &skills, candidate));
    }
    for (name, spec) in routing.signals.iter().filter(|(name, _)| !gates.signals.contains_key(*name)) {
        let action = subject.as_value();
        let scope = subject.state.facts_at(subject.item).bind(Variable::Action, &action);
        ask(name, &|candidate| declared(spec, &scope.bind(Variable::Worker, &json!(candidate))));
    }
    for (name, signal) in &gates.signals {
        ask(name, &|candidate| {
            let answer = unless_it_panics(|| subject.as_action(|action| signal.assess(action, candidate)));
            answer.unwrap_or_else(|| Assessment::Escalate("it panicked".to_owned()))
        });
    }
    Ok(verdicts)
}

fn sound(assessment: Assessment) -> Assessment {
    match assessment {
        Assessment::Score(score) if !(0.0..=1.0).contains(&score) => {
            Assessment::Escalate(format!("its score is {score}, and not from 0 to 1"))
        }
        other => other,
    }
}

/// A skill may come out as a list of them, or as null for none.
fn skills_needed(Subject { state, item, capability, input }: Subject<'_>) -> Result<Vec<String>, StepError> {
    let scope = state.facts_at(item).bind(Variable::Input, input);
    let mut needed = Vec::new();
    for skill in &capability.skills {
        let failed = |error| StepError::failed(format_args!("its `skills` cannot be evaluated: {error}"));
        let value = skill.render(&scope).map_err(failed)?;
        let skills = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let text = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
        needed.extend(skills.iter().filter(|it| !it.is_null()).map(text));
    }
    Ok(needed)
}

fn built_in(
    name: &str,
    Subject { capability, .. }: Subject<'_>,
    needed: &[String],
    candidate: &Candidate,
) -> Assessment {
    let WorkerRecord { load, done, failed, similar_done, similar_failed, trust, personality, .. } = candidate.record;
    // One success and one failure are taken for granted, so that a single outcome proves little.
    let odds = |done: u32, failed: u32| (done + failed > 0).then(|| f64::from(done + 1) / f64::from(done + failed + 2));
    let score = match name {
        "skills" => match needed.iter().filter(|skill| candidate.skills.contains(skill)).count() {
            _ if needed.is_empty() => None,
            0 => return Assessment::Exclude(format!("lacks {}", needed.join(" and "))),
            had => Some(had as f64 / needed.len() as f64),
        },
        "workload" => Some(1.0 / (1.0 + f64::from(load))),
        "record" => odds(done, failed),
        "personality" => personality.zip(capability.demands).map(|(own, demands)| own.fit(&demands).min(1.0)),
        "similar" => odds(similar_done, similar_failed),
        "trust" if !Trust::believes(trust) && capability.effective_risk() != Risk::Read => {
            return Assessment::Escalate(format!("it is {trust:.2}, too low for a write"));
        }
        "trust" => Some(trust),
        _ => None,
    };
    score.map_or(Assessment::Abstain, Assessment::Score)
}

fn declared(SignalSpec { exclude, escalate, score, reason, .. }: &SignalSpec, scope: &dyn Scope) -> Assessment {
    let applies = |condition: &Option<Expression>| {
        let condition = condition.as_ref()?;
        match condition.holds(scope) {
            Ok(holds) => holds.then(|| reason.clone().unwrap_or_else(|| format!("`{condition}`"))),
            Err(error) => Some(format!("`{condition}` cannot be evaluated: {error}")),
        }
    };
    let objection = applies(exclude).map(Assessment::Exclude).or_else(|| applies(escalate).map(Assessment::Escalate));
    objection.unwrap_or_else(|| match score.as_ref().map(|score| score.evaluate(scope)) {
        None | Some(Ok(Value::Null)) => Assessment::Abstain,
        Some(Ok(Value::Bool(fits))) => Assessment::Score(f64::from(fits)),
        Some(Ok(value)) => match value.as_f64() {
            Some(score) => Assessment::Score(score),
            None => Assessment::Escalate(format!("its score is {:.80}, which is no number", value.to_string())),
        },
        Some(Err(error)) => Assessment::Escalate(format!("its score cannot be evaluated: {error}")),
    })
}
