//! The public items of the stable crates and their signatures, read from rustdoc's JSON.
//!
//! That format is unstable, and the tools that read it each need a particular version. This module
//! knows only how items nest, and otherwise compares the JSON as text. Both trees go through the
//! same rustdoc, so most changes of format cancel out. Hidden items are not in the JSON.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Interface;
use crate::checks::STABLE_CRATES;
use crate::shell::{Run, cargo, forget_own_builds, work_path};

/// Traits that the compiler implements, and that no stable code can name.
const UNSTABLE_TRAITS: [&str; 3] = ["Freeze", "UnsafeUnpin", "StructuralPartialEq"];

pub fn interface(tree: &Path) -> Result<Interface> {
    // The trees share their dependencies' build, but cargo cannot tell their own crates apart.
    let target = work_path("rust-api");
    forget_own_builds(&target.join("debug"))?;
    cargo("doc --quiet --locked --no-deps --all-features")
        .args(STABLE_CRATES.map(|name| format!("--package={name}")))
        .env("CARGO_TARGET_DIR", &target)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json")
        .current_dir(tree)
        .run()?;
    let mut interface = Interface::new();
    for name in STABLE_CRATES.map(|name| name.replace('-', "_")) {
        let path = target.join("doc").join(&name).with_extension("json");
        let json = fs::read(&path).with_context(|| path.display().to_string())?;
        // The other tree must not find this one's file.
        fs::remove_file(path)?;
        interface.extend(items_of_crate(&name, &serde_json::from_slice(&json)?));
    }
    Ok(interface)
}

fn items_of_crate(name: &str, json: &Value) -> Interface {
    let mut lister = Lister { index: &json["index"], lines: Interface::new() };
    lister.add_item(name, lister.item(&json["root"]));
    lister.lines
}

struct Lister<'json> {
    /// The crate's items by their ids.
    index: &'json Value,
    lines: Interface,
}

impl<'json> Lister<'json> {
    /// Null for an item of another crate.
    fn item(&self, id: &Value) -> &'json Value {
        &self.index[id.to_string()]
    }

    fn items(&self, ids: &Value) -> Vec<&'json Value> {
        list(ids).iter().map(|id| self.item(id)).collect()
    }

    fn add(&mut self, path: &str, fact: &str) {
        self.lines.insert(format!("{path}: {fact}"));
    }

    fn add_members(&mut self, path: &str, members: &[&'json Value]) {
        for &member in members {
            let import = &member["inner"]["use"];
            if import.is_null() {
                self.add_item(&format!("{path}::{}", text(&member["name"])), member);
            } else if import["is_glob"] == true {
                self.add_item(path, self.item(&import["id"]));
            } else {
                let path = format!("{path}::{}", text(&import["name"]));
                self.add(&path, "is exported");
                self.add_item(&path, self.item(&import["id"]));
            }
        }
    }

    fn add_item(&mut self, path: &str, item: &'json Value) {
        let Some((kind, inner)) = item["inner"].as_object().and_then(|inner| inner.iter().next())
        else {
            return;
        };
        match kind.as_str() {
            "module" => self.add_members(path, &self.items(&inner["items"])),
            "struct" | "enum" | "variant" => {
                self.add(path, &format!("{kind} {}", signature(&inner["generics"])));
                self.add_fields_or_variants(path, item, inner);
                for block in self.items(&inner["impls"]) {
                    self.add_impl(path, &block["inner"]["impl"]);
                }
            }
            "trait" => {
                let members = self.items(&inner["items"]);
                let is_required = |member: &&Value| member["inner"]["function"]["has_body"] != true;
                let required = names(members.iter().copied().filter(is_required));
                let bounds = signature(&inner["bounds"]);
                self.add(path, &format!("trait {bounds} that requires exactly [{required}]"));
                self.add_members(path, &members);
                for block in self.items(&inner["implementations"]) {
                    self.add_impl(path, &block["inner"]["impl"]);
                }
            }
            "function" => self.add_function(path, inner),
            _ => self.add(path, &format!("{kind} {}", signature(inner))),
        }
    }

    fn add_fields_or_variants(&mut self, path: &str, item: &Value, inner: &Value) {
        let shape = &inner["kind"];
        let ids = [
            &inner["variants"],
            &shape["plain"]["fields"],
            &shape["struct"]["fields"],
            &shape["tuple"],
        ];
        let members: Vec<&Value> = ids.into_iter().flat_map(|ids| self.items(ids)).collect();
        self.add_members(path, &members);

        // Users may build or match such a type in full, so that one more member would break them.
        let has_private_members = members.iter().any(|member| member.is_null())
            || inner["has_stripped_variants"] == true
            || shape["plain"]["has_stripped_fields"] == true
            || shape["struct"]["has_stripped_fields"] == true;
        if !has_private_members && !item["attrs"].to_string().contains("non_exhaustive") {
            self.add(path, &format!("has exactly [{}]", names(members.into_iter())));
        }
    }

    fn add_impl(&mut self, path: &str, block: &'json Value) {
        let members = self.items(&block["items"]);
        if block["trait"].is_null() {
            return self.add_members(path, &members);
        }
        let name = last_segment(text(&block["trait"]["path"]));
        let is_promise = block["blanket_impl"].is_null()
            && block["is_negative"] != true
            && !UNSTABLE_TRAITS.contains(&name);
        if is_promise {
            let arguments = signature(&block["trait"]["args"]);
            let fact = format!("implements {name}{arguments} for {}", signature(&block["for"]));
            self.add(path, &fact);
            for member in members.iter().filter(|member| member["inner"]["function"].is_null()) {
                self.add(path, &format!("{fact} with {}", signature(&member["inner"])));
            }
        }
    }

    /// Parameters may be renamed, and a function may become const or safe.
    fn add_function(&mut self, path: &str, function: &Value) {
        let parameters = list(&function["sig"]["inputs"]).iter();
        let types: Vec<String> = parameters.map(|parameter| signature(&parameter[1])).collect();
        let generics = signature(&function["generics"]);
        let output = signature(&function["sig"]["output"]);
        self.add(path, &format!("fn {generics}({}) -> {output}", types.join(", ")));
        if function["header"]["is_const"] == true {
            self.add(path, "is const");
        }
        if function["header"]["is_unsafe"] != true {
            self.add(path, "is safe");
        }
    }
}

