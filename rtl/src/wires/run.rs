use super::stage::WireStage;
use crate::crossbar::{EnqueueIn, EnqueueOut, MulticastIn, MulticastOut, PlaneSize};
use crate::memory::WRITTEN_BIT;
use crate::prelude::*;

/// All that passes between one port and the crossbar, through any number of stages.
#[derive(Default, LogicBlock, Simulate)]
pub struct Wires {
    pub clock: Signal<In, ClockReset>,
    /// That of the stages.
    pub reset: Signal<In, Bit>,
    // On the port's side. Pairs are by class, and the healths are of an input and an output of each:
    pub enqueue: Vec<EnqueueIn>,
    pub multicast: Option<MulticastIn>,
    pub out: Vec<StreamOut>,
    pub injection: Signal<In, Injection>,
    pub healths: Vec<Signal<Out, Health>>,
    // The same on the crossbar's side:
    pub far_enqueue: Vec<EnqueueOut>,
    pub far_multicast: Option<MulticastOut>,
    pub far_out: Vec<StreamIn>,
    pub far_injection: Signal<Out, Injection>,
    pub far_healths: Vec<Signal<In, Health>>,

    /// The one that is nearest to the port, and the wires beyond it.
    stage: Option<WireStage>,
    beyond: Vec<Wires>,
    _follows_stage: bool,
}

impl Wires {
    pub fn new(config: &Config) -> Self {
        Self::with_stages(config, config.wire_stages())
    }

    fn with_stages(config: &Config, stages: usize) -> Self {
        let sizes = Class::ALL.map(|class| PlaneSize::of(config, class));
        Self {
            enqueue: sizes.map(|size| EnqueueOut::new(size).into()).into(),
            multicast: sizes[0].multicast.then(|| MulticastOut::new(config.ports()).into()),
            out: many(sizes.len(), StreamOut::default),
            healths: many(2 * sizes.len(), Signal::default),
            far_enqueue: sizes.map(EnqueueOut::new).into(),
            far_multicast: sizes[0].multicast.then(|| MulticastOut::new(config.ports())),
            far_out: many(sizes.len(), StreamIn::default),
            far_healths: many(2 * sizes.len(), Signal::default),
            stage: (stages > 0).then(|| WireStage::new(config, stages == 1)),
            beyond: many(stages.min(1), || Self::with_stages(config, stages - 1)),
            _follows_stage: stages < config.wire_stages(),
            ..Self::default()
        }
    }
}

#[exportable(inline)]
impl Logic for Wires {
    fn update(&mut self) {
        if let (Some(stage), Some(beyond)) = (&mut self.stage, self.beyond.first_mut()) {
            stage.clock.next = self.clock.val().with_reset(self.reset.val());
            connect!(self.enqueue => stage.enqueue);
            connect!(self.multicast => stage.multicast);
            connect!(stage.out => self.out);
            connect!(self.injection => stage.injection);
            connect!(stage.healths => self.healths);

            beyond.reset.next = self.reset.val();
            connect!(stage.far_enqueue => beyond.enqueue);
            connect!(stage.far_multicast => beyond.multicast);
            connect!(beyond.out => stage.far_out);
            connect!(stage.far_injection => beyond.injection);
            connect!(beyond.healths => stage.far_healths);

            connect!(beyond.far_enqueue => self.far_enqueue);
            connect!(beyond.far_multicast => self.far_multicast);
            connect!(self.far_out => beyond.far_out);
            connect!(beyond.far_injection => self.far_injection);
            connect!(self.far_healths => beyond.far_healths);
        } else {
            connect!(self.enqueue => self.far_enqueue);
            connect!(self.multicast => self.far_multicast);
            connect!(self.far_out => self.out);
            connect!(self.far_healths => self.healths);
            let mut injection = self.injection.val();
            if self._follows_stage {
                for (at, health) in self.far_healths.iter().enumerate() {
                    injection.writers =
                        injection.writers.replace_bit(at, health.val().get_bit(WRITTEN_BIT));
                }
            }
            self.far_injection.next = injection;
        }
    }
}
