//! What users need to test their own implementations of the seams.

use std::{fmt, future::poll_fn, pin::Pin, task::Poll};

use planwright_engine_api::{CaseId, Timestamp};

use crate::{CaseStatus, CaseSummary, Claim, Commit, Journal, JournalError, Listing};

/// Holds a store, which must be empty, to the contract of [`Journal`]. It runs on any executor.
///
/// It sees one handle in one process, so a store needs tests of its own for crashes and for several processes.
///
/// # Panics
///
/// At the first breach of the contract, naming the rule.
pub async fn check_journal(journal: &dyn Journal) {
    let store = Store(journal);
    starts_empty(store).await;
    claims_are_exclusive(store).await;
    events_come_back_in_order(store).await;
    text_is_opaque(store).await;
    a_conflict_changes_nothing(store).await;
    summaries_follow_commits(store).await;
    listings_filter_and_page(store).await;
    the_backlog_is_what_needs_a_driver(store).await;
    letters_wait_until_consumed(store).await;
    letters_of_claimed_cases_come_together(store).await;
    rivals_have_one_winner(store).await;
    a_case_may_have_started_elsewhere(store).await;
    a_removed_case_leaves_nothing(store).await;
}

const NONE: [&str; 0] = [];

async fn starts_empty(store: Store<'_>) {
    assert_eq!(store.summaries(None).await, [], "the store must be empty when the check starts");
    assert_eq!(store.summaries(Some("absent")).await, [], "an unknown case has no summary");
    assert_eq!(store.read("absent", 0).await, NONE, "an unknown case has no events");
    assert_eq!(store.letters(Some("absent")).await, NONE, "an unknown case has no letters");
    assert_eq!(store.letters(None).await, NONE, "an empty store has no letters");
}

async fn claims_are_exclusive(store: Store<'_>) {
    let case = CaseId::from("claimed");
    let first = store.claim(&case).await;
    assert_eq!(first.case(), &case, "a claim names its case");
    for _ in 0..2 {
        let second = store.0.claim(&case).await.err();
        assert_eq!(second, Some(JournalError::Busy(case.clone())), "a live claim refuses every other");
    }
    let _other = store.claim("claimed-too").await;
    assert_eq!(store.summaries(None).await, [], "a claim alone does not create a case");

    drop(first);
    assert_eq!(store.0.claim(&case).await.err(), None, "a claim has ended for any call that follows its drop");
}

async fn events_come_back_in_order(store: Store<'_>) {
    let events = ["1", "2", "3", "4", "5", "6"];
    let (claim, neighbour) = (store.claim("ordered").await, store.claim("ordered-too").await);
    store.append(&claim, commit(0, &events[..3])).await;
    store.append(&neighbour, commit(0, &["other"])).await;
    store.append(&claim, commit(3, &events[3..4])).await;
    drop(claim);
    store.append(&store.claim("ordered").await, commit(4, &events[4..])).await;

    for after in 0..=events.len() {
        let read = store.read("ordered", after as u64).await;
        assert_eq!(read, events[after..], "`read` gives the events that follow the first {after}");
    }
    for after in [7, u64::MAX] {
        assert_eq!(store.read("ordered", after).await, NONE, "there are no events beyond the last");
    }
    assert_eq!(store.read("ordered-too", 0).await, ["other"], "each case has events of its own");
}

