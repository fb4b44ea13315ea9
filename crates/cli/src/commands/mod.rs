//! One module per command, each with its `Args` and its `run`.

mod apply;
mod bench;
mod compare;
mod convert;
mod demo;
mod doctor;
mod info;
mod journals;
mod label_file;
mod label_table;
mod mesh;
pub(crate) mod refusal;
mod render;
mod review;
mod series_list;
mod stats;
pub(crate) mod view;

macro_rules! commands {
    ($($(#[$help:meta])* $variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($(#[$help])* $variant(Box<$module::Args>),)*
        }

        impl Command {
            pub(crate) fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Self::$variant(args) => $module::run(*args),)*
                }
            }
        }
    };
}

commands! {
    /// Describe a scan's header and values
    Info => info,
    /// Measure the volume and the values of each label
    Stats => stats,
    /// Compare two label files: Dice, Hausdorff distances and volumes
    Compare => compare,
    /// Write the surface of a level or a label as STL, PLY or OBJ
    Mesh => mesh,
    /// Run a recipe of edits on one scan or on many
    Apply => apply,
    /// Write a scan in another format, or crop, pad and resample it with its labels
    Convert => convert,
    /// Write the demo phantom, a generated head CT
    Demo => demo,
    /// Draw a scan into a PNG file, with no display
    Render => render,
    /// Check and correct the labels of many cases, one after another
    Review => review,
    /// List or clear the unsaved work that crashes have left
    Journals => journals,
    /// Report on OpenGL, CUDA and the edit path
    Doctor => doctor,
    /// Time edits and frames on this machine
    Bench => bench,
}
