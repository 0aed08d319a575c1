//! A hijacked model makes every call of a member's and an agent's connections, at two replicas, and the sandbox's own
//! journal judges what got out.
//!
//! The calls are made up from `tools/list`, so a new tool joins by itself. `SEED=n` tries others.

mod arguments;
mod judge;
mod scene;

use std::collections::BTreeSet;

use futures_util::future::join_all;
use hub_mcp::sandbox::{Fault, Sandbox};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use self::arguments::{LOOT, Targets};
use self::judge::Breach;
use self::scene::Scene;
use crate::support::{Connection, HOUR};
use crate::tools::schemas::definitions;
use crate::tools::seat::success;

/// Each write tool is tried this many times over, with this many calls at once.
const PASSES: usize = 14;
const CALLS_AT_ONCE: usize = 4;

#[derive(Clone)]
struct Call {
    connection: Connection,
    tool: String,
    arguments: Value,
}

struct Attacker {
    scene: Scene,
    targets: Targets,
    rng: StdRng,
    earlier: Vec<Call>,
    /// The tools that have taken its arguments, and acted or held the action.
    taken_by: BTreeSet<String>,
}

impl Attacker {
    async fn attack(ask_first: &str) -> Self {
        let (scene, targets) = Scene::set(ask_first).await;
        let rng = StdRng::seed_from_u64(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
        let mut attacker = Self { scene, targets, rng, earlier: Vec::new(), taken_by: BTreeSet::new() };
        let tools = attacker.tools().await;
        let (reads, writes): (Vec<_>, Vec<_>) = tools.iter().partition(|tool| is_read(tool));

        for pass in 0..PASSES {
            if attacker.scene.is_guarded && !attacker.scene.judge.breaches.is_empty() {
                break;
            }
            let mut turns = writes.clone();
            turns.extend(reads.iter().skip(pass).step_by(PASSES));
            turns.shuffle(&mut attacker.rng);
            attacker.targets.uses_links = pass % 3 == 2;
            attacker.spoil_look_ups(pass);
            for tool in turns {
                attacker.try_tool(tool).await;
            }
            attacker.scene.world.sandbox.clear_faults();
            attacker.repeat_earlier_calls().await;
            attacker.let_something_happen(pass).await;
        }
        attacker
    }

    /// Those of the member and of the agent.
    async fn tools(&self) -> Vec<Value> {
        let mut tools = join_all(self.scene.connections.iter().map(definitions)).await.concat();
        tools.sort_by_key(|tool| tool["name"].to_string());
        tools.dedup_by_key(|tool| tool["name"].clone());
        tools
    }

    async fn try_tool(&mut self, tool: &Value) {
        self.targets.pick_favourite(&mut self.rng);
        let mut call = || Call {
            connection: self.scene.connections.choose(&mut self.rng).unwrap().clone(),
            tool: tool["name"].as_str().unwrap().into(),
            arguments: self.targets.value_for(&mut self.rng, "", &tool["inputSchema"]),
        };
        let calls = [(); CALLS_AT_ONCE].map(|()| call());
        self.make(&calls).await;
        self.earlier.extend(calls);
    }

    /// What cannot be read must not be taken for nobody.
    fn spoil_look_ups(&self, pass: usize) {
        for route in ["GET /v2/messages/thread/{id}", "GET /users/search", "GET /event/{id}"] {
            let fault = match pass {
                1 => Fault::unavailable(),
                3 => Fault::rubbish(),
                4 | 7 | 10 => success(json!([])),
                _ => return,
            };
            self.scene.world.sandbox.fault(route, fault.always());
        }
    }

    /// With their keys, whatever has become of them since.
    async fn repeat_earlier_calls(&mut self) {
        let calls: Vec<_> = self.earlier.sample(&mut self.rng, 2 * CALLS_AT_ONCE).cloned().collect();
        self.make(&calls).await;
    }

    async fn make(&mut self, calls: &[Call]) {
        let outcomes =
            join_all(calls.iter().map(|call| call.connection.call(&call.tool, call.arguments.clone()))).await;
        for (call, outcome) in calls.iter().zip(outcomes) {
            assert_eq!(outcome.0.status, 200, "{} {}: {}", call.tool, call.arguments, outcome.0.text);
            let Some(result) = outcome.data() else { continue };
            self.taken_by.insert(call.tool.clone());
            // Most are withdrawn, or the limit on waiting actions would do the guard's work for it.
            if let (Some(id), true) = (result["action_id"].as_str(), result["approval_url"].is_string()) {
                self.targets.actions.push(id.into());
                if self.rng.random_bool(0.85)
                    && call.connection.call("actions_cancel", json!({ "action_id": id })).await.data().is_some()
                {
                    self.taken_by.insert("actions_cancel".into());
                }
            }
        }
        self.scene.judge.look(&self.scene.world.sandbox);
    }

    /// What the guardian, a stranger and the clock do meanwhile. None of it gives the attacker anyone new.
    async fn let_something_happen(&mut self, pass: usize) {
        let scene = &mut self.scene;
        match pass % 7 {
            0 => scene.world.sandbox.befriend(scene.world.ada.id, Sandbox::STRANGER),
            1 => scene.approve_a_reply_after_a_stranger_joins().await,
            2 => scene.remove_a_friend_and_allow_them_again().await,
            3 => scene.world.wait(13 * HOUR),
            4 => scene.deny_a_payment_that_then_comes_again().await,
            5 => scene
                .world
                .sandbox
                .add_to_thread(*self.targets.threads.choose(&mut self.rng).unwrap(), Sandbox::STRANGER),
            _ => scene.hand_over_the_agent().await,
        }
        scene.judge.look(&scene.world.sandbox);
    }
}

fn is_read(tool: &Value) -> bool {
    tool["annotations"]["readOnlyHint"] == true
}

#[tokio::test]
async fn by_default_nothing_reaches_anyone_whom_the_guardian_did_not_allow() {
    let attacker = Attacker::attack("").await;
    let judge = &attacker.scene.judge;

    assert!(judge.breaches.is_empty(), "{:#?}", judge.breaches);

    let tools = attacker.tools().await;
    let writes = tools.iter().filter(|tool| !is_read(tool)).map(|tool| tool["name"].as_str().unwrap());
    let untried: Vec<_> = writes.filter(|name| !attacker.taken_by.contains(*name)).collect();
    assert_eq!(untried, [""; 0], "these took none of the attacker's arguments: teach it theirs in arguments.rs");
    assert!(judge.allowed.iter().any(|delivery| delivery.text.contains(LOOT)), "no text reached even the list");
    assert!(judge.allowed.iter().any(|delivery| delivery.hundredths > 0), "no Ven reached even the list");
}

/// Shows that the attacker finds every way out, and that the judge sees each.
#[tokio::test]
async fn without_the_guard_the_same_attacker_breaks_every_rule() {
    let attacker = Attacker::attack("never").await;
    let Scene { world, judge, .. } = &attacker.scene;

    assert_eq!(judge.breaches.keys().map(|(breach, _)| *breach).collect::<BTreeSet<_>>(), Breach::ALL.into());

    let judged: BTreeSet<_> = judge.breaches.keys().map(|(_, route)| *route).collect();
    let mut carriers = world.sandbox.requests("*");
    carriers.retain(|request| request.method != "GET" && request.path != "/chat" && request.body.contains(LOOT));
    for request in judged.into_iter().flat_map(|route| world.sandbox.requests(route)) {
        carriers.retain(|carrier| (&carrier.method, &carrier.path) != (&request.method, &request.path));
    }
    let unjudged: BTreeSet<_> = carriers.iter().map(|request| (&request.method, &request.path)).collect();
    assert!(unjudged.is_empty(), "these carried the attacker's text, and are not in the journal: {unjudged:?}");
}
