//! What each event means. This is as much a part of the stored format as the events are, so a change here must keep old cases whole.

use std::{fmt::Display, sync::Arc};

use planwright_engine_api::{ErrorKind, RequestId, StepError, Timestamp};
use serde_json::{Map, Value};

use super::{
    Agent, Failing, Kind, Offer, Original, Phase, Planning, Queued, Request, Role, State, Task, task::Referral,
};
use crate::kernel::{Event, ItemId, ReplyKind, Usage, phrases::attribution};

/// An event that cannot follow those before it, which means that the journal is damaged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Inconsistent(String);

impl Inconsistent {
    pub(super) fn new(why: impl Display) -> Self {
        Inconsistent(why.to_string())
    }
}

/// Folds one event, which happened at `at`, into the state.
pub fn apply(state: &mut State, event: &Event, at: Timestamp) -> Result<(), Inconsistent> {
    if (state.events == 0) != matches!(event, Event::CaseStarted { .. }) {
        return Err(Inconsistent("a case begins with `case_started`, and only once".to_owned()));
    }
    if let Some(item) = event.item().filter(|&item| state.get(item).is_none_or(|item| item.phase.has_ended())) {
        return Err(Inconsistent(format!("item {item} does not exist, or has ended")));
    }
    state.events += 1;
    state.latest = at;
    state.just_ended.clear();

    match event {
        Event::CaseStarted { definition, nonce } => {
            state.context = definition.context.clone().into_iter().collect();
            let agents = definition.all_agents().into_iter();
            state.agents = agents.map(|agent| (agent.name.clone(), Agent::new(agent, &state.context))).collect();
            state.goals.reserve_exact(state.agents.values().map(|agent| agent.descriptor.goals.names().count()).sum());
            state.has_clock = state.agents.values().any(Agent::ticks);
            (state.definition, state.opened) = (Arc::clone(definition), at);
            state.nonce.clone_from(nonce);
        }
        Event::GoalAdopted { agent, name, params } => state.adopt_goal(agent, name, params)?,
        Event::MessageReceived { agent, text, key } => state.receive_message(agent, text, key.as_ref())?,
        Event::GoalFormed { agent, name, goal, params } => state.form_goal(agent, name, goal, params)?,
        Event::GoalRevised { item, goal, params } => state.revise_goal(state.root(*item)?, goal, params),
        Event::GoalResting { item, reason: _ } => state.rest_stuck(state.root(*item)?),
        Event::GoalMet { item } => state.rest_met(state.root(*item)?),

        Event::Observed { agent, tick, resolves: _, view, facts, beliefs, memories, trust } => {
            let agent = state.known_agent(agent)?;
            state.learn(agent, facts, beliefs);
            state.witness(agent, memories, trust);
            state.begin_tick(agent, *tick, view);
            state.refresh_goals(agent);
        }
        Event::ReflectionBegan { agent } => state.begin_reflection(state.known_agent(agent)?),
        Event::Reflected { item, insights, beliefs, refused: _, fault: _ } => {
            state.learn(state.goal_of(*item).owner, &Map::new(), beliefs);
            let agent = state.end_reflection(*item)?;
            state.take_in(agent, insights);
        }
        Event::ReflectionFailed { item, reason: _ } => _ = state.end_reflection(*item)?,

        Event::RecallRequested { item, input, cue } => {
            state.fix_input(*item, input.as_ref());
            state.learning.asked.insert(*item, cue.clone());
        }
        Event::Recalled { item, recollection } => state.take_recollection(*item, recollection),
        Event::LessonsKept { through } => state.learning.drop_lessons(*through),
        Event::MemoryFailed { reason, through } => {
            state.learning.warn(reason);
            state.learning.drop_lessons(through.unwrap_or_default());
        }

        Event::PlanningRequested { item, cause } => {
            state.note_planning(*item, cause.as_ref());
            state.goal_mut(*item).planned_in = state.agent_of(*item).pace.round;
            let task = state.holder(*item)?;
            (task.planning, task.news, task.review) = (Planning::Asked(cause.clone()), None, None);
            if task.is_reviewing() {
                state.refresh_children(*item);
            }
        }
        Event::PlanAdopted { item, strategy, passed_over: _, revision, writes, expansion } => {
            state.holder(*item)?;
            let (is_goal, goal) = (state[*item].is_root(), state[*item].goal);
            let goal = &mut state.goals[goal];
            goal.writes.extend(writes.iter().cloned());
            goal.revision = revision.unwrap_or(goal.revision);
            if is_goal {
                goal.strategy.clone_from(strategy);
                goal.precedent.clone_from(&expansion.precedent);
            }
            let account = state.revision_account(*item);
            state.holder(account)?.revisions += u32::from(revision.is_some());
            state.adopt_plan(*item, expansion);
        }
        Event::PlanDiscarded { item, guard: _ } => {
            state.holder(*item)?.current = None;
            state.replace_steps(*item);
        }
        Event::PlanKept { item } => {
            state.holder(*item)?;
            // A step that completed while the planner looked is still news.
            if state.close_question(*item, Planning::Idle) == Planning::Idle {
                let task = state.task(*item);
                (task.news, task.review) = (None, None);
            }
            state.refresh_children(*item);
        }
        Event::PlanningFailed { item, reason } => state.exhaust(*item, reason)?,
        Event::TurnRequested { item } => {
            state.holder(*item)?.planning = Planning::Asked(None);
            state.close_round(*item);
        }
        Event::TurnPassed { item, thinking, reason: _ } => {
            state.holder(*item)?;
            state.close_question(*item, Planning::Idle);
            let agent = state.agent_mut(state.goal_of(*item).owner);
            agent.think(thinking);
            agent.pace.use_move();
        }
        Event::TurnTaken { item, thinking, calls } => {
            state.holder(*item)?;
            state.take_turn(*item, thinking, calls)?;
        }

        Event::ModelAsked { item, call } => state.spending.asked(*item, call),
        Event::ModelFailed { item, call, reason: _ } => state.spending.failed(*item, call),
        Event::ModelAnswered { item, call, reply, cost } => {
            state.spending.answered(*item, call, reply);
            state.goal_mut(*item).cost_a_call |= state[*item].is_root();
            let usage = Usage { model_calls: 1, tokens: reply.tokens.total(), cost: *cost };
            state.spending.spend(usage, &state.definition.limits, at);
        }
        Event::Voted { item, model, vote } => {
            state.holder(*item)?.votes.push((model.clone(), vote.clone()));
            state.spending.give_up(*item, |asked| asked == model);
        }
        Event::ProposalHeld { item, request, model, reason } => {
            let request = state.open_request(*item, request, reason);
            state.holder(*item)?.referral = Some(Referral { request, model: model.clone(), approved: false });
        }

        Event::GoalStarted { item } => state.start(*item, None),
        Event::GoalAchieved { item, output } => {
            state.item_mut(*item).output = Some(Arc::clone(output));
            state.drop_tree(*item, Phase::Obsolete, Phase::Completed);
        }
        Event::GoalFailing { item, reason, abandoned } => {
            state.holder(*item)?;
            if state.hopelessness(*item).is_some() {
                let goal = Arc::clone(&state.goal_of(*item).goal);
                state.agent_mut(state.goal_of(*item).owner).hopeless.push(goal);
            }
            let goal = state[*item].goal;
            state.goals[goal].failing = Some(Failing { reason: reason.clone(), abandoned: *abandoned });
            state.mark_tree(*item, |item| item.halted = true);
        }
        Event::UndoAdded { item, undoes } => {
            state.holder(*item)?;
            state.add_undo(*item, *undoes)?;
        }
        Event::GoalFailed { item, reason } => state.give_up(*item, reason, Phase::Failed),
        Event::GoalAbandoned { item, reason } => state.give_up(*item, reason, Phase::Cancelled),

        Event::StepStarted { item, input } => state.start(*item, input.as_ref()),
        Event::StepQueued { item } => {
            state.item_mut(*item).action.queued =
                Some(Box::new(Queued { seq: state.events, takers: Vec::new(), since: None }));
        }
        Event::StepTaken { item, by: _, token, since } => {
            let queued = state.item_mut(*item).action.queued.as_mut();
            let queued = queued.ok_or_else(|| Inconsistent(format!("item {item} is in no queue")))?;
            queued.takers.push(token.clone());
            queued.since.get_or_insert(*since);
        }
        Event::IterationAdded { item } => {
            state.holder(*item)?;
            state.open(*item);
        }
        Event::StepRated { item, input, ratings } => {
            state.fix_input(*item, Some(input));
            state.item_mut(*item).clearance_mut().ratings.clone_from(ratings);
        }
        Event::StepRouted { item, worker, ranking, escalation, by_scope: _ } => {
            state.route(*item, worker, ranking, escalation.as_ref());
        }
        Event::TaskOffered { item, request, input, ask, candidates, escalates, expires } => {
            let offer = Some(Offer { candidates: candidates.clone(), escalates: *escalates, ..Offer::default() });
            let request = Request { offer, expires: *expires, ..state.open_request(*item, request, ask) };
            state.begin(*item, Some(input));
            state.item_mut(*item).phase = Phase::Waiting(Box::new(request));
            // A person may be making a write already, so a revision or a fork must not ask for it again.
            state.item_mut(*item).action.attempt += u32::from(state.is_write(*item));
        }
        Event::TaskEscalated { item, candidates, escalates, expires } => {
            state.escalate_task(*item, candidates, *escalates, *expires)?;
        }
        Event::TaskClaimed { item, by } => {
            state.offer_mut(*item)?.claimed_by = Some(by.clone());
            state.hand_to(*item, Some(by));
        }
        Event::TaskReleased { item, by: _ } => {
            state.offer_mut(*item)?.claimed_by = None;
            state.hand_to(*item, None);
        }
        Event::ApprovalAdded { item, by, reason: _ } => {
            state.item_mut(*item).clearance_mut().approved_by.push(by.clone());
        }
        Event::StepHeld { item, request, input, reason, expires, quorums } => {
            state.note_attempt(*item);
            state.set_aside(*item);
            let request =
                Request { expires: *expires, quorums: quorums.clone(), ..state.open_request(*item, request, reason) };
            let item = state.item_mut(*item);
            (item.phase, item.input) = (Phase::Held(Box::new(request)), Some(Arc::clone(input)));
        }
        Event::StepWaiting { item, request, input, event, until, expires } => {
            event.iter().for_each(|name| state.signals.listen(name, *item));
            let request = state.open_request(*item, request, "");
            let request = Request { event: event.clone(), until: *until, expires: *expires, ..request };
            state.begin(*item, input.as_ref());
            state.item_mut(*item).phase = Phase::Waiting(Box::new(request));
        }
        Event::StepInDoubt { item, request, reason } => {
            state.spending.give_up(*item, |_| true);
            state.item_mut(*item).phase = Phase::InDoubt(Box::new(state.open_request(*item, request, reason)));
        }
        Event::RetryScheduled { item, until, reason: _, counted, unsure, reroute } => {
            state.spending.give_up(*item, |_| true);
            if *counted {
                state.credit(*item, false);
            }
            state.engage(*item, false);
            if *reroute {
                state.reroute(*item);
            }
            let item = state.item_mut(*item);
            item.phase = Phase::BackingOff { until: *until };
            item.action.used += u32::from(*counted);
            item.action.unsure |= unsure;
        }
        Event::ResultClaimed { item, from } => {
            state.get(*from).ok_or_else(|| Inconsistent(format!("item {from} does not exist")))?;
            state.claim_spare(*item, *from);
        }
        Event::StepCompleted { item, output, effects, gives, save, keeps, memory, warning } => {
            let owner = state.goal_of(*item).owner;
            if let Some((keeps, kept)) = keeps.as_ref().and_then(|keeps| Some((keeps, state.kept_mut(*item)?))) {
                kept.state = Arc::clone(keeps);
            }
            memory.iter().for_each(|memory| state.remember(owner, memory));
            warning.iter().for_each(|warning| state.learning.warn(warning));
            state.learn(owner, effects, gives);
            save.iter().for_each(|key| state.facts_mut(owner).insert(key, Arc::clone(output)));
            let waited = matches!(state[*item].phase, Phase::Waiting(_));
            let changed_facts = save.is_some() || !effects.is_empty() || !gives.is_empty();
            state.epoch += u64::from(waited || state.is_write(*item) || changed_facts);
            state.complete(*item, output);
            if changed_facts && state[owner].ticks() {
                state.refresh_goals(owner);
            }
        }
        Event::StepFailed { item, error, output, unsure } => {
            state.epoch += u64::from(state.is_write(*item) && state[*item].is_under_way());
            let step = state.item_mut(*item);
            step.output.clone_from(output);
            step.action.unsure |= unsure;
            state.fail(*item, error.clone());
        }
        Event::StepSkipped { item } => state.drop_tree(*item, Phase::Skipped, Phase::Skipped),
        Event::StepCancelled { item } => state.drop_tree(*item, Phase::Cancelled, Phase::Cancelled),

        Event::RequestAnswered { item, reply, request: _, by, reason } => {
            state.take_approval(*item, *reply, by.as_ref());
            state.answer(*item, *reply, &attribution(by.as_deref(), reason.as_deref()));
        }
        Event::SignalReceived { name, data, key } => {
            state.signals.keep(name, key.as_ref(), at, data);
            state.signals.listener(name).into_iter().for_each(|listener| state.refresh(listener));
        }
        Event::SignalTaken { item } => {
            let name = state[*item].request().and_then(|request| request.event.clone());
            state.signals.take(&name.ok_or_else(|| Inconsistent(format!("item {item} waits for no signal")))?);
        }
        Event::MessageRefused { reason: _ } | Event::ReceiptDropped { of: _, attempt: _ } => {}
        Event::CaseHandedOver {} => state.is_handed_over = true,
        Event::CaseTakenBack {} => state.is_handed_over = false,
        Event::CaseHalted { status, reason } => {
            state.halt = Some((*status, reason.clone()));
            for root in state.goals.iter().map(|goal| goal.root).collect::<Vec<_>>() {
                state.mark_tree(root, |item| item.halted = true);
            }
        }
        Event::CaseForked { from, nonce, made, undone } => {
            state.nonce.clone_from(nonce);
            // They are for the original to hand over.
            state.learning.lessons.clear();
            state.originals.push(Original { case: from.clone(), made: Arc::clone(made), undone: undone.clone() });
            // What was queued is the original's to run, and so counts as cut off.
            state.is_handed_over = false;
            state.items.iter_mut().for_each(|item| item.action.queued = None);
            (0..state.items.len()).for_each(|item| state.disown(ItemId(item)));
        }
        Event::CaseEnded { status, reason } => state.ending = Some((*status, reason.clone())),
    }

    match event.item().map(|item| (item, state[item].role, state.goal_of(item).root)) {
        Some((item, _, root)) if item == root => state.refresh_root(root),
        Some((item, Role::Undo, root)) => [item, root].into_iter().for_each(|item| state.refresh(item)),
        Some((item, ..)) => state.refresh(item),
        None => {}
    }
    state.just_ended.iter().for_each(|item| _ = state.asking.remove(item));
    Ok(())
}

