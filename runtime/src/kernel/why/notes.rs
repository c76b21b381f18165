//! What only the events tell of an item: how each of its plans and turns was chosen, and how it was run.

use std::{collections::HashMap, ops::Range, sync::Arc};

use planwright_common_spi::Suggestion;
use planwright_engine_api::{ErrorKind, ModelName, Period, Precedent, StrategyId, TaskNode, Timestamp};

use super::{
    ChainLink,
    LinkKind::{self, Attempt, Memory, Plan, Proposal, Revision, Routing, Thinking, Verdict, Wait},
};
use crate::kernel::{
    Event, Inconsistent, ItemId, ReplyKind, State, Vote, apply,
    phrases::{approvers, attribution, proposal, quote, some_of, told},
    state::Kind,
};

#[derive(Default)]
pub(super) struct Notes {
    links: Vec<ChainLink>,
    /// For each plan and turn, the first item that it brought in and the links that led to it.
    choices: Vec<(ItemId, Range<usize>)>,
    /// Where the links of the open question begin.
    question: usize,
    votes: Vec<(ModelName, Vote)>,
    precedents: Arc<[Precedent]>,
    /// When the attempt that is with its worker began.
    attempt: Option<Timestamp>,
    /// The event that is being read.
    seq: u64,
}

/// Replays a case, and takes notes on these items.
pub(super) fn take(
    items: impl Iterator<Item = ItemId>,
    events: &[(Event, Timestamp)],
) -> Result<HashMap<ItemId, Notes>, Inconsistent> {
    let mut all: HashMap<ItemId, Notes> = items.map(|item| (item, Notes::default())).collect();
    let mut state = State::default();
    for (event, at) in events {
        let next = ItemId(state.items.len());
        apply(&mut state, event, *at)?;
        let concerned = match event {
            Event::CaseForked { .. } => all.keys().copied().filter(|&item| item < next).collect(),
            _ => Vec::from_iter(event.item()),
        };
        for item in concerned {
            let Some(notes) = all.get_mut(&item) else { continue };
            notes.seq = state.events();
            notes.on_recall(&state, item, event);
            notes.on_routing(&state, event);
            notes.on_choice(&state, item, event, next);
            notes.on_verdict(&state, item, event);
            notes.on_attempt(&state, item, event);
        }
    }
    Ok(all)
}

impl Notes {
    pub(super) fn all(&self) -> &[ChainLink] {
        &self.links
    }

    /// How the plan or the turn that has this step was chosen.
    pub(super) fn choice_of(&self, step: ItemId) -> impl Iterator<Item = &ChainLink> {
        let choice = self.choices.iter().rfind(|(first, _)| *first <= step);
        let links = choice.map_or(&[][..], |(_, links)| &self.links[links.clone()]);
        links.iter().filter(|link| matches!(link.kind, Memory | Revision | Proposal | Thinking | Plan))
    }

    fn on_recall(&mut self, state: &State, id: ItemId, event: &Event) {
        let Event::Recalled { recollection, .. } = event else { return };
        for note in recollection.memories.iter() {
            self.note(Memory, format!("{} recalled {}: {}", state.called(id), note.id, note.text));
        }
        self.precedents = Arc::clone(&recollection.precedents);
    }

    fn on_routing(&mut self, state: &State, event: &Event) {
        match event {
            Event::StepRouted { worker, ranking, by_scope, .. } => {
                ranking.iter().for_each(|ranked| self.note(Routing, ranked.to_string()));
                self.note(
                    Routing,
                    format!("it went to {worker}{}", if *by_scope { ", who has its scope" } else { "" }),
                );
            }
            Event::TaskOffered { .. } => self.note(Wait, format!("it {}", state.narrate(event))),
            Event::TaskEscalated { .. } => self.note(Routing, format!("it {}", state.narrate(event))),
            Event::TaskClaimed { .. } | Event::TaskReleased { .. } => {
                self.note(Routing, format!("it was {}", state.narrate(event)));
            }
            _ => {}
        }
    }

