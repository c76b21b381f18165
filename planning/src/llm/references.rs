//! The only expressions that a model may write: plain references to steps, facts, params and the item of a loop.

use std::collections::HashSet;

use planwright_engine_api::{EvalError, Expression, Lookup, Scope, Segment, StepId, Template, Variable};
use serde_json::Value;

use super::Job;

/// What is certain, at planning time, about the values that a step could refer to.
pub(super) struct Referents<'a> {
    job: Job<'a>,
    /// The facts that may be written before a step runs, by this plan or by another.
    changing: HashSet<&'a str>,
}

impl<'a> Referents<'a> {
    pub(super) fn new(job: Job<'a>) -> Self {
        Referents { job, changing: job.request.definition.written_facts() }
    }

    /// Why a model may not write this. Under `for_each` there are `items`: those that are known already.
    pub(super) fn objections(&self, template: &Template, items: Option<&[Value]>) -> Vec<String> {
        template.expressions().filter_map(|expression| self.objection(expression, items)).collect()
    }

    /// Why it may not write this as a `for_each`.
    pub(super) fn objections_to_list(&self, list: &Value) -> Vec<String> {
        let template = Template::from(list.clone());
        let mut objections = self.objections(&template, None);
        let is_alone = |text: &str| template.expressions().any(|it| text == format!("${{{it}}}"));
        let may_be_list = match template.render(self) {
            Ok(known) => known.is_array(),
            Err(_) => list.is_array() || list.as_str().is_some_and(is_alone),
        };
        if objections.is_empty() && !may_be_list {
            objections.push("this must be null, a list, or a reference to a list".to_owned());
        }
        objections
    }

    pub(super) fn known_items(&self, list: &Template) -> Vec<Value> {
        if let Ok(Value::Array(items)) = list.render(self) { items } else { Vec::new() }
    }

    fn objection(&self, expression: &Expression, items: Option<&[Value]>) -> Option<String> {
        let plain = expression.as_reference().is_some_and(|reference| match reference.variable() {
            Variable::Steps | Variable::Context | Variable::Params => reference.key().is_some(),
            other => other == Variable::Item,
        });
        if expression.as_reference().is_none() && Expression::new(expression.source()).as_reference().is_some() {
            return Some(format!("`${{{expression}` lacks its closing `}}`"));
        }
        if !plain {
            return Some(format!(
                "`${{{expression}}}` is not a plain reference (name a step and a field that it gives, or a known \
                 value, or write the value itself; `$${{` stands for the characters `${{`)"
            ));
        }
        let is_missing = |scope: &dyn Scope| matches!(expression.evaluate(scope), Err(EvalError::Missing(_)));
        let missing = match (expression.names(Variable::Item), items) {
            (true, None) => {
                return Some(format!("`${{{expression}}}` is only for the `with` of a step with `for_each`"));
            }
            (true, Some(items)) => items.iter().any(|item| is_missing(&self.bind(Variable::Item, item))),
            (false, _) => is_missing(self),
        };
        missing.then(|| {
            format!("there is no `${{{expression}}}` (refer to a value that exists, or write the value itself)")
        })
    }
}

impl Scope for Referents<'_> {
    fn lookup(&self, variable: Variable, key: Option<&str>) -> Lookup<'_> {
        let request = self.job.request;
        match (variable, key) {
            (Variable::Params, key) => Lookup::within(&request.params, key),
            (Variable::Context, Some(key)) if !self.changing.contains(key) => request.context.get(key).into(),
            (Variable::Steps, Some(id)) => {
                self.job.finished(id).map_or(Lookup::Unknown, |done| Some(&*done.output).into())
            }
            _ => Lookup::Unknown,
        }
    }
}

/// Rewrites `${steps.a-b.x}`, in which CEL would subtract, as `${steps["a-b"].x}`, throughout a value.
pub(super) fn quote_ids(value: &mut Value, ids: &[StepId]) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => *text = quoted(text, ids),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
}

fn quoted(mut rest: &str, ids: &[StepId]) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once("${") {
        text.extend([before, "${"]);
        rest = after;
        if let Some(path) = after.trim_start().strip_prefix("steps.").filter(|_| !before.ends_with('$'))
            && let Some(id) = leading_id(path, ids)
        {
            text.push_str(&format!("steps{}", Segment::from(id)));
            rest = &path[id.len()..];
        }
    }
    text + rest
}

/// The id that a path begins with: the shortest that a step has, since an id may hold dots; or else its first word.
fn leading_id<'a>(path: &'a str, ids: &'a [StepId]) -> Option<&'a str> {
    let begins = |id: &&str| path.strip_prefix(id).is_some_and(|rest| rest.trim_start().starts_with(['.', '[', '}']));
    let word = || path.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).next();
    ids.iter().map(StepId::as_str).filter(begins).min_by_key(|id| id.len()).or_else(word).filter(|id| !id.is_empty())
}
