//! What an agent remembers, and what comes back to it.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keywords;
use crate::Period;

/// Something that an agent has seen, heard, done or concluded. It is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Memory {
    /// What it was, in words.
    pub text: String,
    /// How much it matters, from 1 to 10.
    pub importance: u8,
    /// When it was, by the agent's ticks.
    pub tick: u64,
}

/// An agent's memories, oldest first. A clone shares them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memories(Arc<VecDeque<Arc<Memory>>>);

/// How many memories an agent keeps, and how it picks those that it recalls. Each is scored from 0 to 1 on relevance,
/// recency and importance, and the scores are added by these weights. For a lasting memory, the last two count only in
/// proportion to the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Remembering {
    /// Its memories outlast the case. They go to the store, and come back to its planners, models and workers in later
    /// cases of a definition of the same name.
    pub lasting: bool,
    /// How many it keeps in one case. Beyond that, the least important of the older half is forgotten.
    pub kept: usize,
    /// How many it recalls at a time.
    pub shown: usize,
    /// The weight of sharing words with the matter in hand. Rare words count for more.
    pub relevance: f64,
    /// The weight of being recent. Within a case this score halves every 10 ticks.
    pub recency: f64,
    /// The weight of being important.
    pub importance: f64,
    /// The time in which the score for recency of a lasting memory halves.
    pub half_life: Period,
}

impl Memory {
    /// The importance of what matters most.
    pub const MAX_IMPORTANCE: u8 = 10;

    /// A memory, with its importance brought within bounds.
    pub fn new(text: impl Into<String>, importance: u8, tick: u64) -> Self {
        Memory { text: text.into(), importance: importance.clamp(1, Memory::MAX_IMPORTANCE), tick }
    }
}

impl Memories {
    const HALF_LIFE: f64 = 10.0;

    /// Adds a memory, and forgets one if there are more than `recall` keeps.
    pub fn add(&mut self, memory: impl Into<Arc<Memory>>, recall: &Remembering) {
        let all = Arc::make_mut(&mut self.0);
        all.push_back(memory.into());
        if all.len() > recall.kept {
            let least = (0..all.len().div_ceil(2)).min_by_key(|&index| all[index].importance);
            least.and_then(|index| all.remove(index));
        }
    }

    /// All of them, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Memory> {
        self.0.iter().map(Arc::as_ref)
    }

    /// Those that score best for `cue` at the tick `now`, oldest first. Of several with the same text, only the newest
    /// counts.
    pub fn recall(&self, cue: &str, now: u64, recall: &Remembering) -> Vec<&Memory> {
        let mut texts = BTreeSet::new();
        let newest_first: Vec<&Memory> = self.iter().rev().filter(|memory| texts.insert(&memory.text)).collect();
        let relevance = relevance(cue, &newest_first);
        let score = |index: usize| {
            let Memory { importance, tick, .. } = newest_first[index];
            recall.relevance * relevance[index]
                + recall.recency * 0.5_f64.powf(now.saturating_sub(*tick) as f64 / Memories::HALF_LIFE)
                + recall.importance * f64::from(*importance) / f64::from(Memory::MAX_IMPORTANCE)
        };
        let mut ranked: Vec<(f64, usize)> = (0..newest_first.len()).map(|index| (score(index), index)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let best: BTreeSet<usize> = ranked.into_iter().take(recall.shown).map(|(_, index)| index).collect();
        best.into_iter().rev().map(|index| newest_first[index]).collect()
    }
}

/// For each memory, the rarity of the words that it shares with the cue, as a part of the best that any has.
fn relevance(cue: &str, memories: &[&Memory]) -> Vec<f64> {
    let texts: Vec<_> = memories.iter().map(|memory| keywords(&memory.text)).collect();
    let mut scores = vec![0.0; texts.len()];
    for word in keywords(cue) {
        let holders: Vec<usize> = (0..texts.len()).filter(|&index| texts[index].contains(&word)).collect();
        let rarity = (texts.len() as f64 / holders.len().max(1) as f64).ln();
        holders.into_iter().for_each(|index| scores[index] += rarity);
    }
    let best = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    scores.into_iter().map(|score| score / best).collect()
}

impl Remembering {
    /// Memories that outlast the case.
    pub fn lasting() -> Self {
        Remembering { lasting: true, ..Remembering::default() }
    }

    /// Sets the time in which the score for recency of a lasting memory halves.
    #[must_use]
    pub fn half_life(self, half_life: Duration) -> Self {
        Remembering { half_life: half_life.into(), ..self }
    }

    /// Sets how many memories it keeps.
    #[must_use]
    pub fn kept(self, kept: usize) -> Self {
        Remembering { kept, ..self }
    }

    /// Sets how many it recalls at a time.
    #[must_use]
    pub fn shown(self, shown: usize) -> Self {
        Remembering { shown, ..self }
    }

    /// Sets the weights of the three scores.
    #[must_use]
    pub fn weights(self, relevance: f64, recency: f64, importance: f64) -> Self {
        Remembering { relevance, recency, importance, ..self }
    }
}

impl Default for Remembering {
    fn default() -> Self {
        let half_life = Duration::from_secs(7 * 24 * 60 * 60).into();
        Remembering { lasting: false, kept: 500, shown: 6, relevance: 1.0, recency: 1.0, importance: 1.0, half_life }
    }
}
