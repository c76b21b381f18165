//! How a story is to be played.

use std::{path::PathBuf, sync::Arc, time::Duration};

use planwright_runtime::{Model, ModelSpec};
use serde_json::{Value, json};

use crate::world::World;

/// How a story is to be played. The default is the built-in world with seed 1, no model and no store.
#[derive(Clone, Debug)]
pub struct Options {
    /// The house and its cast.
    pub world: Arc<World>,
    /// What places things and people, and decides every chance.
    pub seed: u64,
    /// The tick at which night falls on a story that has not ended.
    pub ticks: u64,
    /// Whether characters trust some and distrust others. If not, everyone is believed.
    pub trust: bool,
    /// The model, and whom it plays. The others plan with HDDL and reflect by the world's rules.
    pub model: Option<Casting>,
    /// What a character who is played by the model thinks with.
    pub mode: Mode,
    /// How long a tick waits for the model. An act that takes longer comes in a later tick.
    pub turn_time: Duration,
    /// A SQLite file that keeps the story, so that it can be resumed.
    pub store: Option<PathBuf>,
}

/// A model, and the parts that it is given.
#[derive(Clone, Debug)]
pub struct Casting {
    /// What it is called, and whether it has native tool calls.
    pub spec: ModelSpec,
    /// What answers, such as an `HttpModel`.
    pub model: Arc<dyn Model>,
    /// The ids of the characters that it plays.
    pub plays: Vec<String>,
}

/// What a character who is played by a model thinks with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Goals, plans and thinking, with reflection.
    Layers,
    /// Thinking alone. Their aims are in their instructions.
    Scratchpad,
}

impl Options {
    /// The default of `ticks`.
    pub const TICKS: u64 = 60;

    pub(crate) fn model_for(&self, character: &str) -> Option<&Casting> {
        self.model.as_ref().filter(|casting| casting.plays.iter().any(|it| it == character))
    }

    /// All that must be the same for a stored story to go on as it began, by the flags that set it.
    pub(crate) fn staging(&self) -> Value {
        let world = crc32fast::hash(json!(self.world.0).to_string().as_bytes());
        let played: Vec<_> = self.world.cast().filter(|id| self.model_for(id).is_some()).collect();
        json!({
            "--seed": self.seed,
            "--world": format!("{} ({world:08x})", self.world.0.title),
            "--ticks": self.ticks,
            "--no-trust": !self.trust,
            "--model": self.model.as_ref().map(|casting| &casting.spec.name),
            "--played-by-model": played,
            "--scratchpad": self.mode == Mode::Scratchpad,
        })
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            world: Arc::new(World::harrowmere()),
            seed: 1,
            ticks: Options::TICKS,
            trust: true,
            model: None,
            mode: Mode::Layers,
            turn_time: Duration::from_secs(120),
            store: None,
        }
    }
}
