//! Lets processes take turns at writing to SQLite.
//!
//! SQLite has no queue: a process that finds it locked sleeps and looks again, and a busy server has always locked it
//! anew by then. So each process holds a lock on a second file while it waits. The one that is writing needs that
//! lock too before it can begin again.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use super::Database;

const POLL: Duration = Duration::from_millis(1);
/// A process that was frozen while it waited must not stop the others.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Turnstile(File);

/// The place at the front, until it is dropped.
pub(super) struct Turn<'a>(&'a File);

impl Turnstile {
    /// Only fairness depends on it, so a file that cannot be opened stops no write.
    pub fn beside(database: &Path) -> Option<Self> {
        let mut path = database.as_os_str().to_owned();
        path.push("-turn");
        let file = Database::create_file(path.as_ref());
        file.inspect_err(|error| tracing::warn!(?path, %error, "cannot take turns with other processes")).ok().map(Self)
    }

    pub async fn wait(&self) -> Turn<'_> {
        let give_up_at = Instant::now() + PATIENCE;
        while matches!(self.0.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < give_up_at {
            tokio::time::sleep(POLL).await;
        }
        Turn(&self.0)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::store::Store;

    #[tokio::test]
    async fn a_writer_that_never_pauses_lets_another_in() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("test.db");
        Database::create_file(&file).unwrap();
        let database = Database::at(&Database::url_of_file(&file).into()).unwrap();
        database.migrate(database.schema().await.unwrap()).await.unwrap();
        let [server, command] = [database.clone(), database].map(Store::new);
        let write = async |store: &Store, length| {
            let pause = move |_| async move {
                tokio::time::sleep(length).await;
                Ok(())
            };
            store.write(pause).await.unwrap();
        };
        write(&command, Duration::ZERO).await;

        let commits = Cell::new(0);
        let keep_busy = async {
            loop {
                write(&server, Duration::from_millis(100)).await;
                commits.set(commits.get() + 1);
            }
        };
        let cut_in = async {
            for _ in 0..5 {
                tokio::time::sleep(Duration::from_millis(150)).await;
                let before = commits.get();
                write(&command, Duration::ZERO).await;
                assert!(commits.get() - before <= 3, "it waited for {} commits", commits.get() - before);
            }
        };
        tokio::select! {
            () = cut_in => assert!(commits.get() > 0),
            _ = keep_busy => {}
        }
    }
}
