//! From a reply to a checked plan, or to all that is wrong with it.
//!
//! Reading is lenient in form and strict in meaning. A faulty step still becomes a node, with whatever of it could be
//! read, so that the checker's problems go back together with those of form.

use planwright_common_spi::Decomposition;
use planwright_engine_api::{
    Capability, DagPlan, Expansion, Flow, Likeness, Path, PlanCheck, PlanNode, Problem, ProblemCode, Segment, StepId,
    Template, TemplateMap, Variable, nests_too_deep,
};
use serde_json::{Map, Value};

use super::{
    Job, abridge,
    references::{self, Referents},
    shape::Shape,
};

/// All that a model's step may have.
const KEYS: [&str; 5] = ["id", "do", "with", "after", "for_each"];
/// A problem quotes the reply, which may be of any length.
const MAX_PROBLEM_BYTES: usize = 500;
/// Each part of a reply may be a problem, which takes a search for its hint and is sent back to the model.
const MAX_PARTS_PER_STEP: usize = 400;

pub(super) fn plan(job: Job<'_>, reply: Value, max_steps: usize) -> Result<Decomposition, Vec<String>> {
    let most = max_steps.saturating_mul(MAX_PARTS_PER_STEP);
    if parts(&reply) > most {
        return Err(vec![format!("the plan has more than the limit of {most} values and references")]);
    }
    let mut reader = Reader { job, referents: Referents::new(job), ids: Vec::new(), problems: Vec::new() };
    let steps = reader.steps(reply, max_steps).map_err(|problem| vec![problem])?;
    let nodes = reader.nodes(&steps);
    let problems = reader.problems(&nodes);
    if !problems.is_empty() {
        return Err(problems);
    }
    let optional = job.adaptation.filter(|adaptation| !adaptation.cause.is_setback());
    if nodes.is_empty() {
        let problem = "the plan has no steps, and the goal needs at least one";
        return optional.map(|_| Decomposition::AlreadySatisfied).ok_or_else(|| vec![problem.to_owned()]);
    }
    let plan = DagPlan::from_nodes(nodes).map_err(|defects| vec![defects.to_string()])?;
    if let Some(current) = optional.map(|adaptation| &adaptation.plan)
        && Likeness::of(&plan) == Likeness::of_part(current, |at| job.finished(&current.nodes()[at].id).is_none())
    {
        return Ok(Decomposition::Keep);
    }
    let objections = crate::methods::objections(job.request, &plan);
    if !objections.is_empty() {
        return Err(objections);
    }
    let expansion = Expansion::from(plan);
    match job.request.has_failed(&expansion) {
        true => Err(vec!["this plan has already failed (use other capabilities, or other inputs)".to_owned()]),
        false => Ok(Decomposition::Planned(expansion)),
    }
}

/// Text counts for its references, and for the JSON that it may hold in place of a `with` or a `for_each`.
fn parts(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(parts).sum(),
        Value::Object(fields) => fields.values().map(parts).sum(),
        Value::String(text) if let Ok(held @ (Value::Array(_) | Value::Object(_))) = text.parse() => parts(&held),
        Value::String(text) => text.matches("${").count(),
        _ => 0,
    }
}

