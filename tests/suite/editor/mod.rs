//! The editor, through its public calls, on every path.
//!
//! Tests named `ragged_` use sizes that fill no whole number of words or bricks, where a kernel is
//! most likely to stray. On a GPU they also run under compute-sanitizer.

/// Makes a test of each `fn NAME(route: Route)` for every route.
macro_rules! on_each_route {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            on_each_route!(@tests $name, [], cpu_array CpuArray, cpu_texture CpuTexture);
            on_each_route!(@tests $name, [cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")],
                cuda_array CudaArray, cuda_uploaded CudaUploaded, cuda_shared CudaShared);
        }
    )+};
    (@tests $name:ident, $attributes:tt, $($test:ident $route:ident),+) => {$(
        on_each_route!(@test $name, $attributes, $test $route);
    )+};
    (@test $name:ident, [$($attribute:meta)?], $test:ident $route:ident) => {
        #[test]
        $(#[$attribute])?
        fn $test() {
            super::$name($crate::editor::rig::Route::$route);
        }
    };
}

mod boxes;
mod failures;
mod filters;
mod frames;
mod gl_objects;
mod gpu_memory;
mod history;
mod host;
mod huge;
mod label_documents;
mod label_figures;
mod label_growth;
mod label_model;
mod label_shapes;
mod model;
mod ownership;
mod random;
mod regions;
mod resampling;
mod rig;
mod seeded;
mod sheared;
mod strokes;
mod transactions;
mod volumes;
