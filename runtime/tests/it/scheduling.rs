//! A scheduler's calls, made by hand: late, twice, and by processes that die.

use std::{
    sync::{Arc, Mutex, mpsc::channel},
    time::Duration,
};

use async_trait::async_trait;
use futures_util::future::join_all;
use planwright_runtime::{
    BoxError, Cancel, Capability, CaseId, CaseStatus, Definition, Delivery, Engine, EngineError, Executor, Goal, Job,
    JournalError, NewCase, Scheduler, Step, StepStatus, Ticket, VolatileJournal, WaitingKind, WorkError, Worker,
    testing::ScriptedModel,
};
use serde_json::{Value, json};
use tokio::time::sleep;

const WORK: Duration = Duration::from_secs(20);

/// What all processes share. It is their scheduler, which only takes notes, and their worker, which is slow.
#[derive(Clone)]
struct Site {
    definition: Definition,
    journal: Arc<VolatileJournal>,
    woken: Arc<Mutex<Vec<CaseId>>>,
    ledger: Arc<Mutex<Vec<String>>>,
}

#[async_trait]
impl Scheduler for Site {
    async fn wake(&self, case: &CaseId) -> Result<(), BoxError> {
        self.woken.lock().unwrap().push(case.clone());
        Ok(())
    }
}

#[async_trait]
impl Worker for Site {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        self.ledger.lock().unwrap().push(format!("{} began", job.step));
        sleep(WORK).await;
        self.ledger.lock().unwrap().push(format!("{} ended", job.step));
        Ok(json!(job.step))
    }
}

impl Site {
    fn new(steps: Value) -> Site {
        let definition = json!({
            "name": "site",
            "capabilities": {
                "pay": { "queue": "bank" },
                "read": { "risk": "read" },
                "sum": { "worker": { "wait": { "for": "3h" } } },
            },
            "goals": { "goal": { "steps": steps } },
        });
        let definition = serde_json::from_value(definition).unwrap();
        Site { definition, journal: Arc::default(), woken: Arc::default(), ledger: Arc::default() }
    }

    fn builder(&self) -> planwright_runtime::EngineBuilder {
        let builder = Engine::builder().definition(self.definition.clone()).store(Arc::clone(&self.journal));
        builder.worker("pay", self.clone()).worker("read", self.clone())
    }

    fn alone(&self) -> Engine {
        self.builder().build().unwrap()
    }

    fn client(&self) -> Engine {
        self.builder().scheduler(self.clone()).build().unwrap()
    }

    fn process(&self) -> Executor {
        Executor::new(self.alone(), "process")
    }

    /// Starts the case `c`, and advances it.
    async fn first_tickets(&self) -> Vec<Ticket> {
        self.client().start(NewCase::new().id("c")).await.unwrap();
        self.process().advance(&id(), 0).await.unwrap().tickets
    }

    /// A process begins the attempt, and dies.
    async fn die_during(&self, ticket: &Ticket) {
        let (site, ticket) = (self.clone(), ticket.clone());
        let life = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
            runtime.unwrap().block_on(async { tokio::time::timeout(WORK / 2, site.process().perform(&ticket)).await })
        };
        std::thread::spawn(life).join().unwrap().unwrap_err();
    }

    fn spawn(&self, process: &Executor, ticket: &Ticket) -> tokio::task::JoinHandle<Result<(), EngineError>> {
        let (process, ticket) = (process.clone(), ticket.clone());
        tokio::spawn(async move { process.perform(&ticket).await })
    }

    fn ledger(&self) -> Vec<String> {
        self.ledger.lock().unwrap().clone()
    }

    async fn statuses(&self) -> Vec<StepStatus> {
        self.alone().report("c").await.unwrap().steps().map(|step| step.status).collect()
    }
}

fn id() -> CaseId {
    "c".into()
}

