"""exp, log and erfcx in plain arithmetic, so that loops over them are vectorised.

The pruning pass spends its time in these functions, and numba calls the C library's versions
one number at a time.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from traitscope.jit import kernel

_LN2 = math.log(2)
_MANTISSA_BITS = 52
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
# Adding this to a whole number k leaves k + 1023, the exponent field of 2ᵏ, in the lowest bits.
_EXPONENT_BIAS = 2.0**52 + 1023
# The Chebyshev interpolant of (x + 3)·erfcx(x) in q = (x − 3)/(x + 3), highest power first.
_ERFCX = (
    *(-1.0686319095517837e-05, 1.963095190414775e-05, 9.989217202998662e-05),
    *(-0.00026491446338134246, -0.0005439258850070793, 0.003027355091247466),
    *(-0.001213662090309208, -0.02682533953296366, 0.11952791479401366),
    *(-0.31046749482814984, 0.5902283516525613, -0.8833944449069417, 1.0740069070883407),
)


@intrinsic
def _reinterpret(typing_context: Any, value: Any) -> tuple:
    """A float's bits as an integer, or an integer's as a float."""
    result = types.int64 if value == types.float64 else types.float64

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(result))

    return result(value), generate


@intrinsic
def fused(typing_context: Any, a: Any, b: Any, c: Any) -> tuple:
    """a·b + c, in one instruction where the processor has it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = arguments[0].type
        form = ir.FunctionType(double, [double] * 3)
        return builder.call(
            builder.module.declare_intrinsic("llvm.fmuladd", [double], form), arguments
        )

    return types.float64(types.float64, types.float64, types.float64), generate


@kernel
def exp(x: float) -> float:
    """eˣ = 2ᵏ·eʳ for x ≤ 700, to 1e-11 of itself; e⁻⁵⁰⁰ for anything smaller."""
    x = x if x > -500.0 else -500.0
    k = np.rint(x * (1 / _LN2))
    r = fused(k, -_LN2, x)
    series = fused(r, fused(r, fused(r, 1 / 362880, 1 / 40320), 1 / 5040), 1 / 720)
    series = fused(r, fused(r, fused(r, series, 1 / 120), 1 / 24), 1 / 6)
    series = fused(r, fused(r, fused(r, series, 1 / 2), 1.0), 1.0)
    return series * _reinterpret(_reinterpret(k + _EXPONENT_BIAS) << _MANTISSA_BITS)


@kernel
def log(x: float) -> float:
    """ln x = k·ln 2 + 2·artanh((m − 1)/(m + 1)) for positive, normal x = 2ᵏ·m, to 1e-12."""
    bits = _reinterpret(x)
    k = (bits - _SQRT_HALF_BITS) >> _MANTISSA_BITS
    m = _reinterpret(bits - (k << _MANTISSA_BITS))
    s = (m - 1) / (m + 1)
    z = s * s
    series = fused(z, fused(z, fused(z, 1 / 13, 1 / 11), 1 / 9), 1 / 7)
    series = fused(z, fused(z, fused(z, series, 1 / 5), 1 / 3), 1.0)
    return fused(2 * s, series, np.int32(k) * _LN2)


@kernel
def erfcx(x: float) -> float:
    """exp(x²)·erfc(x) for x ≥ 0, to 1e-9 of itself."""
    inverse, c = 1 / (x + 3), _ERFCX
    q = fused(-6.0, inverse, 1.0)
    series = fused(fused(fused(fused(c[0], q, c[1]), q, c[2]), q, c[3]), q, c[4])
    series = fused(fused(fused(fused(series, q, c[5]), q, c[6]), q, c[7]), q, c[8])
    return inverse * fused(fused(fused(fused(series, q, c[9]), q, c[10]), q, c[11]), q, c[12])
