//! The arguments that say which chip is meant.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_spec::config::{ConfigError, Draft, preset_names};

#[derive(clap::Args)]
#[command(next_help_heading = "Design")]
pub struct Design {
    #[arg(long, value_name = "NAME", help = preset_help())]
    preset: Option<String>,
    /// Start from a TOML file
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    config: Option<PathBuf>,
    /// The number of ports, from 2 to 128
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    ports: Option<String>,
    /// Change one key of the configuration; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

fn preset_help() -> String {
    format!(
        "Start from a preset: {}. The first is the default",
        Vec::from_iter(preset_names()).join(", ")
    )
}

impl Design {
    /// The configuration so far. It starts from `default` if no preset or file is named.
    pub fn draft(&self, default: Option<&Config>) -> Result<Draft, ConfigError> {
        let start = match (&self.config, &self.preset, default) {
            (Some(file), ..) => Draft::file(file)?,
            (_, Some(name), _) => Draft::preset(name)?,
            (.., Some(config)) => Draft::from_config(config),
            _ => Draft::preset(preset_names().next().unwrap_or_default())?,
        };
        self.settings().try_fold(start, |draft, setting| draft.set(&setting))
    }

    /// The file that is read, if any.
    pub fn file(&self) -> Option<&Path> {
        self.config.as_deref()
    }

    /// The arguments again, for a shell.
    pub fn quoted(&self) -> String {
        let mut words = Vec::new();
        let mut add = |flag: &str, value: &str| words.push(quoted(flag, value));
        self.preset.iter().for_each(|name| add("preset", name));
        self.config.iter().for_each(|file| add("config", &file.to_string_lossy()));
        self.ports.iter().for_each(|ports| add("ports", ports));
        self.set.iter().for_each(|setting| add("set", setting));
        words.join(" ")
    }

    /// Each `KEY=VALUE`.
    pub fn settings(&self) -> impl Iterator<Item = String> {
        self.ports.iter().map(|ports| format!("ports={ports}")).chain(self.set.iter().cloned())
    }
}

/// `--flag value`, for a shell.
pub fn quoted(flag: &str, value: &str) -> String {
    format!("--{flag} {}", shell_word(value))
}

/// An argument, for a shell.
pub fn shell_word(text: &str) -> String {
    // Quoting would be right for `=` and `,` too, but is not needed after a command's name.
    match text.split(['=', ',']).all(|part| shlex::try_quote(part).is_ok_and(|it| it == part)) {
        true => text.into(),
        false => shlex::try_quote(text).unwrap_or_default().into(),
    }
}

/// The chip, or one block of it.
#[derive(clap::Args)]
pub struct BlockDesign {
    /// What the top module is
    #[arg(long, default_value = Block::Switch.name(), value_parser = block_parser())]
    block: Block,
    #[command(flatten)]
    design: Design,
}

fn block_parser() -> impl TypedValueParser<Value = Block> {
    PossibleValuesParser::new(Block::ALL.iter().map(|block| block.name())).try_map(|name| {
        Block::ALL.iter().copied().find(|block| block.name() == name).ok_or("unknown")
    })
}

impl BlockDesign {
    /// The file that is read, if any.
    pub fn file(&self) -> Option<&Path> {
        self.design.file()
    }

    pub fn finish(&self) -> Result<(Config, Block), ConfigError> {
        let mut draft = self.design.draft(None)?;
        if let Some(keys) = self.block.keys() {
            draft = draft.only(keys, &format!("the block `{}`", self.block.name()))?;
        }
        Ok((draft.finish()?, self.block))
    }
}
