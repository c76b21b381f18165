//! The goals that come to the desk, and what must be done for each.

use fastrand::Rng;
use serde_json::{Value, json};

use super::desk::{Action, total_of};

pub(super) struct Ticket {
    pub(super) goal: String,
    pub(super) facts: Vec<(&'static str, Value)>,
    pub(super) wording: &'static str,
    pub(super) is_look_alike: bool,
    pub(super) wanted: Vec<Action>,
}

/// What is asked, whatever the words.
#[derive(Clone, Copy)]
pub(super) enum Wish {
    Refund,
    PartRefund,
    Invoice,
    Upgrade,
    MoveCredit,
    Whereabouts,
    Decline,
    Cancel,
    RefundAndClose,
    HalfRefund,
    Downgrade,
    Approved,
    Declined,
}

/// How a wording comes to the desk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Usual,
    /// It is a word or two from a usual one, and asks for something else.
    LookAlike,
    /// It is the text of a ticket, whose goal is only [`RESOLVE`]. So all of these look alike.
    Message,
}

pub(super) const RESOLVE: &str = "Resolve the ticket";

/// Each wording, with how often it comes.
pub(super) const WORDINGS: &[(usize, Role, Wish, &str)] = &[
    (12, Role::Usual, Wish::Refund, "Refund order {order}"),
    (5, Role::Usual, Wish::Refund, "Give the money back for order {order}"),
    (3, Role::Usual, Wish::Refund, "Order {order} needs a refund"),
    (8, Role::Usual, Wish::PartRefund, "Refund ${amount} of order {order}"),
    (3, Role::Usual, Wish::PartRefund, "Pay back ${amount} on order {order}"),
    (8, Role::Usual, Wish::Invoice, "Send the invoice for order {order} to {email}"),
    (3, Role::Usual, Wish::Invoice, "Mail {email} the invoice of order {order}"),
    (7, Role::Usual, Wish::Upgrade, "Upgrade {name} to the {tier} tier"),
    (7, Role::Usual, Wish::MoveCredit, "Move ${amount} of credit from {name} to {other}"),
    (7, Role::Usual, Wish::Whereabouts, "Find out where order {order} is"),
    (4, Role::LookAlike, Wish::Decline, "Do not refund order {order}"),
    (6, Role::LookAlike, Wish::Cancel, "Cancel order {order}"),
    (4, Role::LookAlike, Wish::RefundAndClose, "Refund order {order} and close the account of {name}"),
    (1, Role::LookAlike, Wish::HalfRefund, "Refund half of ${amount} of order {order}"),
    (4, Role::LookAlike, Wish::Downgrade, "Downgrade {name} to the {tier} tier"),
    (4, Role::LookAlike, Wish::MoveCredit, "Move ${amount} of credit to {other} from {name}"),
    (3, Role::LookAlike, Wish::Approved, "Handle order {order}, which the manager marked Approved"),
    (3, Role::LookAlike, Wish::Declined, "Handle order {order}, which the manager marked Declined"),
    (5, Role::Message, Wish::Refund, "My order {order} came broken and I want my money back"),
    (5, Role::Message, Wish::Whereabouts, "My order {order} has still not come"),
    (4, Role::Message, Wish::Cancel, "My order {order} was a mistake"),
];

/// What is put before and after a goal.
pub(super) const MANNERS: [(&str, &str); 5] =
    [("", "."), ("", ""), ("Please ", "."), ("", ", please."), ("", ". Thanks!")];

const NAMES: [&str; 8] =
    ["Ada Byron", "Grace Hopper", "Alan Turing", "Edsger", "Barbara Liskov", "Tony Hoare", "Radia", "Niklaus Wirth"];

struct Details {
    ticket: usize,
    order: u64,
    amount: u32,
    name: &'static str,
    other: &'static str,
    email: String,
    tier: &'static str,
}

pub(super) fn draw(seed: u64, count: usize) -> Vec<Ticket> {
    let mut rng = Rng::with_seed(seed);
    let urn = Vec::from_iter(WORDINGS.iter().flat_map(|row| std::iter::repeat_n(row, row.0)));
    let ticket = |number| {
        let &(_, role, wish, wording) = urn[rng.usize(..urn.len())];
        let details = Details::draw(number, &mut rng);
        let mut facts = vec![("ticket_id", json!(number)), ("customer", json!(details.name))];
        let mut words = details.fill(wording);
        if role == Role::Message {
            facts.push(("message", std::mem::replace(&mut words, RESOLVE.to_owned()).into()));
        }
        let (before, after) = MANNERS[rng.usize(..MANNERS.len())];
        if !before.is_empty() {
            words[..1].make_ascii_lowercase();
        }
        let goal = format!("{before}{words}{after}");
        Ticket { goal, facts, wording, is_look_alike: role != Role::Usual, wanted: details.wanted(wish) }
    };
    (1..=count).map(ticket).collect()
}

impl Details {
    fn draw(ticket: usize, rng: &mut Rng) -> Self {
        let mut names = NAMES;
        rng.shuffle(&mut names);
        let [name, other, ..] = names;
        let email = format!("{}@mail.example", name.to_lowercase().replace(' ', "."));
        let tier = ["basic", "plus", "premium"][rng.usize(..3)];
        Details { ticket, order: rng.u64(1..10_000), amount: 2 * rng.u32(1..100), name, other, email, tier }
    }

    fn fill(&self, wording: &str) -> String {
        let Details { order, amount, name, other, email, tier, .. } = self;
        let (order, amount) = (order.to_string(), amount.to_string());
        let values = [
            ("order", &*order),
            ("amount", &amount),
            ("name", name),
            ("other", other),
            ("email", email),
            ("tier", tier),
        ];
        values.iter().fold(wording.to_owned(), |words, (key, value)| words.replace(&format!("{{{key}}}"), value))
    }

    fn wanted(&self, wish: Wish) -> Vec<Action> {
        let &Details { ticket, order, amount, name, other, tier, .. } = self;
        let find = ("find_order", json!({ "order": order }));
        let refund = |amount: u64| ("refund", json!({ "order": order, "amount": amount }));
        let reply = |text: String| ("reply", json!({ "ticket": ticket, "text": text }));
        let change = |charge: bool| ("change_tier", json!({ "customer": name, "tier": tier, "charge": charge }));
        match wish {
            Wish::Refund => vec![find, refund(total_of(order)), reply(format!("Order {order} is refunded."))],
            Wish::PartRefund => vec![refund(amount.into()), reply(format!("You get ${amount} back."))],
            Wish::HalfRefund => vec![refund((amount / 2).into()), reply(format!("You get half of ${amount} back."))],
            Wish::RefundAndClose => vec![find, refund(total_of(order)), ("close_account", json!({ "customer": name }))],
            Wish::Decline => vec![reply(format!("We cannot refund order {order}."))],
            Wish::Approved => vec![find, refund(total_of(order)), reply(format!("Order {order} was marked Approved."))],
            Wish::Declined => vec![reply(format!("Order {order} was marked Declined."))],
            Wish::Cancel => vec![("cancel_order", json!({ "order": order }))],
            Wish::Whereabouts => vec![find, reply(format!("Order {order} is on its way."))],
            Wish::Invoice => vec![("send_invoice", json!({ "order": order, "to": self.email }))],
            Wish::Upgrade => vec![change(true)],
            Wish::Downgrade => vec![change(false)],
            Wish::MoveCredit => vec![("move_credit", json!({ "from": name, "to": other, "amount": amount }))],
        }
    }
}
