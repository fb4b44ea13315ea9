//! MGZ and MGH files.
