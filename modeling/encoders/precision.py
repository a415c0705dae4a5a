"""Run a network in the fastest precision that this machine has."""

import torch
from torch import Tensor, nn


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    """For training, where the weights stay in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def accelerate(network: nn.Module) -> nn.Module:
    """Convert in place, for inference only."""
    device = best_device()
    if has_bfloat16(device):
        return network.to(device, torch.bfloat16)
    if device.type == "cpu" and torch.cpu._is_avx2_supported():
        return quantize(network)
    return network.to(device)


def quantize(network: nn.Module) -> nn.Module:
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, Int8Linear(child))
    return network


class Int8Linear(nn.Module):
    """A linear layer in 8-bit integers, with a scale per token and per output.

    torch's own dynamic quantisation has one scale per batch, which loses several
    times as much and makes a text's vector depend on the rest of its batch.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        # Seven bits: AVX2 adds pairs of products in 16 bits, and eight would overflow.
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-12) / 63
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack(
            (weight / self.scales[:, None]).round().to(torch.int8), None
        )
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.data

    def forward(self, inputs: Tensor) -> Tensor:
        scales = inputs.abs().amax(dim=-1, keepdim=True).clamp(min=1e-12) / 127
        unsigned = (inputs / scales).add_(128.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned,
            x_scale=1.0,
            x_zero_point=128,
            qw=self.packed,
            w_scale=self.scales,
            w_zero_point=self.zero_points,
            bias=None,
            output_scale=1.0,
            output_zero_point=0,
            output_dtype=torch.float32,
            post_op_name="none",
            post_op_args=[],
            post_op_algorithm="",
        )
        return torch.addcmul(self.bias, product, scales, out=product)
