//! The outside of one run: it starts processes, answers what the case waits for, and meddles.
//!
//! It resumes the case only after something has gone wrong, so a letter or a timer that the engine forgets is noticed.

use std::time::Duration;

use planwright_runtime::{
    Cancel, CaseHandle, CaseStatus, Definition, Delivery, Engine, EngineError, ExternalSignal, Journal, JournalError,
    Message, NewCase, Recovery, Say,
};
use tokio::time::{Instant, sleep};

use super::{
    CASE,
    log::Promise,
    process::{Process, Shared, World},
    script::Script,
};

/// Far more than any case needs.
const MOST_MOVES: u32 = 2_000;
const LONGEST_DRIVE: Duration = Duration::from_secs(600);
/// Longer than any gap between two calls to the store by which a case is handed on.
const QUIET: Duration = Duration::from_millis(25);

pub(super) struct Director {
    world: Shared,
    definition: Definition,
    signals: Vec<String>,
    /// The second is the rival.
    hosts: [Option<(Process, Engine)>; 2],
    booted: u32,
    sent: Vec<Message>,
    whims_left: u32,
}

#[derive(Clone, Copy)]
enum Whim {
    Kill,
    ShutDown,
    Resume,
    Cancel,
    Say,
    SignalEarly,
    SendAgain,
    AnswerEarly,
}

impl Director {
    pub(super) fn new(world: Shared, script: &Script) -> Self {
        let definition = serde_json::from_value(script.keys.clone()).expect("a script is a definition");
        let signals = script.signals.clone();
        Director { world, definition, signals, hosts: [None, None], booted: 0, sent: Vec::new(), whims_left: 12 }
    }

    /// Until the case has ended, or a promise is broken.
    pub(super) async fn play(mut self) {
        self.resume();
        for _ in 0..MOST_MOVES {
            if self.whims_left > 0 && self.world.with(|world| world.dice.chance(world.weather.meddling * 1.4)) {
                self.meddle().await;
                continue;
            }
            self.until_quiet().await;
            if self.world.lock().log.broken.is_some() {
                return;
            } else if self.world.lock().is_disturbed {
                self.restore();
            } else if self.check_rest().await.has_ended() {
                return;
            } else {
                self.oblige().await;
            }
        }
        self.world.lock().log.breach(Promise::EndsOrWaits, "the case goes on for ever");
    }

    async fn until_quiet(&self) {
        let began = Instant::now();
        loop {
            sleep(QUIET.max(began.elapsed() / 4)).await;
            let mut world = self.world.lock();
            if began.elapsed() > LONGEST_DRIVE {
                return world.log.breach(Promise::EndsOrWaits, "the driver neither moves nor lets the case go");
            } else if world.claim.is_none() && world.stirred.elapsed() >= QUIET {
                return;
            }
        }
    }

    /// Nobody drives the case, and nothing has gone wrong since somebody did.
    async fn check_rest(&self) -> CaseStatus {
        let journal = self.world.lock().journal.clone();
        let letters = journal.letters(Some(&CASE.into())).await.expect("the journal itself never fails");
        self.world.with(|World { witness, log, .. }| {
            let (status, report) = (witness.state.status(), witness.state.report());
            let has_reason = status.has_ended() || (status == CaseStatus::Waiting && !report.waiting.is_empty());
            let is_overdue = witness.state.next_timer().is_some_and(|at| at + QUIET < log.now());
            log.check(Promise::EndsOrWaits, has_reason, format_args!("it was left {status}, for no reason"));
            log.check(Promise::EndsOrWaits, !is_overdue, format_args!("its timer has run, and nothing woke it"));
            log.check(Promise::NothingLost, letters.is_empty(), format_args!("a letter lies unread"));
            status
        })
    }

    /// Gives the case something that it waits for: an answer, or time.
    async fn oblige(&mut self) {
        let (timer, dawdles) = self.world.with(|World { witness, log, dice, .. }| {
            (witness.state.next_timer().map(|at| at.since(log.now())), dice.chance(0.4))
        });
        let has_answered = (timer.is_none() || !dawdles) && self.answer();
        if let Some(timer) = timer.filter(|_| !has_answered) {
            self.world.lock().log.reach("timer: wakes a case that was let go");
            sleep(timer).await;
        }
    }

    /// Answers one of the case's requests, unless it has none or that is a timer.
    fn answer(&mut self) -> bool {
        let answer = self.world.with(|world| {
            let request = world.dice.any(&world.witness.state.report().waiting)?;
            world.answer(&request)
        });
        answer.map(|answer| self.send(answer)).is_some()
    }

