//! A job reaches nothing but its own memory, and finds nothing of another's in it.

use std::io;
use std::ops::Range;

use flitforge_fabric::{
    Arrival, Change, Device, GoldenFabric, Hardware, Job, RunningJob, Topology,
};
use flitforge_models::Packet;
use flitforge_spec::packet::Kind;
use flitforge_spec::packet::header::{DESTINATION, LINE};
use flitforge_spec::registers::RegisterBus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::watched::Watched;
use crate::{
    System, TWO_LEVEL, add, assert_refused, read, request, short_two_level, sign, signatures, sum,
};

const SPACE: u64 = 512 << 30;
const GROUP_BYTES: u64 = 512 << 20;

fn job_in(name: &str, gpus: &str, base: u64, memory: u64) -> Job {
    let mut job = Job::new(name, gpus);
    (job.base, job.memory) = (base, memory);
    job
}

fn two_level_with(key: &str) -> Topology {
    Topology::parse(key, &TWO_LEVEL.replace("ports = 6", &format!("ports = 6\n{key}"))).unwrap()
}

#[test]
fn without_a_tlb_a_job_gets_only_groups_that_lie_in_its_memory() {
    let mut system = System::new(&two_level_with("tlb_ways = 0"));
    let beyond = Change::Add(vec![job_in("high", "all", 96 << 30, 2 << 30)]);
    assert_refused(system.manager.apply(&beyond), &["job `high`", "0 free ones lie in its memory"]);

    let memory = (8 << 30) + (2 << 20)..(8 << 30) + (6 << 20);
    system.apply(&Change::Add(vec![job_in("low", "all", memory.start, 4 << 20)]));
    let job = system.job(0);
    assert_eq!((job.groups(), job.group_window(16)), (&[16][..], memory));
    sign(&mut system.fabric, &job);
    assert_eq!(sum(&mut system.fabric, &job, 5, 0, 16), Ok(signatures(&job)));
}

#[test]
fn a_chip_without_tenants_promises_no_bounds() {
    let mut system = System::new(&two_level_with("tenants = 0"));
    let bounded = Change::Add(vec![job_in("bounded", "all", 0, 2 << 30)]);
    assert_refused(system.manager.apply(&bounded), &["without `tenants` cannot keep it"]);
    system.apply(&add(&[("all", "all")]));
    assert_eq!(system.job(0).memory(), 0..SPACE);
}

fn random_system(random: &mut ChaCha8Rng) -> Topology {
    let planes = ["", ", trunks = 2", ", uplinks = 2, spines = 2"];
    let plane = *planes.choose(random).unwrap();
    let nodes = if plane.is_empty() { 1 } else { random.random_range(2..=3) };
    let features = ["tlb_ways = 0", "tlb_ways = 0", "tlb_ways = 2", "tlb_ways = 2", "tenants = 0"];
    let text = format!(
        "nodes = {nodes}\ngpus_per_node = {}\nplanes = [{{ count = {}, links = 1{plane} }}]\n\
         [chip]\npreset = 'mini'\nports = 8\nendpoints = 16\ngroups = {}\n{}",
        random.random_range(2..=4),
        random.random_range(1..=2),
        [0, 3, 128, 300].choose(random).unwrap(),
        features.choose(random).unwrap(),
    );
    Topology::parse(&text, &text).unwrap()
}

/// Whole groups, whole large pages and odd numbers of small ones are all likely.
fn random_size(random: &mut ChaCha8Rng) -> u64 {
    random.random_range(0..200) << [21, 24, 29].choose(random).unwrap()
}

/// A range ends only at the edge of a window, of a job's memory or of a group.
fn addresses_to_try(jobs: &[RunningJob], random: &mut ChaCha8Rng) -> Vec<u64> {
    let mut ranges = Vec::from_iter(std::iter::once(0..SPACE));
    for job in jobs {
        ranges.extend([job.window(), job.memory()]);
        for &group in job.groups() {
            let start = group as u64 * GROUP_BYTES;
            ranges.extend([job.group_window(group), start..start + GROUP_BYTES]);
        }
    }
    let around = |Range { start, end }| {
        [start, end]
            .into_iter()
            .flat_map(|edge: u64| [edge.wrapping_sub(256), edge])
            .chain([random.random_range(start..end)])
    };
    ranges.into_iter().flat_map(around).filter(|&address| address < SPACE).collect()
}