/// JSON as short text, without what depends on where or how the source spells an item.
fn signature(json: &Value) -> String {
    let parts: Vec<String> = match json {
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Array(values) => values.iter().map(signature).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| field(key, value)).collect(),
        Value::String(string) => return string.clone(),
        other => return other.to_string(),
    };
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { String::new() } else { format!("{{{}}}", parts.join(" ")) }
}

fn field(key: &str, value: &Value) -> String {
    match key {
        "id" => String::new(),
        "path" => last_segment(text(value)).to_owned(),
        _ => match signature(value) {
            value if value.is_empty() => value,
            value => format!("{key}={value}"),
        },
    }
}

fn names<'json>(items: impl Iterator<Item = &'json Value>) -> String {
    items.map(|item| text(&item["name"])).collect::<Vec<_>>().join(", ")
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::{command, empty_folder};

    const SOURCE: &str = "
        mod inner {
            pub struct Open { pub a: u8 }
            #[derive(Clone)] pub struct Opaque { b: u8 }
            pub enum Closed { A(u8) }
            #[non_exhaustive] pub enum Growing { B }
            pub trait Shape { fn area(&self); }
            impl Opaque { pub fn get(&self, index: usize) -> Option<u16> { None } }
        }
        pub use inner::{Closed, Growing, Opaque, Open, Shape};
        #[doc(hidden)] pub fn internal() {}";

    fn items(source: &str) -> Interface {
        let folder = empty_folder(work_path("rust-api-test")).unwrap();
        fs::write(folder.join("sample.rs"), source).unwrap();
        command!("rustdoc", "sample.rs", "--edition=2024", "--out-dir=.")
            .args(["-Z", "unstable-options", "--output-format=json"])
            .env("RUSTC_BOOTSTRAP", "1")
            .current_dir(&folder)
            .run()
            .unwrap();
        let json = fs::read(folder.join("sample.json")).unwrap();
        items_of_crate("sample", &serde_json::from_slice(&json).unwrap())
    }

    #[test]
    fn breaking_changes_are_found_and_others_pass() {
        let released = items(SOURCE);
        let survives = |from: &str, to: &str| {
            assert!(SOURCE.contains(from), "{from}");
            released.is_subset(&items(&SOURCE.replace(from, to)))
        };
        for (from, to) in [
            ("inner", "moved"),
            ("index", "renamed"),
            ("b: u8", "b: u8, c: u8"),
            ("{ B }", "{ B, C }"),
            ("pub fn get", "pub const fn get"),
            ("pub fn internal", "fn internal"),
        ] {
            assert!(survives(from, to), "{to} breaks nothing");
        }
        for (from, to) in [
            ("pub fn get", "fn get"),
            ("pub fn get", "pub unsafe fn get"),
            ("&self, index", "&mut self, index"),
            ("usize", "u32"),
            ("Option<u16>", "Option<u32>"),
            ("pub a: u8", "pub a: u8, hidden: u8"),
            ("A(u8)", "A(u8), Z"),
            ("A(u8)", "A(i8)"),
            ("#[derive(Clone)]", ""),
            ("b: u8", "b: *const u8"),
            ("fn area(&self);", "fn area(&self); fn size(&self);"),
            ("Closed, Growing", "Growing"),
        ] {
            assert!(!survives(from, to), "{from} to {to} is a break");
        }
    }
}
