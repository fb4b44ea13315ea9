use std::borrow::Cow;

use bytemuck::Pod;
use voxcarve_interop::DeviceBuffer;
use voxcarve_volume::check_room;

use crate::error::Result;

/// Scratch memory, in the hands of the back end that made it.
#[derive(Debug)]
pub enum Scratch<T> {
    Host(Vec<T>),
    Gpu(DeviceBuffer),
}

impl<T: Pod> Scratch<T> {
    /// Brings the values to the host, on any thread.
    pub fn download(self) -> Result<Vec<T>> {
        match self {
            Self::Host(values) => Ok(values),
            Self::Gpu(_) => self.on_host().map(Cow::into_owned),
        }
    }

    /// The values on the host, while the back end keeps them too.
    pub fn on_host(&self) -> Result<Cow<'_, [T]>> {
        match self {
            Self::Host(values) => Ok(Cow::Borrowed(values)),
            Self::Gpu(buffer) => {
                check_room(buffer.bytes())?;
                Ok(Cow::Owned(buffer.to_vec()?))
            }
        }
    }

    pub fn host(&self) -> &[T] {
        let Self::Host(values) = self else { unreachable!("GPU memory given to the CPU") };
        values
    }

    pub fn host_mut(&mut self) -> &mut [T] {
        let Self::Host(values) = self else { unreachable!("GPU memory given to the CPU") };
        values
    }

    pub fn into_host(self) -> Vec<T> {
        let Self::Host(values) = self else { unreachable!("GPU memory given to the CPU") };
        values
    }

    pub fn address(&self) -> u64 {
        let Self::Gpu(buffer) = self else { unreachable!("host memory given to the GPU") };
        buffer.address()
    }
}
