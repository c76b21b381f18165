//! A search costs little more among many memories than among few.

use std::{num::NonZeroU32, ops::Range, path::Path, time::Instant};

use anyhow::{Result, ensure};
use clap::Args;
use fastrand::Rng;
use planwright_adapters::Sqlite;
use planwright_runtime::{MemoryStore, Note, NoteKind, Query, Shelf, Timestamp};

use super::Scaling;

const WORST_RATIO: f64 = 20.0;
/// How many cues of each sort a run searches for.
const CUES: usize = 50;
/// The desk's commonest words, from the top. The rest of its vocabulary stands for products, places and names.
const COMMONEST: &str = "customer order ticket refund account delivery invoice payment late parcel email card charge \
                         cancel password address replacement damaged warranty subscription discount courier login \
                         escalated duplicate missing upgrade receipt voucher outage";
/// Each memory has just one of these, so a search for two together reads all their holders in vain: the worst case.
const CHANNELS: [&str; 4] = ["phone", "chat", "letter", "counter"];
const VOCABULARY: u32 = 30_000;
const YEAR: u64 = 365 * 24 * 60 * 60 * 1000;

#[derive(Args)]
pub(super) struct Memory {
    /// How many memories the two stores have, each on one shelf.
    #[arg(long, num_args = 2, value_names = ["FEW", "MANY"], default_values = ["1000", "100000"])]
    #[arg(action = clap::ArgAction::Set)]
    sizes: Vec<NonZeroU32>,
    /// How many runs of each the median is taken from.
    #[arg(long, default_value = "7")]
    runs: NonZeroU32,
}

impl Memory {
    pub(super) fn run(self) -> Result<()> {
        let (folder, sizes) = (tempfile::tempdir()?, [self.sizes[0], self.sizes[1]]);
        let few = fill(&folder.path().join("few.db"), sizes[0].get())?;
        let many = fill(&folder.path().join("many.db"), sizes[1].get())?;

        let mut random = Rng::with_seed(2);
        let mut cues = |length, ranks| Vec::from_iter((0..CUES).map(|_| words(&mut random, length, &ranks)));
        // Each sort is held to the ratio alone, since in a mean the dearest would hide the others.
        let sorts = [
            ("3 rare words", cues(3, 1_000..VOCABULARY)),
            ("3 middling words", cues(3, 30..1_000)),
            ("4 of the 30 commonest words", cues(4, 0..30)),
            ("4 very common words that never meet", vec![CHANNELS.join(" "); CUES]),
            ("12 words of any sort", cues(12, 0..VOCABULARY)),
            ("250 words of any sort", cues(250, 0..VOCABULARY)),
        ];
        let scaling = Scaling { things: "memories", unit: "a search", runs: self.runs, worst_ratio: WORST_RATIO };
        let verdicts = sorts.map(|(sort, cues)| {
            println!("cues of {sort}");
            scaling.compare(sizes, |size| micros_per_search(if size == sizes[0].get() { &few } else { &many }, &cues))
        });
        verdicts.into_iter().collect()
    }
}

/// The time covers all of `MemoryStore::search`, from the cue's text to the best notes in full.
async fn micros_per_search(store: &Sqlite, cues: &[String]) -> Result<f64> {
    let (start, mut found) = (Instant::now(), 0);
    for cue in cues {
        found += store.search(&Query::new(shelf(), cue, Timestamp::from_millis(YEAR))).await?.len();
    }
    let time = start.elapsed();
    ensure!(found > 0, "no cue found any memory");
    Ok(time.as_secs_f64() * 1e6 / cues.len() as f64)
}

/// A store with a year's memories, each of a ticket's number, its channel and 8 to 20 words. Few of them are important.
fn fill(path: &Path, size: u32) -> Result<Sqlite> {
    let (store, mut random) = (Sqlite::open(path)?, Rng::with_seed(1));
    let notes = (0..u64::from(size)).map(|ticket| {
        let (channel, length) = (CHANNELS[random.usize(..CHANNELS.len())], random.usize(8..=20));
        let text = format!("T{ticket} by {channel}: {}", words(&mut random, length, &(0..VOCABULARY)));
        let at = Timestamp::from_millis(YEAR / u64::from(size) * ticket);
        Note::new(shelf(), &text, &text, at).importance(random.u8(1..=10).min(random.u8(1..=10)))
    });
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    for batch in Vec::from_iter(notes).chunks(500) {
        runtime.block_on(store.keep(batch.to_vec()))?;
    }
    Ok(store)
}

/// Words of these ranks, by Zipf's law: one that is twice as far down is half as likely.
fn words(random: &mut Rng, length: usize, ranks: &Range<u32>) -> String {
    let (first, last) = (f64::from(ranks.start + 1), f64::from(ranks.end + 1));
    let word = |_| {
        let rank = (first * (last / first).powf(random.f64())) as usize - 1;
        COMMONEST.split(' ').nth(rank).map_or_else(|| format!("name{rank}"), str::to_owned)
    };
    Vec::from_iter((0..length).map(word)).join(" ")
}

fn shelf() -> Shelf {
    Shelf::new("desk", NoteKind::Memory, "agent")
}
