//! Checks that expressions compile, and that what they name can exist where they stand.

use std::{cell::Cell, rc::Rc};

use indexmap::IndexMap;

use crate::{
    Expression, Path, Problem, ProblemCode, Reference, Schema, Segment, Template, TemplateMap, Variable,
    schema::{Part, Shape, Types},
};

/// What the expressions at one place may name.
#[derive(Clone, Default)]
pub(super) struct Visible<'a> {
    /// The variables in scope besides `context`, each with its schema if it has one.
    variables: Vec<(Variable, Option<&'a Schema>)>,
    /// The steps of the list, each with the schema of its output if it has one.
    steps: Rc<IndexMap<&'a str, Option<&'a Schema>>>,
    /// How many unknown steps have had a suggestion.
    suggested: Rc<Cell<usize>>,
}

impl<'a> Visible<'a> {
    pub(super) fn with(mut self, variable: Variable, schema: Option<&'a Schema>) -> Self {
        self.variables.push((variable, schema));
        self
    }

    pub(super) fn with_steps(self, steps: impl Iterator<Item = (&'a str, Option<&'a Schema>)>) -> Self {
        Visible { steps: Rc::new(steps.collect()), ..self.with(Variable::Steps, None).with(Variable::Errors, None) }
    }

    pub(super) fn check_map(&self, templates: &TemplateMap, at: &Path, problems: &mut Vec<Problem>) {
        for embedded in templates.embedded() {
            self.check(embedded.expression, &at.extended(&embedded.path), problems);
        }
    }

    pub(super) fn check_template(&self, template: &Template, at: &Path, problems: &mut Vec<Problem>) {
        for embedded in template.embedded() {
            self.check(embedded.expression, &at.extended(&embedded.path), problems);
        }
    }

