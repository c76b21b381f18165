//! A conversation in the terminal.

mod keyboard;
mod requests;
mod screen;

use std::{
    collections::{HashSet, VecDeque},
    hash::{BuildHasher, RandomState},
};

use planwright_runtime::{
    CaseHandle, CaseStatus, Engine, EngineError, GoalName, JournalError, Refusal, Replies, ReplyPart, Report, Say,
    Waiting,
};

use crate::{
    arguments::{Chat, StoreFlag, TemporalFlag},
    commands::Invocation,
    exit::{Exit, Failure},
    follow::stopping,
    show::{self, Stream, note},
    stops::Stops,
};
use requests::Question;
use screen::Screen;

/// How many earlier exchanges are shown when a conversation goes on.
const RECALLED: usize = 3;

impl Invocation {
    pub(crate) async fn chat(&self, Chat { source, id, agent, store }: Chat) -> Result<Exit, Failure> {
        let engine = match self.existing(id.as_deref(), &store, &TemporalFlag::default()).await? {
            Some((engine, _)) => engine,
            None => {
                let loaded = self.load(&source, None).await?;
                loaded.check_listener(agent.as_deref())?;
                self.create(&store, self.builder().definition(loaded.definition))?
            }
        };
        let mut stops = Stops::listen()?;
        let id = id.unwrap_or_else(|| format!("{:012x}", RandomState::new().hash_one(()) >> 16));
        let mut conversation = Conversation::new(&engine, &id, agent, &store, self.json);
        let ending = stops.unless_asked(conversation.carry_on()).await.flatten();
        conversation.screen.end_line();
        if let (Err(_), Some(report)) = (&ending, conversation.report().await?)
            && report.status == CaseStatus::Running
        {
            note(stopping(&report));
        }
        let ending = stops.unless_asked(engine.shutdown()).await.and(ending);

        let Some(report) = conversation.report().await? else { return ending.map(|()| Exit::Success) };
        report.warnings.iter().for_each(show::warn);
        if self.json {
            show::print_json(&report);
        }
        match report.status {
            CaseStatus::Running => note(format_args!("case {id} was stopped")),
            _ => note(show::verdict(&report, &store, Stream::Err)),
        }
        if report.status != CaseStatus::Cancelled {
            note(store.to_go_on("chat", &[&source.file.to_string_lossy(), "--id", &id]));
        }
        ending.map(|()| report.status.into())
    }
}

struct Conversation<'a> {
    engine: &'a Engine,
    id: &'a str,
    agent: Option<String>,
    store: &'a StoreFlag,
    screen: Screen,
    /// The last driver of the case, which may be at work on its goals after a reply has ended.
    driver: Option<CaseHandle>,
    /// The requests that have been shown.
    seen: HashSet<Question>,
    /// The messages that were left waiting, whose answers may come while nobody listens.
    unanswered: HashSet<GoalName>,
    input_has_ended: bool,
}

impl<'a> Conversation<'a> {
    fn new(engine: &'a Engine, id: &'a str, agent: Option<String>, store: &'a StoreFlag, json: bool) -> Self {
        let (screen, seen, unanswered) = (Screen::new(json), HashSet::new(), HashSet::new());
        Conversation { engine, id, agent, store, screen, driver: None, seen, unanswered, input_has_ended: false }
    }

    /// Until the input ends.
    async fn carry_on(&mut self) -> Result<(), Failure> {
        if keyboard::is_terminal() {
            self.screen.aside(&format!("Conversation {}. Ctrl-D ends it.\n", self.id));
        }
        if let Some(report) = self.report().await? {
            self.take_up(report).await?;
        }
        loop {
            self.catch_up().await?;
            let Some(text) = self.ask("> ").await? else { break };
            if text.trim().is_empty() {
                continue;
            }
            match self.engine.say(self.id, self.agent.iter().fold(Say::new(text), |say, to| say.to(&**to))).await {
                Ok(replies) => self.hear(replies, Vec::new()).await?,
                Err(error @ EngineError::Store(JournalError::Busy(_))) => {
                    self.screen.error(&format!("{error}; the message was not sent"));
                }
                Err(error) => return Err(self.store.explain(self.id, error)),
            }
        }
        self.screen.end_line();
        if let Some(driver) = &self.driver {
            show::meanwhile("the case is still at work; Ctrl-C stops it", driver.outcome()).await?;
        }
        Ok(())
    }

