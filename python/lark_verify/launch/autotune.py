"""Autotuning, as a choice. Which config wins is up to timing, so each choice is its own variant."""

from dataclasses import dataclass, field
from typing import Any

from triton.runtime.autotuner import Autotuner, Config

from lark_verify.launch.compiler import CannotRunError
from lark_verify.problems import TaskError


class ConfigSkipped(TaskError):
    """The chosen config cannot run, so the autotuner would never pick it."""


@dataclass
class Choices:
    """Follows the given choices and then takes the first of each, counting the alternatives."""

    given: tuple[int, ...] = ()
    counts: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    def choose(self, count: int) -> int:
        self.counts.append(count)
        return self.given[len(self.counts) - 1] if len(self.counts) <= len(self.given) else 0

    def unexplored(self) -> list[tuple[int, ...]]:
        """The runs that differ from this one in a choice that it was not given."""
        taken = self.given + (0,) * (len(self.counts) - len(self.given))
        return [
            (*taken[:position], other)
            for position in reversed(range(len(self.given), len(self.counts)))
            for other in range(1, self.counts[position])
        ]


def _label(config: Config) -> str:
    options = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
    return ", ".join(f"{name}={value}" for name, value in options.items())


def _key(tuner: Autotuner, arguments: dict[str, Any]) -> tuple[Any, ...]:
    """Launches with equal keys share a config, as in `Autotuner.run`."""
    known = {name: value for name, value in arguments.items() if name in tuner.arg_names}
    dtypes = [str(value.dtype) for value in known.values() if hasattr(value, "dtype")]
    return (id(tuner), *(known[name] for name in tuner.keys if name in known), *dtypes)


class Tuning:
    """Stands in for `Autotuner.run`.

    A call with a known key only launches the config. The first call also runs trials and the
    tuner's hooks, and a kernel that reads what it writes can tell. One more variant covers that.
    """

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._chosen: dict[tuple[Any, ...], Config] = {}

    def run(self, tuner: Autotuner, *args: Any, **kwargs: Any) -> Any:
        tuner.nargs = dict(zip(tuner.arg_names, args, strict=False))
        if len(tuner.configs) == 1:
            return self._launch(tuner, tuner.configs[0], args, kwargs)
        key = _key(tuner, {**tuner.nargs, **kwargs})
        if key in self._chosen:
            return self._launch(tuner, self._chosen[key], args, kwargs)
        configs = tuner.prune_configs(kwargs)
        config = self._chosen[key] = configs[self._choices.choose(len(configs))]
        self._choices.labels.append(_label(config))
        try:
            if self._needs_trial(tuner, config, configs, args, kwargs) and self._choices.choose(2):
                self._choices.labels[-1] += ", first call"
                self._trial(tuner, config, args, kwargs)
            return self._launch(tuner, config, args, kwargs)
        except CannotRunError as error:
            if error.skipped_by_autotuner:
                raise ConfigSkipped(error.problem.message, error.problem.place) from error
            raise

    @staticmethod
    def _needs_trial(
        tuner: Autotuner, config: Config, configs: list[Config], args: Any, kwargs: Any
    ) -> bool:
        """Only the first config that can run is tried, if trials can leave a trace."""
        for candidate in configs:
            try:
                kernel = tuner.fn.run(*args, **{**kwargs, "warmup": True}, **candidate.all_kwargs())
            except CannotRunError:
                continue
            hooked = (
                tuner.reset_to_zero or tuner.user_defined_pre_hook or tuner.user_defined_post_hook
            )
            return candidate is config and bool(hooked or kernel.rereads)
        return False

    def _trial(self, tuner: Autotuner, config: Config, args: Any, kwargs: Any) -> None:
        arguments = {**tuner.nargs, **kwargs, **config.all_kwargs()}
        if config.pre_hook:
            config.pre_hook(arguments)
        tuner.pre_hook(arguments)
        tuner.fn.run(*args, **kwargs, **config.all_kwargs())
        tuner.post_hook(arguments, exception=None)
        tuner.pre_hook(arguments, reset_only=True)

    @staticmethod
    def _launch(tuner: Autotuner, config: Config, args: Any, kwargs: Any) -> Any:
        tuner.best_config = config
        if config.pre_hook is not None:
            config.pre_hook({**tuner.nargs, **kwargs, **config.all_kwargs()})
        return tuner.fn.run(*args, **kwargs, **config.all_kwargs())
