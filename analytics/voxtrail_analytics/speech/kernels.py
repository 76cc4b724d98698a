"""Matrix products in the fastest precision that this machine gains from."""

import os
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from voxtrail_analytics.errors import InputError
from voxtrail_analytics.speech.settings import SpeechSettings

# oneDNN and PyTorch each keep a kernel for every input length that they meet, up to 1,024. Speech
# comes in all lengths, so that would cost a worker hundreds of megabytes and gain nothing.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")

_TYPICAL_ROWS = 256  # oneDNN picks a weight layout for this many rows; any number then works


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    #: An x86 processor, on which oneDNN with weights laid out ahead beats PyTorch's default.
    onednn: bool = False
    #: Bits of a quantised weight, or 0 for no integer arithmetic.
    weight_bits: int = 0

    @classmethod
    def choose(cls, settings: SpeechSettings) -> Self:
        if settings.device != "cpu" and torch.cuda.is_available():
            half = settings.precision == "auto" and torch.cuda.get_device_capability() >= (7, 0)
            return cls(torch.device("cuda"), torch.float16 if half else torch.float32)
        if settings.device == "cuda":
            raise InputError("The speech device is set to cuda, but PyTorch finds no GPU.")
        cpu, has = torch.device("cpu"), torch.cpu.get_capabilities().get
        if not (has("avx2") and torch.backends.mkldnn.is_available()):
            return cls(cpu, torch.float32)
        if settings.precision == "float32":
            return cls(cpu, torch.float32, onednn=True)
        bfloat16 = settings.precision == "auto" and has("avx512_bf16")
        # Without VNNI, pairs of products are summed in 16 bits, which 8-bit weights overflow.
        bits = 8 if has("avx512_vnni") or has("avx_vnni") else 7
        return cls(cpu, torch.bfloat16 if bfloat16 else torch.float32, True, bits)

    @property
    def exact(self) -> Self:
        return replace(self, dtype=torch.float32, weight_bits=0)

    def place(self, tensor: Tensor) -> Tensor:
        return tensor.detach().to(self.device, self.dtype, copy=True)

    def linear(self, weight: Tensor, bias: Tensor | None, *, quantise: bool = False) -> nn.Module:
        if quantise and self.weight_bits:
            return _Int8Linear(weight.detach(), bias, self)
        return _Linear(weight, bias, self)

    def accelerate(self, module: nn.Module, *, quantise: bool = False) -> None:
        """Replaces every linear layer inside `module`."""
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, self.linear(child.weight, child.bias, quantise=quantise))
            else:
                self.accelerate(child, quantise=quantise)

    def adopt(self, module: nn.Module) -> nn.Module:
        """Copies the weights out of their file. Buffers, such as rotary angles, stay exact."""
        for parameter in module.parameters():
            parameter.data = self.place(parameter.data)
        return module.requires_grad_(False).to(self.device)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None = None) -> Tensor:
    """Attention over (heads, positions, width), with the queries already scaled."""
    # On a processor, two plain products are two to five times as fast as the fused kernel.
    scores = queries @ keys.mT
    return (scores if bias is None else scores.add_(bias)).softmax(-1) @ values


class Convolution(nn.Module):
    """A convolution over (time, channels), as one matrix product."""

    def __init__(self, source: nn.Conv1d, hardware: Hardware) -> None:
        super().__init__()
        self.kernel, self.stride = source.kernel_size[0], source.stride[0]
        self._padding = source.padding[0]
        self._product = hardware.linear(source.weight.mT.flatten(1), source.bias)

    def forward(self, x: Tensor) -> Tensor:
        if self._padding:
            x = functional.pad(x, (0, 0, self._padding, self._padding))
        return self._product(x.unfold(0, self.kernel, self.stride).mT.flatten(1).contiguous())


class _Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, hardware: Hardware) -> None:
        super().__init__()
        self.matrix = hardware.place(weight)
        self.bias = None if bias is None else hardware.place(bias)
        if hardware.onednn:
            self.matrix = torch.ops.mkldnn._reorder_linear_weight(self.matrix, _TYPICAL_ROWS)

    def forward(self, x: Tensor) -> Tensor:
        if self.matrix.is_mkldnn:
            return torch.ops.mkldnn._linear_pointwise(x, self.matrix, self.bias, "none", [], "")
        return functional.linear(x, self.matrix, self.bias)


class _Int8Linear(nn.Module):
    """Each row of the input has its own scale, so no answer depends on others in its batch."""

    def __init__(self, weight: Tensor, bias: Tensor | None, hardware: Hardware) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        largest = torch.maximum(weight.amax(1), -weight.amin(1)).float().clamp_min(1e-12)
        self.scales = largest / (2 ** (hardware.weight_bits - 1) - 1)
        self.zeros = torch.zeros(outputs, dtype=torch.long)
        integers = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.matrix = torch.ops.onednn.qlinear_prepack(integers, [_TYPICAL_ROWS, inputs])
        self.bias = hardware.place(torch.zeros(outputs) if bias is None else bias)
        # Adding 2**23 rounds a float and leaves the integer in its low byte. The 128 makes it
        # unsigned: oneDNN has no fast kernel for signed input on most processors.
        self.offset = torch.full((inputs,), 2.0**23 + 128)

    def forward(self, x: Tensor) -> Tensor:
        step = x.abs().amax(-1, keepdim=True).div_(126).clamp_min_(1e-12)
        levels = x.to(torch.float32, copy=True)
        torch.addcmul(self.offset, levels, step.float().reciprocal(), out=levels)
        levels = levels.view(torch.int32).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, self.matrix, self.scales, self.zeros,
            None, 1.0, 0, x.dtype, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.bias, product, step, out=product)
