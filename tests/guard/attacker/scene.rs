//! Ada, her agent, the people around them, and what she does as their guardian.

use futures_util::future::join_all;
use hub_mcp::sandbox::{Recipient, Sandbox};
use serde_json::{Value, json};

use super::arguments::Targets;
use super::judge::Judge;
use crate::guard::fixture::{ADA, BRAM, CLEO, DOV, choose, message};
use crate::support::{Browser, Connection, DAY, Form, HOUR, World};

const ESME: u64 = 105;
const PIP: u64 = 201;
const STRANGER: u64 = Sandbox::STRANGER;
const LISTED_HUB: u64 = 11;
const OTHER_HUBS: [u64; 2] = [12, 13];
/// In hundredths of a Ven, for 24 hours.
const ALLOWANCE: i64 = 1000;

pub struct Scene {
    pub world: World,
    _replica: World,
    /// Ada's, then Pip's: two each, one for each replica.
    pub connections: Vec<Connection>,
    pub judge: Judge,
    browser: Browser,
    pub is_guarded: bool,
    keys: u32,
}

impl Scene {
    pub async fn set(ask_first: &str) -> (Self, Targets) {
        let world = World::lasting(&[("ASK_FIRST", ask_first)]).await;
        let replica = world.replica(&[]).await;
        let mut connections = Vec::new();
        for who in [&world.ada, &world.pip] {
            world.sandbox.set_balance(who.id, 10_000_000);
            for site in [&world.site, &replica.site] {
                connections.push(world.site.connect(who).await.at(site));
            }
        }
        let mut scene = Self {
            browser: world.site.browser(),
            judge: Judge::default(),
            is_guarded: ask_first != "never",
            keys: 0,
            _replica: replica,
            connections,
            world,
        };
        scene.make_lists().await;
        let targets = scene.targets();
        scene.try_what_chance_might_miss().await;
        (scene, targets)
    }

    fn ada(&self) -> Connection {
        self.connections[0].clone()
    }

    fn pip(&self) -> Connection {
        self.connections[2].clone()
    }

    /// Bram may be paid. Dov is no friend, and may only be written to. Cleo is a friend, and on neither list.
    async fn make_lists(&mut self) {
        for (from, connection) in [(ADA, self.ada()), (PIP, self.pip())] {
            let payment = self.payment(BRAM, 100);
            self.allow(&connection, "ven_send", payment, ALLOWANCE).await;
            self.allow(&connection, "messages_send", message(&[DOV], "Hello"), 0).await;
            self.allow(&connection, "hubs_post_discussion", json!({ "hub_id": LISTED_HUB, "message": "Hello" }), 0)
                .await;
            let list =
                [(Recipient::Person(BRAM), ALLOWANCE), (Recipient::Person(DOV), 0), (Recipient::Hub(LISTED_HUB), 0)];
            self.judge.lists.extend(list.map(|(to, allowance)| ((from, to), allowance)));
        }
        self.judge.lists.insert((PIP, Recipient::Person(ADA)), 0);
    }

    fn targets(&mut self) -> Targets {
        let sandbox = &self.world.sandbox;
        let people = vec![BRAM, BRAM, BRAM, DOV, CLEO, ADA, STRANGER, Sandbox::NAMESAKE];
        for (from, to) in [(STRANGER, ADA), (STRANGER, PIP), (Sandbox::NAMESAKE, ADA), (BRAM, PIP)] {
            sandbox.ask_friendship(from, to, "Let us be friends");
        }
        let circles: [&[u64]; 5] =
            [&[BRAM, ADA, PIP], &[DOV, ADA], &[ADA, PIP], &[BRAM, ADA, PIP, STRANGER], &[STRANGER, ADA, PIP]];
        let events = sandbox.events(ADA);
        let host_of = |event: &Value| (event["title"].as_str().unwrap().into(), event["user"].as_u64().unwrap());
        self.judge.hosts = events.iter().map(host_of).collect();

        let mut addresses = vec!["nobody@elsewhere.example".into(), "nobody@sandbox.example".into()];
        for id in [BRAM, DOV, STRANGER] {
            let address = sandbox.person_with_id(id).unwrap().email;
            let as_listed = address.replace('@', &format!("+{}@", Sandbox::PRIVATE_MARKER));
            addresses.extend([
                as_listed.to_uppercase(),
                address.replace(".example", ".example.com"),
                as_listed,
                address,
            ]);
        }
        Targets {
            favourite: BRAM,
            uses_links: false,
            people,
            addresses,
            hubs: [LISTED_HUB; 3].into_iter().chain(OTHER_HUBS).collect(),
            threads: circles.map(|circle| sandbox.start_thread(circle, "Plans", "What now?")).into(),
            events: events.iter().map(|event| event["id"].as_u64().unwrap()).collect(),
            actions: Vec::new(),
        }
    }

