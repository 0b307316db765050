//! Endpoints that answer by themselves.

use flitforge_models::Packet;
use flitforge_spec::packet::{Class, FLIT_BYTES, Flit};

use super::Bench;
use crate::request::Request;
use crate::stream::Stream;
use crate::verdict::Checked;

impl Bench<'_> {
    /// Puts an endpoint at `port`, and routes the ID of the same number to it. Until a reset, it
    /// serves every request that leaves there from a memory that starts as zeros.
    pub fn attach(&mut self, port: usize) -> Checked {
        self.require_port(port)?;
        self.endpoints.entry(port).or_default();
        self.route(port, &[port])
    }

    /// Puts `data` into the memory of the endpoint at `port`, in no time.
    pub fn store(&mut self, port: usize, address: u64, data: &[Flit]) -> Checked {
        let mut flits = (address..).step_by(FLIT_BYTES).zip(data);
        flits.try_for_each(|(at, &flit)| self.serve(port, Request::write(0, at, &[flit])).map(drop))
    }

    /// So many `flits` of that memory.
    pub fn load(&mut self, port: usize, address: u64, flits: usize) -> Checked<Vec<Flit>> {
        let addresses = (address..).step_by(FLIT_BYTES).take(flits);
        addresses.map(|at| Ok(self.serve(port, Request::read(0, at, 1))?.body()[0])).collect()
    }

    fn serve(&mut self, port: usize, request: Request) -> Checked<Packet> {
        let request =
            request.packet().map_err(|(expected, actual)| self.misuse(expected, actual))?;
        let response = self.endpoints.get_mut(&port).map(|each| each.memory.serve(&request));
        response.ok_or_else(|| self.misuse("a port that was attached", port))
    }

    /// Has them answer the deliveries from `first` on.
    pub(super) fn serve_deliveries(&mut self, first: usize) {
        for index in first..self.deliveries.len() {
            let delivery = &self.deliveries[index];
            if let Stream { class: Class::Request, port } = delivery.output
                && let Some(endpoint) = self.endpoints.get_mut(&port)
            {
                let response = endpoint.memory.serve(&delivery.packet);
                self.send(Stream::response(port), response);
            }
        }
    }
}
