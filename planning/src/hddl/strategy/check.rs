//! What can be known to be wrong with a definition's domains and goals before any case starts.

use planwright_engine_api::{
    CapabilityName, Context, Definition, Expression, Goal, HddlGoal, Path, PlanCheck, PlanNode, Problem, ProblemCode,
    Reference, Segment, Template, Variable,
};
use serde_json::Value;

use super::{
    library::{Library, Wired},
    situation::CALL,
};
use crate::hddl::{
    NameError,
    domain::Declarations,
    model::{ActionId, Callee},
};

pub(super) fn problems(library: &Library, definition: &Definition) -> Vec<Problem> {
    let mut problems = Vec::new();
    for name in library.names(definition) {
        match library.wire(name, definition) {
            Ok(wired) => {
                check_actions(name, &wired, definition, &mut problems);
                check_words(&wired, definition, &mut problems);
            }
            Err(problem) => problems.push(problem),
        }
    }
    for (at, goal) in definition.placed_goals() {
        let Some(hddl) = &goal.hddl else { continue };
        let at = at.join("hddl");
        problems.extend(unused(goal, &at));
        match library.name_for(hddl, definition).map(|name| library.wire(name, definition)) {
            Ok(Ok(wired)) => check_goal(hddl, &wired.compiled.domain.declared, &at, &mut problems),
            // The domain's own problem has been told.
            Ok(Err(_)) => {}
            Err(mut problem) => {
                problem.path = at.join("domain");
                problems.push(problem);
            }
        }
    }
    problems
}

fn check_actions(domain: &str, wired: &Wired, definition: &Definition, problems: &mut Vec<Problem>) {
    let (actions, at) = (&wired.compiled.domain.declared.actions, Path::ROOT.join("domains").join(domain));
    let mapped = || definition.domains.get(domain).into_iter().flat_map(|spec| spec.actions.keys());
    for name in mapped().filter(|name| actions.get(name).is_none()) {
        let message = format!("the domain `{domain}` has no action `{name}`");
        let problem = Problem::new(ProblemCode::UnknownKey, at.join("actions").join(name.as_str()), message);
        problems.push(problem.suggest(name, actions.names()));
    }
    for (action, capability) in wired.actions() {
        let key = mapped().rfind(|name| actions.get(name) == Some(action));
        let at = key.map_or_else(|| at.clone(), |key| at.join("actions").join(key.as_str()));
        if definition.capabilities.get(capability).is_some() {
            problems.extend(unfit_input(wired, action, capability, definition, &at));
            continue;
        }
        let name = actions.name(action);
        let message = format!("for the action `{name}`, there is no capability `{capability}`");
        let problem = Problem::new(ProblemCode::UnknownCapability, at, message);
        problems.push(match key {
            Some(_) => problem.suggest(capability, definition.capabilities.names()),
            None => problem.hint(format!(
                "declare it, name another as in `actions: {{ {name}: CAPABILITY }}`, or run nothing with `{name}: null`"
            )),
        });
    }
}

fn check_words(wired: &Wired, definition: &Definition, problems: &mut Vec<Problem>) {
    let declared = &wired.compiled.domain.declared;
    for (name, words) in definition.domains.get(&wired.name).into_iter().flat_map(|spec| &spec.words) {
        let at = Path::ROOT.join("domains").join(wired.name.as_str()).join("words").join(name.as_str());
        let Some(callee) =
            declared.tasks.get(name).map(Callee::Task).or(declared.actions.get(name).map(Callee::Action))
        else {
            let message = format!("the domain `{}` has no task or action `{name}`", wired.name);
            let known = declared.tasks.names().chain(declared.actions.names());
            problems.push(Problem::new(ProblemCode::UnknownKey, at, message).suggest(name, known));
            continue;
        };
        let parameters = || declared.parameters(callee).iter().map(|parameter| &*parameter.name);
        let named = words.expressions().flat_map(Expression::references).filter(|it| it.variable() == Variable::Params);
        for key in named.filter_map(Reference::key).filter(|key| parameters().all(|known| known != *key)) {
            let message = format!("`{name}` has no parameter `{key}`");
            problems.push(Problem::new(ProblemCode::UnknownField, at.clone(), message).suggest(key, parameters()));
        }
    }
}

