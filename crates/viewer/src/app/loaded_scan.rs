//! Putting what a task or the launch has read on the GPU.

use anyhow::Result;
use voxcarve_gl::Gl;

use crate::restoring::{LeftOut, carry_over_work, enter_case, open_project};
use crate::review::ReadCase;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::tasks::LoadedScan;

/// After a failure, `earlier` is as it was.
pub(super) fn open_loaded(
    gl: &Gl,
    loaded: LoadedScan,
    earlier: Option<&mut OpenScan>,
    services: &Services,
) -> Result<(OpenScan, LeftOut)> {
    let (new_review, ReadCase { index, read, extents }) = match loaded {
        LoadedScan::Project(read) => return open_project(gl, read, earlier.as_deref(), services),
        LoadedScan::FirstCase(review, case) => (Some(*review), case),
        LoadedScan::OtherCase(case) => (None, case),
    };
    let (mut scan, mut left_out) = open_project(gl, read, earlier.as_deref(), services)?;
    let review = match (new_review, earlier) {
        (Some(review), _) => {
            if let Some(names) = review.earlier_label_names() {
                scan.canvas.document.suggest_label_names(names);
            }
            Some(review)
        }
        (None, Some(earlier)) => {
            left_out.problems.extend(carry_over_work(&mut scan, earlier).err());
            earlier.review.take()
        }
        (None, None) => None,
    };
    if let Some(review) = review {
        enter_case(&mut scan, review, index, &extents);
    }
    Ok((scan, left_out))
}
