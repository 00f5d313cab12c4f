"""The exceptions that the package raises."""


class FalconError(Exception):
    """The base of every error below."""


class FormatError(FalconError, ValueError):
    """A key, or another input, is malformed or past a limit."""


class SetupError(FalconError, RuntimeError):
    """A tool, package, core or overlay is missing, a build failed, or randomness is dead."""


class BusyError(FalconError, TimeoutError):
    """Another device has held a core, or a signing queue has stayed full, past the time limit."""


class CoreError(FalconError, RuntimeError):
    """A core did not do its job. But for a signer's fault, the next call starts afresh."""


class CoreTimeoutError(CoreError, TimeoutError):
    """A core did not finish within its limit."""


class BusError(CoreError):
    """A core broke the bus protocol, left its buffers, or got an error response."""


class FaultError(CoreError):
    """A result failed a check and was withheld, or an earlier fault forbids signing."""


class TokenError(FalconError, RuntimeError):
    """No token is to be had: this one is spent, or the store is empty or stays locked."""


class MismatchError(FalconError):
    """A result differs from the C reference's, or from a known answer."""
