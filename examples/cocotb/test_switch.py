"""Two endpoints of one tenant, on a chip that is driven only through its pins."""

import logging
import random
from collections.abc import Iterator
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import (  # type: ignore[import-untyped]
    ApbBus,
    ApbMaster,
    AxiProt,
    AxiResp,
    AxiStreamBus,
    AxiStreamSink,
    AxiStreamSource,
)

# From docs/registers.md; the generated sw_registers.h has them too.
ALL_PORTS = 0x7F << 20
REFUSED_REQUESTS = 0x0108
IDENTITY = 0x0300
FAULT = 0x0310
ROUTE = 0x1000
PORT_LIST = 0x2000
TENANT = 0x8000
RANGE_BASE = 0x9000
RANGE_LIMIT = 0xA000
PARTITION = 0xD000
VALID = 1 << 8
OPEN = 1 << 16
MAY_WRITE = 1 << 29
CAUSE_NO_ROUTE = 8

# From docs/protocol.md.
FLIT_BYTES = 16
WRITE, RESPONSE = 2, 4
OK, NO_ROUTE = 0, 1

# The ApbMaster's accesses are non-secure by default, and the tables refuse those.
SECURE = AxiProt.PRIVILEGED

# Endpoint IDs, and the ports that they are plugged into.
REQUESTER, TARGET = 3, 5
PORT_OF = {REQUESTER: 0, TARGET: 2}
OUR_TENANT = 1


def window(port: int) -> int:
    return (0x80 + port) << 20


