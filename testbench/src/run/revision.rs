//! Tells Verilog of another revision, which the model would fail for no fault of its own.

use std::fmt::Write;
use std::path::Path;

use flitforge_hdl::folder::{self, FIRST_REVISION, Origin};
use flitforge_spec::config::preset_names;
use flitforge_spec::registers::{self, Register, Window};
use flitforge_spec::{Config, REVISION};
use serde_json::{Map, Value};

use super::launch::{Launch, PREFIX};
use crate::Error;
use crate::sim::{SimError, Simulator};

/// What each revision after the first changed at the pins.
const CHANGES: [&[&str]; (REVISION - FIRST_REVISION) as usize] = [&[
    "a link's CRC is CRC-32C",
    "a member whose answer is late is suspect until it has caught up",
    "the stamp of a group's request has another layout",
    "the stall rule cuts off a slow endpoint before a trunk",
    "a cut-off keeps `tvalid` high until its flit is taken",
    "a page walk ends under any stream of invalidations",
    "there are new registers",
]];
/// Far more than a read of one of the chip's own registers takes.
const MOST_READ_CYCLES: usize = 64;

pub(super) fn check_manifest(folder: &Path) -> Result<(), Error> {
    match folder::origin(folder) {
        Some(origin @ Origin { revision: Some(revision), .. }) if revision != REVISION => {
            Err(refusal(folder, revision, "manifest", remedy(folder, &origin)))
        }
        _ => Ok(()),
    }
}

/// Asks the Verilog itself, which may have no manifest, or lie beside that of another. A chip that
/// gives no clear answer is broken, and is left to the tests.
pub(super) fn check_register(
    folder: &Path,
    config: &Config,
    launcher: &dyn Launch,
) -> Result<(), Error> {
    let ask = |chip: &mut dyn Simulator| {
        chip.step(true)?;
        Ok::<_, SimError>([read(chip, &registers::ID)?, read(chip, &registers::REVISION)?])
    };
    let answers = launcher.launch(0, None).ok().and_then(|mut chip| ask(&mut *chip).ok());
    let has_stated_one = folder::origin(folder).is_some_and(|origin| origin.revision.is_some());
    let is_a_switch = |[id, _]: &[Option<u32>; 2]| *id == Some(registers::ID.reset.of(config));
    let revision = match answers.filter(is_a_switch) {
        Some([_, None]) => FIRST_REVISION,
        // Against a manifest of this revision, a wrong value is a fault.
        Some([_, Some(revision)]) if revision > FIRST_REVISION && !has_stated_one => revision,
        _ => REVISION,
    };
    if revision == REVISION {
        return Ok(());
    }
    let remedy = format!(
        "Regenerate it, and then redo any edits or synthesis:\n  flitforge generate {} --out \
         NEW_FOLDER",
        design_arguments(config)
    );
    Err(refusal(folder, revision, "`REVISION` register", remedy))
}

/// `None` if the chip refuses.
fn read(chip: &mut dyn Simulator, register: &Register) -> Result<Option<u32>, SimError> {
    chip.set("apb_paddr", register.address(Window::Chip, 0).into())?;
    chip.set("apb_psel", 1)?;
    chip.set("apb_penable", 0)?;
    chip.step(false)?;
    chip.set("apb_penable", 1)?;
    for _ in 0..MOST_READ_CYCLES {
        chip.step(false)?;
        if chip.get("apb_pready")? == 1 {
            return Ok((chip.get("apb_pslverr")? == 0).then_some(chip.get("apb_prdata")? as u32));
        }
    }
    Err(SimError::Stopped("the read did not end".into()))
}

fn refusal(folder: &Path, revision: u32, witness: &'static str, remedy: String) -> Error {
    let mut advice = String::new();
    for (number, changes) in (FIRST_REVISION + 1..).zip(CHANGES).filter(|it| it.0 > revision) {
        let _ = writeln!(advice, "What changed in revision {number}:\n  {}", changes.join("\n  "));
    }
    if revision > REVISION {
        advice += "It needs a later flitforge, whose changelog says what changed. Or go back to this \
                   revision.\n";
    }
    Error::OtherRevision { folder: folder.to_owned(), revision, witness, advice: advice + &remedy }
}

fn remedy(folder: &Path, origin: &Origin) -> String {
    let config = serde_json::from_value::<Config>(origin.config.clone()).ok();
    let (Some(config), Some(prefix)) = (config, origin.top.strip_suffix("switch")) else {
        return "Regenerate the chip with `flitforge generate`.".into();
    };
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let mut arguments = design_arguments(&config);
    if prefix != PREFIX {
        let _ = write!(arguments, " --prefix {}", quoted(prefix));
    }
    // A later folder is not ours to replace, as we could not write it again.
    let out = match origin.revision < Some(REVISION) {
        true => quoted(&folder.to_string_lossy()),
        false => "NEW_FOLDER".into(),
    };
    let (how, command) = match origin.has_kit() {
        true => {
            ("Regenerate it. That stops at any edited file, whose edit must be redone", "generate")
        }
        false => ("Regenerate the netlist, with any --flatten or --liberty as before", "synth"),
    };
    format!("{how}:\n  flitforge {command} {arguments} --out {out}")
}

/// A short way to ask for `config` on the command line.
pub fn design_arguments(config: &Config) -> String {
    let keys = serde_json::to_value(config).and_then(serde_json::from_value::<Map<String, Value>>);
    let keys = keys.expect("a configuration is a table");
    let all = Vec::from_iter(keys.iter().map(|(key, it)| format!("{key}={it}").replace('"', "")));
    let from = |preset| {
        let mut settings = Vec::from_iter(all.iter().map(String::as_str));
        for setting in &all {
            let fewer = Vec::from_iter(settings.iter().copied().filter(|it| it != setting));
            if Config::from_preset(preset, &fewer).is_ok_and(|it| it == *config) {
                settings = fewer;
            }
        }
        (preset, settings)
    };
    let shortest = preset_names().map(from).min_by_key(|(_, settings)| settings.len());
    let (preset, settings) = shortest.expect("there are presets");
    let settings = String::from_iter(settings.iter().map(|setting| format!(" --set {setting}")));
    format!("--preset {preset}{settings}")
}
