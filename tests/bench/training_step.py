"""Prints the seconds that one step of training a small network takes, for trace_speed."""

import time

import torch
from torch import nn

torch.manual_seed(1)
torch.backends.cudnn.deterministic = True
model = nn.Sequential(
    *(nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
    *(nn.Conv2d(32, 64, 3), nn.BatchNorm2d(64), nn.ReLU(), nn.Flatten()),
    *(nn.Linear(64 * 13 * 13, 128), nn.ReLU(), nn.Linear(128, 10)),
).cuda()
optimiser = torch.optim.Adam(model.parameters())
x = torch.randn(64, 3, 32, 32).cuda()
y = torch.randint(10, (64,)).cuda()


def seconds_for(steps: int) -> float:
    torch.cuda.synchronize()
    began = time.perf_counter()
    for _ in range(steps):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimiser.step()
    torch.cuda.synchronize()
    return time.perf_counter() - began


seconds_for(20)
print(seconds_for(300) / 300)
