//! What an item that holds others keeps: its plans or turns, and the question that it has open.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use indexmap::IndexMap;
use planwright_common_spi::Call;
use planwright_engine_api::{AdaptationCause, CapabilityName, DagPlan, Expansion, ModelName, StepId};
use serde_json::Value;

use super::Request;
use crate::kernel::{ItemId, Vote};

#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Task {
    /// The plan in force.
    pub(in crate::kernel) current: Option<Adopted>,
    /// The plans that revisions have replaced, oldest first, each with the cause.
    pub(in crate::kernel) earlier: Vec<(Adopted, AdaptationCause)>,
    pub(in crate::kernel) turns: Turns,
    /// How many of its questions have been closed. An answer that names another number is stale.
    pub(in crate::kernel) version: u32,
    pub(in crate::kernel) planning: Planning,
    /// What each model has said to the open question.
    pub(in crate::kernel) votes: Vec<(ModelName, Vote)>,
    pub(in crate::kernel) referral: Option<Referral>,
    /// Its passes, or the steps of all its plans or turns, oldest first.
    pub(in crate::kernel) children: Vec<ItemId>,
    /// The newest step of each id.
    pub(in crate::kernel) names: HashMap<StepId, ItemId>,
    /// The first step, at any depth, whose failure nothing further in could plan around or catch.
    pub(in crate::kernel) trouble: Option<ItemId>,
    /// A completed step that its planner has yet to look at.
    pub(in crate::kernel) news: Option<ItemId>,
    /// Why else its planner is to look at its plan, although that could go on.
    pub(in crate::kernel) review: Option<AdaptationCause>,
    /// Writes of replaced plans that no revised step has taken yet.
    pub(in crate::kernel) spares: IndexMap<(CapabilityName, Value), VecDeque<ItemId>>,
    /// For a goal, a pass or an undo: how many revisions have counted against its limit.
    pub(super) revisions: u32,
    /// Whether it is spent because a model gave no answer, which says nothing against its goal.
    pub(super) went_unanswered: bool,
    /// How many of the items that it keeps have not ended.
    pub(super) open: usize,
    /// How many of its passes have been let start.
    pub(super) released: usize,
}

/// A plan, and the item of its first step.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct Adopted {
    pub(in crate::kernel) expansion: Arc<Expansion>,
    pub(in crate::kernel) first: ItemId,
    /// Its agent's tick when another took its place.
    pub(super) replaced_at: u64,
}

/// The question of what to do next: for a task a plan, and for an intent or a message a turn.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::kernel) enum Planning {
    #[default]
    Idle,
    Asked(Option<AdaptationCause>),
    /// There is no further answer to be had, for this reason.
    Spent(String),
}

/// One model's proposal, left to a person for want of a quorum.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct Referral {
    pub(in crate::kernel) request: Request,
    pub(in crate::kernel) model: ModelName,
    pub(in crate::kernel) approved: bool,
}

#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Turns {
    pub(in crate::kernel) rounds: Vec<Round>,
    /// The last call of each action that was not refused as a repeat, and how often it has been refused since.
    pub(in crate::kernel) seen: HashMap<(CapabilityName, Value), (ItemId, u32)>,
    /// Whether a person has rejected one of its calls.
    pub(in crate::kernel) rejected: bool,
}

/// A turn that made calls, which are consecutive items.
#[derive(Clone, Debug)]
pub(in crate::kernel) struct Round {
    pub(in crate::kernel) thinking: String,
    pub(in crate::kernel) calls: Arc<[Call]>,
    pub(in crate::kernel) first: ItemId,
}

impl Task {
    /// Whether its steps must wait for its planner to look at a completed one or, in a plan with facts, at a failed one.
    pub(super) fn is_reviewing(&self) -> bool {
        let awaits_revision = self.trouble.is_some() && !matches!(self.planning, Planning::Spent(_));
        self.news.is_some()
            || self.review.is_some()
            || matches!(&self.planning, Planning::Asked(Some(cause)) if !cause.is_setback())
            || (awaits_revision && self.has_facts())
    }

    /// Whether the steps of its plan need and give facts. Such a plan is revised only while none of them runs, since
    /// a revision is planned from the facts, and what a running step gives is not among them yet.
    pub(super) fn has_facts(&self) -> bool {
        self.current.as_ref().is_some_and(Adopted::has_facts)
    }

    /// The vote that a person is asked about, or has approved.
    pub(in crate::kernel) fn referred(&self) -> Option<&Vote> {
        let model = &self.referral.as_ref()?.model;
        self.votes.iter().find(|(voter, _)| voter == model).map(|(_, vote)| vote)
    }
}

impl Adopted {
    pub(in crate::kernel) fn has_facts(&self) -> bool {
        self.expansion.plan.as_ref().is_some_and(DagPlan::has_facts)
    }

    /// Its steps, in written order.
    pub(in crate::kernel) fn steps(&self) -> impl DoubleEndedIterator<Item = ItemId> + use<> {
        (self.first.0..self.first.0 + self.expansion.nodes().len()).map(ItemId)
    }
}
