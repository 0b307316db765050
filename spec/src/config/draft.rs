//! Builds a configuration in layers, and remembers where each value came from.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use super::ConfigError;
use super::chip::{Config, PortInterface};
use super::keys::{DEPENDENT_KEYS, FEATURES_OFF, FORMAT, KEYS, KEYS_FOR_EVERY_PORT};
use super::presets::{PRESETS, preset_names};
use crate::text::{Source, excerpt, nearest};

/// A configuration that may still change. Every key has a value that is valid on its own.
#[derive(Clone, Debug)]
pub struct Draft {
    settings: BTreeMap<&'static str, Setting>,
}

#[derive(Clone, Debug)]
struct Setting {
    value: Value,
    place: String,
    origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    /// A preset or a stored configuration.
    Given,
    File,
    /// [`Draft::set`].
    Single,
}

impl Draft {
    /// Starts from the preset of this name.
    pub fn preset(name: &str) -> Result<Self, ConfigError> {
        Self::preset_named_at("--preset", name)
    }

    /// Starts from a TOML file. Keys that it lacks come from its `preset`, or else from `mini`.
    pub fn file(path: &Path) -> Result<Self, ConfigError> {
        let source = Source::read(path)?;
        let entries = entries(&source)?;
        // Far more often a failed copy than a wish for the default chip, which would then pass.
        if entries.is_empty() {
            return Err(ConfigError::new(
                source.name(),
                "sets no key; write at least `preset = \"mini\"`",
            ));
        }
        Self::layered(entries, Origin::File)
    }

    /// Starts from a finished configuration.
    pub fn from_config(config: &Config) -> Self {
        Self::stored(config.keys()).expect("a finished configuration is valid")
    }

    fn stored(table: toml::Table) -> Result<Self, ConfigError> {
        let place = "the stored configuration";
        let entry = |(key, value)| Entry { place: place.to_owned(), key, value };
        // A chip that was stored before a feature existed does not have it.
        let mut settings = entries(&Source::new(place, FEATURES_OFF))?;
        settings.extend(table.into_iter().map(entry));
        Self::layered(settings, Origin::Given)
    }

    /// Applies one `KEY=VALUE`. A string needs no quotes.
    pub fn set(self, setting: &str) -> Result<Self, ConfigError> {
        let place = format!("setting `{setting}`");
        let Some((key, text)) = setting.split_once('=') else {
            return Err(ConfigError::new(&place, "expected KEY=VALUE, such as ports=16"));
        };
        let value = text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
        self.set_at(place, &key.trim().to_lowercase(), value)
    }

    /// As [`set`](Self::set), for a key that stands at `place` in a file of another kind.
    #[doc(hidden)]
    pub fn set_at(mut self, place: String, key: &str, value: Value) -> Result<Self, ConfigError> {
        self.apply(Entry { place, key: key.to_owned(), value }, Origin::Single)?;
        Ok(self)
    }

    /// What a key is so far, as [`set`](Self::set) takes it.
    #[doc(hidden)]
    pub fn value(&self, key: &str) -> String {
        let value = &self.settings[key].value;
        value.as_str().map_or_else(|| value.to_string(), String::from)
    }

    /// Refuses a [`set`](Self::set) of any key but `keys`, which are all that `design` depends on.
    pub fn only(self, keys: &[&str], design: &str) -> Result<Self, ConfigError> {
        let mut settings = self.settings.iter();
        match settings
            .find(|(key, setting)| setting.origin == Origin::Single && !keys.contains(key))
        {
            None => Ok(self),
            Some((key, setting)) if keys.is_empty() => {
                let problem = format!("`{key}` has no effect on {design}, nor has any other key");
                Err(ConfigError::new(&setting.place, problem))
            }
            Some((key, setting)) => Err(ConfigError::new(
                &setting.place,
                format!(
                    "`{key}` has no effect on {design}; the nearest key that has is `{}`",
                    nearest(key, keys)
                ),
            )),
        }
    }

