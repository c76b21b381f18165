//! The game loop: observations in, acts out, and a frame for each tick.

mod crowd;
mod error;
mod household;
mod narrator;
mod setback;
mod summary;
mod tableau;

use planwright_adapters::Sqlite;
use planwright_runtime::{Act, Engine, EngineBuilder, EngineError, Entry, Mind, NewCase, Past, Scene};

pub use crowd::Crowd;
pub use error::PlayError;
pub use summary::{Part, Summary};

use crate::{
    Options, cast,
    frame::{Frame, Setting},
};
use household::Household;
use narrator::Narrator;
use summary::Tally;

/// The id of the story's case in its store.
const CASE: &str = "manor";

/// The fact in which that case keeps the options that it was begun with.
const STAGING: &str = "staging";

/// One story, which is played a tick at a time.
pub struct Play {
    options: Options,
    /// There is none once the story has ended.
    scene: Option<Scene>,
    /// The stored ticks that are yet to be retold. A new story has none.
    past: Past,
    household: Household,
    narrator: Narrator,
    tally: Tally,
}

/// What the characters made of their last observations.
struct Turn {
    acts: Vec<Act>,
    entries: Vec<Entry>,
    minds: Vec<Mind>,
}

impl Play {
    /// Begins a story, or takes up the one in the store. That is told again from its first frame.
    ///
    /// # Errors
    ///
    /// If the options do not fit the world or the store, or the store cannot be used.
    pub async fn open(options: Options) -> Result<Play, PlayError> {
        check_casting(&options)?;
        let store = options.store.as_ref().map(Sqlite::open).transpose()?;
        let engine = store.into_iter().fold(cast::engine(&options, &[String::new()]), EngineBuilder::store).build()?;
        check_store(&engine, &options).await?;
        let scene = engine.scene(NewCase::new().id(CASE).input(STAGING, options.staging())).await?;
        Ok(Play {
            past: scene.past().await?,
            scene: Some(scene),
            household: Household::new(&options, options.seed, String::new()),
            narrator: Narrator::new(options.seed),
            tally: Tally::new(&options.world.0),
            options,
        })
    }

    /// What stays the same through the story.
    pub fn setting(&self) -> Setting {
        tableau::setting(&self.options)
    }

    /// The next frame, from frame 0 to the one with the ending.
    ///
    /// # Errors
    ///
    /// If the engine or its store fails. The story is then over.
    pub async fn step(&mut self) -> Result<Option<Frame>, PlayError> {
        let Some(scene) = self.scene.take() else { return Ok(None) };
        let frame = match self.past.next_beat()? {
            Some(beat) => self.enact(Turn { acts: beat.acts, entries: beat.entries, minds: self.past.minds() }),
            None => {
                let frame = self.enact(live_turn(&scene, &self.options).await?);
                // This is what stores the outcomes, so even the last tick has observations.
                scene.tick_all(self.household.observations())?;
                frame
            }
        };
        match frame.ending {
            Some(_) => _ = scene.close().await?,
            None => self.scene = Some(scene),
        }
        Ok(Some(frame))
    }

    /// Plays whatever is left, and sums the story up.
    ///
    /// # Errors
    ///
    /// As for [`Play::step`].
    pub async fn finish(mut self) -> Result<Summary, PlayError> {
        while self.step().await?.is_some() {}
        Ok(self.tally.sum_up(&self.household.house))
    }

    /// A stored tick and a live one both come through here, so a story that is resumed cannot differ.
    fn enact(&mut self, Turn { acts, entries, minds }: Turn) -> Frame {
        if self.narrator.has_begun() {
            self.household.resolve(acts);
        }
        if self.household.house.tick >= self.options.ticks {
            self.household.house.let_night_fall();
        }
        let house = &self.household.house;
        self.tally.count(&self.household, &entries);
        let lines = self.narrator.tell(house, &entries, &minds);
        tableau::frame(house, &minds, lines, &self.narrator)
    }
}

async fn live_turn(scene: &Scene, options: &Options) -> Result<Turn, EngineError> {
    match options.model {
        // A busy machine must not change a seeded story.
        None => scene.idle().await?,
        Some(_) => tokio::time::timeout(options.turn_time, scene.idle()).await.unwrap_or(Ok(()))?,
    }
    Ok(Turn { acts: scene.acts(), entries: scene.news().await?, minds: scene.minds().await? })
}

fn check_casting(options: &Options) -> Result<(), PlayError> {
    let cast = Vec::from_iter(options.world.cast().map(str::to_owned));
    match options.model.iter().flat_map(|casting| &casting.plays).find(|name| !cast.contains(name)) {
        Some(name) => Err(PlayError::UnknownCharacter { name: name.clone(), cast }),
        None => Ok(()),
    }
}

/// The store has only the acts. With another seed or world they would rebuild another house.
async fn check_store(engine: &Engine, options: &Options) -> Result<(), PlayError> {
    let report = match engine.report(CASE).await {
        Err(EngineError::UnknownCase(_)) => return Ok(()),
        report => report?,
    };
    let (stored, given) = (report.context.get(STAGING).cloned().unwrap_or_default(), options.staging());
    match given.as_object().into_iter().flatten().find(|(option, given)| stored[option] != **given) {
        Some((option, given)) => Err(PlayError::AnotherStory {
            option: option.clone(),
            stored: stored[option].to_string(),
            given: given.to_string(),
        }),
        None => Ok(()),
    }
}
