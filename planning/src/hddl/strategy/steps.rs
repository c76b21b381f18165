//! From the actions of a solution to steps that run side by side wherever they can.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    sync::Arc,
};

use indexmap::IndexSet;
use planwright_engine_api::{DagPlan, Defects, Fact, PlanNode, Template};

use super::{
    Job,
    situation::Situation,
    trace::{Act, Ground, Trace},
};
use crate::{
    hddl::{
        Bound,
        bounds::Meter,
        model::{ActionId, FactId, Id, ObjectId},
    },
    schedule::{Schedule, keys_read},
};

/// What two steps can conflict over.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared<'a> {
    Fact(FactId),
    /// A whole key of the context, as a capability's `save` and `effects` write it.
    Key(&'a str),
}

pub(super) fn graph(job: &Job, trace: &Trace<'_>, meter: &Meter) -> Result<Result<DagPlan, Defects>, Bound> {
    let Job { situation, definition, taken, .. } = job;
    let actions = &situation.problem.domain.declared.actions;
    let (outside, mut writer) = (Outside::of(job, trace), Writer::new(situation, trace));
    let (mut schedule, mut fences) = (Schedule::new(definition.dispatch, taken.iter().cloned()), Fences::default());
    for (position, act) in trace.acts.iter().enumerate() {
        let (reads, writes) = outside.of_action.get(&act.action).map_or((&[][..], &[][..]), |it| (&it.0, &it.1));
        meter.spend(1 + act.needs.len() + act.gives.len() + reads.len())?;
        let keys =
            act.needs.iter().chain(&act.gives).filter_map(|it| outside.written.get(&**situation.key(it.predicate)));
        let mut awaited = schedule.conflicts(
            facts(&act.needs).chain(keys.map(|key| Shared::Key(key))).chain(reads.iter().copied()),
            facts(&act.gives).chain(writes.iter().copied()),
        );
        let acts_outside = actions[act.action].effects.is_empty() && situation.wired.capability(act.action).is_some();
        fences.add(position, acts_outside.then(|| trace.spans[act.method].clone()), &mut awaited);
        let node = writer.node(act, &mut schedule);
        schedule.push(node, awaited);
    }
    Ok(schedule.into_plan())
}

fn facts<'a>(literals: &[Ground]) -> impl Iterator<Item = Shared<'a>> {
    literals.iter().map(|literal| Shared::Fact(literal.fact))
}

/// What the capabilities of a plan do with the context, of which the domain knows nothing.
struct Outside<'a> {
    /// The keys that any of them writes.
    written: IndexSet<&'a str>,
    /// What the capability of each action reads and writes.
    of_action: HashMap<ActionId, (Vec<Shared<'a>>, Vec<Shared<'a>>)>,
}

impl<'a> Outside<'a> {
    fn of(Job { situation, definition, .. }: &'a Job, trace: &Trace<'_>) -> Self {
        let used: BTreeSet<ActionId> = trace.acts.iter().map(|act| act.action).collect();
        let capability = |action| Some((action, definition.capabilities.get(situation.wired.capability(action)?)?));
        let used: Vec<_> = used.into_iter().filter_map(capability).collect();
        let written: IndexSet<&str> = used.iter().flat_map(|(_, capability)| capability.writes()).collect();

        let mut given = HashMap::<&str, BTreeSet<FactId>>::new();
        for literal in trace.acts.iter().flat_map(|act| &act.gives) {
            given.entry(situation.key(literal.predicate)).or_default().insert(literal.fact);
        }
        let changing = written.iter().chain(given.keys()).copied().collect();
        let of_action = used.into_iter().map(|(action, capability)| {
            let keys = keys_read(capability, &changing);
            let entries = keys.iter().filter_map(|key| given.get(key)).flatten().copied().map(Shared::Fact);
            let reads = entries.chain(keys.iter().copied().map(Shared::Key)).collect();
            (action, (reads, capability.writes().map(Shared::Key).collect()))
        });
        Outside { of_action: of_action.collect(), written }
    }
}

/// Keeps each action that has no effects in its place among the actions under its method.
#[derive(Default)]
struct Fences {
    /// The steps for which no other waits yet. To wait for those of a span is to wait for all of it.
    loose: BTreeSet<usize>,
    /// Such actions whose methods are still open, innermost last, each with the end of its method.
    standing: Vec<(usize, usize)>,
}

impl Fences {
    /// Adds to what the step at `position` waits for. If it is a fence itself, `method` is the span of its method.
    fn add(&mut self, position: usize, method: Option<Range<usize>>, awaited: &mut BTreeSet<usize>) {
        while self.standing.pop_if(|(_, end)| *end <= position).is_some() {}
        // Every step since the fence waits for it, so a step that waits for one of those does too.
        let fence = self.standing.last().map(|&(fence, _)| fence);
        if let Some(method) = method {
            awaited.extend(self.loose.range(method.start..));
            self.standing.push((position, method.end));
        }
        awaited.extend(fence.filter(|fence| awaited.last().is_none_or(|latest| latest < fence)));
        awaited.iter().for_each(|step| _ = self.loose.remove(step));
        self.loose.insert(position);
    }
}

/// Puts numbers back into words, with one copy of each name.
struct Writer<'a> {
    situation: &'a Situation,
    trace: &'a Trace<'a>,
    names: Vec<Option<Arc<str>>>,
}

impl<'a> Writer<'a> {
    fn new(situation: &'a Situation, trace: &'a Trace<'a>) -> Self {
        Writer { situation, trace, names: vec![None; situation.problem.objects.len()] }
    }

    fn node(&mut self, act: &Act, schedule: &mut Schedule<Shared<'_>>) -> PlanNode {
        let Situation { wired, problem, .. } = self.situation;
        let actions = &problem.domain.declared.actions;
        let (name, arguments) = (actions.name(act.action), act.arguments.iter().map(|&it| problem.objects.name(it)));
        let words = Vec::from_iter([name].into_iter().chain(arguments.clone())).join("-");
        // An object's name may be any text, and an id may not.
        let id = schedule.id(&words.replace(|c: char| c == '/' || c.is_control() || c.is_whitespace(), "_"));
        let mut node = match wired.capability(act.action) {
            Some(capability) => PlanNode::leaf(id, capability),
            None => PlanNode::bookkeeping(id, name),
        };
        let input = actions[act.action].parameters.iter().zip(arguments);
        node.with = input.map(|(parameter, object)| (&*parameter.name, Template::literal(&object.into()))).collect();
        node.needs(act.needs.iter().map(|&it| self.fact(it))).gives(act.gives.iter().map(|&it| self.fact(it)))
    }

    fn fact(&mut self, Ground { fact, predicate, holds }: Ground) -> Fact {
        let (key, arguments) = (Arc::clone(self.situation.key(predicate)), self.trace.world.facts.arguments(fact));
        let fact = Fact::new(key, arguments.iter().map(|&object| self.name(object)));
        if holds { fact } else { fact.negated() }
    }

    fn name(&mut self, object: ObjectId) -> Arc<str> {
        Arc::clone(self.names[object.index()].get_or_insert_with(|| self.situation.problem.objects.name(object).into()))
    }
}
