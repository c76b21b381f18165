//! One attempt at a problem, under one tactic.

use super::{
    Setting,
    chart::{CallId, Chart, Deed, Item, Seen, Side, TraceId},
    frontier::{Frontier, Tactic},
    states::{StateId, States},
};
use crate::hddl::{
    Bound,
    analysis::{Recipe, Work},
    bounds::Meter,
    facts::mix,
    join::Refined,
    model::{FactId, Literal, TaskId, Term},
    world::{Value, World, ground},
};

pub(super) enum Ending {
    Solved(TraceId),
    /// Everything has been tried.
    Exhausted,
    /// The attempt has had its share of the work.
    Tired,
}

pub(super) struct Run<'a, 'p> {
    setting: &'a Setting<'p>,
    world: &'a mut World<'p>,
    meter: &'a mut Meter,
    tactic: Tactic,
    random: fastrand::Rng,
    pub(super) chart: Chart,
    states: States,
    frontier: Frontier,
    familiar: Seen,
    pub(super) furthest: u32,
    /// The values of the variables of the item in hand.
    binding: Vec<Value>,
    /// The items that the one in hand has led to, in the order to try them.
    offspring: Vec<Item>,
    spare: Spare,
}

/// Room to work in, which is kept so that a step allocates nothing.
#[derive(Default)]
struct Spare {
    binding: Vec<Value>,
    pending: Vec<usize>,
    changes: Vec<FactId>,
    partners: Vec<Item>,
}

/// What a hash in [`Chart::seen`] stands for.
#[derive(Clone, Copy)]
enum Sighting {
    Caller,
    TailCall,
    Answer,
}

impl<'a, 'p> Run<'a, 'p> {
    pub(super) fn new(
        setting: &'a Setting<'p>,
        world: &'a mut World<'p>,
        meter: &'a mut Meter,
        tactic: Tactic,
        seed: u64,
    ) -> Self {
        Run {
            setting,
            world,
            meter,
            tactic,
            random: fastrand::Rng::with_seed(seed),
            chart: Chart::new(),
            states: States::new(),
            frontier: Frontier::new(tactic.order),
            familiar: Seen::default(),
            furthest: 0,
            binding: Vec::new(),
            offspring: Vec::new(),
            spare: Spare::default(),
        }
    }

    /// Searches for about this much work, not counting that for which there was no alternative.
    pub(super) fn search(&mut self, share: u64) -> Result<Ending, Bound> {
        let start = Item {
            method: self.setting.root,
            step: 0,
            binding: self.chart.store(&self.setting.recipe(self.setting.root).unbound),
            state: StateId::START,
            call: CallId::ROOT,
            trace: TraceId::EMPTY,
            unmet: self.setting.goals.count_unmet(&self.world.facts),
            depth: 0,
            staleness: 0,
            is_ready: false,
        };
        self.offspring.push(start);
        let (mut unforced_from, mut next_weighing) = (0, 0);
        while let Some(item) = self.next() {
            if self.frontier.is_empty() {
                unforced_from = self.meter.spent();
            }
            if self.meter.spent() >= next_weighing {
                next_weighing = self.meter.spent() + 1024;
                self.meter.hold(self.bytes())?;
                if self.meter.spent() - unforced_from > share {
                    return Ok(Ending::Tired);
                }
            }
            if let Some(trace) = self.advance(item)? {
                return Ok(Ending::Solved(trace));
            }
        }
        Ok(Ending::Exhausted)
    }

    /// Puts the world back as it was at the start.
    pub(super) fn rewind(&mut self) {
        self.states.go_to(StateId::START, &mut self.world.facts);
    }

    pub(super) fn bytes(&self) -> usize {
        let own = self.chart.bytes() + self.states.bytes() + self.frontier.bytes() + self.familiar.bytes();
        own + self.world.facts.bytes() + self.setting.problem.bytes()
    }

    fn next(&mut self) -> Option<Item> {
        let is_choice = u32::from(self.offspring.len() > 1);
        while let Some(mut item) = self.offspring.pop() {
            item.depth += is_choice;
            item.staleness += is_choice;
            let (stage, size) = (self.stage(&item), self.size(&item, item.step));
            self.frontier.push(item, stage, size);
        }
        self.frontier.pop()
    }

