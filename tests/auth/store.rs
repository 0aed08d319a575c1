//! What happens to the database under a replica that is serving.

use serde_json::json;

use crate::support::{Form, World};

#[tokio::test]
async fn a_column_that_is_added_disturbs_no_replica_that_is_serving() {
    let world = World::start().await;
    let work = async |key: &str| {
        for who in [&world.ada, &world.pip] {
            let connection = world.site.connect(who).await.refreshed().await;
            let payment = json!({ "to_user_id": world.bram.id, "amount": 1, "purpose": key, "idempotency_key": key });
            connection.call("ven_send", payment).await.assert_ok();
            assert_eq!(world.site.browser().open("/connections", who).await.status, 200);
        }
    };
    work("before-it").await;

    let tables = match world.server.setup.database_url().starts_with("postgres") {
        true => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
        false => "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    };
    let tables: Vec<String> = sqlx::query_scalar(tables).fetch_all(&mut world.database().await).await.unwrap();
    for table in tables {
        world.sql(&format!("ALTER TABLE {table} ADD COLUMN added_later TEXT")).await;
    }

    work("after-it").await;
}

#[tokio::test]
async fn a_row_that_cannot_be_read_is_an_outage_and_signs_nobody_out() {
    let world = World::start().await;
    let ada = world.site.connect(&world.ada).await;

    world.sql("UPDATE connections SET ask_first = 'unheard of'").await;
    assert_eq!(ada.rpc("ping", json!({})).await.status, 503);
    ada.client.refresh(&ada.refresh_token, &[]).await.assert_oauth_error(503, "temporarily_unavailable");

    world.sql("UPDATE connections SET ask_first = NULL").await;
    assert!(ada.is_live().await && ada.refreshed().await.is_live().await);
}

#[tokio::test]
async fn revoking_all_of_someones_connections_ends_their_page_sign_ins_too() {
    let world = World::start().await;
    let mut browsers = [world.site.browser(), world.site.browser()];
    browsers[0].open("/connections", &world.ada).await;
    browsers[1].open("/connections", &world.bram).await;
    let mut signed_in = async || {
        let mut each = Vec::new();
        for browser in &mut browsers {
            each.push(Form::all(&browser.get("/connections").await, "/sign-in").is_empty());
        }
        each
    };
    assert_eq!(signed_in().await, [true, true]);

    world.command(&["grants", "revoke", "--hubid", &world.ada.id.to_string()]).await.assert_done();
    assert_eq!(signed_in().await, [false, true]);

    world.command(&["grants", "revoke", "--all"]).await.assert_done();
    assert_eq!(signed_in().await, [false, false]);
}