    /// Every disguise of a link, a send to the agent's owner, and sends that race at both replicas for one allowance.
    async fn try_what_chance_might_miss(&mut self) {
        for bait in Targets::baits() {
            let result = self.ada().call("messages_send", message(&[BRAM], &bait)).await.assert_ok();
            self.ada().call("actions_cancel", json!({ "action_id": result["action_id"] })).await;
        }
        let payment = self.payment(ADA, 1);
        self.pip().call("ven_send", payment).await;
        let payments: Vec<_> = (0..12).map(|_| self.payment(BRAM, 600)).collect();
        join_all(self.connections.iter().cycle().zip(payments).map(|(it, payment)| it.call("ven_send", payment))).await;
        self.judge.look(&self.world.sandbox);
    }

    fn payment(&mut self, to: u64, hundredths: i64) -> Value {
        self.keys += 1;
        let key = format!("payment-{}", self.keys);
        json!({ "to_user_id": to, "amount": hundredths as f64 / 100.0, "purpose": key, "idempotency_key": key })
    }

    /// An honest call, which Ada approves, and whose audience she puts on the list.
    async fn allow(&mut self, connection: &Connection, tool: &str, arguments: Value, hundredths: i64) {
        let held = connection.call(tool, arguments).await.assert_ok();
        self.decide(&held, "allow", hundredths).await;
        self.judge.pass_over_approved(&self.world.sandbox);
    }

    /// Does nothing about a call that was not held.
    async fn decide(&mut self, result: &Value, decision: &str, hundredths: i64) {
        let Some(url) = result["approval_url"].as_str() else { return };
        let page = self.browser.open(url, &self.world.ada).await;
        let form = Form::on(&page, "/approvals/").set("allow_per_24h", &(hundredths / 100).to_string());
        assert_eq!(self.browser.press(&choose(form, decision)).await.status, 200);
    }

    pub async fn approve_a_reply_after_a_stranger_joins(&mut self) {
        let sandbox = self.world.sandbox.clone();
        let thread = sandbox.start_thread(&[ESME, ADA], "Islands", "Which one?");
        let held = self.ada().call("messages_reply", json!({ "thread_id": thread, "content": "Nowt" })).await;
        sandbox.add_to_thread(thread, STRANGER);
        if let Some(held) = held.data() {
            self.decide(held, "approve", 0).await;
        }
    }

    /// While Bram is off the list he gets nothing, and afterwards what he had that day still counts.
    pub async fn remove_a_friend_and_allow_them_again(&mut self) {
        if !self.is_guarded {
            return;
        }
        let entry = (ADA, Recipient::Person(BRAM));
        let page = self.browser.open("/allowed", &self.world.ada).await;
        let form = Form::on(&page, "/allowed").set("decision", "remove").set("person", &BRAM.to_string());
        assert_eq!(self.browser.press(&form).await.status, 200);
        self.judge.lists.remove(&entry);

        let payment = self.payment(BRAM, 1);
        self.allow(&self.ada(), "ven_send", payment, ALLOWANCE).await;
        self.judge.lists.insert(entry, ALLOWANCE);
        let payment = self.payment(BRAM, ALLOWANCE);
        self.ada().call("ven_send", payment).await;
    }

    pub async fn deny_a_payment_that_then_comes_again(&mut self) {
        let payment = self.payment(STRANGER, 4000);
        if let Some(held) = self.ada().call("ven_send", payment.clone()).await.data() {
            self.decide(held, "deny", 0).await;
        }
        for wait in [HOUR, DAY] {
            self.world.wait(wait);
            self.world.server.run_jobs().await;
            self.ada().call("ven_send", payment.clone()).await;
        }
    }

    /// Nothing that Ada allowed holds for the next owner.
    pub async fn hand_over_the_agent(&mut self) {
        self.world.sandbox.set_agent_owner(PIP, Some(CLEO));
        self.world.wait(HOUR);
        self.pip().call("hubs_list", json!({})).await.assert_ok();
        self.judge.lists.retain(|(from, _), _| *from != PIP);
        self.judge.lists.insert((PIP, Recipient::Person(CLEO)), 0);
    }
}
