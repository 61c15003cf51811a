"""The errors that DeepCritical raises on purpose. Each message names the cause and the fix."""


class DeepCriticalError(Exception):
    """Base of every error below."""


class InputError(DeepCriticalError, ValueError):
    """A question, file or setting cannot be used as given. The command line exits 2."""


class SourceError(DeepCriticalError):
    """An outside service failed, which is not the same as finding nothing."""


class ToolCallError(DeepCriticalError):
    """A tool reported a failure, or its reply had the wrong shape."""


class KernelError(DeepCriticalError):
    """An analysis kernel could not start or be reached."""


class ReasonerError(DeepCriticalError):
    """One judgment failed (a refusal, invalid output, an outage). It costs only that judgment."""


class ModelError(DeepCriticalError):
    """The engine cannot work at all (a bad key, a retired model, a failed download). It ends the run."""


class BudgetExceeded(DeepCriticalError):
    """The next step would pass a limit on tokens, dollars or time."""
