//! `render --turntable` and `--stream`. Streams go to this machine only.

use std::fs;
use std::net::UdpSocket;
use std::process::Command;

use crate::support::{CommandExt, Display, Picture, Running, Scratch};

const SIZE: [usize; 2] = [162, 94];

fn with_demo() -> Scratch {
    let scratch = Scratch::new();
    scratch.voxcarve().args(["demo", "-o", "head.nii", "--size", "32"]).succeeds();
    scratch
}

fn render(scratch: &Scratch, words: &str) -> Command {
    let mut command = scratch.voxcarve();
    command
        .args(["render", "head.nii", "--draft", "--size", "162x94"])
        .args(words.split_whitespace());
    command
}

/// The four views that a turn of four frames shows, as `render` draws them singly.
fn stills(scratch: &Scratch) -> [Picture; 4] {
    ["anterior", "right", "posterior", "left"].map(|view| {
        render(scratch, &format!("--view {view} -o {view}.png")).succeeds();
        Picture::open_png(scratch.path(format!("{view}.png")))
    })
}

fn decode(scratch: &Scratch, input: &str) -> Vec<Picture> {
    let words = format!("-nostdin -loglevel error {input} -f rawvideo -pix_fmt rgba decoded");
    Command::new("ffmpeg").current_dir(scratch.folder()).args(words.split_whitespace()).succeeds();
    let bytes = fs::read(scratch.path("decoded")).unwrap();
    let [width, height] = SIZE;
    let frames = bytes.as_chunks().0.chunks(width * height);
    frames.map(|pixels| Picture { width, height, pixels: pixels.to_vec() }).collect()
}

/// The index of the still that each frame shows, allowing for lossy compression.
fn recognise(frames: &[Picture], stills: &[Picture; 4]) -> Vec<usize> {
    let nearest = |frame: &Picture| {
        let misses = stills.iter().map(|still| frame.count_differing(still, 24));
        let (index, misses) = misses.enumerate().min_by_key(|&(_, misses)| misses).unwrap();
        assert!(misses < frame.pixels.len() / 50, "{misses} pixels are off");
        index
    };
    frames.iter().map(nearest).collect()
}

fn a_turntable_is_encoded_with_ffmpeg(backend: String) {
    let scratch = with_demo();
    let words = format!("--turntable --seconds 1 --fps 4 --turns 2 --backend {backend}");
    render(&scratch, &words).args(["-o", "./-a: 100%d.MP4"]).succeeds();
    fs::rename(scratch.path("-a: 100%d.MP4"), scratch.path("turn.mp4")).unwrap();
    assert!(fs::read(scratch.path("turn.mp4")).unwrap().windows(4).any(|tag| tag == b"avcC"));
    assert_eq!(
        recognise(&decode(&scratch, "-i turn.mp4"), &stills(&scratch)),
        [0, 1, 2, 3, 0, 1, 2, 3]
    );
}
on_each_backend!(a_turntable_is_encoded_with_ffmpeg);

#[test]
fn a_running_stream_is_joined_with_ffmpeg_through_its_sdp_file() {
    let scratch = with_demo();
    let bind = |port| UdpSocket::bind(("127.0.0.1", port)).ok();
    let port = Display::wait_for("two free ports", || {
        let socket = bind(0)?;
        let port = socket.local_addr().ok()?.port();
        bind(port.checked_add(1)?).map(|_| port)
    });
    let stills = stills(&scratch);
    let words =
        format!("--stream rtp://127.0.0.1:{port} --sdp a:b.sdp --seconds 1 --fps 4 --turns 120");
    let _sender = Running(render(&scratch, &words).spawn().unwrap());
    let sdp = || fs::read_to_string(scratch.path("a:b.sdp")).ok();
    Display::wait_for("the SDP file", || sdp().filter(|text| text.contains("H264/90000")));
    let input = "-protocol_whitelist file,rtp,udp -localaddr 127.0.0.1 -listen_timeout 60 \
        -analyzeduration 1 -i file:a:b.sdp -fps_mode passthrough -frames:v 6";
    let seen = recognise(&decode(&scratch, input), &stills);
    assert_eq!(seen, [0, 1, 2, 3, 4, 5].map(|later| (seen[0] + later) % 4));
}

