//! actix reads the rest of a chunked body that is dropped unread, however long it goes on. If the body is still held
//! when the reply ends, it closes the connection instead.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

use actix_web::HttpMessage;
use actix_web::body::{BodySize, BoxBody, MessageBody};
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::http::header::TRANSFER_ENCODING;
use bytes::Bytes;
use futures_util::{StreamExt, stream};

pub struct ChunkedBody(Rc<RefCell<Payload>>);

impl ChunkedBody {
    /// Takes a share in the request's body, if it is chunked.
    pub fn of(request: &mut ServiceRequest) -> Option<Self> {
        request.headers().contains_key(TRANSFER_ENCODING).then(|| {
            let body = Rc::new(RefCell::new(request.take_payload()));
            let shared = body.clone();
            let chunks = stream::poll_fn(move |cx| shared.borrow_mut().poll_next_unpin(cx));
            request.set_payload(Payload::Stream { payload: Box::pin(chunks) });
            Self(body)
        })
    }

    pub fn held_by(self, response: ServiceResponse) -> ServiceResponse {
        response.map_body(|_, reply| Holder { reply, _request: self.0 }.boxed())
    }
}

struct Holder {
    reply: BoxBody,
    _request: Rc<RefCell<Payload>>,
}

impl MessageBody for Holder {
    type Error = <BoxBody as MessageBody>::Error;

    fn size(&self) -> BodySize {
        self.reply.size()
    }

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Bytes, Self::Error>>> {
        Pin::new(&mut self.reply).poll_next(cx)
    }
}
