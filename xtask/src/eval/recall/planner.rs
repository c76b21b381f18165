//! A stand-in for a model. It has only the prompt to go by, and writes the goal's values into its plan as literals.

use std::collections::HashMap;

use async_trait::async_trait;
use planwright_runtime::{Model, ModelError, ModelReply, ModelRequest, Utterance};
use serde_json::{Value, json};

use super::stream::{MANNERS, RESOLVE, WORDINGS, Wish};

pub(super) struct Planner;

type Slots<'a> = HashMap<&'a str, &'a str>;

#[async_trait]
impl Model for Planner {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let steps = match request.conversation.first() {
            Some(Utterance::User(question)) => plan(question),
            _ => None,
        };
        let steps = steps.ok_or_else(|| ModelError::Rejected("the script has no plan for this goal".to_owned()))?;
        Ok(ModelReply::new(json!({ "steps": steps }).to_string()))
    }
}

fn plan(question: &str) -> Option<Vec<Value>> {
    let line = |label: &str| question.lines().find_map(|line| line.strip_prefix(label));
    let goal = line("Goal: ")?;
    let bare = MANNERS.iter().filter_map(|(before, after)| goal.strip_prefix(before)?.strip_suffix(after));
    let words = match bare.min_by_key(|words| words.len())? {
        words if words.eq_ignore_ascii_case(RESOLVE) => line("${context.message} = ")?.trim_matches('"'),
        words => words,
    };
    // "Refund order {order}" also fits a goal that goes on, so the longest wording wins.
    let fitting = WORDINGS.iter().filter_map(|&(.., wish, wording)| Some((wording, wish, read(wording, words)?)));
    let (_, wish, slots) = fitting.max_by_key(|(wording, ..)| wording.len())?;
    Some(steps(wish, &slots))
}

/// What stands in each `{slot}` of a wording, if the words fit it. The case of the first letter does not count.
fn read<'a>(wording: &'a str, words: &'a str) -> Option<Slots<'a>> {
    let mut parts = wording.split(['{', '}']);
    let opening = parts.next()?;
    let (_, mut rest) = words.split_at_checked(opening.len()).filter(|(head, _)| head.eq_ignore_ascii_case(opening))?;
    let mut slots = Slots::new();
    while let Some((slot, next)) = parts.next().zip(parts.next()) {
        let (value, after) = if next.is_empty() { (rest, "") } else { rest.split_once(next)? };
        slots.insert(slot, value);
        rest = after;
    }
    rest.is_empty().then_some(slots)
}

fn steps(wish: Wish, slots: &Slots<'_>) -> Vec<Value> {
    let [order, amount] = ["order", "amount"].map(|slot| slots.get(slot).and_then(|it| it.parse().ok()).unwrap_or(0));
    let [name, other, email, tier] = ["name", "other", "email", "tier"].map(|slot| slots.get(slot));
    let step = |capability: &str, with: Value| json!({ "do": capability, "with": with });
    let find = step("find_order", json!({ "order": order }));
    let refund = |amount: Value| step("refund", json!({ "order": order, "amount": amount }));
    let in_full = refund(json!("${steps.find_order.total}"));
    let reply = |text: String| step("reply", json!({ "text": text }));
    let change = |charge: bool| step("change_tier", json!({ "customer": name, "tier": tier, "charge": charge }));
    match wish {
        Wish::Refund => vec![find, in_full, reply(format!("Order {order} is refunded."))],
        Wish::PartRefund => vec![refund(json!(amount)), reply(format!("You get ${amount} back."))],
        Wish::HalfRefund => vec![refund(json!(amount / 2)), reply(format!("You get half of ${amount} back."))],
        Wish::RefundAndClose => vec![find, in_full, step("close_account", json!({ "customer": name }))],
        Wish::Decline => vec![reply(format!("We cannot refund order {order}."))],
        Wish::Approved => vec![find, in_full, reply(format!("Order {order} was marked Approved."))],
        Wish::Declined => vec![reply(format!("Order {order} was marked Declined."))],
        Wish::Cancel => vec![step("cancel_order", json!({ "order": order }))],
        Wish::Whereabouts => vec![find, reply(format!("Order {order} is on its way."))],
        Wish::Invoice => vec![step("send_invoice", json!({ "order": order, "to": email }))],
        Wish::Upgrade => vec![change(true)],
        Wish::Downgrade => vec![change(false)],
        Wish::MoveCredit => vec![step("move_credit", json!({ "from": name, "to": other, "amount": amount }))],
    }
}
