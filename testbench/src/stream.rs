//! Names for the chip's streams.

use std::ops::{Index, IndexMut};

use flitforge_spec::packet::Class;

/// One class at one port. Whether it goes in or out follows from its use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stream {
    /// Requests or responses.
    pub class: Class,
    /// The port.
    pub port: usize,
}

impl Stream {
    /// The requests at `port`.
    pub const fn request(port: usize) -> Self {
        Self { class: Class::Request, port }
    }

    /// The responses at `port`.
    pub const fn response(port: usize) -> Self {
        Self { class: Class::Response, port }
    }

    /// Every stream of a chip with so many ports, the requests first.
    pub fn all(ports: usize) -> impl Iterator<Item = Self> + Clone {
        Class::ALL.into_iter().flat_map(move |class| Self::of_class(class, ports))
    }

    /// Those of one class.
    pub fn of_class(class: Class, ports: usize) -> impl Iterator<Item = Self> + Clone {
        (0..ports).map(move |port| Self { class, port })
    }

    /// The stream of the same class at another port.
    pub fn at(self, port: usize) -> Self {
        Self { port, ..self }
    }
}

pub(crate) fn input_name(class: Class) -> &'static str {
    ["req_in", "rsp_in"][class as usize]
}

pub(crate) fn output_name(class: Class) -> &'static str {
    ["req_out", "rsp_out"][class as usize]
}

/// A `T` for each stream.
pub struct PerStream<T>([Vec<T>; 2]);

impl<T> PerStream<T> {
    /// With what `make` gives for each stream of so many ports.
    pub fn new(ports: usize, mut make: impl FnMut(Stream) -> T) -> Self {
        Self(Class::ALL.map(|class| Stream::of_class(class, ports).map(&mut make).collect()))
    }

    /// Each, with its stream.
    pub fn iter(&self) -> impl Iterator<Item = (Stream, &T)> + Clone {
        Stream::all(self.0[0].len()).map(|stream| (stream, &self[stream]))
    }

    /// Each, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten()
    }

    #[track_caller]
    fn require(&self, Stream { class, port }: Stream) {
        assert!(port < self.class(class).len(), "the chip has no port {port}");
    }

    pub(crate) fn class(&self, class: Class) -> &[T] {
        &self.0[class as usize]
    }

    pub(crate) fn class_mut(&mut self, class: Class) -> &mut [T] {
        &mut self.0[class as usize]
    }
}

impl<T> Index<Stream> for PerStream<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, stream: Stream) -> &T {
        self.require(stream);
        &self.0[stream.class as usize][stream.port]
    }
}

impl<T> IndexMut<Stream> for PerStream<T> {
    #[track_caller]
    fn index_mut(&mut self, stream: Stream) -> &mut T {
        self.require(stream);
        &mut self.0[stream.class as usize][stream.port]
    }
}
