//! Tells live owners of claims from dead ones.
//!
//! Each journal that claims a case holds an exclusive lock on a file of its own. The system frees that lock when the
//! process ends, however it ends, so no claim needs a timer.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use rusqlite::Transaction;

use super::{connect::sibling, fault::Fault};

/// The folder of lock files, and this journal's place in it.
pub(super) struct Locks {
    folder: PathBuf,
    owner: Owner,
    /// Taken at the first claim, so that a journal that only reads creates nothing.
    held: Option<File>,
}

/// Names one journal, in the claims and in the folder.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Owner(pub(super) i64);

const EXTENSION: &str = "lock";

impl Locks {
    /// `store` must be canonical, so that every path to a store leads to the same folder.
    pub(super) fn beside(store: &Path) -> Self {
        let owner = Owner(i64::from(std::process::id() % (1 << 31)) << 32 | i64::from(fastrand::u32(..)));
        Locks { folder: sibling(store, "-locks"), owner, held: None }
    }

    pub(super) fn owner(&self) -> Owner {
        self.owner
    }

    /// Makes sure that others can see that this journal is live, and clears away the files of dead ones.
    ///
    /// A file is created before it is locked, and looks dead in between. Only the holder of the store's write lock
    /// creates or clears files, so nobody can act on that.
    pub(super) fn hold(&mut self, _writing: &Transaction<'_>) -> Result<(), Fault> {
        let path = self.file(self.owner);
        if self.held.is_none() || !path.exists() {
            self.held = Some(self.create(&path).map_err(Fault::Locks)?);
        }
        Ok(())
    }

    pub(super) fn is_live(&self, owner: Owner) -> Result<bool, Fault> {
        Ok(owner == self.owner || is_locked(&self.file(owner)).map_err(Fault::Locks)?)
    }

    fn create(&self, path: &Path) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        for file in fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()) {
            if file.extension().is_some_and(|it| it == EXTENSION) && is_locked(&file).is_ok_and(|locked| !locked) {
                // A file that stays behind costs only its name.
                fs::remove_file(file).ok();
            }
        }
        let file = File::create(path)?;
        // This waits, if at all, for a probe: those hold their lock for an instant.
        file.lock()?;
        Ok(file)
    }

    fn file(&self, Owner(owner): Owner) -> PathBuf {
        self.folder.join(format!("{}-{:08x}.{EXTENSION}", owner >> 32, owner & 0xFFFF_FFFF))
    }
}

impl Drop for Locks {
    fn drop(&mut self) {
        if self.held.is_some() {
            fs::remove_file(self.file(self.owner)).ok();
        }
    }
}

/// Probes with a shared lock, so that two who probe at once do not take each other for the owner.
fn is_locked(path: &Path) -> io::Result<bool> {
    match File::open(path).map_err(TryLockError::Error).and_then(|file| file.try_lock_shared()) {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
