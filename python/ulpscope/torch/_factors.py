"""What is unique about a factorisation. Each library may choose the signs of the factors."""

from collections.abc import Callable

import torch

Tensors = list[torch.Tensor]


def _of_svd(u: torch.Tensor, s: torch.Tensor, vh: torch.Tensor) -> Tensors:
    if u.numel() == 0:
        return [s]
    rank = s.shape[-1]
    return [s, u[..., :rank] * s.unsqueeze(-2) @ vh[..., :rank, :], u.mH @ u, vh @ vh.mH]


def _of_eigh(w: torch.Tensor, v: torch.Tensor) -> Tensors:
    return [w] if v.numel() == 0 else [w, v * w.unsqueeze(-2) @ v.mH, v.mH @ v]


def _of_eigvals(w: torch.Tensor) -> Tensors:
    return [torch.complex(w.real.sort().values, w.imag.sort().values)]


def _of_eig(w: torch.Tensor, v: torch.Tensor) -> Tensors:
    product = torch.linalg.solve(v, v * w.unsqueeze(-2), left=False)
    return [*_of_eigvals(w), product, torch.linalg.vector_norm(v, dim=-2)]


def _of_qr(q: torch.Tensor, r: torch.Tensor) -> Tensors:
    return [r.mH @ r] if q.numel() == 0 else [q @ r.triu(), q.mH @ q, r.tril(-1)]


_UNIQUE_PARTS: dict[str, Callable[..., Tensors]] = {
    **dict.fromkeys(("linalg_svd", "_linalg_svd"), _of_svd),
    **dict.fromkeys(("linalg_eigh", "_linalg_eigh"), _of_eigh),
    **dict.fromkeys(("linalg_eigvals", "_linalg_eigvals"), _of_eigvals),
    **dict.fromkeys(("linalg_qr", "qr"), _of_qr),
    "svd": lambda u, s, v: _of_svd(u, s, v.mH),
    "linalg_eig": _of_eig,
}


def is_factorisation(operation: str) -> bool:
    return operation in _UNIQUE_PARTS


def unique_parts(operation: str, factors: Tensors) -> Tensors:
    """The singular values or eigenvalues, the factors' product, and how orthonormal they are."""
    wide = [one.cpu().to(torch.promote_types(one.dtype, torch.float64)) for one in factors]
    real = factors[0].dtype.to_real()
    parts = _UNIQUE_PARTS[operation](*wide)
    return [one.to(real.to_complex() if one.is_complex() else real) for one in parts]
