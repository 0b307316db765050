//! Random simulation, which finds common and deep traces far sooner than a solver.

use flitforge_eda::Deadline;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::logic::{Lanes, Lit, Machine, Run, Trace};

/// Draws inputs for 64 lanes. In the lowest quarter each bit is fair. In the next two, each bit is
/// seldom set, which a harness takes for good behaviour. In the last, it may also be seldom clear.
pub struct Stimulus {
    random: Xoshiro256PlusPlus,
    habits: Vec<Habit>,
}

/// For one input, sets of lanes.
struct Habit {
    fair: u64,
    seldom: u64,
    very_seldom: u64,
    inverted: u64,
}

const QUARTER: u64 = 0xffff;

impl Stimulus {
    pub fn new(machine: &Machine, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let habit = |_| {
            let [a, b, c, d, e]: [u64; 5] = random.random();
            let lively = QUARTER << 32 | QUARTER << 48;
            Habit {
                fair: QUARTER | (a & b & lively),
                seldom: c & lively | 0xf << 16,
                // The top lane of the second quarter stays all zero.
                very_seldom: (d | QUARTER << 16) & !(1 << 31),
                inverted: e & QUARTER << 48,
            }
        };
        let mut habits = Vec::from_iter(machine.inputs.iter().map(habit));
        for &rare in &machine.rare_inputs {
            habits[rare] = Habit {
                fair: 1,
                seldom: 0x0101 << 8 | 1 << 33,
                very_seldom: !(0xf << 28 | 0xf << 60),
                inverted: 0,
            };
        }
        Self { habits, random }
    }

    pub fn power_up(&mut self, machine: &Machine) -> Vec<u64> {
        machine.power_up.iter().map(|_| self.random.random()).collect()
    }

    pub fn cycle(&mut self) -> Vec<u64> {
        let draw = |habit: &Habit| {
            let mut all_of =
                |count| (0..count).fold(!0, |all, _| all & self.random.random::<u64>());
            let fair = all_of(1);
            let seldom = fair & all_of(3);
            let very_seldom = seldom & all_of(4);
            (fair & habit.fair | seldom & habit.seldom | very_seldom & habit.very_seldom)
                ^ habit.inverted
        };
        self.habits.iter().map(draw).collect()
    }
}

/// A trace of at most `cycles` that reaches `goal`, if one of 64 does in time.
pub fn simulate(
    machine: &Machine,
    goal: Lit,
    cycles: usize,
    seed: u64,
    deadline: Deadline,
) -> Option<Trace> {
    let (machine, goals) = &machine.cone(&[goal]);
    let mut stimulus = Stimulus::new(machine, seed);
    let mut run = Run::from_power_up(machine, &stimulus.power_up(machine));
    let (last, lanes) = (0..cycles)
        .take_while(|_| !deadline.has_passed())
        .map(|cycle| (cycle, run.cycle(&mut Lanes, &stimulus.cycle()).get(goals[0])))
        .find(|&(_, lanes)| lanes != 0)?;

    let lane = |words: Vec<u64>| {
        words.iter().map(|word| word >> lanes.trailing_zeros() & 1 == 1).collect()
    };
    let mut stimulus = Stimulus::new(machine, seed);
    let power_up = lane(stimulus.power_up(machine));
    Some(Trace { power_up, inputs: (0..=last).map(|_| lane(stimulus.cycle())).collect() })
}
