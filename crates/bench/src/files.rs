//! Saving and opening a compressed file, in the system's temporary folder.

use anyhow::{Result, ensure};
use voxcarve_io::Scan;
use voxcarve_volume::{Progress, Volume};

use super::report::{Report, Samples, repeats};

pub fn measure(scan: &Volume, report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let progress = &Progress::default();
    let path = folder.path().join("scan.nii.gz");
    let file = Scan::from_volume(scan);
    let edited = [(0, scan.clone())];
    let mut saves = Samples::default();
    let mut opens = Samples::default();
    for _ in repeats(5) {
        saves.time(|| Ok(file.save(&path, &edited, progress)?))?;
        let opened = opens.time(|| Ok(Scan::open(&path, progress)?.frame(0)))?;
        ensure!(
            opened.texels() == scan.texels(),
            "the file opened with other voxels than were saved"
        );
    }
    report.add("save_gzip", saves);
    report.add("open_gzip", opens);
    report.gzip_bytes = Some(path.metadata()?.len());
    Ok(())
}
