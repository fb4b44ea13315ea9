//! Gives a new file the owner, group, mode and access list of the file that it replaces.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

const POSIX_ACCESS_LIST: &str = "system.posix_acl_access";

/// The extended attributes that are access lists: POSIX's, NFS's and Samba's.
const ACCESS_LISTS: [&str; 3] = [POSIX_ACCESS_LIST, "system.nfs4_acl", "security.NTACL"];

/// These vouch for the old contents, and the system drops or renews them at any write.
const TIED_TO_CONTENTS: [&str; 3] = ["security.capability", "security.ima", "security.evm"];

const GROUP_BITS: u32 = 0o070;
const OTHERS_BITS: u32 = 0o007;
const STICKY_BIT: u32 = 0o1000;

/// Keeps all that this user may set. It fails only if going on would change who can read the file.
pub(super) fn copy(old_path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    // A user who may not give a file away may still put it in any of their own groups.
    let _ = fchown(new, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(new, None, Some(old.gid())));

    // The new file may have inherited a list from its folder that the old one does not have.
    let _ = new.remove_xattr(POSIX_ACCESS_LIST);
    let has_access_list = copy_attributes(old_path, new)?;

    let now = new.metadata()?;
    let mut mode = old.mode();
    if now.gid() != old.gid() && !has_access_list {
        // The old group's rights must not pass to another group.
        mode = (mode & !GROUP_BITS) | ((mode & OTHERS_BITS) << 3);
    }
    // On NFS, setting even the same mode would rewrite the access list.
    if now.mode() != mode {
        new.set_permissions(Permissions::from_mode(mode))?;
    }
    Ok(())
}

/// Returns whether an access list was among them.
fn copy_attributes(old_path: &Path, new: &File) -> io::Result<bool> {
    // Some file systems have no attributes.
    let Ok(names) = xattr::list(old_path) else { return Ok(false) };
    let mut has_access_list = false;
    for name in names.filter(|name| !TIED_TO_CONTENTS.iter().any(|tied| name == tied)) {
        let copied = xattr::get(old_path, &name)
            .and_then(|value| new.set_xattr(&name, &value.unwrap_or_default()));
        let is_access_list = ACCESS_LISTS.iter().any(|list| name == *list);
        has_access_list |= is_access_list;
        match copied {
            Err(error) if is_access_list => {
                return Err(io::Error::other(format!("its access list cannot be kept: {error}")));
            }
            Err(error) => log::info!("{name:?} of {} is not kept: {error}", old_path.display()),
            Ok(()) => {}
        }
    }
    Ok(has_access_list)
}

/// In a folder such as `/tmp`, only a file's owner may replace it, whoever may write to it. `new`
/// is a file that this user has just made.
pub(super) fn check_may_rename_over(path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    let folder = fs::metadata(path.parent().unwrap_or(path))?;
    let user = new.metadata()?.uid();
    if folder.mode() & STICKY_BIT != 0 && ![0, old.uid(), folder.uid()].contains(&user) {
        return Err(io::Error::other("in this folder, only a file's owner may replace it"));
    }
    Ok(())
}
