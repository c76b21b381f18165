//! Checks the policy and the classifiers.

use super::{
    definition::unknown_capabilities,
    expressions::{Visible, closed},
};
use crate::{Definition, Path, Problem, ProblemCode, Rule, Variable};

/// The fields of `action`, as a classifier sees it.
pub(super) const ACTION_BEFORE_RATING: [&str; 6] = ["capability", "input", "risk", "step", "goal", "agent"];

impl Definition {
    pub(super) fn check_policy(&self, problems: &mut Vec<Problem>) {
        let action = closed(ACTION_BEFORE_RATING);
        let visible = Visible::default().with(Variable::Action, Some(&action));
        for classifier in self.classifiers.iter() {
            let at = Path::ROOT.join("classifiers").join(classifier.name.as_str());
            problems.extend(unknown_capabilities(self, classifier.capabilities.as_deref(), &at));
            if classifier.conditions().next().is_none() {
                let message = format!("`{}` would rate everything `low`", classifier.name);
                let problem = Problem::new(ProblemCode::MissingKey, at.clone(), message);
                problems.push(problem.hint("give it a condition under `medium`, `high` or `critical`"));
            }
            classifier.conditions().for_each(|(rating, it)| visible.check(it, &at.join(rating.as_str()), problems));
        }
        for (index, rule) in self.policy.iter().enumerate() {
            check_rule(rule, &Path::ROOT.join("policy").join(index), problems);
        }
    }
}

fn check_rule(rule: &Rule, at: &Path, problems: &mut Vec<Problem>) {
    let conditions = [("deny", &rule.deny), ("hold", &rule.hold), ("allow", &rule.allow)];
    let given: Vec<_> =
        conditions.into_iter().filter_map(|(key, condition)| Some((key, condition.as_ref()?))).collect();
    if given.len() != 1 {
        let code = if given.is_empty() { ProblemCode::MissingKey } else { ProblemCode::InvalidValue };
        let problem = Problem::new(code, at.clone(), "a rule has exactly one of `deny`, `hold` and `allow`");
        problems.push(problem.hint("write one rule for each"));
    }
    if rule.expires.is_some() && rule.hold.is_none() {
        let problem = Problem::new(ProblemCode::InvalidValue, at.join("expires"), "only a `hold` rule can expire");
        problems.push(problem.hint("remove `expires`"));
    }
    check_approvers(rule, at, problems);
    let action = closed(ACTION_BEFORE_RATING.into_iter().chain(["rating"]));
    for (key, condition) in given {
        Visible::default().with(Variable::Action, Some(&action)).check(condition, &at.join(key), problems);
    }
}

fn check_approvers(Rule { hold, approvers, quorum, .. }: &Rule, at: &Path, problems: &mut Vec<Problem>) {
    let invalid = |at, message: &str| Problem::new(ProblemCode::InvalidValue, at, message);
    if !approvers.is_empty() && hold.is_none() {
        problems.push(invalid(at.join("approvers"), "only a `hold` rule has approvers").hint("remove `approvers`"));
    }
    for (index, name) in approvers.iter().enumerate() {
        let at = at.join("approvers").join(index);
        if name.trim().is_empty() {
            problems.push(invalid(at, "an approver needs a name").hint("write the name that they give as `by`"));
        } else if approvers[..index].contains(name) {
            let problem = Problem::new(ProblemCode::DuplicateName, at, format!("`{name}` is listed twice"));
            problems.push(problem.hint("each approver counts once"));
        }
    }
    if quorum.is_some() && approvers.is_empty() {
        let problem = Problem::new(ProblemCode::MissingKey, at.clone(), "a `quorum` is of named approvers");
        problems.push(problem.hint("add `approvers`"));
    } else if let Some(quorum) = quorum.filter(|quorum| quorum.get() > approvers.len()) {
        let message = format!("a quorum of {quorum} can never be met by {}", approvers.join(", "));
        problems.push(invalid(at.join("quorum"), &message).hint("list more `approvers`, or lower `quorum`"));
    }
}
