"""Programs for trace in PyTorch, JAX, CuPy and Triton, chosen by the first argument."""

import os
import sys


def seeded_torch(seed=1):
    import torch

    torch.manual_seed(seed)
    torch.backends.cudnn.deterministic = True
    return torch


def train(torch, model, batch, steps=4, extra=None):
    optimiser = torch.optim.AdamW(model.parameters())
    for _ in range(steps):
        x, y = batch()
        loss = torch.nn.functional.cross_entropy(model(x).float(), y)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if extra:
            extra()
        print(loss.item())


def convolutions(seed=1, extra=None):
    torch = seeded_torch(seed)
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(32, 64, 3), nn.ReLU(), nn.Dropout(), nn.Flatten(), nn.Linear(64 * 13 * 13, 10)),
    ).cuda()
    data = torch.utils.data.TensorDataset(torch.randn(256, 3, 32, 32), torch.randint(10, (256,)))
    batches = iter(torch.utils.data.DataLoader(data, 64, True, num_workers=2, pin_memory=True))
    train(torch, model, lambda: [t.cuda(non_blocking=True) for t in next(batches)], extra=extra)


def index_add():
    torch = seeded_torch()

    def add():
        values = torch.randn(1 << 18, device="cuda")
        places = torch.randint(16, (1 << 18,), device="cuda")
        torch.zeros(16, device="cuda").index_add_(0, places, values)

    convolutions(extra=add)


def transformer():
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    torch = seeded_torch()
    torch.use_deterministic_algorithms(True)
    nn = torch.nn
    layer = nn.TransformerEncoderLayer(256, 4, 512, batch_first=True)
    model = nn.Sequential(nn.Embedding(1000, 256), layer, nn.Flatten(), nn.Linear(256 * 128, 10))
    model = model.cuda().bfloat16()
    train(torch, model, lambda: (torch.randint(1000, (32, 128)).cuda(), torch.randint(10, (32,)).cuda()))


def library():
    torch = seeded_torch()
    x = torch.randn(1 << 20, device="cuda")
    a = torch.randn(8, 64, 64, device="cuda")
    counts = torch.arange(1 << 20, device="cuda", dtype=torch.int32)
    results = [x.sort()[1], x.topk(100)[0], (x > 0).nonzero(), counts.cumsum(0), x.round().unique()]
    results += [torch.fft.rfft(x).abs(), torch.linalg.inv(a), torch.linalg.svdvals(a[0]), a @ a]
    results += [torch.nn.LSTM(64, 64).cuda()(a)[0], torch.linalg.cholesky(a @ a.mT + torch.eye(64).cuda())]
    print([result.sum().item() for result in results])


def graph():
    torch = seeded_torch()
    model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.Dropout()).cuda()
    x = torch.randn(64, 256, device="cuda")
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        model(x)
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        y = model(x)
    for _ in range(3):
        captured.replay()
        print(y.sum().item())


def seed_on_gpu():
    torch = seeded_torch(int.from_bytes(os.urandom(4), "little"))
    print(torch.randn(1000, device="cuda").sum().item())


def in_jax(flags="--xla_gpu_autotune_level=0"):
    os.environ["XLA_FLAGS"] = flags
    import jax
    import jax.numpy as jnp

    keys = jax.random.split(jax.random.key(1), 3)
    weights = [jax.random.normal(key, (256, 256)) / 16 for key in keys[:2]]
    x = jax.random.normal(keys[2], (128, 256))

    @jax.jit
    def step(weights):
        loss, slopes = jax.value_and_grad(lambda w: jnp.mean((jnp.tanh(x @ w[0]) @ w[1] - x) ** 2))(weights)
        return loss, [w - 0.1 * slope for w, slope in zip(weights, slopes)]

    for _ in range(5):
        loss, weights = step(weights)
        print(float(loss))


def in_cupy():
    import cupy

    a = cupy.random.default_rng(1).standard_normal((512, 512))
    b = cupy.linalg.solve(a @ a.T + cupy.eye(512), a)
    print(float(cupy.abs(cupy.fft.fft2(b)).sum()), float(cupy.sort(b.ravel())[7]))


def in_triton():
    import triton
    import triton.language as tl

    globals()["tl"] = tl  # Triton looks for a kernel's names there.
    torch = seeded_torch()

    @triton.jit
    def softmax(y, x, width: tl.constexpr):
        places = tl.program_id(0) * width + tl.arange(0, width)
        row = tl.load(x + places)
        powers = tl.exp(row - tl.max(row, 0))
        tl.store(y + places, powers / tl.sum(powers, 0))

    x = torch.randn(512, 1024, device="cuda")
    y = torch.empty_like(x)
    for _ in range(3):
        softmax[(512,)](y, x, 1024)
        x = x + y
    print(x.sum().item())


if __name__ == "__main__":
    {
        "convolutions": convolutions,
        "index-add": index_add,
        "seed-on-host": lambda: convolutions(int.from_bytes(os.urandom(4), "little")),
        "seed-on-gpu": seed_on_gpu,
        "transformer": transformer,
        "library": library,
        "captured": graph,
        "jax": in_jax,
        "tuned-jax": lambda: in_jax(""),
        "cupy": in_cupy,
        "triton": in_triton,
    }[sys.argv[1]]()