struct Reader<'a> {
    job: Job<'a>,
    referents: Referents<'a>,
    /// Those of the reply's steps, in order, and then those of the completed steps.
    ids: Vec<StepId>,
    problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    fn steps(&mut self, reply: Value, max_steps: usize) -> Result<Vec<Value>, String> {
        let steps = match reply {
            Value::Object(mut fields) => {
                let steps = fields.shift_remove("steps");
                fields.keys().for_each(|key| self.refuse(Path::ROOT, format!("the reply may not have `{key}`")));
                steps
            }
            bare => Some(bare),
        };
        match steps {
            Some(Value::Array(steps)) if steps.len() <= max_steps => Ok(steps),
            Some(Value::Array(steps)) => Err(format!("the plan has {} steps, and may have {max_steps}", steps.len())),
            _ => Err(r#"the reply must be {"steps": […]}, with a list of steps"#.to_owned()),
        }
    }

    fn nodes(&mut self, steps: &[Value]) -> Vec<PlanNode> {
        self.ids = ids(self.job, steps);
        steps.iter().enumerate().map(|(index, step)| self.node(index, step)).collect()
    }

    fn node(&mut self, index: usize, step: &Value) -> PlanNode {
        let (id, at) = (self.ids[index].clone(), Path::ROOT.join("steps").join(index));
        let Some(fields) = step.as_object() else {
            self.refuse(at, "a step must be an object");
            return PlanNode::leaf(id, "").after(self.ids[..index].last());
        };
        for key in fields.keys().filter(|key| !KEYS.contains(&key.as_str())) {
            self.refuse(at.clone(), format!("a step may not have `{key}`, but only `{}`", KEYS.join("`, `")));
        }
        if self.job.finished(&id).is_some() {
            self.refuse(at.join("id"), format!("`{id}` has completed (leave it out, or give a new step a new id)"));
        } else if name(&step["id"]).is_none() && !is_blank(&step["id"]) {
            self.refuse(at.join("id"), "this must be a string");
        }
        let capability = self.capability(&step["do"], at.join("do"));
        let mut node = PlanNode::leaf(id, capability.map_or("", |capability| &capability.name));
        let list = self.list(&step["for_each"], at.join("for_each"));
        node.with = self.input(&step["with"], capability, list.as_ref(), at.join("with"));
        node.after = self.after(&step["after"], index, at.join("after"));

        let mut flow = Flow::default();
        match list {
            Some(list) if node.with.expressions().any(|it| it.names(Variable::Item)) => flow.for_each = Some(list),
            // A model that must fill in every key may mean no loop at all, and a write must not be repeated for that.
            Some(list) if list != Template::from(Value::Array(Vec::new())) => {
                self.refuse(at.join("for_each"), "`with` does not use `${item}` (use it, or write null to run once)");
            }
            _ => {}
        }
        node.with_flow(flow)
    }

    fn capability(&mut self, target: &Value, at: Path) -> Option<&'a Capability> {
        let (job, name) = (self.job, target.as_str().unwrap_or_default().trim());
        let called = job.request.definition.capability_called(name).map(AsRef::as_ref);
        let found = called.filter(|capability: &&Capability| job.request.goal.may_use(&capability.name));
        if found.is_none() {
            let message = match called {
                Some(_) => format!("`{name}` may not be used for this goal"),
                None if name.is_empty() => "this must be the name of one capability".to_owned(),
                None => format!("there is no capability `{name}`"),
            };
            let problem = Problem::new(ProblemCode::UnknownCapability, at, message);
            self.problems.push(problem.suggest(name, job.in_scope().map(|capability| capability.name.as_str())));
        }
        found
    }

    /// A `for_each` that is faulty is taken for an empty list, so that `${item}` is no second problem.
    fn list(&mut self, list: &Value, at: Path) -> Option<Template> {
        let parsed = list.as_str().and_then(|text| serde_json::from_str(text).ok());
        let mut list: Value = Some(parsed.unwrap_or_else(|| list.clone())).filter(|list| !is_blank(list))?;
        let objections = if nests_too_deep(&list) {
            vec!["this nests too deep".to_owned()]
        } else {
            references::quote_ids(&mut list, &self.ids);
            self.referents.objections_to_list(&list)
        };
        let sound = if objections.is_empty() { list } else { Value::Array(Vec::new()) };
        objections.into_iter().for_each(|objection| self.refuse(at.clone(), objection));
        Some(sound.into())
    }

    fn input(
        &mut self,
        with: &Value,
        capability: Option<&Capability>,
        list: Option<&Template>,
        at: Path,
    ) -> TemplateMap {
        let mut fields = fields(with).unwrap_or_else(|problem| {
            self.refuse(at.clone(), problem);
            Map::new()
        });
        if let Some(capability) = capability {
            fields.retain(|key, _| capability.with.get(key).is_none());
            Shape::of(&capability.open_input()).drop_unset(&mut fields);
        }
        fields.values_mut().for_each(|value| references::quote_ids(value, &self.ids));
        let input: TemplateMap = fields.into_iter().collect();
        let items = list.map(|list| self.referents.known_items(list));
        for (key, template) in input.iter() {
            let objections = self.referents.objections(template, items.as_deref());
            objections.into_iter().for_each(|objection| self.refuse(at.join(key), objection));
        }
        input
    }

    fn after(&mut self, after: &Value, index: usize, at: Path) -> Vec<StepId> {
        let ids = match after {
            Value::Array(ids) => ids.iter().map(name).collect(),
            blank if is_blank(blank) => return Vec::from_iter(self.ids[..index].last().cloned()),
            one => name(one).map(|id| vec![id]),
        };
        let mut ids = ids.unwrap_or_else(|| {
            self.refuse(at, "this must be a list of the ids of steps");
            Vec::new()
        });
        ids.retain(|id| self.job.finished(id).is_none());
        ids
    }

    fn refuse(&mut self, at: Path, message: impl Into<String>) {
        self.problems.push(Problem::new(ProblemCode::InvalidValue, at, message));
    }

    /// The reader's problems and the checker's, step by step.
    fn problems(mut self, nodes: &[PlanNode]) -> Vec<String> {
        let request = self.job.request;
        if !nodes.is_empty() {
            let check = PlanCheck::new(&request.definition).goal(&request.goal).completed(self.job.completed());
            self.problems.extend(check.depth(request.depth).nodes(nodes).into_iter().filter_map(for_a_model));
        }
        self.problems.sort_by_key(|problem| match problem.path.segments() {
            [_, Segment::Index(step), ..] => Some(*step),
            _ => None,
        });
        self.problems.dedup();
        self.problems.iter().map(|problem| abridge::text(&problem.to_string(), MAX_PROBLEM_BYTES)).collect()
    }
}