async fn text_is_opaque(store: Store<'_>) {
    let long = "long ".repeat(100_000);
    let texts = ["", " padded\t", r#"{"text":"a\nb"}"#, "'; -- %_\\", "żółć 潮 🌊", "007", &long, ""];
    for case in ["Opaque", "opaque", "../o p'a%q/🌊", "1", "01"] {
        store.append(&store.claim(case).await, commit(0, &texts)).await;
        assert!(store.read(case, 0).await == texts, "the events of `{case}` must come back exactly as given");
    }
    for text in texts {
        store.post("opaque", text).await;
    }
    assert!(store.letters(Some("opaque")).await == texts, "letters must come back exactly as given");
}

async fn a_conflict_changes_nothing(store: Store<'_>) {
    let claim = store.claim("conflict").await;
    let conflict = |expected, found| Err(JournalError::Conflict { case: "conflict".into(), expected, found });
    let early = store.0.append(&claim, commit(1, &["early"])).await;
    assert_eq!(early, conflict(1, 0), "only a commit that expects 0 creates a case");
    assert_eq!(store.summaries(Some("conflict")).await, [], "a refused commit creates no case");

    store.append(&claim, commit(0, &["a", "b"])).await;
    store.post("conflict", "kept").await;
    let (before, letters) = (store.summaries(Some("conflict")).await, store.numbers("conflict").await);
    for expected in [0, 1, 3, u64::MAX] {
        let stale = Commit { status: CaseStatus::Failed, ..commit(expected, &["stale"]) }.consuming(letters.clone());
        let answer = store.0.append(&claim, stale).await;
        assert_eq!(answer, conflict(expected, 2), "a commit must expect exactly the events that there are");
    }
    assert_eq!(store.read("conflict", 0).await, ["a", "b"], "a refused commit adds no event");
    assert_eq!(store.letters(Some("conflict")).await, ["kept"], "a refused commit consumes no letter");
    assert_eq!(store.summaries(Some("conflict")).await, before, "a refused commit leaves the summary alone");
    store.append(&claim, commit(2, &["c"])).await;
}

async fn summaries_follow_commits(store: Store<'_>) {
    use CaseStatus::{Cancelled, Completed, Failed, Planned, Running, Waiting};
    let at = |seconds: u64| Timestamp::from_millis(1_800_000_000_000 + seconds * 1000);
    let commit = |expected, status, at| Commit::new("tides", expected, vec!["event".to_owned()], status, at);

    // Neither the names, nor the claims, nor the last commits are in the order in which the cases began.
    let (younger, older) = (store.claim("a-younger").await, store.claim("z-older").await);
    store.append(&older, commit(0, Running, at(0))).await;
    store.append(&younger, commit(0, Running, at(1))).await;
    let number = store.summaries(Some("z-older")).await[0].number;
    for (n, status) in (1..).zip([Planned, Running, Waiting, Completed, Failed, Cancelled]) {
        store.append(&older, commit(n, status, at(n + 1))).await;
        let (id, name) = (older.case().clone(), "tides".to_owned());
        let summary = CaseSummary { id, number, name, status, driven: true, started: at(0), updated: at(n + 1) };
        assert_eq!(store.summaries(Some("z-older")).await, [summary], "a summary follows the last commit");
    }

    drop(older);
    let all = store.summaries(None).await;
    let newest: Vec<_> = all.iter().rev().take(2).map(|summary| (summary.id.as_str(), summary.driven)).collect();
    let rule = "summaries come oldest first, and a case is driven only while it is claimed";
    assert_eq!(newest, [("a-younger", true), ("z-older", false)], "{rule}");
}

async fn listings_filter_and_page(store: Store<'_>) {
    use CaseStatus::{Completed, Waiting};
    for (case, name, status) in
        [("p3", "paged", Waiting), ("p2", "paged", Completed), ("q", "other", Waiting), ("p1", "paged", Waiting)]
    {
        store.append(&store.claim(case).await, Commit { name: name.to_owned(), status, ..commit(0, &["a"]) }).await;
    }
    let paged = || Listing::all().name("paged");
    assert_eq!(ids(&store.list(paged()).await), ["p3", "p2", "p1"], "a listing keeps to its definition");
    assert_eq!(ids(&store.list(Listing::case("q").name("paged")).await), NONE, "every condition must hold");

    assert_eq!(ids(&store.list(paged().unfinished()).await), ["p3", "p1"], "a listing may leave out what has ended");
    let newest = store.list(paged().newest_first().limit(2)).await;
    assert_eq!(ids(&newest), ["p1", "p2"], "a listing may begin with the newest");
    let rest = store.list(paged().newest_first().after(newest[1].number)).await;
    assert_eq!(ids(&rest), ["p3"], "pages follow the order of their listing");

    let page = |after| store.list(paged().status(Waiting).after(after).limit(1));
    let first = page(0).await;
    assert_eq!(ids(&first), ["p3"], "a page has the oldest cases that match");
    must("remove", store.0.remove(&store.claim("p3").await).await);
    let second = page(first[0].number).await;
    assert_eq!(ids(&second), ["p1"], "a page follows the last, even if the case that ended that one is gone");
    assert_eq!(page(second[0].number).await, [], "the pages end");
    assert_eq!(page(u64::MAX).await, [], "the pages end");
}

async fn the_backlog_is_what_needs_a_driver(store: Store<'_>) {
    use CaseStatus::{Completed, Running, Waiting};
    let at = Timestamp::from_millis;
    let step = async |case, expected, status, timer: Option<u64>| {
        let commit = Commit::new("due", expected, vec!["event".to_owned()], status, at(1)).waking(timer.map(at));
        store.append(&store.claim(case).await, commit).await;
    };
    let backlog = async |now| {
        let backlog = must("backlog", store.0.backlog(Some("due"), at(now)).await);
        (ids(&backlog.cases).join(" "), backlog.next.map(Timestamp::millis))
    };
    step("late", 0, Waiting, Some(30)).await;
    step("soon", 0, Waiting, Some(20)).await;
    step("idle", 0, Waiting, None).await;
    step("left", 0, Running, Some(25)).await;
    step("over", 0, Completed, Some(10)).await;
    assert_eq!(backlog(19).await, ("left".into(), Some(20)), "a running case is due at once, and an ended one never");
    assert_eq!(backlog(20).await, ("soon left".into(), Some(30)), "a case is due from its timer on");

    let driven = store.claim("left").await;
    for case in ["idle", "idle", "soon", "left", "q"] {
        store.post(case, "wake up").await;
    }
    assert_eq!(backlog(u64::MAX).await, ("late soon idle".into(), None), "a letter needs a driver, unless it has one");

    step("late", 1, Waiting, Some(40)).await;
    assert_eq!(backlog(30).await, ("soon idle".into(), Some(40)), "only the last commit says when a case is due");

    let foreign = Commit::new("other", 0, vec!["event".to_owned()], Waiting, at(1)).waking(Some(at(35)));
    store.append(&store.claim("foreign").await, foreign).await;
    assert_eq!(backlog(35).await, ("soon idle".into(), Some(40)), "a name keeps out the cases of other definitions");
    let of_all = async |now| must("backlog", store.0.backlog(None, at(now)).await);
    assert_eq!(of_all(30).await.next, Some(at(35)), "with no name, the timers of every definition count");
    let due = ids(&of_all(35).await.cases).join(" ");
    assert!(due.ends_with("soon idle foreign"), "with no name, the cases of every definition count: {due}");
    drop(driven);
    for case in ["late", "soon", "idle", "left", "q", "foreign"] {
        must("remove", store.0.remove(&store.claim(case).await).await);
    }
    assert_eq!(backlog(0).await, (String::new(), None), "a removed case is never due");
}

async fn letters_wait_until_consumed(store: Store<'_>) {
    for text in ["first", "same", "same"] {
        store.post("mail", text).await;
    }
    assert_eq!(store.summaries(Some("mail")).await, [], "a letter alone does not create a case");
    assert_eq!(store.letters(Some("mail")).await, ["first", "same", "same"], "letters come oldest first");
    let numbers = store.numbers("mail").await;
    assert!(numbers.is_sorted_by(|a, b| a < b), "a later letter has a higher number, but they are {numbers:?}");

    let claim = store.claim("mail").await;
    store.append(&claim, commit(0, &["a"]).consuming(vec![numbers[1]])).await;
    assert_eq!(store.numbers("mail").await, [numbers[0], numbers[2]], "a commit consumes the letters that it names");
    store.append(&claim, commit(1, &["b"]).consuming(vec![numbers[0], numbers[2]])).await;
    assert_eq!(store.letters(Some("mail")).await, NONE, "a commit consumes the letters that it names");

    store.post("mail", "later").await;
    let later = store.numbers("mail").await;
    assert!(matches!(later[..], [number] if number > numbers[2]), "a letter's number is never given out again");
}

async fn letters_of_claimed_cases_come_together(store: Store<'_>) {
    let (one, _two) = (store.claim("inbox-1").await, store.claim("inbox-2").await);
    for (case, text) in [("inbox-2", "a"), ("unclaimed", "b"), ("inbox-1", "c"), ("inbox-2", "d")] {
        store.post(case, text).await;
    }
    let letters = must("letters", store.0.letters(None).await);
    let letters: Vec<_> = letters.iter().map(|letter| (letter.case.as_str(), letter.text.as_str())).collect();
    let rule = "`letters(None)` gives the letters of the claimed cases, oldest first";
    assert_eq!(letters, [("inbox-2", "a"), ("inbox-1", "c"), ("inbox-2", "d")], "{rule}");
    drop(one);
    assert_eq!(store.letters(None).await, ["a", "d"], "{rule}");
}

async fn rivals_have_one_winner(store: Store<'_>) {
    let case = CaseId::from("contested");
    let claims = together((0..8).map(|_| store.0.claim(&case))).await;
    let claims: Vec<Claim> = claims.into_iter().flatten().collect();
    assert_eq!(claims.len(), 1, "of the claims that are made at once, exactly one succeeds");

    let bystander = store.claim("bystander").await;
    let texts = ["a", "b", "c", "d"];
    let rivals = texts.map(|text| store.0.append(&claims[0], commit(0, &[text, text])));
    let mut answers = together(rivals.into_iter().chain([store.0.append(&bystander, commit(0, &["safe"]))])).await;
    assert_eq!(answers.pop(), Some(Ok(())), "a conflict in one case does not fail a commit to another");
    let winners: Vec<_> = texts.iter().zip(&answers).filter(|(_, answer)| answer.is_ok()).collect();
    let [(&winner, _)] = winners[..] else { panic!("exactly one of rival commits succeeds, but got {answers:?}") };
    assert_eq!(store.read(&case, 0).await, [winner, winner], "only the commit that succeeded is stored");
    assert_eq!(store.read("bystander", 0).await, ["safe"], "a confirmed commit is stored");
}

async fn a_case_may_have_started_elsewhere(store: Store<'_>) {
    let (claim, at) = (store.claim("moved").await, Timestamp::from_millis);
    store.append(&claim, Commit { at: at(20), ..commit(0, &["a"]) }.started(at(10))).await;
    store.append(&claim, Commit { at: at(30), ..commit(1, &["b"]) }.started(at(5))).await;
    let times: Vec<_> = store.summaries(Some("moved")).await.iter().map(|it| (it.started, it.updated)).collect();
    assert_eq!(times, [(at(10), at(30))], "only the first commit says when a case started");
}

async fn a_removed_case_leaves_nothing(store: Store<'_>) {
    let (kept, claim) = (store.claim("kept").await, store.claim("removed").await);
    for claim in [&kept, &claim] {
        store.append(claim, commit(0, &["a", "b"])).await;
        store.append(claim, commit(2, &["c"])).await;
        store.post(claim.case(), "unread").await;
    }
    let (mut others, numbers) = (store.summaries(None).await, store.numbers("removed").await);
    others.retain(|summary| summary.id != "removed");

    must("remove", store.0.remove(&claim).await);
    assert_eq!(store.summaries(None).await, others, "a removed case has no summary, and the others keep theirs");
    assert_eq!(store.read("removed", 0).await, NONE, "a removed case has no events");
    assert_eq!(store.letters(Some("removed")).await, NONE, "a removed case has no letters");
    assert_eq!(store.read("kept", 0).await, ["a", "b", "c"], "other cases keep their events");
    assert_eq!(store.letters(Some("kept")).await, ["unread"], "other cases keep their letters");
    assert!(store.0.claim(claim.case()).await.is_err(), "a claim outlasts the removal of its case");

    store.post("removed", "stray").await;
    assert!(store.numbers("removed").await > numbers, "a letter's number is never given out again");
    must("remove", store.0.remove(&claim).await);
    assert_eq!(store.letters(Some("removed")).await, NONE, "letters are removed even where there is no case");
    store.append(&claim, commit(0, &["new"])).await;
    assert_eq!(store.read("removed", 0).await, ["new"], "the id of a removed case can be used again");
}

/// A journal whose calls are all expected to succeed.
#[derive(Clone, Copy)]
struct Store<'a>(&'a dyn Journal);

