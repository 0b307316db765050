//! The self-test finds a defect in any RAM, and says where it is.

use flitforge_hdl::{Design, PortDirection};
use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use flitforge_spec::registers::fields::{FAILED, PASSED, START};
use flitforge_spec::registers::{DEFECTS, SELF_TEST, SELF_TEST_STATUS, Window};
use flitforge_spec::self_test::{cycles, words};
use flitforge_testbench::drivers::{Access, BareChip};
use flitforge_testbench::sim::testing::random;
use flitforge_testbench::sim::{BuildOptions, VerilatorModel};
use rand::Rng;
use rand::seq::index;
use rayon::prelude::*;

use crate::management::access;

/// Every feature, and so every kind of RAM, at sizes that are quick to test.
const SMALL: &str = "self_test=true ports=2 cable_delay=0 endpoints=5 port_list_entries=4 groups=3 tenants=2 \
    tlb_sets=2 tlb_large_sets=1 reduction_room=1 fp8=false request_buffer_flits=33 response_buffer_flits=33";

/// In the order of `kind` below.
const KINDS: [&str; 6] = [
    "a stuck bit",
    "a bit that cannot make one of its transitions",
    "a transition that inverts a bit of another word",
    "a transition that sets or clears a bit of another word",
    "a bit that takes the value of another in its word",
    "two addresses that write one word",
];