    /// Carries an item on until it fails, comes to a choice or calls a task. Gives the trace of a whole plan.
    fn advance(&mut self, mut item: Item) -> Result<Option<TraceId>, Bound> {
        let recipe = self.setting.recipe(item.method);
        let flipped = self.states.go_to(item.state, &mut self.world.facts);
        self.meter.spend(4 + flipped + recipe.unbound.len() / 8)?;
        self.binding.clear();
        self.binding.extend_from_slice(&self.chart.values[item.binding as usize..][..recipe.unbound.len()]);
        loop {
            if item.call == CallId::ROOT {
                if self.setting.goals.overdue(item.step, &self.world.facts).is_some() {
                    return Ok(None);
                }
                self.furthest = self.furthest.max(item.step);
            }
            if !std::mem::take(&mut item.is_ready) && !self.meet_query(recipe, item)? {
                return Ok(None);
            }
            match &recipe.steps[item.step as usize].work {
                Work::Act { action, arguments, effects } => {
                    if self.setting.forbids(*action, ground(arguments, &self.binding))
                        || !self.act(&mut item, effects)?
                    {
                        return Ok(None);
                    }
                    item.step += 1;
                }
                Work::Call { task, arguments } => return self.call(recipe, item, *task, arguments).map(|()| None),
                Work::End if item.call == CallId::ROOT => return Ok(Some(self.close(item).trace)),
                Work::End => return self.answer(recipe, item).map(|()| None),
            }
        }
    }

    /// Whether the item's query is met as it stands. If that takes a choice, each way is an offspring.
    fn meet_query(&mut self, recipe: &Recipe, item: Item) -> Result<bool, Bound> {
        let (query, Spare { binding, pending, .. }) = (&recipe.steps[item.step as usize].query, &mut self.spare);
        let choice = match query.refine(self.world, &mut self.binding, pending, self.meter)? {
            Refined::Met => return Ok(true),
            Refined::Failed => return Ok(false),
            Refined::Choose(choice) => choice,
        };
        self.meter.spend(choice.len() * (1 + self.binding.len() / 8))?;
        for way in 0..choice.len() {
            binding.clone_from(&self.binding);
            if choice.take(way, self.world, binding) {
                self.offspring.push(Item { binding: self.chart.store(binding), ..item });
            }
        }
        if self.tactic.shuffled {
            self.random.shuffle(&mut self.offspring);
        }
        Ok(false)
    }

    /// Applies an action's effects, and tells whether the goal is still within reach.
    fn act(&mut self, item: &mut Item, effects: &[Literal]) -> Result<bool, Bound> {
        self.meter.spend(1 + 2 * effects.len())?;
        let (stage, changes) = (self.stage(item), &mut self.spare.changes);
        changes.clear();
        for fact in effects.iter().filter_map(|effect| self.world.apply(effect, &self.binding)) {
            match changes.iter().position(|&earlier| earlier == fact) {
                Some(undone) => drop(changes.swap_remove(undone)),
                None => changes.push(fact),
            }
        }
        item.state = self.states.advance(changes, &self.world.facts);
        let Some(unmet) = self.setting.goals.after(item.unmet, changes, stage, &self.world.facts) else {
            return Ok(false);
        };
        item.unmet = unmet;
        if self.tactic.novelty & 1 != 0 {
            let era = mix(stage.into(), u64::from(unmet) << 32);
            for &fact in changes.iter() {
                if self.familiar.insert(mix(era, self.world.facts.hash(fact) ^ u64::from(self.world.facts.holds(fact))))
                {
                    item.staleness = 0;
                }
            }
        }
        Ok(true)
    }

    fn call(&mut self, recipe: &Recipe, mut item: Item, task: TaskId, arguments: &[Term]) -> Result<(), Bound> {
        self.meter.spend(8)?;
        let pattern = hash_terms(mix(1, task.0.into()), arguments, &self.binding);
        if self.tactic.novelty & 2 != 0
            && self.familiar.insert(mix(pattern, u64::from(self.stage(&item)) << 32 | u64::from(item.unmet)))
        {
            item.staleness = 0;
        }
        let is_last = item.step as usize + 2 == recipe.steps.len();
        if is_last && self.chart.call(item.call).is_ground && !self.binding.iter().any(|value| value.is_open()) {
            // Whatever the last subtask ends in, this call does, so a loop needs no chain of calls.
            if self.is_new(Sighting::TailCall, pattern, &item) {
                let item = self.close(item);
                self.expand(task, arguments, item)?;
            }
            return Ok(());
        }
        let live = self.binding.iter().zip(&recipe.last_use).filter(|(_, last)| **last >= item.step);
        let place = mix(item.method.0.into(), u64::from(item.step) << 32);
        if !self.is_new(Sighting::Caller, live.fold(place, |hash, (value, _)| mix(hash, value.bits())), &item) {
            return Ok(());
        }
        item.binding = self.keep_binding(item);
        let (stage, size_after) = (self.stage(&item), self.size(&item, item.step + 1));
        let key = mix(mix(pattern, stage.into()), self.states.hash(item.state));
        let is_ground = arguments.iter().all(|&term| !Value::of(term, &self.binding).is_open());
        match self.chart.find_call(key, stage, size_after, is_ground) {
            Ok(call) => {
                self.chart.enlist(call, Side::Callers, item);
                self.pair(call, Side::Answers, item)
            }
            Err(call) => {
                self.chart.enlist(call, Side::Callers, item);
                self.expand(task, arguments, Item { call, trace: TraceId::EMPTY, ..item })
            }
        }
    }

