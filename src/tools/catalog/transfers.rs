//! Asking for Ven, and sending it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::actions::{Plan, Receipt, SEND_TOOL};
use crate::domain::{Audience, HubId, Principal, Scope, ToolError, Transfer, Ven};
use crate::tools::audiences::{addressee, check_addressee};
use crate::tools::{About, Call, Card, Kind, Permit, WriteTool};
use crate::upstream::hubid::transfers::{self, SendOutcome};

/// A wallet's transactions name the other party too.
const NAMED_BY: &[Scope] = &[Scope::ProfileRead, Scope::VenRead];

pub struct RequestVen;

#[derive(Deserialize, JsonSchema)]
pub struct VenRequest {
    #[schemars(range(min = 1))]
    from_user_id: HubId,
    /// Whole Ven for a member; an agent may give two decimal places.
    #[schemars(extend("minimum" = 0.01))]
    amount: Ven,
    #[schemars(length(min = 1, max = 250))]
    message: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Requested {
    requested: bool,
    from_user_id: HubId,
    amount: Ven,
}

impl WriteTool for RequestVen {
    const ABOUT: About = About::new("ven_request", "Request Ven", Scope::VenRequest, Kind::IdempotentWrite)
        .describe("Ask someone to pay the caller. No Ven moves unless they do.")
        .with_required_key()
        .ids_from("hubid_search")
        .shown_by("Only the person asked can see the request; once they pay, ven_list_transactions")
        .shown_in(Card::Action);
    type Input = VenRequest;
    type Output = Requested;

    fn check(asker: Principal, request: &VenRequest) -> Result<(), ToolError> {
        if request.from_user_id == asker.hubid {
            return Err(ToolError::bad_argument("from_user_id", "is the caller's own id"));
        }
        match asker.is_agent() || request.amount.hundredths() % 100 == 0 {
            true => Ok(()),
            false => Err(ToolError::bad_argument("amount", "must be a whole number, in a member's request")),
        }
    }

    async fn plan(_: &Call, request: &mut VenRequest) -> Result<Plan, ToolError> {
        let summary = format!("Request {} Ven", request.amount);
        Ok(Plan::new(summary, "from", Audience::people([request.from_user_id])).named_by(NAMED_BY))
    }

    async fn run(permit: &Permit, request: VenRequest) -> Result<Requested, ToolError> {
        let VenRequest { from_user_id, amount, message } = request;
        let asker = permit.principal().kind;
        permit.write(transfers::request(asker, permit.action_id(), from_user_id, amount, &message)).await?;
        Ok(Requested { requested: true, from_user_id, amount })
    }
}

pub struct SendVen;

#[derive(Deserialize, JsonSchema)]
pub struct Payment {
    /// Give this or to_email, not both.
    #[schemars(range(min = 1))]
    to_user_id: Option<HubId>,
    #[schemars(email)]
    to_email: Option<String>,
    /// Ven, with at most two decimal places.
    #[schemars(extend("minimum" = 0.01))]
    amount: Ven,
    /// The recipient sees it.
    #[schemars(length(min = 3, max = 250))]
    purpose: String,
    /// True only if the user wants the same send a second time.
    #[serde(default)]
    repeat: bool,
}

impl Payment {
    fn transfer(&self) -> Transfer {
        Transfer { amount: self.amount, purpose: self.purpose.clone(), repeat: self.repeat }
    }
}

impl WriteTool for SendVen {
    const ABOUT: About = About::new(SEND_TOOL, "Send Ven", Scope::VenSend, Kind::Destructive)
        .describe(
            "Send Ven from the caller's wallet. It is real money and cannot be undone. Caps apply (see \
             ven_get_balance). The status is sent, or pending_approval with a next_step.",
        )
        .with_required_key()
        .ids_from("hubid_search")
        .shown_by("actions_list, or else ven_list_transactions,")
        .shown_in(Card::Action);
    type Input = Payment;
    type Output = Receipt;

    fn check(sender: Principal, payment: &Payment) -> Result<(), ToolError> {
        check_addressee(sender, ("to_user_id", payment.to_user_id), ("to_email", payment.to_email.as_deref()))
    }

    async fn plan(call: &Call, payment: &mut Payment) -> Result<Plan, ToolError> {
        let recipient = addressee(call, payment.to_user_id, payment.to_email.as_deref()).await?;
        if recipient.hubid() == Some(call.principal().hubid) {
            return Err(ToolError::bad_argument("to_email", "is the caller's own address"));
        }
        let plan = Plan::new(format!("Send {} Ven", payment.amount), "to", recipient.into());
        Ok(plan.named_by(NAMED_BY).addressed_by("to_email").moving(payment.transfer()))
    }

    async fn run(permit: &Permit, payment: Payment) -> Result<Receipt, ToolError> {
        let [recipient] = &permit.audience().0[..] else { return Err(ToolError::internal("a send has no recipient")) };
        let request = transfers::send(permit.principal().kind, permit.action_id(), recipient, &payment.transfer());
        let reply = permit.send(request).await?;
        let replayed = reply.replayed.then_some(true);
        let mut receipt = match SendOutcome::of(reply, payment.amount) {
            SendOutcome::Sent { to, balance } => {
                let mut receipt = Receipt::sent(payment.amount, Some(recipient));
                receipt.to = to.or(receipt.to);
                receipt.balance_after = balance;
                receipt
            }
            SendOutcome::AwaitingOwner { approval_id } => {
                permit.leave_with_owner();
                Receipt::awaiting_owner(payment.amount, approval_id)
            }
            SendOutcome::Doubtful => return Err(permit.cx().upstream.hubid.unexpected_shape(true).into()),
        };
        receipt.replayed = replayed;
        Ok(receipt)
    }
}
