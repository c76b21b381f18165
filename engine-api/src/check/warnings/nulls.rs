//! Uses of an output that may be null.

use std::collections::{HashMap, HashSet};

use super::constant;
use crate::{
    DagPlan, Definition, Expression, Join, Path, PlanNode, Problem, ProblemCode, Reference, Schema, Template,
    TemplateMap, Variable,
    schema::{Part, Types},
};

/// Why the output of a step may be null.
#[derive(Clone, Copy)]
enum Gap<'a> {
    Skipped(&'a Expression),
    Caught,
    Outrun,
    Companion,
}

/// Warns once for each step, or `result`, and each output that it cannot do without.
pub(super) fn unguarded(
    definition: &Definition,
    plan: &DagPlan,
    result: Option<&Template>,
    at: &Path,
    warnings: &mut Vec<Problem>,
) {
    let nodes = plan.nodes();
    let list = List { definition, plan, positions: nodes.iter().map(|it| it.id.as_str()).zip(0..).collect() };
    for (position, node) in nodes.iter().enumerate() {
        let races = node.flow().join == Join::Any && node.after.len() > 1;
        let rivals: HashSet<&str> = node.after.iter().filter(|_| races).map(|id| id.as_str()).collect();
        let guard = node.flow().when.as_ref();
        let gap = |used: usize, place: &Path| {
            let guard = guard.filter(|_| place.segments().first() != Some(&"when".into()));
            let mut gaps = list.gaps(used, rivals.contains(nodes[used].id.as_str()));
            gaps.find(|&gap| used != position && guard.is_none_or(|guard| !list.covers(guard, used, gap)))
        };
        list.warn(uses(node, definition), gap, &at.join("steps").join(position), warnings);
    }
    let uses = result.into_iter().flat_map(|result| strict_in(result, &Path::ROOT, |_| false)).collect();
    list.warn(uses, |used, _| list.gaps(used, plan.is_optional(used)).next(), &at.join("result"), warnings);
}

struct List<'a> {
    definition: &'a Definition,
    plan: &'a DagPlan,
    positions: HashMap<&'a str, usize>,
}

