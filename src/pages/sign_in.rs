//! The sign-in page. Consent neither starts nor uses such a sign-in.

use minijinja::context;
use minijinja::value::Serde;

use super::account::{HOME, own_page};
use super::notice::{KeyProblem, Notice, Unheeded};
use super::visit::path_of;
use super::{Page, Visit, agent_key, callback};
use crate::auth::limits::Limit;
use crate::auth::sign_in::{end_page_session, login_for_page};

/// Stands in for a page that needs a sign-in, and leads back to it.
pub fn ask(visit: &Visit, return_to: &str) -> Page {
    let return_to = own_page(return_to);
    let member_problem = if let Some(Notice::Member(problem)) = visit.notice { Some(problem) } else { None };
    let variables = context! {
        return_to,
        for_device => path_of(return_to) == "/activate",
        form_token => visit.form_token(visit.cookies.browser(), None),
        member_problem => Serde(member_problem),
        ..agent_key::variables(visit)
    };
    visit.render("sign_in.html", variables)
}

pub async fn submit(visit: &Visit) -> Page {
    let browser = visit.browser_of_form()?;
    let return_to = own_page(visit.params.required("return_to")?);
    // A key that is missing or wrong begins no sign-in.
    let begin = || visit.oauth().limiter.take_exactly(Limit::SignIns.of_address(visit.address()));
    let notice = match (visit.params.required("decision")?, agent_key::posted(visit)?) {
        ("member", None) => {
            begin().await?;
            return callback::send_to_hubid(visit, login_for_page(visit.cx(), browser, return_to)).await;
        }
        ("member", Some(_)) => Notice::Unheeded(Unheeded::KeyAndMember),
        (_, None) => Notice::Key(KeyProblem::Missing),
        (_, Some(key)) => match agent_key::check(visit, &key).await? {
            Ok(agent) => {
                begin().await?;
                return visit.sign_in(&agent, return_to).await;
            }
            Err(problem) => Notice::Key(problem),
        },
    };
    visit.go_with(return_to, notice)
}

pub async fn sign_out(visit: &Visit) -> Page {
    if let Some(cookie) = visit.cookies.session() {
        visit.browser_of_form()?;
        end_page_session(visit.cx(), cookie).await?;
        visit.cookies.remove_session();
    }
    visit.go_to(own_page(visit.params.optional("return_to")?.unwrap_or(HOME)))
}