    /// Checks the keys against each other.
    pub fn finish(self) -> Result<Config, ConfigError> {
        let count = |key| self.settings[key].value.as_integer().unwrap_or_default() as usize;
        let ports = count("ports");
        for key in KEYS_FOR_EVERY_PORT {
            if count(key) < ports {
                let problem = format!(
                    "`{key}` is {}, too few to reach every port; allowed: {ports} (`ports`) or more",
                    count(key)
                );
                return Err(ConfigError::new(&self.settings[key].place, problem));
            }
        }
        for (key, needed) in DEPENDENT_KEYS {
            let Setting { place, origin, .. } = &self.settings[key];
            let value = &self.settings[needed].value;
            let is_off = value.as_integer() == Some(0) || value.as_str() == Some("stream");
            if is_off && *origin != Origin::Given {
                let problem = format!(
                    "`{key}` has no effect while `{needed}` is {value}; leave it out, or change `{needed}`"
                );
                return Err(ConfigError::new(place, problem));
            }
        }
        let (has_groups, has_tenants) = (count("groups") > 0, count("tenants") > 0);
        let has_tlb = has_tenants && count("tlb_ways") > 0;
        let has_links = self.settings["port_interface"].value.as_str() == Some("link");
        let flag = |key| self.settings[key].value.as_bool() == Some(true);
        Ok(Config {
            format: FORMAT,
            ports,
            port_interface: if has_links { PortInterface::Link } else { PortInterface::Stream },
            cable_delay: has_links.then(|| count("cable_delay")),
            fec: has_links.then(|| flag("fec")),
            clock_ghz: self.settings["clock_ghz"].value.as_float().unwrap_or_default(),
            request_buffer_flits: count("request_buffer_flits"),
            response_buffer_flits: count("response_buffer_flits"),
            output_buffer_flits: count("output_buffer_flits"),
            endpoints: count("endpoints"),
            port_list_entries: count("port_list_entries"),
            groups: count("groups"),
            reduction_room: has_groups.then(|| count("reduction_room")),
            fp8: has_groups.then(|| flag("fp8")),
            tenants: count("tenants"),
            tlb_ways: has_tenants.then(|| count("tlb_ways")),
            tlb_sets: has_tlb.then(|| count("tlb_sets")),
            tlb_large_sets: has_tlb.then(|| count("tlb_large_sets")),
            ecc: flag("ecc"),
            telemetry: flag("telemetry"),
            wire_stages: count("wire_stages"),
            smallest_ram_words: count("smallest_ram_words"),
            self_test: flag("self_test"),
            clock_gating: flag("clock_gating"),
            link_skips: has_links && flag("link_skips"),
        })
    }

    fn preset_named_at(place: &str, name: &str) -> Result<Self, ConfigError> {
        let Some((name, text)) = PRESETS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
        else {
            let known: Vec<_> = preset_names().collect();
            return Err(ConfigError::unknown(place, "preset", name, &known));
        };
        let mut draft = Self { settings: BTreeMap::new() };
        let file = format!("configs/{name}.toml");
        let layer = |text| entries(&Source::new(&file, text));
        for entry in layer(FEATURES_OFF)?.into_iter().chain(layer(text)?) {
            draft.apply(entry, Origin::Given)?;
        }
        Ok(draft)
    }

    fn layered(mut entries: Vec<Entry>, origin: Origin) -> Result<Self, ConfigError> {
        // A later format may have keys that this one lacks; its number is then the better message.
        entries.sort_by_key(|entry| entry.key != "format");
        let preset = entries.iter().position(|entry| entry.key == "preset");
        let mut draft = match preset.map(|at| entries.remove(at)) {
            None => Self::preset(PRESETS[0].0)?,
            Some(Entry { place, value: Value::String(name), .. }) => {
                Self::preset_named_at(&place, &name)?
            }
            Some(Entry { place, value, .. }) => Self::preset_named_at(&place, &value.to_string())?,
        };
        for entry in entries {
            draft.apply(entry, origin)?;
        }
        Ok(draft)
    }

    fn apply(&mut self, entry: Entry, origin: Origin) -> Result<(), ConfigError> {
        let Entry { place, key, value } = entry;
        let Some((key, allowed)) = KEYS.iter().find(|(known, _)| *known == key) else {
            let mut known = KEYS.map(|(name, _)| name).to_vec();
            known.extend((origin != Origin::Single).then_some("preset"));
            return Err(ConfigError::unknown(&place, "key", &key, &known));
        };
        let value = allowed.admit(&value).map_err(|allowed| {
            let value = excerpt(&value.to_string());
            ConfigError::new(&place, format!("`{key}` cannot be {value}; allowed: {allowed}"))
        })?;
        self.settings.insert(key, Setting { value, place, origin });
        Ok(())
    }
}

impl Config {
    /// The preset of this name, with `KEY=VALUE` settings applied in order.
    pub fn from_preset(name: &str, settings: &[&str]) -> Result<Self, ConfigError> {
        let preset = Draft::preset(name)?;
        settings.iter().try_fold(preset, |draft, setting| draft.set(setting))?.finish()
    }
}

/// A stored configuration passes the same checks as a typed one.
impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let table = toml::Table::deserialize(deserializer)?;
        Draft::stored(table).and_then(Draft::finish).map_err(serde::de::Error::custom)
    }
}

struct Entry {
    place: String,
    key: String,
    value: Value,
}

/// The keys of a TOML text, in the order in which they stand.
fn entries(source: &Source) -> Result<Vec<Entry>, ConfigError> {
    let mut table = Vec::from_iter(source.parse::<BTreeMap<Spanned<String>, Value>>()?);
    table.sort_by_key(|(key, _)| key.span().start);
    let entry = |(key, value)| Entry { place: source.place(&key), key: key.into_inner(), value };
    Ok(table.into_iter().map(entry).collect())
}