/// Returns how many of its requests arrived.
fn assert_confined(system: &mut System, wish: &Job, random: &mut ChaCha8Rng) -> usize {
    let (topology, jobs) = (system.manager.topology().clone(), system.manager.jobs());
    let job = jobs.iter().find(|job| job.name() == wish.name).unwrap();
    let mut arrivals = 0;
    for address in addresses_to_try(jobs, random) {
        let from = Device::Gpu(*job.gpus().choose(random).unwrap());
        let link = from.port(random.random_range(0..topology.far_ends(from).len()));
        let read = request(Kind::Read, from.number(), address);
        let reads = (0..topology.gpus()).map(|to| read.with(DESTINATION, to as u64));
        for header in reads.chain([request(Kind::LoadReduce, from.number(), address)]) {
            let trace = system.fabric.send(link, Packet::new(header, Vec::new()));
            for Arrival { at, packet } in trace.requests {
                let physical = packet.header().get(LINE) * 256;
                assert!(
                    job.gpus().contains(&at.device.number())
                        && (wish.base..wish.base + wish.memory).contains(&physical),
                    "{address:#x} is {physical:#x} at {at}, for {wish:?} in\n{}",
                    topology.name()
                );
                arrivals += 1;
            }
        }
    }
    arrivals
}

#[test]
fn no_address_that_a_job_can_reach_lies_outside_its_memory() {
    let mut arrivals = 0;
    for seed in 0..100 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let topology = random_system(random);
        let (mut system, mut running) = (System::new(&topology), Vec::<Job>::new());
        for turn in 0..5 {
            if !running.is_empty() && random.random_ratio(1, 3) {
                system.apply(&Change::Remove(running.remove(0).name));
            }
            let jobs = system.manager.jobs();
            let is_free = |gpu: &usize| jobs.iter().all(|job| !job.gpus().contains(gpu));
            let mut free =
                Vec::from_iter((0..topology.gpus()).filter(is_free).map(|it| it.to_string()));
            free.shuffle(random);
            free.truncate(random.random_range(1..=4));
            let (base, memory) = (random_size(random), random_size(random));
            let mut job = job_in(&format!("job{turn}"), &free.join(","), base, memory);
            job.groups = random.random_bool(0.5).then(|| random.random_range(0..4));
            if let Ok(program) = system.manager.apply(&Change::Add(vec![job.clone()])) {
                program.run(&mut system.fabric).unwrap();
                running.push(job);
            }
            arrivals +=
                running.iter().map(|job| assert_confined(&mut system, job, random)).sum::<usize>();
        }
    }
    assert!(arrivals > 5000, "{arrivals}");
}

/// GPUs 0 and 4 hold the signatures of a job that has ended, and GPU 5 those of one that runs on.
fn after_a_job() -> System {
    let mut system = System::running(&short_two_level(), &[("old", "0,4"), ("other", "1,5")]);
    (0..2).for_each(|job| sign(&mut system.fabric, &system.manager.jobs()[job]));
    system.apply(&Change::Remove("old".into()));
    system
}

#[test]
fn at_no_write_does_a_new_job_see_the_data_of_the_one_before() {
    let System { mut manager, mut fabric } = after_a_job();
    let program = manager.apply(&add(&[("new", "0,4")])).unwrap();
    let [other, new] = manager.jobs() else { unreachable!() };
    let watch = |fabric: &mut GoldenFabric| {
        for data in [read(fabric, new, [0, 4], 0), sum(fabric, new, 4, 0, new.groups()[0])] {
            assert!(matches!(data, Ok(0) | Err(_)), "{data:?}");
        }
        Ok(())
    };
    program.run(&mut Watched(&mut fabric, watch)).unwrap();
    assert_eq!(read(&mut fabric, new, [0, 4], 0), Ok(0));
    assert_eq!(read(&mut fabric, other, [1, 5], 0), Ok(6));
}

struct CannotClear<'a>(&'a mut GoldenFabric);

impl Hardware for CannotClear<'_> {
    fn bus(&mut self, switch: usize) -> impl RegisterBus {
        self.0.bus(switch)
    }

    fn store(&mut self, address: u64, entry: u64) {
        self.0.store(address, entry);
    }

    fn clear(&mut self, _: usize, _: Range<u64>) -> io::Result<()> {
        Err(io::Error::other("it hangs"))
    }
}

#[test]
fn a_job_whose_memory_is_not_cleared_does_not_start() {
    let System { mut manager, mut fabric } = after_a_job();
    let program = manager.apply(&add(&[("new", "0,4")])).unwrap();
    assert_refused(program.run(&mut CannotClear(&mut fabric)), &["gpu0", "not cleared: it hangs"]);
    assert_eq!(read(&mut fabric, &manager.jobs()[1], [0, 4], 0), Err(None));
}