    /// Starts each method of a task that may apply.
    fn expand(&mut self, task: TaskId, arguments: &[Term], from: Item) -> Result<(), Bound> {
        let Spare { binding, pending, .. } = &mut self.spare;
        for (method, recipe) in self.setting.methods(task) {
            self.meter.spend(1)?;
            binding.clone_from(&recipe.unbound);
            let mut passed = recipe.head.iter().zip(arguments);
            if !passed.all(|(&own, &given)| self.world.pass(Value::of(given, &self.binding), own, binding)) {
                continue;
            }
            let is_ready = match recipe.steps[0].query.refine(self.world, binding, pending, self.meter)? {
                Refined::Failed => continue,
                Refined::Met => true,
                Refined::Choose(_) => false,
            };
            self.offspring.push(Item { method, step: 0, binding: self.chart.store(binding), is_ready, ..from });
        }
        if self.tactic.shuffled {
            self.random.shuffle(&mut self.offspring);
        }
        if self.tactic.shortest_first {
            self.offspring.sort_by_key(|item| self.setting.recipe(item.method).steps[0].size);
        }
        Ok(())
    }

    fn answer(&mut self, recipe: &Recipe, item: Item) -> Result<(), Bound> {
        self.meter.spend(4)?;
        let learnt = if self.chart.call(item.call).is_ground { &[][..] } else { &recipe.head };
        if !self.is_new(Sighting::Answer, hash_terms(0, learnt, &self.binding), &item) {
            return Ok(());
        }
        let answer = self.close(item);
        self.chart.enlist(item.call, Side::Answers, answer);
        self.pair(item.call, Side::Callers, answer)
    }

    /// Lets callers go on from answers: a newcomer with each of the call's other `side`, oldest first.
    fn pair(&mut self, call: CallId, side: Side, newcomer: Item) -> Result<(), Bound> {
        let Spare { binding, partners, .. } = &mut self.spare;
        partners.extend(self.chart.list(call, side));
        self.meter.spend(2 * partners.len())?;
        while let Some(partner) = partners.pop() {
            let (mut caller, answer) = match side {
                Side::Callers => (partner, newcomer),
                Side::Answers => (newcomer, partner),
            };
            let recipe = self.setting.recipe(caller.method);
            if let Work::Call { arguments, .. } = &recipe.steps[caller.step as usize].work
                && !self.chart.call(call).is_ground
            {
                binding.clear();
                binding.extend_from_slice(&self.chart.values[caller.binding as usize..][..recipe.unbound.len()]);
                let learnt =
                    ground(&self.setting.recipe(answer.method).head, &self.chart.values[answer.binding as usize..]);
                if !self.world.bind_all(arguments, learnt, binding) {
                    continue;
                }
                caller.binding = self.chart.store(binding);
            }
            let trace = self.chart.record(caller.trace, Deed::Subtask(answer.trace));
            let Item { state, unmet, staleness, depth, .. } = answer;
            self.offspring.push(Item {
                step: caller.step + 1,
                state,
                unmet,
                trace,
                staleness,
                depth: depth.max(caller.depth),
                ..caller
            });
        }
        Ok(())
    }

    /// The item in hand, with its method and its values on its trace.
    fn close(&mut self, item: Item) -> Item {
        let binding = self.keep_binding(item);
        Item { binding, trace: self.chart.record(item.trace, Deed::Method { method: item.method, binding }), ..item }
    }

    fn keep_binding(&mut self, item: Item) -> u32 {
        let is_stored = self.chart.values[item.binding as usize..].starts_with(&self.binding);
        if is_stored { item.binding } else { self.chart.store(&self.binding) }
    }

    fn is_new(&mut self, sighting: Sighting, what: u64, item: &Item) -> bool {
        let place = u64::from(item.call.0) << 2 | sighting as u64;
        self.chart.seen.insert(mix(mix(what, place), self.states.hash(item.state)))
    }

    fn stage(&self, item: &Item) -> u32 {
        if item.call == CallId::ROOT { item.step } else { self.chart.call(item.call).stage }
    }

    /// The fewest tasks and actions that can be left of an item's stage from a step on.
    fn size(&self, item: &Item, step: u32) -> u32 {
        if item.call == CallId::ROOT {
            return 0;
        }
        self.setting.recipe(item.method).steps[step as usize].size.saturating_add(self.chart.call(item.call).size_after)
    }
}

fn hash_terms(start: u64, terms: &[Term], binding: &[Value]) -> u64 {
    terms.iter().fold(start, |hash, &term| mix(hash, Value::of(term, binding).bits()))
}
