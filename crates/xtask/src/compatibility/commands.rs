//! The flags, JSON keys and exit statuses of a built `voxcarve` program, found by running it.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::Value;

use super::Interface;
use crate::shell::{Run, empty_folder, work_path};

const RECIPE: &str = r#"{"version": 1, "edits": [
    {"where": {"range": {"min": 200}}, "do": {"paint": 1}}
]}"#;

/// Between them these print every key. They run in order, and may read what an earlier one wrote.
const JSON_RUNS: [&str; 5] = [
    "info head.nii --json",
    "apply recipe.json head.nii --labels-out labels.nii --backend cpu --json",
    "apply recipe.json head.nii absent.nii --out-dir out --backend cpu --json",
    "stats head.nii --labels labels.nii --json",
    "bench --resample 40 --size 64x48 --backend cpu --json",
];

const FAILING_RUNS: [&str; 3] =
    ["info absent.nii", "info --no-such-flag", "render head.nii -o picture.txt"];

/// Prints what a release records of its program.
pub fn print(program: &Path) -> Result<()> {
    for line in interface(program)? {
        println!("{line}");
    }
    Ok(())
}

pub fn interface(program: &Path) -> Result<Interface> {
    let folder = empty_folder(work_path("commands"))?;
    let voxcarve = |words: &str| {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).current_dir(&folder);
        command
    };
    let mut interface = Interface::new();
    let help = voxcarve("-h").read()?;
    add_flags(&mut interface, "voxcarve", &help);
    for name in command_names(&help) {
        add_flags(&mut interface, name, &voxcarve(name).arg("-h").read()?);
    }

    fs::write(folder.join("recipe.json"), RECIPE)?;
    voxcarve("demo --size 24 -o head.nii").run()?;
    for words in JSON_RUNS {
        let output = voxcarve(words).output()?;
        let json = serde_json::from_slice(&output.stdout).with_context(|| {
            format!("`{words}` printed no JSON: {}", String::from_utf8_lossy(&output.stderr))
        })?;
        add_keys(&mut interface, &format!("{words}: $"), &json);
        interface.insert(format!("{words}: {}", output.status));
    }
    for words in FAILING_RUNS {
        let status = voxcarve(words).stderr(Stdio::null()).status()?;
        interface.insert(format!("{words}: {status}"));
    }
    Ok(interface)
}

fn command_names(help: &str) -> impl Iterator<Item = &str> {
    help.lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next())
        .filter(|&name| name != "help")
}

/// Reads clap's short help, whose lines are like `-o, --out <OUT>  Text [possible values: a, b]`.
fn add_flags(interface: &mut Interface, command: &str, help: &str) {
    let mut long_flag = "";
    for line in help.lines().map(str::trim) {
        if line.starts_with('-') {
            let usage = line.split("  ").next().unwrap_or(line);
            let value = if usage.contains("[<") {
                " [VALUE]"
            } else if usage.contains('<') {
                " VALUE"
            } else {
                ""
            };
            for flag in usage.split([',', ' ']).filter(|word| word.starts_with('-')) {
                interface.insert(format!("{command} {flag}{value}"));
                long_flag = flag;
            }
        }
        // Where flags are long, clap puts their text on the next line.
        if let Some((_, rest)) = line.split_once("[possible values: ") {
            for choice in rest.trim_end_matches(']').split(", ") {
                interface.insert(format!("{command} {long_flag} {choice}"));
            }
        }
    }
}

/// Adds the path of every value, and its type unless it is null.
fn add_keys(interface: &mut Interface, path: &str, json: &Value) {
    let kind = match json {
        Value::Object(fields) => {
            for (key, value) in fields {
                add_keys(interface, &format!("{path}.{key}"), value);
            }
            " is an object"
        }
        Value::Array(items) => {
            for item in items {
                add_keys(interface, &format!("{path}[]"), item);
            }
            " is a list"
        }
        Value::String(_) => " is a string",
        Value::Number(_) => " is a number",
        Value::Bool(_) => " is a boolean",
        Value::Null => "",
    };
    interface.insert(format!("{path}{kind}"));
}
