//! Checks that the modules of this crate form no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The modules in one folder, each with those of them that it uses.
type Uses = BTreeMap<String, BTreeSet<String>>;

/// A module's code, with that of the modules inside it, but for unit tests.
fn code_of(module: &Path) -> String {
    if module.is_dir() {
        return modules_in(module).iter().map(|inner| code_of(inner)).collect();
    }
    let text = fs::read_to_string(module).unwrap();
    text.split("#[cfg(test)]").next().unwrap().to_owned()
}

fn modules_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The first name of each path that follows `prefix`, such as `a` and `b` in `crate::{a::X, b}`.
fn names_after(code: &str, prefix: &str) -> BTreeSet<String> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        let list = rest.strip_prefix('{').map(|list| list.split('}').next().unwrap());
        for path in list.map_or(vec![rest], |list| list.split(',').collect()) {
            names.insert(path.trim().chars().take_while(|&letter| is_in_name(letter)).collect());
        }
    }
    names
}

/// `prefixes` are the ways in which these modules can name each other.
fn uses_in(folder: &Path, prefixes: &[&str]) -> Uses {
    let mut uses = Uses::new();
    for module in modules_in(folder) {
        let name = module.file_stem().unwrap().to_str().unwrap().to_owned();
        if !["lib", "mod", "layering"].contains(&name.as_str()) {
            let code = code_of(&module);
            uses.insert(name, prefixes.iter().flat_map(|path| names_after(&code, path)).collect());
        }
    }
    uses
}

/// The modules that are in a cycle or use one. A name that is no module here is one of the parent's
/// items, and counts too, since the parent uses all its modules.
fn tangled(mut uses: Uses) -> Vec<String> {
    let mut ordered = BTreeSet::new();
    while let Some(free) = uses
        .iter()
        .find(|(name, used)| used.iter().all(|other| other == *name || ordered.contains(other)))
    {
        let name = free.0.clone();
        uses.remove(&name);
        ordered.insert(name);
    }
    uses.into_keys().collect()
}

#[test]
fn no_module_uses_one_that_uses_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let top = uses_in(&source, &["crate::"]);
    assert!(top["app"].contains("tasks"), "the uses were not found");
    assert_eq!(tangled(top), [""; 0]);
    for folder in modules_in(&source).into_iter().filter(|module| module.is_dir()) {
        let own_path = format!("crate::{}::", folder.file_name().unwrap().display());
        let mut uses = uses_in(&folder, &["super::", &own_path]);
        // Within a folder inside this one, `super` means that folder.
        for inner in modules_in(&folder).into_iter().filter(|module| module.is_dir()) {
            assert_eq!(tangled(uses_in(&inner, &["super::"])), [""; 0], "in {}", inner.display());
            let name = inner.file_name().unwrap().display().to_string();
            uses.insert(name, names_after(&code_of(&inner), &own_path));
        }
        assert_eq!(tangled(uses), [""; 0], "in {}", folder.display());
    }
}

#[test]
fn a_cycle_would_be_found() {
    let code = [("a", "use crate::{b::B, c};"), ("b", "crate::a::run()"), ("c", "")];
    let uses = code.map(|(name, code)| (name.to_owned(), names_after(code, "crate::")));
    assert_eq!(tangled(uses.into()), ["a", "b"]);
}
