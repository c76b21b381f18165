//! A model plays the manor twice on each seed: with goals, plans and thinking, and with one scratchpad.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use clap::Args;
use manor_example::{Casting, Mode, Options, Part, Play};
use planwright_runtime::Period;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use super::{append_line, interval, model::ModelFlags, recorded};

const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Args)]
pub(crate) struct Manor {
    #[command(flatten)]
    model: ModelFlags,
    /// The model has no native tool calls, so its turns are JSON.
    #[arg(long)]
    no_tools: bool,
    /// The ids of the characters that the model plays. Their figures are added up, so they should be on one side.
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', default_value = "thrupp")]
    plays: Vec<String>,
    /// How many seeds to play, from 1.
    #[arg(long, default_value = "20")]
    seeds: u64,
    /// The most ticks of one story.
    #[arg(long, default_value_t = Options::TICKS, value_parser = clap::value_parser!(u64).range(1..))]
    ticks: u64,
    /// Stop after this time. A seed that is cut short does not count.
    #[arg(long, value_name = "DURATION")]
    within: Option<Period>,
    /// The file that each seed's result is added to. Those that it holds already are not played again.
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
}

/// One seed, played in each way.
#[derive(Serialize, Deserialize)]
struct Trial {
    settings: String,
    seed: u64,
    layers: Score,
    scratchpad: Score,
    /// The same characters, planning with HDDL.
    no_model: Score,
}

/// What the characters in question did in one story, by the names of the [`MEASURES`].
type Score = BTreeMap<String, f64>;

struct Measure {
    name: &'static str,
    decimals: usize,
    /// From the sum over those characters of a figure, and how many ticks the story took.
    of: fn(Sum<'_>, f64) -> f64,
}

type Sum<'a> = &'a dyn Fn(fn(&Part) -> u64) -> f64;

/// Stories differ in length, so what could only grow with the ticks is given for each tick.
const MEASURES: [Measure; 7] = [
    Measure { name: "goals reached", decimals: 2, of: |sum, _| sum(|part| part.goals_reached as u64) },
    Measure { name: "ticks", decimals: 1, of: |_, ticks| ticks },
    Measure { name: "actions a tick", decimals: 2, of: |sum, ticks| sum(|part| part.actions) / ticks },
    Measure { name: "failed actions a tick", decimals: 2, of: |sum, ticks| sum(|part| part.failed_actions) / ticks },
    Measure {
        name: "repeated actions a tick",
        decimals: 2,
        of: |sum, ticks| sum(|part| part.repeated_actions) / ticks,
    },
    Measure { name: "model calls a tick", decimals: 2, of: |sum, ticks| sum(|part| part.model_calls) / ticks },
    Measure { name: "tokens a tick", decimals: 0, of: |sum, ticks| sum(|part| part.tokens) / ticks },
];

impl Manor {
    pub(super) async fn run(self) -> Result<()> {
        let (spec, model) = self.model.connect(|spec| spec.tools = self.no_tools.then_some(false))?;
        let casting = Casting { spec, model: Arc::new(model), plays: self.plays.clone() };
        let deadline = Instant::now() + self.within.map_or(FOR_EVER, |within| within.duration());

        let mut trials = recorded(self.results.as_deref(), &self.settings(), |trial: &Trial| &trial.settings)?;
        let mut outcome = Ok(());
        for seed in 1..=self.seeds {
            if trials.iter().any(|trial| trial.seed == seed) {
                continue;
            }
            let trial = match timeout_at(deadline, self.play(seed, &casting)).await {
                Ok(Ok(trial)) => trial,
                Ok(Err(error)) => {
                    outcome = Err(error);
                    break;
                }
                Err(_) => break,
            };
            eprintln!("seed {seed}: layers {:?}, scratchpad {:?}", trial.layers, trial.scratchpad);
            self.results.iter().try_for_each(|path| append_line(path, &trial))?;
            trials.push(trial);
        }
        trials.retain(|trial| trial.seed <= self.seeds);
        print!("{}; {} seeds\n\n{}", self.settings(), trials.len(), table(&trials));
        outcome
    }

    async fn play(&self, seed: u64, casting: &Casting) -> Result<Trial> {
        let score = async |model: Option<&Casting>, mode| -> Result<Score> {
            // Every tick waits for the model, so that its speed decides nothing.
            let (model, ticks, turn_time) = (model.cloned(), self.ticks, FOR_EVER);
            let play = Play::open(Options { seed, ticks, model, mode, turn_time, ..Options::default() }).await?;
            let summary = play.finish().await?;
            let parts = Vec::from_iter(self.plays.iter().filter_map(|id| summary.characters.get(id)));
            // This says nothing about how the model plays, so it is no result.
            let unanswered: u64 = parts.iter().map(|part| part.model_failures).sum();
            ensure!(unanswered == 0, "with seed {seed}, {unanswered} calls had no answer; is the model served there?");
            let sum = |figure: fn(&Part) -> u64| parts.iter().map(|part| figure(part)).sum::<u64>() as f64;
            Ok(MEASURES.iter().map(|it| (it.name.to_owned(), (it.of)(&sum, summary.ticks as f64))).collect())
        };
        Ok(Trial {
            settings: self.settings(),
            seed,
            layers: score(Some(casting), Mode::Layers).await?,
            scratchpad: score(Some(casting), Mode::Scratchpad).await?,
            no_model: score(None, Mode::Layers).await?,
        })
    }

    fn settings(&self) -> String {
        let turns = if self.no_tools { "JSON turns" } else { "tool calls" };
        self.model.settings(&format!("{turns}, playing {}, {} ticks", self.plays.join(" "), self.ticks))
    }
}

/// The difference is taken seed by seed, since both ways begin from the same house.
fn table(trials: &[Trial]) -> String {
    let columns: [fn(&Trial, &str) -> f64; 4] = [
        |trial, measure| trial.layers[measure],
        |trial, measure| trial.scratchpad[measure],
        |trial, measure| trial.layers[measure] - trial.scratchpad[measure],
        |trial, measure| trial.no_model[measure],
    ];
    let rows = MEASURES.iter().map(|Measure { name, decimals, .. }| {
        let sample = |figure: fn(&Trial, &str) -> f64| Vec::from_iter(trials.iter().map(|it| figure(it, name)));
        format!("| {name} | {} |\n", columns.map(|column| interval::describe(&sample(column), *decimals)).join(" | "))
    });
    let head = "| | three layers | one scratchpad | difference | no model |\n| --- | --- | --- | --- | --- |\n";
    [head.to_owned()].into_iter().chain(rows).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_difference_is_paired_by_seed() {
        let score = |value| MEASURES.iter().map(|it| (it.name.to_owned(), value)).collect();
        let trial = |seed, base: f64| Trial {
            settings: String::new(),
            seed,
            layers: score(base + 1.0),
            scratchpad: score(base),
            no_model: score(0.0),
        };
        let table = table(&[trial(1, 0.0), trial(2, 2.0), trial(3, 4.0)]);
        assert!(table.contains("| ticks | 3.0 ± 5.0 | 2.0 ± 5.0 | 1.0 ± 0.0 | 0.0 ± 0.0 |"), "{table}");
    }
}
