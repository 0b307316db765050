use super::enqueue::EnqueueStage;
use super::multicast::MulticastStage;
use crate::common::{Skid, Stage};
use crate::crossbar::{EnqueueIn, EnqueueOut, MulticastIn, MulticastOut, PlaneSize};
use crate::memory::Countdown;
use crate::prelude::*;

/// A register on every wire between one port and the crossbar. Streams keep their full rate.
#[derive(Default, LogicBlock, Simulate)]
pub struct WireStage {
    pub clock: Signal<In, ClockReset>,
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

    enqueue_stages: Vec<EnqueueStage>,
    multicast_stage: Option<MulticastStage>,
    skids: Vec<Skid>,
    out_stages: Vec<Stage>,
    order: Reg<Injection>,
    /// Beside the crossbar, with ECC. The port would hear of its writes too late to count them.
    countdown: Option<Countdown>,
    reports: Vec<Reg<Health>>,
    lookout: Option<Lookout>,
    _is_near_pins: bool,
}

impl WireStage {
    pub fn new(config: &Config, is_last: bool) -> Self {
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
            enqueue_stages: sizes.map(EnqueueStage::new).into(),
            multicast_stage: sizes[0].multicast.then(|| MulticastStage::new(config.ports())),
            skids: many(sizes.len(), Skid::new),
            out_stages: many(sizes.len(), Stage::default),
            countdown: (is_last && config.has(Feature::Ecc)).then(Countdown::default),
            reports: many(2 * sizes.len(), Reg::default),
            lookout: Lookout::of(config),
            _is_near_pins: sizes[0].is_near_pins,
            ..Self::default()
        }
    }
}

#[exportable("{}", if self.countdown.is_some() { "last" } else { "plain" })]
impl Logic for WireStage {
    fn update(&mut self) {
        for class in 0..self.enqueue.len() {
            connect!(self.enqueue[class] => self.enqueue_stages[class].from);
            connect!(self.enqueue_stages[class].to => self.far_enqueue[class]);
            connect!(self.far_out[class] => self.skids[class].from);
            connect!(self.skids[class].to => self.out_stages[class].from);
            connect!(self.out_stages[class].to => self.out[class]);
        }
        if let Some(stage) = &mut self.multicast_stage {
            connect!(self.multicast => stage.from);
            connect!(stage.to => self.far_multicast);
        }

        // An upset here is told both ways, a cycle behind any flit that it has hit. It counts as the first input's.
        share!(provoked = false => lookout);
        let is_upset = gather!(lookout.alarm, lookout.is_upset);
        for (at, report) in self.reports.iter_mut().enumerate() {
            report.d.next = self.far_healths[at].val();
            self.healths[at].next = report.q.val();
        }
        let upset = Health::default().replace_bit(UPSET_BIT, is_upset);
        self.reports[0].d.next |= upset;
        if self._is_near_pins {
            self.healths[0].next |= upset;
        }

        let injection = self.injection.val();
        self.order.d.next =
            Injection { stops: injection.stops | is_upset, writers: 0.into(), ..injection };
        let order = self.order.q.val();
        self.far_injection.next = order;
        if let Some(countdown) = &mut self.countdown {
            countdown.order.next = injection;
            countdown.has_writer.next = (gather!(far_healths) & WRITTEN).any();
            self.far_injection.next =
                Injection { stops: order.stops, alarms: order.alarms, ..countdown.injection.val() };
        }
    }
}
