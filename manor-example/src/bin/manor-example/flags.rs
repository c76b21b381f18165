//! The command line.

use std::{num::NonZeroU32, path::PathBuf, sync::Arc, time::Duration};

use clap::Parser;
use manor_example::{Casting, Mode, Options, World};
use planwright_adapters::HttpModel;
use planwright_runtime::ModelSpec;

use crate::Failure;

/// Plays a country-house story, whose characters form goals, plan and think again.
#[derive(Debug, Parser)]
#[command(version)]
pub(crate) struct Flags {
    /// What places things and people, and decides every chance.
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// A world of your own, in YAML or JSON.
    #[arg(long, value_name = "FILE")]
    world: Option<PathBuf>,
    /// The tick at which night falls on a story that has not ended.
    #[arg(long, value_name = "N", default_value_t = Options::TICKS)]
    ticks: u64,
    /// Everyone believes everyone.
    #[arg(long)]
    no_trust: bool,
    /// A SQLite file that keeps the story. The same command resumes it, or retells it if it has ended.
    #[arg(long, value_name = "PATH")]
    store: Option<PathBuf>,

    /// Print the story's figures in place of the story.
    #[arg(long, help_heading = "Watching")]
    pub(crate) json: bool,
    /// Also print each one's goals, plans and thinking, whenever they change.
    #[arg(long, conflicts_with = "json", help_heading = "Watching")]
    pub(crate) minds: bool,
    /// A pause between ticks, such as `500ms`.
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration, help_heading = "Watching")]
    pub(crate) pace: Option<Duration>,
    /// Show it in a browser too, on this port of 127.0.0.1 or else on a free one.
    #[arg(long, value_name = "PORT", num_args = 0..=1, default_missing_value = "0", help_heading = "Watching")]
    pub(crate) serve: Option<u16>,

    /// The model that plays the characters: `openai`, `anthropic` or `ollama` and its name there.
    #[arg(long, value_name = "PROVIDER:NAME", help_heading = "Models")]
    model: Option<ModelSpec>,
    /// Where the model is served. No key goes there, unless `--model-key-env` names one.
    #[arg(long, value_name = "URL", requires = "model", help_heading = "Models")]
    model_url: Option<String>,
    /// The environment variable that holds the model's key.
    #[arg(long, value_name = "VARIABLE", requires = "model", help_heading = "Models")]
    model_key_env: Option<String>,
    /// The model has no native tool calls, so its turns are JSON.
    #[arg(long, requires = "model", help_heading = "Models")]
    no_tools: bool,
    /// The ids of the characters that the model plays. By default it plays all.
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', requires = "model", help_heading = "Models")]
    played_by_model: Vec<String>,
    /// Give them no goals, plans or reflection, but only their thinking.
    #[arg(long, requires = "model", help_heading = "Models")]
    scratchpad: bool,
    /// How long a tick waits for the model. A slower character misses the tick, and acts in a later one.
    #[arg(long, value_name = "DURATION", default_value = "2m", requires = "model", help_heading = "Models")]
    #[arg(value_parser = humantime::parse_duration)]
    turn_time: Duration,
}

impl Flags {
    pub(crate) fn options(&self) -> Result<Options, Failure> {
        let world = self.world.as_ref().map_or_else(|| Ok(World::harrowmere()), World::load)?;
        Ok(Options {
            model: self.model.clone().map(|spec| self.casting(spec, &world)).transpose()?,
            world: Arc::new(world),
            seed: self.seed,
            ticks: self.ticks,
            trust: !self.no_trust,
            mode: if self.scratchpad { Mode::Scratchpad } else { Mode::Layers },
            turn_time: self.turn_time,
            store: self.store.clone(),
        })
    }

    fn casting(&self, mut spec: ModelSpec, world: &World) -> Result<Casting, Failure> {
        (spec.url, spec.key_env) = (self.model_url.clone(), self.model_key_env.clone());
        spec.tools = self.no_tools.then_some(false);
        // The next tick is the retry.
        spec.attempts = Some(NonZeroU32::MIN);
        spec.timeout = Some(self.turn_time.max(spec.effective_timeout().duration()).into());
        if let Some(variable) = spec.key_env.as_ref().filter(|variable| std::env::var_os(variable).is_none()) {
            return Err(Failure::Usage(format!("`{variable}` is not set; put the model's key in it")));
        }
        let model = HttpModel::new(&spec).map_err(|why| Failure::Usage(format!("the model cannot be used: {why}")))?;
        let plays = match self.played_by_model.is_empty() {
            true => world.cast().map(str::to_owned).collect(),
            false => self.played_by_model.iter().map(|name| name.trim().to_lowercase()).collect(),
        };
        Ok(Casting { spec, model: Arc::new(model), plays })
    }
}
