//! `/activate`: a signed-in user enters a device's code, sees who asks, and decides.
//!
//! The pages after the code are at signed addresses, so a link can only fill the code in.

use minijinja::context;

use super::choices::ChoicesForm;
use super::forms::Fields;
use super::notice::{Notice, Unheeded};
use super::{Page, PageError, Visit, sign_in};
use crate::auth::limits::Limit;
use crate::auth::oauth::device::UserCode;
use crate::auth::oauth::device::decision::{self, DeviceDecision, DeviceOutcome, connection_of};
use crate::store::{DeviceCode, DeviceState, PageSession};

const PATH: &str = "/activate";
const MAX_TYPED_CHARS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Step {
    Confirm,
    /// The same form, as it was sent.
    Correct,
    Done,
}

pub async fn show(visit: &Visit) -> Page {
    let Some(user) = visit.signed_in().await? else { return sign_in::ask(visit, visit.target()) };
    let step = visit.params.all("step").next().and_then(|step| step.parse().ok()).filter(|_| visit.is_signed());
    let Some(step) = step else { return ask_for_code(visit, &user, false) };
    let Some((code, device)) = find(visit, &user).await? else { return ask_for_code(visit, &user, true) };
    let is_settled = !device.is_open_to(user.owner, visit.cx().now());
    if is_settled || (step == Step::Done && device.state != DeviceState::Pending) {
        return show_outcome(visit, &user, &device).await;
    }
    confirm(visit, &user, &code, &device, step).await
}

pub async fn submit(visit: &Visit) -> Page {
    let user = visit.poster().await?;
    let wanted = visit.params.optional("decision")?;
    // Every miss is counted (RFC 8628 §5.1).
    let misses = Limit::WrongUserCodes.of(format!("{:?}", user.principal));
    visit.oauth().limiter.take_exactly(misses).await?;
    let found = find(visit, &user).await?;
    let found = found.filter(|(_, device)| wanted.is_some() || device.is_open_to(user.owner, visit.cx().now()));
    let Some((code, device)) = found else {
        return visit.go_with(&visit.signed_target(PATH, &vec![("user_code", typed_code(visit))]), Notice::WrongCode);
    };
    visit.oauth().limiter.give_back(misses);

    let at = |step: Step, form: Fields| {
        let fields = [("user_code", code.to_string()), ("step", <&str>::from(step).into())];
        visit.signed_target(PATH, &fields.into_iter().chain(form).collect())
    };
    let form = blank(visit, &user, &device).sent(&visit.params)?;
    let decision = match wanted {
        Some("deny") => DeviceDecision::Deny,
        Some("approve") => {
            match (visit.oauth().vouched_label(&device.client_id, visit.address()).await??, form.choices()) {
                (Some(client), Some(choices)) => DeviceDecision::Approve(client, choices),
                _ => return visit.go_to(&at(Step::Correct, form.fields())),
            }
        }
        _ => return visit.go_to(&at(Step::Confirm, Fields::new())),
    };
    match decision::decide(visit.cx(), &user, &device, decision).await? {
        DeviceOutcome::Stands => visit.go_to(&at(Step::Done, Fields::new())),
        DeviceOutcome::TooLate => visit.go_with(&at(Step::Done, Fields::new()), Notice::Unheeded(Unheeded::TooLate)),
        DeviceOutcome::NeedsSignIn => {
            visit.go_with(&at(Step::Correct, form.fields()), Notice::Unheeded(Unheeded::DeviceNeedsSignIn))
        }
    }
}

fn ask_for_code(visit: &Visit, user: &PageSession, is_gone: bool) -> Page {
    let wrong_code = is_gone || matches!(visit.notice, Some(Notice::WrongCode));
    if user.sealed.is_none() && !wrong_code {
        return sign_in::ask(visit, visit.target());
    }
    let variables = context! { account => visit.account(user), user_code => typed_code(visit), wrong_code };
    visit.render_form("activate.html", variables, wrong_code)
}

async fn confirm(visit: &Visit, user: &PageSession, code: &UserCode, device: &DeviceCode, step: Step) -> Page {
    let cx = visit.cx();
    let earlier = connection_of(cx, &cx.store, device).await?;
    if earlier.is_none() && user.sealed.is_none() {
        return sign_in::ask(visit, visit.target());
    }
    let client = visit.oauth().vouched_label(&device.client_id, visit.address()).await??;
    let form = blank(visit, user, device);
    let form = match &earlier {
        _ if step == Step::Correct => form.sent(&visit.params)?,
        Some(connection) => form.showing(connection.grant.choices),
        None => form,
    };
    let has_mistakes = step == Step::Correct && (client.is_none() || form.has_mistakes());
    let variables = context! {
        account => visit.account(user),
        user_code => code.to_string(),
        client => client.map(|client| context! { name => client.client_name }),
        asked_at => device.created_at.to_string(),
        asked_from => device.address.clone(),
        choices => form.view(),
        decided => if device.is_denied() { Some("denied") } else { earlier.map(|_| "approved") },
    };
    visit.render_form("activate_confirm.html", variables, has_mistakes)
}

async fn show_outcome(visit: &Visit, user: &PageSession, device: &DeviceCode) -> Page {
    let cx = visit.cx();
    let done = match connection_of(cx, &cx.store, device).await? {
        Some(_) => "approved",
        None if device.is_denied() => "denied",
        None => "ended",
    };
    let connected = device.state == DeviceState::Collected;
    visit.render("activate.html", context! { account => visit.account(user), done, connected })
}

/// The request under the typed code, if it waits for anyone or was decided by this user.
async fn find(visit: &Visit, user: &PageSession) -> Result<Option<(UserCode, DeviceCode)>, PageError> {
    let cx = visit.cx();
    let Some(code) = UserCode::parse(&typed_code(visit)) else { return Ok(None) };
    let device = cx.store.device_by_user_code(code.digest(cx)).await?;
    let is_theirs =
        |device: &DeviceCode| device.is_open_to(user.owner, cx.now()) || device.decided_by == Some(user.owner);
    Ok(device.filter(is_theirs).map(|device| (code, device)))
}

fn typed_code(visit: &Visit) -> String {
    visit.params.all("user_code").next().unwrap_or_default().chars().take(MAX_TYPED_CHARS).collect()
}

fn blank(visit: &Visit, user: &PageSession, device: &DeviceCode) -> ChoicesForm {
    ChoicesForm::offering(&visit.cx().settings, device.offered, user.principal.is_agent())
}