/// A RAM that has the defect which the top's input names, if that has its number. One of a single word has
/// the fifth kind for all that need two.
const FAULTY: &str = "
    integer number;
    initial begin
        sw_switch.rams = sw_switch.rams + 1;
        number = sw_switch.rams;
    end
    wire [127:0] defect = sw_switch.defect;
    wire is_faulty = 32'(defect[15:0]) == number, level = defect[24], rises = defect[25];
    wire [7:0] kind = DEPTH == 1 && defect[23:16] > 1 ? 4 : defect[23:16];
    wire [31:0] word = 32'(defect[47:32]) % DEPTH, place = 32'(defect[63:48]) % WIDTH;
    wire [31:0] other_word = (word + 1 + 32'(defect[79:64]) % (DEPTH - 1)) % DEPTH;
    wire [31:0] other_place = (place + 1 + 32'(defect[95:80]) % (WIDTH - 1)) % WIDTH;
    wire turns = words[word][place] != rises && write_data[place] == rises;

    always @(posedge clk) begin
        if (write) words[write_address] <= write_data;
        if (read) read_data <= words[read_address];
        if (is_faulty && kind == 0 && read && 32'(read_address) == word) read_data[place] <= level;
        if (is_faulty && write && 32'(write_address) == word) case (kind)
            1: if (turns) words[word][place] <= !rises;
            2: if (turns) words[other_word][other_place] <= !words[other_word][other_place];
            3: if (turns) words[other_word][other_place] <= level;
            4: words[word][other_place] <= write_data[place] ^ level;
            5: words[other_word] <= write_data;
            default: ;
        endcase
    end
endmodule
";

struct Lot {
    config: Config,
    model: VerilatorModel,
    rams: usize,
}

impl Lot {
    fn new() -> Self {
        let config =
            Config::from_preset("mini", &Vec::from_iter(SMALL.split_whitespace())).unwrap();
        let design = with_defects(generate(&config, Block::Switch, "sw_").unwrap());
        let model = VerilatorModel::of_design(&design, &BuildOptions::from_env().unwrap()).unwrap();
        Self { config, model, rams: design.memories.iter().map(|ram| ram.instances).sum() }
    }

    /// Tests one chip for each of `defects` in turn. Gives the status, and how many partitions have failed.
    fn test<const N: usize>(&self, defects: [u128; N]) -> [(u128, u32); N] {
        let seed = defects[0] as u64;
        let mut chip =
            BareChip::new(&self.config, Box::new(self.model.start(seed, None).unwrap()), seed)
                .unwrap();
        (0..2).for_each(|cycle| _ = chip.step(cycle));
        defects.map(|defect| {
            chip.simulator().set("defect", defect).unwrap();
            access(
                &mut chip,
                SELF_TEST.address(Window::Chip, 0),
                Access::write(START.mask() as u32),
            );
            (0..cycles(&self.config)).for_each(|cycle| chip.step(cycle).unwrap());
            let status = access(&mut chip, SELF_TEST_STATUS.address(Window::Chip, 0), Access::Read);
            let failed = [0, 1].map(|port| {
                access(&mut chip, DEFECTS.address(Window::Port(port), 0), Access::Read)
            });
            (status.into(), failed.iter().map(|partitions| partitions.count_ones()).sum())
        })
    }

    /// Each case is a RAM and a kind.
    fn assert_found(&self, cases: impl Iterator<Item = (usize, usize)>) {
        let mut random = random();
        let cases =
            Vec::from_iter(cases.map(|(ram, kind)| (ram, kind, random.random::<u128>() << 24)));
        cases.par_iter().for_each(|&(ram, kind, places)| {
            let defect = places | (kind << 16 | (1 + ram)) as u128;
            assert_eq!(
                self.test([defect]),
                [(FAILED.mask(), 1)],
                "{} in RAM {ram}: {defect:#x}",
                KINDS[kind]
            );
        });
        println!("{} defects in {} RAMs", cases.len(), self.rams);
    }
}

fn with_defects(mut design: Design) -> Design {
    for file in &mut design.files {
        if let Some(ram) = design.memories.iter().find(|ram| ram.module == file.module()) {
            let faulty = FAULTY
                .replace("DEPTH", &ram.depth.to_string())
                .replace("WIDTH", &ram.width.to_string());
            file.text = file.text.split_once("    always").unwrap().0.to_owned() + &faulty;
        } else if file.module() == design.top {
            file.text = file.text.replacen(
                "input wire clk,",
                "input wire clk, input wire [127:0] defect,",
                1,
            );
            file.text = file.text.replacen("\n);", "\n);\n    integer rams = 0;", 1);
        }
    }
    let mut port = design.ports[0].clone();
    (port.name, port.direction, port.width) = ("defect".into(), PortDirection::Input, 128);
    design.ports.push(port);
    design
}

#[test]
fn the_self_test_finds_defects_of_each_kind() {
    let lot = Lot::new();
    let (sound, faulty) = ((PASSED.mask(), 0), (FAILED.mask(), 1));
    assert_eq!(lot.test([0, 1, 0]), [sound, faulty, sound], "each test forgets the last");
    lot.assert_found(
        index::sample(&mut random(), lot.rams, 2 * KINDS.len())
            .into_iter()
            .zip((0..KINDS.len()).cycle()),
    );
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_self_test_finds_each_kind_of_defect_in_every_ram() {
    let lot = Lot::new();
    lot.assert_found((0..lot.rams).flat_map(|ram| (0..KINDS.len()).map(move |kind| (ram, kind))));
}

#[test]
fn the_self_test_reaches_the_last_word_of_every_ram() {
    let least = "ports=2 cable_delay=0 fec=false endpoints=2 port_list_entries=2 groups=1 tenants=1 tlb_sets=1 \
        tlb_large_sets=1 reduction_room=1 request_buffer_flits=17 response_buffer_flits=17 output_buffer_flits=17";
    let larger = "port_interface=stream tenants=256 groups=1024 endpoints=1024 port_list_entries=1024 tlb_sets=1024 \
        tlb_large_sets=256 cable_delay=900 reduction_room=8 request_buffer_flits=5000 response_buffer_flits=5000 \
        output_buffer_flits=5000";
    for setting in larger.split_whitespace() {
        let key = setting.split('=').next().unwrap();
        let is_void = |it: &&str| {
            it.starts_with(key)
                || key == "port_interface" && (it.starts_with("cable") || it.starts_with("fec"))
        };
        let settings =
            Vec::from_iter(least.split_whitespace().filter(|it| !is_void(it)).chain([setting]));
        let config = Config::from_preset("mini", &settings).unwrap();
        let memories = generate(&config, Block::Switch, "").unwrap().memories;
        assert!(memories.iter().all(|ram| ram.depth <= words(&config)), "{setting}");
    }
}
