//! The proofs and the plan are embedded as folders, whose changes Cargo would not otherwise see.

fn main() {
    println!("cargo::rerun-if-changed=proofs");
    println!("cargo::rerun-if-changed=plan");
}