/// Asks the plan checker about a step whose arguments are some text that is yet to be known.
fn unfit_input(
    wired: &Wired,
    action: ActionId,
    capability: &CapabilityName,
    definition: &Definition,
    at: &Path,
) -> Vec<Problem> {
    let actions = &wired.compiled.domain.declared.actions;
    let (name, parameters) = (actions.name(action), &actions[action].parameters);
    let mut step = PlanNode::leaf("step", capability);
    step.with = parameters.iter().map(|parameter| (&*parameter.name, "some ${context.name}")).collect();
    let reword = |problem: Problem| {
        let key = problem.path.segments().iter().skip_while(|it| **it != "with".into()).nth(1);
        let message = match (problem.code, key) {
            (ProblemCode::TypeMismatch, Some(Segment::Key(key))) => {
                format!("its arguments are names, and the input `{key}` of `{capability}` cannot be text")
            }
            _ => problem.message,
        };
        let keys = Vec::from_iter(parameters.iter().map(|parameter| format!("`{}`", parameter.name)));
        let gives = if keys.is_empty() { "no input".to_owned() } else { keys.join(", ") };
        Problem::new(problem.code, at.clone(), format!("for the action `{name}`, {message}"))
            .hint(format!("the action gives {gives}; the capability's `with` can bind other keys"))
    };
    PlanCheck::new(definition).nodes(&[step]).into_iter().map(reword).collect()
}

fn unused(goal: &Goal, at: &Path) -> Option<Problem> {
    (goal.is_written() && goal.strategy.is_empty()).then(|| {
        let message = format!("`{}` has `steps` or a `task`, so its `hddl` would never be used", goal.name);
        Problem::new(ProblemCode::InvalidValue, at.clone(), message)
            .hint("keep one, or add `strategy: [methods, hddl]` to try both")
    })
}

fn check_goal(hddl: &HddlGoal, declared: &Declarations, at: &Path, problems: &mut Vec<Problem>) {
    let task = |name: &str, arguments| declared.callee(name, arguments).map(drop);
    problems.extend(check_calls(&hddl.tasks, &at.join("tasks"), ProblemCode::UnknownTask, task));
    if let Some(goal) = &hddl.goal {
        let fact = |name: &str, arguments| declared.predicate(name, arguments).map(drop);
        problems.extend(check_calls(goal, &at.join("goal"), ProblemCode::InvalidValue, fact));
    }
}

/// What an expression will give cannot be known yet, and passes.
fn check_calls(
    calls: &Template,
    at: &Path,
    code: ProblemCode,
    find: impl Fn(&str, usize) -> Result<(), NameError>,
) -> Vec<Problem> {
    let known = calls.predict(&Context::default());
    let is_open = |place: Path| known.unknown.contains(&place);
    let malformed = |at, message: &str, hint| Problem::new(ProblemCode::InvalidValue, at, message).hint(hint);
    let Some(entries) = known.value.as_array() else {
        let problem = malformed(at.clone(), "this must be a list", format!("each entry is {CALL}"));
        return Vec::from_iter((!is_open(Path::ROOT)).then_some(problem));
    };
    let check = |(index, entry): (usize, &Value)| {
        let (place, words) = (Path::ROOT.join(index), entry.as_array().map_or(&[][..], Vec::as_slice));
        let stray = (0..words.len()).find(|&word| !words[word].is_string() && !is_open(place.join(word)));
        match (words, stray) {
            _ if is_open(place) => None,
            ([], _) => {
                Some(malformed(at.join(index), "this must be a name and its arguments", format!("write {CALL}")))
            }
            (_, Some(word)) => {
                Some(malformed(at.join(index).join(word), "this must be a name", "put it in quotes".into()))
            }
            ([name, arguments @ ..], None) => {
                let error = find(name.as_str()?, arguments.len()).err()?;
                Some(with_hint(code, at.join(index).join(0), &error.0, "compare it with the domain"))
            }
        }
    };
    entries.iter().enumerate().filter_map(check).collect()
}

/// The reader puts what to do after a `;`, where it knows.
pub(super) fn with_hint(code: ProblemCode, at: Path, words: &str, otherwise: &str) -> Problem {
    let (message, hint) = words.rsplit_once("; ").unwrap_or((words, otherwise));
    Problem::new(code, at, message).hint(hint)
}
