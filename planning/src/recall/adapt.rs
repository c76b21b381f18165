//! From one precedent to a plan for today's goal, with each reason to stop on the way.

use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{
    Capability, Definition, Expansion, Expression, Flow, Note, PlanCheck, PlanNode, Precedent, Template, keywords,
    stems,
};
use serde_json::{Value, json};

use super::{
    draft::{Adapted, Draft},
    facts::{Background, Comparison},
    miss::Miss,
    particular::{Origin, Particular, is_remark, text},
    rewrite::{Rewriter, substitute},
    wording::{self, Choice},
};

pub(super) fn adapt(precedent: &Precedent, request: &DecompositionRequest) -> Result<Adapted, Miss> {
    let definition = &*request.definition;
    let nodes: Vec<PlanNode> = precedent.expansion.nodes().iter().map(|node| unbound(node, definition)).collect();
    let (particulars, background) = compare(precedent, request, &nodes)?;

    let mut adapted = if is_plain(&precedent.expansion) {
        let topic = keywords(&precedent.goal);
        let mut rewriter = Rewriter::new(&particulars, &topic);
        let nodes = rewriter.nodes(&nodes)?;
        let (uses, left) = (rewriter.uses, rewriter.left);
        Draft { request, nodes, topic: &topic, particulars: &particulars, background, uses, left }.finish()?
    } else if particulars.iter().any(Particular::has_changed) {
        return Err(Miss::Rigid);
    } else {
        Adapted::from(Expansion::clone(&precedent.expansion))
    };
    adapted.expansion.precedent = Some(precedent.id.clone());

    let problems = PlanCheck::new(definition).goal(&request.goal).expansion(&adapted.expansion);
    let objections = match &adapted.expansion.plan {
        Some(plan) if problems.is_empty() && is_plain(&adapted.expansion) => crate::methods::objections(request, plan),
        _ => problems.iter().map(ToString::to_string).collect(),
    };
    if objections.is_empty() { Ok(adapted) } else { Err(Miss::Refused(objections)) }
}

/// The particulars of the two goals and of their facts, if the goals are the same but for those.
fn compare(
    precedent: &Precedent,
    request: &DecompositionRequest,
    nodes: &[PlanNode],
) -> Result<(Vec<Particular>, Background), Miss> {
    let (definition, goal) = (&*request.definition, &*request.goal);
    let mut choices = Vec::new();
    capabilities(nodes, definition).flat_map(|it| &it.input).for_each(|it| enums(it.as_value(), &mut choices));

    let references = references(nodes, definition);
    let mut facts = Comparison::new(&references, &choices);
    let compared = facts
        .variable("params", &precedent.params, &request.params)
        .and_then(|()| facts.variable("context", &precedent.context.clone().into(), &request.context.to_map().into()));
    let Comparison { particulars: facts, mut background, .. } = facts;

    let changed = facts.iter().filter(|it| it.has_changed() && it.origin == Origin::Fact);
    choices.extend(changed.filter_map(|it| Some(vec![it.old.as_str()?.to_owned(), it.new.as_str()?.to_owned()])));
    let mut particulars = wording::align(&precedent.goal, &goal.description, &choices).ok_or(Miss::OtherGoal)?;
    check_wording(&particulars, definition)?;
    // Only now, since to be another goal is the better reason.
    compared?;
    if let Some(fact) = facts.iter().find(|it| names_an_action(it, definition)) {
        return Err(Miss::OtherFact(fact.label.clone()));
    }
    particulars.extend(facts);

    if !is_same_condition(precedent.achieved.as_ref(), goal.achieved.as_ref(), &particulars) {
        return Err(Miss::OtherCondition);
    }
    let (then, now) = (&*precedent.memories, &*request.memories);
    if let Some(memory) = weighty_and_not_in(now, then).or_else(|| weighty_and_not_in(then, now)) {
        return Err(Miss::OtherMemory(memory.text.clone()));
    }
    let told =
        then.iter().chain(now).map(|note| note.text.as_str()).chain([definition.instructions_of(&request.agent)]);
    background.extend(told.map(|text| (String::new(), text.to_owned())));
    Ok((particulars, background))
}