/// The checker speaks to the author of a case file, who has tasks, schemas and all of CEL to mend a problem with.
fn for_a_model(mut problem: Problem) -> Option<Problem> {
    match problem.code {
        // The reader has reported these. The only key that can be missing is a `do` that it could not read.
        ProblemCode::UnknownCapability | ProblemCode::MissingKey | ProblemCode::InvalidExpression => return None,
        ProblemCode::InvalidValue if problem.path.segments().get(2) == Some(&"for_each".into()) => problem.hint = None,
        ProblemCode::InvalidInput | ProblemCode::TypeMismatch => problem.hint = None,
        ProblemCode::UnknownStep if problem.path.segments().get(2) == Some(&"after".into()) => {
            problem.hint = Some("write null, or the ids of earlier steps".to_owned());
        }
        ProblemCode::NotSequential => problem.message = "the steps must run one at a time".to_owned(),
        _ => {}
    }
    Some(problem)
}

/// A step with no id is named after its capability, as a written one is, but never takes an id that is in use.
fn ids(job: Job<'_>, steps: &[Value]) -> Vec<StepId> {
    let completed = job.completed().iter().map(|done| done.step.clone());
    let mut taken: Vec<StepId> = steps.iter().filter_map(|step| name(&step["id"])).chain(completed.clone()).collect();
    let mut unused = |step: &Value| {
        let stem = name(&step["do"]).filter(|name| !name.contains('/')).unwrap_or_else(|| "step".into());
        let numbered = (2..taken.len() + 2).map(|number| StepId::from(format!("{stem}-{number}")));
        let id = [stem.clone()].into_iter().chain(numbered).find(|id| !taken.contains(id)).unwrap_or_default();
        taken.push(id.clone());
        id
    };
    steps.iter().map(|step| name(&step["id"]).unwrap_or_else(|| unused(step))).chain(completed).collect()
}

fn name(value: &Value) -> Option<StepId> {
    match value {
        Value::String(text) if !is_blank(value) => Some(text.trim().into()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn fields(with: &Value) -> Result<Map<String, Value>, String> {
    let with = match with {
        Value::String(text) if !is_blank(with) => serde_json::from_str(text)
            .map_err(|error| format!("this must be a JSON object, with each input under its name: {error}"))?,
        other => other.clone(),
    };
    match with {
        _ if nests_too_deep(&with) => Err("this nests too deep".to_owned()),
        Value::Object(fields) => Ok(fields),
        empty if is_blank(&empty) || empty.as_array().is_some_and(Vec::is_empty) => Ok(Map::new()),
        _ => Err("this must be a JSON object, with each input under its name".to_owned()),
    }
}