def header(
    kind: int,
    *,
    destination: int,
    source: int,
    tag: int,
    length: int = 0,
    status: int = 0,
    address: int = 0,
) -> bytes:
    bits = kind | length << 4 | destination << 9 | source << 19 | tag << 29
    bits |= status << 39 | (address // FLIT_BYTES) << 47
    return bits.to_bytes(FLIT_BYTES, "little")


def write(tag: int, address: int, length: int) -> bytes:
    """A write of `length` random flits."""
    return header(
        WRITE,
        destination=TARGET,
        source=REQUESTER,
        tag=tag,
        length=length,
        address=address,
    ) + random.randbytes(length * FLIT_BYTES)


def response(tag: int, status: int) -> bytes:
    return header(
        RESPONSE, destination=REQUESTER, source=TARGET, tag=tag, status=status
    )


def pauses(share: float) -> Iterator[bool]:
    # cocotb seeds `random` for each test, from the seed in run.py.
    while True:
        yield random.random() < share


async def expect(sink: AxiStreamSink, packet: bytes) -> None:
    frame = await sink.recv()
    assert frame.tdata.hex() == packet.hex()
    assert frame.tuser == 0, "the packet is poisoned"


class Port:
    """A port's four streams, which all pause at random."""

    def __init__(self, dut: Any, scope: Any) -> None:
        def attach(driver: Any, pins: Any, paused: float) -> Any:
            bus = AxiStreamBus.from_entity(pins)
            logging.getLogger(f"cocotb.{pins._name}").setLevel(logging.WARNING)
            stream = driver(bus, dut.clk)
            stream.set_pause_generator(pauses(paused))
            return stream

        # The sinks are the slower, so that back-pressure reaches the sources.
        self.req_in = attach(AxiStreamSource, scope.req_in, 0.2)
        self.rsp_in = attach(AxiStreamSource, scope.rsp_in, 0.2)
        self.req_out = attach(AxiStreamSink, scope.req_out, 0.7)
        self.rsp_out = attach(AxiStreamSink, scope.rsp_out, 0.7)


class Chip:
    def __init__(self, dut: Any) -> None:
        self.dut = dut
        self.apb = ApbMaster(ApbBus.from_prefix(dut, "apb"), dut.clk)
        self.ports = [Port(dut, scope) for scope in dut.port]
        self.requester = self.ports[PORT_OF[REQUESTER]]
        self.target = self.ports[PORT_OF[TARGET]]

    @classmethod
    async def start(cls, dut: Any) -> "Chip":
        dut.rst.value = 1
        Clock(dut.clk, 1, "ns").start(start_high=False)
        # The outputs are X until a reset's first edge, and the drivers cannot read X.
        await ClockCycles(dut.clk, 2)
        chip = cls(dut)
        await RisingEdge(dut.clk)
        dut.rst.value = 0
        await RisingEdge(dut.ready)
        return chip

    async def write(self, address: int, value: int) -> None:
        reply = await self.apb.write(address, value.to_bytes(4, "little"), SECURE)
        assert reply.resp == AxiResp.OKAY, f"write to {address:#x} refused"

    async def read(self, address: int) -> int:
        reply = await self.apb.read(address, 4, SECURE)
        assert reply.resp == AxiResp.OKAY, f"read of {address:#x} refused"
        return int.from_bytes(reply.data, "little")

    async def admit(self) -> None:
        """Lets the requester write the target's first MiB. Reset denies everything."""
        for endpoint, port in PORT_OF.items():
            await self.write(window(port) + IDENTITY, OPEN | endpoint)
            await self.write(ALL_PORTS + TENANT + 4 * endpoint, VALID | OUR_TENANT)
        # A partition has four words. With at most 32 ports only the first matters.
        partition = sum(1 << port for port in PORT_OF.values())
        await self.write(ALL_PORTS + PARTITION + 16 * OUR_TENANT, partition)
        ranges = window(PORT_OF[REQUESTER]) + 4 * TARGET
        await self.write(ranges + RANGE_BASE, 0)
        await self.write(ranges + RANGE_LIMIT, MAY_WRITE | 255)

    async def route(self, endpoint: int) -> None:
        """Routes to `endpoint` from every port, by the list entry of the same number."""
        first, count = endpoint, 1
        await self.write(ALL_PORTS + PORT_LIST + 4 * first, VALID | PORT_OF[endpoint])
        await self.write(ALL_PORTS + ROUTE + 4 * endpoint, count << 10 | first)

    async def expect_silence(self) -> None:
        await ClockCycles(self.dut.clk, 100)
        for number, port in enumerate(self.ports):
            for sink in (port.req_out, port.rsp_out):
                assert sink.empty() and sink.idle(), f"stray flits at port {number}"


@cocotb.test(timeout_time=5, timeout_unit="us")
async def writes_arrive_and_are_answered(dut: Any) -> None:
    chip = await Chip.start(dut)
    await chip.admit()
    await chip.route(TARGET)
    # Responses need a route too.
    await chip.route(REQUESTER)

    # Three of each length, which is far more than the chip's buffers hold. Each starts
    # a 256 B line, since none may cross into the next.
    lengths = 3 * list(range(17))
    random.shuffle(lengths)
    tags = random.sample(range(1024), len(lengths))
    writes = {
        tag: write(tag, 256 * random.randrange(4096), length)
        for tag, length in zip(tags, lengths, strict=True)
    }
    for packet in writes.values():
        await chip.requester.req_in.send(packet)

    # Packets from one input to one output keep their order.
    for tag, packet in writes.items():
        await expect(chip.target.req_out, packet)
        await chip.target.rsp_in.send(response(tag, OK))
    for tag in writes:
        await expect(chip.requester.rsp_out, response(tag, OK))
    await chip.expect_silence()


@cocotb.test(timeout_time=5, timeout_unit="us")
async def a_write_without_a_route_is_refused(dut: Any) -> None:
    chip = await Chip.start(dut)
    # Admission comes first: without it the status would be `denied`.
    await chip.admit()

    await chip.requester.req_in.send(write(tag=7, address=0x1000, length=2))
    await expect(chip.requester.rsp_out, response(7, NO_ROUTE))
    await chip.expect_silence()

    registers = window(PORT_OF[REQUESTER])
    assert await chip.read(registers + REFUSED_REQUESTS) == 1
    assert await chip.read(registers + FAULT) & 0x1F == CAUSE_NO_ROUTE
