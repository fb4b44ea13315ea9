//! Importing and exporting the names and colours of labels.

use voxcarve_io::{LabelTable, TableFormat};

use super::task::Task;
use super::with_file::WithFile;
use crate::scan::OpenScan;
use crate::ui::file_dialog::{FileRequest, file_name};

pub fn import_label_names() -> impl Task {
    let request = FileRequest::open("Import a table of labels", TableFormat::READABLE_ENDINGS);
    WithFile::new(request, |path, context| {
        let table = LabelTable::open(path)?;
        let count = table.labels.len();
        context.scan.canvas.document.import_label_names(table)?;
        context.services.notices.info(format!("Read {count} labels' names."));
        Ok(())
    })
}

pub fn export_label_names(format: TableFormat, scan: &OpenScan) -> impl Task + use<> {
    let suffix = if format == TableFormat::Bids { "dseg" } else { "labels" };
    let name = format!("{}_{suffix}{}", scan.stem(), format.endings()[0]);
    let request =
        FileRequest::save(&format!("Export as {}", format.name()), format.endings(), name);
    WithFile::new(request, |path, context| {
        // The dialog has given the name an ending of the format.
        let format = TableFormat::named_by(path).unwrap_or(TableFormat::ItkSnap);
        context.scan.canvas.document.export_label_names_as(path, format)?;
        context.services.notices.info(format!("Saved {}", file_name(path)));
        Ok(())
    })
}
