//! Calling a task, and going on from the states that it ends in.

use super::{Run, Spare, obstacle::Failure};
use crate::hddl::{
    Bound,
    analysis::{Recipe, Work},
    facts::mix,
    join::Refined,
    model::{Literal, TaskId, Term},
    search::{
        chart::{Call, CallId, Deed, Found, Item, Side, TraceId},
        protections::Protected,
        tactics::Order,
    },
    world::{Value, ground},
};

/// What a hash in the chart's `seen` stands for.
#[derive(Clone, Copy)]
enum Sighting {
    Caller,
    TailCall,
    Answer,
}

impl Run<'_, '_> {
    pub(super) fn call(
        &mut self,
        recipe: &Recipe,
        mut item: Item,
        task: TaskId,
        arguments: &[Term],
    ) -> Result<(), Bound> {
        self.meter.spend(8)?;
        let pattern = hash_terms(mix(1, task.0.into()), arguments, &self.binding);
        if self.tactic.seeks_novelty() {
            self.notice(&mut item, pattern);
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
        let (stage, cost_after) = (self.chart.stage(&item), self.estimate(&item, item.step + 1));
        let Some(protected) = self.protect(recipe, &item) else { return Ok(()) };
        let circumstances = [stage.into(), self.states.hash(item.state), self.protections.hash(protected)];
        let key = circumstances.into_iter().fold(pattern, mix);
        let is_ground = arguments.iter().all(|&term| !Value::of(term, &self.binding).is_open());
        match self.chart.find_call(key, Call { protected, stage, cost_after, is_ground }) {
            Found::Known(call) => {
                self.chart.enlist(call, Side::Callers, item);
                self.pair(call, Side::Answers, item)
            }
            Found::New(call) => {
                self.chart.enlist(call, Side::Callers, item);
                self.expand(task, arguments, Item { call, trace: TraceId::EMPTY, ..item })
            }
        }
    }

    /// Starts each method of a task that may apply.
    fn expand(&mut self, task: TaskId, arguments: &[Term], from: Item) -> Result<(), Bound> {
        for (method, recipe) in self.setting.methods(task) {
            let Spare { binding, pending, .. } = &mut self.spare;
            self.meter.spend(1)?;
            binding.clone_from(&recipe.unbound);
            let mut passed = recipe.head.iter().zip(arguments);
            if !passed.all(|(&own, &given)| self.world.pass(Value::of(given, &self.binding), own, binding)) {
                continue;
            }
            let is_ready = match recipe.steps[0].query.refine(&self.world, binding, pending, self.meter)? {
                Refined::Failed => {
                    self.obstacle.note(
                        Item { method, step: 0, ..from },
                        binding,
                        Failure::Query,
                        &self.chart,
                        &self.states,
                    );
                    continue;
                }
                Refined::Met => true,
                Refined::Choose(_) => false,
            };
            self.offspring.push(Item { method, step: 0, binding: self.chart.store(binding), is_ready, ..from });
        }
        if self.tactic.order == Order::Shuffled {
            self.random.shuffle(&mut self.offspring);
        }
        if self.tactic.order != Order::Written {
            self.offspring.sort_by_key(|item| self.setting.recipe(item.method).steps[0].size);
        }
        Ok(())
    }

    pub(super) fn answer(&mut self, recipe: &Recipe, item: Item) -> Result<(), Bound> {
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

    fn is_new(&mut self, sighting: Sighting, what: u64, item: &Item) -> bool {
        let place = u64::from(item.call.0) << 2 | sighting as u64;
        self.chart.seen.insert(mix(mix(what, place), self.states.hash(item.state)))
    }

    /// What the call at an item's step must leave alone; none if the item's own later actions are sure to spoil something.
    fn protect(&mut self, recipe: &Recipe, item: &Item) -> Option<Protected> {
        let mut protected = self.chart.call(item.call).protected;
        let is_ground = |it: &&Literal| it.atom.terms.iter().all(|&term| !Value::of(term, &self.binding).is_open());
        if protected != Protected::NOTHING {
            for step in &recipe.steps[item.step as usize..] {
                let Work::Act { effects, .. } = &step.work else { continue };
                for Literal { atom, holds } in effects.iter().filter(is_ground) {
                    let fact = self.world.facts.find(atom.predicate, ground(&atom.terms, &self.binding));
                    if let Some(fact) = fact.filter(|&fact| self.protections.covers(protected, fact, !holds)) {
                        self.fail(*item, Failure::Spoilt { fact, must_hold: !holds });
                        return None;
                    }
                }
            }
        }
        let step = &recipe.steps[item.step as usize];
        let spared = if self.tactic.is_cautious { &step.spares[..] } else { &[] };
        for Literal { atom, holds } in step.protects.iter().chain(spared).filter(is_ground) {
            let fact = self.world.facts.intern(atom.predicate, ground(&atom.terms, &self.binding));
            if self.world.facts.holds(fact) == *holds {
                protected = self.protections.with(protected, fact, *holds, &self.world.facts);
            }
        }
        Some(protected)
    }
}

fn hash_terms(start: u64, terms: &[Term], binding: &[Value]) -> u64 {
    terms.iter().fold(start, |hash, &term| mix(hash, Value::of(term, binding).bits()))
}
