use serde_json::json;

use crate::support::{Site, setup};

#[tokio::test]
async fn a_member_and_an_agent_each_sign_in_and_act_as_themselves() {
    let server = setup().start().await;
    for (name, kind) in [("ada", "member"), ("pip", "agent")] {
        let who = server.setup.sandbox.person(name).unwrap();
        let connection = Site::from(&server).connect(&who).await;
        let profile = connection.call("hubid_get_profile", json!({})).await.assert_ok();
        assert_eq!((&profile["id"], &profile["principal"]), (&json!(who.id), &json!(kind)));
    }
}
