"""Asks for the answers that are missing, several at a time, and scores and stores each as it arrives."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from crossturn._errors import InputError
from crossturn._json import dump
from crossturn._mapping.redacting import redact
from crossturn._model.changes import Change
from crossturn._model.errors import ProviderError
from crossturn._model.message import Message
from crossturn._replay.comparing import ReplayedTurn
from crossturn._replay.pacing import OnWait, Pacer, Stopped
from crossturn._replay.planning import Job, Target
from crossturn._replay.prices import cost_of, counted, price_list, recorded_cost
from crossturn._replay.results_file import Answer, ResultsFile
from crossturn._replay.scoring import Scorer, scores_of
from crossturn._secrets import Secrets
from crossturn._sending.connection import Connection, secrets_in, url_of


def target_of(connection: Connection) -> Target:
    return Target(connection.provider, connection.model, url_of(connection))


def losses_in(changes: Sequence[Change]) -> dict[str, str]:
    return {change.code: change.detail for change in changes if change.is_loss}


class Runner:
    def __init__(
        self,
        connections: Sequence[Connection],
        results: ResultsFile,
        options: dict[str, Any],
        score: Scorer | None = None,
        on_wait: OnWait | None = None,
    ) -> None:
        self._results, self._options, self._score = results, options, score
        self._stop = threading.Event()
        self._connections = {target_of(each).identity: each for each in connections}
        self._pacers = {identity: Pacer(identity[1], self._stop, on_wait) for identity in self._connections}

    def run(
        self, jobs: Sequence[Job], concurrency: int, on_turn: Callable[[ReplayedTurn], object] | None
    ) -> list[ReplayedTurn]:
        price_list()  # loading it in a worker would count as another worker's latency
        alike: dict[str, list[Job]] = {}  # conversations that begin alike pay once
        for job in jobs:
            alike.setdefault(job.key, []).append(job)
        with self._results:
            pool = ThreadPoolExecutor(concurrency)
            try:
                futures = {key: pool.submit(self._work, same) for key, same in alike.items()}
                for future in as_completed(futures.values()):
                    for turn in future.result():
                        if on_turn:
                            on_turn(turn)
            finally:
                self._stop.set()
                pool.shutdown(cancel_futures=True)
        finished = {key: iter(future.result()) for key, future in futures.items()}
        return [next(finished[job.key]) for job in jobs]

    def _work(self, jobs: list[Job]) -> list[ReplayedTurn]:
        """The worker also writes the results, so that an interrupt cannot lose an answer that is on its way."""
        try:
            answer = self._results.answers.get(jobs[0].key) or self._ask(jobs[0])
            return [self._finish(job, answer) for job in jobs]
        except Stopped:
            return []
        except BaseException:
            self._stop.set()  # at once, before this worker takes the next turn
            raise

    def _ask(self, job: Job) -> Answer:
        connection, pacer = self._connections[job.target.identity], self._pacers[job.target.identity]
        try:
            reply, seconds = pacer.send(
                lambda: connection.send(job.turn.history(), tools=job.turn.recording.tools, **self._options)
            )
        except (Stopped, InputError):
            raise
        except Exception as error:  # one turn's failure should not cost the others
            if isinstance(error, ProviderError) and pacer.ends_the_run(error):
                error.reason += f" (replay stopped: {connection.model} at {connection.provider.name} cannot be used)"
                raise
            return Answer(error=secrets_in(connection).without_any(f"{type(error).__name__}: {error}"))
        return Answer(reply, seconds=round(seconds, 3), losses=losses_in(reply.changes))

    def _finish(self, job: Job, answer: Answer) -> ReplayedTurn:
        turn, secrets = self._compare(job, answer), secrets_in(self._connections[job.target.identity])
        turn = turn.replace(
            recorded=_without(secrets, turn.recorded),
            replayed=turn.replayed and _without(secrets, turn.replayed),
            prompt=tuple(_without(secrets, each) for each in turn.prompt),
        )
        try:
            if self._score and turn.replayed:
                place = f"{turn.model}'s answer to {job.turn}"
                turn = turn.replace(scores=scores_of(self._score, turn.recorded, turn.replayed, place))
        finally:  # the answer is paid for, whatever the scoring function does
            self._results.keep(job.key, turn, secrets)
        return turn

    def _compare(self, job: Job, answer: Answer) -> ReplayedTurn:
        turn, (provider, model, url), reply = job.turn, job.target, answer.reply
        recorded, usage = turn.recorded(), counted(reply)
        return ReplayedTurn(
            index=turn.position,
            recorded=recorded,
            replayed=reply,
            error=answer.error,
            conversation=turn.recording.name,
            number=turn.number,
            provider=provider.name,
            model=model,
            prompt=turn.prompt(),
            made_up_tools=turn.recording.has_made_up_tools,
            seconds=answer.seconds,
            # A deployment has a name of its owner's choice, and then only the reply names the model.
            cost=cost_of(usage, model, provider, url) or cost_of(usage, reply.model if reply else None, provider, url),
            recorded_cost=recorded_cost(recorded),
            losses=answer.losses,
            scores=self._results.scores_of(job.key, turn.recording.name),
        )


def _without(secrets: Secrets, message: Message) -> Message:
    """A report is made to be passed on, and a reply or a tool's output may echo the client's key."""
    return redact(message, secrets.without_known) if secrets.spans(dump(message)) else message
