"""Who does a Matmul object's work: the core itself, or the cube core beside it.

In a mixed kernel the object lives on a vector core. Each call becomes a message in the system workspace, which
the cube core reads and answers with a cross-core flag. The messages' format and places are our model.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from ...hardware.pipes import CoreKind, Pipe
from ...hardware.units import BLOCK_BYTES, FRACTAL_LINES, ceil_div, round_up
from ...machine.core import Core
from ...machine.instruction import Channel
from ...machine.isa import scalar, sync
from ...machine.isa.block_copy import copy_blocks
from ...machine.regions import Operand
from ...machine.sites import Site
from .cube_pipes import CubePipes, flag
from .job import Block, Job, Output
from .product import Product

_MESSAGE_BYTES = 128
_MESSAGE_SLOTS = 16
_RESULTS_OFFSET = _MESSAGE_BYTES * _MESSAGE_SLOTS


class OwnCube:
    """Works on the cube core that it is given."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._pipes = core.state(CubePipes)
        self._job: Job | None = None
        self._product: Product | None = None

    def multiply(self, site: Site, job: Job, block: Block, onto_previous: bool = False) -> None:
        self._pipes.site = site
        if self._product is None or job is not self._job:
            previous, self._job, self._product = self._product, job, Product(self._core, job)
            if onto_previous and previous is not None:
                self._product.continue_from(previous)
        self._product.multiply(block, onto_previous)

    def store(self, site: Site, block: Block, output: Output) -> None:
        assert self._product is not None
        self._pipes.site = site
        self._product.store(block, output)

    def multiply_all(self, site: Site, job: Job, outputs: list[tuple[Block, Output]], wait: bool) -> None:
        for block, output in outputs:
            self.multiply(site, job, block)
            self.store(site, block, output)

    def wait(self, site: Site) -> None:
        """There is no other core to wait for."""

    def end(self, site: Site) -> None:
        self._pipes.site = site
        self._pipes.take_over(None)


class _Message(NamedTuple):
    sender: Core
    slot: Operand
    site: Site
    work: Callable[[], None]
    answered_by: Pipe
    holds_l0c: bool


class Server:
    """The cube core's side: its inbox, and the loop that empties it."""

    def __init__(self, core: Core) -> None:
        self.inbox: deque[_Message] = deque()
        self._core = core
        self._clients = [
            core.launch.cores[peer.slot] for peer in core.launch.trace.siblings(core.id, CoreKind.AIV)
        ]
        self._holder: Core | None = None

    def serve(self) -> None:
        """Answer messages until the vector cores have finished."""
        core = self._core
        while True:
            core.launch.scheduler.give_way(
                core, until=lambda: self._next() is not None or self._all_finished()
            )
            message = self._next()
            if message is None:
                core.state(CubePipes).take_over(None)
                return
            self.inbox.remove(message)
            request, answer = _channels(message.sender, core)
            core.issue(sync.cross_core_wait(pipe=Pipe.S, channels=request), message.site)
            core.gate = core.issue(scalar.load(message.slot, size=_MESSAGE_BYTES), message.site)
            message.work()
            core.issue(sync.cross_core_set(pipe=message.answered_by, channels=answer), message.site)
            self._holder = message.sender if message.holds_l0c else None

    def _next(self) -> _Message | None:
        # While L0C holds a block that one vector core has yet to fetch, the other has to wait.
        free = self._holder is None or (
            self._holder.finished and not any(m.sender is self._holder for m in self.inbox)
        )
        return next((message for message in self.inbox if free or message.sender is self._holder), None)

    def _all_finished(self) -> bool:
        return all(client.finished for client in self._clients)


def _channels(client: Core, server: Core) -> tuple[tuple[Channel], tuple[Channel]]:
    return (
        (Channel("Matmul request", 0, server.id.slot, client.id.slot),),
        (Channel("Matmul answer", 0, client.id.slot, server.id.slot),),
    )


class _Outbox:
    """A vector core's messages, for all its Matmul objects."""

    def __init__(self, core: Core) -> None:
        self.sent = 0
        self.unanswered = 0


