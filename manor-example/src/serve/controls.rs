//! Play, pause, step and pace. There is one story, so every open page shares them.

use std::{num::NonZeroU16, time::Duration};

use serde::{Deserialize, Serialize};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

/// Takes commands from the audience, and gives cues to the story.
#[derive(Clone, Debug)]
pub(super) struct Prompter(watch::Sender<Controls>);

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Controls {
    flow: Flow,
    pace: Pace,
    /// Cues to give without waiting. They are counted, since a tick may take longer than two clicks.
    #[serde(skip)]
    owed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Flow {
    Playing,
    Paused,
}

/// How many milliseconds each frame is on show.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Pace(NonZeroU16);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Command {
    Play,
    Pause,
    /// Plays one tick, and stays paused.
    Step,
    Pace(Pace),
}

impl Prompter {
    pub(super) fn new() -> Self {
        Prompter(watch::Sender::new(Controls { flow: Flow::Paused, pace: Pace::STEADY, owed: 0 }))
    }

    pub(super) fn obey(&self, command: Command) {
        self.0.send_modify(|controls| *controls = controls.after(command));
    }

    pub(super) fn subscribe(&self) -> watch::Receiver<Controls> {
        self.0.subscribe()
    }

    /// The interval runs from this call, so the frame of a slow tick is on show as long as any other.
    pub(super) async fn cue(&self) {
        let since = Instant::now();
        let mut changes = self.subscribe();
        loop {
            let Controls { flow, pace, owed } = *changes.borrow_and_update();
            if owed > 0 {
                return self.0.send_modify(|controls| controls.owed = controls.owed.saturating_sub(1));
            }
            tokio::select! {
                biased;
                _ = changes.changed() => {}
                () = sleep_until(since + pace.interval()), if flow == Flow::Playing => return,
            }
        }
    }
}

impl Controls {
    fn after(self, command: Command) -> Self {
        match command {
            Command::Play => Controls { flow: Flow::Playing, owed: 0, ..self },
            Command::Pause => Controls { flow: Flow::Paused, owed: 0, ..self },
            Command::Step => Controls { flow: Flow::Paused, owed: self.owed.saturating_add(1), ..self },
            Command::Pace(pace) => Controls { pace, ..self },
        }
    }
}

impl Pace {
    /// It is one of those that the page offers.
    const STEADY: Pace = Pace(NonZeroU16::new(4000).unwrap());

    fn interval(self) -> Duration {
        Duration::from_millis(self.0.get().into())
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::{sleep, timeout};

    use super::{
        Command::{Pause, Play, Step},
        *,
    };

    fn pace(milliseconds: u16) -> Command {
        Command::Pace(Pace(milliseconds.try_into().unwrap()))
    }

    /// The milliseconds at which cues come in the first seven seconds, given commands and their times.
    async fn cues(commands: &[(u64, Command)]) -> Vec<u128> {
        let (prompter, start, mut times) = (Prompter::new(), Instant::now(), Vec::new());
        let audience = async {
            for &(time, command) in commands {
                sleep_until(start + Duration::from_millis(time)).await;
                prompter.obey(command);
            }
        };
        let story = timeout(Duration::from_secs(7), async {
            loop {
                prompter.cue().await;
                times.push(start.elapsed().as_millis());
                sleep(Duration::from_millis(100)).await;
            }
        });
        let _ = tokio::join!(audience, story);
        times
    }

    #[tokio::test(start_paused = true)]
    async fn nothing_is_played_until_it_is_asked_for() {
        assert_eq!(cues(&[]).await, [0; 0]);
        assert_eq!(cues(&[(0, pace(750))]).await, [0; 0]);
        assert_eq!(cues(&[(5000, Play)]).await, [5000]);
    }

    #[tokio::test(start_paused = true)]
    async fn each_frame_has_its_interval() {
        assert_eq!(cues(&[(0, pace(3000)), (0, Play)]).await, [3000, 6100]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_or_a_new_pace_reaches_the_cue_that_is_awaited() {
        assert_eq!(cues(&[(0, Play), (3999, Pause)]).await, [0; 0]);
        assert_eq!(cues(&[(0, Play), (1000, pace(6000))]).await, [6000]);
        assert_eq!(cues(&[(0, Play), (1000, pace(750)), (2000, Pause)]).await, [1000, 1850]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_step_is_one_tick_even_while_another_is_being_played() {
        assert_eq!(cues(&[(0, Play), (10, Step)]).await, [10]);
        assert_eq!(cues(&[(10, Step), (20, Step), (30, Step)]).await, [10, 110, 210]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_cancels_the_steps_that_are_owed() {
        assert_eq!(cues(&[(10, Step), (20, Step), (30, Pause)]).await, [10]);
    }
}