    /// Shows the last exchanges, and goes on with what was open.
    async fn take_up(&mut self, report: Report) -> Result<(), Failure> {
        if report.status == CaseStatus::Cancelled {
            return Err(self.store.explain(self.id, Refusal::Ended(report.status).into()));
        }
        let (earlier, last) = report.messages.split_at(report.messages.len().saturating_sub(RECALLED));
        if !earlier.is_empty() {
            self.screen.aside(&format!("({})\n", show::counted(earlier.len(), "earlier message")));
        }
        last.iter().for_each(|message| self.screen.recall(message));
        self.agent = self.agent.take().or(last.last().map(|message| message.agent.to_string()));
        if report.status.has_ended() { Ok(()) } else { self.listen(report.waiting).await }
    }

    /// Shows the answers that have come unheard, and sees to the requests that are no part of a reply.
    async fn catch_up(&mut self) -> Result<(), Failure> {
        while let Some(Report { messages, mut waiting, .. }) = self.report().await? {
            for message in &messages {
                if message.answer.is_none() && message.reason.is_none() {
                    self.unanswered.insert(message.name.clone());
                } else if self.unanswered.remove(&message.name) {
                    self.screen.recall(message);
                }
            }
            waiting.retain(|waiting| !self.seen.contains(&Question::of(waiting)));
            if waiting.is_empty() || self.input_has_ended {
                break;
            }
            match self.listen(waiting).await {
                // Whoever drives the case now is shown its requests.
                Err(Failure::Engine { error: EngineError::Store(JournalError::Busy(_)), .. }) => break,
                heard => heard?,
            }
        }
        Ok(())
    }

    async fn listen(&mut self, requests: Vec<Waiting>) -> Result<(), Failure> {
        let replies = self.engine.listen(self.id).await.map_err(|error| self.store.explain(self.id, error))?;
        self.unanswered.clear();
        self.hear(replies, requests).await
    }

    /// Shows replies until they end or only the outside can move them, and sees to each request as it comes.
    async fn hear(&mut self, mut replies: Replies, requests: Vec<Waiting>) -> Result<(), Failure> {
        let mut requests = VecDeque::from(requests);
        loop {
            while let Some(waiting) = requests.pop_front() {
                let Some(answer) = self.attend(&waiting).await? else { continue };
                match replies.send(answer).await {
                    // It has expired meanwhile, or somebody else has answered it.
                    Err(EngineError::Refused(refusal)) => self.screen.error(&refusal.to_string()),
                    sent => sent?,
                }
            }
            self.driver = replies.case().cloned().or(self.driver.take());
            let part = match self.screen.is_at_rest() {
                true => show::meanwhile("working", replies.next()).await,
                false => replies.next().await,
            };
            match part.map_err(|error| self.midway(error))? {
                Some(ReplyPart::Waiting(waiting)) => requests.push_back(*waiting),
                Some(part) => self.screen.part(&part),
                None => break,
            }
        }
        self.screen.end_reply();
        Ok(())
    }

    /// A line from the person, or none once the input has ended.
    async fn ask(&mut self, prompt: &str) -> Result<Option<String>, Failure> {
        if self.input_has_ended {
            return Ok(None);
        }
        let is_terminal = keyboard::is_terminal();
        if is_terminal {
            self.screen.prompt(prompt);
        }
        let line = keyboard::line().await?;
        match &line {
            Some(_) if is_terminal => self.screen.entered(),
            Some(line) => self.screen.aside(&format!("{prompt}{line}")),
            None => self.input_has_ended = true,
        }
        Ok(line)
    }

    /// None until the first message.
    async fn report(&self) -> Result<Option<Report>, EngineError> {
        match self.engine.report(self.id).await {
            Err(EngineError::UnknownCase(_)) => Ok(None),
            report => report.map(Some),
        }
    }

    fn midway(&self, error: EngineError) -> Failure {
        Failure::Midway { error, hint: self.store.to_go_on("resume", &[self.id]) }
    }
}