/// An insight or a lost goal may well call for another plan. Were every memory to, no agent that has any would reuse one.
fn weighty_and_not_in<'a>(memories: &'a [Note], others: &[Note]) -> Option<&'a Note> {
    const WEIGHTY: u8 = 7;
    memories.iter().find(|note| note.importance >= WEIGHTY && others.iter().all(|other| other.id != note.id))
}

fn check_wording(particulars: &[Particular], definition: &Definition) -> Result<(), Miss> {
    for one in particulars.iter().filter(|it| it.has_changed()) {
        // The way back is seldom the way there.
        let is_swapped = particulars.iter().any(|other| other.old == one.new && other.new == one.old);
        if is_swapped || names_an_action(one, definition) {
            return Err(Miss::OtherGoal);
        }
        if particulars.iter().any(|other| other.old == one.old && other.new != one.new) {
            return Err(Miss::Ambiguous(text(&one.old).into_owned()));
        }
    }
    Ok(())
}

fn is_same_condition(old: Option<&Expression>, new: Option<&Expression>, particulars: &[Particular]) -> bool {
    let (Some(old), Some(new)) = (old, new) else { return old == new };
    let is_new = |source: &str| source.split_whitespace().eq(new.source().split_whitespace());
    is_new(old.source()) || is_new(&substitute(old.source(), particulars))
}

/// Whether a word of a capability's name has come or gone, which says what to do and not to what.
fn names_an_action(particular: &Particular, definition: &Definition) -> bool {
    // Prose may say anything, since it differs only under a plan that the other words dictate.
    if !particular.has_changed() || particular.origin == Origin::Prose {
        return false;
    }
    let differing = particular.differing();
    let is_word = |stem: &String| stem.contains(char::is_alphabetic);
    definition.capabilities.names().flat_map(stems).filter(is_word).any(|stem| differing.contains(&stem))
}

/// Whether it is such a plan as a model makes. In any other, guards and predictions hang on the values too.
fn is_plain(expansion: &Expansion) -> bool {
    let is_action = |node: &PlanNode| {
        let mut flow = Flow::default();
        flow.for_each.clone_from(&node.flow().for_each);
        let mut action = PlanNode::leaf(&node.id, node.target()).after(&node.after).with_flow(flow);
        action.with.clone_from(&node.with);
        action == *node
    };
    expansion.method.is_none() && expansion.result.is_none() && expansion.nodes().iter().all(is_action)
}

/// A model's plan may not override a binding, not even one that is newer than the plan.
fn unbound(node: &PlanNode, definition: &Definition) -> PlanNode {
    let is_open = |key: &str| node.capability(definition).is_none_or(|it| it.with.get(key).is_none());
    let mut unbound = node.clone();
    unbound.with = node.with.iter().filter(|(key, _)| is_open(key)).map(|(key, it)| (key, it.clone())).collect();
    unbound
}

fn capabilities<'a>(nodes: &'a [PlanNode], definition: &'a Definition) -> impl Iterator<Item = &'a Capability> {
    nodes.iter().filter_map(|node| node.capability(definition)).map(AsRef::as_ref)
}

/// All that the steps read: in their own inputs other than remarks, and in their capabilities' bindings and workers.
fn references(nodes: &[PlanNode], definition: &Definition) -> Vec<String> {
    let inputs = nodes.iter().flat_map(|node| node.with.iter()).filter(|(key, _)| !is_remark(key));
    let own = inputs.map(|(_, it)| json!(it)).chain(nodes.iter().map(|node| json!(node.flow().for_each)));
    let supplied = capabilities(nodes, definition).map(|it| json!([it.with, it.worker, it.workers]));
    let all = Template::from(Value::from_iter(own.chain(supplied)));
    all.expressions().flat_map(Expression::references).map(ToString::to_string).collect()
}

fn enums(schema: &Value, found: &mut Vec<Choice>) {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    // An enum whose members have descriptions is written as alternatives.
    let described = list("oneOf").chain(list("anyOf")).map(|part| &part["const"]);
    let members = Vec::from_iter(list("enum").chain(described).filter_map(Value::as_str).map(str::to_owned));
    found.extend((!members.is_empty()).then_some(members));
    let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
    fields.chain(schema.as_array().into_iter().flatten()).for_each(|part| enums(part, found));
}
