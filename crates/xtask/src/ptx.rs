//! Compiles the kernels with a pinned NVRTC, which needs no toolkit or GPU and gives the same
//! bytes every time.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::{fs, ptr};

use anyhow::{Context, Result, ensure};
use libloading::Library;

use crate::install;
use crate::shell::{Run, command, files_in, work_path};

/// Its PTX needs driver 520; a newer NVRTC would ask users for a newer driver.
const WHEEL: &str = "nvidia-cuda-nvrtc-cu11==11.8.89";

/// Without fused multiply-add, kernels round as the CPU back end does.
const OPTIONS: [&str; 3] = ["--gpu-architecture=compute_52", "--fmad=false", "--std=c++17"];

/// Each gets a `ptx` folder. The second holds the kernels of the interop examples.
const KERNEL_FOLDERS: [&str; 2] = ["kernels", "crates/interop/examples/kernels"];

pub fn write() -> Result<()> {
    for (path, ptx) in outdated()? {
        if let Some(ptx) = ptx {
            fs::write(&path, ptx)?;
            println!("wrote {}", path.display());
        } else {
            fs::remove_file(&path)?;
            println!("removed {}", path.display());
        }
    }
    Ok(())
}

pub fn check() -> Result<()> {
    let paths: Vec<PathBuf> = outdated()?.into_keys().collect();
    ensure!(paths.is_empty(), "{paths:?} do not match their kernels; run `cargo xtask ptx`");
    println!("the PTX matches the kernels");
    Ok(())
}

/// Each PTX file that is wrong, with what it should hold, or `None` if its kernel is gone.
fn outdated() -> Result<BTreeMap<PathBuf, Option<String>>> {
    let nvrtc = Nvrtc::install()?;
    let mut wanted = BTreeMap::new();
    for folder in KERNEL_FOLDERS.map(Path::new) {
        let output = folder.join("ptx");
        fs::create_dir_all(&output)?;
        wanted.extend(files_in(&output, "ptx")?.into_iter().map(|path| (path, None)));
        for source in files_in(folder, "cu")? {
            let name = source.file_name().context("a kernel has a file name")?;
            wanted.insert(output.join(name).with_extension("ptx"), Some(nvrtc.compile(&source)?));
        }
    }
    wanted.retain(|path, ptx| fs::read_to_string(path).ok() != *ptx);
    Ok(wanted)
}

type Program = *mut c_void;
type Text = *const c_char;
type Create =
    unsafe extern "C" fn(*mut Program, Text, Text, c_int, *const Text, *const Text) -> c_int;
type Compile = unsafe extern "C" fn(Program, c_int, *const Text) -> c_int;
type GetSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetText = unsafe extern "C" fn(Program, *mut u8) -> c_int;

struct Nvrtc {
    library: Library,
    /// NVRTC asks for this by name alone, and finds it only if it is already loaded.
    _builtins: Library,
}

#[expect(unsafe_code, reason = "NVRTC is a C library")]
impl Nvrtc {
    fn install() -> Result<Self> {
        let site = work_path(WHEEL);
        let folder = site.join("nvidia/cuda_nvrtc/lib");
        if !folder.exists() {
            install::system_packages(&["python3-pip"])?;
            println!("installing {WHEEL} in {}", site.display());
            command!("python3", "-m", "pip", "install", "--quiet", "--target", &site, WHEEL)
                .run()?;
        }
        // SAFETY: loading NVIDIA's compiler has no preconditions.
        unsafe {
            let builtins = Library::new(folder.join("libnvrtc-builtins.so.11.8"))?;
            Ok(Self {
                library: Library::new(folder.join("libnvrtc.so.11.2"))?,
                _builtins: builtins,
            })
        }
    }

    fn compile(&self, path: &Path) -> Result<String> {
        let source = CString::new(fs::read(path)?)?;
        let name = CString::new(path.display().to_string())?;
        let include = format!("--include-path={}", path.with_file_name(".").display());
        let options = OPTIONS.into_iter().chain([include.as_str()]).map(CString::new);
        let options = options.collect::<Result<Vec<_>, _>>()?;
        let options: Vec<Text> = options.iter().map(|option| option.as_ptr()).collect();
        let mut program = ptr::null_mut();
        // SAFETY: the signatures are those of nvrtc.h, and the strings outlive the calls.
        let status = unsafe {
            let create = self.library.get::<Create>("nvrtcCreateProgram")?;
            let none = ptr::null();
            let status = create(&mut program, source.as_ptr(), name.as_ptr(), 0, none, none);
            ensure!(status == 0, "NVRTC error {status}");
            let compile = self.library.get::<Compile>("nvrtcCompileProgram")?;
            compile(program, options.len() as c_int, options.as_ptr())
        };
        eprint!("{}", self.text(program, "nvrtcGetProgramLog")?);
        ensure!(status == 0, "{} does not compile", path.display());
        self.text(program, "nvrtcGetPTX")
    }

    fn text(&self, program: Program, getter: &str) -> Result<String> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size that NVRTC asked for.
        let bytes = unsafe {
            self.library.get::<GetSize>(format!("{getter}Size").as_str())?(program, &mut size);
            let mut bytes = vec![0; size];
            self.library.get::<GetText>(getter)?(program, bytes.as_mut_ptr());
            bytes
        };
        Ok(String::from_utf8(bytes)?.trim_end_matches('\0').to_owned())
    }
}
