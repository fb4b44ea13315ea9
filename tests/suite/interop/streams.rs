//! Buffers of different streams.

use voxcarve_interop::{Device, DeviceBuffer, Stream};

const BYTES: usize = 64 << 20;

/// Queues a few milliseconds of copies. The buffers must be kept, since freeing them could wait.
fn keep_busy(stream: &Stream) -> [DeviceBuffer; 2] {
    let from = DeviceBuffer::zeroed(stream, BYTES).unwrap();
    let mut to = DeviceBuffer::new(stream, BYTES).unwrap();
    for _ in 0..500 {
        to.copy_from(&from).unwrap();
    }
    [from, to]
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_copy_is_ordered_with_the_sources_stream() {
    let device = Device::first().unwrap();
    let source_stream = Stream::new(device).unwrap();
    let target_stream = Stream::new(device).unwrap();
    let sevens = vec![7_u8; BYTES];
    let pattern = DeviceBuffer::from_slice(&source_stream, &sevens).unwrap();

    // If the source's stream lags, the copy could come before the source is filled. If the
    // target's lags, it could come after the source is freed and its memory is cleared.
    for lagging in [&source_stream, &target_stream] {
        let mut source = DeviceBuffer::zeroed(&source_stream, BYTES).unwrap();
        let mut target = DeviceBuffer::zeroed(&target_stream, BYTES).unwrap();
        let _busy = keep_busy(lagging);
        source.copy_from(&pattern).unwrap();
        target.copy_from(&source).unwrap();
        drop(source);
        let _reused = DeviceBuffer::zeroed(&source_stream, BYTES).unwrap();
        assert!(target.to_vec::<u8>().unwrap() == sevens);
    }
}
