//! The checks that every output passes before any work is done.

use std::path::Path;

use anyhow::{Result, bail};
use voxcarve_document::Destinations;
use voxcarve_io::{check_labels_savable, check_savable, check_writable, overwrites};

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct ForceArg {
    /// Allow writing over an input
    #[arg(long)]
    force: bool,
}

impl ForceArg {
    /// Checks an output that is not a scan, such as a picture.
    pub fn check_file<'a>(
        self,
        out: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        self.check_inputs_are_spared(out, inputs)?;
        Ok(check_writable(out)?)
    }

    /// Checks an output whose name the user did not give, and so may not know to be taken.
    pub fn check_new_file(self, out: &Path) -> Result<()> {
        if out.exists() && !self.force {
            bail!("{}: this file exists; add --force to replace it", out.display());
        }
        Ok(check_writable(out)?)
    }

    /// Even with `--force`, a scan and its labels each replace only their own input.
    pub fn check_layers_keep_apart(
        self,
        outputs: &Destinations,
        scan: Option<&Path>,
        labels: Option<&Path>,
    ) -> Result<()> {
        if let (Some(scan_out), Some(labels_out)) = (&outputs.scan, &outputs.labels)
            && overwrites(scan_out, labels_out)
        {
            bail!("{}: the scan and the labels cannot both be written here", labels_out.display());
        }
        for (out, own, other, what) in [
            (&outputs.scan, scan, labels, "the scan would replace its labels"),
            (&outputs.labels, labels, scan, "the labels would replace their scan"),
        ] {
            let Some(out) = out else { continue };
            // A label file may be given as the scan too, to edit it.
            let replaces_own = own.is_some_and(|own| overwrites(out, own));
            if let Some(other) = other.filter(|other| !replaces_own && overwrites(out, other)) {
                let [out, other] = [out, other].map(Path::display);
                bail!("{out}: {what}, {other}, which not even --force allows; choose another name");
            }
            self.check_inputs_are_spared(out, own)?;
        }
        Ok(())
    }

    /// Refuses an output that is one of the inputs, under any name, unless that was allowed.
    pub fn check_inputs_are_spared<'a>(
        self,
        out: &Path,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        match inputs.into_iter().find(|input| overwrites(out, input)) {
            Some(input) if !self.force => {
                let [out, input] = [out, input].map(Path::display);
                bail!("{out}: this would write over the input {input}; add --force to allow that")
            }
            _ => Ok(()),
        }
    }
}

/// Refuses a place that a scan or its labels cannot be saved in.
pub fn check_layers_are_savable(outputs: &Destinations) -> Result<()> {
    if let Some(scan) = &outputs.scan {
        check_savable(scan)?;
    }
    if let Some(labels) = &outputs.labels {
        check_labels_savable(labels, None)?;
    }
    Ok(())
}
