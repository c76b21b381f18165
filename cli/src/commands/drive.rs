//! The commands that move a case.

use planwright_runtime::{
    Answer, Cancel, CaseSummary, Delivery, Engine, ExternalSignal, JournalError, Message, NewCase, Reply, Say,
};

use super::Invocation;
use crate::{
    arguments::{Answering, Attribution, Claim, Driving, Run, Signal, StoreFlag, TemporalFlag},
    exit::{Exit, Failure},
    follow::Follower,
    show::{self, note, print_json},
};

impl Invocation {
    pub(super) async fn run(&self, Run { source, id, plan, say, agent, driving }: Run) -> Result<Exit, Failure> {
        let say = say.map(|text| agent.into_iter().fold(Say::new(text), Say::to));
        if let Some((_, case)) = self.existing(id.as_deref(), &driving.store, &driving.temporal).await? {
            return self.run_again(&self.driver(&driving).await?, &case, say, &driving).await;
        }
        let loaded = self.load(&source, plan.as_deref()).await?;
        let builder = self.builder_for(&driving.temporal, &driving.store).await?;
        let follower = Follower::new(&driving, self.json)?;
        if !driving.quiet {
            loaded.warn();
        }
        if say.is_some() {
            loaded.check_listener(say.as_ref().and_then(|say| say.agent.as_deref()))?;
        }
        let engine = self.create(&driving.store, builder.definition(loaded.definition))?;
        let case = id.iter().fold(NewCase::new(), |case, id| case.id(id.as_str()));
        let started = engine.start(say.iter().cloned().fold(case, NewCase::say)).await;
        let handle = started.map_err(|error| driving.store.explain(&id.unwrap_or_default(), error))?;
        // Another process has made the case since it was looked for, so it did not begin with this message.
        match say.filter(|_| handle.inherited() > 0) {
            Some(say) => self.deliver(&engine, handle.id(), say.into(), follower).await,
            None => follower.follow(&handle).await,
        }
    }

    /// The case of this id, if the store has one.
    pub(crate) async fn existing(
        &self,
        id: Option<&str>,
        store: &StoreFlag,
        temporal: &TemporalFlag,
    ) -> Result<Option<(Engine, CaseSummary)>, Failure> {
        let Some(id) = id else { return Ok(None) };
        let engine = self.open(store, self.builder())?;
        match engine.summary(id).await? {
            Some(case) if case.driven && temporal.address().is_none() => {
                Err(store.explain(id, JournalError::Busy(case.id).into()))
            }
            case => Ok(case.map(|case| (engine, case))),
        }
    }

    async fn run_again(
        &self,
        engine: &Engine,
        CaseSummary { id, .. }: &CaseSummary,
        say: Option<Say>,
        driving: &Driving,
    ) -> Result<Exit, Failure> {
        note(format_args!(
            "case {id} exists, so it keeps the definition, the input and the models that it started with"
        ));
        let follower = Follower::new(driving, self.json)?;
        match say {
            Some(say) => self.deliver(engine, id, say.into(), follower.for_the_answer()).await,
            None => follower.follow(&engine.resume(id).await.map_err(|error| driving.store.explain(id, error))?).await,
        }
    }

    pub(super) async fn resume(&self, id: &str, driving: &Driving) -> Result<Exit, Failure> {
        let (engine, follower) = (self.driver(driving).await?, Follower::new(driving, self.json)?);
        follower.follow(&engine.resume(id).await.map_err(|error| driving.store.explain(id, error))?).await
    }

    pub(super) async fn take_back(&self, id: &str, driving: Driving) -> Result<Exit, Failure> {
        let driving = &Driving { temporal: TemporalFlag::default(), ..driving };
        let (engine, follower) = (self.driver(driving).await?, Follower::new(driving, self.json)?);
        follower.follow(&engine.take_back(id).await.map_err(|error| driving.store.explain(id, error))?).await
    }

    pub(super) async fn answer(&self, answering: Answering, reply: Reply) -> Result<Exit, Failure> {
        let Answering { id, request, attribution: Attribution { by, reason }, driving } = answering;
        let mut answer = Answer::new(request, reply);
        (answer.by, answer.reason) = (by, reason);
        self.send(&id, answer.into(), &driving).await
    }

    pub(super) async fn claim(&self, Claim { id, request, by, release, driving }: Claim) -> Result<Exit, Failure> {
        let reply = if release { Reply::Release } else { Reply::Claim };
        self.send(&id, Answer::new(request, reply).by(by).into(), &driving).await
    }

    pub(super) async fn signal(&self, Signal { id, name, data, key, driving }: Signal) -> Result<Exit, Failure> {
        let signal = ExternalSignal::new(name).data(data.unwrap_or_default());
        self.send(&id, key.into_iter().fold(signal, ExternalSignal::key).into(), &driving).await
    }

    pub(super) async fn cancel(&self, id: &str, attribution: Attribution, driving: &Driving) -> Result<Exit, Failure> {
        let mut cancel = Cancel::new();
        (cancel.by, cancel.reason) = (attribution.by, attribution.reason);
        // That the case does not complete is what was asked for.
        Ok(match self.send(id, cancel.into(), driving).await? {
            Exit::Failed | Exit::Waiting => Exit::Success,
            other => other,
        })
    }

    async fn send(&self, id: &str, message: Message, driving: &Driving) -> Result<Exit, Failure> {
        let (engine, follower) = (self.driver(driving).await?, Follower::new(driving, self.json)?);
        self.deliver(&engine, id, message, follower).await
    }

    async fn deliver(
        &self,
        engine: &Engine,
        id: &str,
        message: Message,
        follower: Follower<'_>,
    ) -> Result<Exit, Failure> {
        let is_claim = matches!(message, Message::Answer(Answer { reply: Reply::Claim, .. }));
        let is_answer = matches!(message, Message::Answer(_));
        let what = match message {
            _ if is_claim => "claim",
            Message::Answer(Answer { reply: Reply::Release, .. }) => "release",
            Message::Answer(_) => "answer",
            Message::Signal(_) => "signal",
            Message::Cancel(_) => "cancellation",
            _ => "message",
        };
        match engine.send(id, message).await.map_err(|error| follower.store().explain(id, error))? {
            Delivery::Driving(handle) => follower.follow(&handle).await,
            stored => {
                note(match stored {
                    Delivery::HandedOver => format!(
                        "case {id} is with Temporal, whose workers will find your {what}; `--temporal ADDRESS` tells them at once"
                    ),
                    Delivery::Unstaffed(problems) => {
                        problems.iter().for_each(|problem| show::warn(&problem.message));
                        format!("case {id} cannot go on here; your {what} is stored for the program that runs it")
                    }
                    _ => format!("another process is driving case {id}; your {what} is stored for it"),
                });
                if is_answer {
                    let status = follower.store().command("status", &[id]);
                    note(format_args!("Another may have come first; `{status}` shows what became of the request."));
                }
                if self.json {
                    print_json(&engine.report(id).await?);
                }
                Ok(Exit::Success)
            }
        }
    }
}