impl<'a> List<'a> {
    /// A `for_each` catches, and may skip, item by item: its list is there all the same.
    fn gaps(&self, step: usize, may_be_outrun: bool) -> impl Iterator<Item = Gap<'a>> {
        let flow = self.plan.nodes()[step].flow();
        let skipped = flow.when.as_ref().filter(|when| !flow.filters() && constant(when) != Some(true));
        let caught = !flow.catch.is_empty() && flow.for_each.is_none();
        [
            flow.companion.then_some(Gap::Companion),
            skipped.map(Gap::Skipped),
            caught.then_some(Gap::Caught),
            may_be_outrun.then_some(Gap::Outrun),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether a `when` may be what keeps its step from a null: it asks how some step that may not complete has fared,
    /// or after a fact that the used step writes, or after what decides whether that step is skipped.
    fn covers(&self, guard: &Expression, used: usize, gap: Gap<'_>) -> bool {
        let node = &self.plan.nodes()[used];
        let is_written = |key: &str| {
            node.saves_to(self.definition) == Some(key)
                || node.capability(self.definition).is_some_and(|it| it.effects.get(key).is_some())
        };
        let tests = |reference: &Reference| match (reference.variable, reference.key()) {
            (Variable::Steps | Variable::Errors, None) => true,
            (Variable::Steps | Variable::Errors, Some(id)) => self
                .positions
                .get(id)
                .is_some_and(|&it| it == used || self.gaps(it, self.plan.is_optional(it)).next().is_some()),
            (Variable::Context, Some(key)) => is_written(key),
            _ => false,
        };
        let is_akin = |when: &Expression| {
            when == guard || when.references().any(|theirs| guard.references().any(|own| overlap(own, theirs)))
        };
        guard.references().any(tests) || matches!(gap, Gap::Skipped(when) if is_akin(when))
    }

    fn warn(
        &self,
        uses: Vec<(Path, &Reference)>,
        gap: impl Fn(usize, &Path) -> Option<Gap<'a>>,
        at: &Path,
        warnings: &mut Vec<Problem>,
    ) {
        let mut told = HashSet::new();
        for (place, reference) in uses.into_iter().filter(|(_, reference)| reference.variable == Variable::Steps) {
            let Some((&id, &used)) = reference.key().and_then(|id| self.positions.get_key_value(id)) else { continue };
            let why = match gap(used, &place).filter(|_| told.insert(used)) {
                Some(Gap::Skipped(_)) => "is skipped",
                Some(Gap::Caught) => "has its failure caught",
                Some(Gap::Outrun) => "is not the first into a `join: any`",
                Some(Gap::Companion) => "is still running, as a companion may be",
                None => continue,
            };
            let whole = Reference { variable: Variable::Steps, path: Path::ROOT.join(id) };
            let message = format!("this needs the output of `{id}`, which is null if that step {why}");
            let hint = format!("test `{whole} != null` first, in a `when` or in the expression");
            warnings.push(Problem::new(ProblemCode::MayBeNull, at.extended(&place), message).hint(hint));
        }
    }
}

fn overlap(a: &Reference, b: &Reference) -> bool {
    a.variable == b.variable && (a.path.starts_with(&b.path) || b.path.starts_with(&a.path))
}

/// The references of a step for which null will not do, each with its place in the step.
fn uses<'a>(node: &'a PlanNode, definition: &Definition) -> Vec<(Path, &'a Reference)> {
    let (flow, key) = (node.flow(), |key: &str| Path::ROOT.join(key));
    let schema = |target: &str| definition.capabilities.get(target).and_then(|it| it.input.as_ref());
    let conditions = flow.when.iter().map(|when| (key("when"), when));
    let conditions = conditions.chain(flow.repeat.iter().map(|repeat| (key("repeat").join("until"), &repeat.until)));

    let mut found = Vec::new();
    for (at, condition) in conditions {
        let strict = condition.trips_on_null().into_iter().chain(condition.as_reference());
        found.extend(strict.map(|reference| (at.clone(), reference)));
    }
    found.extend(flow.for_each.iter().flat_map(|list| strict_in(list, &key("for_each"), |at| *at == Path::ROOT)));
    found.extend(node.intent().into_iter().flat_map(|intent| strict_in(&intent.words, &key("intent"), |_| false)));
    found.extend(strict_in_input(&node.with, &key("with"), schema(node.target())));
    for undo in flow.undo.iter() {
        found.extend(strict_in_input(&undo.with, &key("undo").join("with"), schema(&undo.target)));
    }
    found
}

fn strict_in_input<'a>(with: &'a TemplateMap, at: &Path, schema: Option<&Schema>) -> Vec<(Path, &'a Reference)> {
    let uses = with.iter().flat_map(|(key, template)| {
        strict_in(template, &at.join(key), |within| {
            let place = Path::ROOT.join(key).extended(within);
            let part = schema.map(|schema| schema.shape().at(place.segments()));
            matches!(part, Some(Part::Described(shape)) if !shape.types().overlap(Types::of(&serde_json::Value::Null)))
        })
    });
    uses.collect()
}

/// To hand a null on whole is often meant, as after two branches, and so is no slip unless its place `refuses_null`.
fn strict_in<'a>(
    template: &'a Template,
    at: &Path,
    refuses_null: impl Fn(&Path) -> bool,
) -> Vec<(Path, &'a Reference)> {
    let uses = template.embedded().into_iter().flat_map(|embedded| {
        let whole = embedded.expression.as_reference().filter(|_| embedded.alone && refuses_null(&embedded.path));
        let strict = embedded.expression.trips_on_null().into_iter().chain(whole);
        strict.map(move |reference| (at.extended(&embedded.path), reference))
    });
    uses.collect()
}
