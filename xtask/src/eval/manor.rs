//! A model plays the manor twice on each seed: with goals, plans and thinking, and with one scratchpad.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use clap::Args;
use manor_example::{Casting, Mode, Options, Part, Play, World};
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
    /// The ids of the characters that the model plays. By default it plays all.
    #[arg(long, value_name = "NAME,..", value_delimiter = ',')]
    plays: Vec<String>,
    /// How many seeds to play, from 1.
    #[arg(long, default_value = "20")]
    seeds: u64,
    /// The most ticks of one story.
    #[arg(long, default_value_t = Options::TICKS)]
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

/// What the characters in question did in one story: one figure for each of the [`MEASURES`].
type Score = [f64; MEASURES.len()];

/// Each with its decimals, and its figure for one character.
type Measure = (&'static str, usize, fn(&Part) -> u64);

const MEASURES: [Measure; 6] = [
    ("goals reached", 2, |part| part.goals_reached as u64),
    ("actions", 1, |part| part.actions),
    ("failed actions", 1, |part| part.failed_actions),
    ("repeated actions", 1, |part| part.repeated_actions),
    ("model calls", 1, |part| part.model_calls),
    ("tokens", 0, |part| part.tokens),
];

impl Manor {
    pub(super) async fn run(mut self) -> Result<()> {
        if self.plays.is_empty() {
            self.plays = World::harrowmere().cast().map(str::to_owned).collect();
        }
        let (spec, model) = self.model.connect(|spec| spec.tools = self.no_tools.then_some(false))?;
        let casting = Casting { spec, model: Arc::new(model), plays: self.plays.clone() };
        let deadline = Instant::now() + self.within.map_or(FOR_EVER, |within| within.duration());

        let mut trials = recorded(self.results.as_deref(), &self.settings(), |trial: &Trial| &trial.settings)?;
        for seed in 1..=self.seeds {
            if trials.iter().any(|trial| trial.seed == seed) {
                continue;
            }
            let Ok(trial) = timeout_at(deadline, self.play(seed, &casting)).await else { break };
            let trial = trial?;
            eprintln!("seed {seed}: layers {:?}, scratchpad {:?}", trial.layers, trial.scratchpad);
            self.results.iter().try_for_each(|path| append_line(path, &trial))?;
            trials.push(trial);
        }
        trials.retain(|trial| trial.seed <= self.seeds);
        print!("{}; {} seeds\n\n{}", self.settings(), trials.len(), table(&trials));
        Ok(())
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
            Ok(MEASURES.map(|(.., figure)| parts.iter().map(|part| figure(part)).sum::<u64>() as f64))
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
    let columns: [fn(&Trial, usize) -> f64; 4] = [
        |trial, measure| trial.layers[measure],
        |trial, measure| trial.scratchpad[measure],
        |trial, measure| trial.layers[measure] - trial.scratchpad[measure],
        |trial, measure| trial.no_model[measure],
    ];
    let rows = MEASURES.iter().enumerate().map(|(measure, (name, decimals, _))| {
        let sample = |figure: fn(&Trial, usize) -> f64| Vec::from_iter(trials.iter().map(|it| figure(it, measure)));
        format!("| {name} | {} |\n", columns.map(|column| interval::describe(&sample(column), *decimals)).join(" | "))
    });
    let head =
        "| in a story | three layers | one scratchpad | difference | no model |\n| --- | --- | --- | --- | --- |\n";
    [head.to_owned()].into_iter().chain(rows).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_difference_is_paired_by_seed() {
        let trial = |seed, base: f64| Trial {
            settings: String::new(),
            seed,
            layers: [base + 1.0; 6],
            scratchpad: [base; 6],
            no_model: [0.0; 6],
        };
        let table = table(&[trial(1, 0.0), trial(2, 2.0), trial(3, 4.0)]);
        assert!(table.contains("| actions | 3.0 ± 5.0 | 2.0 ± 5.0 | 1.0 ± 0.0 | 0.0 ± 0.0 |"), "{table}");
    }
}
