//! The series of a DICOM folder, as lines for a terminal.

use voxcarve_io::SeriesSummary;

pub(super) fn series_lines(series: &[SeriesSummary]) -> Vec<String> {
    let width = series.len().to_string().len();
    let line = |series: &SeriesSummary| {
        let problem = series.problem.iter().map(|problem| format!(" ({problem})"));
        let problem = String::from_iter(problem);
        format!("{:width$}  {}: {}{problem}", series.series, series.title(), series.size())
    };
    series.iter().map(line).collect()
}
