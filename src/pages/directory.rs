//! What HubID says of people and hubs, for a page that must not wait long. What comes too late is left out.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};

use super::viewer::Viewer;
use super::{PageError, Visit};
use crate::auth::credentials::Credential;
use crate::auth::{Auth, Session};
use crate::domain::HubId;
use crate::scan::{Gap, MAX_AT_ONCE, Reader, Scan};
use crate::store::Selection;
use crate::upstream::hubid::hubs::{self, Hub};
use crate::upstream::hubid::people::{self, User};
use crate::upstream::hubid::{Jwt, Request};
use crate::upstream::{Lenient, Record};

const MAX_LISTED: usize = 2000;

/// Asks as one HubID.
pub struct Directory<'a> {
    auth: &'a Auth,
    access: Option<Access>,
    deadline: Instant,
}

enum Access {
    SignIn(Jwt),
    Connection(Arc<Session>),
}

/// As much of a list as could be read.
pub struct Partial<T> {
    pub items: Vec<T>,
    pub is_complete: bool,
}

impl<'a> Directory<'a> {
    /// Uses the viewer's sign-in for their own HubID, and one of its connections for an agent's.
    pub async fn open(visit: &'a Visit, viewer: &Viewer, hubid: HubId, patience: Duration) -> Result<Self, PageError> {
        let deadline = Instant::now() + patience;
        let cx = visit.cx();
        let auth = &*visit.oauth().auth;
        let sealed = viewer.user.sealed.as_ref().filter(|_| hubid == viewer.hubid());
        let access =
            match sealed.and_then(|sealed| Credential::open(&cx.settings.keyring, &viewer.user.id, sealed).ok()) {
                Some(credential) => Some(Access::SignIn(credential.jwt)),
                None => {
                    let connections = cx.store.live_connections(&Selection::Hubid(hubid), cx.now()).await?;
                    let session = connections.iter().find_map(|connection| auth.credentials.session(connection).ok());
                    session.map(Access::Connection)
                }
            };
        Ok(Self { auth, access, deadline })
    }

    pub fn can_ask(&self) -> bool {
        self.access.is_some()
    }

    pub async fn friends(&self) -> Partial<User> {
        self.list(Scan::of(|paging| people::friends(None, paging))).await
    }

    pub async fn own_hubs(&self) -> Partial<Hub> {
        self.list(Scan::of(hubs::mine)).await
    }

    pub async fn people(&self, ids: impl IntoIterator<Item = HubId>) -> HashMap<HubId, User> {
        self.each(ids, |id| Some(people::user(id))).await
    }

    pub async fn hubs(&self, ids: impl IntoIterator<Item = i64>) -> HashMap<i64, Hub> {
        self.each(ids, |id| hubs::named(&id.to_string())).await
    }

    async fn each<T: Lenient + Send>(
        &self,
        ids: impl IntoIterator<Item = i64>,
        request: impl Fn(i64) -> Option<Request<T>>,
    ) -> HashMap<i64, T> {
        let requests = ids.into_iter().filter_map(|id| Some((id, request(id)?)));
        let found =
            stream::iter(requests).map(|(id, request)| async move { Some((id, self.read(request).await.ok()?)) });
        found.buffer_unordered(MAX_AT_ONCE).filter_map(std::future::ready).collect().await
    }

    async fn list<T: Record>(&self, scan: Scan<'_, T>) -> Partial<T> {
        match scan.until(|listed| listed >= MAX_LISTED).read(self).await {
            Ok(read) => Partial { is_complete: read.gaps.is_empty(), items: read.in_order() },
            Err(_) => Partial { is_complete: false, items: Vec::new() },
        }
    }
}

impl Reader for Directory<'_> {
    async fn read<T: Lenient + Send>(&self, request: Request<T>) -> Result<T, Gap> {
        let hubid = &self.auth.cx.upstream.hubid;
        let reply = async {
            match self.access.as_ref().filter(|_| Instant::now() < self.deadline)? {
                Access::SignIn(jwt) => hubid.send(&request, Some(jwt)).await.ok(),
                Access::Connection(session) => self.auth.credentials.ask(session, &request).await.ok(),
            }
        };
        let reply = timeout_at(self.deadline, reply).await.map_err(|_| Gap::Spent)?;
        reply.and_then(|reply| hubid.data(reply).ok()).ok_or(Gap::Unreadable)
    }
}

/// A hub whose privacy is not known may have strangers in it.
pub fn is_private(hub: &Hub) -> bool {
    hub.privacy.as_deref().is_some_and(|privacy| privacy.eq_ignore_ascii_case("private"))
}
