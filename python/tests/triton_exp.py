import torch
import triton
import triton.language as tl


@triton.jit
def kernel(inputs, results, count, block: tl.constexpr):
    places = tl.program_id(0) * block + tl.arange(0, block)
    inside = places < count
    tl.store(results + places, tl.exp(tl.load(inputs + places, mask=inside)), mask=inside)


def fast_exp(x):
    results = torch.empty_like(x)
    kernel[(triton.cdiv(len(x), 1024),)](x, results, len(x), block=1024)
    return results
