//! Exporting lines, angles and named points as a table.

use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_canvas::{Measurement, measurement_titles};
use voxcarve_stats::escape_formulas;

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::Reply;
use crate::ui::file_dialog::{FileRequest, file_name};

const HEADINGS: &str = "name,kind,length_mm,angle_degrees,\
                        r1_mm,a1_mm,s1_mm,r2_mm,a2_mm,s2_mm,r3_mm,a3_mm,s3_mm";

#[derive(Default)]
pub struct ExportMeasurements {
    path: Option<Reply<PathBuf>>,
}

impl Task for ExportMeasurements {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        let TaskContext { scan, services } = context;
        let reply = self.path.get_or_insert_with(|| {
            let name = format!("{}_measurements.csv", scan.stem());
            let request = FileRequest::save("Export lines, angles and points", &[".csv"], name);
            services.dialogs.choose_file(request)
        });
        let path = ready!(reply.poll())?;
        let table = csv_of(&scan.measurements)?;
        voxcarve_io::write_atomically(&path, |out| out.write_all(&table))?;
        services.notices.info(format!("Saved {}", file_name(&path)));
        Poll::Ready(Ok(Outcome::Done))
    }
}

/// One row for each. A cell that its kind has no use for is empty.
fn csv_of(measurements: &[Measurement]) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(HEADINGS.split(','))?;
    for (Measurement { shape, .. }, title) in
        measurements.iter().zip(measurement_titles(measurements))
    {
        let points_mm = shape.points_mm();
        let coordinate = |cell: usize| points_mm.get(cell / 3).map(|point| point[cell % 3]);
        let numbers =
            [shape.length_mm(), shape.degrees()].into_iter().chain((0..9).map(coordinate));
        // Nanometres are finer than any scan, and rounding to them keeps 5 from reading 4.9999999.
        let numbers = numbers.map(|number| Some((number? * 1e6).round() / 1e6 + 0.0));
        let kind = shape.kind_name().to_lowercase();
        table.serialize((escape_formulas(&title), kind, numbers.collect::<Vec<_>>()))?;
    }
    Ok(table.into_inner()?)
}