impl Store<'_> {
    async fn claim(self, case: &str) -> Claim {
        must("claim", self.0.claim(&case.into()).await)
    }

    async fn append(self, claim: &Claim, commit: Commit) {
        must("append", self.0.append(claim, commit).await);
    }

    async fn read(self, case: &str, after: u64) -> Vec<String> {
        must("read", self.0.read(&case.into(), after).await)
    }

    async fn summaries(self, case: Option<&str>) -> Vec<CaseSummary> {
        self.list(case.map_or_else(Listing::all, Listing::case)).await
    }

    async fn list(self, listing: Listing) -> Vec<CaseSummary> {
        must("summaries", self.0.summaries(&listing).await)
    }

    async fn post(self, case: &str, text: &str) {
        must("post", self.0.post(&case.into(), text.to_owned()).await);
    }

    async fn letters(self, case: Option<&str>) -> Vec<String> {
        let letters = must("letters", self.0.letters(case.map(CaseId::from).as_ref()).await);
        letters.into_iter().map(|letter| letter.text).collect()
    }

    async fn numbers(self, case: &str) -> Vec<u64> {
        must("letters", self.0.letters(Some(&case.into())).await).iter().map(|letter| letter.number).collect()
    }
}

#[track_caller]
pub(super) fn must<T>(method: &str, answer: Result<T, impl fmt::Display>) -> T {
    answer.unwrap_or_else(|error| panic!("`{method}` had to succeed, but failed: {error}"))
}

fn ids(cases: &[CaseSummary]) -> Vec<&str> {
    cases.iter().map(|case| case.id.as_str()).collect()
}

fn commit(expected: u64, events: &[&str]) -> Commit {
    let events = events.iter().map(|&event| event.to_owned()).collect();
    Commit::new("conformance", expected, events, CaseStatus::Running, Timestamp::from_millis(1))
}

/// Awaits calls side by side, with no help from an executor.
pub(super) async fn together<F: Future + Unpin>(calls: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut calls: Vec<_> = calls.into_iter().map(|call| (call, None)).collect();
    poll_fn(|context| {
        let mut all = Poll::Ready(());
        for (call, answer) in calls.iter_mut().filter(|(_, answer)| answer.is_none()) {
            match Pin::new(call).poll(context) {
                Poll::Ready(output) => *answer = Some(output),
                Poll::Pending => all = Poll::Pending,
            }
        }
        all
    })
    .await;
    calls.into_iter().filter_map(|(_, answer)| answer).collect()
}