class CubeNextDoor:
    """Sends the work from a vector core to its block's cube core."""

    def __init__(self, core: Core, workspace: Operand) -> None:
        launch = core.launch
        self._core = core
        self._cube = launch.cores[launch.trace.siblings(core.id, CoreKind.AIC)[0].slot]
        self._worker = OwnCube(self._cube)
        self._outbox = core.state(_Outbox)
        self._request, self._answer = _channels(core, self._cube)
        share = (
            core.arch.system_workspace // (launch.options.blocks * launch.options.vector_cores) // 512 * 512
        )
        self._area = workspace.at(core.id.number * share)._replace(
            limit=workspace.address + (core.id.number + 1) * share
        )

    def multiply(self, site: Site, job: Job, block: Block, onto_previous: bool = False) -> None:
        self._send(
            site, lambda: self._worker.multiply(site, job, block, onto_previous), Pipe.M, holds_l0c=True
        )
        self.wait(site)

    def store(self, site: Site, block: Block, output: Output) -> None:
        self._with_result(
            site, [(block, output)], lambda outputs: self._worker.store(site, *outputs[0]), True
        )

    def multiply_all(self, site: Site, job: Job, outputs: list[tuple[Block, Output]], wait: bool) -> None:
        self._with_result(
            site, outputs, lambda moved: self._worker.multiply_all(site, job, moved, True), wait
        )

    def wait(self, site: Site) -> None:
        for _ in range(self._outbox.unanswered):
            self._core.issue(sync.cross_core_wait(pipe=Pipe.S, channels=self._answer), site)
        self._outbox.unanswered = 0

    def end(self, site: Site) -> None:
        self._send(site, lambda: self._worker.end(site), Pipe.FIX)
        self.wait(site)

    def _with_result(
        self,
        site: Site,
        outputs: list[tuple[Block, Output]],
        work: Callable[[list[tuple[Block, Output]]], None],
        wait: bool,
    ) -> None:
        def redirected(space: str, shift: int, limit: int | None) -> Callable[[], None]:
            moved = [
                (block, output._replace(operand=output.operand._replace(space=space, limit=limit).at(shift)))
                for block, output in outputs
            ]
            return lambda: work(moved)

        core, first = self._core, outputs[0][1]
        target = first.operand
        if target.memory == "GM":
            self._send(site, lambda: work(outputs), Pipe.FIX)
            if wait:
                self.wait(site)
        elif core.arch.has("fixpipe_to_ub") and all(
            out.operand.address % BLOCK_BYTES == 0 for _, out in outputs
        ):
            self._hand_over(site, Pipe.V, Pipe.S)
            sub_block = core.id.number % core.launch.options.vector_cores
            self._send(site, redirected(f"AIV{sub_block}.UB", 0, target.limit), Pipe.FIX)
            self.wait(site)
        else:
            relay = self._area.at(_RESULTS_OFFSET)._replace(dtype=target.dtype)
            self._send(site, redirected(relay.space, relay.address - target.address, relay.limit), Pipe.FIX)
            self.wait(site)
            self._hand_over(site, Pipe.V, Pipe.MTE2)
            for offset, runs, length, gap in _stretches(outputs):
                core.issue(
                    copy_blocks(
                        core.arch,
                        target.at(offset),
                        relay.at(offset),
                        block_count=runs,
                        block_len=length,
                        src_stride=gap,
                        dst_stride=gap,
                    ),
                    site,
                )
            self._hand_over(site, Pipe.MTE2, Pipe.S)

    def _send(self, site: Site, work: Callable[[], None], answered_by: Pipe, holds_l0c: bool = False) -> None:
        core, outbox = self._core, self._outbox
        if outbox.unanswered == _MESSAGE_SLOTS:
            self.wait(site)
        slot = self._area.at(outbox.sent % _MESSAGE_SLOTS * _MESSAGE_BYTES)
        outbox.sent += 1
        outbox.unanswered += 1
        core.issue(
            scalar.store(slot, data=site.via.encode()[:_MESSAGE_BYTES].ljust(_MESSAGE_BYTES, b"\0")), site
        )
        posted = core.issue(sync.cross_core_set(pipe=Pipe.S, channels=self._request), site)
        assert posted is not None
        # The cube core must not pick up a message that is still stuck behind a wait here.
        core.wait_for(posted)
        self._cube.state(Server).inbox.append(_Message(core, slot, site, work, answered_by, holds_l0c))

    def _hand_over(self, site: Site, source: Pipe, target: Pipe) -> None:
        for instruction in flag(source, target, _LIBRARY_EVENT_ID):
            self._core.issue(instruction, site)


_LIBRARY_EVENT_ID = 7


def _stretches(outputs: list[tuple[Block, Output]]) -> list[tuple[int, int, int, int]]:
    """The bytes that blocks cover, from the first one's corner: offset, runs, and length and gap in 32 B."""
    origin = outputs[0][1].operand.address
    found = []
    for block, output in outputs:
        kind, offset = output.operand.dtype, output.operand.address - origin
        if output.fractal:
            runs, length = ceil_div(block.cols, FRACTAL_LINES), kind.nbytes(block.rows * FRACTAL_LINES)
            stride = kind.nbytes(round_up(output.rows, FRACTAL_LINES) * FRACTAL_LINES)
        else:
            runs, length, stride = block.rows, kind.nbytes(block.cols), kind.nbytes(output.cols)
        found.append((offset, runs, length, stride))
    if len(found) == 1 and not (found[0][2] | found[0][3]) % BLOCK_BYTES and found[0][2] != found[0][3]:
        offset, runs, length, stride = found[0]
        return [(offset, runs, length // BLOCK_BYTES, (stride - length) // BLOCK_BYTES)]
    end = max(offset + (runs - 1) * stride + length for offset, runs, length, stride in found)
    return [(0, 1, ceil_div(end, BLOCK_BYTES), 0)]
