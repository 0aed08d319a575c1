//! What each service may say, and what it is taken to mean. A row is a verdict, an HTTP status and a body.

use super::{Asked, Route, Verdict};
use crate::upstream::failure::{Cause, Doubt};
use crate::upstream::response::Response;

const READ: Asked = Asked { has_effect: false, secrets: &[] };
const WRITE: Asked = Asked { has_effect: true, secrets: &[] };

#[test]
fn a_write_to_hubid() {
    let cases = r#"
        confirmed  200  {"status":"success","errors":[],"code":200,"data":{"to":7,"amount":5,"balance":9}}
        confirmed  200  {"status":"success","errors":[],"data":null}
        confirmed  200  {"status":"success","data":{"amount":5},"error":"0"}
        confirmed  200  {"status":"success","data":{"amount":5},"error":null,"errors":{"amount":[]}}
        confirmed  200  {"to":7,"amount":5,"message":"token_expired"}
        confirmed  202  {"status":"pending_approval","approval_id":31}
        confirmed  204
        confirmed  200  {"status":"success","data":{"amount":5},"error":0}
        confirmed  200  {"status":"pending_approval","code":202}

        refused    405  {"status":"error","errors":["Insufficient funds"],"data":null,"code":405}
        refused    422  {"status":"error","errors":{"amount":["Too low"]},"data":null}
        refused    422  {"status":"error","errors":{"amount":"10 is the least"},"data":null}
        refused    400  {"status":"error","errors":["No: {\"status\":\"success\",\"id\":5}"]}
        refused    200  {"status":"error","errors":["Not Found"],"data":null,"code":404}
        refused    404  {"error":"user_not_found"}
        refused    409  {"message":"Wallet locked"}
        wait       429  <html>Slow down</html>
        our-key    500  Wrong private api key
        our-key    401  {"error":"Denied: wrong private api key for app 7"}
        our-key    200  {"message":"Wrong private api key"}
        dead-jwt   401  {"error":"token_expired"}
        dead-jwt   200  {"error":"token_invalid"}
        renew      403  {"status":"error","errors":"Too old","error_code":"token_stale"}
        renew      401  <html>Authorization Required</html>
        our-key    200  Wrong private api key
        our-key    200  {"message":"Wrong private api key","at":"noon"}
        dead-jwt   200  {"message":"token_expired","at":"noon"}
        renew      200  {"message":"token_stale","at":"noon"}
        confirmed  200  {"message":"Thank you","at":"noon"}

        doubtful   200  {"status":"success","data":{"amount":5},"error":"receipt email failed"}
        doubtful   200  {"status":"success","errors":["receipt email failed"],"data":{"amount":5}}
        doubtful   200  {"status":"success","errors":[],"code":403,"data":null}
        doubtful   400  {"status":"success","errors":[],"data":null}
        doubtful   401  {"status":"success","data":null,"error":"token_expired"}
        doubtful   429  {"status":"success","data":null}
        doubtful   500  {"status":"success","data":null,"message":"Wrong private api key"}
        doubtful   500  {"status":"error","errors":["SQLSTATE[HY000]: insert values (wrong private api key)"]}
        doubtful   500  <html>Whoops: message = wrong private api key</html>
        doubtful   400  {"status":"error","errors":["No"],"code":200}
        doubtful   400  {"status":"error","errors":["Mail failed"],"data":{"to":7,"amount":"5.00"}}
        doubtful   400  {"status":"error","status":"success"}
        doubtful   400  {"success":true,"error":"Mail failed"}
        doubtful   401  {"transaction_id":88,"error":"token_expired"}
        doubtful   200  {"transaction_id":"tx-88","error":"token_invalid"}
        doubtful   403  {"status":"pending_approval","error_code":"approval_required"}
        doubtful   404  {"id":88,"from":42,"to":7,"error":"Not Found"}
        doubtful   401  [{"transaction_id":88}]
        doubtful   401  <b>Warning</b>: mail() failed {"status":"success","data":{"to":7
        doubtful   201  {"status":"error","errors":["Mail failed"],"code":400}

        doubtful   200  {"error":"Locked"}
        doubtful   200  {"message":"Locked"}
        doubtful   200  {"status":"error","errors":["Locked"],"data":null}
        doubtful   200  {"status":"failed"}
        doubtful   200  {"success":false}
        doubtful   200  false
        doubtful   200  {"status":"queued","data":[]}
        doubtful   200  {"status":"queued","errors":[]}
        doubtful   200  {"status":"success","data":{"amount":5},"error":7}
        doubtful   200  {"status":"error","status":"error"}
        doubtful   201  {"error":"token_expired"}
        doubtful   200  {"status":"succ
        doubtful   200  <html>Maintenance</html>
        doubtful   302
        doubtful   403  <html>Blocked</html>
        doubtful   404  {}
        doubtful   408  {"message":"Too slow"}
        doubtful   400  {"status":"error","errors":["Oops"],"code":500}
        doubtful   500  {"status":"error","errors":["Oops"],"code":400}
    "#;
    check(cases, |response| super::hubid(response, Route::Caller, WRITE));
}

#[test]
fn a_write_through_mandala() {
    let cases = r#"
        confirmed  200  {"status":"success","data":{"transaction_id":88}}
        confirmed  202  {"status":"success","data":{"status":"pending_approval","approval_id":31}}
        refused    403  {"status":"error","errors":"Over the limit","error_code":"forbidden"}
        wait       429  {"status":"error","errors":"Slow down","error_code":"rate_limited"}
        doubtful   403  {"status":"error","error_code":"approval_required","data":{"approval_id":31}}
        doubtful   409  {"status":"error","errors":"This key is in use"}
    "#;
    check(cases, |response| super::hubid(response, Route::Mandala, WRITE));
}

#[test]
fn a_read_from_hubid() {
    let cases = r#"
        confirmed  200  {"status":"success","errors":[],"data":[]}
        confirmed  200  [{"id":7}]
        confirmed  200  {"id":88,"status":"failed","message":"Wrong private api key"}
        refused    404  {"id":7,"error":"Not Found"}
        refused    404  {"error":"user_not_found"}
        dead-jwt   400  {"error":"token_blacklisted"}
        dead-jwt   203  {"error":"token_expired"}
        confirmed  200  ["Wrong private api key"]
        doubtful   200  {"error":"Locked"}
        doubtful   200  {"status":"success","errors":["Timed out"],"data":[]}
        doubtful   404  <html>Not Found</html>
    "#;
    check(cases, |response| super::hubid(response, Route::Caller, READ));
}

#[test]
fn a_public_read_from_hubid() {
    let cases = r#"
        our-key    401  {"error":"token_invalid"}
        refused    400  {"error":"token_invalid"}
    "#;
    check(cases, |response| super::hubid(response, Route::Public, READ));
}

/// Only `dead-jwt` ends a connection.
#[test]
fn a_renewal() {
    let cases = r#"
        confirmed  200  {"status":"success","data":{"token":"eyJ0"}}
        dead-jwt   401  {"message":"Unauthorized"}
        dead-jwt   200  {"status":"error","errors":["Revoked"],"code":401}
        dead-jwt   400  {"error":"token_invalid"}
        dead-jwt   500  {"error":"token_blacklisted"}
        dead-jwt   200  {"error":"token_expired"}
        dead-jwt   404  {"error":"user_not_found"}
        our-key    401  {"status":"error","errors":["Wrong public api key"]}
        wait       429  {"message":"Too Many Attempts."}
        refused    403  {"message":"Forbidden"}
        refused    400  {"status":"error","errors":["Bad Request"]}
        doubtful   200  {"error":"Try later"}
        doubtful   401  <html>Authorization Required</html>
        doubtful   401
        doubtful   401  {"data":{"token":"eyJ0"},"error":"token_expired"}
    "#;
    check(cases, |response| super::hubid(response, Route::Token, WRITE));
}

#[test]
fn an_order_to_payments() {
    let cases = r#"
        confirmed  201  {"id":"o-1","payment_url":"https://pay.example/o-1"}
        refused    400  {"error":"No such currency"}
        refused    422  No such currency
        our-key    401  {"error":"bad signature"}
        wait       429
        doubtful   200  {"error":"No such currency"}
        doubtful   200  {"payment_url":"https://pay.example/o-1","error":"Mail failed"}
        doubtful   400  {"payment_url":"https://pay.example/o-1","error":"Mail failed"}
        doubtful   401  {"id":5,"error":"bad signature"}
        doubtful   200  OK
        doubtful   403  <html>Blocked</html>
        doubtful   408  Too slow
        doubtful   502  Bad Gateway
    "#;
    check(cases, |response| super::payments(response, WRITE));
}

#[test]
fn a_read_of_rates() {
    let cases = r#"
        confirmed  200  [{"secondary_currency":"USD"}]
        refused    404  {"message":"No such currency"}
        doubtful   200  {"error":"Try later"}
        doubtful   401  {"message":"Unauthorized"}
        doubtful   404  Not Found
    "#;
    check(cases, super::rates);
}

#[test]
fn a_question_to_zeke() {
    let cases = r#"
        refused    422  {"detail":"Too long"}
        our-key    401  {"detail":"Bad token"}
        wait       429
        doubtful   200  {"answer":"Hello"}
        doubtful   500  {"detail":"Traceback"}
    "#;
    check(cases, |response| match super::zeke(response, READ) {
        Cause::Doubtful(doubt) => Verdict::Doubtful(doubt),
        cause => Verdict::Refused(cause),
    });
}

#[test]
fn a_long_body_is_no_refusal_of_a_write() {
    let padded = |start: &str, bytes: usize| format!("{start}{}\"}}", "x".repeat(bytes - start.len() - 2));
    let write = |response: &Response| super::hubid(response, Route::Caller, WRITE);
    check(&format!("refused 400 {}", padded(r#"{"error":""#, 64 * 1024)), write);
    check(&format!("doubtful 400 {}", padded(r#"{"error":""#, 64 * 1024 + 1)), write);

    let read = |response: &Response| super::hubid(response, Route::Caller, READ);
    check(&format!("our-key 200 {}", padded("Wrong private api key", 299)), read);
    check(&format!("doubtful 200 {}", padded("Wrong private api key", 300)), read);
}

#[test]
fn a_reason_is_passed_on_without_our_secrets_or_control_characters() {
    let asked = Asked { has_effect: true, secrets: &[b"", b"s3cret"] };
    let verdict =
        |status| super::hubid::<()>(&Response::of(status, r#"{"error":"No\n s3cret"}"#), Route::Caller, asked);

    assert!(matches!(verdict(400), Verdict::Refused(Cause::Refused { reason, .. }) if reason == "No [removed]"));
    assert!(
        matches!(verdict(200), Verdict::Doubtful(Doubt::ErrorWithoutStatus { reason }) if reason == "No [removed]")
    );
}

#[test]
fn data_can_report_a_failure_of_its_own() {
    for failure in ["false", r#"{"error":"No"}"#, r#"{"errors":["No"]}"#, r#"{"success":false}"#, r#"{"status":false}"#]
    {
        assert!(super::reports_failure(failure), "{failure}");
    }
    for other in ["true", "null", "[]", r#"{"amount":5,"error":null,"success":true}"#] {
        assert!(!super::reports_failure(other), "{other}");
    }
}

#[track_caller]
fn check(cases: &str, classify: impl Fn(&Response) -> Verdict<()>) {
    for case in cases.lines().map(str::trim).filter(|case| !case.is_empty()) {
        let (expected, reply) = case.split_once(' ').unwrap();
        let (status, body) = reply.trim_start().split_at(3);
        let found = match classify(&Response::of(status.parse().unwrap(), body)) {
            Verdict::Confirmed(_) => "confirmed",
            Verdict::Refused(Cause::OurKeyRefused) => "our-key",
            Verdict::Refused(Cause::JwtRefused { is_verdict: true }) => "dead-jwt",
            Verdict::Refused(Cause::JwtRefused { is_verdict: false }) => "renew",
            Verdict::Refused(Cause::RateLimited { .. }) => "wait",
            Verdict::Refused(Cause::Refused { .. }) => "refused",
            Verdict::Refused(cause) => panic!("{cause:?} is no refusal: {case}"),
            Verdict::Doubtful(_) => "doubtful",
        };
        assert_eq!(found, expected, "{case}");
    }
}
