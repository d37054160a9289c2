"""Link-time optimization for numba: each kernel is optimized and translated to machine code once.

numba optimizes every function together with all of its callees, and generates machine code for
the result. A function at depth d of a call tree is therefore compiled d + 1 times. A function that
only compiled code calls needs neither step, because its callers link its LLVM IR.
"""

from collections.abc import Callable, Mapping
from types import FunctionType

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.registry import CPUDispatcher

_ENVIRONMENT_PREFIX = "_ZN08NumbaEnv"


class _KernelLibrary(JITCodeLibrary):
    """numba's library, except that it builds no pass pipeline for a mere declaration."""

    def _optimize_functions(self, ll_module: llvm.ModuleRef) -> None:
        ll_module.data_layout = self.codegen._data_layout
        for function in ll_module.functions:
            if not function.is_declaration:
                pass_manager, pass_builder = self.codegen._function_pass_manager()
                pass_manager.run(function, pass_builder)


class _CalleeLibrary(_KernelLibrary):
    """A library that is only linked into others, and has no machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Load only the environment pointers, since numba writes to the function's own."""
        self._finalize_dynamic_globals()
        module = self.create_ir_module("environments")
        for variable in self._final_module.global_variables:
            if variable.name.startswith(_ENVIRONMENT_PREFIX):
                pointer = ir.GlobalVariable(module, ir.PointerType(), variable.name)
                pointer.linkage = "common"
                pointer.initializer = ir.Constant(pointer.value_type, None)
        self.codegen._add_module(llvm.parse_assembly(str(module)))
        self._finalized = True


class KernelCompiler(Compiler):
    """The `pipeline_class` of a function that Python calls, or that is called by address."""

    library_class: type[JITCodeLibrary] = _KernelLibrary

    def compile_extra(self, func: FunctionType) -> CompileResult:
        self.state.library = self.library_class(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _CalleeCompiler(KernelCompiler):
    library_class = _CalleeLibrary


class CalleeDispatcher(CPUDispatcher):
    """A function that only compiled code calls."""

    def __init__(
        self,
        function: Callable[..., object],
        local_types: dict[str, types.Type],
        options: dict[str, object],
    ) -> None:
        """Take the arguments that numba passes when it unpickles a dispatcher."""
        options = options | {"no_cpython_wrapper": True}
        super().__init__(function, local_types, options, _CalleeCompiler)

    def get_call_template(
        self, args: tuple[types.Type, ...], kws: Mapping[str, types.Type]
    ) -> tuple[object, ...]:
        """Pass constants as ordinary values. numba would compile the function once for each."""
        return super().get_call_template(
            tuple(map(types.unliteral, args)),
            {name: types.unliteral(value) for name, value in kws.items()},
        )
