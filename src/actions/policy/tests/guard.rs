use super::ven;
use crate::actions::policy::guard::{AllowedList, Proposal, hold_reason};
use crate::domain::AskFirst::{Always, Never, New};
use crate::domain::HoldReason::{self, *};
use crate::domain::{Audience, Party, Subject};

const LISTED: i64 = 1;
const OWNER: i64 = 2;
const STRANGER: i64 = 3;
const HUB: i64 = 4;

fn list() -> AllowedList {
    AllowedList { entries: vec![(Subject::Person(LISTED), ven(50)), (Subject::Hub(HUB), ven(0))], owner: Some(OWNER) }
}

fn plain(audience: &Audience) -> Proposal<'_> {
    Proposal { audience, exception: None, has_link_or_markup: false, ven: None }
}

fn by_default(proposal: Proposal) -> Option<HoldReason> {
    hold_reason(New, &list(), &proposal)
}

#[test]
fn an_action_goes_only_if_all_its_audience_is_on_the_list() {
    let with_listed = |party| Audience(vec![Party::Person { id: LISTED, name: None, address: None }, party]);
    for (audience, reason) in [
        (Audience::default(), None),
        (Audience::people([LISTED, OWNER]), None),
        (Audience::hub(HUB), None),
        (Audience::people([LISTED, STRANGER]), Some(NotAllowed)),
        (Audience::people([HUB]), Some(NotAllowed)),
        (Audience::hub(LISTED), Some(NotAllowed)),
        (Audience::hub(OWNER), Some(NotAllowed)),
        (Party::StatusLine.into(), Some(NotAllowed)),
        (with_listed(Party::Address("a@sandbox.example".into())), Some(NotAllowed)),
        (with_listed(Party::Unidentified { name: None, ordinal: 0 }), Some(NotAllowed)),
    ] {
        assert_eq!(by_default(plain(&audience)), reason, "{audience:?}");
    }
}

#[test]
fn a_send_goes_only_within_what_is_left_of_its_recipients_amount() {
    for (to, amount, sent, reason) in [
        (LISTED, 50, 0, None),
        (LISTED, 51, 0, Some(OverAllowance)),
        (LISTED, 20, 30, None),
        (LISTED, 21, 30, Some(OverAllowance)),
        (LISTED, 1, 70, Some(OverAllowance)),
        (OWNER, 1, 0, Some(OverAllowance)),
    ] {
        let audience = Audience::people([to]);
        assert_eq!(by_default(Proposal { ven: Some((ven(amount), ven(sent))), ..plain(&audience) }), reason);
    }
}

#[test]
fn an_owner_who_is_put_on_the_list_has_the_amount_given_there() {
    let list = AllowedList { owner: Some(LISTED), ..list() };
    let audience = Audience::people([LISTED]);
    assert_eq!(hold_reason(New, &list, &Proposal { ven: Some((ven(50), ven(0))), ..plain(&audience) }), None);
}

#[test]
fn no_list_lifts_a_link_or_a_tools_own_reason() {
    let audience = Audience::people([LISTED]);
    assert_eq!(by_default(Proposal { has_link_or_markup: true, ..plain(&audience) }), Some(LinkOrMarkup));
    assert_eq!(by_default(Proposal { exception: Some(Deletion), ..plain(&audience) }), Some(Deletion));
}

#[test]
fn always_holds_everything_and_never_holds_nothing() {
    let nobody = Audience::default();
    let stranger = Audience::people([STRANGER]);
    assert_eq!(hold_reason(Always, &list(), &plain(&nobody)), Some(AlwaysAsked));
    assert_eq!(hold_reason(Always, &list(), &plain(&stranger)), Some(NotAllowed));
    let worst = Proposal { exception: Some(Deletion), has_link_or_markup: true, ..plain(&stranger) };
    assert_eq!(hold_reason(Never, &list(), &worst), None);
}
