//! The little that recall knows of English. In another language, fewer goals match.

/// Words in lower case, with spaces between them.
pub(super) struct Words(&'static str);

impl Words {
    pub(super) fn has(&self, word: &str) -> bool {
        self.0.split_whitespace().any(|own| own.eq_ignore_ascii_case(word))
    }
}

/// Words that say whether, when, which way or how many. They are never particulars, however they are written.
pub(super) const GRAMMAR: Words = Words(
    "no not never nor neither none nothing nobody don't doesn't didn't won't can't cannot isn't shouldn't mustn't \
     without except unless if only but and or then else instead also again \
     to from for of in into on onto off out at by with via up down over under above below before after until since \
     between within about against per than \
     all any each every both some everyone everybody everything anyone anybody someone \
     i me us you him her it them this that these those my our your his its their \
     now today tomorrow yesterday later first last next more less",
);

/// Words that leave it to the model to weigh values, and so to choose what is done.
pub(super) const WEIGHING: Words = Words(
    "if unless whether or either otherwise depending whichever between than \
     larger largest bigger biggest greater greatest smaller smallest lesser least most max maximum min minimum \
     higher highest lower lowest cheaper cheapest dearer dearest better best worse worst \
     older oldest newer newest earlier earliest later latest longer longest shorter shortest",
);

/// Between two numbers, these stand for all the others.
pub(super) const RANGES: Words = Words("to through thru till until - –");

pub(super) const ARTICLES: Words = Words("a an the");

/// What a request may begin with, and be the same request.
pub(super) const OPENINGS: &[&str] = &[
    "hi",
    "hello",
    "kindly",
    "can you",
    "could you",
    "will you",
    "would you",
    "i need you to",
    "i want you to",
    "i would like you to",
];

/// What it may end with, after a comma or a full stop.
pub(super) const CLOSINGS: &[&str] = &["thanks", "many thanks", "thank you"];

/// After the first word of a sentence, these show that it is a name and no verb.
pub(super) const AFTER_A_NAME: Words = Words("'s wants needs asks asked says said reports has would");

/// What an identifier is called.
pub(super) const IDENTIFIERS: Words = Words("id ids uuid guid ref reference email phone");
/// Those whom a name or a number identifies.
pub(super) const PEOPLE: Words = Words("customer client user member sender requester recipient");
/// What a number identifies.
pub(super) const RECORDS: Words = Words("account booking case invoice issue order request ticket");
/// Inputs at which a name is somebody's.
pub(super) const ADDRESSEES: Words = Words("to from cc");
/// What a number that counts or measures is called.
pub(super) const QUANTITIES: Words = Words("amount count n number qty quantity sum times total");
/// What a plan is likely to have been chosen by.
pub(super) const CLASSES: Words = Words(
    "action category class decision error intent kind level outcome plan priority reason severity state status tier \
     type verdict",
);
/// Inputs that say why a step is taken, and have no bearing on what it does.
pub(super) const REMARKS: Words = Words("comment explanation justification memo note notes reason remark why");
/// What holds somebody's own words, however few.
pub(super) const WRITINGS: Words =
    Words("body comment complaint content description instruction message note question request subject text");
/// What differs between any two cases.
pub(super) const CLOCKS: Words = Words("now today timestamp");
