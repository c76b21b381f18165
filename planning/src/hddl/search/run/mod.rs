//! The search under one tactic, in a world of its own.

mod calls;
mod costs;
mod obstacle;

use super::{
    Setting,
    chart::{CallId, Chart, Deed, Item, Seen, TraceId},
    extract,
    frontier::Frontier,
    goals::Goals,
    protections::Protections,
    states::{StateId, States},
    tactics::{Order, Tactic},
};
use crate::hddl::{
    Bound, Plan,
    analysis::{Recipe, Work},
    bounds::Meter,
    join::Refined,
    model::{FactId, Literal},
    world::{Value, World, ground},
};
use obstacle::{Failure, Obstacle, Phase};

pub(super) struct Run<'a, 'p> {
    setting: &'a Setting<'p>,
    meter: &'a Meter,
    pub(super) tactic: Tactic,
    pub(super) world: World<'p>,
    goals: Goals,
    chart: Chart,
    states: States,
    frontier: Frontier,
    protections: Protections,
    /// The facts and calls that are no longer new.
    familiar: Seen,
    random: fastrand::Rng,
    obstacle: Obstacle,
    /// The values of the variables of the item in hand.
    binding: Vec<Value>,
    /// The items that the one in hand has led to, in the order to try them.
    offspring: Vec<Item>,
    spare: Spare,
}

/// How a turn ended.
pub(super) enum Ending {
    Solved(TraceId),
    /// Everything has been tried.
    Exhausted,
    /// The turn's work is done.
    Tired,
    /// The run can go on only if memory is freed.
    Full,
}

/// Room to work in, which is kept so that a step allocates nothing.
#[derive(Default)]
struct Spare {
    binding: Vec<Value>,
    pending: Vec<usize>,
    changes: Vec<FactId>,
    partners: Vec<Item>,
}

impl<'a, 'p> Run<'a, 'p> {
    /// The work between two counts of the memory.
    const STRIDE: u64 = 1024;

    pub(super) fn new(setting: &'a Setting<'p>, tactic: Tactic, world: World<'p>, goals: Goals) -> Self {
        let mut chart = Chart::new();
        let start = Item {
            method: setting.root,
            step: 0,
            binding: chart.store(&setting.recipe.unbound),
            state: StateId::START,
            call: CallId::ROOT,
            trace: TraceId::EMPTY,
            unmet: goals.unmet(&world.facts),
            depth: 0,
            staleness: 0,
            is_ready: false,
        };
        Run {
            setting,
            meter: &setting.meter,
            tactic,
            world,
            goals,
            chart,
            states: States::new(),
            frontier: Frontier::default(),
            protections: Protections::default(),
            familiar: Seen::default(),
            random: fastrand::Rng::with_seed(0),
            obstacle: Obstacle::default(),
            binding: Vec::new(),
            offspring: vec![start],
            spare: Spare::default(),
        }
    }

    /// Takes a turn of about this much work, while others have `held` some bytes.
    ///
    /// The turn starts afresh while there is no alternative, since every other run would have to do the same, and
    /// whenever this run gets to a stage that no run has got to.
    pub(super) fn search(&mut self, work: u64, held: usize) -> Result<Ending, Bound> {
        let (mut since, mut next_count) = (self.meter.spent(), 0);
        loop {
            if self.meter.spent() >= next_count {
                next_count = self.meter.spent() + Run::STRIDE;
                if self.meter.hold(held + self.bytes()).is_err() {
                    return Ok(Ending::Full);
                } else if self.meter.spent() - since > work {
                    return Ok(Ending::Tired);
                }
            }
            let Some(item) = self.next() else { return Ok(Ending::Exhausted) };
            if let Some(trace) = self.advance(item)? {
                return Ok(Ending::Solved(trace));
            }
            let is_forced = self.frontier.is_empty() && self.offspring.len() == 1;
            if self.sets_record() || is_forced {
                since = self.meter.spent();
            }
        }
    }