    pub(super) fn check(&self, expression: &Expression, at: &Path, problems: &mut Vec<Problem>) {
        if let Some((variable, id)) =
            ["steps", "errors"].into_iter().find_map(|it| Some((it, self.hyphenated(expression, it)?)))
        {
            let problem = Problem::new(
                ProblemCode::InvalidExpression,
                at.clone(),
                format!("the `-` in `{variable}.{id}` subtracts"),
            );
            return problems
                .push(problem.hint(format!("write `{variable}[\"{id}\"]`, or give the step an id without a `-`")));
        }
        if let Some(fault) = expression.fault() {
            let message = format!("`{expression}` is not a valid expression");
            let hint = foreign_habit(expression.source()).map_or(fault.to_owned(), |habit| format!("{fault}; {habit}"));
            return problems.push(Problem::new(ProblemCode::InvalidExpression, at.clone(), message).hint(hint));
        }
        let misplaced = expression.references().filter_map(|reference| self.misplaced(reference, at));
        let impossible = expression.reads().filter_map(|reference| self.impossible(reference, at));
        let is_rating = |it: &&Reference| it.variable == Variable::Action && it.key() == Some("rating");
        let alphabetical = expression.ordered().filter(is_rating).map(|_| {
            Problem::new(ProblemCode::InvalidExpression, at.clone(), "a rating is text, so this goes by the alphabet")
                .hint(r#"list the ratings, as in `action.rating in ["high", "critical"]`"#)
        });
        let mut found: Vec<Problem> = misplaced.chain(impossible).chain(alphabetical).collect();
        found.dedup();
        problems.append(&mut found);
    }

    /// The types that a template's value can have, where that is known.
    pub(super) fn types_of(&self, template: &'a Template) -> Option<Types> {
        match template.embedded().iter().find(|embedded| embedded.alone && embedded.path == Path::ROOT) {
            Some(whole) => Some(self.shape(whole.expression.as_reference()?)?.types()),
            None => serde_json::to_value(template).ok().map(|written| Types::of(&written)),
        }
    }

    /// What a schema says about the value of a reference.
    pub(super) fn shape(&self, reference: &'a Reference) -> Option<Shape<'a>> {
        match self.part(reference)? {
            Part::Described(shape) => Some(shape),
            Part::Impossible { .. } | Part::Undescribed => None,
        }
    }

    fn part(&self, reference: &'a Reference) -> Option<Part<'a>> {
        Some(match reference.variable {
            Variable::Steps => (*self.steps.get(reference.key()?)?)?.shape().at(reference.rest()),
            variable => {
                self.variables.iter().find(|(known, _)| *known == variable)?.1?.shape().at(reference.path.segments())
            }
        })
    }

    fn misplaced(&self, reference: &Reference, at: &Path) -> Option<Problem> {
        let in_scope = || [Variable::Context].into_iter().chain(self.variables.iter().map(|(variable, _)| *variable));
        if !in_scope().any(|variable| variable == reference.variable) {
            let message = format!("`{}` cannot be used here", reference.variable.name());
            let usable: Vec<String> = in_scope().map(|variable| format!("`{}`", variable.name())).collect();
            let problem = Problem::new(ProblemCode::InvalidExpression, at.clone(), message);
            return Some(problem.hint(format!("an expression here can use {}", usable.join(", "))));
        }
        let step = reference.step().filter(|id| !self.steps.contains_key(id))?;
        let message = format!("`{reference}` refers to `{step}`, which is not a step in the same list");
        Some(self.suggest_step(Problem::new(ProblemCode::UnknownStep, at.clone(), message), step, None))
    }

    /// Each suggestion looks at every step, so only the first problems of a list get one.
    pub(super) fn suggest_step(&self, problem: Problem, unknown: &str, but: Option<&str>) -> Problem {
        const MOST_SUGGESTED: usize = 50;
        match self.suggested.replace(self.suggested.get() + 1) {
            ..MOST_SUGGESTED => problem.suggest(unknown, self.steps.keys().copied().filter(|id| Some(*id) != but)),
            _ => problem,
        }
    }

    /// The step that the author of `steps.a-b` had in mind.
    fn hyphenated(&self, expression: &Expression, variable: &str) -> Option<&'a str> {
        let source = Some(expression.source()).filter(|source| source.contains('-'))?;
        let prefix = format!("{variable}.");
        let mut names = source.split(&prefix).skip(1).filter_map(|rest| {
            rest.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-')).next().filter(|id| id.contains('-'))
        });
        names.find_map(|id| self.steps.get_key_value(id)).map(|(id, _)| *id)
    }

    fn impossible(&self, reference: &Reference, at: &Path) -> Option<Problem> {
        let Part::Impossible { segment, within } = self.part(reference)? else { return None };
        let problem = |message| Problem::new(ProblemCode::UnknownField, at.clone(), message);
        Some(match segment {
            Segment::Key(key) if within.fields().next().is_some() => {
                problem(format!("`{reference}` cannot exist: its schema has no field `{key}`"))
                    .suggest(key, within.fields())
            }
            _ => problem(format!("`{reference}` cannot exist: its schema rules out `{segment}`"))
                .hint(format!("by its schema, what comes before `{segment}` is of type {}", within.types())),
        })
    }
}

/// The schema of a variable that has these fields, and no others.
pub(super) fn closed<'a>(fields: impl IntoIterator<Item = &'a str>) -> Schema {
    let properties = serde_json::Value::from_iter(fields.into_iter().map(|field| (field, true)));
    serde_json::json!({ "properties": properties, "additionalProperties": false }).into()
}

/// What somebody who is new to CEL, or who has pasted it from a page, has most likely got wrong.
fn foreign_habit(source: &str) -> Option<&'static str> {
    let has_word = |words: &[&str]| source.split(' ').any(|word| words.contains(&word));
    Some(match source {
        _ if source.contains(['“', '”', '‘', '’']) => "text needs straight quotes, not curly ones",
        _ if source.contains(|c: char| c.is_whitespace() && !c.is_ascii()) => "one of its spaces is not a plain one",
        _ if has_word(&["and", "or", "not"]) => "CEL writes `&&`, `||` and `!`",
        _ if has_word(&["="]) => "to compare, write `==`",
        _ => return None,
    })
}
