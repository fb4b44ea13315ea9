//! The numbers of TIFF's tags.

pub const SUBFILE_TYPE: u16 = 254;
pub const WIDTH: u16 = 256;
pub const HEIGHT: u16 = 257;
pub const BITS_PER_SAMPLE: u16 = 258;
pub const COMPRESSION: u16 = 259;
pub const PHOTOMETRIC: u16 = 262;
pub const FILL_ORDER: u16 = 266;
pub const DESCRIPTION: u16 = 270;
pub const STRIP_OFFSETS: u16 = 273;
pub const ORIENTATION: u16 = 274;
pub const SAMPLES_PER_PIXEL: u16 = 277;
pub const ROWS_PER_STRIP: u16 = 278;
pub const STRIP_BYTES: u16 = 279;
pub const X_RESOLUTION: u16 = 282;
pub const Y_RESOLUTION: u16 = 283;
pub const PLANAR: u16 = 284;
pub const RESOLUTION_UNIT: u16 = 296;
pub const PREDICTOR: u16 = 317;
pub const COLOUR_MAP: u16 = 320;
pub const TILE_WIDTH: u16 = 322;
pub const TILE_HEIGHT: u16 = 323;
pub const TILE_OFFSETS: u16 = 324;
pub const TILE_BYTES: u16 = 325;
pub const SUB_DIRECTORIES: u16 = 330;
pub const EXTRA_SAMPLES: u16 = 338;
pub const SAMPLE_FORMAT: u16 = 339;
pub const DEPTH: u16 = 32997;
/// From here up, tags belong to single programs.
pub const FIRST_PRIVATE: u16 = 32768;
/// MetaMorph's, with an item for each slice.
pub const STK_PLANES: u16 = 33629;
pub const ZEISS_LSM: u16 = 34412;
pub const EXIF: u16 = 34665;
pub const GPS: u16 = 34853;
pub const IMAGEJ_LENGTHS: u16 = 50838;
pub const IMAGEJ_METADATA: u16 = 50839;

/// Whether a tag says how the pixels are stored, so that a writer gives its own.
pub fn is_storage(tag: u16) -> bool {
    matches!(
        tag,
        SUBFILE_TYPE..=FILL_ORDER
            | STRIP_OFFSETS
            | SAMPLES_PER_PIXEL..=PLANAR
            | 288..=293 // Free space, grey curves and fax options.
            | RESOLUTION_UNIT
            | 297 // The page's number.
            | PREDICTOR
            | COLOUR_MAP
            | TILE_WIDTH..=SUB_DIRECTORIES
            | EXTRA_SAMPLES..=347 // Up to JPEG's tables.
            | 512..=532 // JPEG and YCbCr.
            | 32995..=32998 // SGI's volumes.
    )
}

/// Whether a tag's value holds offsets, which mean nothing in another file.
pub fn points_elsewhere(tag: u16) -> bool {
    matches!(tag, 33628..=33631 | ZEISS_LSM | EXIF | GPS)
}

/// What `info` calls a tag that holds text.
pub fn name(tag: u16) -> String {
    let name = match tag {
        269 => "DocumentName",
        DESCRIPTION => "ImageDescription",
        271 => "Make",
        272 => "Model",
        285 => "PageName",
        305 => "Software",
        306 => "DateTime",
        315 => "Artist",
        316 => "HostComputer",
        700 => "XMP",
        33432 => "Copyright",
        EXIF => "EXIF",
        GPS => "GPS",
        IMAGEJ_METADATA => "IJMetadata",
        _ => return format!("tag {tag}"),
    };
    name.to_owned()
}