/// Puts a script in ffmpeg's place that passes the encoder trial and then runs `body`.
#[cfg(unix)]
fn with_fake_ffmpeg(scratch: &Scratch, body: &str, words: &str) -> Command {
    // `install` makes the executable. If this process wrote it, a child that another test is
    // starting could inherit it open, and running it would fail with "text file busy".
    let script = format!("#!/bin/sh\ncase \"$*\" in *lavfi*) exit 0;; esac\n{body}\n");
    let source = scratch.write("ffmpeg.sh", script);
    Command::new("install").arg(source).arg(scratch.path("ffmpeg")).succeeds();
    let mut command = render(scratch, words);
    command.env("PATH", format!("{}:/usr/bin:/bin", scratch.folder().display()));
    command
}

#[cfg(unix)]
#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn cuda_and_the_cpu_convert_frames_to_the_same_bytes() {
    let scratch = with_demo();
    let [cuda, cpu] = [("cuda", "with CUDA"), ("cpu", "on the CPU")].map(|(backend, place)| {
        let words = format!("--turntable --seconds 1 --fps 5 --backend {backend} -o {backend}.mp4");
        let keep_frames = r#"for out; do :; done; cat >"${out#file:}""#;
        assert!(with_fake_ffmpeg(&scratch, keep_frames, &words).succeeds().contains(place));
        fs::read(scratch.path(format!("{backend}.mp4"))).unwrap()
    });
    let frames: Vec<_> = cuda.chunks(SIZE[0] * SIZE[1] * 3 / 2).collect();
    assert_eq!(frames.len(), 5);
    assert!(frames.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(cuda == cpu);
}

#[cfg(unix)]
#[test]
fn a_missing_or_failing_encoder_is_named_and_keeps_the_old_file() {
    let scratch = with_demo();
    let old = scratch.write("turn.mp4", "old");
    let words = "--turntable --seconds 1 --fps 4 -o turn.mp4";
    let missing = render(&scratch, words).env("PATH", scratch.folder()).fails();
    assert!(missing.contains("needs the ffmpeg program"), "{missing}");
    let failed = with_fake_ffmpeg(&scratch, "echo disk full >&2; exit 1", words).fails();
    assert!(failed.contains("disk full"), "{failed}");
    assert_eq!(fs::read(old).unwrap(), b"old");
}

#[test]
fn wrong_video_options_are_named() {
    let scratch = with_demo();
    for (words, cause) in [
        ("--turntable -o turn.png", ".mp4"),
        ("--turntable -o turn.mp4 --size 63x64", "even"),
        ("--turntable -o nowhere/turn.mp4", "nowhere does not exist"),
        ("--turntable -o turn.mp4 --fps 0", "--fps"),
        ("--turntable", "--out"),
        ("--fps 5 -o still.png", "--turntable"),
        ("--stream 127.0.0.1:5004", "rtp://HOST:PORT"),
        ("--stream rtp://127.0.0.1", "rtp://HOST:PORT"),
        ("--stream rtp://127.0.0.1:5004 --sdp head.nii", "--force"),
    ] {
        let message =
            scratch.voxcarve().args(["render", "head.nii"]).args(words.split(' ')).fails();
        assert!(message.contains(cause), "{words}: {message}");
    }
}

#[test]
fn a_turntable_of_a_figure_is_encoded_with_ffmpeg() {
    let scratch = with_demo();
    let figure = "--four-views --background white --measure -90,0,0,90,0,0";
    let stills = ["anterior", "right", "posterior", "left"].map(|view| {
        render(&scratch, &format!("{figure} --view {view} -o {view}.png")).succeeds();
        Picture::open_png(scratch.path(format!("{view}.png")))
    });
    render(&scratch, &format!("{figure} --turntable --seconds 1 --fps 4 -o turn.mp4")).succeeds();
    assert_eq!(recognise(&decode(&scratch, "-i turn.mp4"), &stills), [0, 1, 2, 3]);
}