    /// `next` is the first of the items that the event has brought in, if it has brought any.
    fn on_choice(&mut self, state: &State, id: ItemId, event: &Event, next: ItemId) {
        let name = state.called(id);
        match event {
            _ if state[id].kind == Kind::Action => {}
            Event::PlanningRequested { cause: Some(cause), .. } => {
                self.note(Revision, format!("{name} was planned again: {cause}"));
            }
            Event::PlanDiscarded { .. } => self.note(Revision, format!("{name} {}", state.narrate(event))),
            // In a poll, the vote that follows says more.
            Event::ModelAnswered { call, .. } if state.consensus_for(id).is_none() => {
                let again = if call.ordinal == 0 { "" } else { " again" };
                self.note(Proposal, format!("`{}` was asked{again}, and answered", call.asked()));
            }
            Event::ModelFailed { call, reason, .. } => {
                self.note(Proposal, format!("`{}` gave no answer: {reason}", call.asked()));
            }
            Event::Voted { model, vote, .. } => {
                self.votes.push((model.clone(), vote.clone()));
                self.note(
                    Proposal,
                    match vote {
                        Vote::For(suggestion) => format!("`{model}` proposed {}", proposal(suggestion)),
                        Vote::Void(_) | Vote::Faulty(_) => {
                            format!("the vote of `{model}` was void: {}", vote.fault().unwrap_or_default())
                        }
                    },
                );
            }
            Event::ProposalHeld { request, model, reason, .. } => {
                self.note(Proposal, format!("what `{model}` proposed was held as {request}: {reason}"));
            }
            Event::PlanAdopted { strategy, passed_over, revision, expansion, .. } => {
                passed_over.iter().for_each(|reason| self.note(Plan, format!("passed over {reason}")));
                self.tally(state, id, &Suggestion::plan(None, Arc::clone(expansion)));
                if let Some(used) = self.precedents.iter().find(|it| expansion.precedent.as_ref() == Some(&it.id)) {
                    let Precedent { id, standing, goal, .. } = used;
                    self.note(Memory, format!("{name} recalled the plan {id}, of standing {standing}, for: {goal}"));
                }
                let got = revision.map_or("was planned".to_owned(), |revision| format!("got revision {revision}"));
                let steps = some_of(expansion.nodes().iter().map(|node| node.id.to_string()));
                self.note(Plan, format!("{name} {got}{}: {steps}", means(state, id, strategy.as_ref())));
                self.close(Some(next));
            }
            Event::TurnTaken { thinking, calls, .. } => {
                self.tally(state, id, &Suggestion::calls("", calls.to_vec()));
                if !thinking.is_empty() {
                    self.note(Thinking, thinking.clone());
                }
                self.note(
                    Plan,
                    format!("turn {} of {name} called {}", state[id].rounds(), some_of(calls.iter().map(told))),
                );
                self.close(Some(next));
            }
            Event::PlanKept { .. }
            | Event::PlanningFailed { .. }
            | Event::GoalResting { .. }
            | Event::TurnPassed { .. } => {
                self.note(Plan, format!("{name} {}", state.narrate(event)));
                self.close(None);
            }
            _ => {}
        }
    }

    /// Says who was behind what won, if there was a poll.
    fn tally(&mut self, state: &State, id: ItemId, winner: &Suggestion) {
        let Some(settings) = state.consensus_for(id).filter(|_| !self.votes.is_empty()) else { return };
        let agrees = |vote: &Vote| matches!(vote, Vote::For(suggestion) if suggestion.agrees_with(winner));
        let backers: Vec<_> = self.votes.iter().filter(|(_, vote)| agrees(vote)).map(|(model, _)| model).collect();
        let mut silent = settings.models.iter().collect::<Vec<_>>();
        silent.retain(|&model| self.votes.iter().all(|(voter, _)| voter != model));
        let names = |models: &[&ModelName]| some_of(models.iter().map(|model| format!("`{model}`")));
        let (votes, all, quorum) = (backers.len(), settings.models.len(), settings.effective_quorum());
        let mut text = format!(
            "the proposal of {} won, with {votes} of {all} votes where the quorum is {quorum}",
            names(&backers)
        );
        if !silent.is_empty() {
            text += &format!(", before {} had voted", names(&silent));
        }
        self.note(Proposal, text);
    }

    fn close(&mut self, first: Option<ItemId>) {
        let links = std::mem::replace(&mut self.question, self.links.len())..self.links.len();
        self.choices.extend(first.map(|first| (first, links)));
        self.votes.clear();
    }

