//! The proofs are embedded as a folder, whose changes Cargo would not otherwise see.

fn main() {
    println!("cargo::rerun-if-changed=proofs");
}