    pub(super) fn plan(&self, trace: TraceId, held: usize) -> Result<Plan<'p>, Bound> {
        extract::plan(self.setting, &self.chart, trace, held + self.bytes())
    }

    pub(super) fn bytes(&self) -> usize {
        let memory = self.chart.bytes() + self.states.bytes() + self.protections.bytes() + self.familiar.bytes();
        memory + self.frontier.bytes() + self.world.facts.bytes()
    }

    fn sets_record(&self) -> bool {
        let (record, stage) = (&self.setting.record, self.obstacle.stage());
        !self.world.is_relaxed && record.replace(record.get().max(stage)) < stage
    }

    fn next(&mut self) -> Option<Item> {
        let is_choice = u32::from(self.offspring.len() > 1);
        while let Some(mut item) = self.offspring.pop() {
            item.depth += is_choice;
            item.staleness += is_choice;
            let rank = self.rank(&item);
            self.frontier.push(item, rank);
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
            let is_root = item.call == CallId::ROOT;
            if is_root {
                let is_overdue = self.goals.overdue(item.step, &self.world.facts).is_some();
                self.obstacle.reach(item.step, if is_overdue { Phase::Arrived } else { Phase::Admitted });
                if is_overdue {
                    self.fail(item, Failure::Overdue);
                    return Ok(None);
                }
            }
            if !std::mem::take(&mut item.is_ready) && !self.meet_query(recipe, item)? {
                return Ok(None);
            }
            if is_root {
                self.obstacle.reach(item.step, Phase::Started);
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
                Work::End if is_root => return Ok(Some(self.close(item).trace)),
                Work::End => return self.answer(recipe, item).map(|()| None),
            }
        }
    }

    /// Whether the item's query is met as it stands. If that takes a choice, each way is an offspring.
    fn meet_query(&mut self, recipe: &Recipe, item: Item) -> Result<bool, Bound> {
        let (query, Spare { binding, pending, .. }) = (&recipe.steps[item.step as usize].query, &mut self.spare);
        let choice = match query.refine(&self.world, &mut self.binding, pending, self.meter)? {
            Refined::Met => return Ok(true),
            Refined::Failed => {
                self.fail(item, Failure::Query);
                return Ok(false);
            }
            Refined::Choose(choice) => choice,
        };
        self.meter.spend(choice.len() * (1 + self.binding.len() / 8))?;
        for way in 0..choice.len() {
            binding.clone_from(&self.binding);
            if choice.take(way, &self.world, binding) {
                self.offspring.push(Item { binding: self.chart.store(binding), ..item });
            }
        }
        if self.tactic.order == Order::Shuffled {
            self.random.shuffle(&mut self.offspring);
        }
        Ok(false)
    }

    /// Applies an action's effects, and tells whether the goal is still within reach.
    fn act(&mut self, item: &mut Item, effects: &[Literal]) -> Result<bool, Bound> {
        self.meter.spend(1 + 2 * effects.len())?;
        let (stage, changes) = (self.chart.stage(item), &mut self.spare.changes);
        changes.clear();
        for fact in effects.iter().filter_map(|effect| self.world.apply(effect, &self.binding)) {
            match changes.iter().position(|&earlier| earlier == fact) {
                Some(undone) => drop(changes.swap_remove(undone)),
                None => changes.push(fact),
            }
        }
        item.state = self.states.advance(changes, &self.world.facts);
        let protected = self.chart.call(item.call).protected;
        let facts = &self.world.facts;
        let is_spoilt = |&&fact: &&FactId| {
            self.protections.covers(protected, fact, !facts.holds(fact)) || self.goals.is_lost(fact, stage, facts)
        };
        if let Some(&fact) = changes.iter().find(is_spoilt) {
            self.fail(*item, Failure::Spoilt { fact, must_hold: !self.world.facts.holds(fact) });
            return Ok(false);
        }
        item.unmet = self.goals.unmet_after(item.unmet, changes, facts);
        if self.tactic.seeks_novelty() {
            while let Some(fact) = self.spare.changes.pop() {
                self.notice(item, self.world.facts.hash(fact) ^ u64::from(self.world.facts.holds(fact)));
            }
        }
        Ok(true)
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
}
