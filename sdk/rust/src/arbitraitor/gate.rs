//! Holds a plugin to its `max_concurrent_calls`. The host stops counting a call that has timed
//! out, so its own limit is not enough.

use crate::lock;
use std::sync::{Condvar, Mutex};

pub struct Gate {
    free: Mutex<usize>,
    freed: Condvar,
}

pub struct Turn<'a>(&'a Gate);

impl Gate {
    pub fn new(width: usize) -> Self {
        Self {
            free: Mutex::new(width),
            freed: Condvar::new(),
        }
    }

    pub fn enter(&self) -> Turn<'_> {
        let free = self.freed.wait_while(lock(&self.free), |free| *free == 0);
        *free.unwrap_or_else(std::sync::PoisonError::into_inner) -= 1;
        Turn(self)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *lock(&self.0.free) += 1;
        self.0.freed.notify_one();
    }
}