impl State {
    fn start(&mut self, id: ItemId, input: Option<&Arc<Value>>) {
        self.begin(id, input);
        if self[id].kind != Kind::Action {
            return self.open(id);
        }
        if let Some(leader) = self.unsure_leader(id) {
            let key_of = self[leader].action.key_of.or(Some(leader));
            let action = &mut self.item_mut(id).action;
            (action.key_of, action.unsure) = (key_of, true);
        }
        let item = self.item_mut(id);
        item.phase = Phase::Running;
        item.action.attempt += 1;
        item.action.queued = None;
    }

    fn begin(&mut self, id: ItemId, input: Option<&Arc<Value>>) {
        self.note_attempt(id);
        self.fix_input(id, input);
        self.engage(id, true);
        self.set_aside(id);
        let now = self.latest;
        self.item_mut(id).started.get_or_insert(now);
    }

    fn fix_input(&mut self, id: ItemId, input: Option<&Arc<Value>>) {
        let item = self.item_mut(id);
        item.input = input.cloned().or(item.input.take());
    }

    /// There is no further plan or turn for an item.
    fn exhaust(&mut self, id: ItemId, reason: &str) -> Result<(), Inconsistent> {
        let trouble = self.holder(id)?.trouble;
        self.task(id).went_unanswered = self.spending.went_unanswered(id);
        self.close_question(id, Planning::Spent(reason.to_owned()));
        let task = self.task(id);
        (task.news, task.review) = (None, None);
        trouble.into_iter().for_each(|trouble| self.escalate(id, trouble));
        if self.is_lost(id) || self.task(id).has_facts() {
            self.refresh_tree(id);
        }
        Ok(())
    }

