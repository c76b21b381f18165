//! The actions and conditions that can matter to a goal, found by working back from it through the facts they share.

use std::collections::{BTreeMap, BTreeSet, HashMap, btree_map::Entry};

use indexmap::{IndexMap, IndexSet};
use planwright_common_spi::DecompositionRequest;
use planwright_engine_api::{Capability, Catalog, Context, Expression};

use super::{
    action::{Action, History, ONE_STEP, Obstacle, cost_of},
    condition::Condition,
    state::{Acting, AnyState},
};
use crate::schedule::{keys_read, reads};

pub(super) struct Domain<'a> {
    pub(super) real: &'a Context,
    pub(super) history: History<'a>,
    /// In written order, which is what breaks ties.
    pub(super) actions: Vec<Action<'a>>,
    pub(super) conditions: Vec<Linked<'a>>,
    /// The conditions of `achieved`.
    pub(super) goal: Vec<usize>,
    /// The facts that can change and that something reads. A state leaves out all others.
    pub(super) keys: HashMap<&'a str, Key>,
}

/// A condition, and the actions on either side of it.
pub(super) struct Linked<'a> {
    pub(super) condition: Condition<'a>,
    /// Barred ones too.
    pub(super) providers: Vec<usize>,
    pub(super) required_by: Vec<usize>,
}

/// What touches one fact.
#[derive(Default)]
pub(super) struct Key {
    pub(super) writers: Vec<usize>,
    pub(super) readers: Vec<usize>,
    pub(super) conditions: Vec<usize>,
}

impl<'a> Domain<'a> {
    pub(super) fn new(request: &'a DecompositionRequest, achieved: &Expression, history: History<'a>) -> Self {
        let (real, capabilities) = (&request.context, &request.definition.capabilities);
        let writable: IndexSet<&str> = capabilities.iter().flat_map(|capability| capability.writes()).collect();
        let anywhere = AnyState { real, writable: &writable, after: &[] };
        let action = |capability: &'a Capability| {
            let barred = match request.goal.may_use(&capability.name) {
                true => history.certain_obstacle(capability, &capability.with.predict(&anywhere)),
                false => Some(Obstacle::OutOfScope),
            };
            let reads = if barred.is_none() { keys_read(capability, &writable) } else { Vec::new() };
            Action { capability, cost: cost_of(capability), reads, requires: Vec::new(), provides: Vec::new(), barred }
        };
        let (actions, keys) = relevant(capabilities, reads(achieved.references(), &writable), action);
        let mut domain = Domain { real, history, actions, conditions: Vec::new(), goal: Vec::new(), keys };
        domain.number_conditions(achieved, &writable);
        (0..domain.actions.len()).for_each(|action| domain.link(action, &anywhere));
        domain
    }

    /// Makes each free action cost as much as the cheapest other one, and says whether that changed anything.
    ///
    /// A free action that always leads somewhere new, such as a counter, keeps a search from ever trying to pay.
    pub(super) fn price_free_actions(&mut self) -> bool {
        let (free, priced): (Vec<_>, Vec<_>) = (self.actions.iter_mut())
            .filter(|action| action.barred.is_none())
            .partition(|action| action.cost == ONE_STEP);
        let Some(price) = priced.iter().map(|action| action.cost).min().filter(|_| !free.is_empty()) else {
            return false;
        };
        free.into_iter().for_each(|action| action.cost = price);
        true
    }

    fn number_conditions(&mut self, achieved: &Expression, writable: &IndexSet<&'a str>) {
        let mut known = IndexMap::new();
        let mut number = |conditions: Vec<Condition<'a>>| {
            let numbers = conditions.into_iter().map(|condition| {
                let entry = known.entry(condition.identity());
                let number = entry.index();
                entry.or_insert(condition);
                number
            });
            Vec::from_iter(numbers.collect::<IndexSet<_>>())
        };
        self.goal = number(Condition::of_goal(achieved));
        for action in self.actions.iter_mut().filter(|action| action.barred.is_none()) {
            action.requires = number(Condition::of_action(action.capability));
        }
        for (number, condition) in known.into_values().enumerate() {
            for key in reads(condition.references(), writable) {
                self.keys.entry(key).or_default().conditions.push(number);
            }
            self.conditions.push(Linked { condition, providers: Vec::new(), required_by: Vec::new() });
        }
    }

    /// An action provides each condition on a fact that it writes, unless what it writes makes that one false.
    fn link(&mut self, number: usize, anywhere: &AnyState<'_>) {
        let action = &mut self.actions[number];
        let writes = action.writes(&Acting { facts: anywhere, input: &action.capability.with.predict(anywhere) });
        let mut touched = BTreeSet::<usize>::new();
        for (key, _) in &writes {
            let Some(key) = self.keys.get_mut(key) else { continue };
            key.writers.push(number);
            touched.extend(&key.conditions);
        }
        let afterwards = AnyState { after: &writes, ..*anywhere };
        action.provides =
            touched.into_iter().filter(|&it| self.conditions[it].condition.may_hold(&afterwards)).collect();
        action.provides.iter().for_each(|&it| self.conditions[it].providers.push(number));
        action.requires.iter().for_each(|&it| self.conditions[it].required_by.push(number));
        action.reads.iter().for_each(|key| self.keys.entry(key).or_default().readers.push(number));
    }
}

/// The actions that write what the goal reads, or what another such action reads; and the keys of all that is read.
fn relevant<'a>(
    capabilities: &'a Catalog<Capability>,
    mut pending: Vec<&'a str>,
    action: impl Fn(&'a Capability) -> Action<'a>,
) -> (Vec<Action<'a>>, HashMap<&'a str, Key>) {
    let mut writers = HashMap::<&str, Vec<(usize, &Capability)>>::new();
    for (position, capability) in capabilities.iter().enumerate() {
        capability.writes().for_each(|key| writers.entry(key).or_default().push((position, capability)));
    }
    let (mut actions, mut keys) = (BTreeMap::new(), HashMap::new());
    while let Some(key) = pending.pop() {
        keys.insert(key, Key::default());
        for (position, capability) in writers.remove(key).unwrap_or_default() {
            if let Entry::Vacant(entry) = actions.entry(position) {
                pending.extend(&entry.insert(action(capability)).reads);
            }
        }
    }
    (actions.into_values().collect(), keys)
}