    fn on_verdict(&mut self, state: &State, id: ItemId, event: &Event) {
        let (item, is_action) = (&state[id], state[id].kind == Kind::Action);
        let input = || quote(&item.input.clone().unwrap_or_default());
        // Every attempt passes the gate, which is news only at first and after a person's answer.
        let is_news = self.links.last().is_none_or(|last| last.kind == Verdict) || item.action.attempt <= 1;
        match event {
            Event::StepStarted { .. } | Event::StepWaiting { .. } if is_action && is_news => {
                self.note(Verdict, format!("allowed, with the input {}", input()));
            }
            Event::StepRated { ratings, .. } => ratings.iter().for_each(|rated| self.note(Verdict, rated.to_string())),
            Event::StepHeld { request, reason, quorums, .. } => {
                let by =
                    if quorums.is_empty() { String::new() } else { format!(" for approval{}", approvers(quorums)) };
                self.note(Verdict, format!("held as {request}{by}, with the input {}: {reason}", input()));
            }
            Event::ApprovalAdded { by, reason, .. } => {
                self.note(Verdict, format!("approved in part{}", attribution(Some(by), reason.as_deref())));
            }
            Event::StepSkipped { .. } => {
                let when = item.node().flow().when.as_ref().map_or("when", |when| when.source());
                self.note(Verdict, format!("skipped, since `{when}` was false"));
            }
            Event::StepFailed { error, output: None, .. } => match error.kind {
                ErrorKind::Denied if is_action => self.note(Verdict, error.to_string()),
                ErrorKind::Failed if item.started.is_none() => self.note(Verdict, format!("refused: {error}")),
                _ => {}
            },
            Event::ResultClaimed { from, .. } => {
                self.note(
                    Verdict,
                    format!("not run again: {} of an earlier plan is the same action", state.called(*from)),
                );
            }
            Event::RequestAnswered { request, reply, by, reason, .. } => {
                let (verb, is_approval) =
                    (state.narrate_reply(id, *reply), matches!(reply, ReplyKind::Approve | ReplyKind::Reject));
                let text = format!("{request} was {verb}{}", attribution(by.as_deref(), reason.as_deref()));
                self.note(if is_approval && !is_action { Proposal } else { Verdict }, text);
            }
            _ => {}
        }
    }

    fn on_attempt(&mut self, state: &State, id: ItemId, event: &Event) {
        let ending = match event {
            Event::StepStarted { .. } if state[id].kind == Kind::Action => return self.attempt = Some(state.latest()),
            Event::StepWaiting { event: Some(name), .. } => {
                return self.note(Wait, format!("it began to wait for the signal `{name}`"));
            }
            Event::StepWaiting { until: Some(until), .. } => {
                return self.note(Wait, format!("it began to wait for {}", Period::from(until.since(state.latest()))));
            }
            Event::StepQueued { .. } | Event::StepTaken { .. } => {
                return self.note(Attempt, format!("it {}", state.narrate(event)));
            }
            Event::SignalTaken { .. } => return self.note(Wait, "the signal came".to_owned()),
            Event::ModelAnswered { .. } | Event::ModelFailed { .. } if self.attempt.is_some() => {
                return self.note(Attempt, format!("its worker {}", state.narrate(event)));
            }
            Event::StepInDoubt { request, reason, .. } if self.attempt.is_none() => {
                return self.note(Verdict, format!("in doubt as {request}: {reason}"));
            }
            Event::StepCompleted { .. } => "completed".to_owned(),
            Event::StepFailed { error, .. } => format!("failed: {error}"),
            Event::StepInDoubt { request, reason, .. } => format!("was left in doubt as {request}: {reason}"),
            Event::RetryScheduled { reason, reroute: true, .. } => format!("was to go to another worker: {reason}"),
            Event::RetryScheduled { reason, .. } => format!("was to be tried again: {reason}"),
            Event::StepCancelled { .. } => "was stopped".to_owned(),
            Event::CaseForked { from, .. } => format!("was left to the case `{from}`, from which this one was forked"),
            _ => return,
        };
        if let Some(began) = self.attempt.take() {
            let took = Period::from(state.latest().since(began));
            self.note(Attempt, format!("attempt {}, after {took}, {ending}", state[id].action.attempt));
        }
    }

    fn note(&mut self, kind: LinkKind, text: String) {
        self.links.push(ChainLink { kind, seq: Some(self.seq), text });
    }
}

/// The strategy, and the method with its guard, by which a task has just got its plan.
fn means(state: &State, id: ItemId, strategy: Option<&StrategyId>) -> String {
    let method = state.method(id).map(|name| {
        let methods = match &state[id].node().task {
            TaskNode::Compound(task) => task.methods(&state.definition),
            TaskNode::Leaf(_) => &[],
        };
        let guard = methods.iter().find(|method| method.name == name).and_then(|method| method.when.as_ref());
        format!(" with the method `{name}`{}", guard.map(|guard| format!(", for `{guard}`")).unwrap_or_default())
    });
    strategy.map(|strategy| format!(" by the strategy `{strategy}`")).into_iter().chain(method).collect()
}
