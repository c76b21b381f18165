//! Many houses in one scene, to measure what an agent costs.

use planwright_runtime::{NewCase, Scene};

use super::{PlayError, household::Household};
use crate::{Options, cast};

/// Houses that know nothing of each other, whose characters all tick in one scene. Nothing is told or stored.
pub struct Crowd {
    scene: Scene,
    households: Vec<Household>,
}

impl Crowd {
    /// That many houses, with the seeds from that of the options on.
    ///
    /// # Errors
    ///
    /// If the engine fails.
    pub async fn open(options: &Options, houses: usize) -> Result<Crowd, PlayError> {
        let prefixes = Vec::from_iter((0..houses).map(|number| format!("{number}:")));
        let scene = cast::engine(options, &prefixes).build()?.scene(NewCase::new()).await?;
        let households = prefixes.into_iter().zip(0..);
        let households = households.map(|(prefix, n)| Household::new(options, options.seed.wrapping_add(n), prefix));
        Ok(Crowd { scene, households: households.collect() })
    }

    /// Plays a tick in each house whose story has not ended, and says how many agents had one.
    ///
    /// # Errors
    ///
    /// If the engine fails.
    pub async fn step(&mut self) -> Result<usize, PlayError> {
        let playing = self.households.iter().filter(|it| it.house.ending.is_none());
        let observations = Vec::from_iter(playing.flat_map(Household::observations));
        let agents = observations.len();
        self.scene.tick_all(observations)?;
        self.scene.idle().await?;

        let mut acts = vec![Vec::new(); self.households.len()];
        for act in self.scene.acts() {
            let number: Option<usize> = act.agent.split(':').next().and_then(|number| number.parse().ok());
            acts[number.expect("each agent's name starts with the number of its house")].push(act);
        }
        let playing = self.households.iter_mut().zip(acts).filter(|(it, _)| it.house.ending.is_none());
        playing.for_each(|(household, acts)| household.resolve(acts));
        Ok(agents)
    }
}