    async fn meddle(&mut self) {
        use Whim::*;
        let whims = [Kill, ShutDown, Resume, Resume, Say, SignalEarly, SendAgain, SendAgain, AnswerEarly, AnswerEarly];
        let (pause, whim) = self.world.with(|World { dice, .. }| {
            let most = dice.pick(&[3, 30, 100]);
            (dice.up_to(most), if dice.chance(0.04) { Cancel } else { dice.pick(&whims) })
        });
        sleep(Duration::from_millis(pause)).await;
        self.whims_left -= 1;
        match whim {
            Kill => self.kill(),
            ShutDown => self.shut_down(),
            Resume => self.resume(),
            AnswerEarly => _ = self.answer(),
            Cancel | Say | SignalEarly | SendAgain => self.unasked(whim).into_iter().for_each(|it| self.send(it)),
        }
    }

    fn unasked(&self, whim: Whim) -> Option<Message> {
        let World { dice, log, .. } = &mut *self.world.lock();
        match whim {
            Whim::Cancel => Some(Cancel::new().into()),
            Whim::Say if !self.definition.models.is_empty() => {
                let errand = dice.up_to(1);
                Some(Say::new(format!("Run errand {errand}.")).key(errand.to_string()).into())
            }
            Whim::SignalEarly => dice.any(&self.signals).map(|name| ExternalSignal::new(name).key("early").into()),
            _ => dice.any(&self.sent).inspect(|_| log.reach("message: sent again")),
        }
    }

    fn kill(&mut self) {
        if let Some((process, _)) = self.hosts[self.pick_host()].take() {
            self.world.lock().log.reach("crash: at any moment");
            process.die();
        }
    }

    /// Its successor may start while it drains.
    fn shut_down(&mut self) {
        if let Some((process, engine)) = self.hosts[self.pick_host()].take() {
            self.world.with(|world| {
                world.log.reach("process: shuts down");
                world.log.say(format_args!("{process} shuts down"));
            });
            tokio::spawn(async move {
                engine.shutdown().await;
                // Those who wait on one driver wake in a random order, so this does nothing that another could notice.
                process.world.lock().is_disturbed = true;
            });
        }
    }

    /// As an operator would, who knows the case; or a service at start-up, which must find it.
    fn restore(&mut self) {
        if self.world.with(|world| world.witness.state.events() == 0 || world.dice.chance(0.5)) {
            return self.resume();
        }
        let (engine, world) = (self.engine(), self.world.clone());
        world.with(|world| {
            world.is_disturbed = false;
            world.log.reach("process: recovers its cases");
            world.log.say("a process looks for cases to recover");
        });
        tokio::spawn(async move {
            let Recovery { resumed, stuck, .. } = match engine.recover().await {
                Ok(recovery) => recovery,
                Err(error) => return watch(&world, Err(error)).await,
            };
            for handle in resumed.into_iter().map(Ok).chain(stuck.into_iter().map(|(_, error)| Err(error))) {
                watch(&world, handle).await;
            }
        });
    }

    fn resume(&mut self) {
        let (engine, world) = (self.engine(), self.world.clone());
        tokio::spawn(async move { watch(&world, engine.start(NewCase::new().id(CASE)).await).await });
    }

    fn send(&mut self, message: Message) {
        let (engine, world) = (self.engine(), self.world.clone());
        self.sent.push(message.clone());
        tokio::spawn(async move {
            match engine.send(CASE, message).await {
                Ok(Delivery::Driving(handle)) => watch(&world, Ok(handle)).await,
                Ok(_) => world.lock().log.reach("rival: leaves a letter"),
                Err(error) => watch(&world, Err(error)).await,
            }
        });
    }

    /// The place of one of the hosts, which is empty if its process has died.
    fn pick_host(&mut self) -> usize {
        let place = self.world.with(|world| usize::from(world.weather.rival && world.dice.chance(0.5)));
        self.hosts[place].take_if(|(process, _)| process.is_dead());
        place
    }

    fn engine(&mut self) -> Engine {
        let place = self.pick_host();
        let (_, engine) = self.hosts[place].get_or_insert_with(|| {
            self.booted += 1;
            let process = Process { number: self.booted, world: self.world.clone() };
            (process.clone(), process.boot(&self.definition))
        });
        engine.clone()
    }
}

/// Whatever a driver tells its caller must be what the store has.
async fn watch(world: &Shared, handle: Result<CaseHandle, EngineError>) {
    use JournalError::{Busy, Conflict, Unavailable};
    let outcome = async { handle?.outcome().await }.await;
    world.with(|World { witness, log, is_disturbed, .. }| match outcome {
        Ok(report) => {
            log.check(
                Promise::NothingLost,
                witness.reports.contains(&report),
                format_args!("never stored: {report:?}"),
            );
        }
        Err(EngineError::Store(Busy(_) | Conflict { .. } | Unavailable(_))) => {}
        Err(EngineError::ShutDown) => *is_disturbed = true,
        Err(EngineError::Refused(_) | EngineError::UnknownCase(_)) => {}
        Err(error) => log.breach(Promise::EndsOrWaits, error),
    });
}