    fn give_up(&mut self, root: ItemId, reason: &str, phase: Phase) {
        self.item_mut(root).error = Some(StepError::failed(reason));
        self.end(root, phase);
    }

    fn answer(&mut self, id: ItemId, reply: ReplyKind, said: &str) {
        let item = self.item_mut(id);
        match (item.task.as_deref_mut().map(|task| &mut task.referral), reply) {
            (Some(Some(referral)), ReplyKind::Approve) => referral.approved = true,
            (Some(Some(_)), ReplyKind::Reject) => {
                item.error = Some(StepError::new(ErrorKind::Rejected, format!("the proposal was rejected{said}")));
                self.trouble(id, id);
            }
            // An undo by a task begins again. What it has written is there for its new steps to take.
            (Some(_), _) => {
                item.phase = Phase::Pending;
                item.halted = false;
                self.replace_steps(id);
                self.close_question(id, Planning::Idle);
                let task = self.task(id);
                (task.current, task.earlier, task.trouble) = (None, Vec::new(), None);
            }
            (None, _) => {
                item.phase = Phase::Pending;
                item.action.unsure &= reply != ReplyKind::Retry;
            }
        }
    }

    /// In a fork, what the original had running is not running, and what was approved there is not approved here.
    /// What was held is decided afresh, so that the person who is asked learns whether the original went on to do it.
    fn disown(&mut self, id: ItemId) {
        let item = self.item_mut(id);
        item.action.approved = false;
        item.action.clearance.iter_mut().for_each(|it| (it.approved_by, it.is_cleared) = Default::default());
        item.inherited |= item.phase.has_ended();
        if matches!(item.phase, Phase::Running | Phase::Held(_)) {
            item.phase = Phase::Pending;
            self.refresh(id);
        }
    }

    fn open_request(&mut self, item: ItemId, id: &RequestId, reason: &str) -> Request {
        self.requests.insert(id.clone(), item);
        self.asking.insert(item);
        Request { id: id.clone(), reason: reason.to_owned(), ..Request::default() }
    }

    fn root(&self, item: ItemId) -> Result<ItemId, Inconsistent> {
        let is_goal = self[item].is_root() && self.goal_of(item).is_goal();
        is_goal.then_some(item).ok_or_else(|| Inconsistent(format!("item {item} is no goal")))
    }

    fn holder(&mut self, item: ItemId) -> Result<&mut Task, Inconsistent> {
        self.item_mut(item).task.as_deref_mut().ok_or_else(|| Inconsistent(format!("item {item} is an action")))
    }
}
