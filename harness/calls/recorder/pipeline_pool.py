"""Run a pipeline on its packs behind the recorder, and store each answer with its calls."""

import asyncio
import concurrent.futures
import contextvars
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from harness.calls.attempt import Outcome, buy_each
from harness.calls.errors import CallError
from harness.calls.functions import call_function, follow_up, function_reply
from harness.calls.pending import PendingFunction
from harness.calls.recorder.forwarder import Forwarder, PackCalls
from harness.calls.recorder.redirect import PACK, hook_scopes, redirected, variables_for
from harness.calls.recorder.scope import SCOPE, Scope
from harness.calls.recorder.server import Incoming, Outgoing, RecorderServer, error_reply
from harness.calls.recorder.watch import Watch
from harness.calls.recorder.wires import model_call
from harness.calls.services import on_this_machine, origin
from harness.calls.settings import Model
from harness.calls.stored import call_list
from harness.calls.tracker import CANCELLED, PurchaseTracker
from harness.core.notices import note, warning


class PipelinePool:
    """Runs one pipeline on its packs, and tells which pack each call is for.

    A call from another thread, process or HTTP library names no pack, and belongs to the only one
    that is running. So the first pack runs alone, and packs overlap only until such a call is seen.
    A `shipped` one runs inside a user's program, whose own calls are left alone.
    """

    def __init__(
        self,
        name: str,
        tracker: PurchaseTracker,
        models: Sequence[Model],
        width: int,
        *,
        shipped: bool = False,
    ) -> None:
        self._shipped = shipped
        self._name, self._tracker, self._width = name, tracker, width
        self._forwarder = Forwarder(tracker, models, width)
        self._running: dict[str, PackCalls] = {}
        self._room = asyncio.Condition()
        self._packs_run = self._answered = 0
        self._visible = tracker.budget.visible_pipelines
        local = [model.base_url for model in models if model.local and model.base_url]
        self._watch = Watch({origin(url)[2] for url in local if on_this_machine(url)})
        self._unnamed_calls = False

    async def run(self, requests: Sequence[PendingFunction]) -> None:
        self._loop, self._context = asyncio.get_running_loop(), contextvars.copy_context()
        try:
            with (
                self._recording() as self._server,
                concurrent.futures.ThreadPoolExecutor(self._width) as self._threads,
            ):
                await buy_each(self._tracker, requests, self._width, self._buy)
        finally:
            await self._forwarder.close()
        if self._answered and self._name not in self._visible and not self._tracker.stopped:
            self._tracker.purchase.usd = None
            what = "made no call that could be seen; what it spends is not counted or capped"
            self._tracker.purchase.warn(
                warning("calls_unseen", f"{self._name} {what}.", name=self._name)
            )
        if self._unnamed_calls and min(self._width, len(requests)) > 1:
            what = "ran one pack at a time: it calls from a thread, a process or without httpx"
            self._tracker.purchase.warn(
                note("one_at_a_time", f"{self._name} {what}.", name=self._name)
            )

    @contextmanager
    def _recording(self) -> Iterator[RecorderServer]:
        with closing(RecorderServer(self._from_thread)) as server:
            self._watch.begin(server.server_port)
            if self._shipped:
                hook_scopes()
                yield server
            else:
                with redirected(server), self._watch.everywhere():
                    yield server

    async def _buy(self, request: PendingFunction) -> None:
        tracker = self._tracker
        while not tracker.stopped:
            pack = PackCalls(request.repeat)
            outcome = await self._run_on(request, pack)
            if self._watch.refused:
                self._stop_unseen(f"calls {self._watch.refused} where the recorder cannot see it")
                return
            if not pack.cut_short:
                await self._keep(request, pack, outcome)
                if self._watch.reached_out and self._name not in self._visible:
                    tracker.purchase.usd = None
                    self._stop_unseen("used the network or a program, and no call could be seen")
                return

    def _stop_unseen(self, what: str) -> None:
        text = (
            f"{self._name} {what}, so no cap can hold. Call through httpx or an SDK, or take the "
            "address from OPENAI_BASE_URL. Or make it a PaidFunction, whose runs max_calls counts."
        )
        self._tracker.stop(warning("calls_unseen", text, name=self._name))

    def _has_room(self) -> bool:
        return not self._running or bool(self._packs_run and not self._unnamed_calls)

    async def _run_on(self, request: PendingFunction, pack: PackCalls) -> Outcome:
        name, context = uuid.uuid4().hex, contextvars.copy_context()
        if self._shipped:
            scope = Scope(self._server, variables_for(self._server), self._watch.hear, name)
            context.run(SCOPE.set, scope)
        else:
            context.run(PACK.set, name)
        async with self._room:
            await self._room.wait_for(self._has_room)
            if self._tracker.stopped:
                pack.cut_short = True
                return Outcome()
            self._running[name] = pack
        work = asyncio.wrap_future(self._threads.submit(context.run, call_function, request))
        try:
            await asyncio.wait([work])
            # A call that the code gave up on is paid for all the same.
            while under_way := [task for task in pack.tasks if not task.done()]:
                await asyncio.wait(under_way)
        except asyncio.CancelledError:
            self._tracker.stop(CANCELLED)
            for task in pack.tasks:
                pack.cut_short |= task.cancel()
            await self._tracker.wait_uncancelled(work)
        async with self._room:
            del self._running[name]
            self._packs_run += 1
            self._room.notify_all()
        return work.result()

    async def _keep(self, request: PendingFunction, pack: PackCalls, outcome: Outcome) -> None:
        tracker, without_keys = self._tracker, self._forwarder.without_keys
        calls = call_list(filter(None, pack.replies.values()))
        # Its price and its time are those of its calls, which are also all that the run counts.
        usd = 0.0 if calls else None
        # An answer that the code fell back on while a service was down is not its answer.
        failure = outcome.failure
        if pack.trouble:
            failure = CallError(next(iter(pack.trouble.values())))
        if failure:
            why = without_keys(failure.message)
            if calls and not pack.trouble:
                # The code's own failure, after it had paid. A replay shows both.
                empty = function_reply(request, "", "none")
                await tracker.keep(request, replace(empty, calls=calls, usd=usd), why)
            follow_up(tracker, request, Outcome(failure=CallError(why)))
        elif reply := outcome.reply:
            answer = replace(reply, text=without_keys(reply.text), calls=calls, usd=usd)
            await tracker.keep(request, answer)
            follow_up(tracker, request, Outcome(answer))
            self._answered += 1
            if calls:
                tracker.purchase.bought -= 1

    def _from_thread(self, incoming: Incoming) -> Outgoing:
        """Answer a server thread on the loop, in the run's context, which words the notices."""
        in_context = self._context.copy().run
        answer = in_context(asyncio.run_coroutine_threadsafe, self._answer(incoming), self._loop)
        try:
            return answer.result()
        except concurrent.futures.CancelledError:
            return error_reply("the run was cancelled")

    async def _answer(self, incoming: Incoming) -> Outgoing:
        if not (call := model_call(incoming.url, incoming.content)):
            return await self._forwarder.pass_on(incoming)
        self._visible.add(self._name)
        if (pack := self._running.get(incoming.pack)) is None:
            self._unnamed_calls = True
            if len(self._running) != 1:
                for pack in self._running.values():
                    pack.cut_short = True  # Each runs again, alone, and its calls so far are free.
                return error_reply("the recorder cannot tell which pack this call is for")
            [pack] = self._running.values()
        if task := asyncio.current_task():
            pack.tasks.append(task)
        try:
            return await self._forwarder.call(pack, incoming, *call)
        except Exception as error:  # Such as a damaged reply, or a ledger that cannot be written.
            pack.cut_short = True
            text = f"A call of {self._name} cannot be recorded: {error}"
            self._tracker.stop(warning("call_unrecorded", text, name=self._name))
            return error_reply(str(error))
