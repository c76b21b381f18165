//! Which capabilities a model is shown, when there are too many to show them all.

use std::collections::{BTreeSet, HashMap, VecDeque};

use indexmap::IndexSet;
use planwright_engine_api::{Capability, Expression, Variable, stems};

use super::{Job, shape::Shape};

/// BM25's usual constants: how soon repeats of a word stop counting, and how much a long text is discounted.
const SATURATION: f64 = 1.2;
const LENGTH_DISCOUNT: f64 = 0.75;
/// How many ways to set one fact are brought along, so that a fact which everything sets cannot fill the list.
const MAX_PROVIDERS: usize = 3;

/// At most `limit` of the capabilities in scope, in written order.
///
/// Those of the plan under revision come first, then those that set what `achieved` reads, then the best matches for
/// the goal's words. Each brings along those that set what it requires.
pub(super) fn choose(job: Job<'_>, limit: usize) -> Vec<&Capability> {
    let all: Vec<&Capability> = job.in_scope().collect();
    if all.len() <= limit {
        return all;
    }
    let ranked = rank(&all, &query(job));
    let providers = |condition: Option<&Expression>| -> Vec<usize> {
        let facts = condition.into_iter().flat_map(Expression::references);
        let facts = facts.filter(|it| it.variable() == Variable::Context).filter_map(|it| it.key());
        let sets = |position: usize, fact| all[position].writes().any(|key| key == fact);
        facts.flat_map(|fact| ranked.iter().copied().filter(move |&it| sets(it, fact)).take(MAX_PROVIDERS)).collect()
    };
    let planned = job.remaining().filter_map(|node| all.iter().position(|it| it.name == node.target()));
    let mut chosen: IndexSet<usize> = planned.take(limit.div_ceil(2)).collect();
    let mut queue: VecDeque<usize> = chosen.iter().flat_map(|&it| providers(all[it].requires.as_ref())).collect();
    queue.extend(providers(job.request.goal.achieved.as_ref()));
    let mut matches = ranked.iter().copied();
    while chosen.len() < limit
        && let Some(next) = queue.pop_front().or_else(|| matches.next())
    {
        if chosen.insert(next) {
            queue.extend(providers(all[next].requires.as_ref()));
        }
    }
    chosen.sort_unstable();
    chosen.into_iter().map(|position| all[position]).collect()
}

/// Ordered, so that scores are summed in one order and a request is always the same.
fn query(job: Job<'_>) -> BTreeSet<String> {
    let goal = &job.request.goal;
    let cause = job.adaptation.map(|adaptation| adaptation.cause.to_string());
    let params = job.request.params.as_object().into_iter().flatten();
    let texts = [goal.description.as_str()]
        .into_iter()
        .chain(job.task().map(|task| task.description.as_str()))
        .chain(goal.achieved.as_ref().map(Expression::source))
        .chain(params.flat_map(|(key, value)| [key, value.as_str().unwrap_or_default()]))
        .chain(cause.as_deref());
    texts.flat_map(stems).collect()
}

/// Positions in `all`, best match first. Equals stay in written order.
fn rank(all: &[&Capability], query: &BTreeSet<String>) -> Vec<usize> {
    let texts: Vec<Vec<String>> = all.iter().map(|capability| stems(&text(capability))).collect();
    let mean_length = texts.iter().map(Vec::len).sum::<usize>().max(1) as f64 / all.len() as f64;
    let mut uses: HashMap<&str, HashMap<usize, f64>> = HashMap::new();
    for (position, text) in texts.iter().enumerate() {
        text.iter().for_each(|word| *uses.entry(word).or_default().entry(position).or_default() += 1.0);
    }
    let mut scores = vec![0.0; all.len()];
    for users in query.iter().filter_map(|word| uses.get(word.as_str())) {
        let rarity = (((all.len() - users.len()) as f64 + 0.5) / (users.len() as f64 + 0.5)).ln_1p();
        for (&position, count) in users {
            let length = 1.0 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * texts[position].len() as f64 / mean_length;
            scores[position] += rarity * count / (count + SATURATION * length);
        }
    }
    let mut positions: Vec<usize> = (0..all.len()).collect();
    positions.sort_by(|&a, &b| f64::total_cmp(&scores[b], &scores[a]));
    positions
}

/// What a capability is found by. Its name counts twice.
fn text(capability: &Capability) -> String {
    let Capability { name, description, output, .. } = capability;
    let shapes = [Some(Shape::of(&capability.open_input())), output.as_ref().map(|it| Shape::of(it.as_value()))];
    let fields = shapes.iter().flatten().flat_map(|shape| match shape {
        Shape::Record { fields, .. } => fields.as_slice(),
        _ => &[],
    });
    let parts = [name.as_str(), name, description].into_iter().chain(fields.map(|field| field.name.as_str()));
    parts.chain(capability.writes()).collect::<Vec<_>>().join(" ")
}