fn steps(tickets: &[Ticket]) -> Vec<&str> {
    tickets.iter().map(|ticket| ticket.step.as_str()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_case_runs_by_tickets_and_leaves_its_timers_to_the_scheduler() {
    let site = Site::new(json!([{ "do": "pay" }, { "do": "read", "after": [] }, { "do": "sum" }]));
    let handle = site.client().start(NewCase::new().id("c")).await.unwrap();
    assert_eq!((site.woken.lock().unwrap().clone(), site.ledger()), (vec![id()], vec![]));

    let tickets = site.process().advance(&id(), 0).await.unwrap().tickets;
    assert_eq!(steps(&tickets), ["pay", "read"]);
    assert_eq!([tickets[0].queue.as_deref(), tickets[1].queue.as_deref()], [Some("bank"), None]);
    assert_eq!(steps(&site.process().advance(&id(), tickets[0].seq).await.unwrap().tickets), ["read"]);
    for ticket in &tickets {
        site.process().perform(ticket).await.unwrap();
    }
    let advanced = site.process().advance(&id(), 0).await.unwrap();
    assert_eq!(
        (advanced.status, advanced.again_in.map(|it| it.as_secs_f32().round())),
        (CaseStatus::Waiting, Some(10_800.0))
    );
    assert_eq!(handle.outcome().await.unwrap().waiting[0].kind, WaitingKind::Timer);
}

#[tokio::test(start_paused = true)]
async fn a_ticket_that_is_performed_again_and_again_runs_once() {
    let site = Site::new(json!([{ "do": "pay" }]));
    let (ticket, process) = (&site.first_tickets().await[0], site.process());
    let rivals = [site.process(), process.clone(), process];
    let outcomes = join_all(rivals.iter().map(|process| process.perform(ticket))).await;
    let busy = Err(JournalError::Busy(id()).into());
    assert_eq!(outcomes, [Ok(()), busy.clone(), busy]);

    site.process().perform(ticket).await.unwrap();
    assert!(site.process().advance(&id(), 0).await.unwrap().is_over);
    site.process().perform(ticket).await.unwrap();
    assert_eq!(site.ledger(), ["pay began", "pay ended"]);
}

#[tokio::test(start_paused = true)]
async fn after_a_death_a_write_is_in_doubt_and_a_read_gets_a_new_ticket() {
    for is_mark_read in [false, true] {
        let site = Site::new(json!([{ "do": "pay" }, { "do": "read", "after": [] }]));
        for ticket in &site.first_tickets().await {
            site.die_during(ticket).await;
            if is_mark_read {
                site.process().advance(&id(), 0).await.unwrap();
            }
            site.process().perform(ticket).await.unwrap();
        }
        let tickets = site.process().advance(&id(), 0).await.unwrap().tickets;
        assert_eq!((steps(&tickets), tickets[0].attempt), (vec!["read"], 2));
        assert_eq!(site.statuses().await, [StepStatus::InDoubt, StepStatus::Running]);
        assert_eq!(site.ledger(), ["pay began", "read began"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_withdraws_what_is_queued_stops_a_read_and_lets_a_write_finish() {
    let site = Site::new(json!([{ "do": "pay" }, { "do": "read", "after": [] }, { "do": "pay", "after": [] }]));
    let (tickets, process) = (site.first_tickets().await, site.process());
    let running = [site.spawn(&process, &tickets[0]), site.spawn(&process, &tickets[1])];
    sleep(WORK / 2).await;
    site.client().send("c", Cancel::new()).await.unwrap();
    assert!(!site.process().advance(&id(), 0).await.unwrap().is_over);
    assert_eq!(site.statuses().await, [StepStatus::Running, StepStatus::Cancelled, StepStatus::Cancelled]);

    join_all(running).await;
    site.process().perform(&tickets[2]).await.unwrap();
    assert_eq!(site.process().advance(&id(), 0).await.unwrap().status, CaseStatus::Cancelled);
    assert_eq!(site.ledger(), ["pay began", "read began", "pay ended"]);
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_waits_for_a_write_and_gives_up_a_read() {
    let site = Site::new(json!([{ "do": "pay" }, { "do": "read", "after": [] }]));
    let (tickets, process) = (site.first_tickets().await, site.process());
    tickets.iter().for_each(|ticket| _ = site.spawn(&process, ticket));
    sleep(WORK / 2).await;
    process.shutdown().await;
    assert_eq!(site.ledger(), ["pay began", "read began", "pay ended"]);
    assert_eq!(process.advance(&id(), 0).await, Err(EngineError::ShutDown));
    assert_eq!(steps(&site.process().advance(&id(), 0).await.unwrap().tickets), ["read"]);
}

#[tokio::test(start_paused = true)]
async fn an_engine_with_no_scheduler_leaves_the_case_alone_until_it_takes_it_back() {
    let site = Site::new(json!([{ "do": "pay" }, { "do": "pay", "after": [] }]));
    let (tickets, engine) = (site.first_tickets().await, site.alone());
    assert_eq!(engine.resume("c").await.unwrap_err(), EngineError::HandedOver(id()));
    let recovery = engine.recover().await.unwrap();
    assert!(recovery.resumed.is_empty() && recovery.stuck.is_empty());
    assert!(matches!(
        engine.send("c", planwright_runtime::ExternalSignal::new("news")).await,
        Ok(Delivery::HandedOver)
    ));

    let running = site.spawn(&site.process(), &tickets[0]);
    sleep(WORK / 2).await;
    assert_eq!(engine.take_back("c").await.unwrap_err(), JournalError::Busy(id()).into());
    running.await.unwrap().unwrap();
    assert_eq!(engine.take_back("c").await.unwrap().outcome().await.unwrap().status, CaseStatus::Completed);
    site.process().perform(&tickets[1]).await.unwrap();
    assert_eq!(site.ledger(), ["pay began", "pay ended", "pay-2 began", "pay-2 ended"]);
}

#[tokio::test(start_paused = true)]
async fn a_fork_does_not_run_the_write_that_its_original_has_queued() {
    let site = Site::new(json!([{ "do": "pay" }]));
    let ticket = &site.first_tickets().await[0];
    let fork = site.client().fork("c", ticket.seq, None).await.unwrap();
    site.client().resume(&fork).await.unwrap();
    let advanced = site.process().advance(&fork, 0).await.unwrap();
    assert_eq!((advanced.status, advanced.tickets), (CaseStatus::Waiting, vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_may_call_a_model_stays_with_the_driver_and_holds_up_no_ticket() {
    let site = Site::new(json!([{ "do": "read" }, { "do": "pay", "after": [] }]));
    let builder = || site.builder().model("model", ScriptedModel::new());
    builder().scheduler(site.clone()).build().unwrap().start(NewCase::new().id("c")).await.unwrap();
    let process = Executor::new(builder().build().unwrap(), "process");
    let advanced = process.advance(&id(), 0).await.unwrap();
    assert_eq!((steps(&advanced.tickets), advanced.again_in), (vec!["pay"], Some(Duration::ZERO)));
    assert_eq!(site.ledger(), ["read began"]);

    let elsewhere = Executor::new(builder().build().unwrap(), "another");
    assert_eq!(elsewhere.advance(&id(), advanced.tickets[0].seq).await.unwrap().again_in, None);
    assert_eq!(site.statuses().await, [StepStatus::Completed, StepStatus::Running]);
}

#[tokio::test(start_paused = true)]
async fn one_process_wakes_a_forgotten_case_ever_more_rarely_and_no_other_case() {
    let site = Site::new(json!([{ "do": "pay" }]));
    site.alone().start(NewCase::new().id("own")).await.unwrap().stop();
    site.first_tickets().await;
    site.woken.lock().unwrap().clear();
    let processes = [site.process(), site.process()];
    _ = tokio::time::timeout(Duration::from_secs(100), join_all(processes.iter().map(|it| it.remind(&site)))).await;
    assert_eq!(*site.woken.lock().unwrap(), [id(), id(), id()], "after 10 s, 30 s and 70 s");
}

#[tokio::test(start_paused = true)]
async fn a_process_is_not_misled_by_an_earlier_case_of_the_same_id() {
    let (site, goal) = (Site::new(json!([{ "do": "pay" }])), Goal::new("more", "").steps([Step::new("look")]));
    let process = site.process();
    process.perform(&site.first_tickets().await[0]).await.unwrap();
    assert!(process.advance(&id(), 0).await.unwrap().is_over);
    site.alone().prune(Duration::ZERO).await.unwrap();

    let look = Capability::new("look", "").read_only();
    let client = site.builder().capability(look, || async { Ok(1) }).scheduler(site.clone()).build().unwrap();
    client.start(NewCase::from(goal).id("c")).await.unwrap();
    let error = process.advance(&id(), 0).await.unwrap_err();
    assert!(error.to_string().contains("`look` has no worker"), "{error}");
}

#[tokio::test(start_paused = true)]
async fn no_attempt_begins_while_a_cancellation_waits_in_the_mailbox() {
    let site = Site::new(json!([{ "do": "pay" }]));
    let ticket = &site.first_tickets().await[0];
    assert_eq!(site.alone().report("c").await.unwrap().step("pay").unwrap().queue.as_deref(), Some("bank"));
    site.alone().send("c", Cancel::new()).await.unwrap();
    site.process().perform(ticket).await.unwrap();
    assert_eq!(
        (site.process().advance(&id(), 0).await.unwrap().status, site.ledger()),
        (CaseStatus::Cancelled, vec![])
    );
}

#[tokio::test(start_paused = true)]
async fn an_import_is_not_with_the_scheduler_until_it_is_resumed() {
    let (site, copy) = (Site::new(json!([{ "do": "pay" }])), CaseId::from("copy"));
    site.first_tickets().await;
    site.client().import(&site.client().export("c").await.unwrap(), Some(copy.clone())).await.unwrap();
    let advanced = site.process().advance(&copy, 0).await.unwrap();
    assert_eq!((advanced.is_over, advanced.tickets), (true, vec![]));
    site.client().resume(&copy).await.unwrap();
    assert_eq!(steps(&site.process().advance(&copy, 0).await.unwrap().tickets), ["pay"]);
}

#[tokio::test(start_paused = true)]
async fn the_attempt_of_a_frozen_process_times_out_and_its_late_result_settles_the_doubt() {
    let site = Site::new(json!([{ "do": "pay" }]));
    let (ticket, process) = (site.first_tickets().await.remove(0), site.process());
    let (frozen, its_ticket, (has_begun, begun), (thaw, thawed)) =
        (site.process(), ticket.clone(), channel(), channel());
    let life = std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
        let freeze = async {
            sleep(WORK / 2).await;
            has_begun.send(()).unwrap();
            thawed.recv().unwrap_or(());
        };
        runtime.unwrap().block_on(async { tokio::join!(frozen.perform(&its_ticket), freeze).0 })
    });
    begun.recv().unwrap();
    sleep(Duration::from_secs(60)).await;
    assert_eq!(process.perform(&ticket).await, Err(JournalError::Busy(id()).into()));
    sleep(Duration::from_secs(20)).await;
    process.perform(&ticket).await.unwrap();
    process.advance(&id(), 0).await.unwrap();
    assert_eq!(site.statuses().await, [StepStatus::InDoubt]);

    thaw.send(()).unwrap();
    life.join().unwrap().unwrap();
    assert_eq!(process.advance(&id(), 0).await.unwrap().status, CaseStatus::Completed);
    assert_eq!(site.ledger(), ["pay began", "pay ended"]);
}

#[tokio::test(start_paused = true)]
async fn a_case_is_not_taken_back_from_a_driver_that_works_for_the_scheduler_on_the_same_engine() {
    let site = Site::new(json!([{ "do": "read" }, { "do": "pay", "after": [] }]));
    let builder = || site.builder().model("model", ScriptedModel::new());
    builder().scheduler(site.clone()).build().unwrap().start(NewCase::new().id("c")).await.unwrap();
    let engine = builder().build().unwrap();
    Executor::new(engine.clone(), "process").advance(&id(), 0).await.unwrap();
    assert_eq!(engine.take_back("c").await.unwrap_err(), JournalError::Busy(id()).into());
}

#[tokio::test(start_paused = true)]
async fn an_engine_with_a_scheduler_hands_over_the_cases_that_other_drivers_have_left() {
    let site = Site::new(json!([{ "do": "pay" }, { "do": "pay" }]));
    let handle = site.alone().start(NewCase::new().id("c")).await.unwrap();
    sleep(WORK / 2).await;
    handle.stop();
    assert!(!handle.outcome().await.unwrap().handed_over);

    _ = tokio::time::timeout(Duration::from_secs(100), site.client().tend(Duration::from_secs(1))).await;
    assert_eq!(*site.woken.lock().unwrap(), [id()]);
    assert_eq!(steps(&site.process().advance(&id(), 0).await.unwrap().tickets), ["pay-2"]);
    assert_eq!(site.ledger(), ["pay began", "pay ended"]);
}
