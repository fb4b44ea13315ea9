//! A save changes nobody's right to a file.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt as _;

use super::*;

const ACCESS_LIST: &str = "system.posix_acl_access";
const DEFAULT_LIST: &str = "system.posix_acl_default";
const NOBODY: u32 = 65_534;

/// The owner and user 1234 may read and write, and nobody else anything.
fn access_list() -> Vec<u8> {
    let unnamed = u32::MAX;
    let entries =
        [(1, 6, unnamed), (2, 6, 1234), (4, 0, unnamed), (16, 6, unnamed), (32, 0, unnamed)];
    let words = entries.into_iter().flat_map(|(tag, rights, id)| [tag | rights << 16, id]);
    [2].into_iter().chain(words).flat_map(u32::to_le_bytes).collect()
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn is_root(scratch: &Scratch) -> bool {
    scratch.folder().metadata().unwrap().uid() == 0
}

/// Root may do anything, so then the program runs as another user.
fn as_ordinary_user(scratch: &Scratch, words: &str) -> Command {
    set_mode(scratch.folder(), 0o777);
    // That user may not be able to reach the program where it was built.
    Command::new("cp").arg(crate::support::binary()).arg(scratch.path("program")).succeeds();
    let mut command = Command::new(scratch.path("program"));
    if is_root(scratch) {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir(scratch.folder()).args(words.split(' '));
    command
}

#[test]
#[cfg_attr(not(has_access_lists), ignore = "needs a temporary folder with access lists")]
fn access_lists_and_attributes_are_kept_by_every_kind_of_output() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    let names = ["out.nii", "out.hdr", "out.img", "out.stl"];
    for name in names {
        let path = scratch.write(name, "old");
        xattr::set(&path, ACCESS_LIST, &access_list()).unwrap();
        xattr::set(&path, "user.study", b"7").unwrap();
    }
    apply(&scratch, json!([]), "in.nii -o out.nii --labels-out out.hdr").succeeds();
    scratch.voxcarve().args(["mesh", "in.nii", "--level", "50", "-o", "out.stl"]).succeeds();
    for path in names.map(|name| scratch.path(name)) {
        assert_ne!(contents(&path), b"old");
        assert_eq!(xattr::get(&path, ACCESS_LIST).unwrap(), Some(access_list()), "{path:?}");
        assert_eq!(xattr::get(&path, "user.study").unwrap(), Some(b"7".into()), "{path:?}");
    }
}

#[test]
#[cfg_attr(not(has_access_lists), ignore = "needs a temporary folder with access lists")]
fn a_folders_default_list_goes_to_new_files_only() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    let old = scratch.write("old.nii", "old");
    set_mode(&old, 0o640);
    xattr::set(scratch.folder(), DEFAULT_LIST, &access_list()).unwrap();
    apply(&scratch, json!([]), "in.nii -o old.nii --labels-out new.nii").succeeds();
    assert_eq!(xattr::get(&old, ACCESS_LIST).unwrap(), None);
    assert_eq!(old.metadata().unwrap().mode() & 0o7777, 0o640);
    assert_eq!(xattr::get(scratch.path("new.nii"), ACCESS_LIST).unwrap(), Some(access_list()));
}

#[test]
#[cfg_attr(not(has_root), ignore = "needs root, to give files to other users")]
fn owner_and_group_are_kept_as_far_as_the_user_may() {
    let scratch = Scratch::new();
    let owners = |name| {
        let metadata = scratch.path(name).metadata().unwrap();
        (metadata.uid(), metadata.gid(), metadata.mode() & 0o7777)
    };
    let give = |name, (user, group, mode)| {
        chown(scratch.write(name, "old"), Some(user), Some(group)).unwrap();
        set_mode(scratch.path(name), mode);
    };
    ["p.hdr", "p.img"].into_iter().for_each(|half| give(half, (1234, 4321, 0o2640)));
    scratch.voxcarve().args(["demo", "--size", "2", "-o", "p.hdr"]).succeeds();
    assert_eq!(["p.hdr", "p.img"].map(owners), [(1234, 4321, 0o2640); 2]);

    let mut demo = as_ordinary_user(&scratch, "demo --size 2 -o out.nii");
    give("out.nii", (NOBODY, 4321, 0o640));
    demo.succeeds();
    assert_eq!(owners("out.nii"), (NOBODY, NOBODY, 0o600), "another group gains nothing");

    // New files get the folder's group here, which a colleague's file does not have.
    chown(scratch.folder(), None, Some(4321)).unwrap();
    set_mode(scratch.folder(), 0o2777);
    give("out.nii", (1234, NOBODY, 0o660));
    demo.succeeds();
    assert_eq!(owners("out.nii"), (NOBODY, NOBODY, 0o660));

    set_mode(scratch.folder(), 0o1777);
    give("out.nii", (1234, NOBODY, 0o660));
    assert_says(&demo.fails(), &["only a file's owner"]);
}

#[test]
fn a_write_protected_file_or_folder_is_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    scratch.write("r.json", r#"{"version": 1, "edits": []}"#);
    set_mode(scratch.write("protected.nii", "old"), 0o444);
    fs::create_dir(scratch.path("closed")).unwrap();
    set_mode(scratch.path("closed"), 0o555);
    for second in ["protected.nii", "closed/labels.nii"] {
        let words = format!("apply r.json in.nii -o first.nii --labels-out {second}");
        assert_says(&as_ordinary_user(&scratch, &words).fails(), &["error:", second, "denied"]);
        assert!(!scratch.path("first.nii").exists());
    }
    assert_eq!(contents(scratch.path("protected.nii")), b"old");
}
