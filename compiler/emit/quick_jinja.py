"""Jinja, without the indirection that our templates never need. It is a fifth of the time to render a plan."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from jinja2 import Environment, nodes
from jinja2.bccache import Bucket, FileSystemBytecodeCache
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Macro
from jinja2.utils import missing


class _DirectCalls(CodeGenerator):
    """None of our functions takes the context, so a call in a template can be a call in Python."""

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        self.visit(node.node, frame)
        self.write("(")
        for argument in (*node.args, *node.kwargs):
            self.visit(argument, frame)
            self.write(", ")
        for prefix, spread in (("*", node.dyn_args), ("**", node.dyn_kwargs)):
            if spread:
                self.write(prefix)
                self.visit(spread, frame)
                self.write(", ")
        self.write("caller=caller)" if forward_caller else ")")


class QuickEnvironment(Environment):
    code_generator_class = _DirectCalls


class OptionalCache(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full temporary folder must not stop a run
            super().dump_bytecode(bucket)


def trimmed(macro: Macro) -> Callable[..., str]:
    """The macro as a function whose result has no white space around it."""
    body, arity = macro._func, len(macro.arguments)
    is_plain = not (macro.caller or macro.catch_kwargs or macro.catch_varargs)
    padding = {given: (missing,) * (arity - given) for given in range(arity + 1)} if is_plain else {}

    def call(*args: Any, **kwargs: Any) -> str:
        absent = None if kwargs else padding.get(len(args))
        return (macro(*args, **kwargs) if absent is None else body(*args, *absent)).strip()

    return call
