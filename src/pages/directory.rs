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
use crate::store::Selection;
use crate::upstream::hubid::hubs::{self, Hub};
use crate::upstream::hubid::people::{self, User};
use crate::upstream::hubid::{Jwt, Paging, Request};
use crate::upstream::{Lenient, Page};

const PAGE_SIZE: usize = 50;
const MAX_LISTED: usize = 2000;
const MAX_AT_ONCE: usize = 8;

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
        self.list(|paging| people::friends(None, paging), |friend| friend.id).await
    }

    pub async fn own_hubs(&self) -> Partial<Hub> {
        self.list(hubs::mine, |hub| hub.id).await
    }

    pub async fn people(&self, ids: impl IntoIterator<Item = HubId>) -> HashMap<HubId, User> {
        self.each(ids, |id| Some(people::user(id))).await
    }

    pub async fn hubs(&self, ids: impl IntoIterator<Item = i64>) -> HashMap<i64, Hub> {
        self.each(ids, |id| hubs::named(&id.to_string())).await
    }

    async fn each<T: Lenient>(
        &self,
        ids: impl IntoIterator<Item = i64>,
        request: impl Fn(i64) -> Option<Request<T>>,
    ) -> HashMap<i64, T> {
        let requests = ids.into_iter().filter_map(|id| Some((id, request(id)?)));
        let found = stream::iter(requests).map(|(id, request)| async move { Some((id, self.read(request).await?)) });
        found.buffer_unordered(MAX_AT_ONCE).filter_map(std::future::ready).collect().await
    }

    /// Once a page has given the list's length, the others are read side by side.
    async fn list<T: Lenient>(
        &self,
        request: impl Fn(Paging) -> Request<Page<T>>,
        id: fn(&T) -> Option<i64>,
    ) -> Partial<T> {
        let mut items = HashMap::new();
        let mut offsets = vec![0_usize];
        let is_complete = 'reading: loop {
            let known = items.len();
            let requests = offsets.into_iter().map(|offset| (offset, request(Paging::at(offset, PAGE_SIZE))));
            let pages =
                stream::iter(requests).map(|(offset, request)| async move { (offset, self.read(request).await) });
            let mut pages = pages.buffered(MAX_AT_ONCE);
            let mut end = 0;
            let mut step = 0;
            let mut total = None;
            while let Some((offset, page)) = pages.next().await {
                let Some(page) = page else { break 'reading false };
                step = page.received;
                end = offset + step;
                total = page.counts.total;
                items.extend(page.items.into_iter().filter_map(|item| Some((id(&item)?, item))));
            }
            let is_stuck = items.len() == known;
            offsets = match total {
                Some(total) if end >= total => break true,
                None if is_stuck || step < Paging::DEFAULT_LIMIT => break true,
                _ if is_stuck || step == 0 || end >= MAX_LISTED => break false,
                Some(total) => (end..total.min(MAX_LISTED)).step_by(step).collect(),
                None => vec![end],
            };
        };
        Partial { items: items.into_values().collect(), is_complete }
    }

    async fn read<T: Lenient>(&self, request: Request<T>) -> Option<T> {
        let hubid = &self.auth.cx.upstream.hubid;
        let reply = async {
            match self.access.as_ref().filter(|_| Instant::now() < self.deadline)? {
                Access::SignIn(jwt) => hubid.send(&request, Some(jwt)).await.ok(),
                Access::Connection(session) => self.auth.credentials.ask(session, &request).await.ok(),
            }
        };
        hubid.data(timeout_at(self.deadline, reply).await.ok()??).ok()
    }
}

/// A hub whose privacy is not known may have strangers in it.
pub fn is_private(hub: &Hub) -> bool {
    hub.privacy.as_deref().is_some_and(|privacy| privacy.eq_ignore_ascii_case("private"))
}
