//! What reads as something other than was meant: a misspelt name, another language's template, a word processor's quotes.

use std::collections::{HashMap, HashSet};

use crate::{
    Definition, Expression, Goal, Path, Problem, ProblemCode, Step, Template, TemplateMap, Variable, WorkerSpec,
    nearest,
};

impl Definition {
    pub(super) fn likely_slips(&self, goals: &[(Path, &Goal)], warnings: &mut Vec<Problem>) {
        let of_tasks = self.tasks.iter().flat_map(|task| {
            let at = Path::ROOT.join("tasks").join(task.name.as_str()).join("methods");
            task.methods.iter().enumerate().map(move |(index, method)| (at.join(index), &*method.steps))
        });
        let of_goals = goals.iter().filter_map(|(at, goal)| Some((at.clone(), goal.steps.as_deref()?)));
        let lists: Vec<(Path, &[Step])> = of_tasks.chain(of_goals).collect();

        self.misspelt_names(goals, &lists, warnings);
        for (at, steps) in &lists {
            for (index, step) in steps.iter().enumerate() {
                let templates = step.with.iter().map(|(_, template)| template);
                warnings.extend(foreign_template(templates, || at.join("steps").join(index).join("with")));
            }
        }
        for (at, worker) in self.placed_workers() {
            // A script may well have a variable or braces of its own.
            if !matches!(worker, WorkerSpec::Command { argv, .. } if argv.iter().any(|it| *it == Template::from("-c")))
            {
                warnings.extend(foreign_template(worker.templates(), || at.clone()));
            }
            if let WorkerSpec::Command { argv, .. } = worker {
                warnings.extend(
                    argv.iter().enumerate().filter_map(|(index, it)| typeset(it, at.join("command").join(index))),
                );
            }
        }
    }

    /// A guard that cannot be evaluated only passes its method over, so nothing else would tell of it.
    fn misspelt_names(&self, goals: &[(Path, &Goal)], lists: &[(Path, &[Step])], warnings: &mut Vec<Problem>) {
        let steps = || lists.iter().flat_map(|(_, steps)| *steps);
        let mut facts = self.written_facts();
        facts.extend(self.context.keys().map(String::as_str));

        let calls = goals.iter().filter_map(|(_, goal)| Some((goal.task.as_deref()?, &goal.with)));
        let mut params: HashMap<&str, HashSet<&str>> = HashMap::new();
        for (task, with) in calls.chain(steps().map(|step| (step.target.as_str(), &step.with))) {
            params.entry(task).or_default().extend(TemplateMap::iter(with).map(|(key, _)| key));
        }

        for task in self.tasks.iter() {
            let given = params.remove(task.name.as_str()).unwrap_or_default();
            for (index, method) in task.methods.iter().enumerate() {
                let at = Path::ROOT.join("tasks").join(task.name.as_str()).join("methods").join(index);
                for (variable, known) in [(Variable::Context, &facts), (Variable::Params, &given)] {
                    warnings.extend(method.when.iter().find_map(|it| misspelt(it, variable, known, at.join("when"))));
                }
                for (index, step) in method.steps.iter().enumerate() {
                    let at = || at.join("steps").join(index).join("with");
                    warnings
                        .extend(step.with.expressions().find_map(|it| misspelt(it, Variable::Params, &given, at())));
                }
            }
        }
    }
}

fn misspelt(expression: &Expression, variable: Variable, known: &HashSet<&str>, at: Path) -> Option<Problem> {
    let keys = expression.reads().filter(|reference| reference.variable == variable).filter_map(|it| it.key());
    keys.filter(|key| !known.contains(key)).find_map(|key| {
        // In a short name, one letter is a difference and not a slip.
        let mut known = Vec::from_iter(known.iter().copied().filter(|_| key.len() > 3));
        known.sort_unstable();
        let (meant, message) =
            (nearest(key, known)?, format!("nothing in the definition gives `{}.{key}`", variable.name()));
        Some(Problem::new(ProblemCode::LikelySlip, at.clone(), message).hint(format!("did you mean `{meant}`?")))
    })
}

fn foreign_template<'a>(templates: impl IntoIterator<Item = &'a Template>, at: impl Fn() -> Path) -> Option<Problem> {
    templates.into_iter().find_map(|template| {
        let written = serde_json::to_string(template).ok()?;
        let after_marks =
            ["{{", "$"].into_iter().flat_map(|mark| written.split(mark).skip(1).map(move |rest| (mark, rest)));
        let (mark, name) = after_marks.into_iter().find_map(|(mark, rest)| {
            let name = rest.trim_start().split(|c: char| !c.is_alphanumeric() && !"._".contains(c)).next()?;
            let (variable, _) = name.split_once('.')?;
            ["context", "input", "params", "steps"].contains(&variable).then_some((mark, name))
        })?;
        let message = format!("`{name}` after `{mark}` is only text, and will not be filled in");
        Some(Problem::new(ProblemCode::LikelySlip, at(), message).hint(format!("write `${{{name}}}`")))
    })
}

fn typeset(argument: &Template, at: Path) -> Option<Problem> {
    let written = serde_json::to_value(argument).ok()?;
    let (what, hint) = match Vec::from_iter(written.as_str()?.chars().take(2))[..] {
        ['“' | '‘', ..] => ("a curly quote, which YAML does not take for one", "use straight quotes"),
        ['–' | '—', next] if next.is_alphabetic() => ("a dash that is not a hyphen", "type `-` or `--`"),
        _ => return None,
    };
    Some(Problem::new(ProblemCode::LikelySlip, at, format!("this argument begins with {what}")).hint(hint))
}
