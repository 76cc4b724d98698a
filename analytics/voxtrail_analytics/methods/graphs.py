"""AD-GNN's graphs and layers, numbered as the paper's equations are.

Nodes are (texts, words, width) and graphs (texts, words, words), with edges from row to column.
`mask` is (texts, words), and false where a shorter text is padded.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_TINY = 1e-12


def dynamic_graph(nodes: Tensor, weight: Tensor, threshold: float, mask: Tensor) -> Tensor:
    """Equations 1 and 2: weighted cosines, where they pass the threshold."""
    unit = functional.normalize(nodes * weight, dim=-1) * mask[..., None]
    similarity = unit @ unit.mT
    return similarity * (similarity > threshold)


def fused_graph(dependency: Tensor, dynamic: Tensor, share: float) -> Tensor:
    """Equation 3. Its "normalised Laplacian" is D^-1/2 A D^-1/2, as in the work that it cites."""
    undirected = _undirected(dependency)
    scale = undirected.sum(-1).clamp_min(_TINY).rsqrt()
    normalised = scale[..., None] * undirected * scale[..., None, :]
    return share * normalised + (1 - share) * _by_row(dynamic)


def graph_loss(
    nodes: Tensor, graph: Tensor, mask: Tensor, alpha: float, beta: float, gamma: float
) -> Tensor:
    """Equation 12, for each text: against roughness, isolated nodes and density."""
    count, degree = mask.sum(-1), graph.sum(-1)
    roughness = (nodes * (degree[..., None] * nodes - graph @ nodes)).sum((1, 2))
    connection = (degree.clamp_min(_TINY).log() * mask).sum(-1)
    density = graph.square().sum((1, 2))
    return (alpha * roughness + gamma * density) / count**2 - beta * connection / count


class GraphSage(nn.Module):
    """Equations 4 and 5: a weighted mean of all neighbours, or an LSTM over a sample of them."""

    def __init__(self, width: int, sampled: int | None = None) -> None:
        super().__init__()
        self.combine = nn.Linear(2 * width, width, bias=False)
        self.sampled = sampled or 0
        self.lstm: Any = nn.LSTMCell(width, width) if sampled else None

    def forward(self, nodes: Tensor, graph: Tensor) -> Tensor:
        graph = _undirected(graph)
        around = self._through_lstm(nodes, graph) if self.lstm else _by_row(graph) @ nodes
        return self.combine(torch.cat([nodes, around], -1)).relu()

    def _through_lstm(self, nodes: Tensor, graph: Tensor) -> Tensor:
        # At random in training; afterwards the strongest, so that an answer is repeatable.
        rank = torch.rand_like(graph) * (graph > 0) if self.training else graph
        chosen = rank.argsort(dim=-1, descending=True, stable=True)[..., : self.sampled]
        weights = graph.gather(-1, chosen)
        output, cell = torch.zeros_like(nodes), torch.zeros_like(nodes)
        for neighbour, weight in zip(chosen.unbind(-1), weights.unbind(-1), strict=True):
            text, word = at = (weight > 0).nonzero(as_tuple=True)
            message = nodes[text, neighbour[text, word]] * weight[at][:, None]
            state = [each.to(nodes.dtype) for each in self.lstm(message, (output[at], cell[at]))]
            output, cell = output.index_put(at, state[0]), cell.index_put(at, state[1])
        return output


class Ggnn(nn.Module):
    """Equations 6 to 10. `w` and `u` hold the reset, update and candidate matrices in turn."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(2 * width))
        self.w = nn.ModuleList(nn.Linear(2 * width, width, bias=False) for _ in range(3))
        self.u = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(self, nodes: Tensor, graph: Tensor) -> Tensor:
        message = torch.cat([graph.mT @ nodes, graph @ nodes], -1) + self.bias
        reset, update = ((self.w[k](message) + self.u[k](nodes)).sigmoid() for k in (0, 1))
        candidate = (self.w[2](message) + self.u[2](reset * nodes)).tanh()
        return (1 - update) * nodes + update * candidate


def _undirected(graph: Tensor) -> Tensor:
    return torch.maximum(graph, graph.mT)


def _by_row(graph: Tensor) -> Tensor:
    return graph / graph.sum(-1, keepdim=True).clamp_min(_TINY)
