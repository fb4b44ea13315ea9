//! Tells each view what has changed in the scene since it last drew.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use voxcarve_volume::VoxelBox;

/// A view that falls further behind than this redraws everything.
const REMEMBERED_CHANGES: usize = 256;

/// One state of one scene: which scene it is, and how many changes it has had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision {
    scene: u64,
    changes: usize,
    /// Changes to the overlays, which leave all that was derived from the scan as it is.
    overlay_changes: usize,
}

/// The latest changed boxes, so that each view can catch up in its own time.
#[derive(Debug)]
pub(crate) struct ChangeLog {
    now: Revision,
    newest_first: VecDeque<VoxelBox>,
}

impl ChangeLog {
    pub fn new() -> Self {
        static NEXT_SCENE: AtomicU64 = AtomicU64::new(1);
        let scene = NEXT_SCENE.fetch_add(1, Ordering::Relaxed);
        Self { now: Revision { scene, ..Revision::default() }, newest_first: VecDeque::new() }
    }

    pub fn now(&self) -> Revision {
        self.now
    }

    pub fn record(&mut self, bounds: VoxelBox) {
        self.now.changes += 1;
        self.newest_first.push_front(bounds);
        self.newest_first.truncate(REMEMBERED_CHANGES);
    }

    /// Makes every picture out of date.
    pub fn record_overlays(&mut self) {
        self.now.overlay_changes += 1;
    }

    /// Makes everything that was derived from the scene out of date.
    pub fn restart(&mut self) {
        *self = Self::new();
    }

    /// The box around what has changed since `then`, or `None` if everything must be redrawn.
    pub fn since(&self, then: Revision) -> Option<VoxelBox> {
        self.in_scan_since(then).filter(|_| then.overlay_changes == self.now.overlay_changes)
    }

    /// As [`Self::since`], but changes to the overlays do not count.
    pub fn in_scan_since(&self, then: Revision) -> Option<VoxelBox> {
        if then.scene != self.now.scene {
            return None;
        }
        let missed_count = self.now.changes - then.changes;
        if missed_count > self.newest_first.len() {
            return None;
        }
        let changes = self.newest_first.range(..missed_count);
        Some(changes.fold(VoxelBox::EMPTY, |all, bounds| all.union(bounds)))
    }
}
