//! Writes the bucket as Verilog, into the folder that it is given.

use std::collections::BTreeMap;
use std::error::Error;

use own_block::TokenBucket;

const CAPACITY: usize = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: export_bucket FOLDER")?;
    let design = flitforge_hdl::export(&TokenBucket::new(CAPACITY), "my_")?;
    let parameters = BTreeMap::from([("capacity", CAPACITY)]);
    Ok(flitforge_hdl::folder::write(&design, &parameters, folder)?)
}
